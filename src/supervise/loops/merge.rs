//! The merge stage: the agents' work is combined, and reaches the branch only past the fence.

use anyhow::Result;
use serde_json::json;

use super::decide::Halt;
use super::fence::{self, Crossing, Terms};
use super::session::Session;
use super::state::{Logged, Ruling, Stage, Stop};
use super::{branch, material};
use crate::git::{Combined, Oid};
use crate::journal::events::Status;
use crate::model_review::WholeDiff;

/// The most of a conflicting attempt that its successor is shown, in tokens.
const PATCH_LIMIT: usize = 7000;
/// The most crossings that the question spells out. The report has them all.
const MOST_NAMED: usize = 3;

struct Conflict {
    item: String,
    commit: Oid,
    paths: Vec<String>,
}

impl Session<'_> {
    pub fn merge(&mut self) -> Result<Option<Stop>> {
        self.step("checking the fence")?;
        let (candidate, conflicts) = self.combine()?;
        let mut crossings = self.crossings_in_the_diff(&candidate)?;
        // The commands wait for a clean diff, since the diff may have rewritten them.
        if crossings.is_empty() && self.contract().must_not.iter().any(|it| it.run.is_some()) {
            let site = self.site(&candidate)?;
            crossings = site.must_not(self.contract(), &mut self.state.course.evidence)?;
            crossings.retain(|crossing| !self.is_allowed(crossing));
        }
        self.state.course.fence.retain(|logged| logged.ruling != Ruling::Waiting);
        if !crossings.is_empty() {
            branch::hold(&self.cx.repo, &self.state.name, Some(&candidate))?;
            return self.stop_at(crossings).map(Some);
        }
        branch::hold(&self.cx.repo, &self.state.name, None)?;
        for conflict in conflicts {
            self.replace(&conflict)?;
        }
        (self.state.tip, self.state.course.stage) = (candidate, Stage::Verify);
        Ok(None)
    }

    /// One commit for each attempt, in the order of the items, and the attempts that did not fit.
    fn combine(&self) -> Result<(Oid, Vec<Conflict>)> {
        let (repo, iteration) = (&self.cx.repo, &self.state.course.iteration);
        let (mut candidate, mut conflicts) = (self.state.tip.clone(), Vec::new());
        for item in &iteration.items {
            let attempt = iteration.attempts.iter().find(|it| it.item == *item);
            let Some(commit) = attempt.and_then(|it| it.commit.clone()) else { continue };
            // Nothing but the held ref keeps an attempt, and git prunes what is weeks old.
            let Some(found) = repo.find_commit(commit.as_str())? else { continue };
            if candidate == self.state.tip {
                candidate = commit;
                continue;
            }
            match repo.combine(&candidate, &commit)? {
                Combined::Tree(tree) => {
                    candidate = repo.commit_on(&candidate, &tree, &found.message)?;
                }
                Combined::Conflict(paths) => {
                    conflicts.push(Conflict { item: item.clone(), commit, paths });
                }
            }
        }
        Ok((candidate, conflicts))
    }

    /// The diff from the loop's start is read, so that nothing slips through in small steps.
    fn crossings_in_the_diff(&self, candidate: &Oid) -> Result<Vec<Crossing>> {
        let (repo, state, config) = (&self.cx.repo, &*self.state, self.cx.config()?);
        let gates = config.gates.values().map(crate::config::gates::Gate::line);
        let agent = config.agent.as_ref().and_then(|agent| agent.run.clone());
        let configured: Vec<String> = gates.chain(agent).collect();
        let terms = Terms {
            contract: self.contract(),
            contract_path: &state.contract_path,
            task: &self.words_of_the_person(),
            configured: &configured,
        };
        let mut found = fence::crossings(&material::change(repo, &state.base, candidate)?, &terms);
        for attempt in &state.course.iteration.attempts {
            let item = state.course.items.get(&attempt.item).map(|tracked| &tracked.item);
            if let (Some(commit), Some(item)) = (&attempt.commit, item)
                && !item.scope.is_empty()
                && repo.resolve(commit.as_str())?.is_some()
            {
                let change = material::change(repo, &state.tip, commit)?;
                found.extend(fence::outside_scope(&change, &item.name, &item.scope));
            }
        }
        found.retain(|crossing| !self.is_allowed(crossing));
        Ok(found)
    }

    /// What a person wrote or approved. The words of a model or an agent name nothing.
    fn words_of_the_person(&self) -> String {
        let listed = self.contract().item.iter().filter(|_| self.state.assigned.is_none());
        listed.fold(self.state.whole_task(), |words, item| format!("{words}\n{}", item.action))
    }

    fn is_allowed(&self, crossing: &Crossing) -> bool {
        let mut allowed = self.state.course.fence.iter().filter(|it| it.ruling == Ruling::Allowed);
        allowed.any(|logged| logged.crossing.id == crossing.id)
    }

    fn stop_at(&mut self, crossings: Vec<Crossing>) -> Result<Stop> {
        let details = json!({"loop": self.state.name, "crossings": crossings.len()});
        self.cx.journal()?.record("LOOP_FENCE", Status::Warn, &details)?;
        let named = crossings.iter().take(MOST_NAMED).map(|it| format!("{}: {}", it.found, it.why));
        let rest = crossings.len().checked_sub(MOST_NAMED).filter(|rest| *rest > 0);
        let named: Vec<String> = named.chain(rest.map(|it| format!("and {it} more"))).collect();
        let course = &mut self.state.course;
        let (iteration, ruling) = (course.iterations, Ruling::Waiting);
        course.fence.extend(crossings.into_iter().map(|crossing| Logged {
            iteration,
            ruling,
            crossing,
        }));
        let message = format!("iteration {iteration} crosses the fence: {}", named.join("; "));
        Ok(Stop { halt: Halt::Fence, message })
    }

    fn replace(&mut self, Conflict { item, commit, paths }: &Conflict) -> Result<()> {
        let change = material::change(&self.cx.repo, &self.state.tip, commit)?;
        let patch = WholeDiff::of(self.cx, &change)?.start(PATCH_LIMIT);
        let paths = paths.join(", ");
        let account = format!(
            "An earlier attempt at this had a merge conflict with another item's work, in {paths}. \
             Do it again on top of that work, and keep what both intend.\n\n\
             The earlier attempt follows. {}",
            patch.as_str()
        );
        let course = &mut self.state.course;
        course.iteration.attempts.retain(|attempt| attempt.item != *item);
        if let Some(new) = course.items.replace_after_conflict(item, &account) {
            course
                .tell(&format!("The work on {item} had a conflict in {paths}, and became {new}."));
        }
        Ok(())
    }
}
