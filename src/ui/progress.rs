//! Live progress of commands that run side by side.
