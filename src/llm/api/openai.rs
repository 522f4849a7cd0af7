//! OpenAI's chat completions, and the servers that imitate them.

use serde_json::json;

use super::{Api, answer, content, messages, ollama, usage};
use crate::llm::Answer;
use crate::llm::failure::Failure;
use crate::llm::prompt::Outgoing;

pub(super) fn ask(api: &Api, outgoing: &Outgoing) -> Result<Answer, Failure> {
    let mut request = json!({"model": api.name, "messages": messages(outgoing)});
    // OpenAI's reasoning models refuse the old name of the cap, and Ollama ignores the new one.
    if Api::is_vendor(api.model.settings) {
        request["max_completion_tokens"] = api.model.reply_tokens().into();
    } else {
        request["max_tokens"] = api.model.reply_tokens().into();
        request["temperature"] = 0.into();
    }
    if let Some(schema) = &outgoing.schema {
        request["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": true, "schema": schema},
        });
    }
    let reply = api.post(&api.versioned("chat/completions"), &request)?;
    let usage = usage(&reply["usage"]["prompt_tokens"], &reply["usage"]["completion_tokens"]);
    let choice = &reply["choices"][0];
    let truncated = reply["system_fingerprint"] == "fp_ollama"
        && was_truncated(outgoing, usage.input_tokens as usize, ollama::loaded_window(api));
    let text = match (choice["message"]["refusal"].as_str(), choice["finish_reason"].as_str()) {
        _ if truncated => Err(Failure::overflow("Ollama dropped a part of it")),
        (Some(refusal), _) if !refusal.is_empty() => Err(Failure::refused(refusal)),
        (_, Some("stop") | None) => content(&choice["message"]["content"]),
        (_, Some("length")) => Err(Failure::cut_short()),
        (_, Some(other)) => Err(Failure::refused(other)),
    };
    answer(text, usage)
}

/// By this route Ollama cuts a long prompt and still answers 200.
fn was_truncated(outgoing: &Outgoing, counted: usize, window: Option<usize>) -> bool {
    let words = outgoing.whole().split_whitespace().count();
    counted < words || window.is_some_and(|window| outgoing.tokens().max(counted + 1) >= window)
}
