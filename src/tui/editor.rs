//! Opening a file in the person's editor, at a line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::outcome::problem;

pub struct Place {
    pub work_tree: PathBuf,
    /// Absolute, so that no editor takes it for an option.
    pub file: PathBuf,
    pub line: Option<usize>,
}

/// Waits for the editor to exit. As for git, its setting is a line for the shell.
pub fn open(Place { work_tree, file, line }: &Place) -> Result<()> {
    let set = |name| std::env::var(name).ok().filter(|it| !it.trim().is_empty());
    let editor = set("VISUAL").or_else(|| set("EDITOR")).unwrap_or_else(|| "vi".to_owned());
    let mut command = Command::new("/bin/sh");
    // The trap keeps the shell there for an editor that takes Ctrl-C as a key of its own.
    command.args(["-c", &format!("trap : INT; {editor} \"$@\""), "sh"]);
    command.args(arguments(&editor, file, *line)).current_dir(work_tree);
    let status = command.status().with_context(|| format!("cannot start {editor}"))?;
    match status.code() {
        Some(0) => Ok(()),
        Some(126 | 127) => Err(problem(format!("cannot start {editor}"), "set VISUAL or EDITOR")),
        _ => Err(anyhow::anyhow!("{editor} ended with {status}")),
    }
}

fn arguments(editor: &str, file: &Path, line: Option<usize>) -> Vec<OsString> {
    let Some(line) = line else { return vec![file.into()] };
    let mut both = OsString::from(file);
    both.push(format!(":{line}"));
    let with = |option: &str| vec![option.into(), line.to_string().into(), file.into()];
    let own_way = |word: &String| {
        Some(match Path::new(word).file_stem()?.to_str()? {
            "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => {
                vec!["--goto".into(), both.clone()]
            }
            "hx" | "helix" | "subl" | "sublime_text" | "zed" | "zeditor" => vec![both.clone()],
            "idea" | "pycharm" | "goland" | "clion" | "webstorm" | "phpstorm" | "rubymine"
            | "rustrover" | "rider" | "studio" | "kate" | "mate" => with("--line"),
            _ => return None,
        })
    };
    // The editor may come after `env NAME=VALUE` or the like. vi, Emacs, nano and most others take +LINE.
    let words = shlex::split(editor).unwrap_or_default();
    let program = words.iter().find(|it| !it.contains('=') && !it.ends_with("env"));
    program.and_then(own_way).unwrap_or_else(|| vec![format!("+{line}").into(), file.into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        for (editor, expected) in [
            ("nvim -u code", "+7 /a b"),
            ("emacsclient -t", "+7 /a b"),
            ("env A=1 '/Visual Studio/bin/code' --wait", "--goto /a b:7"),
            ("hx", "/a b:7"),
            ("/opt/pycharm.sh", "--line 7 /a b"),
        ] {
            let given = arguments(editor, Path::new("/a b"), Some(7)).join(" ".as_ref());
            assert_eq!(given, expected);
        }
        assert_eq!(arguments("code", Path::new("/a"), None), ["/a"]);
    }
}
