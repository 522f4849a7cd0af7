//! A line that the person types.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Default)]
pub struct Input {
    pub text: String,
    /// In bytes.
    pub cursor: usize,
}

impl Input {
    pub fn of(text: &str) -> Self {
        Self { text: text.to_owned(), cursor: text.len() }
    }

    /// A pasted line break becomes a space, and does not send the line.
    pub fn insert(&mut self, text: &str) {
        let text = text.replace(char::is_control, " ");
        self.text.insert_str(self.cursor, &text);
        self.cursor += text.len();
    }

    pub fn edit(&mut self, key: KeyEvent) {
        let (before, after) = self.text.split_at(self.cursor);
        let left = self.cursor - before.chars().next_back().map_or(0, char::len_utf8);
        let right = self.cursor + after.chars().next().map_or(0, char::len_utf8);
        let word = before.trim_end_matches(' ').rfind(' ').map_or(0, |at| at + 1);
        let (cursor, end) = (self.cursor, self.text.len());
        let (to, removed) = match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Left, _) | (KeyCode::Char('b'), true) => (left, 0),
            (KeyCode::Right, _) | (KeyCode::Char('f'), true) => (right, 0),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => (0, 0),
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => (end, 0),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => (left, cursor - left),
            (KeyCode::Delete, _) | (KeyCode::Char('d'), true) => (cursor, right - cursor),
            (KeyCode::Char('w'), true) => (word, cursor - word),
            (KeyCode::Char('u'), true) => (0, cursor),
            (KeyCode::Char('k'), true) => (cursor, end - cursor),
            (KeyCode::Char(typed), false) => return self.insert(&typed.to_string()),
            _ => return,
        };
        self.text.drain(to..to + removed);
        self.cursor = to;
    }
}
