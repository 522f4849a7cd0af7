//! The timer's tick: it takes the lock, does each step that is due, and notes when the next one is.

mod report;
mod round;

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

pub use report::{Action, Ticked};

use self::round::Round;
use super::{due, notices, worker};
use crate::clock::{self, Span, Timestamp};
use crate::config::watch::format_arguments;
use crate::context::{Context, store_in};
use crate::files::Lock;
use crate::git::Layout;
use crate::journal::events::{EventType, Status};
use crate::model_review::plan_draft;
use crate::plan;
use crate::review::{ledger, remarks};
use crate::state::State;
use crate::ui::{self, Ui};
use crate::watch_status::{self, STOPPED, WatchStatus};
use crate::{monitor, notes, process, repositories, supervise};

/// The longest that ticks go without looking at everything.
const LONGEST_QUIET: Span = Span::hours(1);

/// The answer of a tick that has nothing due, found without git or the journal.
pub fn nothing_due() -> Option<Ticked> {
    let layout = Layout::guess(Path::new("."))?;
    let state = State::peek(&layout);
    let is_waiting = WatchStatus::read(&state).is_some_and(|status| !status.is_due(clock::now()));
    let is_quiet =
        is_waiting && !state.exists(STOPPED) && due::is_quiet(&layout.root, &layout.common_dir);
    is_quiet.then(|| {
        watch_status::note_tick(&store_in(&layout.common_dir));
        let _ = repositories::record(&layout);
        Ticked::new(Action::NotDue, &state)
    })
}

/// `arguments` are `key=value` settings, which are saved for the ticks that follow.
pub fn run(cx: &Context, ui: Ui, arguments: &[String]) -> Result<Ticked> {
    tick(cx, ui, arguments, false)
}

/// The tick of `init`, which does not wait for the files that it has just written to settle.
pub fn first(cx: &Context, ui: Ui, arguments: &[String]) -> Result<Ticked> {
    tick(cx, ui, arguments, true)
}

fn tick(cx: &Context, ui: Ui, arguments: &[String], at_once: bool) -> Result<Ticked> {
    cx.repo.work_tree()?;
    save_arguments(cx, ui, arguments)?;
    let Some(_lock) = Lock::try_take(&cx.lock_file("tick"))? else {
        return Ok(Ticked::new(Action::Busy, cx.state()?));
    };
    let journal = cx.journal()?;
    let pause = journal.pause()?.filter(|pause| !pause.presenter);
    let round = pause.is_none().then(|| Round::begin(cx, at_once));
    let stamp = due::stamp(cx.repo.root(), cx.repo.common_dir());
    watch_status::note_tick(&cx.store());
    // A list that cannot be written is no reason to stop watching. The installers warn of it.
    let _ = repositories::record(&cx.repo.layout());
    process::end_orphans();
    let mut ticked = Ticked::new(Action::NotDue, cx.state()?);
    ticked.attempt("config", cx.config())?;
    notices::check_config(cx)?;

    let mut wakes = vec![clock::now() + LONGEST_QUIET];
    if let Some(round) = round {
        wakes.extend(round.finish(&mut ticked)?);
        ticked.read_times(cx.state()?);
    } else {
        ticked.action = Action::Paused;
        ticked.next_wake = pause.and_then(|pause| pause.until).unwrap_or(ticked.next_wake);
        wakes.push(clock::now());
    }
    wakes.extend(other_steps(cx, &mut ticked)?);
    for error in &ticked.errors {
        journal.record(EventType::TickFailed, Status::Error, &json!({ "error": error }))?;
    }
    // Under the timer nobody reads this output, so what it says keeps for the next hook or status.
    if std::io::stdout().is_terminal() {
        ledger::mark_shown(journal, &ticked.findings)?;
        remarks::mark_shown(journal, &ticked.stored)?;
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
    if arguments.is_empty() {
        return Ok(());
    }
    let (state, line) = (cx.state()?, format_arguments(arguments));
    let is_new = state.read("args").ok().flatten().as_ref() != Some(&line);
    if is_new {
        state.write("args", &line)?;
    }
    let source = arguments.iter().find_map(|it| it.strip_prefix("plan="));
    match source.filter(|source| *source != "off") {
        Some(_) if plan::progress(state).is_some() && is_new => {
            ui::note("there is a plan already: `jarvis plan SOURCE` replaces it");
        }
        Some(_) if plan::progress(state).is_some() => {}
        Some(source) if ui.yes || ui.is_interactive() => {
            plan_draft::adopt(cx, ui, source)
                .unwrap_or_else(|error| ui::warn_of("no plan was saved", &error));
        }
        Some(_) if is_new => {
            ui::note("a plan needs your approval: run `jarvis plan SOURCE` in a terminal");
        }
        _ => {}
    }
    Ok(())
}

/// What belongs to the repository as a whole is done in its first work tree, whoever ticks.
fn other_steps(cx: &Context, ticked: &mut Ticked) -> Result<Vec<Timestamp>> {
    type Step = fn(&Context) -> Result<Option<Timestamp>>;
    const STEPS: [(&str, Step); 3] = [
        ("notes", notes::on_tick),
        ("jobs", supervise::proactive::on_tick),
        ("monitor", monitor::on_tick),
    ];
    let is_linked = cx.repo.git_dir() != cx.repo.common_dir();
    let first = is_linked.then(|| cx.first_work_tree()).transpose()?;
    let first = first.as_ref().unwrap_or(cx);
    let mut wakes = Vec::new();
    for (name, step) in STEPS.into_iter().filter(|_| first.config().is_ok()) {
        wakes.extend(ticked.attempt(name, step(first))?.unwrap_or(Some(clock::now())));
    }
    Ok(wakes)
}
