//! Gates, merges and redeploys.
