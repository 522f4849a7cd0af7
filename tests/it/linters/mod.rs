//! The user's linters: what is new since the base, and what cannot be read.
