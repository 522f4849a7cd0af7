//! Set-up, hooks and timers.
