//! The timer's tick: it takes the lock, does each duty that is due, and notes when the next one is.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::cadence::Step;
use super::{commits, due, notices, reconcile, watch, worker};
use crate::clock::{self, Span, Timestamp};
use crate::config::watch::{Strength, format_arguments};
use crate::context::{Context, store_in};
use crate::files::Lock;
use crate::finding::Finding;
use crate::git::Layout;
use crate::journal::events::Status;
use crate::journal::queue::{Lane, Progress};
use crate::outcome::{self, Exit};
use crate::review::{ledger, plan};
use crate::state::State;
use crate::ui::{self, DIM, Page, Ui, View, WARN, frame};
use crate::watch_status::{self, STOPPED, WatchStatus};
use crate::{monitor, notes, process, supervise};

/// The longest that ticks go without looking at everything.
const LONGEST_QUIET: Span = Span::hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    NotDue,
    Idle,
    Reviewed,
    Deferred,
    Paused,
    Busy,
}

/// What a tick did. The times are those of the work tree that it was started in.
#[derive(Debug, Serialize)]
pub struct Ticked {
    pub action: Action,
    /// Only the new ones.
    findings: Vec<Finding>,
    /// In seconds.
    interval: u64,
    next_wake: Timestamp,
    strength: Strength,
    /// The risk paths that changed.
    risk: Vec<String>,
    remarks: Vec<String>,
    /// The duties that failed.
    errors: Vec<String>,
}

impl Ticked {
    fn new(action: Action, state: &State) -> Self {
        let (findings, risk, remarks, errors) = Default::default();
        let (interval, next_wake, strength) = Default::default();
        let mut ticked =
            Self { action, findings, interval, next_wake, strength, risk, remarks, errors };
        ticked.read_times(state);
        ticked
    }

    fn read_times(&mut self, state: &State) {
        if let Some(status) = WatchStatus::read(state) {
            (self.interval, self.next_wake, self.strength) =
                (status.interval.as_secs(), status.next_wake, status.strength);
        }
    }

    pub fn exit(&self) -> Exit {
        if self.errors.is_empty() { Exit::Passed } else { Exit::Undecided }
    }

    /// One failing duty does not keep the others from their turn.
    fn attempt<T>(&mut self, duty: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if crate::journal::is_damage(&error) => Err(error),
            Err(error) => {
                self.errors.push(format!("{duty}: {}", outcome::in_one_line(&error)));
                Ok(None)
            }
            Ok(value) => Ok(Some(value)),
        }
    }
}

/// The answer of a tick that has nothing due, found without git or the journal.
pub fn nothing_due() -> Option<Ticked> {
    let layout = Layout::guess(Path::new("."))?;
    let state = State::peek(&layout);
    let is_waiting = WatchStatus::read(&state).is_some_and(|status| !status.is_due(clock::now()));
    let is_quiet =
        is_waiting && !state.exists(STOPPED) && due::is_quiet(&layout.root, &layout.common_dir);
    is_quiet.then(|| {
        watch_status::note_tick(&store_in(&layout.common_dir));
        Ticked::new(Action::NotDue, &state)
    })
}

/// `arguments` are `key=value` settings, which are saved for the ticks that follow.
pub fn run(cx: &Context, ui: Ui, arguments: &[String]) -> Result<Ticked> {
    cx.repo.work_tree()?;
    save_arguments(cx, ui, arguments)?;
    let Some(_lock) = Lock::try_take(&cx.lock_file("tick"))? else {
        return Ok(Ticked::new(Action::Busy, cx.state()?));
    };
    let journal = cx.journal()?;
    let stamp = due::stamp(cx.repo.root(), cx.repo.common_dir());
    watch_status::note_tick(&cx.store());
    process::end_orphans();
    let mut ticked = Ticked::new(Action::NotDue, cx.state()?);
    ticked.attempt("config", cx.config())?;
    notices::check_config(cx)?;

    let mut wakes = vec![clock::now() + LONGEST_QUIET];
    if let Some(pause) = journal.pause()?.filter(|pause| !pause.presenter) {
        ticked.action = Action::Paused;
        ticked.next_wake = pause.until.unwrap_or(ticked.next_wake);
        wakes.push(clock::now());
    } else {
        wakes.extend(watch_all(cx, &mut ticked)?);
        ticked.read_times(cx.state()?);
    }
    wakes.extend(other_duties(cx, &mut ticked)?);
    for error in &ticked.errors {
        journal.record("TICK_FAILED", Status::Error, &json!({ "error": error }))?;
    }
    // Under the timer nobody reads this output, so the findings keep for the next hook or status.
    if std::io::stdout().is_terminal() {
        ledger::mark_shown(journal, &ticked.findings)?;
        notices::show_unapproved(cx)?;
    }
    worker::start_idle_lanes(cx)?;
    // One write, so that nothing can be queued between reading the queue and promising quiet.
    journal.atomically(|| {
        wakes.extend(journal.queue()?.iter().map(|item| item.not_before));
        due::write(cx.repo.common_dir(), &stamp, wakes.iter().copied().min().unwrap_or_default())
    })?;
    journal.tidy();
    Ok(ticked)
}

fn save_arguments(cx: &Context, ui: Ui, arguments: &[String]) -> Result<()> {
    let (state, line) = (cx.state()?, format_arguments(arguments));
    if arguments.is_empty() || state.read("args").ok().flatten().as_ref() == Some(&line) {
        return Ok(());
    }
    state.write("args", &line)?;
    let source = arguments.iter().find_map(|it| it.strip_prefix("plan="));
    match source.filter(|source| *source != "off" && plan::progress(state).is_none()) {
        Some(source) if ui.yes || ui.is_interactive() => {
            plan::adopt(cx, ui, source)
                .unwrap_or_else(|error| ui::warn_of("no plan was saved", &error));
        }
        Some(_) => ui::note("a plan needs your approval: run `jarvis plan SOURCE` in a terminal"),
        None => {}
    }
    Ok(())
}

/// Checks each work tree that is due, and returns when each is due next.
fn watch_all(cx: &Context, ticked: &mut Ticked) -> Result<Vec<Timestamp>> {
    let settings = cx.watch_settings()?;
    let here_due = watch::is_due(cx, &settings)?;
    // git's slowest answer is asked for first, and comes while the refs are being compared.
    let repo = cx.repo.clone();
    let mut status = here_due.then(|| std::thread::spawn(move || repo.status()));
    // Gates and deploys are queued at once. Reviews keep to the watch's cadence.
    let worktrees = match ticked.attempt("refs", reconcile::reconcile(cx, LONGEST_QUIET))? {
        Some(worktrees) => worktrees,
        None => cx.repo.worktrees()?,
    };
    let mut after_commits = None;
    let mut wakes = Vec::new();
    for worktree in &worktrees {
        let is_here = worktree.id == cx.repo.worktree_id();
        let other = if is_here { None } else { ticked.attempt("watch", cx.at(&worktree.root))? };
        let Some(there) = other.as_ref().or(is_here.then_some(cx)) else { continue };
        // A linked work tree with no arguments of its own follows the one that the timer runs in.
        let has_own = !is_here && there.state().is_ok_and(|state| state.exists("args"));
        let settings = if has_own { there.watch_settings()? } else { settings.clone() };
        if if is_here { here_due } else { watch::is_due(there, &settings).unwrap_or(true) } {
            if after_commits.is_none() {
                after_commits = Some(review_commits(cx, ticked)?);
                settings.warnings.iter().for_each(|warning| ui::warn(warning));
            }
            let asked = status.take_if(|_| is_here).and_then(|asked| asked.join().ok());
            let checked = asked.unwrap_or_else(|| there.repo.status()).and_then(|status| {
                let checked = watch::check(there, &settings, &status, after_commits == Some(true))?;
                monitor::after_watch(there, &status)
                    .unwrap_or_else(|error| ui::warn_of("nothing was collected", &error));
                Ok(checked)
            });
            match ticked.attempt("watch", checked)? {
                Some(checked) => ticked.absorb(checked, is_here),
                // Collecting raises the alert for a repository that git cannot read.
                None => drop(monitor::collect_now(there, monitor::collect::Reuse::Probes)),
            }
        }
        wakes.push(
            there.state().ok().and_then(WatchStatus::read).map_or(clock::now(), |it| it.next_wake),
        );
    }
    Ok(wakes)
}

/// Reviews the commits that are owed, and says whether there were any.
fn review_commits(cx: &Context, ticked: &mut Ticked) -> Result<bool> {
    let journal = cx.journal()?;
    let mut reviewed = false;
    if journal.queue()?.iter().any(|item| item.lane == Lane::Review) {
        let _lane = worker::take_lane(cx, Lane::Review)?;
        journal.hurry(Lane::Review)?;
        worker::drain(cx, Lane::Review, |item| {
            if let Some(findings) = commits::review(&worker::context_for(cx, item)?, item)? {
                ticked.findings.extend(findings);
                reviewed = true;
            }
            Ok(Progress::Done)
        })?;
    }
    ticked.remarks.extend(notices::take_left(journal)?);
    if reviewed {
        ticked.action = Action::Reviewed;
    }
    Ok(reviewed)
}

/// What belongs to the repository as a whole is done in its first work tree, whoever ticks.
fn other_duties(cx: &Context, ticked: &mut Ticked) -> Result<Vec<Timestamp>> {
    type Duty = fn(&Context) -> Result<Option<Timestamp>>;
    const DUTIES: [(&str, Duty); 3] =
        [("notes", notes::duty), ("jobs", supervise::proactive::duty), ("monitor", monitor::duty)];
    let is_linked = cx.repo.git_dir() != cx.repo.common_dir();
    let first = if is_linked {
        cx.repo.worktrees()?.first().map(|it| cx.at(&it.root)).transpose()?
    } else {
        None
    };
    let first = first.as_ref().unwrap_or(cx);
    let mut wakes = Vec::new();
    for (name, duty) in DUTIES.into_iter().filter(|_| first.config().is_ok()) {
        wakes.extend(ticked.attempt(name, duty(first))?.unwrap_or(Some(clock::now())));
    }
    Ok(wakes)
}

impl Ticked {
    fn absorb(&mut self, checked: watch::Checked, is_here: bool) {
        let action = match checked.step {
            Step::Review => Action::Reviewed,
            Step::Defer if is_here => Action::Deferred,
            Step::Defer | Step::Idle => Action::Idle,
        };
        self.action = self.action.max(action);
        self.findings.extend(checked.findings);
        self.risk.extend(checked.risk);
        self.remarks.extend(checked.remarks);
    }
}

impl View for Ticked {
    fn render(&self, page: &mut Page) {
        frame::findings(page, "new since the last check", &self.findings);
        if !self.risk.is_empty() {
            page.styled(WARN, format!("jarvis: risk paths changed: {}", self.risk.join(", ")));
        }
        for remark in &self.remarks {
            page.styled(DIM, remark);
        }
        for error in &self.errors {
            page.styled(WARN, format!("jarvis: {error}"));
        }
        let next = self.next_wake.local().format("%H:%M:%S");
        let when = format!(
            "next check {next} ({}, strength {})",
            Span::seconds(self.interval),
            self.strength.name()
        );
        let line = match self.action {
            Action::Busy => "busy: another tick is at work".to_owned(),
            Action::Paused => "paused; `jarvis resume` ends it".to_owned(),
            Action::NotDue => format!("not due · {when}"),
            Action::Idle => format!("nothing new · {when}"),
            Action::Deferred => format!("deferred while you edit · {when}"),
            Action::Reviewed => format!("reviewed · {when}"),
        };
        page.styled(DIM, format!("jarvis: {line}"));
    }
}
