//! What the sketches in `tests/rules/` cannot say about the rules that read syntax trees.

mod configuration;

use serde_json::Value;

use crate::rules::sketch;
use crate::support::Sandbox;

fn stage(repo: &Sandbox, files: &str) {
    sketch::parse(&format!("=== Untitled{files}")).unwrap()[0].stage(repo);
}

fn findings(repo: &Sandbox, rule: &str) -> Vec<Value> {
    let report = repo.json("review --staged --no-model");
    assert!(report["errors"].is_null(), "{report}");
    crate::rules::findings(&report, rule).cloned().collect()
}

#[test]
fn a_file_on_disk_but_not_staged_blocks_and_names_the_command() {
    let repo = Sandbox::new();
    stage(
        &repo,
        "\n== app.js\n+import './my tax';\n== shop/__init__.py\n pass\n== shop/a.py\n+from .b import c",
    );
    repo.write("my tax.js", "export {};\n");
    repo.write("shop/b.py", "c = 1\n");
    repo.jarvis("review --staged --no-model").exits(1);
    let found = findings(&repo, "missing-module");
    assert!(found.iter().all(|it| it["blocking"] == true));
    assert!(found[0]["message"].as_str().unwrap().ends_with("git add 'my tax.js'"));
    assert!(found[1]["message"].as_str().unwrap().ends_with("git add shop/b.py"));
    repo.git("add -A").ok();
    assert!(findings(&repo, "missing-module").is_empty());
}

#[test]
fn a_python_module_of_one_file_that_was_not_staged_is_no_missing_package() {
    let repo = Sandbox::new();
    stage(
        &repo,
        "\n== pyproject.toml\n [project]\n name = 'shop'\n dependencies = ['requests']\n== tools/main.py\n+import helper\n+helper.run()",
    );
    repo.write("tools/helper.py", "def run():\n    pass\n");
    repo.jarvis("review --staged --no-model")
        .exits(1)
        .says("git add tools/helper.py")
        .omits("pyproject");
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
