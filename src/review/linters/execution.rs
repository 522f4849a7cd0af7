//! One run of a linter on one version: from the cache, or in the copy with whichever tools it finds.

use std::cell::RefMut;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::cache::Key;
use super::copy::Copy;
use super::output::{Locator, Output, masked};
use super::result::{Ran, TAIL_LINES, Unable};
use super::tools::{self, Tools};
use super::{Job, Session, Version};
use crate::clock::Span;
use crate::git::Entry;
use crate::process::{End, Finished, Run};

/// How many file names go on one command line.
const BATCH: usize = 500;
/// How many linters run at once.
const ABREAST: usize = 8;

/// How launchers that do not exit with 127 say that the tool is not installed.
static NOT_INSTALLED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = concat!(
        r"(?m-u)^[!-~]*python[0-9.]*: No module named|npx canceled due to missing packages",
        r#"|could not determine executable to run|Command "[!-~]+" not found|Failed to spawn: "#,
        r"|^error: no such command|is not installed for the toolchain",
    );
    Regex::new(forms).expect("a fixed pattern is valid")
});
/// How a tool that did start says that the project's dependencies are missing.
const MISSING_PACKAGE: [&str; 3] = ["Cannot find module", "Cannot find package", "No module named"];

impl Session<'_> {
    /// What the linter said about this content before.
    pub(super) fn recall(&self, job: &Job<'_>, version: &Version) -> Result<Option<Ran>> {
        Ok(Key::new(self.cx, job, version, |_| true)?.recall())
    }

    /// That, or else a run that installs nothing.
    pub(super) fn recall_or_run(&self, job: &Job<'_>, version: &Version) -> Ran {
        self.recall(job, version)?.unwrap_or_else(|| self.run_all(&[job], version, false).remove(0))
    }

    /// One result for each job.
    pub(super) fn run_all(
        &self,
        jobs: &[&Job<'_>],
        version: &Version,
        may_set_up: bool,
    ) -> Vec<Ran> {
        if self.only_recalls {
            return vec![Err(Unable::because("it runs in the background")); jobs.len()];
        }
        let first = self.execute_all(jobs, version, &Tools::of_work_tree(self.cx));
        let finish = |(job, ran): (&&Job<'_>, Ran)| {
            let output =
                self.or_installed(ran, may_set_up, |tools| self.execute(job, version, tools))?;
            Key::new(self.cx, job, version, |_| true)?.keep(&Ok(output.clone()));
            Ok(output)
        };
        jobs.iter().zip(first).map(finish).collect()
    }

    /// Tries the work tree's tools, and then those that `[checkout] setup` installs.
    pub(super) fn with_tools(
        &self,
        may_set_up: bool,
        mut execute: impl FnMut(&Tools) -> Ran,
    ) -> Ran {
        self.or_installed(execute(&Tools::of_work_tree(self.cx)), may_set_up, execute)
    }

    fn or_installed(
        &self,
        mut ran: Ran,
        may_set_up: bool,
        execute: impl FnOnce(&Tools) -> Ran,
    ) -> Ran {
        let has_setup = !self.cx.config_or_default().checkout.setup.is_empty();
        if !lacks_something(&ran) {
            return ran;
        }
        if has_setup && may_set_up && !self.is_set_up.get() {
            // Without the copy's lock, so that no commit waits for an installer.
            self.copy.take();
            tools::set_up(self.cx, self.diff_range)?;
            self.is_set_up.set(true);
        }
        let spare = Tools::spare(self.cx)?.filter(|it| has_setup || !it.is_from_setup());
        if let Some(tools) = &spare {
            ran = execute(tools);
        }
        if let Err(unable) = &mut ran
            && has_setup
            && !spare.is_some_and(|it| it.is_from_setup())
        {
            unable.cause += "; install it, or run `jarvis review --staged` to have \
                `[checkout] setup` install it, which no hook does";
        }
        ran
    }

    /// The copy, with the files of `version` in it.
    pub(super) fn hold(&self, version: &Version) -> Result<RefMut<'_, Copy>> {
        let copy = self.copy.take().map_or_else(|| Copy::open(self.cx, self.when), Ok)?;
        let mut copy = RefMut::map(self.copy.borrow_mut(), |it| it.insert(copy));
        copy.hold(self, version)?;
        Ok(copy)
    }

    pub(super) fn execute(&self, job: &Job<'_>, version: &Version, tools: &Tools) -> Ran {
        self.execute_all(&[job], version, tools).remove(0)
    }

    /// Linters run side by side, unless they need different things linked into the copy.
    fn execute_all(&self, jobs: &[&Job<'_>], version: &Version, tools: &Tools) -> Vec<Ran> {
        let mut groups: BTreeMap<Vec<String>, Vec<usize>> = BTreeMap::new();
        for (at, job) in jobs.iter().enumerate() {
            let links =
                tools.links(self.cx, job.linter, version.tree.entries().unwrap_or_default());
            groups.entry(links).or_default().push(at);
        }
        let mut all = BTreeMap::new();
        for (links, group) in &groups {
            for places in group.chunks(ABREAST) {
                let jobs: Vec<&Job<'_>> = places.iter().map(|at| jobs[*at]).collect();
                let ran = self.abreast(&jobs, version, tools, links);
                let ran = ran.unwrap_or_else(|error| vec![Err(error.into()); jobs.len()]);
                all.extend(places.iter().zip(ran));
            }
        }
        all.into_values().collect()
    }

    fn abreast(
        &self,
        jobs: &[&Job<'_>],
        version: &Version,
        tools: &Tools,
        links: &[String],
    ) -> Result<Vec<Ran>> {
        let (mut copy, entries) = (self.hold(version)?, version.tree.entries()?);
        copy.link(tools.root(), links, entries)?;
        let roots = &copy.roots();
        Ok(std::thread::scope(|scope| {
            let started = jobs
                .iter()
                .map(|&job| {
                    let commands = self.commands(job, &copy, tools);
                    scope.spawn(move || read_all(commands?, job, entries, roots))
                })
                .collect::<Vec<_>>();
            let crashed = |_| Err(Unable::because("jarvis crashed while reading its output"));
            started.into_iter().map(|thread| thread.join().unwrap_or_else(crashed)).collect()
        }))
    }

    /// One command for each batch of files.
    fn commands(&self, job: &Job<'_>, copy: &Copy, tools: &Tools) -> Result<Vec<Run<'static>>> {
        let linter = job.linter;
        let folder = linter.dir.inside(copy.folder())?;
        let files = if linter.takes_files() { &job.files[..] } else { &[] };
        let command = |batch: &[String]| {
            let names = batch.iter().map(|path| argument(linter.dir.as_str(), path));
            let arguments = ["-c", &linter.run, "sh"].map(str::to_owned).into_iter().chain(names);
            let run = Run::program("/bin/sh", arguments, &folder)
                .env("NO_COLOR", "1")
                // Cargo trusts file times, so the work tree's target folder would serve its results.
                .env("CARGO_TARGET_DIR", copy.folder().join("target"))
                .timeout(linter.time_limit());
            tools.lend_to(run, self.cx, linter)
        };
        // A preset's tool would refuse an empty list, read its input or check every file.
        let runs_once = files.is_empty() && !(linter.takes_files() && linter.preset.is_some());
        Ok(files.chunks(BATCH).chain(runs_once.then_some(files)).map(command).collect())
    }
}

fn read_all(commands: Vec<Run<'_>>, job: &Job<'_>, entries: &[Entry], roots: &[String]) -> Ran {
    let locator = Locator::new(job.linter, entries, &job.files, roots);
    let mut output = Output::default();
    for command in commands {
        let done = command.finish()?;
        let exit = exit_code(&done, job.linter.time_limit())?;
        let read_as = |formatter| {
            Output::read(exit, [&done.stdout, &done.stderr], formatter, &|it| locator.find(it))
        };
        let mut read = read_as(Some(job.linter).filter(|it| it.is_known_formatter()));
        // Only second, since a linter may print a file's name as the heading of its diagnostics.
        if read.diagnostics.is_empty() && job.linter.may_be_formatter() {
            read = read_as(Some(job.linter));
        }
        if read.diagnostics.is_empty() && says_not_installed(&done) {
            return Err(unable(&done, "its tool was not found", true));
        }
        output.absorb(read);
    }
    let messages = output.diagnostics.iter_mut().map(|it| &mut it.message);
    for text in messages.chain(&mut output.unread).chain(&mut output.unplaced) {
        *text = roots.iter().fold(std::mem::take(text), |text, root| text.replace(root, ""));
    }
    Ok(output)
}

/// A path as seen from `dir`. With dots in front, no name is taken for an option.
fn argument(dir: &str, path: &str) -> String {
    match std::path::Path::new(path).strip_prefix(dir) {
        Ok(inside) => format!("./{}", inside.display()),
        Err(_) => "../".repeat(dir.split('/').count()) + path,
    }
}

/// The exit code of a linter that ran to its end.
fn exit_code(done: &Finished, timeout: Span) -> Result<i32, Unable> {
    let cause = match done.end {
        End::Exited(126) => return Err(unable(done, "its tool is not executable", true)),
        End::Exited(127) => return Err(unable(done, "its tool was not found", true)),
        // This is how the shell reports a signal, so the output may stop anywhere.
        End::Exited(code @ 129..=159) => format!("it {}", End::Signalled(code - 128)),
        End::Exited(_) if done.truncated => "it printed more than can be read".to_owned(),
        End::Exited(code) => return Ok(code),
        End::TimedOut => format!("it timed out after {timeout}"),
        end => format!("it {end}"),
    };
    Err(unable(done, &cause, false))
}

fn unable(done: &Finished, cause: &str, lacks_tool: bool) -> Unable {
    // More is masked than is kept, since the start of a private key may lie further up.
    let mut tail = masked(&[done.tail(10 * TAIL_LINES)]);
    tail.drain(..tail.len().saturating_sub(TAIL_LINES));
    Unable { cause: cause.to_owned(), tail, lacks_tool }
}

fn says_not_installed(done: &Finished) -> bool {
    // A pipe, `!` or `; true` hides the shell's exit code 127.
    let shell_says = |line: &str| line.starts_with("sh: ") && line.ends_with(" not found");
    (done.stdout.trim().is_empty() && done.stderr.lines().any(shell_says))
        || (!done.succeeded() && NOT_INSTALLED.is_match(&done.tail(TAIL_LINES)))
}

fn lacks_something(ran: &Ran) -> bool {
    match ran {
        Err(unable) => unable.lacks_tool,
        Ok(output) => {
            let says_so = |line: &String| MISSING_PACKAGE.iter().any(|it| line.contains(it));
            output.failed && output.leftovers().any(says_so)
        }
    }
}
