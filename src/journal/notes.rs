//! The review queue and index of documents.
