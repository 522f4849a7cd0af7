use super::{check, findings};
use crate::support::Sandbox;

#[test]
fn a_use_in_a_function_that_the_change_never_touched_still_counts() {
    let filler: Vec<String> =
        (0..100).map(|it| format!(" def f{it}(a):\n     return a + {it}")).collect();
    let filler = filler.join("\n");
    check(
        "undefined-name",
        &format!("\n== a.py\n-import os\n{filler}\n def last():\n?    return os.sep"),
    );
    check(
        "unused-import",
        &format!("\n== a.py\n+import os\n{filler}\n def last():\n     return os.sep"),
    );
}

#[test]
fn code_nested_past_the_limit_is_a_named_skip() {
    let repo = Sandbox::new();
    repo.write("deep.py", format!("a = {}1{}\n", "(".repeat(20_000), ")".repeat(20_000)));
    repo.git("add -A").ok();
    let report = repo.json("review --staged --no-model");
    assert!(report["coverage"]["skipped"].to_string().contains("400 deep"), "{report}");
}

#[test]
fn every_encoding_gives_the_same_line() {
    let repo = Sandbox::new();
    let text = "# a note on the till of the café\r\nprice = 1\r\nbreakpoint()\r\n";
    let wide = text.encode_utf16().flat_map(u16::to_le_bytes);
    repo.write("wide.py", [0xFF, 0xFE].into_iter().chain(wide).collect::<Vec<u8>>());
    repo.write("marked.py", format!("\u{feff}{text}"));
    repo.write("latin.py", text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<u8>>());
    repo.git("add -A").ok();
    let lines: Vec<_> = findings(&repo, "debugger").iter().map(|it| it["line"].clone()).collect();
    assert_eq!(lines, [3, 3, 3]);
}
