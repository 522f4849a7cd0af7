//! Python projects. Each gets a `.venv` in the checkout, so that an editable install points there.

use toml::{Table, Value};

use super::{Project, Purpose, Top};
use crate::text::shell_quote;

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

pub(super) fn detect(top: Top<'_>, project: &mut Project) {
    if !["pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"]
        .iter()
        .any(|it| top.has(it))
    {
        return;
    }
    let text = top.text("pyproject.toml");
    let manifest = Value::Table(text.parse::<Table>().unwrap_or_default());
    let tool = [("uv", "uv.lock"), ("Poetry", "poetry.lock")].into_iter().find(|it| top.has(it.1));
    let tool = tool.map_or("Python", |it| it.0);
    let mut names =
        std::fs::read_dir(top.0).into_iter().flatten().flatten().map(|it| it.file_name());
    let has_tests = text.contains("pytest")
        || ["tests", "test", "pytest.ini", "conftest.py"].iter().any(|it| top.has(it))
        || names.any(|name| name.to_string_lossy().starts_with("test_"));
    if !has_tests {
        return project.add(tool, []);
    }
    let extra = group(manifest.get("project").and_then(|it| it.get("optional-dependencies")));
    let extra = extra.map(|(name, _)| name);
    let mut run = ".venv/bin/python -m pytest";
    match tool {
        "uv" => {
            let extra = extra.map(|name| format!(" --extra {name}")).unwrap_or_default();
            let group = group(manifest.get("dependency-groups"))
                .map(|(name, _)| format!(" --group {name}"));
            project.setup.push(format!("uv sync --frozen{extra}{}", group.unwrap_or_default()));
            if !text.contains("pytest") {
                run = "uv run --no-sync --with pytest python -m pytest";
            }
        }
        "Poetry" => project.setup.extend([VENV.into(), "poetry install".into()]),
        _ => project.setup.extend([VENV.into(), pip_install(top, &manifest, extra)]),
    }
    project.add(tool, [(Purpose::Tests, run.to_owned())]);
}

fn group(groups: Option<&Value>) -> Option<(&'static str, &Value)> {
    GROUPS.into_iter().find_map(|name| Some((name, groups?.get(name)?)))
}

fn pip_install(top: Top<'_>, manifest: &Value, extra: Option<&str>) -> String {
    let mut words = vec!["pytest".to_owned()];
    if top.has("setup.py")
        || ["project", "build-system"].iter().any(|it| manifest.get(it).is_some())
    {
        words.extend(["-e".into(), extra.map_or(".".into(), |name| format!(".[{name}]"))]);
    }
    for file in REQUIREMENTS.into_iter().filter(|file| top.has(file)) {
        words.extend(["-r".into(), file.into()]);
    }
    // Only a recent pip knows dependency groups, so their members are spelled out.
    let members = group(manifest.get("dependency-groups")).and_then(|(_, it)| it.as_array());
    let members = members.into_iter().flatten().filter_map(Value::as_str);
    words.extend(members.filter(|it| *it != "pytest").map(str::to_owned));
    let words: Vec<_> = words.iter().map(|word| shell_quote(word)).collect();
    format!(".venv/bin/python -m pip install -q {}", words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::super::tests::commands;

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
