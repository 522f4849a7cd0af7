//! `jarvis status`, which is also bare `jarvis`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Launch;
use super::everywhere::{self, Repositories, Summary};
use crate::context::{Context, store_in};
use crate::finding::Finding;
use crate::git::Layout;
use crate::journal::Journal;
use crate::monitor::cached_state::{CachedState, Source};
use crate::monitor::collect::Collected;
use crate::monitor::findings;
use crate::monitor::heartbeat::Watch;
use crate::monitor::setup::Setup;
use crate::monitor::topics::Topic;
use crate::outcome::Exit;
use crate::plan;
use crate::review::remarks;
use crate::state::State;
use crate::ui::{self, DIM, PLAIN, Page, Ui, View, WARN, frame};

#[derive(clap::Args)]
pub struct Args {
    /// One line for each repository that jarvis looks after, the ones that need you first
    #[arg(long)]
    all: bool,
    /// This repository's share of --all
    #[arg(long, hide = true, conflicts_with = "all")]
    summary: bool,
    #[arg(skip)]
    is_bare: bool,
}

impl Args {
    /// For `jarvis` with no command.
    pub fn bare() -> Self {
        Self { all: false, summary: false, is_bare: true }
    }
}

pub fn run(launch: &Launch, ui: Ui, Args { all, summary, is_bare }: Args) -> Result<Exit> {
    if all || (is_bare && everywhere::is_meant(ui)) {
        return ui.show(&Repositories::ask(launch)?).map(|()| Exit::Passed);
    } else if summary {
        return ui::print_json(&Summary::of(launch.context()?)?).map(|()| Exit::Passed);
    }
    let brief = match launch.context() {
        Ok(cx) => Brief::of(cx)?,
        Err(error) => Brief::without_git(&error).ok_or(error)?,
    };
    ui.show(&brief)?;
    Ok(Exit::Passed)
}

#[derive(Serialize)]
struct Brief {
    #[serde(flatten)]
    cached_state: CachedState,
    /// The parts that are unknown, and why.
    missing: Vec<String>,
    setup: Setup,
    watch: Watch,
    plan: Option<Plan>,
    /// What the background found, and nobody had seen.
    new_findings: Vec<Finding>,
    /// What else it said, such as that a risk path changed.
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct Plan {
    done: usize,
    total: usize,
    /// The ticked items that the code did not back when the model last read it.
    unbacked: Vec<plan::assessment::Suggestion>,
}

impl Brief {
    fn new(cached_state: CachedState, state: &State, cx: Option<&Context>) -> Self {
        Self {
            missing: cached_state.state.gaps(),
            cached_state,
            setup: cx.map(Setup::read).unwrap_or_default(),
            watch: Watch::read(state, cx),
            plan: plan::progress(state).map(|(done, total)| Plan {
                done,
                total,
                unbacked: Vec::new(),
            }),
            new_findings: Vec::new(),
            remarks: Vec::new(),
        }
    }

    fn of(cx: &Context) -> Result<Self> {
        crate::setup::listing::renew(cx);
        let news = cx.journal().ok().map(|_| findings::news(cx));
        let new_findings = news.transpose().unwrap_or_else(|error| {
            ui::warn_of("the open findings were not checked again", &error);
            None
        });
        let mut brief = Self::new(CachedState::take(cx), cx.state()?, Some(cx));
        if let Some(shown) = &mut brief.plan {
            match plan::unbacked(cx) {
                Ok(items) => shown.unbacked = items,
                Err(error) => ui::warn_of("the plan's ticks were not checked", &error),
            }
        }
        if let (Ok(journal), Some(alerts)) =
            (cx.journal(), brief.cached_state.state.recorded.alerts.known())
        {
            // At worst, the next hook shows them again.
            let _ = journal.mark_alerts_shown(alerts);
        }
        // Remarks that cannot be taken now stay for the next hook.
        let remarks = remarks::take(cx, crate::plan::exists).unwrap_or_default();
        Ok(Self { new_findings: new_findings.unwrap_or_default(), remarks, ..brief })
    }

    /// The stored state, for when git itself cannot open the repository.
    fn without_git(error: &anyhow::Error) -> Option<Self> {
        let layout = Layout::guess(Path::new("."))?;
        let (state, store) = (State::peek(&layout), store_in(&layout.common_dir));
        let mut stored = Collected::load(&state).filter(|_| Journal::exists(&store))?;
        stored.recorded.alerts = Journal::open(&store).and_then(|it| it.alerts()).into();
        Some(Self::new(CachedState::of_old(stored, error), &state, None))
    }
}

impl View for Brief {
    fn render(&self, page: &mut Page) {
        let CachedState { source, problem, state } = &self.cached_state;
        frame::findings(page, "found in the background", &self.new_findings);
        for remark in &self.remarks {
            page.line(remark);
        }
        let alerts = state.recorded.alerts.known().into_iter().flatten();
        let urgent: Vec<_> = alerts.filter(|alert| alert.priority.is_urgent()).collect();
        for alert in &urgent {
            frame::alert(page, alert);
        }
        if !urgent.is_empty() || !self.new_findings.is_empty() || !self.remarks.is_empty() {
            page.line("");
        }
        let line = |topic: &Topic| Some((topic.name(), topic.line(state)?));
        let mut rows: Vec<_> = Topic::ALL.iter().filter_map(line).collect();
        let plan = self.plan.as_ref().map(|it| (PLAIN, format!("{}/{} done", it.done, it.total)));
        let doubts = self.plan.iter().flat_map(|it| &it.unbacked).map(|it| {
            (String::new(), (WARN, format!("item {} ({}): {}", it.number, it.item, it.why)))
        });
        let own = plan.map(|plan| ("plan".to_owned(), plan)).into_iter().chain(doubts);
        let before_alerts = rows.len().saturating_sub(1);
        let own = own.chain(self.setup.rows()).chain([("watch".into(), self.watch.line())]);
        rows.splice(before_alerts..before_alerts, own);
        let (problem, then) = (problem.as_deref().unwrap_or_default(), state.complete_at.ago());
        let caveat = match source {
            Source::Fresh | Source::Collected => None,
            Source::Cached => {
                Some(("cached", format!("collected {then}; it fails now: {problem}")))
            }
            Source::Stale => Some(("stale", format!("collected {then}; it fails now: {problem}"))),
            Source::Direct if self.missing.iter().any(|gap| gap.ends_with(problem)) => None,
            Source::Direct => Some(("missing", format!("the stored state: {problem}"))),
        };
        let gaps = self.missing.iter().map(|gap| ("missing", gap.clone()));
        // A broken config is spelled out once, in its own line.
        let brief = |text: String| match &self.setup.config_error {
            Some(error) => text.replace(error, "the config is broken"),
            None => text,
        };
        rows.extend(
            caveat.into_iter().chain(gaps).map(|(label, it)| (label.into(), (WARN, brief(it)))),
        );
        page.table(rows.into_iter().map(|(label, line)| [(DIM, label), line]));
    }
}
