//! Cost follows the change, and nothing stays behind.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{JARVIS, Sandbox, column, eventually, leak, real_program};

const DEBUGGER: &str = "def f():\n    breakpoint()\n";

/// Has git note its command lines in `../calls`, and the files that it is to copy in `../copied`.
fn spy_on_git(repo: &Sandbox, first: &str) {
    let (git, base) = (real_program("git").unwrap(), repo.base.display());
    let git = git.display();
    repo.stand_in(
        "git",
        &format!(
            "echo \"$*\" >> {base}/calls\n{first}\ncase \"$*\" in\n\
             *update-index*--add*) tee -a {base}/copied | {git} \"$@\" ;;\n\
             *) exec {git} \"$@\" ;;\nesac"
        ),
    );
}

/// The entries of one of those files, which starts anew.
fn take(repo: &Sandbox, name: &str) -> Vec<String> {
    let noted = fs::read_to_string(repo.base.join(name)).unwrap_or_default();
    let _ = fs::remove_file(repo.base.join(name));
    noted.split_terminator(['\n', '\0']).map(str::to_owned).collect()
}

fn tick(repo: &Sandbox) -> Value {
    // A file that was written this very instant is read again at the next look.
    std::thread::sleep(Duration::from_millis(30));
    repo.advance(5000);
    repo.jarvis("tick --json").ok().json()
}

fn places(findings: &Value) -> Vec<String> {
    let (rules, paths) = (column(findings, "rule"), column(findings, "path"));
    let mut places: Vec<_> = rules.iter().zip(paths).map(|(it, at)| format!("{it} {at}")).collect();
    places.sort();
    places
}

fn open(repo: &Sandbox) -> Vec<String> {
    places(&repo.list("findings").into())
}

fn with_bulk() -> Sandbox {
    let repo = Sandbox::with_hooks();
    for number in 0..210 {
        repo.write(&format!("data/part-{}/{number}.csv", number % 3), format!("{number}\n"));
    }
    spy_on_git(&repo, "");
    repo
}

#[test]
fn unchanged_bulk_is_not_copied_again_and_its_findings_stay_open() {
    let repo = with_bulk();
    repo.write("data/load.py", leak());
    repo.write("new.py", "X = 1\n");
    assert_eq!(places(&tick(&repo)["findings"]), ["secret data/load.py"]);
    take(&repo, "copied");

    repo.write("README.md", "# Shop\n\nOpen daily.\n");
    assert_eq!(tick(&repo)["action"], "reviewed");
    assert_eq!(open(&repo), ["secret data/load.py"]);
    assert_eq!(take(&repo, "copied"), ["README.md", "new.py"]);
    assert_eq!(tick(&repo)["action"], "idle");

    repo.write("data/part-1/more.py", DEBUGGER);
    assert_eq!(places(&tick(&repo)["findings"]), ["debugger data/part-1/more.py"]);
    assert!(take(&repo, "copied").iter().all(|it| !it.contains(".csv")));
    repo.write("data/load.py", "X = 2\n");
    assert_eq!(open(&repo), ["debugger data/part-1/more.py"]);
    assert_eq!(places(&repo.json("review")["findings"]), ["debugger data/part-1/more.py"]);
    fs::remove_file(repo.path("data/part-1/more.py")).unwrap();
    assert_eq!(open(&repo), [""; 0]);
}

#[test]
fn bulk_is_read_again_when_it_is_rewritten_unseen_or_the_rules_change() {
    let repo = with_bulk();
    repo.write("data/a.py", "def f():\n    return 10000\n");
    tick(&repo);
    let written = repo.path("data/a.py").metadata().unwrap().modified().unwrap();
    fs::write(repo.path("data/a.py"), DEBUGGER).unwrap();
    fs::File::open(repo.path("data/a.py")).unwrap().set_modified(written).unwrap();
    assert_eq!(places(&tick(&repo)["findings"]), ["debugger data/a.py"]);

    repo.configure("[[rules]]\nid = \"no-209\"\npattern = \"^209$\"\nmessage = \"No.\"\n");
    assert_eq!(places(&tick(&repo)["findings"]), ["no-209 data/part-2/209.csv"]);
    take(&repo, "copied");
    repo.jarvis("reset").ok();
    assert_eq!(tick(&repo)["action"], "reviewed");
    assert!(take(&repo, "copied").len() > 210);
}

#[test]
fn rules_that_look_around_still_see_the_bulk() {
    let repo = with_bulk();
    repo.write("guide.md", "# Guide\n");
    repo.sh("git add guide.md && JARVIS=0 git commit -qm Guide").ok();
    repo.write("data/notes.md", "# Columns\n\nSee `guide.md`.\n");
    assert_eq!(tick(&repo)["findings"], json!([]));
    let links = "[a](data/part-0/0.csv) [b](data/notes.md#columns)\n\n[c](data/part-0/1.csv)\n";
    repo.write("README.md", format!("# Shop\n\n{links}"));
    fs::remove_file(repo.path("guide.md")).unwrap();
    take(&repo, "copied");
    let found = tick(&repo)["findings"].clone();
    assert_eq!(places(&found), ["broken-link README.md", "stale-path data/notes.md"]);
    assert_eq!(take(&repo, "copied")[0], "README.md");
    assert_eq!(column(&repo.json("review")["findings"], "id"), column(&found, "id"));
    assert_eq!(open(&repo), places(&found));
}

#[test]
fn a_finding_about_a_file_among_its_like_stays_open() {
    let repo = Sandbox::with_hooks();
    for name in ["a", "b", "c"] {
        repo.write(&format!("runs/{name}.log"), vec![0; 2 << 20]);
    }
    let found = places(&tick(&repo)["findings"]);
    assert_eq!(found.len(), 6, "{found:?}");
    repo.write("runs/a.log", vec![0; 3 << 20]);
    assert_eq!(open(&repo), found);
}

#[test]
fn a_file_too_large_to_copy_is_reviewed_from_the_disk_when_it_changes() {
    let repo = Sandbox::with_hooks();
    spy_on_git(&repo, "");
    fs::File::create(repo.path("dump.bin")).unwrap().set_len(40 << 20).unwrap();
    assert_eq!(places(&tick(&repo)["findings"]), ["large-file dump.bin"]);
    assert_eq!(tick(&repo)["action"], "idle");
    assert_eq!(open(&repo), ["large-file dump.bin"]);
    assert_eq!(take(&repo, "copied"), [""; 0]);
}

#[test]
fn an_agents_stop_copies_unchanged_bulk_once() {
    let repo = with_bulk();
    repo.write("data/load.py", DEBUGGER);
    std::thread::sleep(Duration::from_millis(30));
    let stop = r#"echo '{"hook_event_name":"Stop","session_id":"a"}' | jarvis agent-hook"#;
    repo.sh(stop).says("data/load.py");
    take(&repo, "copied");
    repo.write("b.py", DEBUGGER);
    repo.sh(stop).says("b.py");
    assert!(take(&repo, "copied").iter().all(|it| it == "b.py"));
}

#[test]
fn untracked_files_are_those_that_git_lists() {
    let repo = Sandbox::new();
    repo.write("was-a-file", "");
    repo.write(".gitignore", "*.o\n");
    repo.commit("More").ok();
    repo.sh("rm was-a-file; git init -q nested; git init -q new/inner").ok();
    for path in ["was-a-file/a", "new/a", "new/a.o", "new/deep/b", "n*/c", "top", "nested/x"] {
        repo.write(path, "");
    }
    for more in [0, 60] {
        (0..more).for_each(|number| repo.write(&format!("z{number}/a"), ""));
        let listed = repo.git("ls-files -z --others --exclude-standard").ok().stdout;
        let listed: Vec<&str> = listed.split_terminator('\0').collect();
        let git = &repo.json("collect")["git"];
        assert_eq!(git["untracked"], listed.len());
        assert_eq!(git["files"]["untracked"], json!(listed[..listed.len().min(50)]));
    }
}

#[test]
fn a_review_of_an_edit_starts_six_gits() {
    let repo = Sandbox::new();
    repo.write("README.md", "# Shop\n\nOpen daily.\n");
    spy_on_git(&repo, "");
    repo.jarvis("review").ok();
    let calls = take(&repo, "calls");
    assert!(calls.len() <= 6, "{calls:#?}");
}

#[test]
fn no_copy_of_the_work_outlives_a_signal() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    repo.advance(5000);
    let (hold, mark) = (repo.base.join("hold"), repo.base.join("mark"));
    let (hold_name, mark_name) = (hold.display(), mark.display());
    let waits = format!("touch {mark_name}; while test -e {hold_name}; do sleep 0.02; done");
    spy_on_git(&repo, &format!("if test \"$1\" = diff-index; then {waits}; fi"));
    let copies = || fs::read_dir(repo.base.join("tmp")).unwrap().count();
    for (name, number, left) in [("TERM", 15, 0), ("HUP", 1, 0), ("KILL", 9, 1)] {
        fs::write(&hold, "").unwrap();
        let mut tick = repo.command(JARVIS).arg("tick").stdout(Stdio::null()).spawn().unwrap();
        eventually("the copy is made", || fs::remove_file(&mark).is_ok());
        repo.jarvis("wait").ok();
        assert_eq!(copies(), 1, "a copy that is in use stays");
        repo.sh(&format!("kill -s {name} {}", tick.id())).ok();
        assert_eq!((tick.wait().unwrap().signal(), copies()), (Some(number), left));
        fs::remove_file(&hold).unwrap();
    }
    repo.jarvis("wait").ok();
    assert_eq!(copies(), 0);
}

#[test]
fn a_tick_adds_nothing_to_the_store_of_git_lfs() {
    let repo = Sandbox::with_hooks();
    // As Git LFS does, it stores whatever it cleans.
    let clean = "store=$(git config lfs.storage || echo .git/lfs)/objects; mkdir -p $store\n\
        echo version https://git-lfs.github.com/spec/v1; tee $(mktemp $store/XXXXXX) | cksum";
    repo.stand_in("stores", clean);
    repo.write(".gitattributes", "*.psd filter=lfs\n");
    repo.write("kept.psd", "0");
    repo.sh("git config filter.lfs.clean stores && git add -A && JARVIS=0 git commit -qm Art").ok();
    let stored = || fs::read_dir(repo.path(".git/lfs/objects")).unwrap().count();
    let before = stored();
    for version in ["1", "2"] {
        repo.write("kept.psd", version);
        repo.write("draft.psd", version);
        assert_eq!(tick(&repo)["action"], "reviewed");
    }
    assert_eq!(stored(), before);
    assert_eq!(fs::read_dir(repo.base.join("tmp")).unwrap().count(), 0);
}

fn logged_bytes(repo: &Sandbox) -> usize {
    let counted = repo.sh("find .git/jarvis/logs -type f -exec cat {} + | wc -c").ok();
    counted.stdout.trim().parse().unwrap()
}

#[test]
fn logs_keep_to_their_size_between_daily_trims() {
    let repo = Sandbox::new();
    let loud = "run = \"yes 'a line of output' | head -n 100000; echo the end\"";
    repo.configure(&format!(
        "[monitor]\nmax_log_mb = 2\n[gates.loud]\n{loud}\n[jobs.loud]\n{loud}\nschedule = \"@yearly\"\n\
         [[merge]]\ninto = [\"main\"]\ntier = 3\ngates = [\"loud\"]\n"
    ));
    repo.commit("Policy").ok();
    repo.jarvis("collect").ok();
    for command in ["gate --no-cache", "gate --no-cache", "jobs run loud", "jobs run loud"] {
        repo.jarvis(command).ok();
        assert!((1..=2 << 20).contains(&logged_bytes(&repo)), "{command}");
    }
    repo.jarvis("logs loud").ok().says("the end");
}

#[test]
fn the_daily_trim_removes_half_written_files_and_what_a_removed_work_tree_left() {
    let repo = Sandbox::with_hooks();
    repo.git("worktree add -q ../other").ok();
    repo.write("../other/a.py", "X = 1\n");
    repo.write("b.py", "X = 1\n");
    tick(&repo);
    let remembered = || {
        let journal = rusqlite::Connection::open(repo.path(".git/jarvis/journal.db")).unwrap();
        let query = "SELECT group_concat(key) FROM facts WHERE key LIKE 'watch.reviewed.%'";
        journal.query_row(query, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(remembered(), "watch.reviewed.,watch.reviewed.other");
    repo.git("worktree remove --force ../other").ok();
    let (old, new) =
        (".jarvis/.jarvis-tmpOLD .git/jarvis/.jarvis-tmpOLD", ".jarvis/.jarvis-tmpNEW");
    repo.sh(&format!("touch -t 202001010000 {old}; touch {new}")).ok();
    repo.advance(90_000);
    tick(&repo);
    assert_eq!(remembered(), "watch.reviewed.");
    assert_eq!(repo.sh("find . -name '.jarvis-tmp*'").stdout, format!("./{new}\n"));
}

/// A folder of files that other files name, under every attribute that bears on a search.
fn with_named_files(count: usize) -> Sandbox {
    let repo = Sandbox::new();
    (0..count).for_each(|it| repo.write(&format!("old/case-{it}.txt"), format!("{it}\n")));
    let line = "cat old/case-0.txt";
    repo.write("first.sh", format!("{line} old/case-0.txt\n\n{line}"));
    repo.write("crlf.sh", format!("true\r\ntrue\r\n{line}\r\n"));
    repo.write("latin.sh", [b"echo caf\xe9\n", line.as_bytes(), b"\n"].concat());
    for name in ["hidden", "driven", "plain-driver"] {
        repo.write(&format!("{name}.sh"), format!("{line}\n"));
    }
    for name in ["binary", "forced"] {
        repo.write(&format!("{name}.sh"), format!("{line}\n\0"));
    }
    let attributes = "hidden.sh -diff\nforced.sh diff\ndriven.sh diff=x\nplain-driver.sh diff=y\n";
    repo.write(".gitattributes", attributes);
    repo.sh("git config diff.x.binary true; ln -s old/case-0.txt link.sh").ok();
    repo.commit("Cases").ok();
    repo.git("mv old new").ok();
    spy_on_git(&repo, "");
    repo
}

#[test]
fn a_search_for_many_words_finds_what_git_grep_does() {
    let [few, many] = [2, 30].map(|count| {
        let repo = with_named_files(count);
        let staged = repo.json("review --staged")["findings"].clone();
        repo.git("commit -qm Move").ok();
        assert_eq!(repo.json("review HEAD")["findings"], staged);
        let uses_grep = take(&repo, "calls").iter().any(|it| it.starts_with("grep"));
        assert_eq!(uses_grep, count == 2);
        staged
    });
    assert_eq!(few, many);
    let named = ["crlf", "first", "forced", "latin", "plain-driver"];
    assert_eq!(places(&many), named.map(|it| format!("stale-path {it}.sh")));
}

#[test]
fn an_open_finding_does_not_search_the_tree_again() {
    let repo = with_named_files(2);
    repo.write("other.md", "# Other\n");
    repo.sh("git add -A; jarvis install-hooks; JARVIS=0 git commit -qm Move; jarvis wait").ok();
    let before = open(&repo);
    assert_eq!(before.len(), 5);
    take(&repo, "calls");
    repo.write("unrelated.md", "Behold/ the fold/.\n");
    repo.write("first.sh", "cat new/case-0.txt\n");
    assert_eq!(open(&repo).len(), 4);
    repo.git("checkout first.sh").ok();
    assert_eq!(open(&repo), before);
    let calls = take(&repo, "calls");
    assert!(calls.iter().all(|it| !it.starts_with("grep")), "{calls:#?}");
}

#[test]
fn the_branch_of_a_finding_is_found_in_one_walk_whatever_the_dates() {
    for (date, walks) in [("", 1), ("GIT_COMMITTER_DATE=2001-01-01T00:00:00", 2)] {
        let repo = Sandbox::with_hooks();
        repo.sh("for n in 1 2 3 4 5; do git branch b$n; done; git switch -qc side").ok();
        repo.write("a.py", DEBUGGER);
        repo.sh("git add -A && JARVIS=0 git commit -qm Debug && jarvis wait").ok();
        repo.sh(&format!("{date} JARVIS=0 git commit -qm More --allow-empty; git switch -q main"))
            .ok();
        spy_on_git(&repo, "");
        for _ in 0..2 {
            assert_eq!(column(&repo.list("findings").into(), "branch"), ["side"]);
        }
        let calls = take(&repo, "calls");
        assert_eq!(calls.iter().filter(|it| it.starts_with("rev-list --parents")).count(), walks);
        assert!(calls.iter().all(|it| !it.contains("--contains")), "{calls:#?}");
    }
}

#[test]
fn the_worker_after_a_commit_starts_eight_gits_and_reviews_it() {
    let repo = Sandbox::with_hooks();
    spy_on_git(&repo, "");
    for number in 0..2 {
        repo.write("a.py", format!("X = {number}\n"));
        repo.sh("git add -A; jarvis hook pre-commit; JARVIS=0 git commit -qm Edit").ok();
        take(&repo, "calls");
        repo.jarvis("worker").ok();
    }
    let calls = take(&repo, "calls");
    assert!(calls.len() <= 8, "{calls:#?}");
    repo.write("b.py", DEBUGGER);
    repo.sh("git add -A; JARVIS=0 git commit -qm Debug; jarvis worker").ok();
    assert_eq!(open(&repo), ["debugger b.py"]);
}

#[test]
fn hundreds_of_quoted_versions_use_up_no_limit() {
    let repo = Sandbox::new();
    let pins: Vec<String> = (0..600).map(|at| format!("    \"2.0.{at}\",\n")).collect();
    repo.write("versions.py", format!("KNOWN = [\n{}]\n", pins.concat()));
    repo.git("add -A").ok();
    assert_eq!(repo.json("review --staged")["verdict"], "pass");
}
