//! One interface to language models and coding agents.
