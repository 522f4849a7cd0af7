//! A private path stays private when the config is edited, overridden or broken.

use super::*;

#[test]
fn an_edit_to_jarvis_toml_frees_nothing_until_the_default_branch_has_it() {
    let repo = project(EXCLUDE);
    repo.git("worktree add -q -b agent ../linked").ok();
    let linked = repo.at("../linked");
    linked.write("jarvis.toml", "");
    for round in ["uncommitted", "committed", "later"] {
        linked.write("vault/keys.py", private_code(round));
        linked.write("open.txt", round);
        linked.jarvis("review");
        assert_sent(&repo, round);
        linked.commit("Go on").ok();
    }
    repo.git("merge -q agent").ok();
    repo.write("vault/keys.py", "FREED = 1\n");
    repo.jarvis("review");
    assert!(repo.read("../home/sent").contains("FREED"));
}

#[test]
fn the_remotes_default_branch_counts_whatever_its_name() {
    let repo = project(EXCLUDE);
    repo.sh("git branch -m v2 && git clone -q . ../clone").ok();
    let clone = repo.at("../clone");
    clone.write("jarvis.toml", "");
    clone.commit("Exclude nothing").ok();
    work(&clone);
    clone.jarvis("review");
    assert_sent(&repo, "OPEN-TEXT");
}

#[test]
fn the_projects_list_does_not_replace_the_users_own() {
    let repo = project("[review]\nexclude = ['other/']\n");
    let personal = "../home/.config/jarvis/config.toml";
    repo.write(personal, repo.read(personal) + EXCLUDE);
    work(&repo);
    repo.jarvis("review");
    assert_sent(&repo, "OPEN-TEXT");
}

#[test]
fn nothing_is_sent_while_the_config_has_an_error() {
    let repo = project("[notes]\nfolders = ['.']\n");
    repo.jarvis("install-hooks").ok();
    repo.write("jarvis.toml", "[review]\nexlude = ['vault/']\n");
    work(&repo);
    repo.write("draft.py", "def draft():\n    breakpoint()\n");
    repo.write("ticket.md", "- Pay\n");
    for command in
        ["review", "query why", "loop init Pay", "plan ticket.md --yes", "index --enrich"]
    {
        repo.jarvis(command);
    }
    stop_hook(&repo).omits("draft.py");
    tick(&repo);
    assert_nothing_sent(&repo);
    repo.write("jarvis.toml", EXCLUDE);
    stop_hook(&repo).says("draft.py");
    tick(&repo).ok();
    assert_sent(&repo, "OPEN-TEXT");
}

#[test]
fn other_spellings_and_backups_of_credential_files_are_private_and_templates_are_not() {
    let repo = project("");
    for name in [
        ".env.distributor",
        "distribution.env",
        ".env-prod",
        ".env_prod",
        ".env~",
        "a.tfvars.bak",
        "tls.key.old",
    ] {
        repo.write(name, format!("SETTING={MARKER}\n"));
    }
    repo.write(".env.example", "SHOWN=1\n");
    repo.jarvis("review");
    let sent = repo.read("../home/sent");
    assert!(sent.contains("SHOWN") && !sent.contains(MARKER), "{sent}");
}

#[test]
fn a_misspelt_exclude_on_another_branch_holds_back_its_commits() {
    let repo = project("");
    repo.git("switch -q -c topic").ok();
    repo.write("jarvis.toml", "[review]\nexclud = ['safe/']\n");
    repo.write("safe/keys.py", private_code("new"));
    repo.commit("Add").ok();
    repo.git("switch -q main").ok();
    repo.jarvis("review topic").says("exclud");
    assert_eq!(repo.read("../home/sent"), "");
}
