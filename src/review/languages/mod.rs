//! What the rules know about source code, read with tree-sitter.

/// What has been learnt from one version of a file.
pub struct Parsed;
