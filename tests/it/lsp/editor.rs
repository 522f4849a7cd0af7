//! A client of the protocol that keeps what an editor would show.

use std::collections::{BTreeMap, VecDeque};
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};

use crate::support::{JARVIS, Sandbox};

pub struct Editor {
    repo: Sandbox,
    pub server: Child,
    messages: Receiver<Message>,
    /// The last diagnostics of each URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// How many times any were published.
    pub published: usize,
    pub warnings: Vec<String>,
    requests: VecDeque<Request>,
    responses: VecDeque<Response>,
    /// Counts requests and versions.
    counter: i32,
}

pub fn uri(repo: &Sandbox, name: &str) -> String {
    format!("file://{}", repo.path(name).display())
}

pub fn folder(repo: &Sandbox) -> Value {
    json!({"uri": uri(repo, ""), "name": "folder"})
}

pub fn range(it: &Value) -> [u64; 4] {
    let Value::Object(range) = &it["range"] else { panic!("no range in {it}") };
    [("start", "line"), ("start", "character"), ("end", "line"), ("end", "character")]
        .map(|(end, part)| range[end][part].as_u64().unwrap())
}

impl Editor {
    /// With the sandbox's current folder open.
    pub fn start(repo: &Sandbox) -> Self {
        let capabilities = json!({
            "workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}},
            "textDocument": {"publishDiagnostics": {"relatedInformation": true}},
        });
        let params = json!({"capabilities": capabilities, "workspaceFolders": [folder(repo)]});
        Self::with(repo, params).0
    }

    /// Also returns the server's capabilities.
    pub fn with(repo: &Sandbox, params: Value) -> (Self, Value) {
        let mut editor = Self::spawn(repo);
        let mut result = editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        (editor, result["capabilities"].take())
    }

    pub fn spawn(repo: &Sandbox) -> Self {
        let mut command = repo.command(JARVIS);
        command.args(["lsp", "--stdio"]).current_dir(&repo.base);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).expect("only the protocol") {
                let _ = sender.send(message);
            }
        });
        Self {
            repo: repo.clone(),
            server,
            messages,
            diagnostics: BTreeMap::new(),
            published: 0,
            warnings: Vec::new(),
            requests: VecDeque::new(),
            responses: VecDeque::new(),
            counter: 0,
        }
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params });
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.counter += 1;
        self.send(Request { id: self.counter.into(), method: method.to_owned(), params });
        self.until(method, |it| !it.responses.is_empty());
        self.responses.pop_front().unwrap().response_result
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, happened: impl Fn(&Self) -> bool) {
        while !happened(self) {
            let Ok(message) = self.messages.recv_timeout(Duration::from_mins(1)) else {
                panic!("never came: {what}\n{:#?}\n{:#?}", self.diagnostics, self.warnings);
            };
            match message {
                Message::Request(request) => self.requests.push_back(request),
                Message::Response(response) => self.responses.push_back(response),
                Message::Notification(Notification { method, params }) => {
                    let text = |field: &str| params[field].as_str().unwrap().to_owned();
                    if let Some(diagnostics) = params["diagnostics"].as_array() {
                        self.diagnostics.insert(text("uri"), diagnostics.clone());
                        self.published += 1;
                    } else if method == "window/showMessage" {
                        self.warnings.push(text("message"));
                    }
                }
            }
        }
    }

    /// The diagnostics of a file, once they are these, each as `LINE RULE`.
    #[track_caller]
    pub fn shows(&mut self, name: &str, expected: &[&str]) -> Vec<Value> {
        self.shows_at(&uri(&self.repo, name), expected)
    }

    #[track_caller]
    pub fn shows_at(&mut self, uri: &str, expected: &[&str]) -> Vec<Value> {
        let brief = |it: &Value| format!("{} {}", range(it)[0] + 1, it["code"].as_str().unwrap());
        self.until(&format!("{expected:?} in {uri}"), |editor| {
            let all = editor.diagnostics.get(uri);
            all.is_some_and(|all| all.iter().map(brief).collect::<Vec<_>>() == expected)
        });
        self.diagnostics[uri].clone()
    }

    #[track_caller]
    pub fn warns(&mut self, text: &str) {
        self.until(text, |editor| editor.warnings.iter().any(|it| it.contains(text)));
    }

    pub fn open(&mut self, name: &str) {
        self.open_at(&uri(&self.repo, name), &self.repo.read(name));
    }

    pub fn open_at(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Changes the buffer alone, and returns its new version.
    pub fn edit(&mut self, name: &str, text: &str) -> i32 {
        self.counter += 1;
        let document = json!({"uri": uri(&self.repo, name), "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
        self.counter
    }

    /// What the server says of the file after this is all that [`Editor::shows`] goes by.
    pub fn save(&mut self, name: &str, text: &str) {
        self.edit(name, text);
        // The diagnostics for the edit come before the answer to any request.
        self.actions(name, 1);
        self.repo.write(name, text);
        self.tell("textDocument/didSave", name);
    }

    pub fn tell(&mut self, method: &str, name: &str) {
        let uri = uri(&self.repo, name);
        self.diagnostics.remove(&uri);
        self.notify(method, json!({"textDocument": {"uri": uri}}));
    }

    /// The code actions for one line, which counts from 1.
    pub fn actions(&mut self, name: &str, line: usize) -> Vec<Value> {
        let at = json!({"line": line - 1, "character": 0});
        let params = json!({
            "textDocument": {"uri": uri(&self.repo, name)},
            "range": {"start": at, "end": at}, "context": {"diagnostics": []},
        });
        self.request("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
    }

    /// Picks the code action whose title starts so, and runs its command if it has one.
    #[track_caller]
    pub fn choose(&mut self, name: &str, line: usize, title: &str) -> Value {
        let all = self.actions(name, line);
        let action = all.iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
        let action = action.unwrap_or_else(|| panic!("no {title} in {all:#?}"));
        if action["command"].is_object() {
            self.request("workspace/executeCommand", action["command"].clone()).unwrap();
        }
        action.clone()
    }

    /// Answers the server's next request, and returns its parameters.
    #[track_caller]
    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        self.until(method, |it| !it.requests.is_empty());
        let request = self.requests.pop_front().unwrap();
        assert_eq!(request.method, method);
        self.send(Response { id: request.id, response_result: Ok(result) });
        request.params
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.server.wait();
    }
}

/// `text` after the one edit that `holder` has in its field `edit`, with columns in UTF-16.
pub fn edited(text: &str, holder: &Value) -> String {
    let edit = &holder["edit"]["documentChanges"][0]["edits"][0];
    let [first, start, last, end] = range(edit).map(|it| usize::try_from(it).unwrap());
    let units: Vec<u16> = text.encode_utf16().collect();
    let start_of =
        |line| units.split_inclusive(|it| *it == 0x0a).take(line).map(<[u16]>::len).sum::<usize>();
    let parts = [&units[..start_of(first) + start], &units[start_of(last) + end..]];
    parts.map(|it| String::from_utf16(it).unwrap()).join(edit["newText"].as_str().unwrap())
}
