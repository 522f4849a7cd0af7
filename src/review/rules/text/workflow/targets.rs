//! The package scripts, targets and services that a script of CI asks for by name.

use std::collections::HashSet;

use anyhow::Result;

use super::super::data;
use super::super::references::is_literal;
use super::pipeline::{Fault, Pipeline, fault};
use super::scripts::Script;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::Change;
use crate::words::listed;

/// A kind of file that defines names for a tool.
struct Definer {
    /// The first of these that exists is the one.
    files: &'static str,
    noun: &'static str,
    /// Whether the file, by its path and text, may define a name.
    defines: fn(&str, &Indexed, &str) -> bool,
}

const PACKAGE: Definer = Definer { files: "package.json", noun: "script", defines: has_script };
const COMPOSER: Definer = Definer { files: "composer.json", noun: "script", defines: has_script };
const MAKE: Definer = Definer {
    files: "GNUmakefile makefile Makefile",
    noun: "target",
    defines: |_, text, name| {
        let is_open = |line: &str| {
            let targets = line.split_once(':').map_or("", |it| it.0);
            line.trim_start_matches(['-', 's']).starts_with("include ")
                || line.starts_with(".DEFAULT:")
                || line.contains("$(eval")
                || !line.starts_with(['\t', '#'])
                    && targets.contains(['%', '$'])
                    && !targets.contains(['.', '/', '='])
        };
        name.contains(['.', '/'])
            || names_whole(text, name)
            || *text.once(|| text.lines().any(is_open))
    },
};
const JUST: Definer = Definer {
    files: "justfile Justfile .justfile",
    noun: "recipe",
    defines: |_, text, name| {
        let is_open =
            |line: &str| ["import", "mod", "set fallback"].iter().any(|it| line.starts_with(it));
        names_whole(text, name) || *text.once(|| text.lines().any(is_open))
    },
};
const TOX: Definer = Definer {
    files: "tox.ini",
    noun: "environment",
    // A name is made of factors, and those for an interpreter need no definition.
    defines: |_, text, name| {
        name == "ALL"
            || name.split('-').all(|it| {
                it.starts_with("py") || it.starts_with(char::is_numeric) || text.contains(it)
            })
    },
};
const NOX: Definer = Definer {
    files: "noxfile.py",
    noun: "session",
    defines: |_, text, name| name.split(['-', '(']).next().is_some_and(|it| text.contains(it)),
};
const COMPOSE: Definer = Definer {
    files: "compose.yaml compose.yml docker-compose.yaml docker-compose.yml",
    noun: "service",
    defines: |path, text, name| {
        (*text.once(|| data::parse(path, text))).as_ref().is_none_or(|it| {
            it.get("include").is_some()
                || it.get("services").is_none()
                || it["services"].get(name).is_some()
        })
    },
};

fn has_script(path: &str, text: &Indexed, name: &str) -> bool {
    (*text.once(|| data::parse(path, text)))
        .as_ref()
        .is_none_or(|root| root["scripts"].get(name).is_some())
}

fn names_whole(text: &Indexed, name: &str) -> bool {
    let code = text.lines().filter(|line| !line.starts_with(['\t', '#']));
    let words = code.flat_map(|line| line.split([' ', '\t', ':', '@', '='])).map(str::to_owned);
    text.once(|| words.collect::<HashSet<_>>()).contains(name)
}

/// A name that a command asks for, and the file that the command itself points to.
struct Request<'a> {
    definer: &'static Definer,
    name: &'a str,
    file: Option<&'a str>,
}

pub fn faults(change: &Change, pipeline: &Pipeline, script: &Script) -> Result<Vec<Fault>> {
    let (mut found, mut folder) = (Vec::new(), script.folder.clone());
    let text = script.text.replace("\\\n", " ");
    let commands = text.split(['\n', ';', '|', '&']).filter(|_| !script.is_elsewhere);
    for command in commands {
        let words = command.split_whitespace().take_while(|it| !it.starts_with(['#', '>']));
        let is_prefix = |it: &&str| it.contains('=') || listed("sudo time then do xvfb-run", it);
        let words: Vec<&str> =
            words.skip_while(is_prefix).map(|it| it.trim_matches(['"', '\''])).collect();
        if words.iter().any(|it| listed("cd pushd popd", it.trim_start_matches('('))) {
            folder = None;
        }
        // What these write is not in the tree.
        if words.iter().any(|it| listed("cmake ./configure qmake <<EOF", it)) {
            break;
        }
        for request in
            requests(&words).into_iter().filter(|it| is_literal(&it.name.replace(':', "")))
        {
            if let Some(file) = lacking(change, pipeline, folder.as_deref(), &request)? {
                let message =
                    format!("{file} has no {} \"{}\".", request.definer.noun, request.name);
                let start = command.split("$value").next().unwrap_or_default();
                let line = pipeline.line_of(script.node, start);
                found.push(Fault { other: Some(file), ..fault(line, message) });
            }
        }
        if let (["npm", "ci"], Some(folder), true) = (&words[..], &folder, pipeline.is_github()) {
            found.extend(lacks_lockfile(change, pipeline, folder)?.then(|| {
                fault(
                    pipeline.line_of(script.node, command),
                    "`npm ci` finds no package-lock.json here.",
                )
            }));
        }
    }
    Ok(found)
}

fn requests<'a>(words: &[&'a str]) -> Vec<Request<'a>> {
    let own = words.split(|it| *it == "--").next().unwrap_or_default();
    let has_options = own.iter().any(|it| it.starts_with('-'));
    let (definer, names): (_, Vec<&str>) = match *own {
        ["npm" | "pnpm" | "yarn" | "bun", ..] if has_options => return Vec::new(),
        ["npm", "run" | "run-script", name, ..] | ["pnpm", "run", name, ..] => {
            (&PACKAGE, vec![name])
        }
        ["npm", "test"] => (&PACKAGE, vec!["test"]),
        // These also run the programs of dependencies, which have other kinds of name.
        ["yarn" | "bun", "run", name, ..] | ["yarn" | "pnpm", name, ..]
            if name.contains(':') || listed("build test lint typecheck format", name) =>
        {
            (&PACKAGE, vec![name])
        }
        ["composer", "run" | "run-script", name, ..] if !has_options => (&COMPOSER, vec![name]),
        ["make", ref rest @ ..]
            if rest.iter().all(|it| !it.starts_with('-') || it.starts_with("-j")) =>
        {
            let is_target = |it: &&str| it.starts_with(char::is_alphabetic) && !it.contains('=');
            (&MAKE, rest.iter().copied().take_while(is_target).collect())
        }
        ["just", name, ..] if !name.starts_with('-') && !name.contains(['=', '/', ':']) => {
            (&JUST, vec![name])
        }
        ["tox", "-e", names] | ["tox", "run", "-e", names] => (&TOX, names.split(',').collect()),
        ["nox", "-s" | "--session", name] => (&NOX, vec![name]),
        ["docker", "compose", ref rest @ ..] | ["docker-compose", ref rest @ ..] => {
            return services(rest);
        }
        _ => return Vec::new(),
    };
    names.into_iter().map(|name| Request { definer, name, file: None }).collect()
}

fn services<'a>(words: &[&'a str]) -> Vec<Request<'a>> {
    const SWITCHES: &str =
        "-d --detach --rm -T --build --no-deps --wait --no-cache --force-recreate";
    let (file, words) = match words {
        ["-f" | "--file", file, rest @ ..] => (Some(*file), rest),
        _ => (None, words),
    };
    let most = match words.first().copied() {
        Some("run" | "exec") => 1,
        Some("up" | "build" | "logs" | "pull" | "start" | "stop") => words.len(),
        _ => return Vec::new(),
    };
    let names = words[1..].iter().filter(|it| !listed(SWITCHES, it));
    let names = names.take_while(|it| it.starts_with(char::is_alphabetic)).take(most);
    names.map(|name| Request { definer: &COMPOSE, name, file }).collect()
}

/// The file that should define the name and does not. Where the folder is not known, any file of
/// that kind in the tree may be the one.
fn lacking(
    change: &Change,
    pipeline: &Pipeline,
    folder: Option<&str>,
    request: &Request,
) -> Result<Option<String>> {
    let Request { definer, name, file } = *request;
    let names = file.unwrap_or(definer.files).split(' ');
    let mut lacking = None;
    for path in names.filter_map(|it| paths::join(folder.unwrap_or_default(), it)) {
        let Some(text) = change.shared_text(&path)? else { continue };
        lacking = (!(definer.defines)(&path, &text, name)).then_some(path);
        break;
    }
    let Some(path) = lacking else { return Ok(None) };
    let is_rewritten = ["COMPOSE_FILE", "pkg set", "cmake", "./configure"]
        .iter()
        .any(|it| pipeline.text.contains(it))
        || folder.is_none() && definer.noun == "target" && change.has("CMakeLists.txt")?;
    // Compose merges an override file, and Yarn finds a script with a colon in any workspace.
    let is_shared = definer.noun == "service" && file.is_none()
        || definer.noun == "script" && pipeline.text.has_word("yarn");
    if folder.is_none() || is_shared {
        let is_kin = |it: &str| {
            listed(definer.files, paths::name(it))
                || definer.noun == "service" && it.contains("compose.override")
        };
        let all = || {
            Ok(change
                .after
                .entries()?
                .iter()
                .map(|it| &it.path)
                .filter(|it| is_kin(it))
                .cloned()
                .collect::<Vec<_>>())
        };
        for path in change.once(definer.files, all)?.iter() {
            if change.shared_text(path)?.is_some_and(|text| (definer.defines)(path, &text, name)) {
                return Ok(None);
            }
        }
    }
    Ok((!is_rewritten).then_some(path))
}

fn lacks_lockfile(change: &Change, pipeline: &Pipeline, folder: &str) -> Result<bool> {
    for folder in paths::ancestors(&paths::child(folder, "package.json")) {
        for name in ["package-lock.json", "npm-shrinkwrap.json"] {
            if change.has(&paths::child(folder, name))? {
                return Ok(false);
            }
        }
    }
    Ok(change.has(folder)? && !pipeline.text.contains("--package-lock"))
}
