use super::{NOTHING, in_staged, stage, staged};

#[test]
fn a_forgotten_git_add_blocks_and_is_named() {
    let files = [
        ("Dockerfile", "COPY entry.sh /\n"),
        ("README.md", "[a](docs/my%20guide.md)\n"),
        ("a.py", "open('rates.csv')\n"),
    ];
    let repo = staged(&[], &files);
    for path in ["entry.sh", "docs/my guide.md", "rates.csv"] {
        repo.write(path, "x\n");
    }
    assert_eq!(in_staged(&repo, "missing-path"), ["Dockerfile:1!", "a.py:1"]);
    repo.jarvis("review --staged")
        .exits(1)
        .says("git add entry.sh")
        .says("git add 'docs/my guide.md'");
    repo.git("commit -qm Forgetful").ok();
    repo.jarvis("review HEAD").ok().omits("git add");
}

#[test]
fn history_names_a_companion_from_ancestors_only() {
    let repo = staged(&[], &[]);
    for round in 0..10 {
        let text = format!("round {round}\n");
        stage(
            &repo,
            &[("schema.sql", &text), ("models.txt", &text), (&format!("once{round}"), &text)],
        );
        repo.commit("Together").ok();
    }
    stage(&repo, &[("schema.sql", "alone\n")]);
    repo.jarvis("review --staged").ok().says("models.txt changed in 10 of the last 10 commits");
    repo.jarvis("review HEAD~7").ok().omits("companion");
    stage(&repo, &[("models.txt", "too\n")]);
    assert_eq!(in_staged(&repo, "companion"), NOTHING);

    // Once one of them also changes alone, the other no longer implies it.
    for round in 0..3 {
        stage(&repo, &[("models.txt", &format!("alone {round}\n"))]);
        repo.commit("Apart").ok();
    }
    stage(&repo, &[("schema.sql", "again\n")]);
    assert_eq!(in_staged(&repo, "companion"), NOTHING);
}

#[test]
fn saved_history_is_used_only_for_the_commit_that_it_was_saved_at() {
    let repo = staged(&[], &[]);
    for round in 0..10 {
        let text = format!("round {round}\n");
        stage(&repo, &[("schema.sql", &text), ("models.txt", &text)]);
        repo.commit("Together").ok();
    }
    repo.jarvis("worker").ok();
    let (file, head) = (".git/jarvis/recent-history", repo.rev("HEAD"));
    assert!(repo.read(file).starts_with(&head));
    stage(&repo, &[("schema.sql", "alone\n")]);
    assert_eq!(in_staged(&repo, "companion"), ["schema.sql"]);
    repo.write(file, format!("{head}\n"));
    assert_eq!(in_staged(&repo, "companion"), NOTHING);
    repo.write(file, format!("{}\n", repo.rev("HEAD~1")));
    assert_eq!(in_staged(&repo, "companion"), ["schema.sql"]);
}

#[test]
fn an_included_template_that_is_not_staged_does_not_block() {
    let page =
        "{% extends \"base.html\" %}\n{% include \"row.html\" %}\n{% include \"admin/x.html\" %}\n";
    let files = [("t/a.html", page), ("t/base.html", "x\n"), ("a.css", "@import './b.css';\n")];
    let repo = staged(&[], &files);
    repo.write("t/row.html", "x\n");
    assert_eq!(in_staged(&repo, "missing-path"), ["a.css:1", "t/a.html:2"]);
}
