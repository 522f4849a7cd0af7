//! Adding jarvis to Claude Code's settings and removing it, with everything else left as it is.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::outcome::problem;
use crate::{files, process, text};

const LOCAL: &str = ".claude/settings.local.json";
const SHARED: &str = ".claude/settings.json";
const EVENTS: [(&str, Option<&str>); 3] = [
    ("PostToolUse", Some("Edit|MultiEdit|Write|NotebookEdit")),
    ("UserPromptSubmit", None),
    ("Stop", None),
];
const HOOK: &str = "agent-hook";
const STATUS_LINE: &str = "statusline --claude";

#[derive(Serialize)]
pub struct Installed {
    pub file: &'static str,
    pub changed: bool,
    pub status_line: StatusLine,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StatusLine {
    Set,
    /// The person has one of their own.
    Kept,
}

pub fn install(root: &Path, shared: bool) -> Result<Installed> {
    let file = if shared { SHARED } else { LOCAL };
    let program = if shared { "jarvis".to_owned() } else { own_path()? };
    let command = |arguments: &str| json!(format!("{program} {arguments}"));
    // Ours would hide one that is set in a weaker file.
    let elsewhere = [Some(root.join(SHARED)), Some(root.join(LOCAL)), personal_file()];
    let has_own =
        elsewhere.iter().flatten().filter_map(|path| read(path, "").ok()).any(|settings| {
            !settings["statusLine"].is_null() && !runs(&settings["statusLine"], STATUS_LINE)
        });
    let changed = edit(root, file, |settings| {
        for (event, matcher) in EVENTS {
            let groups = &mut settings["hooks"][event];
            if let Some(ours) = hooks_of(groups).find(|hook| runs(hook, HOOK)) {
                ours["command"] = command(HOOK);
                continue;
            }
            let mut group = matcher.map_or(json!({}), |matcher| json!({"matcher": matcher}));
            group["hooks"] = json!([{"type": "command", "command": command(HOOK), "timeout": 30}]);
            *groups = groups.as_array().into_iter().flatten().cloned().chain([group]).collect();
        }
        if !has_own {
            settings["statusLine"]["type"] = "command".into();
            settings["statusLine"]["command"] = command(STATUS_LINE);
        }
    })?;
    Ok(Installed {
        file,
        changed,
        status_line: if has_own { StatusLine::Kept } else { StatusLine::Set },
    })
}

/// Returns the files that changed.
pub fn uninstall(root: &Path) -> Result<Vec<&'static str>> {
    let changed =
        |file| edit(root, file, remove).map(|changed| changed.then_some(file)).transpose();
    [LOCAL, SHARED].into_iter().filter_map(changed).collect()
}

fn remove(settings: &mut Value) {
    let Some(settings) = settings.as_object_mut() else { return };
    settings.retain(|key, value| match (key.as_str(), value) {
        ("statusLine", line) => !runs(line, STATUS_LINE),
        ("hooks", Value::Object(events)) if !events.is_empty() => {
            events.retain(|_, groups| {
                !prune(groups, |group| {
                    group
                        .get_mut("hooks")
                        .is_some_and(|hooks| prune(hooks, |hook| runs(hook, HOOK)))
                })
            });
            !events.is_empty()
        }
        _ => true,
    });
}

/// Removes the members of a list that `goes`, and says whether that emptied it.
fn prune(list: &mut Value, mut goes: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(list) = list.as_array_mut().filter(|list| !list.is_empty()) else { return false };
    list.retain_mut(|member| !goes(member));
    list.is_empty()
}

fn hooks_of(groups: &mut Value) -> impl Iterator<Item = &mut Value> {
    let groups = groups.as_array_mut().into_iter().flatten();
    groups.filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten()
}

/// Whether an entry's command is some jarvis with just these arguments.
fn runs(entry: &Value, arguments: &str) -> bool {
    let words = entry["command"].as_str().and_then(shlex::split).unwrap_or_default();
    words.split_first().is_some_and(|(program, rest)| {
        program.rsplit('/').next().is_some_and(|name| name.starts_with("jarvis"))
            && rest.join(" ") == arguments
    })
}

/// Says whether the file changed.
fn edit(root: &Path, name: &str, change: impl FnOnce(&mut Value)) -> Result<bool> {
    let path = root.join(name);
    let existing = path.ancestors().find_map(|it| fs::canonicalize(it).ok());
    if !existing.is_some_and(|real| real.starts_with(root)) {
        return Err(problem(
            format!("{name} is a link to outside the repository"),
            "replace the link with a file",
        ));
    }
    let path = fs::canonicalize(&path).unwrap_or(path);
    let before = read(&path, name)?;
    let mut after = before.clone();
    change(&mut after);
    if after != before {
        files::write_atomically(&path, format!("{after:#}\n").as_bytes())?;
    }
    Ok(after != before)
}

fn read(path: &Path, name: &str) -> Result<Value> {
    let unusable = |why: String| {
        problem(format!("cannot use {name}: {why}"), "fix it; jarvis has not changed it")
    };
    let text = text::read_typed(path).map_err(|error| unusable(error.to_string()))?;
    let text = text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}".to_owned());
    let settings: Value = serde_json::from_str(&text)
        .map_err(|error| unusable(format!("it is not JSON: {error}")))?;
    let hooks = &settings["hooks"];
    let lists_are_lists =
        EVENTS.iter().all(|(event, _)| hooks[event].is_null() || hooks[event].is_array());
    if !settings.is_object() || !(hooks.is_null() || hooks.is_object()) || !lists_are_lists {
        return Err(unusable("it is not an object with a list of hooks for each event".to_owned()));
    }
    Ok(settings)
}

fn personal_file() -> Option<PathBuf> {
    let named = std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from);
    Some(named.or_else(|| Some(files::home().ok()?.join(".claude")))?.join("settings.json"))
}

/// The bare name where PATH leads to this program, since that survives an upgrade.
fn own_path() -> Result<String> {
    let own = fs::canonicalize(std::env::current_exe()?)?;
    let is_on_path = process::find_on_path("jarvis")
        .and_then(|it| fs::canonicalize(it).ok())
        .is_some_and(|it| it == own);
    Ok(if is_on_path {
        "jarvis".to_owned()
    } else {
        text::shell_quote(&own.to_string_lossy()).into_owned()
    })
}
