//! Tests, debugging aids and typical mistakes in Go.

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        node.kind() == "function_declaration"
            && ["Test", "Fuzz", "Example"].iter().any(|it| node.field_text("name").starts_with(it))
    },
    skipped_declarations: "XIt XDescribe PIt PDescribe",
    skip_calls: "t.Skip t.Skipf t.SkipNow skip",
    focus_mark: |node| {
        let call = node.as_call()?;
        let focused = "FIt FDescribe FContext FWhen FEntry FDescribeTable FocusConvey";
        (listed(focused, call.name()) && paths::is_test(node.model().path) && call.has_title())
            .then_some(call.callee)
    },
    ..TestSpec::BASE
};

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| node.call_among("runtime.Breakpoint"),
    prints: "fmt.Println fmt.Printf fmt.Print println print spew.Dump pp.Println",
    stream_prints: "fmt.Fprintf fmt.Fprintln",
    stderr: "stderr os.Stderr",
    stderr_is_for_messages: true,
    entry_points: &["func main("],
    dumps: "spew.Dump pp.Println println print",
    dump_formats: &["%+v", "%#v"],
    dump_values: &["reflect.TypeOf("],
    raw_formats: &["%#v"],
    text: &["interpreted_string_literal_content", "raw_string_literal_content"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression", "argument_list"],
    formatters: "fmt.Sprintf",
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors,
    suspect: |node| {
        let call = node.as_call().filter(|it| listed("fmt log t", it.receiver()))?;
        let is_plain = listed("Print Println Sprint Sprintln Fatal Fatalln Log", call.name());
        let [format, _, ..] = call.arguments()[..] else { return None };
        let has_verb =
            format.is_string() && ["%s", "%d", "%v"].iter().any(|it| format.text().contains(it));
        (is_plain && has_verb)
            .then(|| format!("`{}` takes no format, so the `%` is printed as it is.", call.callee))
    },
    is_grammar_gap: |error| error.is_near(&["new(", "[", "{{"]),
    ..MistakeSpec::BASE
};

fn swallows_errors(node: Node) -> bool {
    if node.kind() != "if_statement" || node.field_text("condition") != "err != nil" {
        return false;
    }
    let body = node.field_text("consequence").trim_matches(['{', '}']).trim();
    body.is_empty()
        || body == "return nil"
            && node.function().is_some_and(|it| it.field_text("result") == "error")
}
