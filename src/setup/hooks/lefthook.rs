//! Lefthook never runs the hook that it replaces, so jarvis becomes a step in its personal config.

use std::path::Path;

use super::block::{self, CLOSING, OPENING};
use super::scripts::Hook;
use crate::text;

/// Whether the project's lefthook config has this hook, so that lefthook will claim its file.
pub fn claims(root: &Path, hook: Hook) -> bool {
    let stems = ["lefthook", ".lefthook", ".config/lefthook"];
    let extensions = ["yml", "yaml", "toml", "json", "jsonc"];
    let names = stems.into_iter().flat_map(|stem| extensions.map(|it| format!("{stem}.{it}")));
    let mut configs = names.filter_map(|name| text::read_typed(&root.join(name)).ok().flatten());
    let opens_section = |line: &str| {
        let rest =
            line.trim_start_matches([' ', '\t', '[', '{', '"', '\'']).strip_prefix(hook.name);
        rest.is_some_and(|rest| rest.starts_with([':', '.', ']', '"', '\'']))
    };
    configs.any(|config| config.lines().any(opens_section))
}

/// The command for lefthook's `run`.
pub fn command(hook: Hook) -> String {
    let arguments = (1..=hook.arguments).map(|number| format!(" \"{{{number}}}\""));
    arguments.fold(hook.step(), |line, argument| line + &argument)
}

/// The YAML with jarvis's step added. `None` if its shape leaves no safe place for one.
pub fn with_step(yaml: &str, hook: Hook) -> Option<String> {
    // The edit is made on lines, to keep every byte, so a real parser has the last word.
    let is_valid = |text: &String| crate::yaml::to_json(text).is_ok();
    insert_step(yaml, hook).filter(is_valid)
}

fn insert_step(yaml: &str, hook: Hook) -> Option<String> {
    let lines: Vec<&str> = yaml.lines().map(str::trim_end).collect();
    let is_content = |line: &&str| !line.is_empty() && !line.trim_start().starts_with('#');
    let unquoted = |line: &str| line.replace(['"', '\'', '\u{feff}'], "");
    let header = format!("{}:", hook.name);
    let Some(at) = lines.iter().position(|line| unquoted(line).starts_with(&header)) else {
        let first = lines.iter().position(is_content);
        let start = first.filter(|at| lines[*at] == "---").map_or(0, |at| at + 1);
        let mut content = lines[start..].iter().copied().filter(is_content);
        if content.next().is_some_and(|line| line.starts_with([' ', '{', '%', '\u{feff}'])) {
            return None;
        }
        let section = format!("{header}\n{}", steps(hook, "  ", "commands"));
        return block::inserted(yaml, start, &format!("{OPENING}\n{section}{CLOSING}\n"));
    };
    let body = lines[at + 1..].iter().copied().filter(is_content);
    let body: Vec<&str> = body.take_while(|line| line.starts_with(' ')).collect();
    let indent = body.first().map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
    let has =
        |key: &&str| body.iter().any(|it| unquoted(it).starts_with(&format!("{indent}{key}:")));
    let free = ["commands", "jobs"].into_iter().find(|key| !has(key))?;
    let is_plain = unquoted(lines[at]).split('#').next()?.trim_end() == header;
    let steps = format!("{OPENING}\n{}{CLOSING}\n", steps(hook, indent, free));
    block::inserted(yaml, at + 1, &steps).filter(|_| is_plain)
}

fn steps(hook: Hook, indent: &str, key: &str) -> String {
    let name = if key == "jobs" { "- name: jarvis" } else { "jarvis:" };
    let mut lines = vec![format!("{key}:"), format!("  {name}")];
    lines.push(format!("    run: '{}'", command(hook)));
    lines.extend(hook.has_input.then(|| "    use_stdin: true".to_owned()));
    lines.iter().flat_map(|line| [indent, line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::super::scripts::PRE_PUSH;
    use super::*;

    fn edited(yaml: &str) -> Value {
        let edited = with_step(yaml, PRE_PUSH).unwrap();
        assert_eq!(block::without_blocks(&edited), yaml);
        crate::yaml::to_json(&edited).unwrap()
    }

    #[test]
    fn the_step_joins_whatever_the_file_has() {
        for yaml in ["", "colors: false", "# mine\r\n---\r\ncolors: false\r\n", "pre-push:\n"] {
            let step = &edited(yaml)["pre-push"]["commands"]["jarvis"];
            assert_eq!(
                (&step["run"], &step["use_stdin"]),
                (&command(PRE_PUSH).into(), &true.into())
            );
        }
        let both = &edited("pre-push: # slow\n    commands:\n        a:\n            run: b\n");
        assert_eq!(both["pre-push"]["commands"]["a"]["run"], "b");
        assert_eq!(both["pre-push"]["jobs"][0]["name"], "jarvis");
    }

    #[test]
    fn a_shape_that_would_break_is_left_alone() {
        for yaml in [
            "a: 1\rpre-push:\r",
            "a:\n\tb: [\n",
            "pre-push: {}\n",
            "{colors: false}\n",
            "pre-push:\n  jobs: []\n  commands: {}\n",
        ] {
            assert_eq!(with_step(yaml, PRE_PUSH), None, "{yaml}");
        }
    }
}
