//! What starts jarvis: hooks, the tick and workers, and the installers of the first two.

pub mod install;
