//! Reading each repository again whenever it may have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::{LONGEST_READ, Message, Scope};
use crate::context::{config_files, store_in};
use crate::gate::checkout_lock;
use crate::git::Layout;
use crate::journal::Journal;
use crate::monitor::attention::{Attention, Item, Urgency};
use crate::repositories::{self, Entry, asking};

/// How often the files that tell of a change are looked at.
const GLANCE: Duration = Duration::from_millis(400);
/// What no file tells of: an alert that rises, a watch that stalls.
const WHEN_QUIET: Duration = Duration::from_mins(1);
/// A process that ends leaves no trace in the journal if it was killed.
const WHILE_BUSY: Duration = Duration::from_secs(2);
const AFTER_A_PROBLEM: Duration = Duration::from_secs(10);
const LIST_AGAIN: Duration = Duration::from_secs(3);
/// The files of further findings are noticed only with the next full read.
const MOST_WATCHED: usize = 200;

pub struct News {
    pub root: PathBuf,
    /// `None` if the repository has gone.
    pub attention: Option<Attention>,
}

pub struct Feeds {
    scope: Scope,
    flags: &'static [&'static str],
    sender: Sender<Message>,
    running: BTreeMap<PathBuf, Feed>,
    listed_at: Option<Instant>,
}

struct Feed {
    shared: Arc<Shared>,
    reader: JoinHandle<()>,
}

struct Shared {
    root: PathBuf,
    poke: Sender<()>,
    is_over: AtomicBool,
    /// Those of the findings, since an edit may fix one.
    files: Mutex<Vec<PathBuf>>,
}

/// Stands for the list of repositories itself, when that cannot be read.
const THE_LIST: &str = "repositories";

impl Feeds {
    pub fn new(scope: Scope, flags: &'static [&'static str], sender: Sender<Message>) -> Self {
        Self { scope, flags, sender, running: BTreeMap::new(), listed_at: None }
    }

    /// Starts a feed for each repository that has none, and returns those.
    pub fn start_new(&mut self) -> Vec<PathBuf> {
        if self.listed_at.is_some_and(|at| at.elapsed() < LIST_AGAIN) {
            return Vec::new();
        }
        self.listed_at = Some(Instant::now());
        let wanted = match &self.scope {
            Scope::One(root) => vec![(root.clone(), None)],
            Scope::All => {
                self.listed().into_iter().map(|it| (it.path().into(), Some(it))).collect()
            }
        };
        self.running.retain(|_, feed| !feed.reader.is_finished());
        let mut started = Vec::new();
        for (root, entry) in wanted {
            if !self.running.contains_key(&root) {
                self.running.insert(root.clone(), self.start(&root, entry));
                started.push(root);
            }
        }
        started
    }

    fn listed(&self) -> Vec<Entry> {
        let listed = repositories::list();
        let attention = listed.as_ref().err().map(|error| unreadable(THE_LIST, error));
        let _ = self.sender.send(Message::Feed(News { root: THE_LIST.into(), attention }));
        listed.unwrap_or_default()
    }

    fn start(&self, root: &Path, entry: Option<Entry>) -> Feed {
        let (poke, pokes) = mpsc::channel();
        let (is_over, files) = Default::default();
        let shared = Arc::new(Shared { root: root.to_owned(), poke, is_over, files });
        let [watching, reading] = [(); 2].map(|()| Arc::clone(&shared));
        let (words, sender) = ([self.flags, &["--json", "ui"]].concat(), self.sender.clone());
        // Apart from the reader, since a look at a dead network disk may never return.
        thread::spawn(move || watching.watch());
        let reader = thread::spawn(move || reading.read(entry.as_ref(), &words, &pokes, &sender));
        Feed { shared, reader }
    }

    /// Has one repository read again at once, or with `None` all of them.
    pub fn poke(&self, root: Option<&Path>) {
        let meant = self.running.iter().filter(|(own, _)| root.is_none_or(|it| it == *own));
        for (_, feed) in meant {
            let _ = feed.shared.poke.send(());
        }
    }
}

impl Drop for Feeds {
    // A reader ends its command, which would otherwise outlive the screen if it hangs.
    fn drop(&mut self) {
        self.running.values().for_each(|it| it.shared.is_over.store(true, Ordering::SeqCst));
        self.poke(None);
        for feed in std::mem::take(&mut self.running).into_values() {
            let _ = feed.reader.join();
        }
    }
}

impl Shared {
    fn is_over(&self) -> bool {
        self.is_over.load(Ordering::SeqCst)
    }

    fn read(
        &self,
        entry: Option<&Entry>,
        words: &[&str],
        pokes: &Receiver<()>,
        to: &Sender<Message>,
    ) {
        while !self.is_over() {
            let attention = self
                .ask(entry, words)
                .unwrap_or_else(|error| Some(unreadable("cannot be read", &error)));
            let items = attention.iter().flat_map(|it| &it.items);
            let wait = items.clone().map(|item| match item.urgency() {
                Urgency::Running => WHILE_BUSY,
                Urgency::Problem | Urgency::Waiting => AFTER_A_PROBLEM,
                _ => WHEN_QUIET,
            });
            let wait = wait.min().unwrap_or(WHEN_QUIET);
            let mut files: Vec<PathBuf> = items.filter_map(Item::file).collect();
            files.dedup();
            files.truncate(MOST_WATCHED);
            *self.files.lock().unwrap_or_else(PoisonError::into_inner) = files;
            if attention.is_none() {
                self.is_over.store(true, Ordering::SeqCst);
            }
            let _ = to.send(Message::Feed(News { root: self.root.clone(), attention }));
            if !self.is_over() {
                let _ = pokes.recv_timeout(wait);
                pokes.try_iter().for_each(drop);
            }
        }
    }

    fn ask(&self, entry: Option<&Entry>, words: &[&str]) -> Result<Option<Attention>> {
        if entry.map(asking::is_there).transpose()? == Some(false) {
            return Ok(None);
        }
        let is_over = || self.is_over();
        let run = asking::look(&self.root, words).timeout(LONGEST_READ).cancel_when(&is_over);
        asking::answer(run).map(Some)
    }

    fn watch(&self) {
        let (mut own, mut last) = (Vec::new(), None);
        while !self.is_over() {
            if own.is_empty() {
                own = telling_files(&self.root);
            }
            let of_findings = self.files.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let now: Vec<_> = own.iter().chain(&of_findings).map(|it| stamp(it)).collect();
            if last.as_ref().is_some_and(|last| *last != now) {
                let _ = self.poke.send(());
            }
            last = Some(now);
            thread::sleep(GLANCE);
        }
    }
}

/// The files of which one changes whenever the repository's list does.
fn telling_files(root: &Path) -> Vec<PathBuf> {
    let (git_dir, common_dir) = match Layout::guess(root).filter(|it| it.root == root) {
        Some(Layout { git_dir, common_dir, .. }) => (git_dir, common_dir),
        None if store_in(root).exists() => (root.to_owned(), root.to_owned()),
        None => return Vec::new(),
    };
    let store = store_in(&common_dir);
    let refs = ["refs/heads", "refs/heads/jarvis", "packed-refs", "reftable"];
    let config = config_files(root, &common_dir).into_iter().map(|(_, path)| path);
    (Journal::files(&store).into_iter().chain(config))
        .chain([checkout_lock::file(&store), store.join("approvals"), git_dir.join("HEAD")])
        .chain(refs.map(|name| common_dir.join(name)))
        .collect()
}

/// Not `files::stamp`: SQLite changes a file's ctime by merely opening it as root.
fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let found = file.metadata().ok()?;
    Some((found.modified().ok()?, found.len()))
}

fn unreadable(topic: &str, error: &anyhow::Error) -> Attention {
    Attention { items: vec![Item::unreadable(topic, error)], ..Attention::default() }
}
