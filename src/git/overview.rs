//! The state of the repository at a glance.
