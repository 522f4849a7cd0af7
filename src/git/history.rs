//! What the history says about files.
