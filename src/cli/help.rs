//! The short help, and `jarvis help --all` with every command by group. clap can do neither by itself.

use std::fmt::Write;

use clap::{Arg, ArgAction, Command, CommandFactory};

use super::Cli;
use crate::ui::STRONG;

const EVERYDAY: [&str; 14] = [
    "init",
    "status",
    "review",
    "findings",
    "fix",
    "dismiss",
    "rules",
    "check",
    "merge",
    "alerts",
    "trust",
    "doctor",
    "install-hooks",
    "tick",
];

const GROUPS: [(&str, &[&str]); 8] = [
    ("Every day", &["init", "status", "ui", "review", "findings", "fix", "check", "merge"]),
    ("Review", &["dismiss", "rules", "plan", "lsp"]),
    ("Gates", &["gate", "redeploy"]),
    (
        "Monitor",
        &[
            "statusline",
            "alerts",
            "events",
            "collect",
            "health",
            "monitor",
            "policies",
            "dashboard",
            "query",
        ],
    ),
    ("Notes", &["reviews", "process", "index"]),
    (
        "Agents",
        &["loop", "tasks", "ready", "logs", "questions", "jobs", "quota", "agent-hook", "mcp"],
    ),
    ("Triggers", &["hook", "tick", "watch", "wait", "pause", "resume", "reset"]),
    (
        "Set-up",
        &[
            "install-hooks",
            "uninstall-hooks",
            "install-timer",
            "uninstall-timer",
            "uninstall",
            "trust",
            "doctor",
            "config",
            "completions",
        ],
    ),
];

/// The parser with the short help. It is built only when help has to be printed.
pub fn short() -> Command {
    let footer = "`jarvis help --all` lists every command, and `jarvis help COMMAND` explains one.";
    listing(&[("Common commands", &EVERYDAY)], footer)
}

/// The long help, if the command line is `jarvis help --all`.
pub fn all_if_asked() -> Option<Command> {
    let all = Arg::new("all").long("all").short('a').action(ArgAction::SetTrue).required(true);
    let parser = Command::new("jarvis")
        .args(Cli::command().get_arguments().cloned())
        .disable_help_subcommand(true)
        .subcommand(Command::new("help").arg(all))
        .subcommand_required(true);
    parser
        .try_get_matches()
        .ok()
        .map(|_| listing(&GROUPS, "`jarvis help COMMAND` explains a command."))
}

fn listing(groups: &[(&str, &[&str])], footer: &str) -> Command {
    let top = Cli::command();
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    let heading = STRONG.underline();
    for (group, names) in groups {
        let _ = writeln!(template, "\n{heading}{group}:{heading:#}");
        for name in *names {
            let about =
                top.find_subcommand(name).and_then(Command::get_about).map(ToString::to_string);
            let _ =
                writeln!(template, "  {STRONG}{name:<16}{STRONG:#} {}", about.unwrap_or_default());
        }
    }
    let _ = write!(
        template,
        "\n{heading}Options:{heading:#}\n{{options}}\n\nWith no command, jarvis runs `status`.\n{footer}"
    );
    top.help_template(template)
}

/// Each visible command and subcommand under its full name, in the order of the help.
pub fn every_command() -> Vec<(String, Command)> {
    fn walk(name: String, command: &Command, all: &mut Vec<(String, Command)>) {
        let at = all.len();
        for inner in command.get_subcommands().filter(|it| !it.is_hide_set()) {
            walk(format!("{name} {}", inner.get_name()), inner, all);
        }
        let own = |argument: Arg| {
            let is_everywhere = argument.is_global_set() || argument.get_id() == "help";
            if is_everywhere { argument.hide(true) } else { argument }
        };
        all.insert(at, (name, command.clone().mut_args(own)));
    }
    let (mut top, mut all) = (Cli::command().disable_help_subcommand(true), Vec::new());
    top.build();
    for command in
        GROUPS.iter().flat_map(|(_, names)| *names).filter_map(|name| top.find_subcommand(name))
    {
        walk(format!("jarvis {}", command.get_name()), command, &mut all);
    }
    all
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_short_help_fits_thirty_lines() {
        let help = short().render_help().to_string();
        assert!(help.lines().count() <= 30, "{help}");
        assert!(EVERYDAY.iter().all(|name| Cli::command().find_subcommand(name).is_some()));
    }

    #[test]
    fn every_visible_command_is_in_a_group() {
        let top = Cli::command();
        let visible = top.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name);
        let grouped = GROUPS.iter().flat_map(|(_, names)| names.iter().copied());
        assert_eq!(visible.collect::<BTreeSet<_>>(), grouped.collect());
        top.debug_assert();
    }
}
