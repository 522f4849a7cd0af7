//! Supervised loops and their iterations.
