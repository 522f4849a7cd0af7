//! Where the project's configuration is read from, and what is said when it does not suffice.

use serde_json::json;

use super::{findings, stage};
use crate::support::Sandbox;

#[test]
fn only_the_staged_configuration_counts() {
    let repo = Sandbox::new();
    stage(&repo, "\n== a.js\n+export const a = tracker;");
    repo.write(".eslintrc.json", r#"{"globals": {"tracker": "readonly"}}"#);
    assert_eq!(findings(&repo, "undefined-name").len(), 1);
    repo.git("add -A").ok();
    repo.write(".eslintrc.json", "{}");
    assert!(findings(&repo, "undefined-name").is_empty());
}

#[test]
fn a_file_behind_an_alias_that_was_not_staged_blocks() {
    let repo = Sandbox::new();
    stage(
        &repo,
        "\n== tsconfig.json\n {\"compilerOptions\": {\"paths\": {\"@lib/*\": [\"./lib/*\"]}}}\n== a.ts\n+import '@lib/tax';",
    );
    repo.write("lib/tax.ts", "export {};\n");
    let found = findings(&repo, "missing-module");
    assert_eq!(found[0]["blocking"], true);
    assert!(found[0]["message"].as_str().unwrap().ends_with("git add lib/tax.ts"));
}

#[test]
fn a_rule_that_gives_up_says_on_which_file_and_why() {
    let repo = Sandbox::new();
    stage(
        &repo,
        "\n== app.py\n+from tkinter import *\n+Label()\n== plain.py\n+from os import *\n== run.py\n+exec(input())\n+made()",
    );
    let report = repo.json("review --staged --no-model");
    assert_eq!(report["verdict"], "pass", "{report}");
    let expected = json!([
        {"rule": "undefined-name", "path": "app.py",
         "reason": "the names of `from tkinter import *` are not all in the tree"},
        {"rule": "undefined-name", "path": "run.py",
         "reason": "the file makes names as it runs, with `exec`, `globals()` or `%run`"},
    ]);
    assert_eq!(report["coverage"]["gave_up"], expected);
}

#[test]
fn no_depth_of_broken_code_or_of_constants_stops_a_review() {
    let repo = Sandbox::new();
    repo.write("round.js", "(".repeat(200_000));
    repo.write("arrows.ts", "a => !".repeat(20_000));
    let doubled = (0..60).map(|it| format!("const a{it} = [a{0}, a{0}];\n", it + 1));
    let config = doubled.collect::<String>() + "const a60 = a0;\nexport default { alias: a0 };\n";
    repo.write("vite.config.js", &config);
    repo.write("a.js", "import cart from 'shop/cart';\nexport const a = cart(lost);\n");
    repo.git("add -A").ok();
    let found = findings(&repo, "undefined-name");
    assert_eq!((found.len(), &found[0]["path"]), (1, &json!("a.js")));
}
