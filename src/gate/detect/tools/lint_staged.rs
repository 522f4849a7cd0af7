//! lint-staged's config, which may be data or JavaScript.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::super::top::{Top, strings};

const DATA: [&str; 4] =
    [".lintstagedrc", ".lintstagedrc.json", ".lintstagedrc.yaml", ".lintstagedrc.yml"];
/// A comment, or a string and the colon that makes it a key.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r#"//.*|/\*(?s:.*?)\*/|(?:'([^'\n]*)'|"([^"\n]*)"|`([^`]*)`)([ \t]*:)?"#;
    Regex::new(forms).expect("a fixed pattern is valid")
});

/// Each glob with one of its commands.
pub fn tasks(top: Top<'_>) -> Vec<(String, String)> {
    let data = DATA.iter().map(|name| top.data(name));
    let mut configs = [top.data("package.json")["lint-staged"].take()].into_iter().chain(data);
    if let Some(Value::Object(config)) = configs.find(Value::is_object) {
        let each = |(glob, commands): (&String, &Value)| {
            strings(commands).into_iter().map(|it| (glob.clone(), it)).collect::<Vec<_>>()
        };
        return config.iter().flat_map(each).collect();
    }
    let names = ["lint-staged.config", ".lintstagedrc"]
        .into_iter()
        .flat_map(|stem| ["js", "mjs", "cjs", "ts"].map(|it| format!("{stem}.{it}")));
    names.flat_map(|name| in_script(&top.text(&name))).collect()
}

/// The script is not run. A string that follows a quoted key is taken for one of its commands.
fn in_script(script: &str) -> Vec<(String, String)> {
    let (mut tasks, mut glob) = (Vec::new(), None);
    for found in LITERAL.captures_iter(script) {
        let Some(text) = (1..=3).find_map(|at| found.get(at)).map(|it| it.as_str()) else {
            continue;
        };
        let command = text.split("${").next().unwrap_or_default().trim();
        if found.get(4).is_some() {
            glob = Some(text);
        } else if command.starts_with(char::is_alphabetic) {
            tasks.extend(glob.map(|glob| (glob.to_owned(), command.to_owned())));
        }
    }
    tasks
}
