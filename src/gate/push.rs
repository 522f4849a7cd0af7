//! pre-push: no ref leaves with a blocking finding, and a gated branch only with a passing tree.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;

use super::evaluation::{Evaluation, Requester, Subject};
use super::hooks::{show, show_blockers};
use super::policy::{self, Policy};
use super::verdicts::{self, Route};
use super::{approval, blockers, scheduler};
use crate::config::Config;
use crate::context::Context;
use crate::git::{Branch, Commit, Oid};
use crate::outcome::Exit;
use crate::ui;

/// One line of what git gives the hook.
#[derive(Debug, PartialEq, Eq)]
struct Update<'a> {
    /// The full name of the ref on the remote.
    name: &'a str,
    /// Null for a deletion.
    new: Oid,
    /// Null for a new ref.
    old: Oid,
}

impl<'a> Update<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        // The local name comes first, and may hold spaces, as `main@{1 day ago}` does.
        let mut words = line.rsplit(' ');
        let (old, name) = (words.next()?.parse().ok()?, words.next()?);
        Some(Self { name, new: words.next()?.parse().ok()?, old })
    }

    fn branch(&self) -> Option<&'a str> {
        self.name.strip_prefix("refs/heads/")
    }
}

/// `remote` is its name or URL, and `input` is what git gave the hook to read.
pub fn pre_push(cx: &Context, remote: Option<&str>, input: &str) -> Result<Exit> {
    let updates: Vec<Update<'_>> = input.lines().filter_map(Update::parse).collect();
    let known = held_by_remote(cx, remote, &updates)?;
    let pushed = || updates.iter().filter(|it| !it.new.is_null());
    // All reviews come first, since they are quick and one refusal stops the whole push.
    let mut reviewed = HashMap::new();
    for update in pushed() {
        let source = policy_source(cx, update)?;
        let key = (cx.repo.resolve(&format!("{}^{{}}", update.new))?, source.clone());
        if let Entry::Vacant(slot) = reviewed.entry(key) {
            slot.insert(review(cx, update, source.as_ref(), &known)?);
        }
    }
    let mut exit = reviewed.into_values().max().unwrap_or(Exit::Passed);
    if exit != Exit::Passed {
        ui::note("not pushed: the review blocks it");
        return Ok(exit);
    }
    for update in pushed() {
        if let (Some(branch), Some(source)) = (update.branch(), policy_source(cx, update)?) {
            exit = exit.max(gate(cx, update, branch, &source)?);
        }
    }
    if exit != Exit::Passed {
        ui::note("not pushed: the branch has gates, and they did not pass");
    }
    Ok(exit)
}

/// The branches that a push creates or moves, each with its new tip and the remote's old one.
pub fn branches(input: &str) -> Vec<(Branch, Oid)> {
    let updates = input.lines().filter_map(Update::parse).filter(|it| !it.new.is_null());
    let pushed = |it: Update<'_>| Some((Branch { name: it.branch()?.into(), tip: it.new }, it.old));
    updates.filter_map(pushed).collect()
}

/// The tips that the remote has. What it has just said of a branch overrules the tracking branch.
fn held_by_remote(cx: &Context, remote: Option<&str>, updates: &[Update<'_>]) -> Result<Vec<Oid>> {
    let mut known: Vec<Oid> =
        updates.iter().map(|it| it.old.clone()).filter(|it| !it.is_null()).collect();
    for Branch { name, tip } in
        remote.map(|it| cx.repo.remote_branches(it)).transpose()?.unwrap_or_default()
    {
        let now = updates.iter().find(|it| it.branch() == Some(&name)).map(|it| &it.old);
        // A tip that this clone has not fetched says nothing either way.
        let is_lost =
            |now: &Oid| now.is_null() || cx.repo.is_ancestor(&tip, now).is_ok_and(|it| !it);
        if !now.is_some_and(is_lost) {
            known.push(tip);
        }
    }
    Ok(known)
}

/// The commit whose policy judges an update. `None` for a tag of something else than a commit.
///
/// A branch's own tip has landed, and brings its policy. Anything else, as in `topic:main`, comes
/// to a target without a merge, and meets the target's.
fn policy_source(cx: &Context, update: &Update<'_>) -> Result<Option<Oid>> {
    let commit =
        |id: &Oid| Ok::<_, anyhow::Error>(cx.repo.find_commit(id.as_str())?.map(|it| it.id));
    let Some(branch) = update.branch() else { return commit(&update.new) };
    let local = cx.repo.branch_tip(branch)?;
    if local.as_ref() == Some(&update.new) {
        return Ok(local);
    }
    Ok(commit(&update.old)?.or(local).or(commit(&update.new)?))
}

fn review(cx: &Context, update: &Update<'_>, source: Option<&Oid>, known: &[Oid]) -> Result<Exit> {
    let name = update.branch().unwrap_or(update.name);
    let report = if let Some(commit) = cx.repo.find_commit(update.new.as_str())? {
        blockers::of_push(cx, &config_for(cx, source.unwrap_or(&commit.id)), &commit, known)?
    } else if let Some(tree) = cx.repo.resolve(&format!("{}^{{tree}}", update.new))? {
        blockers::of_tree(cx, &tree)?
    } else {
        ui::warn(&format!("{name} was not reviewed: it names a blob, which has no path"));
        return Ok(Exit::Passed);
    };
    Ok(show_blockers(&format!("the push of {name}"), &report))
}

/// An old tag may have a config that this version cannot read, and must still be reviewed.
fn config_for(cx: &Context, source: &Oid) -> Config {
    let config = policy::review_config(cx, source);
    if let Err(error) = config.check() {
        ui::warn_of("the config has an error, so only its valid keys apply", &error);
    }
    config
}

fn gate(cx: &Context, update: &Update<'_>, branch: &str, source: &Oid) -> Result<Exit> {
    let pushed: Commit = cx.repo.commit(update.new.as_str())?;
    let policy = Policy::for_arrival(cx, source, branch)?;
    let local = scheduler::current(cx, branch)?;
    if policy.gates.is_empty() {
        return Ok(Exit::Passed);
    }
    let landed = local.as_ref().filter(|it| it.tip == pushed.id);
    let base = match landed {
        Some(gate) => gate.base.clone(),
        None => cx.repo.find_commit(update.old.as_str())?.map(|it| it.id),
    };
    let subject = Subject::commit(&pushed, base);
    approval::remember(cx, &policy);
    let report =
        Evaluation { cx, policy: &policy, subject: &subject, requester: Requester::Merge }.run()?;
    show(&report);
    if landed.is_some() && policy::is_watched(&policy.config, branch) {
        verdicts::conclude_tip(cx, &report, Route::Push)?;
    } else {
        let onto = local.as_ref().map_or(&pushed.id, |it| &it.tip);
        verdicts::conclude_arrival(cx, &report, onto, Route::Push)?;
    }
    Ok(report.exit())
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn an_update_is_read_whatever_its_local_name(local in "[ -~]+", name in "[!-~]+") {
            let (new, none) = ("a".repeat(40), "0".repeat(40));
            let line = format!("{local} {new} refs/heads/{name} {none}");
            let update = Update::parse(&line).unwrap();
            assert_eq!((update.branch(), update.new.as_str()), (Some(&*name), &*new));
            let line = format!("{local} {new} refs/tags/{name} {none}");
            assert_eq!(Update::parse(&line).unwrap().branch(), None);
        }
    }
}
