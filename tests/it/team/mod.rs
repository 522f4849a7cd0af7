//! A team on a forge: `check`, the merge queue, commit messages, shared dismissals and `uninstall`.
