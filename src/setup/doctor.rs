//! The checks of `jarvis doctor`. They run no hook and fix nothing.

use anyhow::Result;

use super::{hooks, program, timer};
use crate::config::PROJECT_FILE;
use crate::context::Context;
use crate::git::{Branch, GitVersion, LAUNCHERS};
use crate::journal::Journal;
use crate::journal::installation::{Fault, InstalledHooks, InstalledTimer, Scheduler};
use crate::journal::proactive::Orders;
use crate::monitor::check::{self, Check, Condition};
use crate::monitor::heartbeat::Heartbeat;
use crate::outcome;
use crate::review::engine;
use crate::supervise::proactive::{inbox, orders};

pub fn examine(cx: &Context) -> Vec<Check> {
    let subjects = [
        ("git", git(cx)),
        ("hooks", hooks(cx)),
        ("timer", timer(cx).map(|it| vec![it])),
        ("config", config(cx)),
        ("gates", default_branch(cx).map(Vec::from_iter)),
        ("tasks", tasks(cx)),
        ("trust", Ok(trust(cx))),
    ];
    let checks = subjects.into_iter().flat_map(|(name, checks)| {
        let failed = |error: anyhow::Error| {
            let detail = crate::secrets::redact(&format!("{error:#}")).into_owned();
            let fix = outcome::remedy(&error).map(str::to_owned);
            vec![Check { fix, ..Check::new(name, Condition::Fail, detail) }]
        };
        checks.unwrap_or_else(failed).into_iter().map(|it| Check { name: name.to_owned(), ..it })
    });
    checks.collect()
}

// `examine` gives these their names.
fn ok(detail: impl Into<String>) -> Check {
    Check::new("", Condition::Ok, detail)
}

/// For what may be as the user wants it.
fn warning(detail: impl Into<String>, fix: impl Into<String>) -> Check {
    Check::new("", Condition::Warn, detail).with_fix(fix)
}

fn fault(detail: impl Into<String>, fix: impl Into<String>) -> Check {
    Check::new("", Condition::Fail, detail).with_fix(fix)
}

/// Looking must not set jarvis up where it never was.
fn recorded<T>(cx: &Context, read: fn(&Journal) -> Result<Option<T>>) -> Result<Option<T>> {
    if Journal::exists(&cx.store()) { read(cx.journal()?) } else { Ok(None) }
}

fn git(cx: &Context) -> Result<Vec<Check>> {
    let (version, oldest) = (cx.repo.git_version()?, GitVersion::OLDEST_SUPPORTED);
    Ok(vec![if version < oldest {
        fault(format!("version {version} is too old"), format!("install git {oldest} or later"))
    } else {
        ok(format!("version {version}"))
    }])
}

fn hooks(cx: &Context) -> Result<Vec<Check>> {
    let Some(installed) = recorded(cx, Journal::installed_hooks)? else {
        let has_launchers = cx.repo.common_dir().join(LAUNCHERS).exists();
        let cause =
            if has_launchers { "the journal has no record of them" } else { "not installed" };
        return Ok(vec![fault(cause, "jarvis install-hooks")]);
    };
    let mut checks: Vec<Check> = Vec::new();
    for tree in hooks::work_trees(&cx.repo)? {
        if let Some(Fault { cause, fix }) = installed.fault(&tree)?
            && !checks.iter().any(|it| it.detail == cause)
        {
            checks.push(fault(cause, fix));
        }
    }
    if checks.is_empty() {
        checks.push(ok(format!("{} would fire", installed.names.join(", "))));
        checks.extend(other_binary(&installed)?);
        let temporary = program::why_temporary(&installed.binary);
        checks.extend(temporary.map(|why| warning(why, program::INSTALL_FOR_GOOD)));
    }
    let lacking = installed.lacking(&cx.config_or_default().hooks_asked_for());
    checks.extend(lacking.map(|Fault { cause, fix }| fault(cause, fix)));
    for file in hooks::with_dead_lines(&cx.repo)? {
        let message = format!("the lines after jarvis's block in {} never run", file.display());
        checks.push(fault(message, "move them above the block"));
    }
    if std::env::var_os("JARVIS").is_some_and(|it| it == "0") {
        checks.push(warning("JARVIS=0 turns them off in this shell", "unset JARVIS"));
    }
    Ok(checks)
}

fn other_binary(installed: &InstalledHooks) -> Result<Option<Check>> {
    let is_this = installed.binary.canonicalize()? == program::binary()?.canonicalize()?;
    let message = format!("they start another jarvis, {}", installed.binary.display());
    Ok((!is_this).then(|| warning(message, "jarvis install-hooks")))
}

fn timer(cx: &Context) -> Result<Check> {
    let heartbeat = Heartbeat::read(cx)?;
    let last = heartbeat.last_tick_in_words();
    let Some(installed) = recorded(cx, Journal::installed_timer)? else {
        let fix = timer::choose(cx).map_or(timer::ALTERNATIVES, |_| "jarvis install-timer");
        return Ok(warning(format!("not installed; {last}"), fix));
    };
    let InstalledTimer { scheduler, name, .. } = &installed;
    Ok(if let Some(Fault { cause, fix }) = heartbeat.fault.clone() {
        fault(cause, fix)
    } else if !timer::is_running(*scheduler) {
        fault(format!("{scheduler} is not running; {last}"), timer::ALTERNATIVES)
    } else if !timer::is_active(&installed) {
        fault(format!("{scheduler} does not have {name} scheduled; {last}"), "jarvis install-timer")
    } else if heartbeat.alive {
        ok(format!("{name} ({scheduler}); {last}"))
    } else {
        silent_timer(&installed, &heartbeat)?
    })
}

/// For a timer that is scheduled, and of whose ticks none has arrived lately.
fn silent_timer(installed: &InstalledTimer, heartbeat: &Heartbeat) -> Result<Check> {
    let InstalledTimer { scheduler, name, folder, .. } = installed;
    let failure = timer::errors::latest(folder).filter(|(at, _)| Some(*at) > heartbeat.last_tick);
    let is_overdue = heartbeat.last_tick.is_some() || failure.is_some();
    let state = if is_overdue { " but not ticking" } else { "" };
    let mut facts = vec![format!("{name} is scheduled{state}"), heartbeat.last_tick_in_words()];
    let log = match scheduler {
        _ if failure.is_some() => timer::errors::path()?.display().to_string(),
        Scheduler::Systemd => format!("`journalctl --user -u {name}`"),
        Scheduler::Launchd => format!("`launchctl print gui/$(id -u)/{name}`"),
        Scheduler::Cron => "cron's log".to_owned(),
    };
    facts.extend(failure.map(|(at, error)| format!("one failed {}: {error}", at.ago())));
    let (cause, remedy) = timer::protected::obstacle(installed).unzip();
    facts.extend(cause);
    let look = || format!("run `jarvis tick` to see what stops it, or read {log}");
    Ok(if is_overdue {
        fault(facts.join("; "), remedy.unwrap_or_else(look))
    } else {
        warning(facts.join("; "), "run `jarvis doctor` again in a minute")
    })
}

fn config(cx: &Context) -> Result<Vec<Check>> {
    crate::gate::validate(cx.config()?)?;
    let watch = &cx.config()?.watch;
    let names: Vec<String> = cx.layers()?.into_iter().map(|layer| layer.name).collect();
    let valid = if names.is_empty() {
        format!("no {PROJECT_FILE}, so the defaults apply and no gate is set")
    } else {
        format!("valid: {}", names.join(", "))
    };
    let is_set_up = Journal::exists(&cx.store());
    let settings = if is_set_up { cx.watch_settings()? } else { watch.settings(&[]) };
    let unclear =
        settings.warnings.into_iter().map(|it| warning(it, "fix [watch], or .jarvis/args"));
    let unknown = engine::unknown_ids(cx.config()?).into_iter();
    let unknown = unknown.map(|it| warning(it, "correct it in [review.rules] or [review.ignore]"));
    Ok([ok(valid)].into_iter().chain(unclear).chain(unknown).collect())
}

/// Whether the branch that the team merges into has gates.
fn default_branch(cx: &Context) -> Result<Option<Check>> {
    let remote = cx.repo.remote_default_branch()?;
    let is_valid = || cx.config().and_then(crate::gate::validate).is_ok();
    let Some(Branch { name, tip }) = remote.filter(|_| is_valid()) else { return Ok(None) };
    let tip = cx.repo.branch_tip(&name)?.unwrap_or(tip);
    let branch = format!("{name}, the remote's default branch,");
    Ok(Some(match crate::gate::has_gates(cx, &tip, &name) {
        Ok((true, _)) => ok(format!("{branch} is gated")),
        Ok((false, true)) => warning(
            format!("{branch} is gated only by the work tree's {PROJECT_FILE}"),
            format!("commit it to {name}"),
        ),
        Ok((false, false)) => warning(
            format!("{branch} has no gates"),
            format!(
                "give {PROJECT_FILE} a gate, and first a [[merge]] rule with into = [\"{name}\"] and tier = 3"
            ),
        ),
        Err(error) => return Err(error.context(format!("{branch} cannot be gated"))),
    }))
}

/// Whether a task could run. Nothing is said where the pass is off and no task waits for it.
fn tasks(cx: &Context) -> Result<Vec<Check>> {
    let Ok(config) = cx.config() else { return Ok(Vec::new()) };
    let mut waiting = recorded(cx, |journal| journal.open_items().map(Some))?.unwrap_or_default();
    if config.proactive.is_none() && waiting.is_empty() {
        return Ok(Vec::new());
    }
    let cx = &cx.first_work_tree()?;
    if Journal::exists(&cx.store()) {
        waiting.extend(inbox::waiting(cx)?);
    }
    waiting.retain(|it| it.is_owners_task() && it.loop_name.is_none());
    let unable = |subject: &str, error: anyhow::Error| {
        let cause =
            crate::secrets::redact(&format!("{subject} cannot run: {error:#}")).into_owned();
        vec![warning(cause, outcome::remedy(&error).unwrap_or("run `jarvis tasks run`"))]
    };
    let standing = match orders::ensure_runnable(cx, Some(&Orders::default())) {
        Ok(standing) => standing.name(),
        Err(error) => return Ok(unable("a new task", error)),
    };
    let stuck = waiting.iter().find_map(|it| Some(unable(&it.id, orders::obstacle(cx, it)?)));
    Ok(stuck.unwrap_or_else(|| vec![ok(format!("a new task is checked by {standing}"))]))
}

/// A broken config has its own line, and nothing can be said of its entries.
fn trust(cx: &Context) -> Vec<Check> {
    let Ok(config) = cx.config() else { return Vec::new() };
    if config.withheld.is_empty() {
        return vec![ok("nothing awaits approval")];
    }
    let unapproved = |name: &String| {
        // Leaving a redeploy or a model unapproved is a choice. A gate that cannot run is not.
        let status = if name.starts_with("gates.") { Condition::Fail } else { Condition::Warn };
        Check { status, ..check::unapproved(name, name) }
    };
    config.withheld.iter().map(|entry| unapproved(&entry.name)).collect()
}
