//! A scratch home with a repository in it, and servers on loopback.

mod ran;
mod samples;
mod sandbox;
mod screen;
mod server;
mod terminal;

pub use ran::Ran;
pub use samples::{column, leak, token};
pub use sandbox::{JARVIS, Sandbox, eventually, real_program};
pub use screen::Screen;
pub use server::{Reply, Request, Server};
pub use terminal::{in_terminal, terminal};
