//! The ways in which formatters name the files that they would change.

use std::sync::LazyLock;

use regex::Regex;

use super::{Diagnostic, Locate};
use crate::config::review::Linter;

/// A bare name, as from `gofmt -l`, or one in the words of prettier, black, ruff, isort, rustfmt
/// or a unified diff.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = concat!(
        r"^(?:\[warn\] (.+)|[Ww]ould reformat:? (.+)|ERROR: (.+) Imports are incorrectly .*",
        r"|Diff in (.+?)(?::| at line )[0-9]+:|\+\+\+ ([^\t]+).*|(.+))$",
    );
    Regex::new(forms).expect("a fixed pattern is valid")
});
/// What ruff and biome say in a diagnostic of the usual form.
const PLACED: [&str; 2] = ["File would be reformatted", "Formatter would have printed"];

fn would_change(linter: &Linter, path: String) -> Diagnostic {
    let remedy = if linter.fix.is_some() { " `jarvis fix` does it." } else { "" };
    Diagnostic::new(path, None, &format!("The formatter would change this file.{remedy}"))
}

/// Takes the lines that name a file out of `text`, and returns the rest.
pub(super) fn read(
    linter: &Linter,
    text: &str,
    locate: Locate<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> String {
    let mut rest = Vec::new();
    for line in text.lines() {
        let named =
            NAMED.captures(line.trim_end()).and_then(|it| it.iter().skip(1).flatten().next());
        match named.and_then(|path| locate(path.as_str())) {
            Some(path) => diagnostics.push(would_change(linter, path)),
            None => rest.push(line),
        }
    }
    rest.join("\n")
}

/// Has a diagnostic about layout say the same, whichever formatter it came from.
pub(super) fn reword(linter: &Linter, diagnostic: &mut Diagnostic) {
    if PLACED.iter().any(|words| diagnostic.message.contains(words)) {
        *diagnostic = would_change(linter, std::mem::take(&mut diagnostic.place.path));
    }
}
