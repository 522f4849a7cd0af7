//! Review routing and the index of documents.
