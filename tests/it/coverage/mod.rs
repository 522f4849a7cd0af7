//! What a review did not read, and the life of its findings.
