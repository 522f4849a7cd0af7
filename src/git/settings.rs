//! Git's configuration, version and hooks folder.
