//! Whether a program could serve, found out without asking its model anything.

use anyhow::Result;

use super::installed;
use super::invocation::{Invocation, Role};
use crate::config::model::Program;
use crate::outcome::problem;
use crate::process;

pub fn shell_line<'a>(run: Option<&'a str>, section: &str) -> Result<&'a str> {
    run.filter(|line| !line.trim().is_empty()).ok_or_else(|| {
        problem(
            "the command backend has nothing to run",
            format!("add `run = \"...\"` to [{section}]"),
        )
    })
}

/// Whether there is something to start. It runs nothing.
pub fn find(program: Program, run: Option<&str>, section: &str) -> Result<()> {
    if program == Program::Command {
        return shell_line(run, section).map(drop);
    }
    let name = program.name();
    process::find_on_path(&name).map(drop).ok_or_else(|| {
        problem(
            format!("{name} is not on PATH"),
            format!("install {name}, or change {section}.backend"),
        )
    })
}

/// Checks that the CLI starts, and that its help lists each flag that it would get in this role.
pub fn probe(program: Program, run: Option<&str>, role: Role) -> Result<String> {
    let section = if matches!(role, Role::Agent { .. }) { "agent" } else { "model" };
    find(program, run, section)?;
    if program == Program::Command {
        return Ok("is set".to_owned());
    }
    let (name, scratch) = (program.name(), crate::process::Scratch::new()?);
    let invocation = Invocation::new(program, role, Some("any"), scratch.path())?;
    let listed = installed::flags(program, invocation.verb())?;
    let version = installed::version(program)?.ok_or_else(|| {
        problem(
            format!("`{name} --version` prints no version"),
            format!("check that the {name} on PATH is the coding agent"),
        )
    })?;
    let mut lacking: Vec<&str> =
        invocation.flags().filter(|flag| !listed.iter().any(|it| it == flag)).collect();
    lacking.dedup();
    if lacking.is_empty() {
        return Ok(format!("is version {version}, with every flag that jarvis passes"));
    }
    Err(problem(
        format!("{name} {version} does not take {}", lacking.join(", ")),
        format!("update {name} and jarvis, or change {section}.backend"),
    ))
}
