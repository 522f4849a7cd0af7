//! A print that was added to look at something and then forgotten.

use super::calls::Call;
use super::edit::Edit;
use super::prints::{Said, Shape, is_meant};
use super::{gathered, survey};
use crate::finding::Severity;
use crate::review::languages::words::{humps, listed};
use crate::review::languages::{Language, Node};
use crate::review::rules::{Hit, Rule};

pub const RULE: Rule = Rule {
    id: "debug-print",
    summary: "A print that looks like a leftover from debugging",
    explanation: "Most new prints are meant, so this looks at what one says and where it stands. It \
        reports a throwaway marker (`here`, `asdf`) anywhere, and a bare value, a value under its own \
        name or a terse note in a file that does not otherwise talk to its user that way. Scripts, \
        examples, entry points, error handlers, code under a verbosity flag and functions named for \
        printing are left alone. Remove the print, or use the project's logger.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    check: |change| Ok(survey::hits(change, RULE.id)),
};

/// Folders and files whose job is to write to a terminal.
const TALKERS: &str = "bin cli cmd command commands script scripts tool tools example examples \
    demo demos sample samples bench benches benchmark benchmarks doc docs extra contrib hack task \
    tasks rake rakefile build setup main migrate migration migrations seed seeds stories logger log \
    logging console xtask ci github repl";

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    let prints = edit.introduced().filter_map(|node| Call::at(edit.language, node));
    let prints: Vec<Call> = prints.filter(|call| is_print(edit.language, *call)).collect();
    if prints.is_empty() {
        return Vec::new();
    }
    let talks = talks_to_its_user(edit, &prints);
    let judge = |call: &Call| {
        let said = Said::by(*call);
        let shape = said.shape();
        let suspect = match (edit.language, shape) {
            (Language::Shell, Shape::Bare) => is_shell_probe(call.node, &said),
            (_, Shape::Marker) => !is_sample(&edit.file.path),
            (Language::Shell, _) | (_, Shape::Message) => false,
            _ if is_dump(edit.language, *call, &said) => !is_sample(&edit.file.path),
            (Language::C, Shape::Bare) => is_number_probe(*call),
            _ => !talks && !said.values.iter().any(|it| is_report(it)),
        };
        let message = format!(
            "`{}` prints {}, like a leftover from debugging.",
            call.callee,
            shape.describe()
        );
        (suspect && is_statement(call.node) && !is_meant(edit.language, call.node))
            .then(|| edit.hit(call.node.line(), message))
    };
    gathered(prints.iter().filter_map(judge))
}

fn is_print(language: Language, call: Call) -> bool {
    let names = match language {
        Language::JavaScript => "console.log console.dir console.table console.trace $inspect",
        Language::Python => "print pprint pprint.pprint ic",
        Language::Rust => "println! print! eprintln! eprint!",
        Language::Go => "fmt.Println fmt.Printf fmt.Print println print spew.Dump pp.Println",
        Language::Java => {
            "System.out.println System.out.print System.out.printf System.err.println System.err.printf"
        }
        Language::Ruby => "puts p pp ap print $stderr.puts STDERR.puts",
        Language::C => "printf puts",
        Language::Shell => "echo",
    };
    let to_stderr = || call.arguments().first().is_some_and(|it| it.text().ends_with("tderr"));
    let to_file = || call.arguments().iter().any(|it| it.field_text("name") == "file");
    listed(names, call.callee) && !to_file() || call.callee == "fprintf" && to_stderr()
}

/// Not the value of a callback, nor piped, captured or redirected.
fn is_statement(call: Node) -> bool {
    let parent = call.parent();
    !parent.is(&["arrow_function", "lambda", "lambda_expression", "pipeline", "list", "match_arm"])
        && !call.inside(&["redirected_statement", "command_substitution", "pipeline"])
}

fn is_sample(path: &str) -> bool {
    humps(path)
        .iter()
        .any(|word| listed("example examples demo docs fixture fixtures testdata stories", word))
}

/// Whether printing is how this file speaks: by its place, or by the messages that it holds.
fn talks_to_its_user(edit: &Edit, added: &[Call]) -> bool {
    let (path, text) = (&edit.file.path, edit.source.text);
    let entry_points =
        ["__main__", "fn main(", "func main(", "void main(", "int main(", "process.argv", "ARGV"];
    let placed = path.split(['/', '.']).any(|part| listed(TALKERS, &part.to_lowercase()));
    if placed || text.starts_with("#!") || entry_points.iter().any(|it| text.contains(it)) {
        return true;
    }
    let is_call = |line: &&str| {
        added.iter().any(|call| {
            line.trim_start()
                .strip_prefix(call.callee)
                .is_some_and(|rest| rest.starts_with(['(', ' ']))
        })
    };
    let before = edit.file.old_text().lines().filter(is_call).count();
    let messages = added.iter().filter(|it| Said::by(**it).shape() == Shape::Message).count();
    // In a browser or a server, the console is a log whatever else goes to it.
    before + messages > if edit.language == Language::JavaScript { 5 } else { 1 }
}

/// Forms that exist for looking at values.
fn is_dump(language: Language, call: Call, said: &Said) -> bool {
    match language {
        Language::Ruby => {
            call.callee == "p"
                || said.shape() == Shape::Bare && call.node.text().contains(".inspect")
        }
        Language::Python => call.callee == "ic" || call.node.text().contains("=}"),
        Language::Go => call.callee == "spew.Dump",
        _ => call.callee == "$inspect",
    }
}

/// A value that is itself a message.
fn is_report(value: &str) -> bool {
    let names =
        "e err error ex exception msg message usage help stdout stderr output line text warning";
    humps(value).last().is_some_and(|word| listed(names, word))
}

/// `printf("%d\n", x)`: one number and nothing else.
fn is_number_probe(call: Call) -> bool {
    let formats = [r#""%d\n""#, r#""%zu\n""#, r#""%p\n""#, r#""%ld\n""#, r#""%u\n""#];
    call.arguments().iter().any(|it| formats.contains(&it.text()))
}

/// Several bare variables side by side, in the midst of other work. The last `echo` of a function
/// is its result, and capitals alone are usually colours and symbols.
fn is_shell_probe(call: Node, said: &Said) -> bool {
    let is_data = |value: &&&str| value.contains(char::is_lowercase) && !value.contains('(');
    call.text().starts_with("echo \"$")
        && said.label.trim().is_empty()
        && said.values.len() > 2
        && said.values.iter().filter(is_data).count() > 1
        && call.text().split(' ').count() > said.values.len()
        && call.following().next().is_some()
}
