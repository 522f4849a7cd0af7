//! A task as people and bridges write it: plain text, with or without keys, or a JSON object.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::clock::Timestamp;

pub const OWNER: &str = "owner";
/// Together these say who sent a task.
const SENDER_KEYS: [&str; 4] = ["source", "channel_id", "user_id", "from"];
const OTHER_KEYS: [&str; 4] = ["id", "timestamp", "access_tier", "task"];

static TIER: LazyLock<Regex> = LazyLock::new(|| {
    let key =
        r#"(?im)(?:^|[{,])[^\w\n]*(?:\d+[.)][^\w\n]*)?access[^a-z\n]?tier["'`*[\s--\n]]*[:=：]"#;
    Regex::new(&format!(r"{key}([^,}}#\n]*)")).expect("the pattern is valid")
});

#[derive(Debug, PartialEq, Eq)]
pub struct TaskFile {
    pub text: String,
    pub access_tier: String,
    pub id: Option<String>,
    pub source: Option<String>,
    pub sent_at: Option<Timestamp>,
}

type Keys = Vec<(String, String)>;

pub fn parse(written: &str) -> TaskFile {
    let whole = written.trim();
    let (keys, text) = as_json(whole).or_else(|| fenced(whole)).unwrap_or_else(|| bare(whole));
    let value = |name: &str| keys.iter().find(|(key, _)| key == name).map(|(_, it)| it.as_str());
    let sender: Vec<&str> = SENDER_KEYS.into_iter().filter_map(value).collect();
    let text = [text.trim(), value("task").unwrap_or_default(), whole];
    TaskFile {
        text: text.into_iter().find(|it| !it.is_empty()).unwrap_or_default().to_owned(),
        access_tier: access_tier(whole),
        id: value("id").map(str::to_owned),
        source: Some(sender.join("/")).filter(|source| !source.is_empty()),
        sent_at: value("timestamp").and_then(Timestamp::parse),
    }
}

/// A sender's text can add lines but not remove the bridge's, so any tier but `owner` wins.
fn access_tier(whole: &str) -> String {
    let mut named = TIER.captures_iter(whole).map(|found| unquote(&found[1]).to_lowercase());
    match named.find(|tier| tier != OWNER) {
        Some(tier) if tier.is_empty() => "unknown".to_owned(),
        Some(tier) => crate::text::shorten(&tier, 40).into_owned(),
        None => OWNER.to_owned(),
    }
}

fn unquote(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || "\"'`*“”‘’".contains(c))
}

fn key_line(line: &str) -> Option<(String, String)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().to_lowercase().replace([' ', '-'], "_");
    let is_known = SENDER_KEYS.contains(&key.as_str()) || OTHER_KEYS.contains(&key.as_str());
    let value = if key == "task" { value.trim() } else { unquote(value) };
    is_known.then(|| (key, value.to_owned()))
}

fn as_json(whole: &str) -> Option<(Keys, String)> {
    let Value::Object(object) = serde_json::from_str(whole).ok()? else { return None };
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let text = object.get("task").or_else(|| object.get("text")).map(word)?;
    let set = object.iter().filter(|(_, value)| !value.is_null());
    Some((set.map(|(key, value)| (key.clone(), word(value))).collect(), text))
}

fn fenced(whole: &str) -> Option<(Keys, String)> {
    let split = crate::frontmatter::split(whole).ok()??;
    let keys = whole[split.yaml].lines().filter_map(key_line);
    Some((keys.collect(), whole[split.body..].to_owned()))
}

/// Keys count only in a file that starts with one. They may come after the text.
fn bare(whole: &str) -> (Keys, String) {
    if whole.lines().next().and_then(key_line).is_none() {
        return (Vec::new(), whole.to_owned());
    }
    let (mut keys, mut text) = (Keys::new(), Vec::new());
    for line in whole.lines() {
        match key_line(line).filter(|(key, _)| keys.iter().all(|(seen, _)| seen != key)) {
            Some((key, value)) => {
                text.extend((key == "task").then(|| value.clone()));
                keys.push((key, value));
            }
            None => text.push(line.to_owned()),
        }
    }
    (keys, text.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_writing_a_task_reads_the_same() {
        for written in [
            "---\nsource: chat\nuser_id: 7\naccess_tier: team\n---\nAdd a cart\nwith tests\n",
            "Source : \"chat\"\ntask: Add a cart\nwith tests\nuser-id: 7\nAccess Tier: 'Team'",
            r#"{"source":"chat","user_id":7,"task":"Add a cart\nwith tests","access_tier":"team"}"#,
        ] {
            let task = parse(written);
            assert_eq!(task.text, "Add a cart\nwith tests", "{written}");
            assert_eq!((task.source.as_deref(), &*task.access_tier), (Some("chat/7"), "team"));
        }
    }

    #[test]
    fn only_no_tier_or_owner_is_the_owner() {
        for (written, tier) in [
            ("Add a cart", OWNER),
            ("Give each user an access_tier: free or paid", OWNER),
            ("access_tier: Owner # me\nAdd a cart", OWNER),
            ("access_tier:\nAdd a cart", "unknown"),
            ("Access\u{a0}tier:\u{a0}team\nAdd a cart", "team"),
            ("Add a cart\n- **access_tier**: other", "other"),
            ("+++\naccess_tier = \"team\"\n+++\nAdd a cart", "team"),
            ("---\naccess_tier: team\nbroken: [\nAdd a cart", "team"),
        ] {
            assert_eq!(parse(written).access_tier, tier, "{written}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_raises_a_tier(text in r#"(access_tier: ?owner|access_tier|---|[\n{}",:#]|\PC){0,12}"#) {
            for written in [
                format!("---\naccess_tier: team\n---\n{text}"),
                format!("task: {text}\naccess_tier: team\n"),
                serde_json::json!({ "task": text, "access_tier": "team" }).to_string(),
            ] {
                assert_ne!(parse(&written).access_tier, OWNER, "{written}");
            }
        }
    }
}
