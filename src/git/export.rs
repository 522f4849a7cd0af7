//! Content taken out of the object store: a huge blob as a stream, a tree as files.
