//! Code actions: fix, allow and dismiss.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command,
    ExecuteCommandParams, WorkspaceEdit,
};
use serde_json::json;

use super::client::{Client, shown};
use super::diagnostics::FileView;
use super::job::{self, Job, Rewrite};
use super::text::Text;
use super::workspace::Workspace;
use super::{allow, uri};
use crate::finding::Source;

const FIX: &str = "jarvis.fix";
const DISMISS: &str = "jarvis.dismiss";
/// Each takes the root of a work tree and the id of a finding.
pub const COMMANDS: [&str; 2] = [FIX, DISMISS];

/// What can be done about the findings on some lines.
pub fn offered(
    workspace: &Workspace,
    client: &Client,
    CodeActionParams { text_document, range: asked, context, .. }: &CodeActionParams,
) -> Option<Vec<CodeActionOrCommand>> {
    let is_quick_fix = |kind: &CodeActionKind| ["", "quickfix"].contains(&kind.as_str());
    if context.only.as_ref().is_some_and(|only| !only.iter().any(is_quick_fix)) {
        return None;
    }
    let buffer = workspace.document(&text_document.uri)?;
    let (work_tree, path) = workspace.holder(&buffer.file)?;
    let view = FileView::new(workspace, client, (work_tree, path), Some(buffer));
    // A selection of whole lines ends at the start of the next.
    let ends_before = asked.end.character == 0 && asked.end.line > asked.start.line;
    let lines = asked.start.line..=asked.end.line - u32::from(ends_before);
    let mut actions = Vec::new();
    for (listed, range) in view.placed().into_iter().filter(|it| lines.contains(&it.1.start.line)) {
        let (finding, diagnostic) = (&listed.finding, view.diagnostic(listed, range));
        let action = |title: String, command: Option<&str>| {
            let title = shown(&title);
            let arguments = vec![json!(work_tree.root().to_string_lossy()), json!(finding.id)];
            CodeAction {
                command: command.map(|it| Command::new(title.clone(), it.into(), Some(arguments))),
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                ..CodeAction::default()
            }
        };
        let (rule, is_by_model) = (&finding.rule, finding.source == Source::Model);
        let can_apply = client.applies_edits || !job::changes_text(finding);
        if let Some(fix) = finding.fix.as_ref().filter(|_| can_apply) {
            let what = if is_by_model { "see the model's change" } else { &fix.description };
            let action = action(format!("Fix {rule}: {what}"), Some(FIX));
            actions.push(CodeAction { is_preferred: Some(fix.automatic), ..action });
        }
        let line = finding.line.map(|_| range.start.line as usize + 1);
        if !is_by_model
            && !finding.says_linter_could_not_run()
            && let Some((at, comment)) = allow::insertion(path, &buffer.text, rule, line)
        {
            let edit = buffer.text.edit(at..at, &comment, client.encoding);
            let edit = Some(client.edit(buffer.uri.clone(), Some(buffer.version), edit));
            actions.push(CodeAction { edit, ..action(format!("Add jarvis:allow {rule}"), None) });
        }
        actions.push(action(format!("Dismiss {rule} {} in this clone", finding.id), Some(DISMISS)));
    }
    Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())
}

/// The job that a command comes to, and the root of the work tree to do it in.
pub fn job_for<'a>(
    workspace: &Workspace,
    ExecuteCommandParams { command, arguments, .. }: &'a ExecuteCommandParams,
) -> Result<(&'a Path, Job)> {
    let job = match command.as_str() {
        FIX => Job::Fix,
        DISMISS => Job::Dismiss,
        _ => bail!("there is no command {command}; use one of {}", COMMANDS.join(", ")),
    };
    let word = |at: usize| arguments.get(at).and_then(|it| it.as_str());
    let Some((root, id)) = word(0).map(Path::new).zip(word(1)) else {
        bail!("{command} takes the root of a work tree and the id of a finding");
    };
    let work_tree = workspace.work_trees.get(root).into_iter();
    let mut findings = work_tree.flat_map(|it| it.findings.values().flatten());
    let listed = findings.find(|it| it.finding.id == id);
    let listed = listed.with_context(|| format!("the finding {id} is no longer open"))?;
    Ok((root, job(listed.finding.clone())))
}

/// A fix of the saved file as an edit of the buffer, around whatever has been typed since.
pub fn edit_for(
    workspace: &Workspace,
    client: &Client,
    root: &Path,
    Rewrite { path, before, after, .. }: &Rewrite,
) -> Result<WorkspaceEdit> {
    let file = root.join(path);
    let (buffer, on_disk) = (workspace.buffers_of(&file).pop(), Text::read(&file));
    let text = buffer.map(|it| &it.text).or(on_disk.as_ref());
    let text = text.with_context(|| format!("nothing was fixed: cannot read {path}"))?;
    let merged =
        crate::git::merge_texts(before.as_bytes(), after.as_bytes(), text.body.as_bytes())?;
    let Some(merged) = merged.map(String::from_utf8).transpose()? else {
        bail!("nothing was fixed: the fix touches unsaved edits; save {path} and try again");
    };
    let edit = text.edit_into(&merged, client.encoding);
    let spelling = workspace.work_trees.get(root).map_or(root, |it| &it.spelling);
    let uri = buffer.map_or_else(|| uri::of(&spelling.join(path)), |it| it.uri.clone());
    Ok(client.edit(uri, buffer.map(|it| it.version), edit))
}
