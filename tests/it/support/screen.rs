//! jarvis on a terminal of 80 by 24, with just enough of an emulator to read what it shows.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use regex::Regex;
use rustix::process::{Pid, Signal, ioctl_tiocsctty, kill_process, setsid};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};
use unicode_width::UnicodeWidthChar;

use super::{JARVIS, Sandbox, terminal};

pub struct Screen {
    child: Child,
    outer: File,
    inner: File,
    printed: Arc<Mutex<Vec<u8>>>,
}

impl Screen {
    #[expect(unsafe_code, reason = "std cannot give a child a terminal of its own")]
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let (outer, inner) = terminal();
        tcsetwinsize(&outer, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let (mut command, end) = (sandbox.command(JARVIS), || inner.try_clone().unwrap());
        command.args(arguments).env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end());
        let own = || Ok(setsid().and_then(|_| ioctl_tiocsctty(rustix::stdio::stdin()))?);
        // SAFETY: two system calls that allocate nothing.
        let child = unsafe { command.pre_exec(own) }.spawn().unwrap();
        let printed = Arc::<Mutex<Vec<u8>>>::default();
        let (mut from, to) = (outer.try_clone().unwrap(), Arc::clone(&printed));
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = from.read(&mut bytes) {
                to.lock().unwrap().extend(&bytes[..count]);
            }
        });
        Self { child, outer, inner, printed }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.outer.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Everything that was sent to the terminal, escape codes included.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock().unwrap()).into_owned()
    }

    pub fn text(&self) -> String {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?s)\x1b\[(?:(\d+);(\d+)H|(2J)|[?\d;]*[a-zA-Z])|\x1b\].*?\x07|(.)")
                .unwrap()
        });
        let (mut rows, mut row, mut column) = (vec![vec![' '; 400]; 24], 0, 0);
        for piece in PIECE.captures_iter(&self.printed()) {
            let number = |at| piece.get(at).map(|it| it.as_str().parse::<usize>().unwrap() - 1);
            match (number(1).zip(number(2)), piece.get(4).and_then(|it| it.as_str().chars().next()))
            {
                (Some(place), _) => (row, column) = place,
                (_, Some('\r')) => column = 0,
                (_, Some('\n')) => row = (row + 1).min(23),
                (_, Some(shown)) => {
                    let width = shown.width().unwrap_or(1).max(1);
                    rows[row][column..column + width].fill('\0');
                    rows[row][column] = shown;
                    column += width;
                }
                _ if piece.get(3).is_some() => rows.iter_mut().for_each(|it| it.fill(' ')),
                _ => {}
            }
        }
        let line =
            |row: &Vec<char>| String::from_iter(row).replace('\0', "").trim_end().to_owned() + "\n";
        rows.iter().map(line).collect()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&str) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_mins(1);
        while !holds(&self.text()) {
            assert!(Instant::now() < deadline, "never {what}:\n{}", self.text());
            std::thread::sleep(Duration::from_millis(50));
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        self.until(&format!("showed {words:?}"), |text| text.contains(words))
    }

    #[track_caller]
    pub fn lacks(&mut self, words: &str) -> &mut Self {
        self.until(&format!("lost {words:?}"), |text| !text.contains(words))
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        super::eventually("jarvis ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    /// Whether the terminal is as a shell would want it.
    pub fn is_restored(&self) -> bool {
        let (modes, printed) = (tcgetattr(&self.inner).unwrap().local_modes, self.printed());
        modes.contains(LocalModes::ECHO | LocalModes::ICANON)
            && printed.rfind("\x1b[?1049l") > printed.rfind("\x1b[?1049h")
            && printed.rfind("\x1b[?25h") > printed.rfind("\x1b[?25l")
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|ended| ended.is_none()) {
            self.signal(Signal::TERM);
            let _ = self.child.wait();
        }
    }
}
