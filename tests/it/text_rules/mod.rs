//! The rules that read text, data and history.
