//! Ctrl-C and its kin. With no child running they end jarvis at once, as they would any program.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

struct Signals {
    /// SIGTERM or SIGHUP.
    received: Arc<AtomicBool>,
    ctrl_c: Arc<AtomicBool>,
    /// Whether Ctrl-C is meant for another program just now.
    lent: AtomicBool,
    unguarded: Arc<AtomicBool>,
    guards: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (received, ctrl_c) = (Arc::default(), Arc::default());
    let unguarded = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // Registering fails only for signals that cannot be caught, and these can.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&unguarded));
        let flag = if signal == SIGINT { &ctrl_c } else { &received };
        let _ = signal_hook::flag::register(signal, Arc::clone(flag));
    }
    Signals { received, ctrl_c, lent: AtomicBool::new(false), unguarded, guards: Mutex::new(0) }
});

/// While one of these lives, a signal sets [`interrupted`] instead of ending the process.
pub struct Interruptible(());

impl Interruptible {
    pub fn begin() -> Self {
        let mut guards = SIGNALS.guards.lock().unwrap_or_else(PoisonError::into_inner);
        *guards += 1;
        SIGNALS.unguarded.store(false, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Interruptible {
    fn drop(&mut self) {
        let mut guards = SIGNALS.guards.lock().unwrap_or_else(PoisonError::into_inner);
        *guards -= 1;
        SIGNALS.unguarded.store(*guards == 0, Ordering::SeqCst);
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
