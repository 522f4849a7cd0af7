//! What the CLI on PATH says of itself. No model is asked.

use std::time::Duration;

use anyhow::Result;
use semver::Version;

use crate::config::model::Program;
use crate::outcome::problem;
use crate::process::{End, Finished, Run};

/// `None` if it does not print one.
pub fn version(program: Program) -> Result<Option<Version>> {
    let done = ask(program, &["--version"])?;
    let printed = done.tail(10);
    let mut words = printed.split_whitespace().map(|word| word.trim_start_matches('v'));
    Ok(words.find_map(|word| word.parse().ok()).filter(|_| done.succeeded()))
}

/// The flags that its help lists, for a subcommand or for none.
pub fn flags(program: Program, verb: Option<&str>) -> Result<Vec<String>> {
    let arguments: Vec<&str> = verb.into_iter().chain(["--help"]).collect();
    let done = ask(program, &arguments)?;
    if !done.succeeded() {
        return Err(broken(program, &arguments, &done));
    }
    let help = done.tail(usize::MAX);
    let words = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    Ok(words.filter(|word| word.starts_with('-')).map(str::to_owned).collect())
}

fn ask(program: Program, arguments: &[&str]) -> Result<Finished> {
    let empty = crate::process::Scratch::new()?;
    let run = Run::program(program.name(), arguments, empty.path()).env_remove("CLAUDECODE");
    let done = run.timeout(Duration::from_secs(30)).finish()?;
    match done.end {
        End::Exited(_) => Ok(done),
        _ => Err(broken(program, arguments, &done)),
    }
}

fn broken(program: Program, arguments: &[&str], done: &Finished) -> anyhow::Error {
    let (name, said) = (program.name(), done.tail(2));
    let cause = format!("`{name} {}` {}: {said}", arguments.join(" "), done.end);
    problem(crate::secrets::redact(cause.trim_end_matches([':', ' '])), format!("reinstall {name}"))
}
