//! Installing and removing hooks and timers.
