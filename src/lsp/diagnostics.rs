//! Findings as diagnostics, at the places that they have in the editor now.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range as Bytes;
use std::path::{Path, PathBuf};

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    PublishDiagnosticsParams, Range, Uri,
};

use super::client::{self, Client, shown};
use super::listing::Listed;
use super::text::{Moves, Text, position};
use super::uri;
use super::work_tree::WorkTree;
use super::workspace::{Document, Workspace};
use crate::finding::{Finding, Severity};
use crate::review::{ledger, rules};

/// One file of a work tree, as it is in a buffer or else on disk.
pub struct FileView<'a> {
    workspace: &'a Workspace,
    client: &'a Client,
    work_tree: &'a WorkTree,
    path: &'a str,
    uri: Uri,
    /// `None` if there is no text to go by.
    moves: Option<Moves<'a>>,
}

impl<'a> FileView<'a> {
    pub fn new(
        workspace: &'a Workspace,
        client: &'a Client,
        (work_tree, path): (&'a WorkTree, &'a str),
        buffer: Option<&'a Document>,
    ) -> Self {
        let (saved, open) = (work_tree.saved.get(path), buffer.map(|it| &it.text));
        let moves = saved.or(open).map(|saved| Moves::new(saved, open.unwrap_or(saved)));
        let closed = || uri::of(&work_tree.spelling.join(path));
        let uri = buffer.map_or_else(closed, |it| it.uri.clone());
        Self { workspace, client, work_tree, path, uri, moves }
    }

    /// Each finding whose line is still there.
    pub fn placed(&self) -> Vec<(&'a Listed, Range)> {
        let all = self.work_tree.findings.get(self.path).into_iter().flatten();
        let place = |it: &'a Listed| Some((it, self.range(it.finding.line, &it.finding.message)?));
        let mut placed: Vec<_> = all.filter_map(place).collect();
        placed.sort_by_key(|(_, range)| range.start);
        placed
    }

    pub fn diagnostic(&self, listed: &Listed, range: Range) -> Diagnostic {
        let Listed { finding, commit } = listed;
        let mut message = finding.message.clone();
        match commit {
            Some(commit) => message.extend([" (in commit ", commit.short(), ")"]),
            None if finding.blocking => message.push_str(" (blocks a commit)"),
            None => {}
        }
        let explanation = rules::named(&finding.rule)
            .map(|rule| rule.explanation.split_whitespace().collect::<Vec<_>>().join(" "));
        let mut related = None;
        if self.client.shows_related {
            let location = Location { uri: self.uri.clone(), range };
            let own = explanation.map(|message| DiagnosticRelatedInformation { location, message });
            related = Some(self.related(finding).chain(own).collect());
        } else {
            message.extend(finding.related.iter().map(|place| format!("\nSee {place}")));
            message.extend(explanation.map(|it| format!("\n\n{it}")));
        }
        Diagnostic {
            range,
            severity: Some(self.severity(listed)),
            code: Some(NumberOrString::String(shown(&finding.rule))),
            source: Some("jarvis".to_owned()),
            message: shown(&message),
            related_information: related,
            data: Some(serde_json::json!({ "id": finding.id })),
            ..Diagnostic::default()
        }
    }

    fn severity(&self, Listed { finding, commit }: &Listed) -> DiagnosticSeverity {
        if commit.is_none() && ledger::trips_on_drafts(finding) {
            self.client.draft_severity()
        } else if finding.blocking {
            DiagnosticSeverity::ERROR
        } else if finding.severity == Severity::Low {
            DiagnosticSeverity::INFORMATION
        } else {
            DiagnosticSeverity::WARNING
        }
    }

    fn related(&self, finding: &Finding) -> impl Iterator<Item = DiagnosticRelatedInformation> {
        finding.related.iter().map(move |place| {
            let buffer = self.workspace.buffers_of(&self.work_tree.root().join(&place.path)).pop();
            let file = (self.work_tree, place.path.as_str());
            let there = FileView::new(self.workspace, self.client, file, buffer);
            let range = there.range(place.line, &finding.message).unwrap_or_default();
            let location = Location { uri: there.uri, range };
            DiagnosticRelatedInformation { location, message: "Related".to_owned() }
        })
    }

    /// A finding about a whole file is put on its first line.
    fn range(&self, line: Option<usize>, message: &str) -> Option<Range> {
        let Some(moves) = &self.moves else {
            let start = position(line.unwrap_or(1).saturating_sub(1), 0);
            return Some(Range { start, end: start });
        };
        let number = line.map_or(Some(1), |line| moves.follow(line))?;
        Some(moves.now.range(subject(moves.now, number, message)?, self.client.encoding))
    }
}

/// Findings have no columns. This is the first name that the message quotes and the line holds
/// once, or else the line without its indentation.
fn subject(text: &Text, number: usize, message: &str) -> Option<Bytes<usize>> {
    let (start, line) = (text.start_of(number)?, text.line(number)?);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let only_place = |name: &str| {
        let mut places = line.match_indices(name).map(|(at, _)| at..at + name.len()).filter(|it| {
            !line[..it.start].ends_with(is_word) && !line[it.end..].starts_with(is_word)
        });
        places.next().filter(|_| places.next().is_none())
    };
    let mut quoted = message.split('`').skip(1).step_by(2).filter(|it| !it.is_empty());
    let indentation = line.find(|c: char| !c.is_whitespace()).unwrap_or(0);
    let within = quoted.find_map(only_place).unwrap_or(indentation..line.len());
    Some(start + within.start..start + within.end)
}

/// What the editor has been sent, so that it is sent only what changes.
#[derive(Default)]
pub struct Published {
    /// By file, for each of the editor's names for it. None of them is empty.
    sent: BTreeMap<PathBuf, Vec<PublishDiagnosticsParams>>,
    /// The files whose diagnostics may have changed.
    pub stale: BTreeSet<PathBuf>,
    /// The files to publish in any case.
    pub owed: BTreeSet<PathBuf>,
}

impl Published {
    /// An edit moves the findings of a file, and the related places that lie in it.
    pub fn note_edit(&mut self, workspace: &Workspace, file: &Path) {
        self.stale.insert(file.to_owned());
        let Some((work_tree, path)) = workspace.holder(file) else { return };
        let findings = work_tree.findings.values().flatten().map(|it| &it.finding);
        let pointing = findings.filter(|it| it.related.iter().any(|place| place.path == path));
        self.stale.extend(pointing.map(|it| work_tree.root().join(&it.path)));
    }

    pub fn catch_up(&mut self, workspace: &Workspace, client: &Client) {
        let (stale, owed) = (std::mem::take(&mut self.stale), std::mem::take(&mut self.owed));
        for file in stale.union(&owed) {
            let before = self.sent.remove(file).unwrap_or_default();
            let mut now = current(workspace, client, file);
            // An editor may spell one path in two ways, so what is cleared goes first.
            for old in before.iter().filter(|old| now.iter().all(|it| it.uri != old.uri)) {
                let cleared = PublishDiagnosticsParams::new(old.uri.clone(), Vec::new(), None);
                client::notify::<PublishDiagnostics>(cleared);
            }
            for params in &now {
                let old = before.iter().find(|it| it.uri == params.uri);
                let is_same = old.map_or(params.diagnostics.is_empty(), |old| old == params);
                if !is_same || owed.contains(file) {
                    client::notify::<PublishDiagnostics>(params.clone());
                }
            }
            now.retain(|it| !it.diagnostics.is_empty());
            self.sent.extend((!now.is_empty()).then(|| (file.clone(), now)));
        }
    }
}

fn current(workspace: &Workspace, client: &Client, file: &Path) -> Vec<PublishDiagnosticsParams> {
    let Some(holder) = workspace.holder(file) else { return Vec::new() };
    let mut buffers: Vec<_> = workspace.buffers_of(file).into_iter().map(Some).collect();
    if buffers.is_empty() {
        buffers.push(None);
    }
    let params = |buffer: Option<&Document>| {
        let view = FileView::new(workspace, client, holder, buffer);
        let diagnostics: Vec<Diagnostic> = view
            .placed()
            .into_iter()
            .map(|(listed, range)| view.diagnostic(listed, range))
            .collect();
        // An editor drops what is for an older version, and an empty list is not sent again.
        let version = buffer.map(|it| it.version).filter(|_| !diagnostics.is_empty());
        PublishDiagnosticsParams { uri: view.uri, diagnostics, version }
    };
    buffers.into_iter().map(params).collect()
}
