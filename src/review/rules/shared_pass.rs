//! Runs the steps that many rules have for each file, on all cores, so that one rule's slow step
//! does not use up the time of the others.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use super::Rule;
use super::selection::{Failure, Selection};
use super::task::Task;
use crate::review::change::{Change, ChangedFile};

const MOST_THREADS: usize = 8;
/// How often the steps that are under way are charged to their rules.
const SAMPLE: Duration = Duration::from_millis(50);

/// A file's place in the change, and the rules that the step at work on it belongs to.
type Doing = Mutex<Option<(usize, Vec<&'static Rule>)>>;

/// One thread's turn at one file.
pub struct Turn<'a> {
    selection: &'a Selection,
    file: usize,
    doing: &'a Doing,
}

impl Turn<'_> {
    /// [`Selection::guard`], with the time counted against `rules`.
    pub fn step<T>(&self, rules: &[&'static Rule], work: impl FnOnce() -> T) -> Option<T> {
        *lock(self.doing) = Some((self.file, rules.to_vec()));
        let result = self.selection.guard(rules, work);
        *lock(self.doing) = None;
        result
    }
}

/// Visits the `files` of a change, the last one first. Rules whose steps take half of the budget have
/// overrun: their thread is left behind, and another visits that file again without them.
pub fn over(change: &Change, files: Vec<usize>, visit: fn(&Change, &ChangedFile, &Turn)) {
    let selection = Selection::of(change);
    let threads = crate::process::cores().min(files.len()).min(MOST_THREADS);
    let waiting = Arc::new(Mutex::new(files));
    let start = || {
        let (change, waiting, doing) = (change.clone(), waiting.clone(), Arc::<Doing>::default());
        let watched: Weak<Doing> = Arc::downgrade(&doing);
        let task = Task::start(move || {
            let next = || Some((watched.upgrade()?, lock(&waiting).pop()?));
            while let Some((doing, file)) = next() {
                let turn = Turn { selection: Selection::of(&change), file, doing: &doing };
                visit(&change, &change.files[file], &turn);
            }
        });
        (task, doing)
    };
    let mut workers: Vec<_> = (0..threads).map(|_| start()).collect();
    let mut spent: HashMap<&str, Duration> = HashMap::new();
    while let Some((last, _)) = workers.last_mut() {
        if last.ends_within(SAMPLE) {
            workers.pop();
            continue;
        }
        for worker in &mut workers {
            let Some((file, rules)) = lock(&worker.1).clone() else { continue };
            let spent = spent.entry(rules.first().map_or("", |it| it.id)).or_default();
            *spent += SAMPLE;
            if *spent > selection.budget / 2 {
                selection.fail(&rules, &Failure::Overran);
                lock(&waiting).push(file);
                *worker = start();
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
