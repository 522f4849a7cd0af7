//! The check that a project makes of its commit messages.

use std::sync::LazyLock;

use regex::Regex;

use super::super::top::Layout;
use super::managers::Step;
use crate::paths;
use crate::words::words;

const TOOLS: [&str; 6] = [
    "commitlint",
    "conventional-pre-commit",
    "commitizen",
    "cz check",
    "cog verify",
    "conventional",
];
const CONFIGS: [&str; 4] =
    ["commitlint.config.*", ".commitlintrc", ".commitlintrc.*", "package.json#commitlint"];
/// A pattern in a script, between slashes or quotes, that lists the usual types.
static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"(?m)/(\^.*feat\|.*)/;?[ \t]*$|'(\^[^'\n]*feat\|[^'\n]*)'";
    Regex::new(forms).expect("a fixed pattern is valid")
});

/// The list of commitlint's `type-enum` rule, in brackets or as the items of YAML.
static TYPES: LazyLock<Regex> = LazyLock::new(|| {
    let form = r#"type-enum[^\]]*?always["',\s]*(\[[^\]]*|-(?:\s*- [\w"']+)+)"#;
    Regex::new(form).expect("a fixed pattern is valid")
});

/// Keys of `[commit]`.
pub type Keys = Vec<(&'static str, toml::Value)>;

/// The keys that do a step's job.
pub fn of_step(layout: &Layout<'_>, step: &Step) -> Option<Keys> {
    let commands = step.name.iter().chain(&step.found.others).cloned();
    let commands = commands.collect::<Vec<_>>().join("\n");
    let files = commands.split_whitespace().filter_map(|word| paths::join("", word));
    let scripts = files.filter(|_| step.hook == "commit-msg").map(|it| layout.top("").text(&it));
    let own = scripts.chain([commands.clone()]).find_map(|script| {
        let found = PATTERN.captures(&script)?;
        let pattern = found.get(1).or(found.get(2))?.as_str();
        Regex::new(pattern).is_ok().then(|| vec![("pattern", pattern.into())])
    });
    let is_known = TOOLS.iter().any(|tool| commands.contains(tool));
    // commitlint may be set to quite another convention.
    let is_other = commitlint(layout).is_some_and(|it| !it.contains("conventional"));
    own.or((is_known && !is_other).then(|| conventional(layout)))
}

/// The same from commitlint's config alone, which CI may be the only one to read.
pub fn of_config(layout: &Layout<'_>) -> Option<Keys> {
    commitlint(layout).filter(|it| it.contains("conventional")).map(|_| conventional(layout))
}

fn commitlint(layout: &Layout<'_>) -> Option<String> {
    CONFIGS.iter().find_map(|place| layout.config("", place))
}

fn conventional(layout: &Layout<'_>) -> Keys {
    let config = commitlint(layout).unwrap_or_default();
    let types = TYPES.captures(&config).and_then(|found| {
        let items = found.get(1)?.as_str().lines().filter_map(|line| line.split("//").next());
        Some(("types", items.flat_map(words).collect::<Vec<_>>().into()))
    });
    [("convention", "conventional".into())].into_iter().chain(types).collect()
}
