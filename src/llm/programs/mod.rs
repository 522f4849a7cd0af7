//! The backends that are programs, run so that they can only answer.

mod codex;
mod installed;
mod invocation;
mod opencode;
mod probe;

pub(super) use invocation::{Invocation, Role};
pub(super) use probe::{find, probe, shell_line};

use super::failure::{Failure, Fault, says_overflow};
use super::prompt::Outgoing;
use super::transcript::Transcript;
use super::trouble::Trouble;
use super::{Answer, Model};
use crate::config::model::Program;
use crate::process::{End, Run, Scratch};

pub(super) fn ask(model: Model, program: Program, outgoing: &Outgoing) -> Result<Answer, Failure> {
    // In an empty folder, a CLI finds neither the repository's files nor its agent settings.
    let empty = Scratch::new()?;
    let schema = outgoing.schema.as_ref();
    let run = if program == Program::Command {
        let line = shell_line(model.settings.run.as_deref(), "model")?;
        let schema = schema.map(ToString::to_string).unwrap_or_default();
        Run::shell(line, model.cx.repo.root()).env("JARVIS_SCHEMA", schema)
    } else {
        let name = model.settings.name.as_deref();
        Invocation::new(program, Role::Reviewer { schema }, name, empty.path())?.into_run()
    };
    let done = run.env("JARVIS", "0").stdin(outgoing.whole()).timeout(model.timeout()).finish()?;
    let transcript = Transcript::read(program, &done.stdout, &done.stderr);
    let usage = transcript.usage;
    let Some(cause) = transcript.failure(program, &done) else {
        return Ok(Answer { text: transcript.last_words, usage });
    };
    let failure = if says_overflow(&cause) {
        Failure::overflow(&cause)
    } else {
        Failure::new(
            Fault::Other,
            &cause,
            remedy(program, done.end, transcript.trouble(program, &done)),
        )
    };
    let worked = usage.tokens() > 0 || !matches!(done.end, End::Exited(1..));
    Err(if worked { failure.after_spending(usage) } else { failure })
}

fn remedy(program: Program, end: End, trouble: Option<Trouble>) -> String {
    let name = program.name();
    match (trouble, program) {
        (Some(Trouble::Limit { until }), _) => {
            let time = until.map(|it| it.local().format(" at %Y-%m-%d %H:%M").to_string());
            format!("wait for the usage limit to reset{}", time.unwrap_or_default())
        }
        _ if end == End::TimedOut => "raise model.timeout".to_owned(),
        (_, Program::Command) => "run model.run yourself to see why".to_owned(),
        (Some(Trouble::Login), Program::Gemini) => {
            "run `gemini` and log in; it no longer takes consumer accounts".to_owned()
        }
        (Some(Trouble::Login), _) => format!("run `{name}` and log in"),
        (Some(Trouble::CommandLine), _) => {
            "check model.name, and run `jarvis health model`".to_owned()
        }
        (Some(Trouble::Outage) | None, _) => format!("run `{name}` yourself to see why"),
    }
}
