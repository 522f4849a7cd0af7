//! A finding is judged again when, and only when, something that it rests on has changed.

use super::{DEBUGGER, commit_unseen, open};
use crate::support::Sandbox;

/// How many trees git compares while `findings` runs. Each finding that is judged takes at least one.
fn comparisons(repo: &Sandbox) -> usize {
    repo.sh("rm -f ../trace; GIT_TRACE=\"$PWD/../trace\" jarvis findings").ok();
    let trace = repo.read("../trace");
    trace.lines().filter(|it| it.contains("diff-tree") || it.contains("diff-index")).count()
}

#[test]
fn an_unrelated_edit_commit_or_switch_judges_nothing() {
    let repo = Sandbox::with_hooks();
    for number in 0..3 {
        repo.write(&format!("pay{number}.py"), DEBUGGER);
        repo.write(&format!("page{number}.md"), format!("See [the guide](guide{number}.md).\n"));
        repo.write("prices.csv", format!("{number}\n"));
        commit_unseen(&repo);
    }
    assert_eq!(open(&repo).len(), 6);
    repo.write("README.md", "# Shop\n\nMore.\n");
    assert_eq!(comparisons(&repo), 0);
    repo.sh("JARVIS=0 git commit -qam More").ok();
    assert_eq!(comparisons(&repo), 1, "the old tip with the new");
    repo.sh("JARVIS=0 git switch -q --detach HEAD~").ok();
    assert_eq!(comparisons(&repo), 1);
    repo.write("pay1.py", format!("\n{DEBUGGER}"));
    assert_eq!(comparisons(&repo), 4, "one finding, at the tip and in the work");
    assert!(open(&repo).contains(&"debugger pay1.py:3".to_owned()));
}

#[test]
fn a_fix_in_a_file_that_the_finding_never_named_closes_it() {
    let manifest =
        |packages: &str| format!("{{\"name\": \"shop\", \"dependencies\": {{{packages}}}}}\n");
    let repo = Sandbox::with_hooks();
    repo.write("package.json", manifest("\"react\": \"1\""));
    commit_unseen(&repo);
    repo.write("page.md", "See [the guide](docs/guide.md).\n");
    repo.write("app.js", "import pad from 'left-pad';\nexport const wide = pad('a', 9);\n");
    commit_unseen(&repo);
    assert_eq!(open(&repo), ["broken-link page.md:1", "undeclared-dependency app.js:1"]);
    repo.write("docs/guide.md", "# Guide\n");
    assert_eq!(open(&repo), ["undeclared-dependency app.js:1"]);
    repo.write("package.json", manifest("\"left-pad\": \"1\""));
    assert!(open(&repo).is_empty());
    repo.sh("rm -r docs").ok();
    assert_eq!(open(&repo), ["broken-link page.md:1"]);
}

#[test]
fn a_definition_that_returns_in_another_file_closes_a_stale_reference() {
    let tax = "func TaxFor(price int) int {\n\treturn price / 5\n}\n";
    let repo = Sandbox::with_hooks();
    repo.write("tax.go", format!("package shop\n\n{tax}"));
    repo.write("pay.go", "package shop\n\nfunc Pay() int {\n\treturn TaxFor(1)\n}\n");
    repo.write("rates.go", "package shop\n");
    commit_unseen(&repo);
    repo.write("tax.go", "package shop\n");
    commit_unseen(&repo);
    assert!(matches!(&open(&repo)[..], [one] if one.starts_with("stale-reference")));
    repo.write("rates.go", format!("package shop\n\n{tax}"));
    assert!(open(&repo).is_empty());
}

#[test]
fn a_setting_that_silences_a_finding_closes_it() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", DEBUGGER);
    commit_unseen(&repo);
    assert_eq!(open(&repo).len(), 1);
    repo.write(".git/jarvis/config.toml", "[review.ignore]\ndebugger = ['a.py']\n");
    assert!(open(&repo).is_empty());
}
