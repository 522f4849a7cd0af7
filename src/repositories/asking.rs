//! Running jarvis in another repository. A process of its own keeps one that hangs or is broken
//! from spoiling the answers of the others.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Entry;
use crate::outcome::problem;
use crate::process::{self, End, Run};

/// How long a listing waits for one repository.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// Each child takes several descriptors, of which macOS allows a process 256.
const MOST_AT_ONCE: usize = 16;

static ASKING: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

/// `jarvis WORDS` in the work tree at `root`.
pub fn command<'a>(root: &Path, words: &[impl AsRef<str>]) -> Run<'a> {
    let words = words.iter().map(|word| OsString::from(word.as_ref()));
    // The child enters the folder, since that can hang on a disk that does not answer.
    let arguments = ["-C".into(), root.into()].into_iter().chain(words);
    Run::program(process::own_binary(), arguments, Path::new("/"))
}

/// Like [`command`], for one that only looks.
pub fn look<'a>(root: &Path, words: &[impl AsRef<str>]) -> Run<'a> {
    // Or git would pass over a damaged repository, and answer for one around it.
    command(root, words).env("GIT_CEILING_DIRECTORIES", root.parent().unwrap_or(root))
}

/// What a command prints under `--json`, or the error that it reports.
pub fn answer<T: DeserializeOwned>(run: Run<'_>) -> Result<T> {
    let (count, freed) = &ASKING;
    let lock = || count.lock().unwrap_or_else(PoisonError::into_inner);
    *freed.wait_while(lock(), |it| *it >= MOST_AT_ONCE).unwrap_or_else(PoisonError::into_inner) +=
        1;
    let done = run.finish();
    *lock() -= 1;
    freed.notify_one();

    let done = done?;
    if done.end == End::TimedOut {
        return Err(silent(done.elapsed));
    }
    let Ok(printed) = serde_json::from_str::<Value>(&done.stdout) else {
        return Err(anyhow!("jarvis {}, and gave no result: {}", done.end, done.tail(1)));
    };
    match (printed["error"]["message"].as_str(), printed["error"]["hint"].as_str()) {
        (Some(cause), Some(remedy)) => Err(problem(cause, remedy)),
        (Some(cause), None) => Err(anyhow!("{cause}")),
        (None, _) => T::deserialize(&printed).context("cannot read what jarvis answered"),
    }
}

fn silent(waited: Duration) -> anyhow::Error {
    let cause = format!("it gave no answer in {} seconds", waited.as_secs());
    problem(cause, "run `jarvis status` there")
}

/// Whether a listed repository is still there. See [`Entry::is_there`].
pub fn is_there(entry: &Entry) -> Result<bool> {
    let (entry, (sender, receiver)) = (entry.clone(), mpsc::channel());
    // A look at a dead network disk may never return, so nothing waits for this thread to end.
    thread::Builder::new().spawn(move || sender.send(entry.is_there()))?;
    receiver.recv_timeout(PATIENCE).map_err(|_| silent(PATIENCE))?
}

/// The answer of each repository that has not gone, by path. `words` has to include `--json`.
pub fn everywhere<T: DeserializeOwned + Send>(
    words: &[&str],
    limit: Duration,
) -> Result<Vec<(PathBuf, Result<T>)>> {
    let entries = super::list()?;
    let ask = |entry: &Entry| {
        let run = look(entry.path(), words).timeout(limit);
        let answer = match is_there(entry) {
            Ok(false) => return None,
            there => there.and_then(|_| answer(run)),
        };
        Some((entry.path().to_owned(), answer))
    };
    let answers = thread::scope(|scope| {
        let threads: Vec<_> = entries.iter().map(|entry| scope.spawn(|| ask(entry))).collect();
        let joined = threads.into_iter().map(thread::ScopedJoinHandle::join);
        joined
            .filter_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    if process::interrupted() { Err(anyhow!("interrupted")) } else { Ok(answers) }
}
