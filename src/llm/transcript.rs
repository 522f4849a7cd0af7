//! Reading what each CLI prints: its last words, what it used, and whether it failed.

use serde_json::Value;

use super::failure::mentions;
use super::rate_limits::{RateLimits, Window};
use super::{Usage, count, schema};
use crate::clock::Timestamp;
use crate::config::model::Program;
use crate::process::Finished;

const LIMIT_PHRASES: [&str; 7] = [
    "you've hit your",
    "you've reached your",
    "you're out of",
    "usage limit",
    "resource exhausted",
    "quota exceeded",
    "exhausted your capacity",
];

#[derive(Debug, Default)]
pub(super) struct Transcript {
    pub last_words: String,
    pub usage: Usage,
    pub rate_limits: RateLimits,
    /// Whether it stopped because the account's allowance is used up.
    pub limited: bool,
    /// The exit code does not show every failure.
    error: Option<String>,
    /// Whether the event that ends a turn was seen.
    complete: bool,
}

impl Transcript {
    pub fn read(program: Program, stdout: &str, stderr: &str) -> Self {
        let mut transcript = Self::default();
        let take = match program {
            Program::Claude => Self::claude,
            Program::Codex => Self::codex,
            Program::Gemini => Self::gemini,
            Program::OpenCode => Self::opencode,
            Program::Command => {
                return Self { last_words: stdout.to_owned(), complete: true, ..transcript };
            }
        };
        for event in [stdout, stderr].into_iter().flat_map(schema::objects) {
            take(&mut transcript, &event);
        }
        transcript.limited |=
            transcript.error.as_ref().is_some_and(|it| mentions(it, &LIMIT_PHRASES));
        transcript
    }

    /// Why the run gave no whole answer, if it did not.
    pub fn failure(&self, program: Program, done: &Finished) -> Option<String> {
        let name =
            if program == Program::Command { "the command".to_owned() } else { program.name() };
        let said = Some(done.tail(3)).filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
        let said = said.unwrap_or_default();
        match &self.error {
            Some(error) => Some(format!("{name} failed: {error}")),
            None if !done.succeeded() => Some(format!("{name} {}{said}", done.end)),
            None if !self.complete => Some(format!("{name} printed no result{said}")),
            None => None,
        }
    }

    /// Claude Code's events, which a `command` agent may print too.
    pub fn claude(&mut self, event: &Value) {
        if event["type"] == "rate_limit_event" {
            self.claude_limits(&event["rate_limit_info"]);
        }
        if event["type"] != "result" {
            return;
        }
        let usage = &event["usage"];
        self.spend(
            &[
                &usage["input_tokens"],
                &usage["cache_read_input_tokens"],
                &usage["cache_creation_input_tokens"],
            ],
            &usage["output_tokens"],
            &event["total_cost_usd"],
        );
        self.complete = true;
        self.last_words = match &event["structured_output"] {
            Value::Null => words(&event["result"]),
            structured => structured.to_string(),
        };
        // Logged out, it says "success" and sets `is_error`.
        let subtype = event["subtype"].as_str().filter(|it| *it != "success");
        if event["is_error"] == true || subtype.is_some() {
            let errors = event["errors"].as_array().into_iter().flatten().chain([&event["result"]]);
            let parts: Vec<&str> =
                subtype.into_iter().chain(errors.filter_map(Value::as_str)).collect();
            self.error = Some(parts.join(": "));
            self.limited |= event["api_error_status"] == 429;
        } else {
            self.limited = false;
        }
    }

    fn claude_limits(&mut self, info: &Value) {
        let rejected = info["status"] == "rejected";
        self.limited = rejected;
        let RateLimits { five_hour, seven_day } = &mut self.rate_limits;
        for (name, slot) in [("five_hour", five_hour), ("seven_day", seven_day)] {
            let (figures, used) = if rejected && info["rateLimitType"] == name {
                (info, Some(1.0))
            } else {
                let figures = &info["unifiedWindows"][name];
                (figures, figures["utilization"].as_f64())
            };
            if let (Some(used), Some(resets_at)) = (used, figures["resetsAt"].as_i64()) {
                *slot =
                    Some(Window { used_percentage: used * 100.0, resets_at: Timestamp(resets_at) });
            }
        }
    }

    fn codex(&mut self, event: &Value) {
        match event["type"].as_str() {
            Some("item.completed") if event["item"]["type"] == "agent_message" => {
                self.last_words = words(&event["item"]["text"]);
            }
            // An earlier `error`, such as "Reconnecting", was got over.
            Some("turn.completed") => {
                (self.complete, self.error) = (true, None);
                self.spend(
                    &[&event["usage"]["input_tokens"]],
                    &event["usage"]["output_tokens"],
                    &Value::Null,
                );
            }
            Some("turn.failed") => self.error = Some(words(&event["error"]["message"])),
            Some("error") => self.error = Some(words(&event["message"])),
            _ => {}
        }
    }

    fn gemini(&mut self, event: &Value) {
        for model in event["stats"]["models"].as_object().into_iter().flat_map(|it| it.values()) {
            self.spend(&[&model["tokens"]["prompt"]], &model["tokens"]["candidates"], &Value::Null);
        }
        if event["response"].is_string() {
            (self.complete, self.last_words) = (true, words(&event["response"]));
        }
        if event["error"].is_object() {
            self.error = Some(words(&event["error"]["message"]));
            self.limited |= event["error"]["code"] == 429;
        }
    }

    fn opencode(&mut self, event: &Value) {
        let (part, error) = (&event["part"], &event["error"]);
        match event["type"].as_str() {
            Some("text") => (self.complete, self.last_words) = (true, words(&part["text"])),
            Some("step_finish") => {
                self.complete = true;
                let tokens = &part["tokens"];
                self.spend(
                    &[&tokens["input"], &tokens["cache"]["read"]],
                    &tokens["output"],
                    &part["cost"],
                );
                if part["reason"] == "length" {
                    self.error = Some("the reply was cut short".to_owned());
                }
            }
            Some("error") => {
                self.error = Some(format!(
                    "{}: {}",
                    words(&error["name"]),
                    words(&error["data"]["message"])
                ));
                self.limited |= error["data"]["statusCode"] == 429;
            }
            _ => {}
        }
    }

    fn spend(&mut self, inputs: &[&Value], output: &Value, cost: &Value) {
        let usage = &mut self.usage;
        usage.input_tokens =
            inputs.iter().map(|it| count(it)).fold(usage.input_tokens, u32::saturating_add);
        usage.output_tokens = usage.output_tokens.saturating_add(count(output));
        if let Some(cost) = cost.as_f64().filter(|cost| *cost >= 0.0) {
            *usage.cost_usd.get_or_insert(0.0) += cost;
        }
    }
}

fn words(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claude_names_its_windows_and_the_one_that_ran_out() {
        let output = r#"{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"five_hour","resetsAt":90,"unifiedWindows":{"seven_day":{"utilization":0.25,"resetsAt":700}}}}
{"type":"result","subtype":"success","is_error":true,"result":"You've hit your limit","total_cost_usd":0.5}"#;
        let transcript = Transcript::read(Program::Claude, output, "");
        let window =
            |used_percentage, at| Some(Window { used_percentage, resets_at: Timestamp(at) });
        assert_eq!(
            transcript.rate_limits,
            RateLimits { five_hour: window(100.0, 90), seven_day: window(25.0, 700) }
        );
        assert_eq!((transcript.limited, transcript.usage.cost_usd), (true, Some(0.5)));
    }
}
