//! A launch agent for macOS.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Backend, Document, Job, control, write_files};
use crate::outcome::problem;
use crate::setup::Changes;
use crate::setup::template::fill;
use crate::{files, process};

/// launchd gives a running tick 20 seconds to end.
const UNLOADING: Duration = Duration::from_secs(25);
const LOADING: Duration = Duration::from_secs(3);

pub struct Launchd;

impl Backend for Launchd {
    fn is_running(&self) -> bool {
        control("launchctl", &["print", &domain()]).is_ok()
    }

    fn files(&self, name: &str) -> Result<Vec<PathBuf>> {
        Ok(vec![plist(name)?])
    }

    fn documents(&self, job: &Job) -> Result<Vec<Document>> {
        let entry = |(name, value): &(_, String)| {
            format!("\t\t<key>{name}</key>\n\t\t<string>{}</string>", escaped(value))
        };
        let environment = job.variables.iter().map(entry).collect::<Vec<_>>().join("\n");
        let values = [
            ("NAME", &*job.name),
            ("JARVIS", &escaped(&job.binary)),
            ("FOLDER", &escaped(&job.folder)),
            ("ENVIRONMENT", &environment),
        ];
        let text = fill(include_str!("../../../launchd/jarvis.plist"), &values);
        Ok(vec![Document { path: Some(plist(&job.name)?), text }])
    }

    fn install(&self, job: &Job, changes: &mut Changes) -> Result<()> {
        if write_files(&self.documents(job)?, changes)? || !self.is_active(&job.name) {
            // launchd reads a plist only when it loads it, and refuses to load a label twice.
            self.stop(&job.name, changes)?;
            let file = plist(&job.name)?;
            let load = || control("launchctl", &["bootstrap", &domain(), &file.to_string_lossy()]);
            // It may still refuse for a moment after it has ceased to list the old agent.
            retry(LOADING, load).map_err(|error| {
                problem(
                    format!("launchd did not load the timer, so nothing ticks: {error:#}"),
                    "allow jarvis in System Settings > General > Login Items if it is off there, \
                     and run `jarvis install-timer` again",
                )
            })?;
        }
        Ok(())
    }

    fn is_active(&self, name: &str) -> bool {
        control("launchctl", &["print", &format!("{}/{name}", domain())]).is_ok()
    }

    fn stop(&self, name: &str, _: &mut Changes) -> Result<()> {
        if !self.is_active(name) {
            return Ok(());
        }
        // `bootout` returns before the agent is gone, and may call that a failure.
        let asked = control("launchctl", &["bootout", &format!("{}/{name}", domain())]);
        let is_gone = || {
            ensure!(!self.is_active(name), "launchd has not unloaded {name}");
            Ok(())
        };
        retry(UNLOADING, is_gone).or_else(|error| asked.and(Err(error)))
    }
}

/// Tries until it succeeds or has paused for `patience` in all, and gives the last error.
fn retry(patience: Duration, attempt: impl Fn() -> Result<()>) -> Result<()> {
    let (mut paused, mut result) = (Duration::ZERO, attempt());
    while result.is_err() && paused < patience && !process::interrupted() {
        let pause = paused.clamp(Duration::from_millis(50), Duration::from_secs(1));
        std::thread::sleep(pause);
        (paused, result) = (paused + pause, attempt());
    }
    result
}

fn plist(name: &str) -> Result<PathBuf> {
    Ok(files::home()?.join(format!("Library/LaunchAgents/{name}.plist")))
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
