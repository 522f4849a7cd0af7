//! What may reach a model, from every caller.
