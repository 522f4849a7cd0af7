//! Where a plan comes from: a file, a URL, a tracker, standard input or the person's editor.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};

use super::trackers;
use crate::context::Context;
use crate::outcome::problem;
use crate::ui::Ui;
use crate::{files, text};

/// The source that stands for text typed in `$EDITOR`.
pub const EDITOR: &str = "editor";
const SIZE_LIMIT: usize = 1 << 20;
const TEMPLATE: &str = "<!-- Describe the work, and list its steps as \"- step\" lines. -->";

#[derive(Debug)]
pub struct Source {
    /// As messages and the plan name it.
    pub name: String,
    pub text: String,
}

impl Source {
    /// Where the source of this name would be on disk. `None` for an address.
    pub fn file_named(cx: &Context, name: &str) -> Option<PathBuf> {
        match name.strip_prefix("~/") {
            Some(rest) => Some(files::home().ok()?.join(rest)),
            None => (!name.contains("://")).then(|| cx.repo.root().join(name)),
        }
    }

    /// A file of that name wins over every other reading of `named`.
    pub fn read(cx: &Context, ui: Ui, named: &str) -> Result<Self> {
        let named = named.trim();
        let path = match named.strip_prefix("~/") {
            Some(rest) => files::home()?.join(rest),
            None if Path::new(named).exists() => named.into(),
            None => cx.repo.root().join(named),
        };
        let source = match named {
            "-" => Self { name: "standard input".to_owned(), text: piped()? },
            _ if path.is_file() => {
                Self { name: name_of(cx, &path, named), text: file(&path, named)? }
            }
            EDITOR => Self { name: "the typed text".to_owned(), text: typed(ui)? },
            _ => match trackers::fetch(cx, named)? {
                Some((name, text)) => Self { name, text },
                None => Self { name: named.to_owned(), text: file(&path, named)? },
            },
        };
        if source.text.trim().is_empty() {
            return Err(problem(format!("{} is empty", source.name), "describe the work in it"));
        }
        if source.text.len() > SIZE_LIMIT {
            return Err(problem(format!("{} is over 1 MiB", source.name), "name a shorter source"));
        }
        Ok(source)
    }
}

/// A file of the work tree is named from its top, so that the name holds wherever jarvis runs.
fn name_of(cx: &Context, path: &Path, named: &str) -> String {
    let full = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    full.strip_prefix(cx.repo.root()).map_or(named.to_owned(), |it| it.display().to_string())
}

fn file(path: &Path, name: &str) -> Result<String> {
    let remedy =
        "name a file, a URL, a GitHub or GitLab issue, a Jira key, or a Confluence or Notion page";
    let read = text::read_typed(path)
        .map_err(|error| problem(format!("cannot read {name}: {error}"), remedy))?;
    read.ok_or_else(|| problem(format!("cannot read {name}: there is no such file"), remedy))
}

fn piped() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(4 * SIZE_LIMIT as u64).read_to_end(&mut bytes)?;
    let text = text::decode(&bytes).map(|text| text.replace('\r', "\n"));
    text.ok_or_else(|| problem("standard input holds binary data", "pipe text to it"))
}

fn typed(ui: Ui) -> Result<String> {
    let set = |name: &str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let editor = set("VISUAL").or_else(|| set("EDITOR"));
    // An editor that the person has set may be one that needs no terminal.
    let editor = editor
        .filter(|_| ui.yes || ui.is_interactive())
        .or(ui.is_interactive().then(|| "vi".to_owned()));
    let editor = editor.ok_or_else(|| {
        problem(
            "there is no terminal to type a plan in",
            "name a file, or pipe the text to `jarvis plan -`",
        )
    })?;
    let folder = crate::process::Scratch::new()?;
    let path = folder.path().join("plan.md");
    std::fs::write(&path, format!("{TEMPLATE}\n\n"))?;
    // Not `process::Run`: an editor needs the terminal, which a process group of its own would lose.
    let ended =
        Command::new("/bin/sh").args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(&path).status();
    if !ended.context("cannot start the editor")?.success() {
        return Err(problem(format!("the editor ({editor}) failed"), "check VISUAL and EDITOR"));
    }
    Ok(file(&path, "the typed text")?.replace(TEMPLATE, ""))
}
