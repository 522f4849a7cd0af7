//! A launch agent for macOS.

use std::path::PathBuf;

use anyhow::Result;

use super::{Backend, Document, Job, control, write_files};
use crate::files;
use crate::setup::Changes;
use crate::setup::template::fill;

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
            control("launchctl", &["bootstrap", &domain(), &plist(&job.name)?.to_string_lossy()])?;
        }
        Ok(())
    }

    fn is_active(&self, name: &str) -> bool {
        control("launchctl", &["print", &format!("{}/{name}", domain())]).is_ok()
    }

    fn stop(&self, name: &str, _: &mut Changes) -> Result<()> {
        if self.is_active(name) {
            control("launchctl", &["bootout", &format!("{}/{name}", domain())])?;
        }
        Ok(())
    }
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
