//! Cost follows the change, and nothing stays behind.
