//! The text beside the list: how far it is scrolled, and loading the selected item's detail into it.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::text::Line;
use serde::Deserialize;

use super::row::Row;
use super::{LONGEST_READ, Message, detail, lines};
use crate::monitor::attention::Item;
use crate::outcome::in_one_line;
use crate::repositories::asking;
use crate::ui::{BAD, DIM, PLAIN, Page, STRONG};

/// How often a live log is read.
const FOLLOW: Duration = Duration::from_millis(700);
/// A key that is held down should not start a process for each row that it passes.
const SETTLE: Duration = Duration::from_millis(15);
const MOST_LINES: usize = 20_000;

/// Lines that scroll.
#[derive(Default)]
pub struct Scroll {
    lines: Vec<Line<'static>>,
    /// The same, wrapped, and to what width.
    wrapped: Option<(usize, Vec<Line<'static>>)>,
    top: usize,
    height: usize,
    /// Whether it stays at its end as it grows.
    pub follows: bool,
}

impl Scroll {
    pub fn of(lines: Vec<Line<'static>>) -> Self {
        Self { lines, ..Self::default() }
    }

    fn replace(&mut self, lines: Vec<Line<'static>>) {
        (self.lines, self.wrapped) = (lines, None);
    }

    fn length(&self) -> usize {
        self.wrapped.as_ref().map_or(0, |it| it.1.len())
    }

    /// What fits, from where it is scrolled to.
    pub fn view(&mut self, width: usize, height: usize) -> Vec<Line<'static>> {
        self.wrapped.take_if(|it| it.0 != width);
        let wrap = || (width, self.lines.iter().flat_map(|it| lines::wrapped(it, width)).collect());
        let (_, all) = self.wrapped.get_or_insert_with(wrap);
        let last = all.len().saturating_sub(height);
        (self.top, self.height) = (if self.follows { last } else { self.top.min(last) }, height);
        all.iter().skip(self.top).take(height).cloned().collect()
    }

    /// Such as `12-30/80`. `None` if all of it is in view.
    pub fn extent(&self) -> Option<String> {
        let (first, last) = (self.top + 1, self.top + self.height);
        (self.length() > self.height).then(|| format!("{first}-{last}/{}", self.length()))
    }

    pub fn page(&self) -> isize {
        self.height.saturating_sub(1).max(2).cast_signed()
    }

    /// One that `may_follow` does so again once it is scrolled to its end.
    pub fn step(&mut self, lines: isize, may_follow: bool) {
        let last = self.length().saturating_sub(self.height);
        self.top = self.top.saturating_add_signed(lines).min(last);
        self.follows = may_follow && self.top == last;
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| line.to_string() + "\n").collect()
    }
}

pub struct Loaded {
    number: u64,
    lines: Vec<Line<'static>>,
}

pub struct Pane {
    pub scroll: Scroll,
    row: Option<Rc<Row>>,
    /// What the last command said about the item, which stands above its detail.
    result: Vec<Line<'static>>,
    detail: Vec<Line<'static>>,
    is_stale: bool,
    is_loading: bool,
    asked_at: Instant,
    /// The number of the one load that is wanted. All others end.
    wanted: Arc<AtomicU64>,
    loaders: Vec<JoinHandle<()>>,
    flags: &'static [&'static str],
    sender: Sender<Message>,
}

impl Pane {
    pub fn new(flags: &'static [&'static str], sender: Sender<Message>) -> Self {
        let (scroll, row, result, detail, wanted, loaders) = Default::default();
        let (is_stale, is_loading, asked_at) = (false, false, Instant::now());
        Self {
            scroll,
            row,
            result,
            detail,
            is_stale,
            is_loading,
            asked_at,
            wanted,
            loaders,
            flags,
            sender,
        }
    }

    /// Keeps up with the selection. It starts a load if one is due.
    pub fn show(&mut self, selected: Option<&Rc<Row>>, is_gone: bool) {
        let Some(row) = selected else { return self.row = None };
        let before = self.row.replace(Rc::clone(row));
        match before.filter(|it| it.key == row.key) {
            None => {
                let mut page = Page::default();
                page.styled(STRONG, &row.title);
                (self.result, self.detail) = (Vec::new(), lines::of_page(&page));
                self.scroll = Scroll { follows: row.is_live(), ..Scroll::of(self.detail.clone()) };
                (self.is_stale, self.is_loading) = (true, false);
            }
            Some(before) => {
                self.is_stale |= !Rc::ptr_eq(&before, row);
                self.scroll.follows |= row.is_live() && !before.is_live();
            }
        }
        // A log that the person has scrolled back in holds still. One that has ended is read once more.
        let is_held = row.is_live() && !self.scroll.follows;
        self.is_stale |= row.is_live() && !is_gone && self.asked_at.elapsed() >= FOLLOW;
        if self.is_stale && !self.is_loading && !is_held && (!is_gone || row.is_live()) {
            self.load(row);
        }
    }

    pub fn note_change(&mut self) {
        self.is_stale = true;
    }

    fn load(&mut self, row: &Row) {
        (self.is_stale, self.is_loading, self.asked_at) = (false, true, Instant::now());
        let number = self.wanted.fetch_add(1, Ordering::SeqCst) + 1;
        let (wanted, sender) = (Arc::clone(&self.wanted), self.sender.clone());
        let (root, item) = (row.root.clone(), row.item.clone());
        let words = [self.flags, &["--json", "ui", "--detail"]].concat();
        self.loaders.retain(|it| !it.is_finished());
        self.loaders.push(thread::spawn(move || {
            thread::sleep(SETTLE);
            let is_unwanted = || wanted.load(Ordering::SeqCst) != number;
            if !is_unwanted() {
                let run =
                    asking::look(&root, &words).timeout(LONGEST_READ).cancel_when(&is_unwanted);
                let _ = sender.send(Message::Detail(Loaded { number, lines: read(run, &item) }));
            }
        }));
    }

    pub fn take(&mut self, Loaded { number, lines }: Loaded) {
        if number == self.wanted.load(Ordering::SeqCst) {
            (self.detail, self.is_loading) = (lines, false);
            self.scroll.replace([&self.result[..], &self.detail].concat());
        }
    }

    /// Shows what a command said, if it is about the item in view.
    pub fn tell(&mut self, key: &str, result: &Page) {
        if self.row.as_ref().is_some_and(|it| it.key == key) {
            self.result = lines::of_page(result);
            self.result.push(Line::default());
            self.scroll.replace([&self.result[..], &self.detail].concat());
            self.scroll.top = 0;
        }
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        self.wanted.store(u64::MAX, Ordering::SeqCst);
        self.loaders.drain(..).for_each(|it| drop(it.join()));
    }
}

fn read(run: crate::process::Run<'_>, item: &Item) -> Vec<Line<'static>> {
    #[derive(Deserialize)]
    struct Answer {
        page: String,
    }
    let mut own = Page::default();
    let ask = || -> Result<Answer> { asking::answer(run.stdin(serde_json::to_vec(item)?)) };
    let mut all = if let Item::Problem(it) = item {
        detail::problem(&mut own, it);
        Vec::new()
    } else {
        let failed = |error| own.parts(&[(BAD, "error: "), (PLAIN, &in_one_line(&error))]);
        ask().map_err(failed).map(|it| lines::of_styled(&it.page)).unwrap_or_default()
    };
    if all.len() > MOST_LINES {
        let more = all.split_off(MOST_LINES).len();
        own.styled(DIM, format!("and {more} more lines, which are not shown here"));
    }
    all.extend(lines::of_page(&own));
    all
}
