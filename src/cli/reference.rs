//! Tests that keep the generated reference true. `UPDATE_DOCS=1 cargo test reference` rewrites it.

use std::fmt::Write;
use std::path::Path;

use clap::{Arg, CommandFactory};
use serde_json::Value;

use crate::config::Config;

fn check(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|written| written == generated);
    assert!(is_current, "docs/{name} is out of date: run `UPDATE_DOCS=1 cargo test reference`");
}

fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}

fn argument_table<'a>(page: &mut String, arguments: impl Iterator<Item = &'a Arg>) {
    for (index, argument) in arguments.filter(|it| !it.is_hide_set()).enumerate() {
        if index == 0 {
            page.push_str("\n| Argument | Meaning |\n|---|---|\n");
        }
        let takes_value = argument.get_action().takes_values();
        let named = argument.get_value_names().map(|names| names[0].to_string());
        let flag = argument
            .get_long()
            .map(|it| format!("--{it}"))
            .or(argument.get_short().map(|it| format!("-{it}")));
        let usage: Vec<String> = flag.into_iter().chain(named.filter(|_| takes_value)).collect();
        let mut meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let values: Vec<String> =
            argument.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        if takes_value && !values.is_empty() {
            write!(meaning, ": {}", values.join(", ")).unwrap();
        }
        if let Some(default) = argument.get_default_values().first().filter(|_| takes_value) {
            write!(meaning, " [default: {}]", default.display()).unwrap();
        }
        writeln!(page, "| `{}` | {} |", cell(&usage.join(" ")), cell(&meaning)).unwrap();
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut page =
        "# Commands\n\nGenerated from the source by `UPDATE_DOCS=1 cargo test reference`. \
        Exit codes and environment variables are in [config.md](config.md).\n\n## Everywhere\n"
            .to_owned();
    argument_table(&mut page, super::Cli::command().get_arguments());
    for (name, command) in super::help::every_command() {
        writeln!(
            page,
            "\n## {name}\n\n{}.",
            command.get_about().expect("every command is described")
        )
        .unwrap();
        argument_table(&mut page, command.get_arguments());
    }
    check("commands.md", &page);
}

/// Follows references and the `null` of an option down to the schema that says something.
fn resolved<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let referred = schema["$ref"].as_str().and_then(|it| root.pointer(it.trim_start_matches('#')));
    let optional = schema["anyOf"].as_array().filter(|it| it.len() == 2 && it[1]["type"] == "null");
    referred.or(optional.map(|it| &it[0])).map_or(schema, |inner| resolved(root, inner))
}

/// The heading and the schema of the table that a key holds, if it holds one.
fn table<'a>(root: &'a Value, key: &str, schema: &'a Value) -> Option<(String, &'a Value)> {
    let schema = resolved(root, schema);
    let inner = |field: &str| resolved(root, &schema[field]);
    let forms = [
        (format!("[{key}]"), schema),
        (format!("[[{key}]]"), inner("items")),
        (format!("[{key}.NAME]"), inner("additionalProperties")),
    ];
    forms.into_iter().find(|(_, schema)| schema["properties"].is_object())
}

fn sections(page: &mut String, root: &Value, prefix: &str, parent: &Value) {
    for (name, property) in parent["properties"].as_object().unwrap() {
        let key = format!("{prefix}{name}");
        let about = |it: &Value| {
            cell(it["description"].as_str().unwrap_or_else(|| panic!("a key in {key} has no doc")))
        };
        let Some((heading, schema)) = table(root, &key, property) else {
            if prefix.is_empty() {
                writeln!(page, "\n## `[{key}]`\n\n{}", about(property)).unwrap();
            }
            continue;
        };
        writeln!(page, "\n## `{heading}`\n\n{}\n\n| Key | Meaning |\n|---|---|", about(property))
            .unwrap();
        for (name, property) in schema["properties"].as_object().unwrap() {
            let is_required =
                schema["required"].as_array().is_some_and(|it| it.contains(&name.as_str().into()));
            writeln!(
                page,
                "| `{name}` | {}{} |",
                if is_required { "Required. " } else { "" },
                about(property)
            )
            .unwrap();
        }
        sections(page, root, &format!("{}.", heading.trim_matches(['[', ']'])), schema);
    }
}

#[test]
fn the_config_reference_is_current() {
    let schema = schemars::schema_for!(Config).to_value();
    let mut page = "# Config keys\n\nGenerated from the source by `UPDATE_DOCS=1 cargo test reference`. \
        [config.md](config.md) says where the files are, and `jarvis config schema` prints the same as a JSON Schema.\n"
        .to_owned();
    sections(&mut page, &schema, "", &schema);
    check("config-keys.md", &page);
}
