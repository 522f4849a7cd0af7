//! A policy that is broken, changed or unapproved never falls back in silence.
