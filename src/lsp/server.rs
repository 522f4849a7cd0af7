//! The conversation with the editor: one loop over its messages, finished jobs and changed files.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::Result;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::request::{ApplyWorkspaceEdit, ShowMessageRequest};
use lsp_types::{
    ApplyWorkspaceEditParams, DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams,
    InitializeParams, MessageActionItem, MessageType, ShowMessageRequestParams,
    TextDocumentSyncKind, Uri,
};
use serde_json::{Value, from_value, json};

use super::client::{self, Client};
use super::diagnostics::Published;
use super::job::{Answer, Job, Rewrite};
use super::listing::Cause;
use super::reviews::{Notes, Stage};
use super::text::Text;
use super::watcher::Watcher;
use super::work_tree::WorkTree;
use super::workspace::Workspace;
use super::{actions, uri};
use crate::outcome::{Exit, in_one_line};
use crate::{process, ui};

const APPLY: &str = "Apply";

enum Event {
    Message(Message),
    /// The input has ended.
    Closed,
    /// Something changed in a folder that is watched.
    Changed,
    Answered {
        root: PathBuf,
        stage: Option<Stage>,
        answer: Box<Answer>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
    Ended(Exit),
}

/// A request of the server's that the editor has yet to answer.
enum Asked {
    ToConfirm(PathBuf, Rewrite),
    ToEdit,
}

struct Server {
    phase: Phase,
    client: Client,
    workspace: Workspace,
    published: Published,
    watcher: Watcher,
    /// The code actions to start, each with the root of its work tree.
    actions: Vec<(PathBuf, Job)>,
    asked: HashMap<RequestId, Asked>,
    last_request: i32,
}

/// Serves until the editor says `exit`, or closes the input.
pub fn serve() -> Exit {
    let (sender, events) = mpsc::channel();
    let (input, changes) = (sender.clone(), sender.clone());
    thread::spawn(move || read_messages(&input));
    let mut server = Server::new(Watcher::new(move || changes.send(Event::Changed).is_ok()));
    let is_over = AtomicBool::new(false);
    let (sender, is_cancelled) = (&sender, &|| is_over.load(Ordering::Relaxed));
    // The scope waits for the jobs, each of which ends its child once all is over.
    thread::scope(|scope| {
        while let Ok(first) = events.recv() {
            // Whatever has come meanwhile goes first, so that a burst is answered once.
            std::iter::once(first).chain(events.try_iter()).for_each(|it| server.handle(it));
            if process::interrupted() || matches!(server.phase, Phase::Ended(_)) {
                break;
            }
            for (root, job) in server.catch_up() {
                scope.spawn(move || {
                    let answer = Box::new(job.run(&root, is_cancelled));
                    let _ = sender.send(Event::Answered { root, stage: job.stage(), answer });
                });
            }
        }
        is_over.store(true, Ordering::Relaxed);
        if let Phase::Ended(exit) = server.phase { exit } else { Exit::Passed }
    })
}

fn read_messages(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => drop(events.send(Event::Message(message))),
            // The error would quote the message, which may be a whole file.
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                ui::warn("skipped a message that is not JSON-RPC in UTF-8 after a Content-Length");
            }
            Ok(None) | Err(_) => return drop(events.send(Event::Closed)),
        }
    }
}

impl Server {
    fn new(watcher: Watcher) -> Self {
        Self {
            phase: Phase::Starting,
            client: Client::default(),
            workspace: Workspace::default(),
            published: Published::default(),
            watcher,
            actions: Vec::new(),
            asked: HashMap::new(),
            last_request: 0,
        }
    }

    fn handle(&mut self, event: Event) {
        match (event, self.phase) {
            (_, Phase::Ended(_)) => {}
            (Event::Closed, _) => self.phase = Phase::Ended(Exit::Passed),
            (Event::Message(Message::Request(request)), _) => client::send(self.respond(request)),
            (Event::Message(Message::Notification(it)), phase) if it.method == "exit" => {
                let exit = if phase == Phase::ShutDown { Exit::Passed } else { Exit::Failed };
                self.phase = Phase::Ended(exit);
            }
            (_, Phase::Starting | Phase::ShutDown) => {}
            (Event::Message(Message::Notification(Notification { method, params })), _) => {
                self.take_note(&method, params).unwrap_or_else(|error| {
                    client::log(&format!("ignored {method}: {}", in_one_line(&error)));
                });
            }
            (Event::Message(Message::Response(response)), _) => self.take_response(response),
            (Event::Changed, _) => self.watch(),
            (Event::Answered { root, stage: Some(stage), answer }, _) => {
                self.take_review(&root, stage, *answer);
            }
            (Event::Answered { root, stage: None, answer }, _) => self.take_action(root, *answer),
        }
    }

    /// Publishes what has changed, and returns the jobs to start.
    fn catch_up(&mut self) -> Vec<(PathBuf, Job)> {
        if self.phase != Phase::Serving {
            return Vec::new();
        }
        self.published.catch_up(&self.workspace, &self.client);
        let mut jobs = std::mem::take(&mut self.actions);
        for (root, work_tree) in &mut self.workspace.work_trees {
            jobs.extend(work_tree.take_jobs().into_iter().map(|job| (root.clone(), job)));
        }
        jobs
    }

    /// Brings the watch up to date with the work trees, and then looks for what it may have missed.
    fn watch(&mut self) {
        self.published.stale.extend(self.workspace.drop_unused());
        let folders = self.workspace.work_trees.values().flat_map(WorkTree::folders);
        self.watcher.watch(&folders.collect::<Vec<_>>());
        self.workspace.work_trees.values_mut().for_each(WorkTree::compare_stamps);
    }

    fn respond(&mut self, Request { id, method, mut params }: Request) -> Response {
        // The answer may refer to diagnostics, which the editor should have by then.
        self.published.catch_up(&self.workspace, &self.client);
        uri::repair_all(&mut params);
        let refuse = |code: ErrorCode, why| Response::new_err(id.clone(), code as i32, why);
        let result = match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => self.initialize(params),
            (Phase::Starting, _) => {
                return refuse(ErrorCode::ServerNotInitialized, "send initialize first".to_owned());
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                return refuse(ErrorCode::InvalidRequest, format!("it is too late for {method}"));
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction") => {
                from_value(params).map_err(Into::into).map(|params| {
                    json!(
                        actions::offered(&self.workspace, &self.client, &params)
                            .unwrap_or_default()
                    )
                })
            }
            (_, "workspace/executeCommand") => self.execute(params),
            _ => return refuse(ErrorCode::MethodNotFound, format!("there is no method {method}")),
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => refuse(ErrorCode::InvalidParams, in_one_line(&error)),
        }
    }

    fn initialize(&mut self, params: Value) -> Result<Value> {
        let root: Option<Uri> = from_value(params["rootUri"].clone())?;
        let params: InitializeParams = from_value(params)?;
        (self.client, self.phase) = (Client::new(&params), Phase::Serving);
        let folders: Vec<Uri> =
            params.workspace_folders.into_iter().flatten().map(|it| it.uri).collect();
        for folder in folders.iter().chain(root.iter().filter(|_| folders.is_empty())) {
            self.workspace.add_folder(folder);
        }
        self.watch();
        let any_file = json!({ "filters": [{ "scheme": "file", "pattern": { "glob": "**/*" } }] });
        let capabilities = json!({
            "positionEncoding": self.client.encoding.kind(),
            "textDocumentSync": {
                "openClose": true, "change": TextDocumentSyncKind::FULL,
                "save": { "includeText": false },
            },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "executeCommandProvider": { "commands": actions::COMMANDS },
            "workspace": {
                "workspaceFolders": { "supported": true, "changeNotifications": true },
                "fileOperations": { "didRename": any_file, "didDelete": any_file },
            },
        });
        let server = json!({ "name": "jarvis", "version": env!("CARGO_PKG_VERSION") });
        Ok(json!({ "capabilities": capabilities, "serverInfo": server }))
    }

    /// Answers at once: a fix may take as long as a linter, or wait for the person.
    fn execute(&mut self, params: Value) -> Result<Value> {
        let params = from_value(params)?;
        let (root, job) = actions::job_for(&self.workspace, &params)?;
        self.actions.push((root.to_owned(), job));
        Ok(Value::Null)
    }

    fn take_note(&mut self, method: &str, mut params: Value) -> Result<()> {
        uri::repair_all(&mut params);
        match method {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: it } = from_value(params)?;
                self.workspace.open(it.uri.clone(), it.version, &it.text);
                self.review_for(&it.uri, Cause::Visit);
            }
            "textDocument/didChange" => return self.take_edit(from_value(params)?),
            "textDocument/didSave" => {
                let DidSaveTextDocumentParams { text_document, .. } = from_value(params)?;
                self.review_for(&text_document.uri, Cause::Save);
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = from_value(params)?;
                let path = uri::to_path(&text_document.uri);
                if let Some(closed) = path.and_then(|it| self.workspace.documents.remove(&it)) {
                    self.published.note_edit(&self.workspace, &closed.file);
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                event.removed.iter().for_each(|it| self.workspace.remove_folder(&it.uri));
                event.added.iter().for_each(|it| self.workspace.add_folder(&it.uri));
            }
            "workspace/didRenameFiles" | "workspace/didDeleteFiles" => {
                self.workspace.work_trees.values_mut().for_each(|it| it.ask(Cause::Visit, None));
            }
            _ => return Ok(()),
        }
        self.watch();
        Ok(())
    }

    fn review_for(&mut self, uri: &Uri, cause: Cause) {
        if let Some((work_tree, file)) = self.workspace.locate(uri) {
            work_tree.ask(cause, Some(&file));
        }
    }

    fn take_edit(&mut self, params: DidChangeTextDocumentParams) -> Result<()> {
        let DidChangeTextDocumentParams { text_document, mut content_changes } = params;
        let path = uri::to_path(&text_document.uri);
        let document = path.and_then(|it| self.workspace.documents.get_mut(&it));
        let Some((document, change)) = document.zip(content_changes.pop()) else { return Ok(()) };
        anyhow::ensure!(change.range.is_none(), "the server asked for the whole text");
        (document.version, document.text) = (text_document.version, Text::new(&change.text));
        let file = document.file.clone();
        self.published.note_edit(&self.workspace, &file);
        Ok(())
    }

    fn take_review(&mut self, root: &Path, stage: Stage, answer: Answer) {
        let Some(work_tree) = self.workspace.work_trees.get_mut(root) else { return };
        let notes = match answer {
            Answer::Listed(listing) => {
                let notes = listing.last.notes.clone();
                self.published.stale.extend(work_tree.files());
                self.published.owed.extend(work_tree.accept(listing));
                self.published.stale.extend(work_tree.files());
                notes
            }
            Answer::Reviewed(notes) => notes,
            // Its work tree was removed, as a linked one often is.
            Answer::Failed(_) if !root.join(".git").exists() => {
                self.published.stale.extend(work_tree.files());
                self.workspace.work_trees.remove(root);
                return;
            }
            Answer::Failed(cause) => {
                let warnings = [format!("the review did not run: {cause}")].into();
                Notes { warnings, ..Notes::default() }
            }
            Answer::Rewrite(_) | Answer::Done => Notes::default(),
        };
        let news = work_tree.finish(stage, notes);
        let name = root.file_name().unwrap_or_default().display();
        news.warnings.iter().for_each(|it| client::warn(&format!("{name}: {it}")));
        news.log.iter().for_each(|it| client::log(&format!("{name}: {it}")));
    }

    fn take_action(&mut self, root: PathBuf, answer: Answer) {
        match answer {
            Answer::Failed(cause) => client::warn(&cause),
            Answer::Rewrite(mut rewrite) => match rewrite.to_confirm.take() {
                None => self.have_edited(&root, &rewrite),
                Some(diff) => {
                    let hunks = diff.find("\n@@").map_or(&*diff, |at| &diff[at..]);
                    let question = format!("Apply this fix, which a model wrote?{hunks}");
                    let choices = [APPLY, "Cancel"].map(|it| MessageActionItem {
                        title: it.to_owned(),
                        properties: HashMap::new(),
                    });
                    let params = ShowMessageRequestParams {
                        typ: MessageType::INFO,
                        message: client::shown(&question.replace("\r\n", "\n")),
                        actions: Some(choices.into()),
                    };
                    self.request::<ShowMessageRequest>(params, Asked::ToConfirm(root, rewrite));
                }
            },
            _ => self.workspace.work_trees.get_mut(&root).into_iter().for_each(|work_tree| {
                work_tree.ask(Cause::Visit, None);
            }),
        }
    }

    fn have_edited(&mut self, root: &Path, rewrite: &Rewrite) {
        match actions::edit_for(&self.workspace, &self.client, root, rewrite) {
            Ok(edit) => {
                let params = ApplyWorkspaceEditParams { label: Some("jarvis fix".into()), edit };
                self.request::<ApplyWorkspaceEdit>(params, Asked::ToEdit);
            }
            Err(error) => client::warn(&in_one_line(&error)),
        }
    }

    fn request<R: lsp_types::request::Request>(&mut self, params: R::Params, asked: Asked) {
        self.last_request += 1;
        self.asked.insert(self.last_request.into(), asked);
        client::send(Request::new(self.last_request.into(), R::METHOD.to_owned(), params));
    }

    fn take_response(&mut self, Response { id, response_result }: Response) {
        match (self.asked.remove(&id), response_result) {
            (Some(Asked::ToConfirm(root, rewrite)), Ok(choice)) if choice["title"] == APPLY => {
                self.have_edited(&root, &rewrite);
            }
            (Some(Asked::ToConfirm(_, Rewrite { id, .. })), Err(_)) => client::warn(&format!(
                "this editor cannot show a model's fix before applying it: run `jarvis fix {id}`"
            )),
            (Some(Asked::ToEdit), result)
                if !result.as_ref().is_ok_and(|it| it["applied"] == true) =>
            {
                client::warn("nothing was fixed: the editor refused the edit; try again");
            }
            _ => {}
        }
    }
}
