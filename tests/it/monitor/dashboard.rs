use super::{SHOP, commit_a_conflict, pinned};
use crate::support::{Sandbox, eventually};

const PAGE: &str = ".jarvis/dashboard.html";

#[test]
fn the_page_has_its_sections_in_order_and_text_stays_text() {
    let repo = Sandbox::with_hooks();
    repo.git("switch -qc '<u>branch'").ok();
    repo.configure("[services.'<u>name']\nrun = 'true'\n");
    commit_a_conflict(&repo, "<u>file.txt", "<u>excerpt");
    repo.jarvis("alerts raise --fix '<u>fix' '<u>message {{ 6 * 7 }}'").ok();
    repo.jarvis("events emit MERGE_GATE_FAIL 'summary=<u>summary'").ok();
    repo.jarvis("dashboard").ok().says(PAGE);
    let page = repo.read(PAGE);
    for word in ["branch", "name", "file", "excerpt", "fix", "message {{ 6 * 7 }}", "summary"] {
        assert!(page.contains(&format!("&lt;u&gt;{word}")), "{word} in:\n{page}");
    }
    assert!(!page.contains("<u>") && !page.contains("<script") && !page.contains("src="));
    let sections = ["alerts", "services", "findings", "timeline", "gate-times", "plan", "loops"];
    assert!(sections.map(|id| page.find(&format!("id=\"{id}\"")).unwrap()).is_sorted());
}

#[test]
fn ticks_keep_the_page_fresh_once_it_has_been_asked_for() {
    let repo = pinned();
    repo.write("../up", "");
    repo.configure(SHOP);
    repo.jarvis("tick").ok();
    assert!(!repo.path(PAGE).exists());
    repo.jarvis("dashboard").ok();
    assert!(repo.read(PAGE).contains("Nothing needs you"));
    repo.sh("rm ../up").ok();
    repo.advance(60);
    repo.jarvis("tick").ok();
    assert!(repo.read(PAGE).contains("service shop is down"));
}

#[test]
fn it_is_opened_only_when_asked() {
    let repo = Sandbox::new();
    for opener in ["xdg-open", "open"] {
        repo.stand_in(opener, "echo \"$1\" >> ../opened");
    }
    repo.jarvis("dashboard").ok();
    repo.jarvis("dashboard --open --output ../copy.html").ok();
    eventually("the browser opens", || super::lines(&repo, "../opened") > 0);
    assert!(!repo.read("../opened").contains(PAGE));
    assert!(repo.read("../copy.html").starts_with("<!doctype html>"));
}

#[test]
fn what_could_not_be_collected_is_named_and_not_shown_as_well() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[services");
    repo.write(".git/jarvis", "a file in the folder's place");
    repo.jarvis("dashboard").ok();
    let page = repo.read(PAGE);
    assert!(page.contains("cannot open the journal") && !page.contains("No open alerts"), "{page}");
}
