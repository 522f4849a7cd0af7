//! The main job in each kind of repository that git can make.

use super::{CLEAN, DEBUGGER, FRAME};
use crate::support::{Sandbox, column, leak};

const POLICY: &str = "[gates.tests]\nrun = \"test -e out/kept.txt && test ! -e in/broken\"\n\n\
    [[merge]]\ninto = [\"main\"]\ntier = 3\ngates = [\"tests\"]\n\n\
    [redeploy]\nbuild = \"git rev-parse HEAD > $HOME/deployed\"\n";

/// `None` if this git cannot make such a repository.
fn made_with(init_options: &str) -> Option<Sandbox> {
    let repo = Sandbox::without_repository();
    (repo.git(&format!("init -q {init_options}")).code == Some(0)).then_some(())?;
    repo.write("jarvis.toml", POLICY);
    repo.write("in/a.py", CLEAN);
    repo.write("in/same.txt", "one\ntwo\n");
    repo.write("out/kept.txt", "kept\n");
    repo.commit("Start").ok();
    repo.git("commit -q --allow-empty -m Second").ok();
    Some(repo)
}

fn shaped_by(script: &str) -> Sandbox {
    let repo = made_with("").unwrap();
    repo.sh(script).ok();
    repo
}

/// Watches an edit, stops a secret, stops a failing merge and redeploys a good one.
fn main_job(repo: &Sandbox) {
    repo.jarvis("install-hooks").ok();
    repo.jarvis("trust --yes").ok();
    repo.sh("touch in/same.txt").ok();
    assert_eq!(repo.json("tick debounce=0")["action"], "idle", "nothing has changed");
    repo.write("in/a.py", DEBUGGER);
    repo.advance(3600);
    assert_eq!(column(&repo.json("tick")["findings"], "path"), ["in/a.py"]);
    assert_eq!(repo.json("review")["coverage"]["reviewed"], 1);

    repo.git("switch -qc side").ok();
    repo.write("in/a.py", leak());
    repo.git("commit -qam Leak").fails().says("in/a.py:1");
    repo.write("in/a.py", "X = 1\n");
    repo.write("in/broken", "yes\n");
    repo.commit("Break").ok().omits(FRAME);
    repo.git("switch -q main").ok();
    repo.git("merge -q --no-ff side").fails().says("tests");
    repo.sh("git merge --abort && git switch -q side && git rm -q in/broken && git commit -qm Fix")
        .ok();
    repo.sh("git switch -q main && git merge -q --no-ff side").ok();
    repo.jarvis("wait").ok();
    assert_eq!(
        std::fs::read_to_string(repo.base.join("home/deployed")).unwrap().trim(),
        repo.rev("main")
    );
}

#[test]
fn sha256() {
    main_job(&made_with("--object-format=sha256").unwrap());
}

#[test]
fn reftable_where_git_has_it() {
    made_with("--ref-format=reftable").iter().for_each(main_job);
}

#[test]
fn split_index() {
    main_job(&shaped_by("git config core.splitIndex true && git update-index --split-index"));
}

#[test]
fn sparse_checkout() {
    main_job(&shaped_by("git sparse-checkout set --cone --no-sparse-index in"));
}

#[test]
fn sparse_index() {
    main_job(&shaped_by("git sparse-checkout set --cone --sparse-index in"));
}

#[test]
fn many_files_with_autocrlf() {
    let settings = "git config feature.manyFiles true && git config core.autocrlf true";
    main_job(&shaped_by(&format!(
        "{settings} && git update-index --index-version 4 && rm in/* && git checkout -q ."
    )));
}

#[test]
fn a_clean_filter() {
    let filter =
        "git config filter.up.clean 'tr a-z A-Z' && git config filter.up.smudge 'tr A-Z a-z'";
    let attribute = "echo 'same.txt filter=up' > .gitattributes";
    main_job(&shaped_by(&format!(
        "{filter} && {attribute} && git add -A && git add --renormalize . && git commit -qm Filter"
    )));
}

#[test]
fn a_working_tree_encoding() {
    let attribute = "echo 'same.txt working-tree-encoding=UTF-16LE' > .gitattributes";
    main_job(&shaped_by(&format!(
        "{attribute} && printf 'a\\0\\n\\0' > in/same.txt && git add -A && git commit -qm Wide"
    )));
}

#[test]
fn a_linked_work_tree() {
    main_job(
        &shaped_by("git switch -q --detach && git worktree add -q ../linked main").at("../linked"),
    );
}

#[test]
fn a_submodule() {
    let script = "git init -q ../outer && cd ../outer && git submodule -q add ../repo inner";
    main_job(&shaped_by(script).at("../outer/inner"));
}

#[test]
fn a_shallow_clone() {
    main_job(&shaped_by("git clone -q --depth 1 \"file://$PWD\" ../shallow").at("../shallow"));
}

#[test]
fn a_blobless_clone_downloads_no_history() {
    let history = "for n in 1 2 3; do echo $n >> in/a.py; git commit -qam $n; done";
    let clone = "git config uploadpack.allowFilter true && git clone -q --filter=blob:none \"file://$PWD\" ../partial";
    let repo = shaped_by(&format!("{history} && {clone}")).at("../partial");
    let missing = || repo.sh("git rev-list --objects --missing=print HEAD | grep -c '^?'").stdout;
    main_job(&repo);
    assert_eq!(missing(), "3\n");
}

#[test]
fn settings_given_with_git_c_and_intent_to_add_are_honoured() {
    let repo = Sandbox::with_hooks();
    repo.write("later.py", leak());
    repo.write("a.py", CLEAN);
    repo.sh("git add -N later.py && git add a.py && git commit -qm Add").ok().omits(FRAME);
    repo.jarvis("review").exits(1);
    repo.sh("git rm -q --cached later.py && echo later.py > ../ignored").ok();
    repo.git("-c core.excludesFile=../ignored -c alias.check=!jarvis check review").ok();
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_reviewed() {
    let repo = Sandbox::with_hooks();
    repo.write("leak", leak());
    repo.sh("mv leak \"$(printf 'caf\\351.py')\"").ok();
    repo.jarvis("review").exits(1).says("caf\\xe9.py:1");
    repo.commit("Leak").fails().says("caf\\xe9.py:1");
}
