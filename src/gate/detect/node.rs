//! The scripts of a `package.json`, and the package manager that runs them.

use serde_json::Value;

use super::fixing;
use super::top::Top;
use super::usual::{Purpose, Usual};
use crate::words::listed;

const MANAGERS: [(&str, &str, &str); 6] = [
    ("pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    ("yarn", "yarn.lock", "yarn install --frozen-lockfile"),
    ("bun", "bun.lock", "bun install --frozen-lockfile"),
    ("bun", "bun.lockb", "bun install --frozen-lockfile"),
    ("npm", "package-lock.json", "npm ci"),
    ("npm", "npm-shrinkwrap.json", "npm ci"),
];
const SCRIPTS: [(Purpose, &[&str]); 4] = [
    (Purpose::Tests, &["test", "test:ci", "test:unit"]),
    (Purpose::Lint, &["lint", "lint:check", "lint:ci"]),
    (Purpose::Types, &["typecheck", "type-check", "check-types"]),
    (Purpose::Build, &["build"]),
];
/// The words with which a package manager is sent to another package of the workspace, or to each.
pub(super) const TO_ONE_PACKAGE: &str = "--filter -F --workspace workspace -C --dir --prefix --cwd";
pub(super) const TO_ALL_PACKAGES: &str = "-r --recursive --workspaces -ws";
/// Tests that need a browser and a running service, which a fresh checkout does not have.
const END_TO_END: [&str; 5] = ["playwright", "cypress", "nightwatch", "wdio", "testcafe"];

pub(super) fn detect(top: Top<'_>) -> Option<Usual> {
    let package = Some(top.data("package.json")).filter(Value::is_object)?;
    let holds_it = |it: &Top<'_>| it.packages(None).iter().any(|dir| dir == top.dir);
    let workspace = top.above_with("package.json").filter(holds_it).unwrap_or(top);
    let manifest = workspace.data("package.json");
    let declared = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
    let declared = MANAGERS.iter().map(|it| it.0).find(|name| Some(*name) == declared);
    let is_ignored = |lockfile| {
        workspace.text(".gitignore").lines().any(|it| it.trim_matches(['/', ' ']) == lockfile)
    };
    let locked = MANAGERS.into_iter().find(|(name, lockfile, _)| {
        workspace.has(lockfile) && !is_ignored(*lockfile) && declared.is_none_or(|it| it == *name)
    });
    let manager = declared.or(locked.map(|it| it.0)).unwrap_or("npm");

    let is_real = |name: &&&str| {
        let (start, body) = (format!("{}\n{name}", top.dir), |it: &str| script_body(top, it));
        // `npm init` writes a test script that only fails.
        package["scripts"][**name].as_str().is_some_and(|it| !it.contains("no test specified"))
            && !fixing::rewrites(&start, body)
            && !fixing::runs(&start, body, |it| {
                fixing::words(it).any(|it| END_TO_END.contains(&it))
            })
    };
    let mut checks: Vec<(Purpose, String)> = SCRIPTS
        .into_iter()
        .filter_map(|(purpose, names)| {
            Some((purpose, format!("{manager} run {}", names.iter().find(is_real)?)))
        })
        .collect();
    // Side by side in one checkout, a build would clear the folder that the tests read.
    if checks.iter().any(|(purpose, _)| *purpose == Purpose::Tests) {
        checks.retain(|(purpose, _)| *purpose != Purpose::Build);
    }
    let has_dependencies = workspace.dir != top.dir
        || ["dependencies", "devDependencies", "workspaces"]
            .iter()
            .any(|it| !package[it].is_null());
    let install = has_dependencies.then(|| match locked {
        Some(("yarn", ..)) if workspace.has(".yarnrc.yml") => "yarn install --immutable".into(),
        Some((.., install)) => install.into(),
        None => format!("{manager} install"),
    });
    let (setup, setup_dir) = (Vec::from_iter(install), workspace.dir.to_owned());
    Some(Usual { setup, setup_dir, ..Usual::new(manager, checks) })
}

/// `run-s lint:*` and `concurrently npm:lint` name scripts too.
pub(super) fn names_script(word: &str, script: &str) -> bool {
    let word = word.trim_start_matches("npm:");
    word == script
        || word
            .split_once('*')
            .is_some_and(|(start, _)| !start.is_empty() && script.starts_with(start))
}

/// A script's commands, and the scripts that run with it: those that it names, and its hooks.
///
/// A script is known by its package's folder and its name, each on a line.
fn script_body(top: Top<'_>, script: &str) -> (String, Vec<String>) {
    let (dir, name) = script.split_once('\n').unwrap_or_default();
    let (top, mut called) = (Top { dir, ..top }, Vec::new());
    let body = top.data("package.json")["scripts"][name].as_str().unwrap_or_default().to_owned();
    let words: Vec<&str> = fixing::words(&body).flat_map(|it| it.split('=')).collect();
    let has_runner =
        ["npm", "yarn", "bun", "run", "concurrently"].iter().any(|it| body.contains(it));
    let mut folders = vec![dir.to_owned()];
    for (at, word) in words.iter().enumerate() {
        if listed(TO_ONE_PACKAGE, word) {
            folders.extend(top.packages(words.get(at + 1).copied()));
        } else if listed(TO_ALL_PACKAGES, word) {
            folders.extend(top.packages(None));
        }
    }
    for folder in &folders {
        let package = Top { dir: folder, ..top }.data("package.json");
        let is_hook = |script: &str| {
            folder == dir && ["pre", "post"].iter().any(|it| script.strip_prefix(it) == Some(name))
        };
        let is_called = |script: &&String| {
            is_hook(script) || (has_runner && words.iter().any(|word| names_script(word, script)))
        };
        let all = package["scripts"].as_object().into_iter().flat_map(|it| it.keys());
        called.extend(all.filter(is_called).map(|script| format!("{folder}\n{script}")));
    }
    (body.clone(), called)
}

#[cfg(test)]
mod tests {
    use super::super::project::tests::commands;

    const PACKAGE: (&str, &str) =
        ("package.json", r#"{"scripts": {"test": "jest", "lint": "x"}, "devDependencies": {}}"#);

    #[test]
    fn the_lockfile_picks_the_manager() {
        assert_eq!(
            commands(&[PACKAGE, ("package-lock.json", "")]),
            ["npm ci", "npm run test", "npm run lint"]
        );
        assert_eq!(commands(&[PACKAGE, ("pnpm-lock.yaml", "")])[1], "pnpm run test");
        let ignored = (".gitignore", "/package-lock.json\n");
        assert_eq!(commands(&[PACKAGE, ("package-lock.json", ""), ignored])[0], "npm install");
    }

    #[test]
    fn the_script_of_npm_init_is_no_test() {
        let package = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        assert!(commands(&[("package.json", package)]).is_empty());
    }
}
