//! Discord and Slack. A webhook's URL is its password, so no message here ever holds it.

use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::clock::{self, Span, Timestamp};
use crate::config::monitor::Webhook;
use crate::context::Context;
use crate::http;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::queue::Progress;
use crate::monitor::paths;
use crate::outcome::problem;
use crate::text::{printable, read_typed, shorten};

/// In UTF-16 units, the stricter of the ways to count.
const DISCORD_LIMIT: usize = 2000;
/// Escaped, this stays well under the 40,000 characters at which Slack cuts a message.
const SLACK_LIMIT: usize = 3000;
/// A rate limit up to this long is waited out. A longer one holds the item.
const SHORT_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Chat {
    Discord,
    Slack,
}

/// What a service's rate limit allows next.
#[derive(Default, Serialize, Deserialize)]
struct Pace {
    last_post: Option<SystemTime>,
    closed_until: Timestamp,
}

impl Chat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Discord => "Discord",
            Self::Slack => "Slack",
        }
    }

    fn variable(self) -> &'static str {
        match self {
            Self::Discord => "DISCORD_WEBHOOK_URL",
            Self::Slack => "SLACK_WEBHOOK_URL",
        }
    }

    /// The least time between two posts.
    fn gap(self) -> Duration {
        Duration::from_millis(if self == Self::Slack { 1000 } else { 500 })
    }

    pub fn is_in_environment(self) -> bool {
        read_variable(self.variable()).is_some()
    }

    /// With no `source`, the channel was chosen by a process that had the usual variable.
    pub fn post(self, cx: &Context, source: Option<&Webhook>, text: &str) -> Result<Progress> {
        let Some(url) = self.url(cx, source.unwrap_or(&Webhook::Switch(true)))? else {
            return Ok(Progress::Done);
        };
        let (journal, key) = (cx.journal()?, Fact::WebhookPace(self.name()));
        let mut pace: Pace = journal.fact(key)?.unwrap_or_default();
        let closed_for = pace.closed_until - clock::now();
        if closed_for > Span::default() && Duration::from(closed_for) <= LONGEST_WAIT {
            return Ok(self.rate_limited(closed_for));
        }
        let mut wait = self.gap();
        for _ in 0..3 {
            let idle = pace.last_post.map_or(wait, |last| last.elapsed().unwrap_or_default());
            std::thread::sleep(wait.saturating_sub(idle));
            let request = http::Request::post(&url).json(&self.payload(text));
            let response = request.timeout(Duration::from_secs(15)).send();
            pace.last_post = Some(SystemTime::now());
            journal.set_fact(key, &pace)?;
            let response = response.with_context(|| format!("cannot reach {}", self.name()))?;
            if response.status != 429 {
                return self.conclude(journal, response.status);
            }
            wait = asked_wait(&response).clamp(self.gap(), LONGEST_WAIT);
            if wait > SHORT_WAIT {
                break;
            }
        }
        let wait = Span::seconds(wait.as_secs() + u64::from(wait.subsec_nanos() > 0));
        journal.set_fact(key, &Pace { closed_until: clock::now() + wait, ..pace })?;
        Ok(self.rate_limited(wait))
    }

    fn rate_limited(self, retry: Span) -> Progress {
        Progress::Held { why: format!("{}'s rate limit", self.name()), retry }
    }

    /// Whether the service turned the last message down.
    pub fn refuses(self, journal: &Journal) -> Result<bool> {
        Ok(journal.alert(&self.refusal_cause())?.is_some())
    }

    fn refusal_cause(self) -> String {
        format!("notify:{}", self.name())
    }

    fn conclude(self, journal: &Journal, status: u16) -> Result<Progress> {
        let (name, cause) = (self.name(), self.refusal_cause());
        match status {
            200..300 => drop(journal.resolve(&cause)?),
            408 | 500.. => bail!("{name} answered HTTP {status}"),
            // Asking again cannot help, and Discord bans addresses that keep trying.
            _ => {
                let message = format!("{name} refused a notification with HTTP {status}");
                let fix = "check the webhook's URL; it may have been deleted";
                journal.raise(&NewAlert::new(cause, Priority::P2, message, fix).steady())?;
            }
        }
        Ok(Progress::Done)
    }

    /// `None` if the channel is turned off.
    fn url(self, cx: &Context, source: &Webhook) -> Result<Option<String>> {
        let name = self.name();
        let (place, url) = match source {
            Webhook::Switch(false) => return Ok(None),
            Webhook::Switch(true) => (self.variable(), read_variable(self.variable())),
            Webhook::Variable { env } => (&**env, read_variable(env)),
            Webhook::File { file } => {
                let read = read_typed(&paths::configured(cx, file)?);
                (&**file, read.with_context(|| format!("cannot read {name}'s URL from {file}"))?)
            }
        };
        let url = url.as_deref().unwrap_or_default().trim();
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        if !is_web || url.contains(char::is_whitespace) {
            return Err(problem(
                format!("{place} does not hold the URL of a {name} webhook"),
                "the timer does not see your shell's variables: use { file = \"PATH\" } in [notify]",
            ));
        }
        // Without `wait`, Discord reports success for a message that it did not save.
        let joint = if url.contains('?') { '&' } else { '?' };
        let asks = self == Self::Discord && !url.contains("wait=");
        Ok(Some(if asks { format!("{url}{joint}wait=true") } else { url.to_owned() }))
    }

    fn payload(self, text: &str) -> Value {
        let text = without_pings(&printable(text));
        match self {
            Self::Discord => {
                json!({ "content": discord_text(&text), "allowed_mentions": { "parse": [] } })
            }
            Self::Slack => json!({ "text": escape_markup(&shorten(&text, SLACK_LIMIT)) }),
        }
    }
}

fn read_variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Discord says how long to wait in the body, and Slack in a header.
fn asked_wait(response: &http::Response) -> Duration {
    let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
    let in_body = body["retry_after"].as_f64().and_then(|it| Duration::try_from_secs_f64(it).ok());
    in_body.or(response.retry_after).unwrap_or(Duration::from_secs(30))
}

/// A zero-width space keeps these from pinging even where the text is forwarded.
fn without_pings(text: &str) -> String {
    let defuse =
        |text: String, word| text.replace(&format!("@{word}"), &format!("@\u{200b}{word}"));
    ["everyone", "here", "channel"].into_iter().fold(text.to_owned(), defuse)
}

pub(super) fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The text with its Markdown escaped, cut to fit between two characters.
fn discord_text(text: &str) -> String {
    let (mut escaped, mut units) = (String::new(), 0);
    for c in text.chars() {
        let is_markup = "\\*_~`|[<>#".contains(c);
        units += c.len_utf16() + usize::from(is_markup);
        if units >= DISCORD_LIMIT {
            return escaped + "…";
        }
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_is_too_long_or_pings(piece in "(@everyone|<!here>|[*🙂é&a\\\\]){1,9}", times in 1..900_usize) {
            let text = piece.repeat(times);
            let (discord, slack) = (Chat::Discord.payload(&text), Chat::Slack.payload(&text));
            let discord = discord["content"].as_str().unwrap();
            let slack = slack["text"].as_str().unwrap();
            prop_assert!(discord.encode_utf16().count() <= 2000 && slack.chars().count() < 40_000);
            prop_assert!(!discord.contains("@everyone") && !slack.contains('<'));
        }
    }
}
