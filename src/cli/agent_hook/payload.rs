//! What Claude Code sends to a hook. Fields that are not named here are ignored.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::git::Layout;
use crate::text;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Event {
    PostToolUse,
    UserPromptSubmit,
    Stop,
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
pub struct Payload {
    pub hook_event_name: Event,
    #[serde(default)]
    pub stop_hook_active: bool,
    cwd: Option<PathBuf>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
}

/// The lines that a tool wrote into a file of the work tree.
pub struct Edit {
    pub path: String,
    pub lines: Vec<String>,
}

impl Payload {
    fn folder(&self) -> &Path {
        self.cwd.as_deref().unwrap_or(Path::new("."))
    }

    fn file(&self) -> Option<PathBuf> {
        let named =
            self.tool_input["file_path"].as_str().or(self.tool_input["notebook_path"].as_str())?;
        let named = self.folder().join(named);
        Some(fs::canonicalize(named.parent()?).ok()?.join(named.file_name()?))
    }

    /// The agent's work tree, or another of the same repository that holds the edited file.
    pub fn work_tree(&self) -> Option<PathBuf> {
        let own = Layout::guess(self.folder())?;
        let of_file = self.file().and_then(|file| Layout::guess(file.parent()?));
        Some(of_file.filter(|it| it.common_dir == own.common_dir).unwrap_or(own).root)
    }

    /// `None` for a tool that edits nothing, or a file outside `root`.
    pub fn edit(&self, root: &Path) -> Option<Edit> {
        let (file, input) = (self.file()?, &self.tool_input);
        let path = file.strip_prefix(root).ok()?.to_str()?.to_owned();
        let lines = if let Some(content) = input["content"].as_str() {
            new_lines(self.tool_response["originalFile"].as_str().unwrap_or_default(), content)
        } else if let Some(source) = input["new_source"].as_str() {
            // In a notebook's file, each line of a cell is a JSON string.
            source.split_inclusive('\n').map(|line| Value::from(line).to_string()).collect()
        } else {
            let now = text::read_typed(&file).ok().flatten().unwrap_or_default();
            let edits =
                input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
            let replacements = edits.iter().map(|edit| {
                Some(replaced(
                    &now,
                    edit["old_string"].as_str()?,
                    edit["new_string"].as_str()?,
                    edit["replace_all"] == true,
                ))
            });
            replacements.collect::<Option<Vec<_>>>()?.concat()
        };
        Some(Edit { path, lines })
    }
}

fn new_lines(old: &str, new: &str) -> Vec<String> {
    let old: HashSet<&str> = old.lines().map(str::trim).collect();
    new.lines().filter(|line| !old.contains(line.trim())).map(str::to_owned).collect()
}

/// The whole lines that a replacement changed. It may start and end in the middle of one.
fn replaced(file: &str, old: &str, new: &str, everywhere: bool) -> Vec<String> {
    let places: Vec<usize> = file.match_indices(new).map(|(at, _)| at).take(1000).collect();
    if new.is_empty() || places.is_empty() || (places.len() > 1 && !everywhere) {
        return new_lines(old, new);
    }
    let around = |at: usize| {
        let before = file[..at].rsplit('\n').next().unwrap_or_default();
        let after = file[at + new.len()..]
            .split('\n')
            .next()
            .filter(|_| !new.ends_with('\n'))
            .unwrap_or_default();
        new_lines(&[before, old, after].concat(), &[before, new, after].concat())
    };
    places.into_iter().flat_map(around).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_owns_the_whole_lines_that_it_changed_and_not_its_anchor() {
        let file = "first()\nx = pay(2)\nlog(x)\nlast()\n";
        assert_eq!(replaced(file, "1)\nlast", "2)\nlog(x)\nlast", false), ["x = pay(2)", "log(x)"]);
    }
}
