//! Which work tree a file belongs to, and what the editor calls it.

use serde_json::json;

use super::editor::{Editor, folder, uri};
use crate::support::Sandbox;

const STOPS: &str = "breakpoint()\n";
const FOUND: &[&str] = &["1 debugger"];

#[test]
fn folders_come_and_go_and_a_nested_repository_is_its_own() {
    let repo = Sandbox::new();
    repo.sh("git init -q ../other && git init -q inner").ok();
    let (other, inner) = (repo.at("../other"), repo.at("inner"));
    for it in [&repo, &other, &inner] {
        it.write("a.py", STOPS);
    }
    let mut editor = Editor::start(&repo);
    editor.shows("a.py", FOUND);
    let change = |added, removed| json!({"event": {"added": added, "removed": removed}});
    editor
        .notify("workspace/didChangeWorkspaceFolders", change(json!([folder(&other)]), json!([])));
    editor.shows_at(&uri(&other, "a.py"), FOUND);
    editor.notify("workspace/didChangeWorkspaceFolders", change(json!([]), json!([folder(&repo)])));
    editor.shows("a.py", &[]);

    // It now lies outside every folder, and is served while it is open.
    editor.open("inner/a.py");
    editor.shows("inner/a.py", FOUND);
    editor.shows("a.py", &[]);
    editor.tell("textDocument/didClose", "inner/a.py");
    editor.shows("inner/a.py", &[]);
    assert_eq!(editor.warnings, [""; 0]);
}

#[test]
fn linked_work_trees_share_a_journal_and_each_shows_its_own_work() {
    let repo = Sandbox::with_hooks();
    repo.git("worktree add -q -b side ../side").ok();
    let side = repo.at("../side");
    repo.write("a.py", STOPS);
    side.write("a.py", STOPS);
    side.write("b.py", STOPS);
    let folders = json!([folder(&repo), folder(&side)]);
    let (mut editor, _) =
        Editor::with(&repo, json!({"capabilities": {}, "workspaceFolders": folders}));
    for file in [uri(&repo, "a.py"), uri(&side, "a.py"), uri(&side, "b.py")] {
        editor.shows_at(&file, FOUND);
    }
    editor.open("a.py");
    editor.save("a.py", "x = 1\n");
    editor.shows("a.py", &[]);
    crate::support::eventually("the other work tree keeps the shared finding open", || {
        let open = repo.list("findings");
        open.len() == 2 && open.iter().all(|it| it["branch"] == "side")
    });
    editor.shows_at(&uri(&side, "a.py"), FOUND);
    assert!(!editor.diagnostics.contains_key(&uri(&repo, "b.py")));

    repo.git("worktree remove --force ../side").ok();
    editor.shows_at(&uri(&side, "b.py"), &[]);
}

#[test]
fn files_keep_the_editors_names_through_links_and_escapes() {
    let repo = Sandbox::new();
    repo.sh("ln -s repo '../my link'").ok();
    for name in ["é 100%.py", "[id].py"] {
        repo.write(name, STOPS);
    }
    let root = format!("file://{}/my%20link", repo.base.display());
    let (mut editor, _) = Editor::with(&repo, json!({"capabilities": {}, "rootUri": root}));
    let ours = format!("{root}/%C3%A9%20100%25.py");
    editor.shows_at(&ours, FOUND);
    let theirs = format!("{root}/%c3%a9%20100%25.py");
    editor.open_at(&theirs, STOPS);
    editor.shows_at(&theirs, FOUND);
    editor.shows_at(&ours, &[]);
    editor.open_at(&format!("{root}/[id].py"), &format!("\n{STOPS}"));
    editor.shows_at(&format!("{root}/%5Bid%5D.py"), &["2 debugger"]);
}

#[test]
fn it_is_quiet_outside_a_repository_until_one_is_made() {
    let place = Sandbox::without_repository();
    place.write("a.py", STOPS);
    let mut editor = Editor::start(&place);
    editor.open("a.py");
    editor.open_at("untitled:Untitled-1", STOPS);
    editor.save("a.py", STOPS);
    assert_eq!(editor.actions("a.py", 1).len(), 0);
    assert_eq!((editor.published, editor.warnings.len()), (0, 0));
    place.git("init -q").ok();
    editor.save("a.py", STOPS);
    editor.shows("a.py", FOUND);
}

#[test]
fn a_mass_of_untracked_files_is_left_to_the_watch() {
    let repo = Sandbox::with_hooks();
    (0..300).for_each(|number| repo.write(&format!("downloads/{number}"), ""));
    repo.write("downloads/b.py", STOPS);
    repo.write("a.py", STOPS);
    let mut editor = Editor::start(&repo);
    editor.shows("a.py", FOUND);
    assert_eq!(editor.diagnostics.len(), 1);
    repo.jarvis("tick debounce=0s").ok();
    editor.shows("downloads/b.py", FOUND);
    editor.open("a.py");
    editor.save("a.py", "x = 1\n");
    editor.shows("a.py", &[]);
    assert_eq!(editor.diagnostics[&uri(&repo, "downloads/b.py")].len(), 1);
}
