//! Structured replies: a type's schema in the form that the strictest backend takes, and reading one.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::failure::Failure;

const BOUNDS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

/// No references, every object closed and every property required. `T` must be a struct.
///
/// Bounds keep a small local model from rambling, but the vendors' APIs refuse some of them.
pub(super) fn of<T: JsonSchema>(with_bounds: bool) -> Value {
    let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    tighten(&mut schema, with_bounds);
    schema
}

fn tighten(schema: &mut Value, with_bounds: bool) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| {
        !["$schema", "title", "format", "default"].contains(&key.as_str())
            && (with_bounds || !BOUNDS.contains(&key.as_str()))
    });
    if let Some(choices) = schema.remove("oneOf") {
        schema.insert("anyOf".into(), choices);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(|it| tighten(it, with_bounds));
        let names = properties.keys().cloned().collect();
        schema.insert("required".into(), names);
        schema.insert("additionalProperties".into(), false.into());
    }
    if let Some(items) = schema.get_mut("items") {
        tighten(items, with_bounds);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        for choice in choices {
            tighten(choice, with_bounds);
        }
    }
}

/// Reads a reply, which may have thinking, prose or a code fence around its object.
pub(super) fn read<T: DeserializeOwned>(reply: &str) -> Result<T, Failure> {
    let reply = match reply.trim_start().strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").map_or("", |(_, answer)| answer),
        None => reply,
    };
    let mut rest = reply;
    let mut found = Err(Failure::malformed("it holds no JSON object"));
    while let Some(start) = object_start(rest) {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => match T::deserialize(value) {
                Ok(answer) => found = Ok(answer),
                Err(error) if found.is_err() => found = Err(Failure::malformed(&error.to_string())),
                Err(_) => {}
            },
            // Neither what came before a broken object nor a part of it is the answer.
            Some(Err(error)) => return Err(Failure::malformed(&error.to_string())),
            None => break,
        }
        rest = &rest[start + values.byte_offset()..];
    }
    found
}

/// The first brace that opens JSON, not one of prose or code.
fn object_start(text: &str) -> Option<usize> {
    text.match_indices('{')
        .map(|(at, _)| at)
        .find(|at| text[at + 1..].trim_start().starts_with('"'))
}

/// The JSON objects that start a line of a program's output, among whatever else it printed.
pub(super) fn objects(output: &str) -> Vec<Value> {
    let (mut found, mut rest) = (Vec::new(), output);
    while !rest.is_empty() {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        if rest.starts_with('{')
            && let Some(Ok(value)) = values.next()
        {
            found.push(value);
            rest = &rest[values.byte_offset()..];
        }
        rest = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize, JsonSchema)]
    struct Reply {
        #[schemars(length(max = 3))]
        items: Vec<Item>,
    }

    #[derive(Debug, PartialEq, serde::Deserialize, JsonSchema)]
    struct Item {
        title: Option<u32>,
    }

    #[test]
    fn a_schema_is_closed_all_the_way_down() {
        let item = json!({"type": "object", "properties": {"title": {"type": ["integer", "null"]}},
            "required": ["title"], "additionalProperties": false});
        assert_eq!(
            of::<Reply>(false)["properties"]["items"],
            json!({"type": "array", "items": item})
        );
        assert_eq!(of::<Reply>(true)["properties"]["items"]["maxItems"], 3);
    }

    #[test]
    fn an_object_is_found_in_its_wrapping() {
        for reply in [
            "```json\n{\n \"items\": []}\n```",
            "<think>{\"items\": [{\"title\": 1}]}</think>{\"items\": []}",
            "In `fn a() { b }` all is well: {\"items\": []} Done.",
        ] {
            assert_eq!(read::<Reply>(reply).unwrap(), Reply { items: vec![] }, "{reply}");
        }
    }

    #[test]
    fn what_is_not_a_whole_answer_is_an_error() {
        for reply in [
            "",
            "Looks good to me.",
            "{}",
            "{\"error\": \"busy\"}",
            "{\"items\": [{\"items\": []}, {\"ti",
            "{\"items\": []} I mean {\"items\": [{",
            "<think>{\"items\": []}",
        ] {
            assert!(read::<Reply>(reply).is_err(), "{reply}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn events_are_found_among_any_other_lines(noise in "[^{]{0,40}", word in "\\PC{0,20}") {
            let event = json!({"text": word, "inner": {"a": 1}});
            let output = format!("{noise}\n{event}\n{{{noise}\n{event:#}\n");
            proptest::prop_assert_eq!(objects(&output), [event.clone(), event]);
        }

        #[test]
        fn no_part_of_a_reply_reads_as_the_whole(cut in 0_usize..37) {
            let reply = r#"{"items": [{"title": 1}, {"title": 2}]}"#;
            proptest::prop_assert!(read::<Reply>(&reply[..cut]).is_err());
        }
    }
}
