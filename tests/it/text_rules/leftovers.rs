use super::{NOTHING, found, in_staged, staged};

#[test]
fn conflict_markers_block_and_look_alikes_do_not() {
    let conflict = [
        "<".repeat(7) + " HEAD",
        "a".into(),
        "=".repeat(7),
        "b".into(),
        ">".repeat(7) + " topic\n",
    ]
    .join("\n");
    let files = [
        ("a.txt", &*conflict),
        ("guide.md", &format!("```\n{conflict}```\n")),
        ("half.c", ">>>>>>> topic\n"),
        ("title.rst", "Heading\n=======\n"),
        ("yarn.lock", &conflict),
    ];
    assert_eq!(
        found("conflict-marker", &[], &files),
        ["a.txt:1!", "guide.md:2", "half.c:1!", "yarn.lock:1!"]
    );
}

#[test]
fn notes_count_only_in_comments_that_mean_them() {
    let code = "a = 1  # DO NOT COMMIT\nb = 'do not commit'\n# do not commit the transaction yet\n# TODO: remove before merge\n";
    assert_eq!(
        found("do-not-commit", &[], &[("a.py", code), ("a.md", "# Do not commit\n")]),
        ["a.py:1", "a.py:4"]
    );
}

#[test]
fn stray_files_are_found_once_each() {
    let strays = [
        ".DS_Store",
        "=1.2",
        "build/out.js",
        "dist/bundle.js",
        "git st",
        "node_modules/a/index.js",
        "scratch.py",
        "server.log",
        "src/.a.rs.swp",
        "src/a.rs.orig",
        "yarn.lock",
    ];
    let others = [
        "node_modules/b/index.js",
        "build/webpack.conf.js",
        "logs/two.log",
        "tests/sample.log",
        "Read Me",
        "src/a.rs",
    ];
    let files: Vec<_> = strays.iter().chain(&others).map(|path| (*path, "x\n")).collect();
    assert_eq!(
        found("stray-file", &[("package-lock.json", "{}\n"), ("logs/one.log", "1\n")], &files),
        strays
    );
}

#[test]
fn a_file_is_large_when_it_arrives_and_not_at_each_edit() {
    let big = "0123456789abcde\n".repeat(80_000);
    let after = [("new.csv", &*big.replace('0', "x")), ("old.csv", &format!("{big}more\n"))];
    assert_eq!(found("large-file", &[("old.csv", &big)], &after), ["new.csv"]);
}

#[test]
fn a_script_needs_the_bit_that_it_had_or_that_its_neighbours_have() {
    let repo = staged(&[], &[]);
    repo.script("tools/one.sh", "echo one");
    repo.script("tools/two.sh", "echo two");
    repo.commit("Scripts").ok();
    repo.write("tools/new.sh", "#!/bin/sh\necho new\n");
    repo.write("lib/sourced.sh", "#!/bin/sh\nA=1\n");
    repo.sh("chmod -x tools/one.sh && git add -A").ok();
    assert_eq!(in_staged(&repo, "executable-bit"), ["tools/new.sh", "tools/one.sh"]);
}

#[test]
fn names_that_differ_in_case_collide_unless_one_replaces_the_other() {
    let repo = staged(&[("docs/a.md", "a\n")], &[]);
    // The index is written directly, since the file system may not tell the names apart.
    let add = |path| {
        repo.git(&format!(
            "update-index --add --cacheinfo 100644,{},{path}",
            repo.rev("HEAD:README.md")
        ))
    };
    add("Docs/b.md").ok();
    add("readme.md").ok();
    assert_eq!(in_staged(&repo, "case-collision"), ["Docs/b.md", "readme.md"]);
    repo.git("update-index --force-remove README.md docs/a.md").ok();
    assert_eq!(in_staged(&repo, "case-collision"), NOTHING);
}

#[test]
fn whitespace_is_judged_by_the_habits_of_the_file_and_the_project() {
    let old = format!("def a():\n{}", "    b()\n".repeat(20));
    let after = [("a.py", &*format!("{old}\tc()\n")), ("b.py", "a = 1 \nb = 2")];
    assert_eq!(found("whitespace", &[("a.py", &old)], &after), ["a.py:22"]);
    let hooks = (".pre-commit-config.yaml", "- id: trailing-whitespace\n- id: end-of-file-fixer\n");
    assert_eq!(found("whitespace", &[hooks], &after[1..]), ["b.py:1", "b.py:2"]);
}

#[test]
fn a_new_misspelling_is_found_with_its_correction() {
    let wrong = ["Rec", "ieved"].concat();
    let repo = staged(
        &[("old.md", &format!("{wrong}\n"))],
        &[("old.md", &format!("{wrong} twice\n")), ("new.md", &format!("{wrong} once\n"))],
    );
    assert_eq!(in_staged(&repo, "typo"), ["new.md:1"]);
    repo.jarvis("review --staged").says("\"received\"");
}
