//! Model backends, the navigator, plans and agent hooks.
