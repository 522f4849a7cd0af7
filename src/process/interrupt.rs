//! Ctrl-C and its kin. With no child running they end jarvis at once, as they would any program.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

struct Signals {
    received: Arc<AtomicBool>,
    unguarded: Arc<AtomicBool>,
    guards: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let received = Arc::new(AtomicBool::new(false));
    let unguarded = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // Registering fails only for signals that cannot be caught, and these can.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&unguarded));
        let _ = signal_hook::flag::register(signal, Arc::clone(&received));
    }
    Signals { received, unguarded, guards: Mutex::new(0) }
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
    SIGNALS.received.load(Ordering::SeqCst)
}
