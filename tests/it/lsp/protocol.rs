//! How the server starts, refuses and ends.

use std::io::Write;

use serde_json::{Value, json};

use super::editor::Editor;
use crate::support::{Sandbox, eventually};

fn refusal(editor: &mut Editor, method: &str, params: Value) -> i32 {
    editor.request(method, params).unwrap_err().code
}

#[test]
fn bad_messages_are_refused_and_the_server_goes_on_to_a_clean_exit() {
    let mut editor = Editor::spawn(&Sandbox::without_repository());
    assert_eq!(refusal(&mut editor, "shutdown", Value::Null), -32002);
    assert_eq!(refusal(&mut editor, "initialize", json!({"capabilities": 1})), -32602);
    let options = json!({"draftLevel": "loud"});
    editor
        .request("initialize", json!({"capabilities": {}, "initializationOptions": options}))
        .unwrap();
    editor.warns("expected one of `hint`");
    assert_eq!(refusal(&mut editor, "initialize", json!({"capabilities": {}})), -32600);
    assert_eq!(refusal(&mut editor, "textDocument/hover", json!({})), -32601);
    assert_eq!(refusal(&mut editor, "textDocument/codeAction", json!({})), -32602);
    for command in ["jarvis.fix", "other"] {
        let params = json!({"command": command});
        assert_eq!(refusal(&mut editor, "workspace/executeCommand", params), -32602);
    }
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    editor.server.stdin.as_mut().unwrap().write_all(b"Content-Length: 2\r\n\r\n{\xff").unwrap();
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(refusal(&mut editor, "textDocument/codeAction", json!({})), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn exit_without_shutdown_fails_as_the_protocol_asks() {
    let mut editor = Editor::start(&Sandbox::without_repository());
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_closed_input_ends_the_server_and_its_linter_and_opens_no_finding() {
    let repo = Sandbox::with_hooks();
    let linter =
        "[linters.slow]\nrun = 'echo $$ >\"$HOME/pid\"; exec sleep 600'\npaths = ['*.py']\n";
    repo.write(".git/jarvis/config.toml", linter);
    repo.write("a.py", "x = 1\n");
    let mut editor = Editor::start(&repo);
    eventually("the linter starts", || repo.sh("test -s \"$HOME/pid\"").code == Some(0));
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    eventually("the linter ends", || repo.sh("kill -0 $(cat \"$HOME/pid\")").code != Some(0));
    assert_eq!(repo.list("findings --all").len(), 0);
}
