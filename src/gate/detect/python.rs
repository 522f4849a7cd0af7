//! Python projects. Each gets a `.venv` in the checkout, so that an editable install points there.

use toml::{Table, Value};

use super::top::Top;
use super::usual::{Purpose, Usual};
use crate::text::shell_quote;
use crate::words::has_word;

const REQUIREMENTS: [&str; 7] = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "test-requirements.txt",
    "requirements/test.txt",
    "requirements/tests.txt",
];
/// The extras or dependency groups that hold the test tools, the narrowest first.
const GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];
const VENV: &str = "python3 -m venv .venv";

pub(super) fn detect(top: Top<'_>) -> Option<Usual> {
    ["pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"]
        .iter()
        .find(|it| top.has(it))?;
    let text = top.text("pyproject.toml");
    let manifest = Value::Table(text.parse::<Table>().unwrap_or_default());
    let has_members =
        |it: &Top<'_>| it.data("pyproject.toml")["tool"]["uv"]["workspace"].is_object();
    let above =
        top.above_with("uv.lock").filter(|_| top.has("pyproject.toml") && !top.has_own_tools());
    let workspace = above.filter(has_members).unwrap_or(top);
    let tools = [("uv", "uv.lock"), ("Poetry", "poetry.lock")];
    let tool = tools.into_iter().find(|it| workspace.has(it.1)).map_or("Python", |it| it.0);
    let mut names = top.path().read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
    let has_tests = text.contains("pytest")
        || ["tests", "test", "pytest.ini", "conftest.py"].iter().any(|it| top.has(it))
        || names.any(|name| name.to_string_lossy().starts_with("test_"));
    let extra = group(manifest.get("project").and_then(|it| it.get("optional-dependencies")));
    let (extra, group) =
        (extra.map(|it| it.0), group(manifest.get("dependency-groups")).map(|it| it.0));
    let up = "../".repeat(depth(top.dir) - depth(workspace.dir));
    let mut run = format!("{up}.venv/bin/python -m pytest");
    let setup = match tool {
        "uv" if has_members(&workspace) => {
            vec!["uv sync --frozen --all-packages --all-groups".into()]
        }
        "uv" => {
            let options = [("extra", extra), ("group", group)].into_iter();
            let options =
                options.filter_map(|(option, name)| Some(format!(" --{option} {}", name?)));
            vec![format!("uv sync --frozen{}", options.collect::<String>())]
        }
        "Poetry" => vec![VENV.into(), "poetry install".into()],
        _ => with_pip(top, &manifest, extra, group),
    };
    if tool == "uv" && !text.contains("pytest") && !workspace.text("uv.lock").contains("\"pytest\"")
    {
        run = "uv run --no-sync --with pytest python -m pytest".into();
    }
    let checks = has_tests.then(|| (Purpose::Tests, environment(top) + &run));
    Some(Usual { setup, setup_dir: workspace.dir.to_owned(), ..Usual::new(tool, checks) })
}

/// The plain variables that the project's own test script sets for pytest, each with a space after it.
fn environment(top: Top<'_>) -> String {
    let scripts = ["scripts/test.sh", "scripts/test", "script/test"].map(|it| top.text(it));
    let line = scripts.iter().flat_map(|it| it.lines()).find(|it| has_word(it, "pytest"));
    let is_plain = |word: &&str| {
        word.contains('=')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "_=.:/-".contains(c))
    };
    line.unwrap_or_default()
        .split_whitespace()
        .take_while(is_plain)
        .flat_map(|it| [it, " "])
        .collect()
}

fn depth(dir: &str) -> usize {
    dir.split('/').filter(|it| !it.is_empty()).count()
}

fn group(groups: Option<&Value>) -> Option<(&'static str, &Value)> {
    GROUPS.into_iter().find_map(|name| Some((name, groups?.get(name)?)))
}

fn with_pip(
    top: Top<'_>,
    manifest: &Value,
    extra: Option<&str>,
    group: Option<&str>,
) -> Vec<String> {
    let mut words = vec!["pytest".to_owned()];
    if top.has("setup.py")
        || ["project", "build-system"].iter().any(|it| manifest.get(it).is_some())
    {
        words.extend(["-e".into(), extra.map_or(".".into(), |name| format!(".[{name}]"))]);
    }
    for file in REQUIREMENTS.into_iter().filter(|file| top.has(file)) {
        words.extend(["-r".into(), file.into()]);
    }
    words.extend(group.into_iter().flat_map(|name| ["--group".into(), name.into()]));
    let words: Vec<_> = words.iter().map(|word| shell_quote(word)).collect();
    // Only a recent pip knows dependency groups.
    let venv = if group.is_some() { format!("{VENV} --upgrade-deps") } else { VENV.into() };
    vec![venv, format!(".venv/bin/python -m pip install -q {}", words.join(" "))]
}

#[cfg(test)]
mod tests {
    use super::super::project::tests::commands;

    const MANIFEST: (&str, &str) =
        ("pyproject.toml", "[project.optional-dependencies]\ntest = [\"pytest\"]\n");

    #[test]
    fn the_project_is_installed_into_the_checkouts_own_environment() {
        let install = ".venv/bin/python -m pip install -q pytest -e '.[test]'";
        assert_eq!(
            commands(&[MANIFEST]),
            ["python3 -m venv .venv", install, ".venv/bin/python -m pytest"]
        );
        assert_eq!(commands(&[MANIFEST, ("uv.lock", "")])[0], "uv sync --frozen --extra test");
    }

    #[test]
    fn a_project_without_tests_gets_no_gate() {
        assert!(commands(&[("requirements.txt", "flask\n")]).is_empty());
    }
}
