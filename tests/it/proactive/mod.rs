//! Jobs, tasks, quota and the proactive pass.
