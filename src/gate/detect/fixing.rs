//! Telling a command that checks files from one that rewrites them, which is no gate.

use std::collections::BTreeSet;

/// Options that make any tool write, with or without `=VALUE`.
const WRITING: [&str; 16] = [
    "--fix",
    "--fix-only",
    "--fix-type",
    "--fix-suggestions",
    "--fix-dangerously",
    "--write",
    "--apply",
    "--apply-unsafe",
    "--in-place",
    "--autofix",
    "--autocorrect",
    "--autocorrect-all",
    "--auto-correct",
    "--updateSnapshot",
    "--update-snapshots",
    "--snapshot-update",
];
/// Tools, and the options or subcommands that make them write.
const WRITING_FOR: [(&[&str], &[&str]); 7] = [
    (&["prettier", "gofmt", "gofumpt", "goimports", "shfmt", "typos", "codespell"], &["-w"]),
    (&["clang-format", "autopep8", "yapf", "autoflake", "sed"], &["-i"]),
    (&["rubocop", "standardrb"], &["-a", "-A", "-x"]),
    (&["jest", "vitest", "ava", "playwright"], &["-u", "--update"]),
    (&["cargo", "go", "php-cs-fixer", "gts", "sqlfluff"], &["fix", "tidy"]),
    (&["ktlint"], &["-F", "--format"]),
    (&["pre-commit"], &["run"]),
];
/// Tools that write unless one of [`CHECKING`] is given. The second word is a subcommand.
const FORMATTERS: [&[&str]; 15] = [
    &["lint-staged"],
    &["nano-staged"],
    &["pretty-quick"],
    &["black"],
    &["isort"],
    &["rustfmt"],
    &["phpcbf"],
    &["ruff", "format"],
    &["cargo", "fmt"],
    &["go", "fmt"],
    &["deno", "fmt"],
    &["dprint", "fmt"],
    &["terraform", "fmt"],
    &["dotnet", "format"],
    &["vue-cli-service", "lint"],
];
const CHECKING: [&str; 7] =
    ["--check", "--check-only", "-check", "--diff", "--dry-run", "--verify-no-changes", "--no-fix"];

/// Whether the script or target `name`, or any that it calls, rewrites files.
///
/// `body` gives a script's commands and the names of the scripts that it calls.
pub(super) fn rewrites(name: &str, body: impl Fn(&str) -> (String, Vec<String>)) -> bool {
    runs(name, body, is_fixing)
}

/// Whether the script `name`, or any that it calls, has a command that `is_wanted`.
pub(super) fn runs(
    name: &str,
    body: impl Fn(&str) -> (String, Vec<String>),
    is_wanted: fn(&str) -> bool,
) -> bool {
    let (mut pending, mut seen) = (vec![name.to_owned()], BTreeSet::new());
    while let Some(name) = pending.pop() {
        if seen.insert(name.clone()) {
            let (commands, called) = body(&name);
            if commands.split(['\n', ';', '&', '|']).any(is_wanted) {
                return true;
            }
            pending.extend(called);
        }
    }
    false
}

pub(super) fn words(command: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_whitespace() || "\"'();&|".contains(c);
    command.split(is_gap).filter(|word| !word.is_empty())
}

fn is_fixing(command: &str) -> bool {
    let plain = |word: &'_ str| {
        let word = word.trim_start_matches(['@', '+']);
        let word =
            if word.starts_with('-') { word.split('=').next() } else { word.rsplit('/').next() };
        word.unwrap_or_default().to_owned()
    };
    let words: Vec<String> =
        words(command).filter(|it| !it.ends_with("=false")).map(plain).collect();
    let has = |name: &str| words.iter().any(|word| word == name);
    let any = |names: &[&str]| names.iter().any(|name| has(name));
    // As in `prettier -lw`.
    let is_bundled = |option: &&str| {
        let mut bundles =
            words.iter().filter_map(|it| it.strip_prefix('-')).filter(|it| it.len() <= 3);
        option.len() == 2 && bundles.any(|it| !it.starts_with('-') && it.contains(&option[1..]))
    };
    any(&WRITING)
        || WRITING_FOR
            .iter()
            .any(|(tools, options)| any(tools) && (any(options) || options.iter().any(is_bundled)))
        || (FORMATTERS.iter().any(|tool| tool.iter().all(|word| has(word))) && !any(&CHECKING))
}
