//! Which commits were made in this clone.
