use super::{NOTHING, places, project, reported, review};
use crate::support::Sandbox;

const TWINS: [(&str, &str); 4] = [
    (".gitignore", "node_modules\n"),
    ("web/package.json", "{}\n"),
    ("src/a.txt", "fine\n"),
    ("web/src/a.txt", "fine\n"),
];

#[test]
fn a_linter_in_a_subfolder_has_its_own_tools_and_paths() {
    for settings in [
        "dir = 'web'\nrun = 'tidy \"$@\"'",
        "run = 'cd web && ./node_modules/.bin/tidy src/*'",
        "run = 'sh -c \"cd web; node_modules/.bin/tidy src/*\"'\npaths = ['web/**']",
    ] {
        let repo = project(settings, &TWINS);
        repo.script("web/node_modules/.bin/tidy", "! grep -Hn bad \"$@\"");
        repo.write("web/src/a.txt", "fine\nbad\n");
        assert_eq!(reported(&repo), ["web/src/a.txt:2"], "{settings}");
    }
}

#[test]
fn a_change_outside_its_folder_calls_for_a_linter_only_if_paths_name_it() {
    for (paths, expected) in [("'*.txt'", &NOTHING[..]), ("'web/**', 'src/**'", &["src/a.txt:1"])] {
        let settings = format!("dir = 'web'\nrun = '! grep -Hn bad \"$@\"'\npaths = [{paths}]");
        let repo = project(&settings, &TWINS);
        repo.write("src/a.txt", "bad\n");
        assert_eq!(reported(&repo), expected);
    }
}

#[test]
fn a_folder_outside_the_repository_or_an_unknown_scope_is_a_config_error() {
    for (setting, cause) in [("dir = '../web'", "not a path inside"), ("scope = 'line'", "lines")] {
        let repo = Sandbox::new();
        repo.write("jarvis.toml", format!("[linters.lint]\nrun = 'true'\n{setting}\n"));
        repo.jarvis("review").exits(2).says(cause);
    }
}

const INSTALLS: &str = r#"run = 'tidy "$@"'
paths = ['*.txt']
block = true
[checkout]
setup = ['echo ran >>"$HOME/setups"; mkdir -p node_modules/.bin; ln -s "$(command -v checker)" node_modules/.bin/tidy']"#;

fn setups(repo: &Sandbox) -> usize {
    std::fs::read_to_string(repo.base.join("home/setups")).unwrap_or_default().lines().count()
}

#[test]
fn setup_installs_a_missing_tool_once_and_never_in_a_hook() {
    let repo = project(INSTALLS, &[("a.txt", "use old\n")]);
    repo.jarvis("install-hooks").ok();
    repo.write("a.txt", "use old\nuse new\n");
    repo.commit("In a hook").fails().says("not found");
    repo.sh("GIT_INDEX_FILE=.git/index jarvis review --staged").exits(1).says("not found");
    assert_eq!(setups(&repo), 0);

    assert_eq!(reported(&repo), ["a.txt:2"]);
    assert_eq!(reported(&repo), ["a.txt:2"]);
    repo.commit("With the tool").fails().says("undefined name new");
    assert_eq!(setups(&repo), 1);
    assert!(!repo.path("node_modules").exists());
}

#[test]
fn setup_does_not_run_where_the_work_tree_has_the_tool() {
    let repo = project(INSTALLS, &[(".gitignore", "node_modules\n")]);
    repo.script("node_modules/.bin/tidy", "checker \"$@\"");
    repo.write("a.txt", "use new\n");
    assert_eq!((reported(&repo), setups(&repo)), (vec!["a.txt:1".to_owned()], 0));
}

#[test]
fn a_setup_that_fails_is_a_linter_that_cannot_run() {
    let repo = project(&INSTALLS.replace("mkdir", "echo no network; exit 1; mkdir"), &[]);
    repo.write("a.txt", "one\n");
    let review = review(&repo);
    assert_eq!((places(&review["findings"]).len(), &review["verdict"]), (1, &"block".into()));
    assert!(review["errors"][0].as_str().unwrap().contains("no network"), "{review}");
}

#[test]
fn a_linked_work_tree_borrows_the_first_ones_tools() {
    let repo = project("run = 'tidy \"$@\"'\npaths = ['*.txt']\nblock = true", &TWINS);
    repo.jarvis("install-hooks").ok();
    repo.git("worktree add -q ../other -b other").ok();
    let other = repo.at("../other");
    other.write("src/a.txt", "fine\nbad\n");
    other.commit("Edit").fails().says("SKIP=lint").omits("jarvis:allow");
    repo.script("node_modules/.bin/tidy", "! grep -Hn bad \"$@\"");
    assert_eq!(reported(&other), ["src/a.txt:2"]);
}
