//! The text samples have the form that the real tools print, which `tests/live/linters` runs.

use serde_json::{Value, json};

use super::{project, review};

/// The findings for `output`, printed about a change that adds two files. `@` is the folder.
#[track_caller]
fn read(output: &str, exit: i32) -> Vec<String> {
    let run =
        format!("run = 'test -d src || exit 0; sed \"s|@|$PWD|\" \"$HOME/said\"; exit {exit}'");
    let repo = project(&format!("{run}\nblock = true"), &[]);
    std::fs::write(repo.base.join("home/said"), output).unwrap();
    repo.write("src/a b.x", "one\ntwo\nthree\n");
    repo.write("src/c.x", "one\n");
    let brief = |it: &Value| {
        let [path, severity, message] =
            ["path", "severity", "message"].map(|key| it[key].as_str().unwrap());
        format!("{path}:{} {severity} {message}", it["line"])
    };
    review(&repo)["findings"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn each_tools_default_output_gives_its_diagnostic_and_nothing_else() {
    for (output, message) in [
        ("src/a b.x(2,5): error TS2345: Wrong.\n  Types differ.\n", "error TS2345: Wrong."),
        (
            "\u{1b}[96msrc/a b.x\u{1b}[0m:2:5 - error TS2345: Wrong.\n\n2 two\n  ~\n\nFound 1 error in src/a b.x:2\n",
            "error TS2345: Wrong.",
        ),
        (
            "\n@/src/a b.x\n  2:9  error    'b' is not defined     no-undef\n\n✖ 1 problem (1 error, 0 warnings)\n",
            "error 'b' is not defined no-undef",
        ),
        (
            "src/a b.x:2: error: No stub  [import-not-found]\nsrc/a b.x:2: note: See the manual\nFound 1 error in 1 file (checked 2 source files)\n",
            "error: No stub  [import-not-found]",
        ),
        (
            "F821 Undefined name `x`\n --> src/a b.x:2:1\n  |\n1 | src/c.x:1: quoted\n  | ^\nhelp: Define it\n\nFound 1 error.\n",
            "F821 Undefined name `x`",
        ),
        ("src/a b.x:2:1: F821 Undefined name `x`\r\nFound 1 error.\r\n", "F821 Undefined name `x`"),
        ("# shop\n# [shop]\nvet: ./src/a b.x:2:13: undefined: g\n", "undefined: g"),
        (
            "    Checking shop v0.1.0\nerror[E0308]: mismatched types\n --> src/a b.x:2:7\n  |\nnote: function defined here\n --> src/c.x:1:1\n\nerror: could not compile `shop` (lib) due to 1 previous error\n",
            "error[E0308]: mismatched types",
        ),
    ] {
        assert_eq!(read(output, 1), [format!("src/a b.x:2 medium {message}")], "{output}");
    }
}

#[test]
fn sarif_is_read_through_its_indexes_bases_and_defaults() {
    let at = |artifact: Value, line: u32| json!([{ "physicalLocation": { "artifactLocation": artifact, "region": { "startLine": line } } }]);
    let here = at(json!({ "uri": "src/c.x" }), 1);
    let rule = json!({
        "id": "R1", "defaultConfiguration": { "level": "error" },
        "messageStrings": { "m": { "text": "{0} is wrong" } },
    });
    let first = json!({
        "tool": { "driver": { "rules": [rule] } },
        "originalUriBaseIds": { "SRC": { "uri": "src/", "uriBaseId": "TOP" }, "TOP": { "uri": "file://@/" } },
        "artifacts": [{ "location": { "uri": "a%20b.x", "uriBaseId": "SRC" } }],
        "results": [
            { "ruleIndex": 0, "message": { "id": "m", "arguments": ["Two"] }, "locations": at(json!({ "index": 0 }), 2) },
            { "kind": "pass", "message": { "text": "Fine" }, "locations": here },
            { "baselineState": "absent", "message": { "text": "Gone" }, "locations": here },
            { "suppressions": [{ "kind": "inSource" }], "message": { "text": "Waived" }, "locations": here },
            { "suppressions": [{ "status": "rejected" }], "message": { "text": "Not waived" }, "locations": here },
        ],
    });
    let whole_file = json!([{ "physicalLocation": { "artifactLocation": { "uri": "src/c.x" } } }]);
    let second = json!({ "results": [{ "level": "note", "message": { "text": "Whole" }, "locations": whole_file }] });
    let output = format!(
        "Scanning {{src}}\n{:#}\n{}",
        json!({ "runs": [first] }),
        json!({ "runs": [second] })
    );
    assert_eq!(
        read(&output, 1),
        [
            "src/a b.x:2 high R1 Two is wrong",
            "src/c.x:1 medium Not waived",
            "src/c.x:null low Whole"
        ]
    );
}

#[test]
fn sarif_that_names_no_file_is_not_dropped_even_at_exit_0() {
    let error = json!({ "level": "error", "message": { "text": "No rules were loaded" } });
    let invocation = json!({ "executionSuccessful": false, "toolExecutionNotifications": [error] });
    for run in [json!({ "results": [error] }), json!({ "invocations": [invocation] })] {
        let found = read(&json!({ "runs": [run] }).to_string(), 0);
        assert!(found.len() == 1 && found[0].contains("No rules were loaded"), "{found:?}");
    }
}
