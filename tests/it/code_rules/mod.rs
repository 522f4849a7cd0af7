//! The rules that read syntax trees.
