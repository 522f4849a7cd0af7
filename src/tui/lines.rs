//! Text as lines for the screen. All of it comes through a [`Page`], so it cannot drive the terminal.

use anstream::adapter::WinconBytes;
use anstyle::{AnsiColor, Effects};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::secrets::redact;
use crate::text::printable;
use crate::ui::Page;

const TAB: usize = 4;

pub fn style(of: anstyle::Style) -> Style {
    let colour = match of.get_fg_color() {
        Some(anstyle::Color::Ansi(AnsiColor::Red)) => Color::Red,
        Some(anstyle::Color::Ansi(AnsiColor::Green)) => Color::Green,
        Some(anstyle::Color::Ansi(AnsiColor::Yellow)) => Color::Yellow,
        _ => Color::Reset,
    };
    let effects = [(Effects::BOLD, Modifier::BOLD), (Effects::DIMMED, Modifier::DIM)];
    let set = effects.into_iter().filter(|(effect, _)| of.get_effects().contains(*effect));
    set.fold(Style::new().fg(colour), |style, (_, modifier)| style.add_modifier(modifier))
}

/// Outside text on one line, with its secrets masked.
pub fn span(of: anstyle::Style, text: &str) -> Span<'static> {
    Span::styled(printable(&redact(text)).replace(['\n', '\t'], " "), style(of))
}

pub fn of_page(page: &Page) -> Vec<Line<'static>> {
    of_styled(page.as_str())
}

/// The lines of what a page holds. No escape code is passed on: styles are read, and the rest dropped.
pub fn of_styled(text: &str) -> Vec<Line<'static>> {
    let (mut lines, mut line) = (Vec::new(), Line::default());
    for (of, run) in WinconBytes::new().extract_next(text.as_bytes()) {
        for (at, piece) in printable(&run).split('\n').enumerate() {
            lines.extend((at > 0).then(|| std::mem::take(&mut line)));
            for (at, part) in piece.split('\t').enumerate() {
                let gap = if at > 0 { TAB - line.width() % TAB } else { 0 };
                line.push_span(Span::styled(" ".repeat(gap) + part, style(of)));
            }
        }
    }
    lines.extend((line.width() > 0).then_some(line));
    lines
}

/// At most `width` columns of a line, ending in an ellipsis if any were cut.
pub fn clipped(line: Line<'static>, width: usize) -> Line<'static> {
    if line.width() <= width {
        return line;
    }
    let mut left = width.saturating_sub(1);
    let fits =
        |(text, _): &(&str, Style)| left.checked_sub(text.width()).map(|it| left = it).is_some();
    let mut kept: Vec<_> = cells(&line).take_while(fits).collect();
    kept.extend((width > 0).then(|| ("…", kept.last().map(|it| it.1).unwrap_or_default())));
    joined(0, &kept)
}

/// The end of a text that is too wide, as for a path, whose file matters most.
pub fn end_of(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut left = width.saturating_sub(1);
    let fits = |c: &char| left.checked_sub(c.width().unwrap_or(0)).map(|it| left = it).is_some();
    let kept: Vec<char> = text.chars().rev().take_while(fits).collect();
    std::iter::once('…').chain(kept.into_iter().rev()).collect()
}

/// Breaks a line at spaces where it can. The later parts are indented as far as the first.
pub fn wrapped(line: &Line<'static>, width: usize) -> Vec<Line<'static>> {
    if line.width() <= width {
        return vec![line.clone()];
    }
    let cells: Vec<_> = cells(line).collect();
    // A line of code hangs after its number.
    let is_gutter = |it: &&(&str, Style)| " >│0123456789".contains(it.0);
    let bar = cells.iter().take_while(is_gutter).position(|it| it.0 == "│").map(|at| at + 2);
    let lead = bar.unwrap_or_else(|| cells.iter().take_while(|it| it.0 == " ").count());
    let (mut rest, mut indent, mut lines) = (&cells[..], 0, Vec::new());
    while !rest.is_empty() {
        let mut used = indent;
        let fitting = rest.iter().take_while(|it| {
            used += it.0.width();
            used <= width
        });
        let mut end = fitting.count().max(1);
        if end < rest.len() && rest[end].0 != " " {
            let space = rest[..end].iter().rposition(|it| it.0 == " ").filter(|at| *at > end / 2);
            end = space.map_or(end, |at| at + 1);
        }
        lines.push(joined(indent, &rest[..end]));
        rest = &rest[end..];
        rest = &rest[rest.iter().take_while(|it| it.0 == " ").count()..];
        indent = lead.min(width / 2);
    }
    lines
}

fn cells<'a>(line: &'a Line<'static>) -> impl Iterator<Item = (&'a str, Style)> {
    line.styled_graphemes(Style::new()).map(|it| (it.symbol, it.style))
}

fn joined(indent: usize, cells: &[(&str, Style)]) -> Line<'static> {
    let runs = cells.chunk_by(|one, next| one.1 == next.1);
    let spans =
        runs.map(|run| Span::styled(run.iter().map(|it| it.0).collect::<String>(), run[0].1));
    std::iter::once(Span::raw(" ".repeat(indent))).chain(spans).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_hangs_after_its_number_and_tabs_reach_their_stops() {
        let line = of_styled("> 7 │ if a:\tcall(first, second)\n").remove(0);
        let parts: Vec<String> = wrapped(&line, 24).iter().map(ToString::to_string).collect();
        assert_eq!(parts, ["> 7 │ if a: call(first, ", "      second)"]);
        assert_eq!(end_of("src/日本語.rs", 8), "…本語.rs");
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn wrapping_fits_and_loses_only_spaces(text in "[ a-c日é\t\x1b\r│7]{0,60}", width in 4..30_usize) {
            let mut page = Page::default();
            page.line(&text);
            let line = of_page(&page).remove(0);
            let parts = wrapped(&line, width);
            assert!(parts.iter().all(|it| it.width() <= width));
            assert!(clipped(line, width).width() <= width);
            let shown: String = parts.iter().map(ToString::to_string).collect();
            assert_eq!(shown.replace(' ', ""), printable(&text).replace([' ', '\t'], ""));
        }
    }
}
