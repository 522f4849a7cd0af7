//! The project's own tools: presets, and what `init` finds.
