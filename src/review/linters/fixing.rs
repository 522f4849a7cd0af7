//! Running a linter's `fix` in the copy, so that it never writes to the work tree itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{Job, Session};
use crate::config::review::Linter;
use crate::context::Context;
use crate::files;
use crate::review::diff_range::DiffRange;

/// The bytes of some files, by path.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// What a `fix` command made of the files that it was given.
pub struct Rewritten {
    /// Without those that it deleted.
    pub contents: Contents,
    /// Its last words, if it exited with an error.
    pub failure: Option<String>,
    pub exit: i32,
}

/// Holds the copy for as long as it lives.
pub struct Fixer<'a> {
    session: Session<'a>,
    written: BTreeSet<PathBuf>,
}

impl<'a> Fixer<'a> {
    /// The new side of `diff_range` supplies every file that a command is not given.
    pub fn new(cx: &'a Context, diff_range: &'a DiffRange) -> Self {
        Self { session: Session::new(cx, diff_range), written: BTreeSet::new() }
    }

    /// Fails if the command did not run to its end.
    pub fn run(&mut self, id: &str, linter: &Linter, given: &Contents) -> Result<Rewritten> {
        let Self { session, written } = self;
        let linter = Linter { run: linter.fix.clone().unwrap_or_default(), ..linter.clone() };
        let job = Job { id, linter: &linter, files: given.keys().cloned().collect() };
        let mut folder = PathBuf::new();
        let ran = session.with_tools(true, |tools| {
            let copy = session.hold(&session.now)?;
            copy.folder().clone_into(&mut folder);
            for (path, bytes) in given.iter().filter(|(path, _)| copy.is_inside(path)) {
                written.insert(folder.join(path));
                files::write_atomically(&folder.join(path), bytes)?;
            }
            drop(copy);
            session.execute(&job, &session.now, tools)
        });
        let output = ran.map_err(|unable| anyhow!(unable.in_one_line()))?;
        let read = |path: &String| {
            let file =
                Some(folder.join(path)).filter(|it| written.contains(it) && !it.is_symlink());
            Some((path.clone(), fs::read(file?).ok()?))
        };
        let failure = output.failed.then(|| match output.diagnostics.first() {
            Some(first) => format!("{}: {}", first.place, first.message),
            None => output.leftovers().last().map_or("", |line| line.trim()).to_owned(),
        });
        let contents = given.keys().filter_map(read).collect();
        Ok(Rewritten { contents, failure, exit: output.exit })
    }
}

impl Drop for Fixer<'_> {
    // Uncommitted work may hold secrets.
    fn drop(&mut self) {
        for path in &self.written {
            let _ = fs::remove_file(path);
        }
    }
}
