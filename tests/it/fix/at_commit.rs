//! `[commit] fix`.

use super::{BODY, TIDY, stage_part, status, with_formatter};
use crate::support::Sandbox;

const ON: &str = "[commit]\nfix = true\n";

fn committed(repo: &Sandbox, path: &str) -> String {
    repo.git(&format!("show HEAD:{path}")).ok().stdout
}

#[test]
fn it_is_off_by_default_and_until_it_is_approved() {
    let repo = with_formatter("");
    for (config, text) in [(TIDY.to_owned(), "a   b\n"), (format!("{TIDY}{ON}"), "c   d\n")] {
        repo.write("jarvis.toml", config);
        repo.write("a.txt", text);
        repo.commit("Edit").ok();
        assert_eq!([committed(&repo, "a.txt"), repo.read("a.txt")], [text; 2]);
    }
    repo.jarvis("trust --yes").ok().says("commit.fix");
}

#[test]
fn every_way_to_commit_gets_the_formatted_file_and_leaves_nothing_behind() {
    let repo = with_formatter(ON);
    let ways = [
        "git add a.txt && git commit -qm x",
        "git commit -qam x",
        "git commit -qm x a.txt",
        "git commit -qa --amend -m x",
    ];
    for (number, way) in ways.iter().enumerate() {
        repo.write("a.txt", format!("way   {number}\n"));
        repo.sh(way).ok().says("formatted a.txt").omits("JARVIS");
        assert_eq!(committed(&repo, "a.txt"), format!("way {number}\n"));
        assert_eq!(status(&repo), "", "{way}");
    }
}

#[test]
fn unstaged_work_stays_out_of_the_commit() {
    let repo = with_formatter(ON);
    stage_part(&repo, "a.txt", &format!("a   b\n{BODY}"), &format!("a   b\n{BODY}later\n"));
    repo.write("other.txt", "not   staged\n");
    repo.git("commit -qm Part").ok();
    assert_eq!(committed(&repo, "a.txt"), format!("a b\n{BODY}"));
    assert_eq!(repo.read("a.txt"), format!("a b\n{BODY}later\n"));
    assert_eq!(repo.read("other.txt"), "not   staged\n");
}

#[test]
fn only_formatters_run_and_skip_turns_one_off() {
    let other = "[linters.other]\nrun = 'true'\nfix = 'echo more >>$1'\nformatter = false\n";
    let repo = with_formatter(&format!("{other}{ON}"));
    repo.write("a.txt", "a   b\n");
    repo.write("a.py", "import os\n");
    repo.commit("Edit").ok();
    assert_eq!([committed(&repo, "a.txt"), committed(&repo, "a.py")], ["a b\n", "import os\n"]);
    repo.write("a.txt", "c   d\n");
    repo.sh("SKIP=tidy git commit -qam Skip").ok();
    assert_eq!(committed(&repo, "a.txt"), "c   d\n");
}

#[test]
fn a_linter_of_ones_own_that_has_a_fix_counts_as_a_formatter() {
    let repo = with_formatter("");
    let own = "[linters.own]\nrun = 'grep -l \"  \" \"$@\"; true'\nfix = 'tidy --write \"$@\"'\n\
        paths = ['*.txt']\n";
    repo.configure(own);
    repo.write("a.txt", "a   b\n");
    repo.commit("Off").ok().says("The formatter would change this file");
    repo.configure(&format!("{own}{ON}"));
    repo.write("a.txt", "c   d\n");
    repo.commit("On").ok();
    assert_eq!(committed(&repo, "a.txt"), "c d\n");
}
