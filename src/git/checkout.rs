//! Checkouts of our own, in the cache folder, for gates and loops.
