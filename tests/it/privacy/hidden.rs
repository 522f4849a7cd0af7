//! A home folder kept in git, where `status.showUntrackedFiles=no` hides all that is not tracked.

use super::*;

fn home(config: &str) -> Sandbox {
    let repo = project(config);
    repo.git("config status.showUntrackedFiles no").ok();
    for path in ["diary.md", "CLAUDE.md", ".claude/jarvis/focus/a.md", "Documents/a.md"] {
        repo.write(path, format!("# {MARKER}\n"));
    }
    repo.write("probe.py", "def probe():\n    breakpoint()\n");
    repo.write("README.md", "# Shop\nOPEN-TEXT\n");
    repo
}

#[test]
fn neither_the_watch_nor_a_review_reads_a_hidden_file() {
    let repo = home("");
    tick(&repo).ok().omits("probe.py");
    assert_sent(&repo, "OPEN-TEXT");
    assert_eq!(repo.json("review")["coverage"]["reviewed"], 1);
    repo.jarvis("status --json").ok().omits("diary");
    stop_hook(&repo).omits("probe.py");
    repo.git("add probe.py").ok();
    repo.jarvis("review --no-model").says("probe.py:2");
}

#[test]
fn hidden_notes_are_neither_indexed_nor_routed() {
    let repo =
        home("[notes]\nfolders = ['.']\n[[notes.routes]]\npaths = ['*.md']\nrole = 'editor'\n");
    assert_eq!(repo.json("index --enrich")["notes"], 1);
    assert_sent(&repo, "OPEN-TEXT");
    assert_eq!(crate::support::column(&repo.json("reviews")["reviews"], "path"), ["README.md"]);
}

#[test]
fn a_hidden_file_is_not_offered_for_git_add() {
    let repo = home("");
    repo.write("README.md", "See [the diary](diary.md).\n");
    repo.git("add README.md").ok();
    repo.jarvis("review --staged --no-model").omits("git add");
    repo.git("config status.showUntrackedFiles normal").ok();
    repo.jarvis("review --staged --no-model").says("git add diary.md");
}
