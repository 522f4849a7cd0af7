//! Ctrl-C and its kin. With no child running they end jarvis at once, as they would any program.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

const ENDING: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

struct Signals {
    /// SIGTERM or SIGHUP.
    received: Arc<AtomicBool>,
    ctrl_c: Arc<AtomicBool>,
    /// Whether Ctrl-C is meant for another program just now.
    lent: AtomicBool,
    /// Whether the handler itself may end the process.
    unguarded: Arc<AtomicBool>,
    holds: Mutex<Holds>,
}

/// What keeps a signal from ending the process on the spot.
#[derive(Default)]
struct Holds {
    guards: usize,
    /// These are removed first.
    folders: Vec<PathBuf>,
    /// Whether a guard has taken a signal, so that the process is ending in its own time.
    is_winding_down: bool,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (received, ctrl_c) = (Arc::default(), Arc::default());
    let unguarded = Arc::new(AtomicBool::new(true));
    for signal in ENDING {
        // Registering fails only for signals that cannot be caught, and these can.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&unguarded));
        let flag = if signal == SIGINT { &ctrl_c } else { &received };
        let _ = signal_hook::flag::register(signal, Arc::clone(flag));
    }
    Signals { received, ctrl_c, lent: AtomicBool::new(false), unguarded, holds: Mutex::default() }
});

/// Whether the thread runs that removes the folders, which a signal handler cannot do.
static HAS_CLEANER: LazyLock<bool> = LazyLock::new(|| {
    LazyLock::force(&SIGNALS);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(ENDING) else { return false };
    std::thread::Builder::new().spawn(move || signals.forever().for_each(clean_and_end)).is_ok()
});

fn clean_and_end(signal: i32) {
    let holds = holds();
    if holds.is_guarded() {
        return;
    }
    for folder in &holds.folders {
        // A git that was not signalled may be writing there until its folder is gone.
        let _ = (0..5).any(|_| crate::files::remove_all(folder).is_ok());
    }
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}

impl Holds {
    fn is_guarded(&self) -> bool {
        self.guards > 0 || self.is_winding_down
    }
}

fn holds() -> MutexGuard<'static, Holds> {
    SIGNALS.holds.lock().unwrap_or_else(PoisonError::into_inner)
}

fn change(apply: impl FnOnce(&mut Holds)) {
    let mut holds = holds();
    apply(&mut holds);
    let is_free = holds.guards == 0 && (holds.folders.is_empty() || holds.is_winding_down);
    SIGNALS.unguarded.store(is_free, Ordering::SeqCst);
}

/// While one of these lives, a signal sets [`interrupted`] instead of ending the process.
pub struct Interruptible(());

impl Interruptible {
    pub fn begin() -> Self {
        change(|holds| holds.guards += 1);
        Self(())
    }
}

impl Drop for Interruptible {
    fn drop(&mut self) {
        change(|holds| {
            holds.guards -= 1;
            holds.is_winding_down = interrupted();
        });
    }
}

/// Has a folder removed before a signal ends the process.
pub(super) fn remove_at_signal(folder: &Path) {
    if *HAS_CLEANER {
        change(|holds| holds.folders.push(folder.to_owned()));
    }
}

pub(super) fn forget(folder: &Path) {
    change(|holds| holds.folders.retain(|it| it != folder));
    // Ctrl-C ends git too. Its failure is not to be reported while the cleaner is on its way.
    while *HAS_CLEANER && interrupted() && !holds().is_guarded() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// Whether this process has been asked to stop. It stays true.
pub fn interrupted() -> bool {
    let is_set = |flag: &AtomicBool| flag.load(Ordering::SeqCst);
    is_set(&SIGNALS.received) || (!is_set(&SIGNALS.lent) && is_set(&SIGNALS.ctrl_c))
}

/// Runs `work`, in which another program has the terminal, and leaves Ctrl-C to that program.
pub fn leaving_ctrl_c<T>(work: impl FnOnce() -> T) -> T {
    let _signals = Interruptible::begin();
    SIGNALS.lent.store(true, Ordering::SeqCst);
    let value = work();
    SIGNALS.ctrl_c.store(false, Ordering::SeqCst);
    SIGNALS.lent.store(false, Ordering::SeqCst);
    value
}

/// A shell's background job ignores these, and so would every gate and service that descends from it.
/// A signal that is caught instead is back at its default in a child.
pub fn heed_keyboard_signals() {
    for signal in [SIGINT, SIGQUIT] {
        let _ = signal_hook::flag::register(signal, Arc::default());
    }
}
