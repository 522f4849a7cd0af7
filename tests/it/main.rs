//! Drives the built binary through real git and really installed hooks.

mod agents;
mod code_rules;
mod coverage;
mod cycles;
mod dependencies;
mod deploys;
mod fix;
mod gates;
mod install;
mod layout;
mod linters;
mod model;
mod monitor;
mod notes;
mod policy;
mod presets;
mod privacy;
mod proactive;
mod reliability;
mod rules;
mod snapshots;
mod support;
mod team;
mod text_rules;
mod triggers;
mod verdict;
