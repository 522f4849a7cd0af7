//! The language server, through its stdio.
