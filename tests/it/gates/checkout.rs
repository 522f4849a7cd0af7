//! The checkout that gates run in, for every kind of repository.

use super::{Shop, TESTS};
use crate::support::Sandbox;

fn shop(policy: &str) -> Shop {
    Shop::without_hooks(Sandbox::new(), policy)
}

#[test]
fn dirty_untracked_and_left_over_files_cannot_sway_a_gate() {
    let run = "grep -q Shop README.md && test ! -e stray && echo x > README.md && touch stray";
    let shop = shop(&format!("[gates.tests]\nrun = '{run}'"));
    shop.write("README.md", "edited\n");
    shop.write("stray", "");
    shop.jarvis("gate").ok();
    shop.jarvis("gate --no-cache").ok();
    assert_eq!(
        (&*shop.status(), &*shop.read("README.md")),
        (" M README.md\n?? stray\n", "edited\n")
    );
}

#[test]
fn ignored_output_and_the_times_of_unchanged_files_are_kept() {
    let shop = shop(
        "[gates.build]\nrun = 'test built -nt README.md || { echo run >> \"$OUT/runs\"; until test built -nt README.md; do touch built; done; }'",
    );
    shop.write(".gitignore", "built\n");
    for file in ["a", "b"] {
        shop.add(file);
        shop.jarvis("gate").ok();
    }
    assert_eq!(shop.runs(), 1);
}

#[test]
fn setup_reruns_only_when_a_lockfile_changes() {
    let setup = "[checkout]\nsetup = ['echo run >> \"$OUT/runs\"; mkdir -p deps; cp deps.lock deps/; echo x > README.md']";
    let shop = shop(&format!(
        "gates.tests.run = 'cmp deps.lock deps/deps.lock && grep Shop README.md'\n{setup}"
    ));
    for (file, text, runs) in [("deps.lock", "1", 1), ("code", "1", 1), ("deps.lock", "2", 2)] {
        shop.write(file, text);
        shop.commit("Change").ok();
        shop.jarvis("gate").ok();
        assert_eq!(shop.runs(), runs);
    }
}

#[test]
fn a_failed_setup_is_an_error_and_is_tried_again() {
    let shop = shop(&format!("{TESTS}[checkout]\nsetup = ['echo offline; test -e \"$OUT/go\"']"));
    shop.jarvis("gate").exits(2).says("setup exited with 1").says("offline");
    assert_eq!(shop.runs(), 0);
    shop.release();
    shop.jarvis("gate").ok();
}

#[test]
fn named_files_are_linked_in_and_never_cleaned_through() {
    let shop = shop(
        "gates.tests.run = 'grep local .env && test -e data/x/big && test $MODE = ci'\n\
        [checkout]\nlink = ['.env', 'data/x', 'absent']\nenv = { MODE = 'ci' }",
    );
    shop.write(".env", "local\n");
    shop.write("data/x/big", "1");
    shop.jarvis("gate").ok();
    shop.write(".git/jarvis/config.toml", "[checkout]\nlink = ['.env']");
    shop.jarvis("gate").exits(1);
    assert_eq!(shop.read("data/x/big"), "1");
}

#[test]
fn a_gate_sees_history_and_cannot_reach_the_users_refs_or_hooks() {
    let run = "git describe --tags | grep v1 && git tag stray && git commit -q --allow-empty -m x";
    let shop = shop(&format!("[gates.tests]\nrun = '{run}'"));
    shop.script("../hooks/pre-commit", "exit 1");
    shop.sh("git tag -a -m One v1 && git config --global core.hooksPath \"$PWD/../hooks\"").ok();
    shop.jarvis("gate").ok();
    shop.jarvis("gate --no-cache").ok();
    assert_eq!(shop.git("tag").ok().stdout, "v1\n");
}

#[test]
fn a_damaged_or_deleted_checkout_is_made_anew() {
    let shop = shop("[gates.tests]\nrun = 'pwd > \"$OUT/where\"; git status && test -e README.md'");
    shop.jarvis("gate").ok();
    let folder = shop.out("where").remove(0);
    for damage in
        ["echo junk > .git/index", "touch .git/index.lock", "rm -rf .git", "rm -rf \"$PWD\""]
    {
        shop.at(&folder).sh(damage).ok();
        shop.jarvis("gate --no-cache").ok();
    }
}

#[test]
fn search_paths_lead_to_the_checkout_and_not_to_the_work_tree() {
    let shop = shop(
        "[gates.tests]\nrun = 'test \"$PYTHONPATH\" = \"$PWD/src:$PWD:$PWD/lib\" -a \"$CARGO_TARGET_DIR\" = \"$PWD/target\"'",
    );
    shop.sh("mkdir src && touch src/a.py pyproject.toml Cargo.toml").ok();
    shop.commit("Add a project").ok();
    shop.set("PYTHONPATH", shop.path("lib"));
    shop.set("CARGO_TARGET_DIR", shop.path("target"));
    shop.jarvis("gate").ok();
}

#[test]
fn submodules_are_there_at_the_commit_that_the_tree_names() {
    let shop = shop("[gates.tests]\nrun = 'cat lib/version >> \"$OUT/seen\"'");
    let release = "echo $V > version && git add . && git commit -qm $V";
    shop.sh(&format!("git init -q ../lib && cd ../lib && V=1 && {release}")).ok();
    shop.sh(
        "git submodule -q add ../lib lib && git commit -qm Library && echo dirty > lib/version",
    )
    .ok();
    shop.jarvis("gate").ok();
    // A commit that the user's own copy of the submodule has not fetched.
    shop.sh(&format!("cd ../lib && V=2 && {release}")).ok();
    shop.sh("git update-index --cacheinfo 160000,$(git -C ../lib rev-parse HEAD),lib && git commit -qm Bump").ok();
    shop.jarvis("gate").ok();
    shop.jarvis("gate HEAD~ --no-cache").ok();
    assert_eq!(shop.out("seen"), ["1", "2", "1"]);
    assert_eq!(shop.read("lib/version"), "dirty\n");
}

#[test]
fn the_users_filters_write_the_files() {
    let shop = shop(
        "[gates.tests]\nrun = 'grep plain text.rot && touch text.rot && git diff --exit-code'",
    );
    shop.sh("for way in clean smudge; do git config filter.rot.$way 'tr \"a-z\" \"n-za-m\"'; done")
        .ok();
    shop.write(".gitattributes", "*.rot filter=rot\n");
    shop.write("text.rot", "plain\n");
    shop.commit("Add a filtered file").ok();
    shop.jarvis("gate").ok();
}

/// Merges `bad` and `good` in the repository that `prepare` leaves in `../copy`.
fn merges_in(sandbox: Sandbox, prepare: &str) {
    sandbox.write("deep/file", "deep\n");
    let run =
        "test -e deep/file && git log --oneline && git diff --exit-code HEAD && test ! -e broken";
    let origin =
        Shop::without_hooks(sandbox, &format!("[gates.tests]\nrun = '{run}'")).with_branches();
    origin
        .sh(&format!(
            "set -e; git config uploadpack.allowFilter true; URL=\"file://$PWD\"; {prepare}"
        ))
        .ok();
    let shop = Shop(origin.at("../copy"));
    shop.jarvis("trust --yes").ok();
    shop.sh("git fetch -q origin bad:bad good:good").ok();
    shop.jarvis("merge bad --no-ff").exits(1);
    shop.jarvis("merge good --no-ff").ok();
    assert_eq!(shop.parents(), 2);
}

#[test]
fn a_sparse_index() {
    merges_in(
        Sandbox::new(),
        "git clone -q . ../copy; git -C ../copy sparse-checkout set --sparse-index other",
    );
}

#[test]
fn a_split_index() {
    merges_in(Sandbox::new(), "git clone -q -c core.splitIndex=true -c index.version=4 . ../copy");
}

#[test]
fn a_shallow_clone() {
    merges_in(Sandbox::new(), "git clone -q --depth 1 \"$URL\" ../copy");
}

#[test]
fn a_blobless_clone() {
    merges_in(Sandbox::new(), "git clone -q --filter=blob:none --sparse \"$URL\" ../copy");
}

#[test]
fn a_bare_repository() {
    merges_in(Sandbox::new(), "git clone -q --bare . ../copy");
}

#[test]
fn converted_line_ends_and_a_name_that_is_not_text() {
    let odd = "touch \"$(printf 'caf\\351')\" || touch cafe; git add .; git commit -qm Odd";
    merges_in(Sandbox::new(), &format!("{odd}; git clone -q -c core.autocrlf=true . ../copy"));
}

#[test]
fn sha256_and_reftable_where_git_has_it() {
    let sandbox = Sandbox::without_repository();
    sandbox.set("GIT_DEFAULT_REF_FORMAT", "reftable");
    sandbox.git("init -q --object-format=sha256").ok();
    merges_in(sandbox, "git clone -q . ../copy");
}
