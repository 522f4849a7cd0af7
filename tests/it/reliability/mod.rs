//! Crashes, damage and odd input.
