//! One folder of a tree, and what git ignores.
