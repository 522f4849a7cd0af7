//! Answers to questions about the state: plain ones from the state itself, others from the model.

use anyhow::Result;
use serde::Serialize;

use super::collect::Collected;
use super::topics::{self, Topic};
use crate::clock;
use crate::context::Context;
use crate::llm::{self, Model, Prompt};

const ANSWERABLE: &str = "the branch, alerts, services, the inbox, the last gate or deploy, \
    findings, document reviews, notes, the queue, loops and the agent";

const INSTRUCTIONS: &str = "You answer a developer's question about their git repository from the \
    JSON state that their tool has collected. Times are epoch seconds. Be brief and use plain text. \
    If the state does not hold the answer, say so.";

/// The words that name each topic, in the singular.
const VOCABULARY: [(Topic, &str); 12] = [
    (
        Topic::Branch,
        "branch branche git ahead behind upstream staged unstaged untracked uncommitted dirty stash stashe",
    ),
    (Topic::Gate, "gate gated test ci"),
    (Topic::Deploy, "deploy deployed deployment redeploy redeployed"),
    (Topic::Services, "service server down healthy"),
    (Topic::Inbox, "inbox"),
    (Topic::Findings, "finding"),
    (Topic::Reviews, "review document"),
    (Topic::Notes, "note index coverage"),
    (Topic::Queue, "queue queued held"),
    (Topic::Loops, "loop"),
    (Topic::Agent, "agent question"),
    (Topic::Alerts, "alert alarm wrong attention p0 p1 p2 p3"),
];
/// A question with one of these asks for judgement, whatever its topic.
const OPEN_ENDED: &str = "why who should would could explain summarize summarise summary suggest \
    recommend describe compare advise risk risky safe safest best worst write draft cause caused fix";
/// So does a longer one.
const MOST_PLAIN_WORDS: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    State,
    Model,
    /// The state does not answer it, and there is no model.
    None,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub source: Source,
    pub answer: String,
}

/// The topics that a question names, and whether it asks for no more than their facts.
fn read(question: &str, services: &[&str]) -> (Vec<Topic>, bool) {
    let question = question.to_lowercase();
    let words: Vec<&str> =
        question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says = |list: &str| {
        let is = |word: &str, it: &str| word == it || word.strip_suffix('s') == Some(it);
        list.split(' ').any(|it| words.iter().any(|word| is(word, it)))
    };
    let mut topics: Vec<Topic> =
        VOCABULARY.iter().filter(|(_, list)| says(list)).map(|(topic, _)| *topic).collect();
    let names_service = services.iter().any(|name| super::chronic::names(&question, name));
    if names_service && !topics.contains(&Topic::Services) {
        topics.push(Topic::Services);
    }
    let asks_how = words.windows(2).any(|it| matches!(it, ["how", "do" | "can" | "to" | "come"]));
    let is_plain = words.len() <= MOST_PLAIN_WORDS && !says(OPEN_ENDED) && !asks_how;
    (topics, is_plain)
}

pub fn answer(cx: &Context, state: &Collected, question: &str) -> Result<Answer> {
    let services = state.services.known().into_iter().flatten();
    let (topics, is_plain) = read(question, &services.map(|it| &*it.name).collect::<Vec<_>>());
    let facts: Vec<String> = topics.iter().map(|topic| facts(*topic, state)).collect();
    if is_plain && !facts.is_empty() {
        return Ok(Answer { source: Source::State, answer: facts.join("\n") });
    }
    if let Some(model) = Model::configured(cx) {
        return Ok(Answer { source: Source::Model, answer: ask(cx, model, state, question)? });
    }
    let limit = format!(
        "That needs a model, and no approved [model] is configured. Without one, jarvis can answer \
         plain questions about {ANSWERABLE}."
    );
    Ok(Answer { source: Source::None, answer: [vec![limit], facts].concat().join("\n") })
}

fn facts(topic: Topic, state: &Collected) -> String {
    let gates = state.recorded.gates.known();
    let last = match topic {
        Topic::Gate => gates.and_then(|it| it.last_gate.as_ref()),
        Topic::Deploy => gates.and_then(|it| it.last_deploy.as_ref()),
        _ => None,
    };
    let mut lines: Vec<String> = Vec::new();
    lines.extend(last.map(|it| format!("last {}: {}", topic.name(), topics::milestone(it).1)));
    lines.extend(topic.line(state).map(|(_, line)| format!("{}: {line}", topic.name())));
    match topic {
        Topic::Alerts => {
            let alerts = state.recorded.alerts.known().into_iter().flatten();
            lines.extend(alerts.map(|it| format!("  {} {} [{}]", it.priority, it.message, it.id)));
        }
        Topic::Services => lines.extend(state.services.known().into_iter().flatten().map(|it| {
            format!("  {} is {}: {}", it.name, if it.up { "up" } else { "down" }, it.detail)
        })),
        _ => {}
    }
    if lines.is_empty() {
        let absent = match topic {
            Topic::Notes => "none indexed",
            Topic::Services | Topic::Inbox | Topic::Reviews => "none configured",
            Topic::Gate | Topic::Deploy => "none has run yet",
            _ => "nothing under way",
        };
        lines.push(format!("{}: {absent}", topic.name()));
    }
    lines.join("\n")
}

fn ask(cx: &Context, model: Model<'_>, state: &Collected, question: &str) -> Result<String> {
    let mut fields = state.scrubbed(cx)?;
    let body = |fields: &serde_json::Value| {
        let state = llm::data("state", &fields.to_string());
        format!("{state}\n\nThe time is {}.\nQuestion: {question}", clock::now().0)
    };
    let room = model.room().saturating_sub(llm::estimate_tokens(INSTRUCTIONS) * 2);
    for most in [20, 8, 3] {
        if llm::estimate_tokens(&body(&fields)) > room {
            shorten_lists(&mut fields, most);
        }
    }
    model.text(&Prompt::new("query", INSTRUCTIONS, body(&fields)))
}

/// Cuts every list to its first items, and says so in the list.
fn shorten_lists(value: &mut serde_json::Value, most: usize) {
    if let Some(items) = value.as_array_mut().filter(|items| items.len() > most) {
        items.truncate(most);
        items.push("more are left out".into());
    }
    for field in value.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        shorten_lists(field, most);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_questions_are_told_from_those_that_need_judgement() {
        for (question, topics, is_plain) in [
            ("What branch am I on?", &[Topic::Branch][..], true),
            ("any ALERTS", &[Topic::Alerts], true),
            ("is web-shop up?", &[Topic::Services], true),
            ("how many items are in my inbox", &[Topic::Inbox], true),
            ("did the last gate pass, and was it deployed?", &[Topic::Gate, Topic::Deploy], true),
            ("why did the gate fail?", &[Topic::Gate], false),
            ("how do I deploy", &[Topic::Deploy], false),
            ("investigate the gateway", &[], true),
        ] {
            assert_eq!(read(question, &["web-shop"]), (topics.to_vec(), is_plain), "{question}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_named_topic_is_found_in_any_text(before in "\\PC{0,20}", service in "\\PC{0,3}") {
            let (topics, _) = read(&format!("{before} inbox?"), &[&service]);
            assert!(topics.contains(&Topic::Inbox));
        }
    }
}
