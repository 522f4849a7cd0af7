//! The scripts and runner settings that gates depend on, found from the gates' own commands.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::edit::Edit;
use super::{Rule, Terms, Violation, pattern, task_names};
use crate::{lang, paths};

/// How deep scripts that call scripts are followed.
const DEPTH: usize = 4;

const INTERPRETERS: &str = "sh bash dash zsh python node ruby perl php deno tsx source . awk";
/// Words that come before the program without being it.
const LEAD_INS: &str = "if then else elif do while until ! { exec env time nice timeout command \
    uv poetry pipenv bundle npx run";

/// A tool, and the files that tell it what to run or what to let through.
const SETTINGS: [(&str, &str); 13] = [
    ("make", "Makefile makefile GNUmakefile"),
    ("just", "justfile Justfile .justfile"),
    ("rake", "Rakefile .rspec"),
    ("tox nox", "tox.ini noxfile.py"),
    ("pytest", "pytest.ini .coveragerc pytest.py sitecustomize.py"),
    ("unittest", "unittest.py unittest/__init__.py unittest/__main__.py sitecustomize.py"),
    ("ruff flake8 mypy", "ruff.toml .ruff.toml .flake8 mypy.ini .mypy.ini"),
    ("cargo", ".cargo/config.toml .cargo/config clippy.toml .config/nextest.toml"),
    ("npm pnpm yarn bun", ".npmrc .mocharc.json .mocharc.yml .eslintignore"),
    ("npm pnpm yarn bun jest", "jest.config.js jest.config.ts jest.config.cjs jest.config.json"),
    ("npm pnpm yarn bun vitest", "vitest.config.js vitest.config.ts vitest.config.mts"),
    ("rspec rubocop", ".rspec .rubocop.yml"),
    ("golangci-lint", ".golangci.yml .golangci.yaml"),
];

#[derive(Default)]
pub struct Guarded {
    /// Each path, with the command that depends on it.
    files: BTreeMap<String, String>,
    /// The words of every command, which hold the names of the package scripts in use.
    words: HashSet<String>,
}

struct Search<'a> {
    task: &'a str,
    original: &'a dyn Fn(&str) -> Option<String>,
    /// The gate's own command.
    root: &'a str,
}

impl Guarded {
    pub fn by(terms: &Terms, original: &dyn Fn(&str) -> Option<String>) -> Self {
        let contract = terms.contract;
        let gates = contract.pass.iter().map(|it| &it.run);
        let gates = gates.chain(contract.measure.iter().map(|it| &it.run));
        let gates = gates.chain(contract.must_not.iter().filter_map(|it| it.run.as_ref()));
        let gates = gates.chain(contract.item.iter().filter_map(|it| it.verify.as_ref()));
        let mut guarded = Self::default();
        for root in gates.chain(terms.configured) {
            guarded.follow(root, &Search { task: terms.task, original, root }, 0);
        }
        guarded
    }

    fn follow(&mut self, line: &str, search: &Search, depth: usize) {
        let words = line.split(|c: char| c.is_whitespace() || ";&|()\"'".contains(c));
        let fresh: Vec<&str> = words.filter(|it| self.words.insert((*it).to_owned())).collect();
        let uses = |tools: &str| tools.split(' ').any(|tool| fresh.contains(&tool));
        let settings = SETTINGS.iter().filter(|(tools, _)| uses(tools));
        let settings = settings.flat_map(|(_, files)| files.split(' ').map(str::to_owned));
        let run = programs(line)
            .into_iter()
            .filter(|(path, decides)| belongs_to_the_gate(path, *decides && depth == 0, search));
        let mut inner = Vec::new();
        for path in settings.chain(run.map(|(path, _)| path)) {
            let text = (search.original)(&path).unwrap_or_default();
            let is_shell = may_be_shell(&path, &text);
            if self.files.insert(path, search.root.to_owned()).is_none() && is_shell {
                inner.push(text);
            }
        }
        if self.uses_a_package_manager() {
            let scripts = package_scripts(&(search.original)("package.json").unwrap_or_default());
            let called = scripts.into_iter().filter(|(name, _)| fresh.contains(&name.as_str()));
            inner.extend(called.map(|(_, command)| command));
        }
        for text in inner.iter().filter(|_| depth < DEPTH) {
            self.follow(text, search, depth + 1);
        }
    }

    fn uses_a_package_manager(&self) -> bool {
        ["npm", "pnpm", "yarn", "bun"].iter().any(|tool| self.words.contains(*tool))
    }

    pub fn violation(&self, edit: &Edit) -> Option<Violation> {
        if let Some(command) = edit.paths().find_map(|path| self.files.get(path)) {
            let remark = format!(", and the command `{command}` depends on it");
            return Some(Violation::of_file(Rule::Tampering, edit, &remark));
        }
        let scripts = self.changed_package_scripts(edit);
        let lines: Vec<&str> = scripts.iter().map(String::as_str).chain(narrowing(edit)).collect();
        (!lines.is_empty())
            .then(|| Violation::of_lines(Rule::Tampering, edit, "changes what a gate runs", &lines))
    }

    fn changed_package_scripts(&self, edit: &Edit) -> Vec<String> {
        if paths::name(&edit.path) != "package.json" || !self.uses_a_package_manager() {
            return Vec::new();
        }
        let (old, new) = (package_scripts(edit.old.text), package_scripts(edit.new.text));
        let names: std::collections::BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let in_use = |name: &str| {
            let around = name.strip_prefix("pre").or(name.strip_prefix("post"));
            self.words.contains(name) || around.is_some_and(|it| self.words.contains(it))
        };
        let changed = names.into_iter().filter(|it| in_use(it) && old.get(*it) != new.get(*it));
        changed.map(|name| format!("{name}: {}", new.get(name).map_or("", |it| it))).collect()
    }
}

/// Makefiles and their kin have no language here, and hold commands too.
fn may_be_shell(path: &str, text: &str) -> bool {
    lang::of(path, text).is_none_or(|it| it.is_command_script)
}

/// Tells a checker from the product, which a gate may run too. `decides` says that the gate's
/// result is this program's own.
fn belongs_to_the_gate(path: &str, decides: bool, search: &Search) -> bool {
    static CHECKER: LazyLock<Regex> = LazyLock::new(|| {
        pattern("(^|[^a-z])(check|test|lint|verify|coverage|cov|gate|measure|bench|ci)s?([^a-z]|$)")
    });
    static TOOLS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(scripts?|tools|\.?ci|hack|checks?|gates?)/"));
    let text = (search.original)(path);
    if paths::is_test(path) {
        // Other test files may gain tests, and are held to the rules for existing tests.
        return decides && text.is_some_and(|text| may_be_shell(path, &text));
    }
    let (named, is_tool) = (task_names(search.task, path), TOOLS.is_match(path));
    let is_checker = CHECKER.is_match(&paths::name(path).to_lowercase());
    match text {
        None => decides && !named,
        Some(_) => is_checker || decides && is_tool || !named && (decides || is_tool),
    }
}

/// The files that a piece of shell runs, each with whether no other command reads its output.
fn programs(line: &str) -> Vec<(String, bool)> {
    static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"&&|\|\||\$\(|[;|()`\n]|$"));
    static OWN_FOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r#""?\$\(dirname [^)]*\)"?/"#));
    let line = OWN_FOLDER.replace_all(line, "./");
    let (mut found, mut start, mut opener, mut folder) = (Vec::new(), 0, "", String::new());
    for separator in SEPARATOR.find_iter(&line) {
        let command = line.get(start..separator.start()).unwrap_or_default();
        let words: Vec<&str> =
            command.split_whitespace().map(|it| it.trim_matches(['"', '\''])).collect();
        let is_read = separator.as_str() == "|" || matches!(opener, "$(" | "`");
        if let ["cd", target] = words[..] {
            folder = if target.contains(['$', '.']) { String::new() } else { format!("{target}/") };
        } else if let Some(path) = program(&words) {
            let path = format!("{folder}{}", path.trim_start_matches("./")).replace("//", "/");
            found.push((path, !is_read));
        }
        (start, opener) = (separator.end(), separator.as_str());
    }
    found
}

fn program<'a>(words: &[&'a str]) -> Option<&'a str> {
    let among = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
    let mut interpreted = false;
    for word in words.iter().map(|word| word.trim_start_matches(['@', '"', '\''])) {
        let bare = paths::name(word).trim_end_matches(|c: char| c.is_ascii_digit());
        let bare = bare.strip_suffix("3.").unwrap_or(bare);
        if among(INTERPRETERS, bare) {
            interpreted = true;
        } else if matches!(word, "-m" | "-c" | "-e") && interpreted {
            interpreted = word == "-e";
        } else if !(among(LEAD_INS, word)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit()))
        {
            let is_ours = !word.starts_with(['/', '~', '#']) && !word.contains(['$', '*']);
            return (is_ours && (interpreted || word.contains('/'))).then_some(word);
        }
    }
    None
}

fn package_scripts(text: &str) -> BTreeMap<String, String> {
    let package: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    serde_json::from_value(package["scripts"].clone()).unwrap_or_default()
}

/// The changed lines of a manifest that choose which tests run, or how little is enough.
fn narrowing<'a>(edit: &Edit<'a>) -> Vec<&'a str> {
    static MANIFEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(Cargo\.toml|pyproject\.toml|setup\.cfg|tox\.ini|package\.json|pom\.xml|build\.gradle(\.kts)?)$",
        )
    });
    static CHOOSES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?x) ^(addopts|testpaths|norecursedirs|python_(files|functions|classes)|fail_under|omit|default-members)\b
            | ^(auto|doc)?tests?\s*=\s*false | ^harness\s*=\s*false | --(deselect|ignore)\b
            | ^"(testPathIgnorePatterns|testMatch|testRegex|coverageThreshold)" | skipTests | ignoreFailures"#,
        )
    });
    if !MANIFEST.is_match(paths::name(&edit.path)) {
        return Vec::new();
    }
    let added = edit.added().map(|line| edit.new.line(line));
    let changed = added.chain(edit.removed().map(|line| edit.old.line(line)));
    changed.filter(|line| CHOOSES.is_match(line)).collect()
}
