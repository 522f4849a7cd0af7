//! Drives the built binary through real git and really installed hooks.

mod agents;
mod code_rules;
mod gates;
mod install;
mod layout;
mod model;
mod monitor;
mod notes;
mod proactive;
mod reliability;
mod support;
mod text_rules;
mod triggers;
