//! Commit messages: whether one follows `[commit]`, and whether it marks unfinished work.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::policy;
use crate::config::commit::{Commit as Rules, Convention};
use crate::context::{self, Context};
use crate::finding::excerpt;
use crate::git::{Commit, Oid};
use crate::outcome::{Exit, nearest, problem};
use crate::text::{self, shell_quote};
use crate::ui::{self, BAD, DIM, PLAIN, Page};

/// The name for `SKIP`.
pub const ID: &str = "commit-message";

/// The subjects that `git rebase --autosquash` folds away.
const FOLDED: [&str; 3] = ["fixup! ", "squash! ", "amend! "];
const REVERTS: [&str; 2] = ["Revert \"", "Reapply \""];
/// What git and the forges put after `Merge `.
const MERGED: [&str; 6] =
    ["branch '", "branches '", "remote-tracking branch", "tag '", "commit '", "pull request #"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fixup,
    Wip,
    /// It breaks the convention or the pattern. Only this kind blocks.
    Message,
}

/// A commit that should not land as it is.
#[derive(Clone, Debug, Serialize)]
pub struct Flagged {
    pub commit: Oid,
    pub subject: String,
    pub kind: Kind,
    pub blocking: bool,
    pub message: String,
}

/// The commits after `base` that are unfinished, or whose messages break the rules of `cx`.
pub fn of_range(cx: &Context, base: Option<&Oid>, tip: &Oid) -> Result<Vec<Flagged>> {
    let (rules, mut flagged) = (&cx.config_or_default().commit, Vec::new());
    let is_checked = rules.checks_messages() && !is_skipped(cx);
    for id in cx.repo.commits_between(base, [tip])? {
        let commit = cx.repo.commit(id.as_str())?;
        // A first push brings all of history, some of it from before there were rules.
        let had_rules =
            || base.is_some() || policy::review_config(cx, &id).commit.checks_messages();
        let fault = (is_checked && commit.parents.len() < 2 && had_rules())
            .then(|| fault(rules, &commit.message));
        let (kind, message) = match (fault.flatten(), commit.subject()) {
            (Some(fault), _) => (Kind::Message, fault),
            (_, subject) if starts_with_any(subject, &FOLDED) => {
                (Kind::Fixup, "it still has to be folded into its commit".to_owned())
            }
            (_, subject) if is_wip(subject) => (Kind::Wip, "it is work in progress".to_owned()),
            _ => continue,
        };
        let (subject, blocking) = (excerpt(commit.subject()), kind == Kind::Message);
        flagged.push(Flagged { commit: id, subject, kind, blocking, message });
    }
    Ok(flagged)
}

/// Whether there are rules, and `SKIP` turns them off.
pub fn is_skipped(cx: &Context) -> bool {
    cx.config_or_default().commit.checks_messages()
        && context::skipped_by_user().iter().any(|it| it == ID)
}

/// The commit-msg hook. `file` holds the message as it was typed.
pub fn commit_msg(cx: &Context, file: Option<&str>) -> Result<Exit> {
    let rules = &cx.config_or_default().commit;
    if !rules.checks_messages() || !cx.repo.merge_heads().is_empty() {
        return Ok(Exit::Passed);
    } else if is_skipped(cx) {
        ui::note(&format!("named in SKIP, and so not passed: {ID}"));
        return Ok(Exit::Passed);
    }
    let file = file.ok_or_else(|| {
        problem(
            "commit-msg was given no file",
            "pass on git's argument: `jarvis hook commit-msg FILE`",
        )
    })?;
    let typed = text::read_typed(Path::new(file)).ok().flatten();
    let typed = typed.with_context(|| format!("cannot read the message in {file}"))?;
    let message = cx.repo.message_as_committed(&typed)?;
    // An empty message is how a person calls a commit off, and git says so.
    let Some(fault) = fault(rules, &message).filter(|_| !message.is_empty()) else {
        return Ok(Exit::Passed);
    };
    // Amending a merge leaves no `MERGE_HEAD`.
    let is_this_merge =
        |head: Commit| head.parents.len() > 1 && Some(head.subject()) == message.lines().next();
    if cx.repo.find_commit("HEAD")?.is_some_and(is_this_merge) {
        return Ok(Exit::Passed);
    }
    let mut page = Page::default();
    page.parts(&[(DIM, "jarvis: "), (BAD, "commit blocked: "), (PLAIN, &fault)]);
    page.parts(&[(DIM, "  │ "), (PLAIN, &excerpt(message.lines().next().unwrap_or_default()))]);
    let kept = std::path::absolute(file)?;
    let again = format!("git commit -e -F {}", shell_quote(&kept.to_string_lossy()));
    page.line(format!(
        "Your message is kept. To edit it, commit again with any -a or paths as before: {again}"
    ));
    ui::aside(&page);
    Ok(Exit::Failed)
}

/// What is wrong with a message. Those that git words itself have nothing wrong with them.
pub fn fault(rules: &Rules, message: &str) -> Option<String> {
    let subject = message.lines().next().unwrap_or_default();
    let is_merge = subject.strip_prefix("Merge ").is_some_and(|it| starts_with_any(it, &MERGED));
    if is_merge || starts_with_any(subject, &FOLDED) || starts_with_any(subject, &REVERTS) {
        return None;
    }
    let by_convention = rules.convention.and_then(|convention| match convention {
        Convention::Conventional => unconventional(message, &rules.types()),
    });
    by_convention.or_else(|| {
        let pattern = &rules.pattern.as_ref()?.0;
        (!pattern.is_match(subject) && !pattern.is_match(message.trim_end()))
            .then(|| format!("the message does not match the pattern {}", pattern.as_str()))
    })
}

fn unconventional(message: &str, types: &[&str]) -> Option<String> {
    let mut lines = message.lines();
    let form = || {
        let example = if types.contains(&"fix") { "fix" } else { types.first().unwrap_or(&"fix") };
        Some(format!(
            "the subject is not `type(scope): description`, such as `{example}(cart): round the total`"
        ))
    };
    let Some((head, description)) = lines.next().and_then(split_subject) else { return form() };
    let head = head.strip_suffix('!').unwrap_or(head);
    let (kind, scope) = head.split_once('(').map_or((head, None), |(it, rest)| (it, Some(rest)));
    let is_scope = |rest: &str| {
        rest.strip_suffix(')').is_some_and(|it| !it.trim().is_empty() && !it.contains(['(', ')']))
    };
    if kind.is_empty() || kind.contains(char::is_whitespace) || !scope.is_none_or(is_scope) {
        form()
    } else if !types.iter().any(|it| it.eq_ignore_ascii_case(kind)) {
        let near = nearest(&kind.to_lowercase(), types.iter().copied());
        let near = near.map(|it| format!("did you mean \"{it}\"? ")).unwrap_or_default();
        Some(format!(
            "\"{}\" is not a type: {near}The types are {}",
            excerpt(kind),
            types.join(", ")
        ))
    } else if description.trim().is_empty() {
        Some("the subject has no description after the colon".to_owned())
    } else if !description.starts_with(' ') {
        Some("the subject needs a space after the colon".to_owned())
    } else {
        let is_joined = lines.next().is_some_and(|second| !second.trim().is_empty());
        is_joined.then(|| "the subject needs an empty line after it".to_owned())
    }
}

/// At the first colon outside the scope, which may be a name such as `std::fs`.
fn split_subject(subject: &str) -> Option<(&str, &str)> {
    let first = subject.find([':', '('])?;
    let from = if subject[first..].starts_with('(') { subject.find(')')? } else { first };
    let colon = from + subject[from..].find(':')?;
    Some((&subject[..colon], &subject[colon + 1..]))
}

/// The word as a label, and not as the topic of a sentence such as "Show WIP commits".
fn is_wip(subject: &str) -> bool {
    let subject = subject.trim().to_lowercase();
    let opens = |text: &str| {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let rests = ["wip", "work in progress"].map(|label| text.strip_prefix(label));
        rests.into_iter().flatten().any(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    opens(&subject)
        || subject.split_once(": ").is_some_and(|(_, description)| opens(description))
        || ["[wip]", "(wip)"].iter().any(|label| subject.contains(label))
        || subject.ends_with(" wip")
}

fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}
