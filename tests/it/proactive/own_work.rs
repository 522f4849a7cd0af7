use super::project::{build_log, drop_task, pass, project, states};
use super::{quota, recorded};
use crate::support::Sandbox;

const MENU: &str = ".jarvis/menu.md";

fn medium(repo: &Sandbox) {
    quota::save(repo, (19, 2), (10, 70));
}

#[test]
fn at_medium_one_item_a_pass_is_chosen_in_order_of_value() {
    let repo = project(
        "[gates.whole]\nrun = \"! git grep -q fault[y]\"\n[[merge]]\ninto = [\"main\"]\ntier = 3\ngates = [\"whole\"]\n",
    );
    pass(&repo);
    repo.write("drawer", "faulty\n");
    repo.write("data.json", "{\"open\": \n");
    repo.commit("Break the shop").ok();
    repo.jarvis("wait").ok();
    repo.write(MENU, "- make shelf\n## Reviews\n- review till\n## Blockers\n- fix lamp\n");
    for done in 1..=5 {
        medium(&repo);
        pass(&repo);
        assert_eq!(build_log(&repo).matches("Chose ").count(), done, "{}", build_log(&repo));
    }
    let log = build_log(&repo);
    let choices = log.lines().filter(|line| line.contains("Chose "));
    let reasons =
        ["blocks the owner", "review was asked", "fails its gates", "high finding", "menu.md"];
    for (choice, reason) in choices.zip(reasons) {
        assert!(choice.contains(reason), "{reason} in {log}");
    }
    assert!(log.contains("Prevented by: "), "{log}");
}

#[test]
fn at_full_a_wave_runs_side_by_side_and_no_item_runs_twice() {
    let repo = project("parallel = 2\n");
    repo.write(MENU, "- linger a\n- linger b\n- make c\n- [x] make d\n");
    repo.advance(600);
    repo.jarvis("tick").ok();
    let has_begun = |name| !recorded(&repo, name).is_empty();
    crate::support::eventually("both agents work", || {
        has_begun("prompt-a") && has_begun("prompt-b")
    });
    repo.sh("touch ~/go && jarvis wait").ok();
    assert_eq!(recorded(&repo, "agent").len(), 2);
    (0..2).for_each(|_| pass(&repo));
    assert_eq!(recorded(&repo, "agent")[2..], ["make c"]);
}

#[test]
fn own_work_is_skipped_only_for_a_recorded_reason() {
    let repo = project("");
    repo.write(MENU, "- make shelf\n");
    let skips = |reason: &str| {
        pass(&repo);
        let log = build_log(&repo);
        assert!(log.lines().last().unwrap().contains(reason), "{reason} in {log}");
    };
    quota::save(&repo, (19, 2), (90, 70));
    skips("the quota is LIGHT");
    medium(&repo);
    repo.jarvis("pause --presenter 15m").ok();
    skips("presenter mode");
    repo.jarvis("pause").ok();
    skips("paused");
    repo.jarvis("resume").ok();
    repo.set("JARVIS_SELF_DEVELOPMENT", "0");
    skips("self-development is off");
    repo.unset("JARVIS_SELF_DEVELOPMENT");
    repo.advance(600);
    repo.write("README.md", "# Shop, edited\n");
    super::tick_after(&repo, 240);
    assert!(build_log(&repo).contains("the owner is active"), "{}", build_log(&repo));

    assert_eq!(recorded(&repo, "agent"), [""; 0]);
    pass(&repo);
    assert_eq!(recorded(&repo, "agent"), ["make shelf"]);
}

#[test]
fn with_self_development_off_tasks_still_run() {
    let repo = project("self_development = false\n");
    repo.write(MENU, "- make shelf\n");
    drop_task(&repo, "cart.txt", "make cart");
    pass(&repo);
    assert_eq!(recorded(&repo, "agent"), ["make cart"]);
}

#[test]
fn a_blocked_request_gates_only_itself_and_the_owner_is_told_once() {
    let repo = project("parallel = 1\n");
    repo.write(MENU, "- make door (blocked: ci)\n- make shelf\n- make till\n");
    drop_task(&repo, "paint.txt", "ask paint");
    (0..2).for_each(|_| pass(&repo));
    assert_eq!(recorded(&repo, "agent"), ["make shelf", "make till"]);
    let notices = recorded(&repo, "notices").join("\n");
    assert_eq!(notices.matches("Leaving your latest request, task-paint").count(), 1, "{notices}");

    repo.jarvis("questions answer q1 cancel").ok();
    repo.jarvis("wait").ok();
    assert_eq!(states(&repo), ["cancelled"]);
}

#[test]
fn the_daily_budget_paces_an_agent_that_reports_no_quota() {
    let repo = project("daily_turns = 2\n");
    assert_eq!(repo.json("quota")["tier"], "FULL");
    drop_task(&repo, "a.txt", "make cart");
    drop_task(&repo, "b.txt", "make till");
    repo.write(MENU, "- make shelf\n");
    pass(&repo);
    repo.jarvis("quota").ok().says("MINIMAL, bound by daily_budget");
    assert_eq!(recorded(&repo, "agent").len(), 2);
    super::tick_after(&repo, super::DAY);
    assert_eq!(recorded(&repo, "agent")[2..], ["make shelf"]);
}

#[test]
fn fixes_are_bounded_and_wait_while_the_quota_command_reports_nothing_left() {
    let service =
        "[services.shop]\nrun = \"false\"\nfix = \"echo tried >> ~/fixes\"\nfix_attempts = 2\n";
    let repo = project(&format!("quota_command = \"cat ~/figures\"\n{service}"));
    repo.write("../home/figures", quota::figures(&repo, (100, 0), (10, 70)).to_string());
    (0..3).for_each(|_| pass(&repo));
    assert!(build_log(&repo).contains("MINIMAL") && recorded(&repo, "fixes").is_empty());
    repo.write("../home/figures", quota::figures(&repo, (1, 0), (10, 70)).to_string());
    (0..4).for_each(|_| pass(&repo));
    assert_eq!(recorded(&repo, "fixes").len(), 2);
}

#[test]
fn a_menu_that_gives_no_work_says_why() {
    let repo = project("");
    repo.write(MENU, "# Later\nmake shelf\n");
    repo.jarvis("tasks run").ok().says("menu.md has no list");
    repo.write(MENU, "- make\0 shelf\n");
    repo.jarvis("tasks run").ok().says("cannot read .jarvis/menu.md");
}
