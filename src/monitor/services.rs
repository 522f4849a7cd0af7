//! Probing the configured services, and keeping one alert open for each that is down.

use std::collections::BTreeMap;
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::clock::{self, Span, Timestamp};
use crate::config::monitor::Service;
use crate::context::Context;
use crate::gate::deploy::RestartWatch;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::alerts::NewAlert;
use crate::journal::events::{EventType, Status};
use crate::process::{self, Run};
use crate::text::{shell_quote, shorten};
use crate::{digest, http, secrets};

const CAUSE: &str = "service:";
/// A timer that fires a little early must not put the probes off for a whole interval.
const EARLY: Span = Span::seconds(3);
/// The most probes that run at once.
const WIDTH: usize = 64;

/// What a probe found. It holds neither the service's address nor its command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probed {
    pub name: String,
    pub up: bool,
    /// Such as `HTTP 200` or `timed out`.
    pub detail: String,
    pub took_ms: u64,
    pub checked_at: Timestamp,
    /// Since when it has been up, or down.
    pub since: Timestamp,
    /// A failed command's last line. It is shown and never stored.
    #[serde(skip)]
    pub output: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Round {
    at: Timestamp,
    /// A digest of the settings, so that changed ones are probed at once.
    settings: String,
    services: Vec<Probed>,
}

fn settings_digest(services: &BTreeMap<String, Service>) -> Result<String> {
    Ok(digest::short(16, [serde_json::to_string(services)?]))
}

fn last_round(journal: &Journal) -> Result<Round> {
    Ok(journal.fact(Fact::LastProbes)?.unwrap_or_default())
}

pub fn interval(cx: &Context) -> Span {
    cx.config_or_default().monitor.interval.max(Span::seconds(10))
}

/// The last results, or new ones if those are due.
pub fn recent(cx: &Context) -> Result<Vec<Probed>> {
    let (round, now) = (last_round(cx.journal()?)?, clock::now());
    let is_due = now < round.at || now + EARLY >= round.at + interval(cx);
    let is_same = round.settings == settings_digest(&cx.config()?.services)?;
    if is_same && (!is_due || round.services.is_empty()) { Ok(round.services) } else { probe(cx) }
}

/// When [`recent`] next probes.
pub fn next_due(cx: &Context, services: &[Probed]) -> Option<Timestamp> {
    services.first().map(|service| service.checked_at + interval(cx) - EARLY)
}

/// Probes every service now, and raises and resolves their alerts, unless a deploy is restarting.
pub fn probe(cx: &Context) -> Result<Vec<Probed>> {
    let configured = &cx.config()?.services;
    let (root, at) = (cx.repo.root(), clock::now());
    let (mut services, restarts) = (Vec::<Probed>::new(), RestartWatch::begin(cx));
    for batch in configured.iter().collect::<Vec<_>>().chunks(WIDTH) {
        std::thread::scope(|scope| {
            let running: Vec<_> = batch
                .iter()
                .map(|(name, service)| scope.spawn(move || probe_one(name, service, root, at)))
                .collect();
            for probe in running {
                services.push(probe.join().map_err(|_| anyhow!("a service probe crashed"))?);
            }
            anyhow::Ok(())
        })?;
    }
    if process::interrupted() {
        bail!("the probes were interrupted");
    }
    if restarts.saw_restart() && services.iter().any(|it| !it.up) {
        // No round is kept, so the next look probes again.
        for down in services.iter_mut().filter(|it| !it.up) {
            down.detail += ", while a deploy restarts";
        }
        return Ok(services);
    }
    let mut round = Round { at, settings: settings_digest(configured)?, services };
    let shared = cx.shared_config().and_then(|config| settings_digest(&config.services));
    // The results stand even where there is no journal to keep them in.
    if let (Ok(journal), true) = (cx.journal(), shared.is_ok_and(|it| it == round.settings)) {
        let _ = journal.atomically(|| keep(journal, &mut round, configured));
    }
    Ok(round.services)
}

fn keep(
    journal: &Journal,
    round: &mut Round,
    configured: &BTreeMap<String, Service>,
) -> Result<()> {
    let before = last_round(journal)?.services;
    for service in &mut round.services {
        let earlier = before.iter().find(|it| it.name == service.name);
        if let Some(same) = earlier.filter(|it| it.up == service.up) {
            service.since = same.since.min(service.since);
        }
        if earlier.is_none_or(|it| it.up) != service.up {
            let (kind, status) = if service.up {
                (EventType::ServiceUp, Status::Ok)
            } else {
                (EventType::ServiceDown, Status::Error)
            };
            let details = json!({ "service": service.name, "detail": service.detail });
            journal.record(kind, status, &details)?;
        }
        if let Some(settings) = configured.get(&service.name).filter(|_| !service.up) {
            let Probed { name, detail, .. } = &service;
            let message = format!("service {name} is down: {detail}");
            let fix = remedy(name, settings);
            journal.raise(&NewAlert::new(
                format!("{CAUSE}{name}"),
                settings.priority,
                message,
                fix,
            ))?;
        }
    }
    for alert in journal.alerts()? {
        let is_down = |name| round.services.iter().any(|it| it.name == name && !it.up);
        if alert.cause.strip_prefix(CAUSE).is_some_and(|name| !is_down(name)) {
            journal.resolve(&alert.cause)?;
        }
    }
    journal.set_fact(Fact::LastProbes, round)
}

pub fn remedy(name: &str, service: &Service) -> String {
    if service.fix.is_some() {
        format!("jarvis health --fix {}", shell_quote(name))
    } else {
        format!("start it, or check [services.{name}] in the config")
    }
}

pub fn probe_one(name: &str, service: &Service, root: &Path, at: Timestamp) -> Probed {
    let (started, timeout) = (Instant::now(), service.timeout.max(Span::seconds(1)).into());
    let mut output = String::new();
    let answer = match (&service.url, &service.tcp, &service.run) {
        (Some(url), None, None) => get(url, timeout),
        (None, Some(address), None) => connect(address, timeout),
        (None, None, Some(line)) => {
            let run = Run::shell(line, root).env("JARVIS_SERVICE", name).timeout(timeout);
            run.finish().map(|done| {
                output = shorten(&secrets::redact(&done.tail(1)), 200).into_owned();
                (done.succeeded(), done.end.to_string())
            })
        }
        _ => Err(anyhow!("[services.{name}] needs exactly one of url, tcp and run")),
    };
    let (up, detail) = answer.unwrap_or_else(|error| (false, format!("{error:#}")));
    Probed {
        name: name.to_owned(),
        up,
        detail: secrets::redact(&detail).into_owned(),
        took_ms: super::millis_since(started),
        checked_at: at,
        since: at,
        output: if up { String::new() } else { output },
    }
}

fn get(url: &str, timeout: Duration) -> Result<(bool, String)> {
    let status = http::Request::get(url).timeout(timeout).send()?.status;
    Ok((status < 400, format!("HTTP {status}")))
}

fn connect(address: &str, timeout: Duration) -> Result<(bool, String)> {
    let (sender, answers) = mpsc::channel();
    let address = address.trim().to_owned();
    // Looking a name up has no time limit of its own, so a thread does it and may be left behind.
    std::thread::Builder::new().spawn(move || match address.to_socket_addrs() {
        Err(error) => drop(sender.send(Err(error).context("cannot find tcp = \"HOST:PORT\""))),
        Ok(sockets) => sockets.for_each(|socket| {
            let sender = sender.clone();
            let attempt = move || TcpStream::connect_timeout(&socket, timeout).map(drop);
            std::thread::spawn(move || sender.send(attempt().map_err(|it| anyhow!(it.kind()))));
        }),
    })?;
    let (deadline, mut failure) = (Instant::now() + timeout, anyhow!("timed out"));
    while let Ok(answer) = answers.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        match answer {
            Ok(()) => return Ok((true, "accepts connections".to_owned())),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
