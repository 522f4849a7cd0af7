//! The editor: what it can do, and how a message reaches it.

use std::collections::HashMap;

use lsp_server::Message;
use lsp_types::notification::{LogMessage, Notification, ShowMessage};
use lsp_types::{
    DiagnosticSeverity, DocumentChanges, InitializeParams, LogMessageParams, MessageType, OneOf,
    OptionalVersionedTextDocumentIdentifier, ShowMessageParams, TextDocumentEdit, TextEdit, Uri,
    WorkspaceEdit,
};
use serde::Deserialize;

use super::text::Encoding;

#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    pub shows_related: bool,
    pub applies_edits: bool,
    checks_versions: bool,
    options: Options,
}

/// `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    draft_level: Level,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    #[default]
    Hint,
    Information,
    Warning,
}

impl Client {
    pub fn new(params: &InitializeParams) -> Self {
        let can = &params.capabilities;
        let mut encodings =
            can.general.iter().flat_map(|it| it.position_encodings.iter().flatten());
        let diagnostics = can.text_document.as_ref().and_then(|it| it.publish_diagnostics.as_ref());
        let edits = can.workspace.as_ref().and_then(|it| it.workspace_edit.as_ref());
        // Lua has one spelling for an empty list and an empty table.
        let given = params.initialization_options.as_ref().filter(|it| it.is_object());
        let options = given.map(Options::deserialize).transpose().unwrap_or_else(|error| {
            warn(&format!("the server's options are ignored: {error}"));
            None
        });
        Self {
            encoding: encodings.find_map(Encoding::named).unwrap_or_default(),
            shows_related: diagnostics.is_some_and(|it| it.related_information == Some(true)),
            applies_edits: can.workspace.as_ref().is_some_and(|it| it.apply_edit == Some(true)),
            checks_versions: edits.is_some_and(|it| it.document_changes == Some(true)),
            options: options.unwrap_or_default(),
        }
    }

    /// For the findings that half-written code is bound to have.
    pub fn draft_severity(&self) -> DiagnosticSeverity {
        match self.options.draft_level {
            Level::Hint => DiagnosticSeverity::HINT,
            Level::Information => DiagnosticSeverity::INFORMATION,
            Level::Warning => DiagnosticSeverity::WARNING,
        }
    }

    /// With a version, the editor refuses the edit if the buffer has changed since.
    pub fn edit(&self, uri: Uri, version: Option<i32>, edit: TextEdit) -> WorkspaceEdit {
        if !self.checks_versions {
            return WorkspaceEdit::new(HashMap::from([(uri, vec![edit])]));
        }
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        let edits = vec![TextDocumentEdit { text_document, edits: vec![OneOf::Left(edit)] }];
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(edits)),
            ..Default::default()
        }
    }
}

/// Text from a repository, a linter or a model, fit to be shown.
pub fn shown(text: &str) -> String {
    crate::text::printable(&crate::secrets::redact(text)).into_owned()
}

pub fn send(message: impl Into<Message>) {
    // An editor that has gone has closed the input too, which ends the server.
    let _ = message.into().write(&mut std::io::stdout().lock());
}

pub fn notify<N: Notification>(params: N::Params) {
    send(lsp_server::Notification::new(N::METHOD.to_owned(), params));
}

pub fn warn(text: &str) {
    let message = format!("jarvis: {}", shown(text));
    notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
}

pub fn log(text: &str) {
    notify::<LogMessage>(LogMessageParams { typ: MessageType::INFO, message: shown(text) });
}
