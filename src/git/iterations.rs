//! Commits and branches made by the supervised loop.
