//! The hooks that jarvis installs, and the shell text for each, from the templates in `hooks/`.

use crate::setup::template::fill;
use crate::text::shell_quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook {
    pub name: &'static str,
    /// Whether git stops when it fails.
    blocks: bool,
    pub has_input: bool,
    pub arguments: usize,
}

pub const PRE_PUSH: Hook = Hook { name: "pre-push", blocks: true, has_input: true, arguments: 2 };
pub const COMMIT_MSG: Hook =
    Hook { name: "commit-msg", blocks: true, has_input: false, arguments: 1 };
pub const HOOKS: [Hook; 7] = [
    Hook { name: "pre-commit", blocks: true, has_input: false, arguments: 0 },
    Hook { name: "post-commit", blocks: false, has_input: false, arguments: 0 },
    Hook { name: "pre-merge-commit", blocks: true, has_input: false, arguments: 0 },
    Hook { name: "post-merge", blocks: false, has_input: false, arguments: 1 },
    Hook { name: "post-rewrite", blocks: false, has_input: true, arguments: 1 },
    PRE_PUSH,
    COMMIT_MSG,
];

impl Hook {
    /// Starts jarvis. It is the only script that holds paths of this machine.
    pub fn launcher(self, binary: &str, path: &str) -> String {
        let (binary, path) = (shell_quote(binary), shell_quote(path));
        let values = [("HOOK", self.name), ("JARVIS", &binary), ("PATH", &path)];
        fill(include_str!("../../../hooks/launcher.sh"), &values)
    }

    /// The block of a hook file: the hook at `kept`, from one folder up, and then the launcher.
    pub fn shim(self, kept: &str) -> String {
        let run = self.run(&format!("JARVIS_FOLLOWS=\"{} $PWD\" \"$jarvis_kept\"", self.name));
        let values = [("HOOK", self.name), ("KEPT", &shell_quote(kept)), ("RUN", &run)];
        fill(include_str!("../../../hooks/shim.sh"), &values)
    }

    /// The block for a script that the whole team shares.
    pub fn relay(self) -> String {
        let run = self.run("sh \"$jarvis_launcher\"");
        fill(include_str!("../../../hooks/relay.sh"), &[("HOOK", self.name), ("RUN", &run)])
    }

    /// The value of `hook.NAME.command`. Git adds the arguments.
    pub fn config_command(self) -> String {
        fill(include_str!("../../../hooks/config.sh").trim_end(), &[("HOOK", self.name)])
    }

    /// The launcher's command line without arguments, for a hook manager's config.
    pub fn step(self) -> String {
        format!("sh \"$(git rev-parse --git-common-dir)/jarvis-hooks/{}\"", self.name)
    }

    /// Lines that run `program` as this hook, and leave its input for whatever comes next.
    fn run(self, program: &str) -> String {
        let command = format!("{program} \"$@\" || {}", if self.blocks { "exit" } else { ":" });
        if self.has_input {
            let template = include_str!("../../../hooks/share-input.sh").trim_end();
            fill(template, &[("COMMAND", &command)])
        } else {
            format!("    {command}")
        }
    }
}
