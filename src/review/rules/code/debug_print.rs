//! A print that was added to look at something and then forgotten.

use super::calls::Call;
use super::edit::Edit;
use super::gathered;
use super::prints::{Said, Shape, is_meant, is_report};
use crate::finding::Severity;
use crate::review::change::{ChangedFile, paths};
use crate::review::languages::definitions::FUNCTIONS;
use crate::review::languages::words::{humps, listed};
use crate::review::languages::{Language, Node};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "debug-print",
    summary: "A print that looks like a leftover from debugging",
    explanation: "Most new prints are meant, so this looks at what one says and where it stands. It \
        reports a throwaway marker (`here`, `asdf`) anywhere, and a dump, a bare value, a value under \
        its own name or a terse note in a file or function that does not otherwise talk to its user \
        that way. In browser code and templates it reports nearly any `console.log`, and tags such as \
        `{@debug}`. Examples, the output of scripts and entry points, error handlers, code under a \
        verbosity flag and functions named for printing are left alone. Remove the print, or use the \
        project's logger.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Inspect(inspect),
        Step::Check(|change| Ok(change.reviewable().flat_map(in_markup).collect())),
    ],
};

/// Folders and files whose job is to write to a terminal.
const TALKERS: &str = "bin cli cmd command commands script scripts tool tools example examples \
    demo demos sample samples bench benches benchmark benchmarks doc docs extra contrib hack task \
    tasks rake rakefile build setup main migrate migration migrations seed seeds stories logger log \
    logging console xtask ci github repl";

fn inspect(edit: &Edit) -> Vec<Hit> {
    let prints = edit.introduced().filter_map(|node| Call::at(edit.language, node));
    let prints: Vec<Call> = prints.filter(|call| is_print(edit.language, *call)).collect();
    if prints.is_empty() || is_sample(&edit.file.path) {
        return Vec::new();
    }
    let voice = voice(edit, &prints);
    let in_browser = is_for_browser(edit);
    let judge = |call: &Call| {
        let said = Said::by(*call);
        let shape = said.shape();
        let message = format!(
            "`{}` prints {}, like a leftover from debugging.",
            call.callee,
            shape.describe()
        );
        let is_unseen = in_browser
            && !said.is_alarm()
            && (said.is_brief()
                || !said.values.is_empty()
                || said.label.starts_with(char::is_lowercase));
        let suspect =
            (is_unseen || is_suspect(edit, *call, &said, voice)) && is_statement(call.node);
        let meant = shape != Shape::Marker && is_meant(edit.language, call.node);
        (suspect && !meant).then(|| edit.hit(call.node.line(), message))
    };
    gathered(prints.iter().filter_map(judge))
}

/// What printing is to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Voice {
    /// It is a script or an entry point, and prints.
    Purpose,
    /// It prints messages here and there.
    Habit,
    /// It has not printed so far.
    Silent,
    /// It has not printed so far, and has a logger.
    Logs,
}

fn is_suspect(edit: &Edit, call: Call, said: &Said, voice: Voice) -> bool {
    let (is_lower, is_edit) =
        (said.label.trim().starts_with(char::is_lowercase), edit.file.old.is_some());
    let reports = said.values.iter().any(|it| is_report(it));
    let is_note = said.is_brief() && !said.is_alarm() && !reports;
    let is_caption = said.label.trim_end().ends_with([':', '=']);
    match (edit.language, said.shape()) {
        (_, Shape::Marker) => true,
        (Language::Shell, Shape::Echo) => {
            is_lower && is_edit && !said.label.contains('=') && said.label.contains(':')
        }
        (Language::Shell, shape) => shape == Shape::Bare && is_shell_probe(call.node, said),
        _ if is_out_of_line(edit, call.node) => true,
        _ if is_note && (is_caption || is_lower) && is_dump(edit.language, call, said) => true,
        // Standard error is where a Go program's own messages go.
        (_, shape) if call.callee.starts_with("fmt.F") => {
            is_note && (shape == Shape::Echo && is_lower || is_dump(edit.language, call, said))
        }
        (_, Shape::Message)
            if is_note
                && is_edit
                && matches!(voice, Voice::Silent | Voice::Logs)
                && !edit.in_test(call.node)
                && breaks_silence(edit, call) =>
        {
            true
        }
        (_, Shape::Bare | Shape::Echo | Shape::Terse)
            if is_note && voice == Voice::Habit && breaks_silence(edit, call) =>
        {
            true
        }
        (_, Shape::Message) => {
            let out_of_keeping =
                voice == Voice::Logs || voice == Voice::Silent && is_edit && is_lower;
            out_of_keeping
                && !call.callee.contains("err")
                && !said.values.is_empty()
                && !edit.in_test(call.node)
        }
        _ if is_dump(edit.language, call, said) => {
            !reports && (voice != Voice::Habit || said.shape() == Shape::Bare)
        }
        (Language::C, Shape::Bare) if is_number_probe(call) => true,
        (Language::JavaScript, Shape::Bare | Shape::Terse) => voice != Voice::Purpose && !reports,
        (_, Shape::Echo) => matches!(voice, Voice::Silent | Voice::Logs) || is_lower && is_edit,
        _ => matches!(voice, Voice::Silent | Voice::Logs) && !reports,
    }
}

/// Typed at the margin in the midst of indented code, to be easy to find again.
fn is_out_of_line(edit: &Edit, call: Node) -> bool {
    let at_margin = |it: Node| edit.source.text[..it.bytes().start].ends_with('\n');
    let statement =
        if call.parent().kind() == "expression_statement" { call.parent() } else { call };
    at_margin(statement)
        && statement.inside(FUNCTIONS)
        && statement.following().next().is_some_and(|it| !at_margin(it))
}

fn is_print(language: Language, call: Call) -> bool {
    let names = match language {
        Language::JavaScript => {
            "console.log window.console.log console.dir console.table console.trace $inspect"
        }
        Language::Python => "print pprint pprint.pprint ic",
        Language::Rust => "println! print! eprintln! eprint!",
        Language::Go => "fmt.Println fmt.Printf fmt.Print println print spew.Dump pp.Println",
        Language::Java => {
            "System.out.println System.out.print System.out.printf System.err.println System.err.print System.err.printf"
        }
        Language::Ruby => "puts p pp ap print $stderr.puts STDERR.puts",
        Language::C => "printf puts",
        Language::Shell => "echo",
    };
    let to_stderr = || call.arguments().first().is_some_and(|it| it.text().ends_with("tderr"));
    let to_file = || call.arguments().iter().any(|it| it.field_text("name") == "file");
    listed(names, call.callee) && !to_file()
        || listed("fprintf fmt.Fprintf fmt.Fprintln", call.callee) && to_stderr()
}

/// Not the value of a callback, nor piped, captured or redirected.
fn is_statement(call: Node) -> bool {
    let parent = call.parent();
    let watchers = "$effect useEffect watch watchEffect onMount onMounted";
    if parent.kind() == "arrow_function" {
        return listed(watchers, parent.parent().parent().field_text("function"));
    }
    !parent.is(&["lambda", "lambda_expression", "pipeline", "list", "match_arm"])
        && !call.inside(&["redirected_statement", "command_substitution", "pipeline"])
}

/// The components of a documentation site are code like any other.
fn is_sample(path: &str) -> bool {
    let is_site = listed("vue svelte", paths::extension(path));
    humps(path).iter().any(|word| {
        listed("example examples demo demos fixture fixtures testdata stories", word)
            || word == "docs" && !is_site
    })
}

/// By the file's place, and by the messages that it holds.
fn voice(edit: &Edit, added: &[Call]) -> Voice {
    let (path, text, old) = (&edit.file.path, edit.source.text, edit.file.old_text());
    let entry_points =
        ["__main__", "fn main(", "func main(", "void main(", "int main(", "process.argv", "ARGV"];
    let path = path.replace("src/main/", "").to_lowercase();
    let placed = path.split(['/', '.']).any(|part| listed(TALKERS, part))
        || text.starts_with("#!")
        || entry_points.iter().any(|it| text.contains(it));
    let family =
        |call: &Call| call.callee.trim_end_matches(['!', 'f']).trim_end_matches("ln").to_owned();
    let families: Vec<String> = added.iter().map(family).collect();
    let before = old
        .lines()
        .filter(|line| families.iter().any(|it| line.trim_start().starts_with(it)))
        .count();
    let messages = added.iter().filter(|it| Said::by(**it).shape() == Shape::Message).count();
    let loggers = ["log.", "logger.", "LOGGER.", "LOG.", "logging.", "info!(", "debug!(", "warn!("];
    // In a browser or a server, the console is a log whatever else goes to it.
    let few = if edit.language == Language::JavaScript { 5 } else { 1 };
    if placed && (before + messages > 0 || edit.file.old.is_none()) {
        Voice::Purpose
    } else if before == 0 && loggers.iter().any(|it| old.contains(it)) {
        Voice::Logs
    } else if before + messages > few {
        Voice::Habit
    } else {
        Voice::Silent
    }
}

/// Forms that exist for looking at values.
fn is_dump(language: Language, call: Call, said: &Said) -> bool {
    let probes = ["type(", "dir(", "vars(", "typeof ", "reflect.TypeOf(", "__LINE__"];
    let has = |marks: &[&str]| marks.iter().any(|it| call.node.text().contains(it));
    said.values.iter().any(|value| probes.iter().any(|it| value.starts_with(it)))
        || match language {
            Language::Ruby => listed("p pp ap", call.callee) || has(&[".inspect"]),
            Language::Python => call.callee == "ic" || has(&["=}", ".__dict__"]),
            Language::Go => call.callee == "spew.Dump" || has(&["%+v", "%#v"]),
            Language::Rust => has(&["?}"]),
            _ => call.callee == "$inspect",
        }
}

/// Code whose console no user sees.
fn is_for_browser(edit: &Edit) -> bool {
    let (path, text) = (&edit.file.path, edit.source.text);
    let signs = [
        "document.querySelector",
        "document.getElement",
        ".addEventListener(",
        "$state(",
        "from \"vue\"",
        "from 'vue'",
        "from \"svelte",
        "from 'svelte",
    ];
    edit.language == Language::JavaScript
        && !text.contains("process.argv")
        && !paths::is_test(path)
        && (listed("vue svelte jsx tsx", paths::extension(path))
            || path.contains(".svelte.")
            || signs.iter().any(|it| text.contains(it)))
}

/// Put into a function that was there before and had printed nothing.
fn breaks_silence(edit: &Edit, call: Call) -> bool {
    let Some(function) = call.node.ancestors().find(|it| it.is(FUNCTIONS)) else { return false };
    let mut calls = function.descendants().filter_map(|it| Call::at(edit.language, it));
    !edit.file.adds(function.line())
        && !["print", "Print", "puts", "console."].iter().any(|it| edit.removes(it))
        && !calls.any(|it| is_print(edit.language, it) && !edit.file.adds(it.node.line()))
}

/// The probes in markup, which no grammar here reads.
fn in_markup(file: &ChangedFile) -> Vec<Hit> {
    let extension = paths::extension(&file.path);
    let is_page = listed("html erb jinja j2 gohtml tmpl ejs hbs php", extension);
    if !(is_page || listed("vue svelte", extension))
        || is_sample(&file.path)
        || paths::is_test(&file.path)
    {
        return Vec::new();
    }
    let tags = [
        "{@debug ",
        "{% debug %}",
        "<%= debug ",
        "<%= debug(",
        "<% puts ",
        "<% p ",
        "<% pp ",
        "{console.log(",
        "{{ console.log(",
    ];
    let lines: Vec<&str> = file.new_text().lines().collect();
    let judge = |(number, line): (usize, &str)| {
        let line = line.trim();
        let handles = || {
            let near = lines.iter().take(number).skip(number.saturating_sub(3));
            near.flat_map(|it| humps(it))
                .any(|it| listed("catch err error fail debug pre code", &it))
        };
        let is_probe = tags.iter().any(|it| line.starts_with(it))
            || is_page && line.starts_with("console.log(") && !handles();
        is_probe.then(|| Hit::at(&file.path, number, "This looks like a leftover from debugging."))
    };
    gathered(file.fresh_lines().filter_map(judge))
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
