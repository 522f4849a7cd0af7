//! Waking up when something in a few folders changes, and costing nothing until then.
//!
//! It does not say what changed: the server compares the files that it cares about.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

/// How often the server is woken where the system cannot say when to.
const POLL: Duration = Duration::from_secs(1);

/// Wakes the server, and says whether it is still there.
type Wake = Arc<dyn Fn() -> bool + Send + Sync>;

pub struct Watcher {
    wake: Wake,
    events: Option<system::Events>,
    is_polling: bool,
}

impl Watcher {
    pub fn new(wake: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        let wake: Wake = Arc::new(wake);
        Self { events: system::Events::start(Arc::clone(&wake)), wake, is_polling: false }
    }

    /// Watches these folders from now on, and no others. One that does not exist is passed over.
    pub fn watch(&mut self, folders: &[PathBuf]) {
        let is_watched = self.events.as_mut().is_some_and(|events| events.watch(folders));
        if !is_watched && !folders.is_empty() && !self.is_polling {
            self.is_polling = true;
            let wake = Arc::clone(&self.wake);
            thread::spawn(move || {
                while wake() {
                    thread::sleep(POLL);
                }
            });
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::collections::BTreeSet;
    use std::fs::File;
    use std::io::{ErrorKind, Read};
    use std::path::PathBuf;
    use std::sync::Arc;
    use std::thread;
    use std::time::Duration;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
    use rustix::io::Errno;

    /// A git command or a transaction is many events, which this makes one.
    const SETTLE: Duration = Duration::from_millis(100);

    pub struct Events {
        queue: Arc<File>,
        watches: BTreeSet<i32>,
    }

    impl Events {
        pub fn start(wake: super::Wake) -> Option<Self> {
            let queue = Arc::new(File::from(inotify::init(CreateFlags::CLOEXEC).ok()?));
            let mut events = Arc::clone(&queue);
            thread::spawn(move || {
                let mut unread = vec![0; 64 << 10];
                loop {
                    let read = events.read(&mut unread);
                    thread::sleep(SETTLE);
                    if !wake() || read.is_err_and(|it| it.kind() != ErrorKind::Interrupted) {
                        break;
                    }
                }
            });
            Some(Self { queue, watches: BTreeSet::new() })
        }

        /// False if the system has no watches left.
        pub fn watch(&mut self, folders: &[PathBuf]) -> bool {
            let changes =
                WatchFlags::MODIFY | WatchFlags::CREATE | WatchFlags::MOVED_TO | WatchFlags::DELETE;
            let add = |folder: &PathBuf| inotify::add_watch(&self.queue, folder, changes);
            let added: Vec<Result<i32, Errno>> = folders.iter().map(add).collect();
            let watches = added.iter().copied().flatten().collect();
            for watch in self.watches.difference(&watches) {
                let _ = inotify::remove_watch(&self.queue, *watch);
            }
            self.watches = watches;
            added.iter().all(|it| matches!(it, Ok(_) | Err(Errno::NOENT)))
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub enum Events {}

    impl Events {
        pub fn start(_: super::Wake) -> Option<Self> {
            None
        }

        pub fn watch(&mut self, _: &[std::path::PathBuf]) -> bool {
            match *self {}
        }
    }
}
