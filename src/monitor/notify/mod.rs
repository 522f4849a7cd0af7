//! Delivering urgent alerts and notices. Each is split into one queued item for each channel, so
//! that a channel which fails is retried without repeating the others.

mod desktop;
mod webhook;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use desktop::notify_desktop;
use webhook::Chat;

use super::paths::{Scrubber, project_name};
use crate::clock::{self, Span};
use crate::config::monitor::{Notify, Webhook};
use crate::context::Context;
use crate::journal::alerts::{Alert, Notice, Priority};
use crate::journal::queue::{Lane, Order, Progress, Queued};
use crate::process::Run;

/// A notice that has failed this often is no longer news. An open alert is tried until it is resolved.
const MOST_FAILURES: u32 = 20;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Channel {
    Desktop,
    Chat(Chat),
    Command,
}

impl Channel {
    fn name(self) -> &'static str {
        match self {
            Self::Desktop => "the desktop",
            Self::Chat(chat) => chat.name(),
            Self::Command => "the command",
        }
    }

    fn is_among(self, names: &[String]) -> bool {
        names.iter().any(|name| name == self.name())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Delivery {
    Addressed { to: Channel, notice: Notice },
    Unaddressed(Notice),
}

/// Where one kind of notice goes.
struct Route<'a> {
    desktop: bool,
    discord: Option<&'a Webhook>,
    slack: Option<&'a Webhook>,
    command: Option<&'a str>,
}

impl<'a> Route<'a> {
    fn of(notice: &Notice, config: &'a Notify) -> Self {
        if let Notice::Coordination(_) = notice {
            let own = config.coordination.as_ref();
            return Self {
                desktop: false,
                discord: own.and_then(|it| it.discord.as_ref()),
                slack: own.and_then(|it| it.slack.as_ref()),
                command: own.and_then(|it| it.command.as_deref()),
            };
        }
        let by_variable = Chat::Discord.is_in_environment().then_some(&Webhook::Switch(true));
        Self {
            desktop: desktop::is_wanted(config),
            discord: config.discord.as_ref().or(by_variable),
            slack: config.slack.as_ref(),
            command: config.command.as_deref(),
        }
    }

    fn webhook(&self, chat: Chat) -> Option<&'a Webhook> {
        if chat == Chat::Discord { self.discord } else { self.slack }
    }

    fn channels(&self) -> impl Iterator<Item = Channel> {
        let is_on =
            |chat: &Chat| !matches!(self.webhook(*chat), None | Some(Webhook::Switch(false)));
        let chats = [Chat::Discord, Chat::Slack].into_iter().filter(is_on).map(Channel::Chat);
        let desktop = self.desktop.then_some(Channel::Desktop);
        desktop.into_iter().chain(chats).chain(self.command.map(|_| Channel::Command))
    }
}

/// What is sent. A command reads it as JSON.
#[derive(Debug, Default, Serialize)]
struct Message {
    project: String,
    /// `alert`, `recovery`, `notice` or `coordination`.
    kind: &'static str,
    id: Option<String>,
    priority: Option<Priority>,
    #[serde(rename = "message")]
    text: String,
    fix: String,
    /// The alert that it tells of, whose recovery follows it.
    #[serde(skip)]
    alert: Option<Alert>,
}

impl Message {
    /// `None` for an alert that was resolved while it waited.
    fn of(cx: &Context, notice: &Notice) -> Result<Option<Self>> {
        let scrubber = Scrubber::new(cx);
        let line = |kind, text: &str| Self {
            project: project_name(cx),
            kind,
            text: scrubber.text(text),
            ..Self::default()
        };
        let of_alert = |alert: Alert| Self {
            id: Some(alert.id.clone()),
            priority: Some(alert.priority),
            fix: scrubber.text(&alert.fix),
            alert: Some(alert.clone()),
            ..line("alert", &alert.message)
        };
        Ok(match notice {
            Notice::Alert(cause) => {
                cx.journal()?.alert(cause)?.filter(|it| it.priority.is_urgent()).map(of_alert)
            }
            Notice::Snapshot(alert) => Some(of_alert(alert.clone())),
            Notice::Recovery { alert, .. } => Some(Self {
                id: Some(alert.id.clone()),
                ..line("recovery", &format!("resolved: {}", alert.message))
            }),
            Notice::Line(text) => Some(line("notice", text)),
            Notice::Coordination(text) => Some(line("coordination", text)),
        })
    }

    fn title(&self) -> String {
        let priority = self.priority.map(|it| format!(" {it}")).unwrap_or_default();
        format!("jarvis{priority} in {}", self.project)
    }

    fn body(&self) -> String {
        let fix = if self.fix.is_empty() { String::new() } else { format!("\nfix: {}", self.fix) };
        format!("{}{fix}", self.text)
    }

    /// Other workers read a coordination line by its first word, so that goes as it is.
    fn whole(&self) -> String {
        if self.kind == "coordination" {
            return self.body();
        }
        format!("{}: {}", self.title(), self.body())
    }
}

/// The handler of the notify lane.
pub fn deliver(cx: &Context, item: &Queued) -> Result<Progress> {
    let (channel, notice) = match item.payload()? {
        Delivery::Addressed { to, notice } => (Some(to), notice),
        Delivery::Unaddressed(notice) => (None, notice),
    };
    let Some(message) = Message::of(cx, &notice)? else { return Ok(Progress::Done) };
    // An error elsewhere in the config must not silence the alert about it. With nothing left of
    // `[notify]`, the error may be there, and the notice waits.
    let config = cx.config_or_default();
    if serde_json::to_value(&config.notify)? == serde_json::to_value(Notify::default())? {
        config.check()?;
    }
    let route = Route::of(&notice, &config.notify);
    let Some(channel) = channel else { return address(cx, item, &notice, &route) };
    let presenting = cx.journal()?.pause()?.filter(|pause| pause.presenter);
    if let Some(pause) = presenting.filter(|_| !matches!(notice, Notice::Coordination(_))) {
        // A minute at most, since `resume` may end the pause early.
        let left = pause.until.map(|until| until - clock::now());
        let retry = left.unwrap_or(Span::minutes(1)).min(Span::minutes(1));
        return Ok(Progress::Held { why: "presenter mode".to_owned(), retry });
    }
    let journal = cx.journal()?;
    let is_outdated = match &notice {
        Notice::Alert(_) => false,
        _ if item.failures >= MOST_FAILURES => true,
        // The alert has come back, and this channel knows.
        Notice::Recovery { alert, .. } => channel.is_among(&journal.channels_sent(&alert.cause)?),
        _ => false,
    };
    if is_outdated {
        return Ok(Progress::Done);
    }
    match (channel, route.command) {
        (Channel::Desktop, _) => {
            desktop::show(cx, &message.title(), &message.body(), message.priority);
        }
        (Channel::Chat(chat), _) => {
            let progress = chat.post(cx, route.webhook(chat), &message.whole())?;
            if !matches!(progress, Progress::Done) || chat.refuses(journal)? {
                return Ok(progress);
            }
        }
        (Channel::Command, Some(line)) => run_command(cx, line, &message)?,
        (Channel::Command, None) => return Ok(Progress::Done),
    }
    if let Some(alert) = message.alert {
        journal.note_sent(alert, channel.name())?;
    }
    Ok(Progress::Done)
}

fn address(cx: &Context, item: &Queued, notice: &Notice, route: &Route<'_>) -> Result<Progress> {
    let journal = cx.journal()?;
    let is_for = |to: &Channel| match notice {
        Notice::Recovery { channels, .. } => to.is_among(channels),
        _ => true,
    };
    journal.atomically(|| {
        for to in route.channels().filter(is_for) {
            let key = format!("{} to {}", item.key, to.name());
            let delivery = Delivery::Addressed { to, notice: notice.clone() };
            journal.enqueue(&Order::new(Lane::Notify, &key, &item.worktree, &delivery)?)?;
        }
        // In the same write, or a worker killed here would send everything twice.
        journal.complete(item)
    })?;
    Ok(Progress::Done)
}

fn run_command(cx: &Context, line: &str, message: &Message) -> Result<()> {
    let variable = |text: &str| text.replace('\0', " ");
    let done = Run::shell(line, cx.repo.root())
        .env("JARVIS_ALERT_KIND", message.kind)
        .env("JARVIS_ALERT_ID", message.id.as_deref().unwrap_or_default())
        .env("JARVIS_ALERT_PRIORITY", message.priority.map(|it| it.to_string()).unwrap_or_default())
        .env("JARVIS_ALERT_MESSAGE", variable(&message.text))
        .env("JARVIS_ALERT_FIX", variable(&message.fix))
        .stdin(serde_json::to_string(message)? + "\n")
        .timeout(Span::seconds(30))
        .finish()?;
    // Its output is left out: that of `curl` may hold a webhook's URL.
    if !done.succeeded() {
        bail!("the notify command {}", done.end);
    }
    Ok(())
}
