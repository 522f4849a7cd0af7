//! Setting findings aside, in this clone or for the whole team, and taking that back.

use anyhow::Result;

use super::{ledger, rules, source_lines};
use crate::config::dismissed::{self, Dismissal};
use crate::context::Context;
use crate::files::Lock;
use crate::finding::Finding;
use crate::git::Oid;
use crate::journal::findings::{FindingState, Observation, Stored};
use crate::outcome::{nearest, problem};

/// The finding whose id starts with `typed`: in the journal, the last audit or `jarvis.toml`.
pub fn find(cx: &Context, typed: &str) -> Result<Finding> {
    ledger::find_among(shared(cx)?, cx.journal()?, typed)
}

/// The findings that `jarvis.toml` dismisses, as far as it describes them.
pub fn shared(cx: &Context) -> Result<Vec<Finding>> {
    let finding = |(id, it): (&String, &Dismissal)| {
        let (id, rule, path) = (id.clone(), it.rule.clone(), it.path.clone());
        let known = cx.journal()?.finding(&id)?.map(|it| it.finding).unwrap_or_default();
        Ok(Finding { id, rule, path, ..known })
    };
    cx.config_or_default().dismissed.iter().map(finding).collect()
}

/// The findings that are open now, or else those that this clone has dismissed.
pub fn in_state(cx: &Context, state: FindingState) -> Result<Vec<Finding>> {
    ledger::refresh(cx)?;
    Ok(cx.journal()?.findings(state)?.into_iter().map(|it| it.finding).collect())
}

/// The blocking findings that this clone alone has dismissed, and that the commits from `base` to
/// `tip` still seem to bring. CI knows nothing of those dismissals.
pub fn unshared(cx: &Context, base: &Oid, tip: &Oid, commits: &[Oid]) -> Result<Vec<Finding>> {
    let mut unshared = Vec::new();
    for Stored { finding, seen, .. } in cx.journal()?.findings(FindingState::Dismissed)? {
        if !finding.blocking || cx.config_or_default().dismisses(&finding) {
            continue;
        }
        let Finding { path, excerpt, rule, .. } = &finding;
        let holds = |commit: &Oid| match excerpt {
            None => anyhow::Ok(cx.repo.resolve(&format!("{commit}:{path}"))?.is_some()),
            Some(quoted) => {
                let text = cx.repo.file_text(commit.as_str(), path)?.unwrap_or_default();
                Ok(text.lines().any(|line| source_lines::excerpt(path, line) == *quoted))
            }
        };
        let is_in_history = rule == "secret" && seen.commit.is_some_and(|it| commits.contains(&it));
        if is_in_history || (holds(tip)? && !holds(base)?) {
            unshared.push(finding);
        }
    }
    Ok(unshared)
}

/// Fails for a name that is no rule's or linter's, and that no finding has ever had.
pub fn require_rule(cx: &Context, id: &str) -> Result<()> {
    let (config, counts) = (cx.config_or_default(), cx.journal()?.finding_counts()?);
    let own = config.rules.iter().map(|rule| &rule.id).chain(config.linters.keys());
    let own = own.chain(config.dismissed.values().map(|it| &it.rule));
    let own = own.chain(counts.iter().map(|(rule, ..)| rule)).map(String::as_str);
    let known: Vec<&str> = own.chain(rules::all().map(|rule| rule.id)).collect();
    if known.contains(&id) {
        return Ok(());
    }
    let remedy = nearest(id, known)
        .map_or("`jarvis rules` lists them".to_owned(), |it| format!("did you mean \"{it}\"?"));
    Err(problem(format!("there is no rule \"{id}\""), remedy))
}

/// Only a clear answer: the fence and the final review are what hold a loop's agent to this.
pub fn require_person() -> Result<()> {
    if std::env::var_os("JARVIS_LOOP").is_some() {
        return Err(problem(
            "a loop's agent may not dismiss findings",
            "fix it, or say why it is wrong; a person decides",
        ));
    }
    Ok(())
}

pub fn dismiss_here(cx: &Context, findings: &[Finding], reason: Option<&str>) -> Result<()> {
    let journal = cx.journal()?;
    let seen = Observation { worktree: cx.repo.worktree_id(), base: None, commit: None };
    journal.atomically(|| {
        for finding in findings {
            // An audit has opened nothing.
            if journal.finding(&finding.id)?.is_none() {
                journal.save_findings(std::slice::from_ref(finding), &seen)?;
            }
            ledger::dismiss(journal, finding, reason, FindingState::Dismissed)?;
        }
        Ok(())
    })
}

/// The journal only closes them, so that they return if the entry is taken out or never lands.
pub fn share(cx: &Context, findings: &[Finding], reason: &str) -> Result<()> {
    let entry = |Finding { rule, path, .. }: &Finding| {
        Some(Dismissal { rule: rule.clone(), path: path.clone(), reason: reason.to_owned() })
    };
    let (edited, journal) = (write(cx, findings, entry)?, cx.journal()?);
    ledger::refresh(&edited)?;
    journal.atomically(|| {
        for finding in findings {
            let state = journal.finding(&finding.id)?.map(|it| it.state);
            let state = state.filter(|it| *it != FindingState::Open);
            ledger::dismiss(journal, finding, Some(reason), state.unwrap_or(FindingState::Fixed))?;
        }
        Ok(())
    })
}

/// Opens findings again. `is_shared` allows that to edit `jarvis.toml`.
pub fn undo(cx: &Context, findings: &[Finding], is_shared: bool) -> Result<()> {
    let mut in_file = findings.to_vec();
    in_file.retain(|it| cx.config_or_default().dismissed.contains_key(&it.id));
    if let Some(Finding { id, .. }) = in_file.first() {
        if !is_shared {
            let cause = format!("{id} is dismissed for the whole team, in jarvis.toml");
            return Err(problem(cause, "add --shared to take it out of that file"));
        }
        write(cx, &in_file, |_| None)?;
    }
    let journal = cx.journal()?;
    journal.atomically(|| {
        findings.iter().try_for_each(|it| journal.set_finding_state(&it.id, FindingState::Open))
    })
}

/// Edits `jarvis.toml`, and returns a context that has read the result.
fn write(
    cx: &Context,
    findings: &[Finding],
    entry: impl Fn(&Finding) -> Option<Dismissal>,
) -> Result<Context> {
    let _alone = Lock::take(&cx.lock_file("dismissed"))?;
    if !findings.is_empty() {
        let entries: Vec<_> = findings.iter().map(|it| (it.id.as_str(), entry(it))).collect();
        dismissed::edit(&cx.repo, &entries)?;
    }
    cx.at(cx.repo.root())
}
