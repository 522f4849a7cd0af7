//! The configuration of JavaScript and TypeScript projects.

mod alias;
mod auto_imports;
mod bundlers;
mod globals;
mod packages;
mod routes;
mod tsconfig;

use super::Memo;
pub use auto_imports::auto_imports;
pub use globals::{is_jsx_factory, provides};
pub use routes::{route, variants};

/// By folder.
#[derive(Default)]
pub struct Known {
    aliases: Memo<Vec<alias::Alias>>,
    members: Memo<Vec<String>>,
    auto_imports: Memo<Option<auto_imports::AutoImports>>,
}
