//! Hooks, the tick and findings.
