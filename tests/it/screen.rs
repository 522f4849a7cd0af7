//! `jarvis ui`, in a terminal.
