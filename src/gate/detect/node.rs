//! The scripts of a `package.json`, and the package manager that runs them.

use serde_json::Value;

use super::{Project, Purpose, Top, fixing};

const MANAGERS: [(&str, &str, &str); 6] = [
    ("pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    ("yarn", "yarn.lock", "yarn install --frozen-lockfile"),
    ("bun", "bun.lock", "bun install --frozen-lockfile"),
    ("bun", "bun.lockb", "bun install --frozen-lockfile"),
    ("npm", "package-lock.json", "npm ci"),
    ("npm", "npm-shrinkwrap.json", "npm ci"),
];
const SCRIPTS: [(Purpose, &[&str]); 4] = [
    (Purpose::Tests, &["test", "test:ci"]),
    (Purpose::Lint, &["lint", "lint:check", "lint:ci"]),
    (Purpose::Types, &["typecheck", "type-check", "check-types"]),
    (Purpose::Build, &["build"]),
];

pub(super) fn detect(top: Top<'_>, project: &mut Project) {
    let Ok(package) = serde_json::from_str::<Value>(&top.text("package.json")) else { return };
    let declared = package["packageManager"].as_str().and_then(|it| it.split('@').next());
    let declared = MANAGERS.iter().map(|it| it.0).find(|name| Some(*name) == declared);
    let is_ignored =
        |lockfile| top.text(".gitignore").lines().any(|it| it.trim_matches(['/', ' ']) == lockfile);
    let locked = MANAGERS.into_iter().find(|(name, lockfile, _)| {
        top.has(lockfile) && !is_ignored(*lockfile) && declared.is_none_or(|it| it == *name)
    });
    let manager = declared.or(locked.map(|it| it.0)).unwrap_or("npm");

    // `npm init` writes a test script that only fails.
    let is_real = |name: &&&str| {
        package["scripts"][**name].as_str().is_some_and(|it| !it.contains("no test specified"))
            && !fixing::rewrites(name, |name| script_body(&package["scripts"], name))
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
    let has_dependencies =
        ["dependencies", "devDependencies", "workspaces"].iter().any(|it| !package[it].is_null());
    if !checks.is_empty() && has_dependencies {
        project.setup.push(match locked {
            Some(("yarn", ..)) if top.has(".yarnrc.yml") => "yarn install --immutable".into(),
            Some((.., install)) => install.into(),
            None => format!("{manager} install"),
        });
    }
    project.add(manager, checks);
}

/// A script's commands, and the scripts that run with it: those that it names, and its hooks.
fn script_body(scripts: &Value, name: &str) -> (String, Vec<String>) {
    let body = scripts[name].as_str().unwrap_or_default();
    // `run-s lint:*` and `concurrently npm:lint` name scripts too.
    let names_it = |word: &str, script: &str| {
        let word = word.trim_start_matches("npm:");
        word == script
            || word
                .split_once('*')
                .is_some_and(|(start, _)| !start.is_empty() && script.starts_with(start))
    };
    let has_runner =
        ["npm", "yarn", "bun", "run", "concurrently"].iter().any(|it| body.contains(it));
    let is_called = |script: &&String| {
        ["pre", "post"].iter().any(|hook| script.strip_prefix(hook) == Some(name))
            || (has_runner && fixing::words(body).any(|word| names_it(word, script)))
    };
    let all = scripts.as_object().into_iter().flat_map(|it| it.keys());
    (body.to_owned(), all.filter(is_called).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::super::tests::commands;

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
