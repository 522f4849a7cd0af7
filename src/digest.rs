//! Content hashes, for ids, approvals and cache keys.

use std::fmt::Write;

use sha2::{Digest, Sha256};

/// The SHA-256 of a sequence of parts, in hex. Moving a boundary between parts changes it.
pub fn of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        let part = part.as_ref();
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().fold(String::with_capacity(64), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// The first `length` digits of [`of`], for names that people see or type.
pub fn short<T: AsRef<[u8]>>(length: usize, parts: impl IntoIterator<Item = T>) -> String {
    let mut hex = of(parts);
    hex.truncate(length);
    hex
}
