//! Dismissals for the whole team, and in bulk.

use super::{DEBUGGER, add, conflict, main_gets, on_topic, rules};
use crate::support::{Sandbox, column, leak, token};

fn first_id(repo: &Sandbox, command: &str) -> String {
    repo.json(command)["findings"][0]["id"].as_str().unwrap().to_owned()
}

fn share(repo: &Sandbox, id: &str) {
    repo.jarvis(&format!("dismiss {id} --shared --reason 'A test fixture'")).ok();
}

#[test]
fn it_counts_on_every_route_once_it_is_committed_and_is_listed_there() {
    let repo = on_topic("# Ours.\n");
    repo.jarvis("install-hooks --pre-push").ok();
    add(&repo, "key.py", &leak(), "Add a key");
    let id = first_id(&repo, "check");
    share(&repo, &id);
    let routes = [
        "jarvis check",
        "git push -q origin topic",
        "git push -q origin topic:main",
        "jarvis merge topic --into main --no-ff",
    ];
    for route in routes {
        repo.sh(route).exits(1).says(&id);
    }
    repo.commit("Dismiss it").ok();
    let listed = format!("{id} secret in key.py: A test fixture");
    repo.jarvis("check").ok().says(&listed).omits("policy changed");

    repo.sh("git clone -q . ../ci").ok();
    let in_ci = repo.at("../ci").jarvis("tick --once --since origin/main --format github").ok();
    in_ci.says(&format!(
        "::warning file=jarvis.toml,title=jarvis dismissal::This change dismisses {id}"
    ));
    for route in routes.into_iter().rev() {
        repo.sh(route).ok();
    }
    add(&repo, "a.txt", "one\n", "Add a");
    repo.jarvis("check").ok().omits(&id);
}

#[test]
fn it_brings_no_other_setting_along_and_has_to_say_what_it_hides() {
    let repo = on_topic("");
    add(&repo, "key.py", &leak(), "Add a key");
    share(&repo, &first_id(&repo, "check"));
    let honest = repo.read("jarvis.toml");
    add(&repo, "jarvis.toml", &honest.replace("secret", "typo"), "Mislabel it");
    repo.jarvis("check").exits(1);
    repo.write("notes.txt", conflict());
    add(
        &repo,
        "jarvis.toml",
        &format!("{honest}[review.rules]\nconflict-marker = 'off'\n"),
        "More",
    );
    let said = repo.jarvis("check --json").exits(1).json();
    assert_eq!(
        (rules(&said), &said["policy_changed"]),
        (vec!["conflict-marker".into()], &true.into())
    );
    repo.jarvis("merge topic --into main").exits(1).says("notes.txt").says("this merge dismisses");
}

#[test]
fn an_open_finding_and_its_alert_follow_the_file() {
    let repo = on_topic("");
    repo.jarvis("install-hooks").ok();
    add(&repo, "key.py", &leak(), "Add a key");
    repo.jarvis("wait");
    let id = first_id(&repo, "findings");
    // As a teammate's entry arrives: with no command run here.
    let entry =
        format!("[dismissed]\n{id} = {{ rule = 'secret', path = 'key.py', reason = 'Old' }}\n");
    repo.write("jarvis.toml", entry);
    assert!(repo.list("findings").is_empty() && repo.list("alerts").is_empty());
    assert_eq!(repo.list("findings --all")[0]["state"], "dismissed");
    let counted = &repo.list("rules secret")[0];
    assert_eq!((&counted["fixed"], &counted["dismissed"]), (&0.into(), &1.into()));
    repo.git("checkout -q jarvis.toml").ok();
    assert_eq!(first_id(&repo, "findings"), id);

    share(&repo, &id);
    repo.commit("Dismiss it").ok();
    repo.git("switch -q main").ok();
    assert!(repo.list("findings").is_empty() && repo.list("alerts").is_empty());
    repo.git("switch -q topic").ok();
    repo.jarvis(&format!("dismiss {id} --undo")).exits(2).says("--shared");
    repo.jarvis(&format!("dismiss {id} --undo --shared")).ok();
    assert_eq!((first_id(&repo, "findings"), repo.read("jarvis.toml")), (id, String::new()));
}

#[test]
fn an_entry_that_is_not_committed_clears_no_push() {
    let repo = on_topic("");
    repo.jarvis("install-hooks --pre-push").ok();
    repo.write("notes.txt", conflict());
    repo.commit("Notes").exits(1);
    share(&repo, &first_id(&repo, "findings"));
    // The commit passes by an entry that it does not hold.
    repo.git("commit -qm Notes").ok();
    repo.jarvis("wait").ok();
    repo.git("push -q origin topic").exits(1).says("notes.txt");
}

#[test]
fn the_file_keeps_every_byte_that_it_had() {
    let repo = Sandbox::new();
    repo.write("a.py", DEBUGGER);
    let id = first_id(&repo, "review");
    let reason = format!("It's \"fine\"\n[gates.x] {}", token());
    let dismiss = format!("dismiss {id} --shared --reason {}", shlex::try_quote(&reason).unwrap());
    let plain = "# Ours.\n[review]   # why\nthreshold='medium'\n# exclude = []\n";
    for original in [plain.to_owned(), format!("\u{feff}{}", plain.replace('\n', "\r\n"))] {
        repo.write("jarvis.toml", &original);
        repo.jarvis(&dismiss).ok();
        let once = repo.read("jarvis.toml");
        assert!(once.starts_with(&original) && !once.contains(&token()), "{once}");
        assert_eq!(once.contains("[dismissed]\r\n"), original.contains('\r'));
        repo.jarvis(&dismiss).ok();
        assert_eq!(repo.read("jarvis.toml"), once);
        repo.jarvis("review").ok().omits("debugger");
        repo.jarvis("dismiss --all --undo --shared").ok();
        assert_eq!(repo.read("jarvis.toml"), original);
    }
    for (content, why) in [(&b"[review\n"[..], "jarvis.toml:1"), (b"# caf\xe9\n", "UTF-8")] {
        repo.write("jarvis.toml", content);
        repo.jarvis(&dismiss).exits(2).says(why);
        assert_eq!(std::fs::read(repo.path("jarvis.toml")).unwrap(), content);
    }
    repo.sh("touch ../outside && ln -sf ../outside jarvis.toml").ok();
    repo.jarvis(&dismiss).exits(2).says("link");
    repo.jarvis(&format!("dismiss {id} --shared --reason ' '")).exits(2).says("needs a reason");
}

#[test]
fn a_dismissal_on_the_target_counts_for_a_branch_that_lacks_it() {
    let repo = on_topic("");
    add(&repo, "notes.txt", &conflict(), "Notes");
    let id = first_id(&repo, "check");
    let entry = format!(
        "[dismissed.{id}]\nrule = 'conflict-marker'\npath = 'notes.txt'\nreason = 'A sample'\n"
    );
    main_gets(&repo, "jarvis.toml", &entry);
    repo.jarvis("check").ok().omits(&id);
}

#[test]
fn rule_and_all_act_on_the_open_findings() {
    let repo = Sandbox::new();
    repo.write("a.py", DEBUGGER);
    repo.write("b.py", DEBUGGER);
    repo.write("notes.txt", conflict());
    repo.jarvis("review").exits(1);
    let paths = |arguments: &str| {
        let mut paths = column(
            &repo.jarvis(&format!("dismiss --json {arguments}")).ok().json()["dismiss"],
            "path",
        );
        paths.sort();
        paths
    };
    repo.jarvis("dismiss --rule debuger").exits(2).says("did you mean \"debugger\"?");
    repo.jarvis("dismiss").exits(2);
    repo.jarvis("dismiss --all --rule debugger").exits(2);
    assert_eq!(paths("--rule debugger"), ["a.py", "b.py"]);
    repo.jarvis("dismiss --rule debugger").ok().says("nothing was dismissed");
    assert_eq!(paths("--all"), ["notes.txt"]);
    assert_eq!(paths("--all --undo"), ["a.py", "b.py", "notes.txt"]);
    assert_eq!(paths("--all --shared --reason Samples").len(), 3);
    assert!(rules(&repo.json("review")).is_empty());
    assert_eq!(paths("--rule debugger --shared --undo"), ["a.py", "b.py"]);
    assert_eq!(rules(&repo.json("review")), ["debugger"; 2]);
}

#[test]
fn a_background_linters_finding_blocks_check_until_it_is_shared() {
    let linter = "[linters.types]\nrun = '! grep -Hn wrong \"$@\"'\npaths = '*.txt'\nwhen = 'background'\nblock = true\n";
    let repo = on_topic(linter);
    add(&repo, "a.txt", "wrong\n", "Add a");
    main_gets(&repo, "b.txt", "wrong too\n");
    let said = repo.jarvis("check --json").exits(1).json();
    assert_eq!(
        (rules(&said), column(&said["findings"], "path")),
        (vec!["types".into()], vec!["a.txt".into()])
    );
    repo.jarvis("dismiss --rule types --shared --reason Meant").ok();
    repo.commit("Dismiss it").ok();
    assert!(repo.list("findings").is_empty());
    repo.jarvis("check").ok().says("types in a.txt: Meant");
}
