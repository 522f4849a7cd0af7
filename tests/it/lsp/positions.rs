//! Columns, line ends, encodings, and edits that are not saved.

use serde_json::json;

use super::editor::{Editor, folder, range, uri};
use crate::support::Sandbox;

#[test]
fn columns_count_what_the_editor_asked_for() {
    let repo = Sandbox::new();
    repo.write("a.py", "len('é😀', undefined_total)\n");
    for (offered, agreed, start) in [
        (json!(null), "utf-16", 11),
        (json!(["utf-8", "utf-16"]), "utf-8", 14),
        (json!(["ebcdic", "utf-32"]), "utf-32", 10),
    ] {
        let capabilities = json!({"general": {"positionEncodings": offered}});
        let params = json!({"capabilities": capabilities, "workspaceFolders": [folder(&repo)]});
        let (mut editor, server) = Editor::with(&repo, params);
        assert_eq!(server["positionEncoding"], agreed);
        assert_eq!(
            range(&editor.shows("a.py", &["1 undefined-name"])[0]),
            [0, start, 0, start + 15]
        );
    }
}

#[test]
fn every_way_to_store_a_file_gives_the_same_places() {
    let repo = Sandbox::new();
    let text = "len('é', undefined_total)\r\nif len(''):\r\n\tbreakpoint()\r\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = text.chars().map(|c| u8::try_from(c).unwrap()).collect();
    let files: [(&str, Vec<u8>); 4] = [
        ("crlf.py", text.into()),
        ("mark.py", format!("\u{feff}{text}").into()),
        ("utf16.py", utf16),
        ("latin1.py", latin1),
    ];
    for (name, bytes) in &files {
        repo.write(name, bytes);
    }
    let mut editor = Editor::start(&repo);
    let check = |editor: &mut Editor, name: &str, start: u64| {
        let shown = editor.shows(name, &["1 undefined-name", "3 debugger"]);
        assert_eq!(range(&shown[0]), [0, start, 0, start + 15], "{name}");
        assert_eq!(range(&shown[1])[..3], [2, 1, 2], "{name}");
        assert!(range(&shown[1])[3] <= 13, "{name}");
    };
    for (name, _) in files {
        check(&mut editor, name, 9);
        editor.diagnostics.remove(&uri(&repo, name));
        editor.open_at(&uri(&repo, name), text);
        check(&mut editor, name, 9);
    }
    editor.diagnostics.clear();
    editor.edit("mark.py", &format!("\u{feff}{text}"));
    check(&mut editor, "mark.py", 10);
}

#[test]
fn diagnostics_follow_unsaved_edits_and_return_when_those_are_dropped() {
    let repo = Sandbox::new();
    repo.write("a.py", "import os\nx = 1\nlen(undefined_total)\n");
    let mut editor = Editor::start(&repo);
    editor.open("a.py");
    editor.shows("a.py", &["1 unused-import", "3 undefined-name"]);
    editor.edit("a.py", "# One\n# Two\nimport os\nx = 1\nlen(undefined_total)\n");
    editor.shows("a.py", &["3 unused-import", "5 undefined-name"]);
    editor.edit("a.py", "x = 1\ny = len('😀', undefined_total)\n");
    assert_eq!(range(&editor.shows("a.py", &["2 undefined-name"])[0]), [1, 14, 1, 29]);
    editor.edit("a.py", "x = 1\nlen(undefined_total)\nimport os\n");
    editor.shows("a.py", &["2 undefined-name", "3 unused-import"]);
    editor.edit("a.py", "");
    editor.shows("a.py", &[]);
    editor.tell("textDocument/didClose", "a.py");
    editor.shows("a.py", &["1 unused-import", "3 undefined-name"]);
}

#[test]
fn related_places_follow_edits_or_are_named_for_an_editor_without_them() {
    let repo = Sandbox::new();
    repo.write("prices.py", "def total_price(items):\n    return sum(items)\n");
    repo.write("cart.py", "from prices import total_price\n\nDUE = total_price([1])\n");
    repo.commit("Base").ok();
    let changed = "def total_price(items, tax):\n    return sum(items) * tax\n";
    repo.write("prices.py", changed);
    let mut editor = Editor::start(&repo);
    editor.open("prices.py");
    editor.shows("cart.py", &["3 changed-signature"]);
    editor.edit("prices.py", &format!("\n\n{changed}"));
    let cart = uri(&repo, "cart.py");
    editor.until("the related place moves", |it| {
        range(&it.diagnostics[&cart][0]["relatedInformation"][0]["location"])[0] == 2
    });

    let options = json!({"draftLevel": "warning"});
    let params =
        json!({"capabilities": {}, "rootUri": uri(&repo, ""), "initializationOptions": options});
    let plain = &Editor::with(&repo, params).0.shows("cart.py", &["3 changed-signature"])[0];
    let explanation = &repo.list("rules changed-signature")[0]["explanation"];
    let ending = format!("\nSee prices.py:1\n\n{}", explanation.as_str().unwrap());
    assert!(plain["message"].as_str().unwrap().ends_with(&ending), "{plain}");
    assert_eq!(plain["severity"], 2);
}
