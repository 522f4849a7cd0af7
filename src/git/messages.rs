//! A commit message as git will record it.

use anyhow::Result;

use super::Repo;
use super::command::line_text;

/// Below this line, after the comment mark, `git commit -v` puts the diff.
const SCISSORS: &str = " ------------------------ >8 ------------------------";

impl Repo {
    /// What is left of the text that commit-msg is given, once git has cleaned it up.
    pub fn message_as_committed(&self, typed: &str) -> Result<String> {
        let lines = typed.lines().take_while(|line| !line.ends_with(SCISSORS));
        let text: String = lines.flat_map(|line| [line, "\n"]).collect();
        let cleanup = self.git(["config", "commit.cleanup"]).answer()?.map(|it| line_text(&it));
        // This is how git tells a hook that no editor came up, and then `#12` is no comment.
        let was_edited = std::env::var_os("GIT_EDITOR").is_none_or(|editor| editor != ":");
        let strips = match cleanup.as_deref() {
            None | Some("default") => was_edited,
            Some(mode) => mode == "strip",
        };
        let git = self.git(["stripspace"]).args(strips.then_some("--strip-comments"));
        Ok(git.stdin(text).text()?.trim_end().to_owned())
    }
}
