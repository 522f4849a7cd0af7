//! `jarvis fix` and `[commit] fix`.
