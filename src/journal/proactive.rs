//! Jobs, tasks, questions and claims.
