//! Taking the terminal, and giving it back however the screen ends.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use base64::Engine;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};
use ratatui::style::Color;
use ratatui::{Frame, Terminal};
use rustix::process::{Signal, kill_current_process_group};

use super::Message;
use crate::outcome::problem;
use crate::{process, ui};

/// The longest that the reader of keys takes to notice that it should stop.
const KEY_WAIT: Duration = Duration::from_millis(100);

static TAKEN: AtomicBool = AtomicBool::new(false);
static PANICKED: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// Its own `drop` prints, which panics once the terminal is closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    sender: Sender<Message>,
    /// Keys are read on a thread, since crossterm never returns from a terminal that is closed.
    keys: Option<(Arc<AtomicBool>, JoinHandle<()>)>,
    continued: Arc<AtomicBool>,
    has_colour: bool,
}

pub fn require() -> Result<()> {
    let remedy = "`jarvis status` and `jarvis ui --json` print the same without one";
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        Err(problem("the screen needs a terminal", remedy))
    } else if std::env::var_os("TERM").is_some_and(|it| it == "dumb") {
        Err(problem(
            "the screen needs a terminal that can move its cursor, and TERM is dumb",
            remedy,
        ))
    } else {
        Ok(())
    }
}

impl Screen {
    pub fn open(sender: Sender<Message>) -> Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            PANICKED.store(true, Ordering::SeqCst);
            restore();
            report(panic);
        }));
        let continued = Arc::default();
        signal_hook::flag::register(signal_hook::consts::SIGCONT, Arc::clone(&continued))?;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, io::stdout()));
        let terminal =
            ManuallyDrop::new(Terminal::new(backend).context("cannot use the terminal")?);
        let has_colour =
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let mut screen = Self { terminal, sender, keys: None, continued, has_colour };
        screen.take()?;
        Ok(screen)
    }

    fn take(&mut self) -> Result<()> {
        TAKEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode().context("cannot use the terminal")?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        self.continued.store(false, Ordering::SeqCst);
        let (stop, sender) = (Arc::new(AtomicBool::new(false)), self.sender.clone());
        let stopped = Arc::clone(&stop);
        let read = move || -> io::Result<()> {
            while !stopped.load(Ordering::SeqCst) {
                if event::poll(KEY_WAIT)? && sender.send(Message::Terminal(event::read()?)).is_err()
                {
                    break;
                }
            }
            Ok(())
        };
        // `is_usable` notices a reader that has failed.
        self.keys = Some((stop, thread::Builder::new().spawn(move || drop(read()))?));
        self.repaint()
    }

    fn give_back(&mut self) {
        if let Some((stop, reader)) = self.keys.take() {
            stop.store(true, Ordering::SeqCst);
            // Or it would take the first key that is meant for the next program.
            let started = Instant::now();
            while !reader.is_finished() && started.elapsed() < KEY_WAIT * 5 {
                thread::sleep(Duration::from_millis(2));
            }
        }
        restore();
    }

    /// False once the terminal is closed, with or without a signal, or any thread has panicked.
    pub fn is_usable(&self) -> bool {
        !PANICKED.load(Ordering::SeqCst)
            && rustix::termios::tcgetattr(io::stdin()).is_ok()
            && self.keys.as_ref().is_some_and(|(_, reader)| !reader.is_finished())
    }

    /// Takes the terminal again if the process was stopped from outside, and says whether it was.
    pub fn recover(&mut self) -> Result<bool> {
        let was_stopped = self.continued.load(Ordering::SeqCst);
        if was_stopped {
            self.lend(|| ())?;
        }
        Ok(was_stopped)
    }

    /// Lets another program have the terminal as it was.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> Result<T> {
        self.give_back();
        let value = process::leaving_ctrl_c(work);
        // A suspended job that is killed goes on in the background, where this would stop it again.
        if !process::interrupted() {
            self.take()?;
        }
        Ok(value)
    }

    /// What Ctrl-Z does in a terminal that is not raw. Commands that are running go on.
    pub fn suspend(&mut self) -> Result<()> {
        Ok(self.lend(|| kill_current_process_group(Signal::TSTP))??)
    }

    /// Makes the next draw write every cell.
    pub fn repaint(&mut self) -> Result<()> {
        let area = self.terminal.size()?.into();
        Ok(self.terminal.resize(area)?)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame<'_>)) -> Result<()> {
        if !TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        let has_colour = self.has_colour;
        self.terminal.draw(|frame| {
            render(frame);
            // Under NO_COLOR crossterm turns each colour into a reset, which would end bold too.
            for cell in frame.buffer_mut().content.iter_mut().filter(|_| !has_colour) {
                cell.set_fg(Color::Reset);
            }
        })?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.give_back();
    }
}

/// Each step is tried, since a terminal that is half restored is better than none.
fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let plain = style::SetAttribute(style::Attribute::Reset);
        let _ = execute!(
            io::stdout(),
            plain,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// Asks the terminal to put text on its clipboard, which also works over SSH.
pub fn copy(text: &str) {
    let encoded = base64::engine::general_purpose::STANDARD.encode(text);
    ui::print_verbatim(&format!("\x1b]52;c;{encoded}\x07"));
    let _ = io::Write::flush(&mut io::stdout());
}
