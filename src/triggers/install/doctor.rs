//! The checks of `jarvis doctor`. They run no hook and mend nothing.

use anyhow::Result;
use serde::Serialize;

use super::{hooks, program, timer};
use crate::clock::{self, Span};
use crate::config::PROJECT_FILE;
use crate::context::Context;
use crate::git::{Branch, GitVersion, LAUNCHERS};
use crate::journal::Journal;
use crate::journal::installation::{Fault, InstalledHooks, InstalledTimer, Scheduler};
use crate::outcome;
use crate::review::engine;
use crate::watch_status;

/// The timer fires every minute. Two may be lost to a slow tick.
const LATE: Span = Span::minutes(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// It may be as the user wants it.
    Warning,
    Fault,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Health,
    pub message: String,
    pub fix: Option<String>,
}

/// A check without its name.
struct Verdict(Health, String, Option<String>);

fn ok(message: impl Into<String>) -> Verdict {
    Verdict(Health::Ok, message.into(), None)
}

fn warning(message: impl Into<String>, fix: impl Into<String>) -> Verdict {
    Verdict(Health::Warning, message.into(), Some(fix.into()))
}

fn fault(message: impl Into<String>, fix: impl Into<String>) -> Verdict {
    Verdict(Health::Fault, message.into(), Some(fix.into()))
}

pub fn examine(cx: &Context) -> Vec<Check> {
    let subjects = [
        ("git", git(cx)),
        ("hooks", hooks(cx)),
        ("timer", timer(cx).map(|it| vec![it])),
        ("config", config(cx)),
        ("gates", default_branch(cx).map(Vec::from_iter)),
        ("trust", Ok(trust(cx))),
    ];
    let checks = subjects.into_iter().flat_map(|(name, verdicts)| {
        let failed = |error: anyhow::Error| {
            let fix = outcome::remedy(&error).map(str::to_owned);
            vec![Verdict(Health::Fault, crate::secrets::redact(&format!("{error:#}")).into(), fix)]
        };
        let check = move |Verdict(status, message, fix)| Check { name, status, message, fix };
        verdicts.unwrap_or_else(failed).into_iter().map(check)
    });
    checks.collect()
}

/// Looking must not set jarvis up where it never was.
fn recorded<T>(cx: &Context, read: fn(&Journal) -> Result<Option<T>>) -> Result<Option<T>> {
    if Journal::exists(&cx.store()) { read(cx.journal()?) } else { Ok(None) }
}

fn git(cx: &Context) -> Result<Vec<Verdict>> {
    let (version, oldest) = (cx.repo.git_version()?, GitVersion::OLDEST_SUPPORTED);
    Ok(vec![if version < oldest {
        fault(format!("version {version} is too old"), format!("install git {oldest} or later"))
    } else {
        ok(format!("version {version}"))
    }])
}

fn hooks(cx: &Context) -> Result<Vec<Verdict>> {
    let Some(installed) = recorded(cx, Journal::installed_hooks)? else {
        let has_launchers = cx.repo.common_dir().join(LAUNCHERS).exists();
        let cause =
            if has_launchers { "the journal has no record of them" } else { "not installed" };
        return Ok(vec![fault(cause, "jarvis install-hooks")]);
    };
    let mut verdicts: Vec<Verdict> = Vec::new();
    for tree in hooks::work_trees(&cx.repo)? {
        if let Some(Fault { cause, fix }) = installed.fault(&tree)?
            && !verdicts.iter().any(|it| it.1 == cause)
        {
            verdicts.push(fault(cause, fix));
        }
    }
    if verdicts.is_empty() {
        verdicts.push(ok(format!("{} would fire", installed.names.join(", "))));
        verdicts.extend(other_binary(&installed)?);
    }
    for file in hooks::with_dead_lines(&cx.repo)? {
        let message = format!("the lines after jarvis's block in {} never run", file.display());
        verdicts.push(fault(message, "move them above the block"));
    }
    if std::env::var_os("JARVIS").is_some_and(|it| it == "0") {
        verdicts.push(warning("JARVIS=0 turns them off in this shell", "unset JARVIS"));
    }
    Ok(verdicts)
}

fn other_binary(installed: &InstalledHooks) -> Result<Option<Verdict>> {
    let is_this = installed.binary.canonicalize()? == program::binary()?.canonicalize()?;
    let message = format!("they start another jarvis, {}", installed.binary.display());
    Ok((!is_this).then(|| warning(message, "jarvis install-hooks")))
}

fn timer(cx: &Context) -> Result<Verdict> {
    let age =
        watch_status::last_tick(&cx.store()).map(|last| clock::now().0.saturating_sub(last.0));
    // A tick in the future is one from before the clock was set back.
    let age = age.map(|seconds| Span::seconds(seconds.try_into().unwrap_or(0)));
    let last = age.map_or("no tick yet".to_owned(), |it| format!("last tick {} ago", it.roughly()));
    let Some(installed) = recorded(cx, Journal::installed_timer)? else {
        let fix = timer::choose(cx).map_or(timer::ALTERNATIVES, |_| "jarvis install-timer");
        return Ok(warning(format!("not installed; {last}"), fix));
    };
    let InstalledTimer { scheduler, name, .. } = &installed;
    Ok(if let Some(Fault { cause, fix }) = installed.fault(&cx.repo) {
        fault(cause, fix)
    } else if !timer::is_running(*scheduler) {
        fault(format!("{scheduler} is not running; {last}"), timer::ALTERNATIVES)
    } else if !timer::is_active(&installed) {
        fault(format!("{scheduler} does not have {name} scheduled; {last}"), "jarvis install-timer")
    } else if age.is_some_and(|age| age > LATE) {
        fault(format!("{name} is scheduled but not ticking; {last}"), how_to_look(&installed))
    } else if age.is_none() {
        warning(format!("{name} is scheduled; {last}"), "run `jarvis doctor` again in a minute")
    } else {
        ok(format!("{name} ({scheduler}); {last}"))
    })
}

fn how_to_look(InstalledTimer { scheduler, name, .. }: &InstalledTimer) -> String {
    let log = match scheduler {
        Scheduler::Systemd => format!("`journalctl --user -u {name}`"),
        Scheduler::Launchd => format!("`launchctl print gui/$(id -u)/{name}`"),
        Scheduler::Cron => "cron's log".to_owned(),
    };
    format!("run `jarvis tick` to see what stops it, or read {log}")
}

fn config(cx: &Context) -> Result<Vec<Verdict>> {
    crate::gate::validate(cx.config()?)?;
    let watch = &cx.config()?.watch;
    let names: Vec<String> = cx.layers()?.into_iter().map(|layer| layer.name).collect();
    let valid = if names.is_empty() {
        format!("no {PROJECT_FILE}, so the defaults hold and no gate is set")
    } else {
        format!("valid: {}", names.join(", "))
    };
    let is_set_up = Journal::exists(&cx.store());
    let settings = if is_set_up { cx.watch_settings()? } else { watch.settings(&[]) };
    let unclear =
        settings.warnings.into_iter().map(|it| warning(it, "mend [watch], or .jarvis/args"));
    let unknown = engine::unknown_ids(cx.config()?).into_iter();
    let unknown = unknown.map(|it| warning(it, "correct it in [review.rules] or [review.ignore]"));
    Ok([ok(valid)].into_iter().chain(unclear).chain(unknown).collect())
}

/// Whether the branch that the team merges into has gates.
fn default_branch(cx: &Context) -> Result<Option<Verdict>> {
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

/// A broken config has its own line, and nothing can be said of its entries.
fn trust(cx: &Context) -> Vec<Verdict> {
    let Ok(config) = cx.config() else { return Vec::new() };
    if config.withheld.is_empty() {
        return vec![ok("nothing awaits approval")];
    }
    let verdict = |name: &String| {
        // Leaving a redeploy or a model unapproved is a choice. A gate that cannot run is not.
        let judge = if name.starts_with("gates.") { fault } else { warning };
        let fix = format!("jarvis trust {}", crate::text::shell_quote(name));
        judge(format!("{name} is not approved in this clone, and does not run"), fix)
    };
    config.withheld.iter().map(|entry| verdict(&entry.name)).collect()
}
