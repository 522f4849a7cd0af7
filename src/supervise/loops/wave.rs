//! The work stage: an agent for each item of the turn, each in a checkout of its own.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Result, ensure};

use super::document::title;
use super::session::Session;
use super::state::{Attempt, Stage};
use super::workspace::{self, LoopWorkspace};
use super::{prompt, start};
use crate::config::gates::Checkout as Settings;
use crate::config::model::Agent;
use crate::git::{Checkout, Oid, Repo, Side};
use crate::llm::Sendable;
use crate::llm::agent::{self, Assignment, Turn};
use crate::model_review::Privacy;
use crate::outcome::problem;
use crate::{process, secrets, text};

/// What the agents of one iteration share.
struct Team<'a> {
    repo: &'a Repo,
    agent: &'a Agent,
    settings: Settings,
    logs: PathBuf,
    name: String,
    iteration: String,
    base: Oid,
    tip: Oid,
    budget_each: Option<f64>,
}

struct Job {
    item: String,
    prompt: Sendable,
    message: String,
    folder: PathBuf,
    log: PathBuf,
}

impl Session<'_> {
    pub fn work(&mut self) -> Result<()> {
        let cx = self.cx;
        let jobs = self.jobs()?;
        let names: Vec<&str> = jobs.iter().map(|job| &*job.item).collect();
        self.step(&format!(
            "the agent is working on the {} {}",
            if names.len() == 1 { "item" } else { "items" },
            names.iter().map(|it| format!("\"{it}\"")).collect::<Vec<_>>().join(", ")
        ))?;
        let agents = f64::from(u32::try_from(jobs.len().max(1))?);
        let team = Team {
            repo: &cx.repo,
            agent: start::agent(cx)?,
            // Through a link, the agent would write in the user's work tree.
            settings: Settings { link: Vec::new(), ..cx.config()?.checkout.clone() },
            logs: workspace::logs(cx),
            name: self.state.name.clone(),
            iteration: self.state.progress.iterations.to_string(),
            base: self.state.base.clone(),
            tip: self.state.tip.clone(),
            budget_each: self.state.dollars_left(self.contract()).map(|left| left / agents),
        };
        let (sender, receiver) = mpsc::channel();
        let results: Vec<Result<()>> = std::thread::scope(|scope| {
            for job in &jobs {
                let (team, sender) = (&team, sender.clone());
                scope.spawn(move || drop(sender.send(team.attempt(job))));
            }
            drop(sender);
            receiver.iter().map(|done| done.and_then(|it| self.record(&it.0, it.1))).collect()
        });
        results.into_iter().collect::<Result<()>>()?;
        self.state.progress.stage = Stage::Merge;
        Ok(())
    }

    /// The items of this iteration that have no saved attempt.
    fn jobs(&self) -> Result<Vec<Job>> {
        let (name, progress) = (&self.state.name, &self.state.progress);
        let (privacy, mut jobs) = (Privacy::of(self.cx)?, Vec::new());
        for (slot, item) in (1..).zip(&progress.iteration.items) {
            let is_new = progress.iteration.attempts.iter().all(|it| it.item != *item);
            let Some(tracked) = progress.items.get(item).filter(|_| is_new) else { continue };
            let subject = secrets::redact(&title(&tracked.item.action)).into_owned();
            let (subject, number) = (text::shorten(&subject, 72), progress.iterations);
            jobs.push(Job {
                item: item.clone(),
                prompt: prompt::for_item(self.state, self.document, tracked, &privacy),
                message: format!(
                    "{subject}\n\nIteration {number} of the loop {name}, item {item}.\n"
                ),
                folder: self.folder(&format!("work-{slot}"))?,
                log: self.cx.logs().join(format!("loops/{name}/{number}-{slot}.log")),
            });
        }
        Ok(jobs)
    }

    /// Saved at once, so that a crash costs only the turns that were under way.
    fn record(&mut self, turn: &Turn, attempt: Result<Attempt>) -> Result<()> {
        let journal = self.cx.journal()?;
        self.state.progress.cost_usd += turn.usage.cost_usd.unwrap_or(0.0).max(0.0);
        let kept = attempt.map(|attempt| {
            self.state.progress.hear(&attempt.item, &turn.last_words);
            self.state.progress.iteration.attempts.push(attempt);
        });
        journal.atomically(|| turn.record(journal).and_then(|()| self.state.save(self.cx)))?;
        kept
    }
}

impl Team<'_> {
    fn attempt(&self, job: &Job) -> Result<(Turn, Result<Attempt>)> {
        let workspace = LoopWorkspace::prepare(
            self.repo,
            &self.settings,
            &job.folder,
            &self.tip,
            &self.base,
            &self.logs,
        )?;
        // Read before the agent can add to it: these patterns hold what the setup installed.
        let excluded = Checkout::new(self.repo, &job.folder).private_file("info/exclude");
        let excluded = String::from_utf8_lossy(&std::fs::read(excluded)?).into_owned();
        let inherited = workspace.variables.iter();
        let inherited = inherited.filter_map(|(name, it)| name.to_str().zip(it.as_ref()?.to_str()));
        let own = [
            ("JARVIS_LOOP", &*self.name),
            ("JARVIS_ITEM", &job.item),
            ("JARVIS_ITERATION", &self.iteration),
        ];
        let assignment = Assignment {
            prompt: &job.prompt,
            folder: &job.folder,
            log: &job.log,
            budget_usd: self.budget_each,
            variables: &inherited.chain(own).collect::<Vec<_>>(),
            cancelled: &|| false,
        };
        let turn = agent::run(&self.agent_for(&job.folder), &assignment)?;
        let attempt = self.collect(job, &turn, &excluded);
        Ok((turn, attempt))
    }

    /// A script such as `./my-agent` need not be committed: the work tree's own is then used.
    fn agent_for(&self, folder: &Path) -> Agent {
        let (mut agent, root) = (self.agent.clone(), self.repo.root());
        if let Some(line) = &mut agent.run
            && let Some(script) = line.split_whitespace().take(2).find(|it| it.starts_with("./"))
            && !folder.join(script).exists()
            && root.join(script).is_file()
        {
            *line =
                line.replacen(script, &text::shell_quote(&root.join(script).to_string_lossy()), 1);
        }
        agent
    }

    /// What the agent left in its folder, however its turn ended.
    fn collect(&self, job: &Job, turn: &Turn, excluded: &str) -> Result<Attempt> {
        ensure!(!process::interrupted(), "it was interrupted");
        let last_line = turn.last_words.lines().last().unwrap_or_default();
        let mut attempt = Attempt {
            item: job.item.clone(),
            commit: None,
            paths: Vec::new(),
            failure: turn.failure.clone(),
            question: last_line.strip_prefix("QUESTION:").map(|it| it.trim().to_owned()),
        };
        match self.repo.capture(&job.folder, &self.tip, excluded) {
            Ok(tree) => {
                for delta in self.repo.deltas(&self.tip, &Side::Tree(tree.clone()))? {
                    attempt.paths.push(delta.path().to_owned());
                }
                if !attempt.paths.is_empty() {
                    attempt.commit = Some(self.repo.commit_on(&self.tip, &tree, &job.message)?);
                }
            }
            Err(error) => attempt.failure = Some(format!("its files cannot be read: {error:#}")),
        }
        if turn.limited && attempt.commit.is_none() {
            return Err(problem(
                "the agent's usage limit is reached",
                "continue once it has reset",
            ));
        }
        Ok(attempt)
    }
}
