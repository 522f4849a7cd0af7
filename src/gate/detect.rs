//! Guessing a project's gates from the tools that it uses.

use anyhow::Result;

use crate::context::Context;

#[derive(Debug, Default)]
pub struct Starter {
    /// The tools that were found, such as `Cargo` or `pnpm`.
    pub tools: Vec<String>,
    /// Commented `[gates]`, `[[merge]]`, `[checkout]` and `[redeploy]` sections for a new `jarvis.toml`.
    pub sections: String,
}

pub fn starter(_cx: &Context) -> Result<Starter> {
    Ok(Starter::default())
}
