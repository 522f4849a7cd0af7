//! Styled text for a terminal. Whatever is put on a page stays text: it cannot carry escape codes,
//! or commands to a CI service that reads the log.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::text::printable;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Debug, Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.parts(&[(PLAIN, text.as_ref())]);
    }

    pub fn styled(&mut self, style: Style, text: impl AsRef<str>) {
        self.parts(&[(style, text.as_ref())]);
    }

    /// One line made of differently styled parts.
    pub fn parts(&mut self, parts: &[(Style, &str)]) {
        let mut line = String::new();
        for (style, text) in parts {
            let _ = write!(self.0, "{style}");
            for c in printable(text).chars() {
                if opens_ci_command(&line, c) {
                    line.push(' ');
                    self.0.push(' ');
                }
                if c == '\n' {
                    line.clear();
                } else {
                    line.push(c);
                }
                self.0.push(c);
            }
            let _ = write!(self.0, "{style:#}");
        }
        self.0.push('\n');
    }

    /// A unified diff, coloured by the start of each line.
    pub fn diff(&mut self, diff: &str) {
        for line in diff.lines() {
            let styles = [("diff ", STRONG), ("+", GOOD), ("-", BAD), ("@@", DIM)];
            let style = styles.into_iter().find(|(start, _)| line.starts_with(start));
            self.styled(style.map_or(PLAIN, |it| it.1), line);
        }
    }

    /// Rows with their columns lined up.
    pub fn table<const N: usize>(&mut self, rows: impl IntoIterator<Item = [(Style, String); N]>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let width = |column: usize| rows.iter().map(|row| row[column].1.chars().count()).max();
        let widths: Vec<usize> = (0..N).map(|column| width(column).unwrap_or(0)).collect();
        for row in &rows {
            let last = row.iter().rposition(|(_, text)| !text.is_empty()).unwrap_or(0);
            let pad = |(column, (style, text)): (usize, &(Style, String))| {
                let width = if column == last { 0 } else { widths[column] + 2 };
                (*style, format!("{:width$}", text.replace('\n', " ")))
            };
            let cells: Vec<(Style, String)> =
                row.iter().take(last + 1).enumerate().map(pad).collect();
            self.parts(
                &cells.iter().map(|(style, text)| (*style, text.as_str())).collect::<Vec<_>>(),
            );
        }
    }

    /// With the escape codes of its styles.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A runner obeys `::name::` at the start of a line, and `##[name]` or `##vso[name]` anywhere in it.
fn opens_ci_command(line: &str, next: char) -> bool {
    match next {
        '[' => line.ends_with("##") || line.ends_with("##vso"),
        ':' => line.trim_start() == ":",
        _ => false,
    }
}

/// A line of text in one style.
pub type StyledLine = (Style, String);
