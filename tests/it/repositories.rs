//! Every repository at once.
