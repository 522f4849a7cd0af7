//! The terminal screen: a list of what needs a person, and beside it the detail.
//!
//! This process only draws and takes keys. Reading a repository and acting on it are jarvis
//! commands, which `feeds` and `jobs` run on threads of their own, so that nothing can freeze it.

mod actions;
mod app;
pub mod detail;
mod draw;
mod editor;
mod feeds;
mod input;
mod jobs;
mod lines;
mod list;
mod pane;
mod row;
mod terminal;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use ratatui::crossterm::event::Event;

use self::app::{App, Effect};
use self::terminal::Screen;
use crate::outcome::Exit;
use crate::process::{self, Interruptible};

/// How long reading one repository may take. Its findings may have to be looked at again.
pub const LONGEST_READ: Duration = Duration::from_mins(1);
/// How often signals and timers are looked at.
const BEAT: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub enum Scope {
    /// The work tree with this root.
    One(PathBuf),
    All,
}

/// What the other threads tell the one that draws.
enum Message {
    Terminal(Event),
    Feed(feeds::News),
    Detail(pane::Loaded),
    Done(jobs::Done),
}

/// `flags` go to every command that the screen runs.
pub fn run(scope: &Scope, flags: &'static [&'static str]) -> Result<Exit> {
    let _signals = Interruptible::begin();
    let (sender, receiver) = mpsc::channel();
    terminal::require()?;
    // Declared first, so that the terminal is restored before the app waits for its commands.
    let mut app = App::new(scope.clone(), flags, sender.clone());
    let mut screen = Screen::open(sender)?;
    let mut has_changed = true;
    while !process::interrupted() && screen.is_usable() {
        has_changed |= app.beat() | screen.recover()?;
        if std::mem::take(&mut has_changed) {
            screen.draw(|frame| draw::screen(frame, &mut app))?;
        }
        let Ok(message) = receiver.recv_timeout(BEAT) else { continue };
        has_changed = true;
        match app.take(message) {
            None => {}
            Some(Effect::Quit) => return Ok(Exit::Passed),
            Some(Effect::Suspend) => screen.suspend()?,
            Some(Effect::Repaint) => screen.repaint()?,
            Some(Effect::Copy(text)) => terminal::copy(&text),
            Some(Effect::Edit(place)) => {
                let edited = screen.lend(|| editor::open(&place))?;
                app.back_from_editor(edited);
            }
        }
    }
    Ok(Exit::Undecided)
}
