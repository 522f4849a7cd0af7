//! New files that an editor, a build or a slip of the hand left behind.

use std::collections::HashSet;

use anyhow::Result;

use super::references::is_ignored;
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::listed;

pub const RULE: Rule = Rule {
    id: "stray-file",
    summary: "A file left by an editor, a build or a mistyped command",
    explanation: "Finds new swap and backup files, merge leftovers, logs, caches, compiled output, \
        built packages, one person's settings, scratch files, what .gitignore covers, names that look \
        like a piece of a shell command, and the lockfile of a second package manager. Fixtures, \
        and folders that already hold such files, are left alone. Unstage it with `git rm --cached`, \
        and ignore its kind.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

const CACHES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv \
    .gradle .sass-cache .parcel-cache .next .svelte-kit .nyc_output htmlcov .terraform \
    .ipynb_checkpoints __MACOSX .history .idea .vs .cache .turbo .nuxt .angular .wrangler .vercel \
    .pnpm-store .direnv .kotlin .cxx .externalNativeBuild CMakeFiles .ccls-cache xcuserdata \
    DerivedData .build .phpunit.cache test-results playwright-report .settings";
/// Settings and caches that hold for one person's machine.
const PERSONAL: &str = "local.properties settings.local.json CMakeCache.txt compile_commands.json \
    CMakeUserPresets.json .phpunit.result.cache .php-cs-fixer.cache .php_cs.cache .env.local \
    workspace.xml deploymentTargetDropDown.xml deploymentTargetSelector.xml dataSources.local.xml \
    .aider.chat.history.md .aider.input.history .classpath .directory";
const NODE_LOCKFILES: [&str; 5] =
    ["package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lockb", "bun.lock"];

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits: Vec<Hit> = Vec::new();
    let added = change.files_of_any_size().filter(|it| it.old.is_none());
    let mut added: Vec<&ChangedFile> = added.filter(|it| !paths::is_fixture(&it.path)).collect();
    added.sort_by_key(|&it| &it.path);
    for file in added {
        let cache =
            paths::ancestors(&file.path).filter(|it| is_cache(it) || holds_output(it, file)).last();
        let is_personal = listed(PERSONAL, paths::name(&file.path));
        if let Some(folder) = cache
            && !(is_personal && change.had(folder)?)
        {
            let is_told = hits.last().is_some_and(|hit| hit.anchor.as_deref() == Some(folder));
            if !is_told && !paths::is_test(folder) && !change.had(folder)? {
                let message = format!("{folder}/ is filled by a tool, and is usually ignored.");
                hits.push(Hit::file(&file.path, message).about(folder));
            }
        } else if came_along(change, file)? {
            if hits.last().is_none_or(|hit| paths::folder(&hit.path) != ".vscode") {
                let message =
                    "An editor's settings came along with a change that is about something else.";
                hits.push(Hit::file(&file.path, message));
            }
        } else if let Some(what) = what_it_is(change, file)? {
            hits.push(Hit::file(&file.path, format!("This looks like {what}.")));
        }
    }
    Ok(hits)
}

/// Those who share these settings add them with other settings, and not amid a change to code.
fn came_along(change: &Change, file: &ChangedFile) -> Result<bool> {
    let edits_code = |it: &ChangedFile| it.old.is_some() && paths::is_code(&it.path);
    Ok(listed(".vscode/settings.json .vscode/launch.json", &file.path)
        && change.files.iter().any(edits_code)
        && !change.files.iter().any(|it| {
            it.old.is_none() && it.path.starts_with('.') && paths::folder(&it.path) != ".vscode"
        })
        && !change.had(".vscode")?)
}

/// `build/` and `out/` may also hold scripts that people wrote, so the file has to look built.
fn holds_output(folder: &str, file: &ChangedFile) -> bool {
    let (name, extension) = (paths::name(&file.path), paths::extension(&file.path));
    let is_bundle = matches!(extension, "js" | "css")
        && ["bundle.", "out.", "main.", "index.", "app."].iter().any(|it| name.starts_with(it));
    let is_packed = matches!(extension, "map" | "jar" | "whl" | "gz" | "exe" | "so" | "wasm");
    let is_ours = !paths::is_vendored(folder);
    let looks_built = is_bundle || is_packed || name.contains(".min.");
    is_ours
        && match paths::name(folder) {
            "dist" => looks_built || extension == "js",
            "build" | "out" => looks_built && !paths::is_under(folder, &["src", "lib"]),
            _ => false,
        }
}

fn is_cache(folder: &str) -> bool {
    listed(CACHES, paths::name(folder))
        || paths::name(folder).starts_with("cmake-build-")
        || listed("egg-info dSYM xcarchive", paths::extension(folder))
        || [
            "target/debug",
            "target/release",
            "target/classes",
            "bin/Debug",
            "bin/Release",
            "obj/Debug",
            "obj/Release",
        ]
        .iter()
        .any(|it| folder.ends_with(it))
}

fn what_it_is(change: &Change, file: &ChangedFile) -> Result<Option<String>> {
    let (path, name, extension) =
        (&file.path, paths::name(&file.path), paths::extension(&file.path));
    let siblings = change.listing.folder(paths::folder(path))?;
    let is_old = |name: &str| !change.adds_file(&paths::child(paths::folder(path), name));
    if NODE_LOCKFILES.contains(&name) {
        let other = NODE_LOCKFILES.iter().find(|it| siblings.contains_key(**it) && is_old(it));
        return Ok(other
            .map(|other| format!("the lockfile of another package manager than that of {other}")));
    }
    let is_ignored = is_ignored(change, path)? && !name.starts_with(".git") && name != ".keep";
    let forced = is_ignored.then_some("a file that .gitignore is meant to keep out");
    if is_own_link(change, file)? {
        return Ok(Some("a link that leads somewhere only on one machine".into()));
    }
    let Some(what) = by_name(path).or_else(|| by_content(file)).or(forced) else { return Ok(None) };
    let old_kinds = || {
        Ok(siblings
            .keys()
            .filter(|it| is_old(it))
            .map(|it| paths::extension(it).to_owned())
            .collect::<HashSet<_>>())
    };
    let is_custom = !is_scratch(path)
        && !listed(PERSONAL, name)
        && (is_ignored || !extension.is_empty())
        && change.once(paths::folder(path), old_kinds)?.contains(extension);
    let is_sample = paths::is_test(path) && !name.starts_with('.') && !is_ignored;
    Ok((!is_custom && !is_sample && file.skipped != Some("vendored")).then(|| what.to_owned()))
}

fn is_own_link(change: &Change, file: &ChangedFile) -> Result<bool> {
    if file.new.as_ref().is_none_or(|it| it.entry.mode != crate::git::Mode::Symlink) {
        return Ok(false);
    }
    let target = change.text(&file.path)?.unwrap_or_default();
    Ok(["/nix/store/", "/home/", "/Users/"].iter().any(|it| target.starts_with(it)))
}

fn by_name(path: &str) -> Option<&'static str> {
    let name = paths::name(path);
    Some(match paths::extension(path) {
        "swp" | "swo" | "swn" | "kate-swp" | "bak" | "tmp" | "save" | "old" | "backup" => {
            "an editor's swap or backup file"
        }
        _ if name.ends_with('~')
            || name.starts_with(".#")
            || name.starts_with("~$")
            || (name.starts_with('#') && name.ends_with('#')) =>
        {
            "an editor's swap or backup file"
        }
        "orig" | "rej" => "what a merge or a patch left behind",
        _ if ["_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"].iter().any(|it| {
            name.split_once(it).is_some_and(|(_, rest)| rest.starts_with(char::is_numeric))
        }) =>
        {
            "what a merge or a patch left behind"
        }
        _ if name.starts_with("__debug_bin") || matches!(name, "a.out" | "coverage.out") => {
            "compiled output"
        }
        "pyc" | "pyo" | "class" | "o" | "tsbuildinfo" | "gcda" | "profraw" | "pdb" => {
            "compiled output"
        }
        "apk" | "aab" | "ipa" | "dmg" | "msi" | "deb" | "rpm" | "vsix" | "AppImage" => {
            "a built package"
        }
        "zip" | "tgz" | "gz" | "exe" | "whl" | "gem" | "jar" if !path.contains('/') => {
            "a built package"
        }
        "patch" | "diff" if !path.contains('/') => "what a merge or a patch left behind",
        "sqlite" | "sqlite3" | "db" | "rdb" if !path.contains('/') => "a database from a trial run",
        "user" | "suo" | "iml" | "xcuserstate" | "sublime-workspace" => "one person's own settings",
        _ if listed(PERSONAL, name) => "one person's own settings",
        "log" | "lck" | "pid" | "stackdump" | "hprof" | "sqlite-journal" | "db-wal" | "db-shm" => {
            "what a running program wrote"
        }
        _ if matches!(
            name,
            "nohup.out" | ".coverage" | ".eslintcache" | ".byebug_history" | ".bash_history"
        ) =>
        {
            "what a running program wrote"
        }
        _ if matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini")
            || name.starts_with("._")
            || name.ends_with(":Zone.Identifier") =>
        {
            "a file manager's own record"
        }
        _ if name.split_once(".log.").is_some_and(|it| it.1.starts_with(char::is_numeric)) => {
            "what a running program wrote"
        }
        _ if is_scratch(path) => "a scratch file",
        _ if is_shell_accident(path) => "a piece of a mistyped command",
        _ if name.contains(" copy.")
            || name.contains(" - Copy.")
            || name.contains("conflicted copy") =>
        {
            "an accidental copy"
        }
        _ => return None,
    })
}

fn is_scratch(path: &str) -> bool {
    let stem = path
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end_matches(char::is_numeric)
        .to_ascii_lowercase();
    let is_throwaway = match stem.as_str() {
        "tmp" | "temp" | "scratch" | "foo" | "asdf" | "untitled" => true,
        "out" | "output" | "diff" | "log" => !paths::is_code(path),
        "test" => listed("txt html json csv png jpg pdf", paths::extension(path)),
        _ => false,
    };
    is_throwaway && !path.contains('/')
}

fn is_shell_accident(path: &str) -> bool {
    let name = paths::name(path);
    let is_command = paths::extension(path).is_empty()
        && !path.contains('/')
        && (name.contains(':') || (name.contains(' ') && !name.contains(char::is_uppercase)));
    is_command
        || name.starts_with(['-', '=', '\'', '"', '\\', '>', '|', ';'])
        || name.contains(char::is_control)
        || (!path.contains('/')
            && matches!(name, "1" | "2" | "q" | "w" | "wq" | "nul" | "null" | "~" | "]"))
}

fn by_content(file: &ChangedFile) -> Option<&'static str> {
    let (new, is_bare) = (file.new.as_ref()?, paths::extension(&file.path).is_empty());
    let is_program =
        new.text.is_none() && new.entry.mode == crate::git::Mode::Executable && new.size > 0;
    if is_program && (is_bare || paths::name(&file.path) == "a.out") && !file.path.contains('/') {
        Some("a compiled program")
    } else if new.size < 3 && listed("test temp tmp dummy", paths::name(&file.path)) {
        Some("a scratch file")
    } else if new.size == 0
        && is_bare
        && !file.path.contains(['/', '.'])
        && !file.path.contains(char::is_uppercase)
    {
        Some("an empty file made by accident")
    } else {
        let is_paged = file.new_text().contains("\u{1b}[")
            || file.new_text().contains("SUMMARY OF LESS COMMANDS");
        (is_bare && is_paged && !file.path.contains('/'))
            .then_some("a terminal's output, saved by accident")
    }
}
