//! Model usage, cached reviews and what agents wrote.
