//! Putting hooks and the timer in place, checking them and taking them away again.

use anyhow::Result;

use crate::context::Context;
use crate::{files, text};

const HOOKS: [&str; 5] =
    ["pre-commit", "post-commit", "pre-merge-commit", "post-merge", "post-rewrite"];

pub fn install_hooks(cx: &Context, pre_push: bool) -> Result<()> {
    let binary = std::env::current_exe()?;
    for hook in HOOKS.into_iter().chain(pre_push.then_some("pre-push")) {
        let script = include_str!("../../../hooks/launcher.sh")
            .replace("@HOOK@", hook)
            .replace("@PATH@", "/usr/bin")
            .replace("@JARVIS@", &text::shell_quote(&binary.to_string_lossy()));
        let path = cx.repo.common_dir().join("hooks").join(hook);
        files::write_with_mode(&path, script.as_bytes(), 0o755)?;
    }
    Ok(())
}
