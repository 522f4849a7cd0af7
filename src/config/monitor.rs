//! `[services.NAME]`, `[monitor]` and `[notify]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::Span;
use crate::journal::alerts::Priority;

/// A service to probe. It has exactly one of `url`, `tcp` and `run`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Service {
    /// An address to GET. The service is up if the answer's status is below 400.
    pub url: Option<String>,
    /// `HOST:PORT`. The service is up if it accepts a connection.
    pub tcp: Option<String>,
    /// A shell command. The service is up if it exits with 0.
    pub run: Option<String>,
    /// How long a probe may take.
    pub timeout: Span,
    /// The priority of the alert while the service is down.
    pub priority: Priority,
    /// A shell command that brings the service back, for `health --fix` and the proactive pass.
    pub fix: Option<String>,
    /// How long `fix` may take.
    pub fix_timeout: Span,
    /// How often the proactive pass runs `fix` in one outage.
    pub fix_attempts: u32,
}

impl Default for Service {
    fn default() -> Self {
        Self {
            url: None,
            tcp: None,
            run: None,
            timeout: Span::seconds(5),
            priority: Priority::P1,
            fix: None,
            fix_timeout: Span::minutes(2),
            fix_attempts: 3,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Monitor {
    /// A folder whose files are counted as the inbox.
    pub inbox: Option<String>,
    /// A JSONL file whose new lines become events. `.jarvis/events.jsonl` by default.
    pub follow: Option<String>,
    /// The time between probes of the services.
    pub interval: Span,
    /// Less free disk than this many megabytes raises an alert. 0 turns the check off.
    pub min_free_mb: u64,
    /// How long events, closed findings, gate results and logs are kept. At least a day.
    pub retention: Span,
    /// The most events that are kept. Totals still count those that were removed.
    pub max_events: u32,
    /// The most megabytes of logs that are kept.
    pub max_log_mb: u64,
}

impl Default for Monitor {
    fn default() -> Self {
        Self {
            inbox: None,
            follow: None,
            interval: Span::minutes(1),
            min_free_mb: 1024,
            retention: Span::hours(90 * 24),
            max_events: 1_000_000,
            max_log_mb: 200,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notify {
    /// Whether to show desktop notifications. By default, wherever there is a desktop.
    pub desktop: Option<bool>,
    /// A Discord webhook. By default, `DISCORD_WEBHOOK_URL` is used if it is set.
    pub discord: Option<Webhook>,
    /// A Slack webhook. `true` reads `SLACK_WEBHOOK_URL`.
    pub slack: Option<Webhook>,
    /// A shell command. It gets the alert as JSON on stdin, and in `JARVIS_ALERT_*` variables.
    #[serde(alias = "run")]
    pub command: Option<String>,
    /// Where the proactive pass posts its `claim:`, `blocked:` and `done:` lines.
    pub coordination: Option<Coordination>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Coordination {
    /// A Discord webhook.
    pub discord: Option<Webhook>,
    /// A Slack webhook.
    pub slack: Option<Webhook>,
    /// A shell command. It gets the line as JSON on stdin, and in `JARVIS_ALERT_MESSAGE`.
    #[serde(alias = "run")]
    pub command: Option<String>,
}

/// Where a webhook's URL is read from. The URL is a credential, so no config file holds it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected true, false, { env = \"VARIABLE\" } or { file = \"PATH\" }"
)]
pub enum Webhook {
    /// The usual variable, or nothing.
    Switch(bool),
    Variable {
        /// The variable that holds the URL.
        env: String,
    },
    File {
        /// The file that holds the URL. Unlike a variable, it is there for the timer too.
        file: String,
    },
}
