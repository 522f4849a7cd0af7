//! Debugging aids and typical mistakes in shell.

use std::path::Path;

use crate::lang::PrintArgs;
use crate::lang::prelude::*;
use crate::process::{End, Run};

pub const DEBUGGING: DebugSpec = DebugSpec {
    prints: "echo",
    prints_are_results: true,
    is_consumed: |print| {
        print.parent().kind() == "list"
            || print.inside(&["redirected_statement", "command_substitution", "pipeline"])
    },
    is_bare_probe,
    starts_tracing: |node, old_text| {
        let starts = node.kind() == "command"
            && matches!(node.text(), "set -x" | "set -o xtrace")
            && node.parent().is(&["program", "compound_statement"])
            && !node.model().indexed.contains("set +x")
            && !old_text.contains("set -x");
        starts.then_some("set -x")
    },
    text: &["string_content", "raw_string", "word"],
    interpolations: &["expansion", "simple_expansion"],
    joins: &["concatenation"],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    suspect,
    // The grammar both misses real errors and trips on valid scripts.
    checker: Some(Checker {
        program: "bash",
        complaint,
        closers: &["fi", "done", "esac", "}", "\""],
    }),
    ..MistakeSpec::BASE
};

/// Several bare variables side by side, in the midst of other work. The last `echo` of a function
/// is its result, and capitals alone are usually colours and symbols.
fn is_bare_probe(Call { node, .. }: Call, args: &PrintArgs) -> bool {
    let is_data = |value: &&&str| value.contains(char::is_lowercase) && !value.contains('(');
    node.text().starts_with("echo \"$")
        && args.label.trim().is_empty()
        && args.values.len() > 2
        && args.values.iter().filter(is_data).count() > 1
        && node.text().split(' ').count() > args.values.len()
        && node.following().next().is_some()
}

fn suspect(node: Node) -> Option<String> {
    let (name, text) = (node.field_text("name"), node.text());
    if node.kind() == "command"
        && node.field_text("argument") == "="
        && !listed("echo printf test [ tr cut", name)
        && !name.contains(['$', '/'])
    {
        return Some(format!("With spaces around `=`, this runs `{name}` as a command."));
    }
    let argument = node.field_text("argument");
    if name == "return" && argument.starts_with(|c: char| c == '_' || c.is_alphabetic()) {
        return Some(format!("`return` takes a number, and `{argument}` is only a word."));
    }
    if node.kind() == "command_name" && text.len() > 1 && text.starts_with('!') {
        return Some(format!("With no space after `!`, this runs `{text}` as a command."));
    }
    let cramped = node.kind() == "test_command"
        && text.starts_with("[ ")
        && text.split_whitespace().count() == 3
        && text.contains("\"=");
    cramped.then(|| "Without spaces around the operator, this test is always true.".into())
}

/// `bash -n` reads a script and runs none of it.
fn complaint(bash: &Path, script: &str) -> Option<(usize, String)> {
    let arguments = ["--norc", "--noprofile", "-O", "extglob", "-n"];
    let run =
        Run::program(bash, arguments, Path::new("/")).env("LC_ALL", "C").env_remove("BASH_ENV");
    let finished = run.stdin(script).finish().ok()?;
    if !matches!(finished.end, End::Exited(1 | 2)) {
        return None;
    }
    let first = finished.stderr.lines().find(|it| !it.contains("warning:"))?;
    let (line, cause) = first.split_once("line ")?.1.split_once(": ")?;
    Some((line.parse().ok()?, crate::text::shorten(cause, 100).into_owned()))
}
