//! A service and a timer for the user's systemd.

use std::path::PathBuf;

use anyhow::Result;

use super::{Backend, Document, Job, control, write_files};
use crate::files;
use crate::setup::Changes;
use crate::setup::template::fill;

const TEMPLATES: [&str; 2] = [
    include_str!("../../../systemd/jarvis.service"),
    include_str!("../../../systemd/jarvis.timer"),
];

pub struct Systemd;

impl Backend for Systemd {
    fn is_running(&self) -> bool {
        systemctl(&["show-environment"]).is_ok()
    }

    fn files(&self, name: &str) -> Result<Vec<PathBuf>> {
        let folder = units()?;
        Ok(["service", "timer"].map(|kind| folder.join(format!("{name}.{kind}"))).into())
    }

    fn documents(&self, job: &Job) -> Result<Vec<Document>> {
        let setting = |(name, value): &(_, String)| {
            format!("Environment={}", quoted(&format!("{name}={value}")))
        };
        let environment = job.variables.iter().map(setting).collect::<Vec<_>>().join("\n");
        let command = command_line(job);
        let values = [("NAME", &*job.name), ("ENVIRONMENT", &environment), ("COMMAND", &command)];
        let document =
            |(path, template)| Document { path: Some(path), text: fill(template, &values) };
        Ok(self.files(&job.name)?.into_iter().zip(TEMPLATES).map(document).collect())
    }

    fn install(&self, job: &Job, changes: &mut Changes) -> Result<()> {
        if write_files(&self.documents(job)?, changes)? || !self.is_active(&job.name) {
            systemctl(&["daemon-reload"])?;
            systemctl(&["enable", "--now", &format!("{}.timer", job.name)])?;
        }
        Ok(())
    }

    fn is_active(&self, name: &str) -> bool {
        let timer = format!("{name}.timer");
        units().is_ok_and(|folder| folder.join(&timer).exists())
            && ["is-active", "is-enabled"].iter().all(|ask| systemctl(&[ask, &timer]).is_ok())
    }

    fn stop(&self, name: &str, changes: &mut Changes) -> Result<()> {
        let timer = format!("{name}.timer");
        // With no bus, or with the unit's file gone, there is nothing to tell.
        if let Err(error) = systemctl(&["disable", "--now", &timer])
            && systemctl(&["is-active", &timer]).is_ok()
        {
            systemctl(&["stop", &timer]).map_err(|_| error)?;
        }
        changes.remove(&units()?.join("timers.target.wants").join(timer))?;
        self.files(name)?.iter().try_for_each(|file| changes.remove(file))?;
        let _ = systemctl(&["daemon-reload"]);
        Ok(())
    }
}

fn units() -> Result<PathBuf> {
    Ok(files::config_home()?.join("systemd/user"))
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    control("systemctl", &[&["--user"], arguments].concat())
}

fn command_line(job: &Job) -> String {
    // systemd refuses these in a program's path, however they are written, but not in an argument.
    let needs_shell = job.binary.contains(['\'', '"', '\\', '$', '*', '?', '[']);
    let shell = ["/bin/sh", "-c", "exec \"$0\" \"$@\""].into_iter().filter(|_| needs_shell);
    let words = shell.chain([&*job.binary, "-C", &job.folder, "tick"]);
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c));
    let written =
        |word| if is_plain(word) { word.to_owned() } else { quoted(word).replace('$', "$$") };
    words.map(written).collect::<Vec<String>>().join(" ")
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
