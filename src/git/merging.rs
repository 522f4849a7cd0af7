//! Merges: the one under way, and results built aside.
