//! `[watch]`, and the `key=value` arguments that override it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::Globs;
use super::list::Patterns;
use crate::clock::Span;
use crate::outcome::nearest;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Watch {
    /// A preset for the three intervals: low, medium (the default) or high.
    #[serde(deserialize_with = "word")]
    pub strength: Option<String>,
    /// The time between checks while there is uncommitted work.
    pub active: Option<Span>,
    /// The time between checks of a clean tree.
    pub idle: Option<Span>,
    /// How long files must be left alone before they are reviewed.
    pub debounce: Option<Span>,
    /// How many of the first checks use the active interval. 3 by default.
    pub warmup: Option<u32>,
    /// Watch only these paths.
    pub paths: Globs,
    /// Paths whose findings are raised one severity, and whose changes are always named.
    pub risk: Globs,
    /// A folder of Markdown for the model to review against. `.claude/jarvis/focus` by default.
    pub focus: Option<String>,
    /// Whether to remark on a change that an agent mostly wrote: on (the default) or off.
    #[serde(deserialize_with = "word")]
    #[schemars(extend("type" = ["string", "boolean", "null"]))]
    pub mirror: Option<String>,
    /// Where the plan comes from, or off.
    #[serde(deserialize_with = "word")]
    pub plan: Option<String>,
}

/// Takes `2` and `true` as readily as `"2"` and `"on"`.
fn word<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Boolean(on) => if on { "on" } else { "off" }.to_owned(),
        other => other.to_string(),
    }))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Low,
    #[default]
    Medium,
    High,
}

impl Strength {
    pub fn parse(word: &str) -> Option<Self> {
        match word.trim().to_lowercase().as_str() {
            "low" | "relaxed" | "1" | "약" | "약하게" | "느슨" => Some(Self::Low),
            "medium" | "normal" | "2" | "중" | "보통" => Some(Self::Medium),
            "high" | "aggressive" | "3" | "강" | "강하게" | "촘촘" => Some(Self::High),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    /// Active, idle and debounce.
    fn intervals(self) -> (Span, Span, Span) {
        let (active, idle, debounce) = match self {
            Self::Low => (8, 40, 120),
            Self::Medium => (4, 25, 90),
            Self::High => (3, 12, 60),
        };
        (Span::minutes(active), Span::minutes(idle), Span::seconds(debounce))
    }
}

/// What the watch goes by, once presets, config and arguments are put together.
#[derive(Clone, Debug)]
pub struct Settings {
    pub strength: Strength,
    pub active: Span,
    pub idle: Span,
    pub debounce: Span,
    pub warmup: u32,
    pub paths: Globs,
    pub risk: Globs,
    pub focus: String,
    pub mirror: bool,
    /// A source for the plan, or `off`.
    pub plan: Option<String>,
    /// What was not understood, and what was used instead.
    pub warnings: Vec<String>,
}

const KEYS: [&str; 10] = [
    "strength", "active", "idle", "debounce", "warmup", "paths", "risk", "focus", "mirror", "plan",
];

impl Watch {
    pub fn settings(&self, arguments: &[String]) -> Settings {
        let mut watch = self.clone();
        let mut warnings: Vec<String> =
            arguments.iter().filter_map(|it| watch.set(it).err()).collect();
        let strength = watch.strength.as_deref().map_or(Strength::default(), |word| {
            Strength::parse(word).unwrap_or_else(|| {
                warnings
                    .push(format!("unknown strength \"{word}\" (low, medium, high); using medium"));
                Strength::default()
            })
        });
        let mirror = match watch.mirror.map(|word| word.to_lowercase()).as_deref() {
            None | Some("on" | "true" | "yes" | "1") => true,
            Some("off" | "false" | "no" | "0") => false,
            Some(word) => {
                warnings.push(format!("mirror is on or off, not \"{word}\"; using on"));
                true
            }
        };
        let (active, idle, debounce) = strength.intervals();
        let clamp = |span: Span| span.clamp(Span::minutes(1), Span::hours(1));
        Settings {
            strength,
            active: clamp(watch.active.unwrap_or(active)),
            idle: clamp(watch.idle.unwrap_or(idle)),
            debounce: watch.debounce.unwrap_or(debounce),
            warmup: watch.warmup.unwrap_or(3),
            paths: watch.paths,
            risk: watch.risk,
            focus: watch.focus.unwrap_or_else(|| ".claude/jarvis/focus".to_owned()),
            mirror,
            plan: watch.plan,
            warnings,
        }
    }

    fn set(&mut self, argument: &str) -> Result<(), String> {
        let (key, value) = match argument.split_once('=') {
            Some((key, value)) => (key.trim().to_lowercase(), value.trim()),
            None if Strength::parse(argument).is_some() => ("strength".to_owned(), argument),
            None => return Err(format!("ignoring \"{argument}\": settings are written key=value")),
        };
        let ignored = |why: String| format!("ignoring {key}: {why}");
        let span = || value.parse().map(Some).map_err(ignored);
        match key.as_str() {
            "strength" => self.strength = Some(value.to_owned()),
            "active" => self.active = span()?,
            "idle" => self.idle = span()?,
            "debounce" => self.debounce = span()?,
            "warmup" => {
                let count =
                    value.parse().map_err(|_| ignored(format!("\"{value}\" is not a count")));
                self.warmup = Some(count?);
            }
            "paths" => self.paths = Globs::new(Patterns::split(value).0).map_err(ignored)?,
            "risk" => self.risk = Globs::new(Patterns::split(value).0).map_err(ignored)?,
            "focus" => self.focus = Some(value.to_owned()),
            "mirror" => self.mirror = Some(value.to_owned()),
            "plan" => self.plan = Some(value.to_owned()),
            _ => {
                let hint = nearest(&key, KEYS).map(|near| format!("; did you mean \"{near}\"?"));
                return Err(format!("ignoring unknown key \"{key}\"{}", hint.unwrap_or_default()));
            }
        }
        Ok(())
    }
}

/// Reads `.jarvis/args`: words as a shell splits them, on any number of lines.
pub fn parse_arguments(text: &str) -> Vec<String> {
    let mut arguments: Vec<String> = Vec::new();
    for line in text.replace('\u{a0}', " ").lines() {
        let plain = || line.split_whitespace().map(str::to_owned).collect();
        let mut words: Vec<String> = Vec::new();
        for word in shlex::split(line).unwrap_or_else(plain) {
            // `key = value` and `a, b` are one setting, however they are spaced.
            let starts_setting = word.split_once('=').is_some_and(|(key, _)| KEYS.contains(&key));
            match words.last_mut() {
                Some(last)
                    if !starts_setting && (last.ends_with(['=', ',']) || word.starts_with('=')) =>
                {
                    last.push_str(&word);
                }
                _ => words.push(word),
            }
        }
        arguments.append(&mut words);
    }
    arguments
}

/// The line that [`parse_arguments`] reads back.
pub fn format_arguments(arguments: &[String]) -> String {
    let word = |argument: &String| {
        let needs_quotes = argument.contains(|c: char| c.is_whitespace() || "'\"\\#".contains(c));
        if needs_quotes {
            crate::text::shell_quote(argument).into_owned()
        } else {
            argument.clone()
        }
    };
    arguments.iter().map(word).collect::<Vec<_>>().join(" ") + "\n"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn settings(typed: &str) -> Settings {
        Watch::default().settings(&parse_arguments(typed))
    }

    #[test]
    fn a_single_knob_overrides_the_preset_in_either_order() {
        let it = settings("idle=5 strength=강");
        assert_eq!(
            (it.active, it.idle, it.debounce.as_secs()),
            (Span::minutes(3), Span::minutes(5), 60)
        );
    }

    #[test]
    fn active_and_idle_are_clamped() {
        let it = settings("active=5s idle=3h");
        assert_eq!((it.active.as_secs(), it.idle.as_secs()), (60, 3600));
    }

    #[test]
    fn what_is_not_understood_warns_and_falls_back() {
        let it = settings("strength=wild debonce=1 idle=soon");
        assert_eq!((it.strength, it.idle), (Strength::Medium, Span::minutes(25)));
        assert_eq!(it.warnings.len(), 3);
        assert!(it.warnings[0].contains("did you mean \"debounce\""));
    }

    #[test]
    fn odd_spacing_reads_the_same() {
        let it = settings("  strength = high\n\trisk=*.{sql,tf}, pay/**  # money\n");
        assert_eq!((it.strength, it.warnings.len()), (Strength::High, 0));
        assert_eq!(it.risk.patterns(), ["*.{sql,tf}", "pay/**"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn saved_arguments_read_back(values in prop::collection::vec("[ -~강]{0,12}", 0..4)) {
            let arguments: Vec<String> = values.iter().map(|it| format!("focus={it}")).collect();
            prop_assert_eq!(parse_arguments(&format_arguments(&arguments)), arguments);
        }

        #[test]
        fn any_text_gives_intervals_in_range(typed in "((idle|active|risk)=\\PC{0,8} ?){0,4}") {
            let it = settings(&typed);
            prop_assert!((60..=3600).contains(&it.idle.as_secs().max(it.active.as_secs())));
        }
    }
}
