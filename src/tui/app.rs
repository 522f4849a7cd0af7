//! The state of the screen, and what each key and each piece of news does to it.

use std::rc::Rc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::actions::{self, Command, Step};
use super::editor::Place;
use super::feeds::{Feeds, News};
use super::input::Input;
use super::jobs::{Done, Job, Jobs};
use super::list::List;
use super::pane::{Pane, Scroll};
use super::row::{Row, Tab};
use super::{Message, Scope, lines};
use crate::monitor::attention::Item;
use crate::outcome::in_one_line;
use crate::review::source_lines;
use crate::ui::{BAD, GOOD, PLAIN, Page, STRONG, StyledLine, WARN};

/// How long the first selection waits for all repositories, so that it is the most urgent item.
const FIRST_WAIT: Duration = Duration::from_secs(1);

const HELP: [(&str, &str); 18] = [
    ("j k  ↓ ↑", "next and previous item; in the detail, scroll"),
    ("g G  Home End", "first and last"),
    ("Enter l →", "the detail on the whole screen; Esc, h or ← goes back"),
    ("J K", "scroll the detail by a line"),
    ("Space b  PgDn PgUp", "by a page; Ctrl-D and Ctrl-U by half"),
    ("Tab  1-6", "show one kind of item"),
    ("/", "filter by words; Esc clears it"),
    ("e", "open a finding in $VISUAL or $EDITOR, at its line"),
    ("f", "fix a finding; a model's fix is shown first"),
    ("a", "hand a finding to the agent, or answer a question"),
    ("d  D", "dismiss a finding, or resolve an alert; D with a reason"),
    ("m", "merge a branch that is ready"),
    ("x", "drop that branch, or cancel an agent's loop"),
    ("r", "redo that branch, or run failed gates again"),
    ("u", "undo the last fix or dismissal"),
    ("o  c", "show all that the commands have printed; copy the detail"),
    ("R  Ctrl-L", "read everything again"),
    ("q  Ctrl-Z", "quit; suspend"),
];

/// What only the owner of the terminal can do.
pub enum Effect {
    Quit,
    Suspend,
    Repaint,
    Edit(Place),
    Copy(String),
}

/// A command that waits for the person, and the item that it was chosen for.
pub struct Pending {
    row: Rc<Row>,
    pub command: Command,
    /// An undo is for an item that has gone. Any other command needs its item to be still there.
    is_undo: bool,
}

#[derive(Default)]
pub enum Mode {
    #[default]
    Browse,
    Filter(Input),
    Type(String, Input, Pending),
    /// With no command, a yes quits.
    Ask(String, Option<Pending>),
}

pub struct App {
    pub scope: Scope,
    pub list: List,
    pub pane: Pane,
    pub jobs: Jobs,
    feeds: Feeds,
    pub mode: Mode,
    /// Whether the detail has the whole screen.
    pub is_zoomed: bool,
    /// The keys, the commands' output or a fix, in place of the list and the detail.
    pub overlay: Option<Scroll>,
    /// One line, until the next key.
    pub notice: Option<StyledLine>,
    /// Whether the terminal has no room to ask a question.
    pub is_too_small: bool,
    output: Page,
    undo: Option<Pending>,
    opened_at: Instant,
}

impl App {
    pub fn new(scope: Scope, flags: &'static [&'static str], sender: Sender<Message>) -> Self {
        Self {
            feeds: Feeds::new(scope.clone(), flags, sender.clone()),
            pane: Pane::new(flags, sender.clone()),
            jobs: Jobs::new(flags, sender),
            scope,
            list: List::default(),
            mode: Mode::Browse,
            is_zoomed: false,
            overlay: None,
            notice: None,
            is_too_small: false,
            output: Page::default(),
            undo: None,
            opened_at: Instant::now(),
        }
    }

    /// Does what time has made due, and says whether the screen should be drawn again.
    pub fn beat(&mut self) -> bool {
        let started = self.feeds.start_new();
        for root in &started {
            self.list.expect(root);
        }
        let may_select = self.list.unread() == 0 || self.opened_at.elapsed() >= FIRST_WAIT;
        let selects = may_select && self.list.select_if_none();
        self.pane.show(self.list.selected(), self.list.is_gone());
        selects || !started.is_empty() || !self.jobs.running.is_empty()
    }

    pub fn take(&mut self, message: Message) -> Option<Effect> {
        match message {
            Message::Feed(News { root, attention }) => {
                let was_gone = self.list.is_gone();
                self.list.replace(&root, attention);
                if self.list.is_gone() && !was_gone {
                    self.pane.note_change();
                }
            }
            Message::Detail(loaded) => self.pane.take(loaded),
            Message::Done(done) => {
                let job = self.jobs.finish(&done)?;
                self.report(job, &done);
            }
            Message::Terminal(Event::Key(key)) if key.kind != KeyEventKind::Release => {
                return self.press(key);
            }
            Message::Terminal(Event::Paste(text)) => self.write(|input| input.insert(&text)),
            Message::Terminal(_) => {}
        }
        None
    }

    pub fn back_from_editor(&mut self, edited: Result<()>) {
        self.notice = edited.err().map(|error| (BAD, format!("✗ {}", in_one_line(&error))));
        self.feeds.poke(self.list.selected().map(|row| &*row.root));
    }

    fn press(&mut self, key: KeyEvent) -> Option<Effect> {
        let control = key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL);
        let is_cancel = key.code == KeyCode::Esc || control == Some('c');
        // A result that arrives while the person types is kept until they can see it.
        self.notice.take_if(|_| matches!(self.mode, Mode::Browse));
        match (&self.mode, control) {
            (_, Some('z')) => return Some(Effect::Suspend),
            (Mode::Browse, Some('c')) => return self.quit(),
            (Mode::Browse, _) => return self.browse(key, control),
            (Mode::Ask(_, None), Some('c')) => return Some(Effect::Quit),
            (Mode::Ask(..), _) => return self.answer(key, control),
            (Mode::Filter(_), _) if is_cancel => {
                self.write(|input| *input = Input::default());
                self.mode = Mode::Browse;
            }
            (Mode::Type(..), _) if is_cancel => self.mode = Mode::Browse,
            (Mode::Type(_, input, _), _)
                if key.code == KeyCode::Enter && input.text.trim().is_empty() => {}
            _ if key.code == KeyCode::Enter => {
                if let Mode::Type(_, input, pending) = std::mem::take(&mut self.mode) {
                    let command = pending.command.completed(input.text.trim());
                    self.start(Pending { command, ..pending });
                }
            }
            _ => self.write(|input| input.edit(key)),
        }
        None
    }

    fn write(&mut self, change: impl FnOnce(&mut Input)) {
        match &mut self.mode {
            Mode::Type(_, input, _) => change(input),
            Mode::Filter(input) => {
                change(input);
                self.list.words.clone_from(&input.text);
                self.list.filter_again();
            }
            _ => {}
        }
    }

    /// Only `y` agrees. The keys that scroll still do, so that a diff can be read to its end.
    fn answer(&mut self, key: KeyEvent, control: Option<char>) -> Option<Effect> {
        if self.scroll(key, control, true) {
            return None;
        }
        let agrees = matches!(key.code, KeyCode::Char('y' | 'Y')) && control.is_none();
        self.overlay = None;
        match std::mem::take(&mut self.mode) {
            Mode::Ask(_, None) if agrees => return Some(Effect::Quit),
            Mode::Ask(_, Some(pending)) if agrees && !self.is_too_small => self.start(pending),
            _ => self.notice = Some((PLAIN, "Nothing was done.".to_owned())),
        }
        None
    }

    /// Says whether the key is one that scrolls. `has_focus` gives it the keys of the list too.
    fn scroll(&mut self, key: KeyEvent, control: Option<char>, has_focus: bool) -> bool {
        let may_follow =
            self.overlay.is_none() && self.list.selected().is_some_and(|it| it.is_live());
        let text = self.overlay.as_mut().unwrap_or(&mut self.pane.scroll);
        let lines = match (key.code, control) {
            (KeyCode::PageDown | KeyCode::Char(' '), _) | (_, Some('f')) => text.page(),
            (KeyCode::PageUp | KeyCode::Char('b'), _) => -text.page(),
            (_, Some('d')) => text.page() / 2,
            (_, Some('u')) => -text.page() / 2,
            (KeyCode::Char('J'), _) | (_, Some('e')) => 1,
            (KeyCode::Char('K'), _) | (_, Some('y')) => -1,
            _ => match movement(key.code, control).filter(|_| has_focus) {
                Some(lines) => lines,
                None => return false,
            },
        };
        text.step(lines, may_follow);
        true
    }

    fn browse(&mut self, key: KeyEvent, control: Option<char>) -> Option<Effect> {
        if self.scroll(key, control, self.is_zoomed || self.overlay.is_some()) {
            return None;
        } else if let Some(rows) = movement(key.code, control) {
            self.list.step(rows);
            return None;
        } else if control == Some('l') || key.code == KeyCode::Char('R') {
            self.feeds.poke(None);
            return Some(Effect::Repaint);
        } else if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            return None;
        } else if key.code == KeyCode::Char('c') {
            self.notice = Some((PLAIN, "Sent to the terminal's clipboard.".to_owned()));
            return Some(Effect::Copy(self.overlay.as_ref().unwrap_or(&self.pane.scroll).text()));
        } else if self.overlay.take().is_some() {
            // Any other key only closes it, since the item is not in view.
            return None;
        }
        let tab = Tab::ALL.iter().position(|it| *it == self.list.tab).unwrap_or(0);
        match key.code {
            KeyCode::Char('q') => return self.quit(),
            KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => {
                self.is_zoomed = self.list.selected().is_some();
            }
            KeyCode::Esc if !self.is_zoomed => {
                self.list.words.clear();
                self.show_tab(0);
            }
            KeyCode::Esc | KeyCode::Left | KeyCode::Char('h') => self.is_zoomed = false,
            KeyCode::Tab => self.show_tab(tab + 1),
            KeyCode::BackTab => self.show_tab(tab + Tab::ALL.len() - 1),
            KeyCode::Char(digit @ '1'..='6') => self.show_tab(digit as usize - '1' as usize),
            KeyCode::Char('/') => {
                (self.mode, self.is_zoomed) = (Mode::Filter(Input::of(&self.list.words)), false);
            }
            KeyCode::Char('?') => {
                let mut page = Page::default();
                page.table(
                    HELP.map(|(keys, what)| [(STRONG, keys.to_owned()), (PLAIN, what.to_owned())]),
                );
                self.overlay = Some(Scroll::of(lines::of_page(&page)));
            }
            KeyCode::Char('o') if self.output.as_str().is_empty() => {
                self.refuse("No command has run yet.");
            }
            KeyCode::Char('o') => {
                self.overlay.insert(Scroll::of(lines::of_page(&self.output))).follows = true;
            }
            KeyCode::Char('u') => self.offer_undo(),
            KeyCode::Char(typed) if actions::KEYS.contains(typed) => return self.act(typed),
            _ => {}
        }
        None
    }

    fn show_tab(&mut self, number: usize) {
        (self.list.tab, self.is_zoomed) = (Tab::ALL[number % Tab::ALL.len()], false);
        self.list.filter_again();
    }

    fn refuse(&mut self, why: impl Into<String>) {
        self.notice = Some((WARN, why.into()));
    }

    fn quit(&mut self) -> Option<Effect> {
        let Some(job) = self.jobs.running.first() else { return Some(Effect::Quit) };
        self.mode =
            Mode::Ask(format!("`{}` is running. Stop it and quit?", job.command.line()), None);
        None
    }

    fn act(&mut self, key: char) -> Option<Effect> {
        let row = Rc::clone(self.list.selected().filter(|_| !self.is_too_small)?);
        let offer = actions::offers(&row).into_iter().find(|it| it.key == key);
        let pending = |command| Pending { row: Rc::clone(&row), command, is_undo: false };
        match offer.map(|it| it.step) {
            _ if self.list.is_gone() => self.refuse("That item has gone. Move to another first."),
            _ if self.jobs.running.iter().any(|it| it.row.key == row.key) => {
                self.refuse("A command is still running for this item.");
            }
            None => self.refuse(actions::why_not(&row, key)),
            Some(Step::Edit) => return place_of(&row.item).map(Effect::Edit),
            Some(Step::Run(command)) => self.start(pending(command)),
            Some(Step::Preview(command)) => self.jobs.start(row, command, true),
            Some(Step::Ask(question, command)) => {
                self.mode = Mode::Ask(question, Some(pending(command)));
            }
            Some(Step::Type(prompt, command)) => {
                self.mode = Mode::Type(prompt, Input::default(), pending(command));
            }
        }
        None
    }

    pub fn can_undo(&self) -> bool {
        self.undo.is_some()
    }

    fn offer_undo(&mut self) {
        let Some(Pending { row, command, .. }) = &self.undo else {
            return self.refuse("There is nothing to undo.");
        };
        let pending = Pending { row: Rc::clone(row), command: command.clone(), is_undo: true };
        let question = match &*command.words[0] {
            "fix" => format!("Put back what the last fix in {} changed?", row.repository()),
            _ => format!("Open the finding at {} again?", row.title),
        };
        self.mode = Mode::Ask(question, Some(pending));
    }

    fn start(&mut self, Pending { row, command, is_undo }: Pending) {
        if is_undo {
            self.undo = None;
        } else if !self.list.has(&row.key) {
            // It may hold what the person has typed.
            self.output.line(format!("not run: {}\n", command.line()));
            return self.refuse("That item has changed or gone meanwhile, so nothing was done.");
        }
        self.jobs.start(row, command, false);
    }

    fn report(&mut self, Job { row, mut command, is_preview, .. }: Job, done: &Done) {
        self.feeds.poke(Some(&row.root));
        if is_preview && done.succeeded && done.stdout.lines().any(|it| it.starts_with("@@")) {
            return self.preview(row, command, &done.stdout);
        }
        let mut page = Page::default();
        done.render(&mut page, &command);
        self.pane.tell(&row.key, &page);
        done.render(&mut self.output, &command);
        self.output.line("");
        let (style, mark) = if done.succeeded { (GOOD, '✓') } else { (BAD, '✗') };
        self.notice = Some((style, format!("{mark} {}", done.headline(&command))));
        // After a fix that changed nothing, an undo would take back an earlier one.
        let has_changed = command.words[0] != "fix" || done.stdout.contains("`jarvis fix --undo`");
        if let Some(words) = command.undo.take().filter(|_| done.succeeded && has_changed) {
            let command = Command { words, agreed: None, ..command };
            self.undo = Some(Pending { row, command, is_undo: true });
        }
    }

    /// A question never opens over something else that the person has turned to.
    fn preview(&mut self, row: Rc<Row>, command: Command, diff: &str) {
        let is_awaited = self.list.selected().is_some_and(|it| it.key == row.key);
        if is_awaited && matches!(self.mode, Mode::Browse) && self.overlay.is_none() {
            let mut page = Page::default();
            page.diff(diff);
            self.overlay = Some(Scroll::of(lines::of_page(&page)));
            let command = Command { agreed: Some(diff.to_owned()), ..command };
            let pending = Pending { row, command, is_undo: false };
            self.mode = Mode::Ask("Apply this fix, which a model wrote?".to_owned(), Some(pending));
        }
    }
}

/// By how many rows or lines a key moves.
fn movement(key: KeyCode, control: Option<char>) -> Option<isize> {
    match (key, control) {
        (KeyCode::Down | KeyCode::Char('j'), None) | (_, Some('n')) => Some(1),
        (KeyCode::Up | KeyCode::Char('k'), None) | (_, Some('p')) => Some(-1),
        (KeyCode::End | KeyCode::Char('G'), None) => Some(isize::MAX),
        (KeyCode::Home | KeyCode::Char('g'), None) => Some(isize::MIN),
        _ => None,
    }
}

fn place_of(item: &Item) -> Option<Place> {
    let (Item::Finding(it), Some(file)) = (item, item.file()) else { return None };
    let text = crate::text::read_typed(&file).ok().flatten();
    let line = text.map_or(it.finding.line, |text| source_lines::line_in(&text, &it.finding));
    Some(Place { work_tree: it.work_tree.clone()?.into(), file, line })
}
