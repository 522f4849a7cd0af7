//! The configuration of JavaScript and TypeScript projects.

mod alias;
mod auto_imports;
mod bundlers;
mod globals;
mod packages;
mod routes;
mod tsconfig;

pub use auto_imports::auto_imports;
pub use globals::{is_jsx_factory, provides};
pub use routes::{route, variants};
