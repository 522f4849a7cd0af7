//! Whose policy applies, and what needs approval.

use super::{Shop, TESTS};
use crate::support::Sandbox;

fn with_weakening_branch() -> Shop {
    let shop = Shop::new(TESTS).with_branches();
    shop.git("switch -q bad").ok();
    shop.branch("weak", "jarvis.toml", "[gates.tests]\nrun = 'true'\n");
    shop.git("switch -q main").ok();
    shop.diverged()
}

#[test]
fn a_branch_cannot_weaken_its_own_gate() {
    let shop = with_weakening_branch();
    shop.git("merge weak").fails().says("the till is broken").says("--accept-policy");
    shop.jarvis("trust --yes").ok();
    shop.git("commit --no-edit").fails().says("the till is broken");
    shop.git("merge --abort").ok();
    shop.jarvis("merge weak").exits(1);
}

#[test]
fn an_incoming_policy_is_shown_and_needs_approval_too() {
    let shop = with_weakening_branch();
    shop.jarvis("merge weak --accept-policy").exits(2).says("+run = 'true'").says("not approved");
    shop.jarvis("trust --yes").ok().says("run = \"true\"");
    shop.jarvis("merge weak --accept-policy").ok();
    shop.wait();
    shop.has_no_alert();
}

#[test]
fn the_work_trees_policy_applies_only_where_none_is_committed() {
    let shop = Shop(Sandbox::with_hooks()).with_branches().diverged();
    shop.configure("[gates.tests]\nrun = '! test -e broken'");
    shop.git("merge bad").fails().says("✗ tests");
    shop.git("merge --abort").ok();
    shop.commit("Add the policy").ok();
    shop.configure("");
    shop.git("merge bad").fails().says("✗ tests");
}

#[test]
fn an_unapproved_gate_runs_nothing_and_stops_a_merge_but_no_commit() {
    let shop = Shop::new("").with_branches();
    shop.write("jarvis.toml", TESTS);
    shop.commit("Add a gate").ok();
    shop.wait();
    shop.jarvis("merge good").exits(2).says("not approved").says("jarvis trust");
    assert_eq!(shop.runs(), 0);

    // The committed entry is offered even though the work tree no longer has it.
    shop.write("jarvis.toml", "");
    shop.jarvis("trust gates.tests").ok();
    shop.wait();
    assert_eq!(shop.runs(), 1);
    shop.jarvis("merge good").ok();
}

#[test]
fn gates_wait_for_the_approval_of_their_setup() {
    let shop = Shop::new(TESTS);
    shop.write("jarvis.toml", format!("{TESTS}[checkout]\nsetup = ['true']"));
    shop.commit("Add setup").ok();
    shop.jarvis("gate").exits(2).says("not approved");
    shop.jarvis("trust checkout").ok();
    shop.jarvis("gate").ok();
}

#[test]
fn a_project_note_sets_the_tests_of_its_branch() {
    for (branch, tier) in [("project/shop", "tier 2"), ("spike", "tier 1")] {
        let shop = Shop::new("");
        let note = format!("\u{feff}---\r\nbranch: {branch}\r\ntests: test ! -e broken\r\n---\r\n");
        shop.write("notes/P01-shop.md", note);
        shop.write("PLAN.md", "---\nnot: [yaml\n---\n");
        shop.commit("Add notes").ok();
        let shop = shop.with_branches();
        shop.git(&format!("switch -q -c {branch}")).ok();
        shop.jarvis("merge good").exits(2).says("not approved");
        shop.jarvis("trust notes.P01-shop").ok();
        shop.git("merge --no-ff bad").fails().says(tier).says("✗ note:P01-shop");
        shop.git("merge --abort").ok();
        shop.git("merge --no-ff good").ok().says("✓ note:P01-shop");
    }
}

#[test]
fn a_broken_note_for_the_branch_is_no_pass() {
    let shop = Shop::new("");
    shop.git("switch -q -c project/shop").ok();
    shop.write("P1.md", "---\nbranch: project/shop\ntests: [make\n---\n");
    shop.commit("Add a note").ok();
    shop.jarvis("gate").exits(2).says("P1.md: the frontmatter is not valid YAML");
}

#[test]
fn a_guessed_gate_warns_until_it_has_passed_once_but_not_in_ci() {
    let shop = Shop::new(&format!("{TESTS}guessed = true")).with_branches();
    shop.jarvis("gate bad").ok().says("only a warning until it has passed once");
    shop.jarvis("--trust gate bad").exits(1);
    shop.jarvis("gate").ok();
    shop.jarvis("gate bad").exits(1);
}

#[test]
fn a_bad_value_is_named_with_its_line() {
    let shop = Sandbox::new();
    for (toml, cause) in [
        ("[gates.a]\nrun = ' '", "jarvis.toml:2: the command is empty"),
        ("[[merge]]\ninto = ['main']\ntier = 4", "jarvis.toml:3: there is no tier 4"),
        ("[checkout]\nlink = ['../x']", "is not a path inside the work tree"),
        ("[gates.a]\nrun = 'x'\nneeds = ['b']", "gates.a.needs names the gate \"b\""),
    ] {
        shop.write("jarvis.toml", toml);
        shop.jarvis("--trust gate").exits(2).says(cause);
    }
}

#[test]
fn committed_files_read_the_same_with_any_line_ends() {
    for end in ["\r", "\r\n"] {
        let shop = Shop::new(
            &format!("{TESTS}[[merge]]\ninto = ['main']\ntier = 2\ngates = ['tests']")
                .replace('\n', end),
        );
        shop.write("P1.md", "---\nbranch: main\ntests: exit 0\n---\n".replace('\n', end));
        shop.commit("Add a note").ok();
        shop.jarvis("trust --yes").ok();
        shop.jarvis("gate").ok().says("✓ tests").says("✓ note:P1").omits("differs");
    }
}
