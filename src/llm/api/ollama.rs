//! Ollama's own API.

use serde_json::json;

use super::{Api, PROBE_TIMEOUT, answer, content, messages, usage};
use crate::http::Request;
use crate::llm::Answer;
use crate::llm::failure::Failure;
use crate::llm::prompt::Outgoing;

pub(super) fn ask(api: &Api, outgoing: &Outgoing) -> Result<Answer, Failure> {
    let mut request = json!({
        "model": api.name,
        "messages": messages(outgoing),
        "stream": false,
        "think": false,
        // Otherwise the start of a long prompt is dropped in silence.
        "truncate": false,
        "options": {
            "num_ctx": api.model.window(),
            "num_predict": api.model.reply_tokens(),
            "temperature": 0,
        },
    });
    if let Some(schema) = &outgoing.schema {
        request["format"] = schema.clone();
    }
    let reply = api.post(&api.native("chat"), &request)?;
    let text = match reply["done_reason"].as_str() {
        _ if reply["done"] == false => Err(Failure::cut_short()),
        Some("length") => Err(Failure::cut_short()),
        Some("stop") | None => content(&reply["message"]["content"]),
        Some(other) => Err(Failure::refused(other)),
    };
    answer(text, usage(&reply["prompt_eval_count"], &reply["eval_count"]))
}

pub(super) fn probe(api: &Api) -> Result<String, Failure> {
    let request = Request::post(&api.native("show")).json(&json!({"model": api.name}));
    let shown = api.exchange(request, PROBE_TIMEOUT)?;
    let mut facts = shown["model_info"].as_object().into_iter().flatten();
    let window =
        facts.find(|(key, _)| key.ends_with(".context_length")).and_then(|it| it.1.as_u64());
    Ok(match window.filter(|window| *window < api.model.window().into()) {
        Some(window) => format!("answers, but its window is only {window} tokens"),
        None => "answers".to_owned(),
    })
}

/// The window that the model is loaded with, which a request by the OpenAI route cannot choose.
pub(super) fn loaded_window(api: &Api) -> Option<usize> {
    let running = api.exchange(Request::get(&api.native("ps")), PROBE_TIMEOUT).ok()?;
    let is_ours = |name: &str| name == api.name || name.strip_suffix(":latest") == Some(api.name);
    let ours =
        running["models"].as_array()?.iter().find(|it| it["name"].as_str().is_some_and(is_ours))?;
    ours["context_length"].as_u64()?.try_into().ok()
}
