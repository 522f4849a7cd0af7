//! Laying the screen out. Nothing is told by colour alone.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders};
use unicode_width::UnicodeWidthStr;

use super::app::{App, Mode};
use super::input::Input;
use super::lines::{clipped, end_of, span, wrapped};
use super::list::List;
use super::pane::Scroll;
use super::row::{self, Row, Tab};
use super::{Scope, actions};
use crate::monitor::attention::{Item, Remark, Urgency};
use crate::text::{count, printable};
use crate::ui::{BAD, DIM, GOOD, PLAIN, STRONG, WARN};
use crate::{clock, repositories};

const SMALLEST: (u16, u16) = (30, 9);
/// In a narrower terminal the list has all of it, and Enter shows the detail.
const BOTH_FROM: u16 = 70;
const LABEL: usize = 9;

pub fn screen(frame: &mut Frame<'_>, app: &mut App) {
    let area = frame.area();
    app.is_too_small = area.width < SMALLEST.0 || area.height < SMALLEST.1;
    if app.is_too_small {
        let said = span(WARN, "The terminal is too small. q quits.");
        return frame.render_widget(Text::from(wrapped(&said.into(), area.width.into())), area);
    }
    let width = usize::from(area.width) - 2;
    let (status, cursor) = status(app, width);
    let heights = [1, 1, 0, columns(status.len()).min(area.height - 5), 1];
    let heights =
        heights.map(|it| if it == 0 { Constraint::Fill(1) } else { Constraint::Length(it) });
    let [top, kinds, body, said, bottom] = Layout::vertical(heights).areas(area);
    let padded = |area: Rect| area.inner(Margin::new(1, 0));
    let (name, totals) = header(app);
    frame.render_widget(clipped(name, width.saturating_sub(totals.width() + 2)), padded(top));
    frame.render_widget(totals.right_aligned(), padded(top));
    frame.render_widget(tabs(&app.list, width), padded(kinds));
    frame.render_widget(Text::from(status), padded(said));
    frame.render_widget(keys(app, width), padded(bottom));
    if let Some(column) = cursor {
        frame.set_cursor_position((said.x + 1 + columns(column), said.y));
    }

    let rules =
        Block::new().borders(Borders::TOP | Borders::BOTTOM).border_style(super::lines::style(DIM));
    let inner = rules.inner(body);
    frame.render_widget(rules, body);
    if let Some(overlay) = &mut app.overlay {
        text(frame, overlay, padded(inner));
    } else if app.list.shown.is_empty() || (app.list.all.is_empty() && !app.is_zoomed) {
        nothing(frame, app, padded(inner));
    } else if app.is_zoomed {
        detail(frame, app, padded(inner));
    } else if area.width < BOTH_FROM {
        list(frame, app, inner);
    } else {
        let left = Constraint::Length((area.width / 5 * 2).clamp(34, 60));
        let [left, bar, right] =
            Layout::horizontal([left, Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        list(frame, app, left);
        for y in body.top()..body.bottom() {
            let ends = [(body.top(), "┬"), (body.bottom() - 1, "┴")];
            let symbol = ends.iter().find(|it| it.0 == y).map_or("│", |it| it.1);
            frame.render_widget(span(DIM, symbol), Rect::new(bar.x, y, 1, 1));
        }
        detail(frame, app, padded(right));
    }
}

fn columns(number: usize) -> u16 {
    u16::try_from(number).unwrap_or(u16::MAX)
}

/// What is shown, and the counts of what must not be missed, whatever the filter hides.
fn header(app: &App) -> (Line<'static>, Line<'static>) {
    let List { repositories, all, .. } = &app.list;
    let place = match &app.scope {
        Scope::One(root) => {
            let branch = repositories.values().flatten().find_map(|it| it.branch.as_ref());
            repositories::shown(root) + &branch.map(|it| format!(" · {it}")).unwrap_or_default()
        }
        Scope::All if repositories.len() == 1 => "1 repository".to_owned(),
        Scope::All => format!("{} repositories", repositories.len()),
    };
    let of = |urgency| all.iter().filter(|it| it.item.urgency() == urgency).count();
    let [p0, problems, blocking] = [Urgency::P0, Urgency::Problem, Urgency::Blocking].map(of);
    let unread = app.list.unread();
    let totals = [
        (p0, BAD, format!("{p0} P0")),
        (problems, BAD, count(problems, "problem")),
        (blocking, BAD, format!("{blocking} blocking")),
        (unread, DIM, format!("{unread} not read yet")),
    ];
    let totals = totals.iter().filter(|it| it.0 > 0).map(|it| span(it.1, &format!("  {}", it.2)));
    (Line::from(vec![span(STRONG, "jarvis  "), span(PLAIN, &place)]), totals.collect())
}

fn tabs(list: &List, width: usize) -> Line<'static> {
    let tab = |tab: &Tab| {
        let number = list.all.iter().filter(|it| it.is_in(*tab)).count();
        let name = span(if number == 0 { DIM } else { PLAIN }, &format!(" {tab:?} {number} "));
        if *tab == list.tab { span(STRONG, &name.content).reversed() } else { name }
    };
    let words = (!list.words.is_empty()).then(|| span(WARN, &format!(" /{}", list.words)));
    let line: Line<'_> = Tab::ALL.iter().map(tab).chain(words.clone()).collect();
    if line.width() <= width {
        line
    } else {
        clipped([tab(&list.tab)].into_iter().chain(words).collect(), width)
    }
}

fn list(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let (list, fitting) = (&mut app.list, usize::from(area.height / 2).max(1));
    let at = list.position().unwrap_or(0);
    list.top = list
        .top
        .clamp((at + 1).saturating_sub(fitting), at)
        .min(list.shown.len().saturating_sub(fitting));
    let (width, is_all) = (usize::from(area.width) - 1, matches!(app.scope, Scope::All));
    let rows =
        list.shown.iter().enumerate().skip(list.top).take(fitting).flat_map(|(number, row)| {
            let is_selected = list.position() == Some(number);
            let is_busy = app.jobs.running.iter().any(|it| it.row.key == row.key);
            let label = match row::label_of(&row.item) {
                _ if is_selected && list.is_gone() => (DIM, "gone"),
                _ if is_busy => (DIM, "working"),
                label => label,
            };
            let mark = span(STRONG, if is_selected { "▌" } else { " " });
            let first = first_line(row, label, width - 1, is_selected);
            let repository = is_all.then(|| span(PLAIN, &format!("{} · ", row.repository())));
            let second =
                [span(PLAIN, "  ")].into_iter().chain(repository).chain([span(DIM, &row.subtitle)]);
            [first, clipped(second.collect(), width - 1)]
                .map(|line| [mark.clone()].into_iter().chain(line).collect::<Line<'_>>())
        });
    frame.render_widget(rows.collect::<Text<'_>>(), area);
    if list.shown.len() > fitting {
        corner(frame, area, &format!("{}/{}", at + 1, list.shown.len()));
    }
}

fn first_line(
    row: &Row,
    label: (anstyle::Style, &str),
    width: usize,
    is_selected: bool,
) -> Line<'static> {
    let (room, title) = (width - LABEL, span(if is_selected { STRONG } else { PLAIN }, &row.title));
    let mut title = match row.item {
        Item::Finding(_) => Span::styled(end_of(&title.content, room), title.style).into(),
        _ => clipped(title.into(), room),
    };
    title.push_span(span(STRONG, &" ".repeat(room.saturating_sub(title.width()))));
    let title = title.into_iter().map(|it| if is_selected { it.reversed() } else { it });
    [span(label.0, &format!("{:LABEL$}", label.1))].into_iter().chain(title).collect()
}

fn detail(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let Some(row) = app.list.selected() else { return };
    text(frame, &mut app.pane.scroll, area);
    let state = match (row.is_live(), app.pane.scroll.follows) {
        _ if app.list.is_gone() => " no longer listed ".to_owned(),
        (true, true) => " following ".to_owned(),
        (true, false) => " held: scroll to the end to follow ".to_owned(),
        _ if matches!(app.scope, Scope::All) => format!(" {} ", repositories::shown(&row.root)),
        _ => return,
    };
    let state = clipped(span(DIM, &state).into(), area.width.into());
    frame.render_widget(state, Rect { y: area.y - 1, height: 1, ..area });
}

fn text(frame: &mut Frame<'_>, scroll: &mut Scroll, area: Rect) {
    frame.render_widget(Text::from(scroll.view(area.width.into(), area.height.into())), area);
    scroll.extent().iter().for_each(|extent| corner(frame, area, extent));
}

/// On the rule below an area, at its right.
fn corner(frame: &mut Frame<'_>, area: Rect, text: &str) {
    let line = Line::from(span(DIM, &format!(" {text} "))).right_aligned();
    frame.render_widget(line, Rect { y: area.bottom(), height: 1, ..area });
}

/// "All is well" needs every repository to have answered, with nothing at all.
fn nothing(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let List { repositories, all, .. } = &app.list;
    let is_well = all.is_empty() && app.list.unread() == 0 && !repositories.is_empty();
    let said = match () {
        () if is_well => [(GOOD.bold(), "All is well."), (PLAIN, "Nothing needs you.")],
        () if !all.is_empty() => {
            [(STRONG, "Nothing matches."), (PLAIN, "Esc shows everything again.")]
        }
        () if repositories.is_empty() => [
            (STRONG, "jarvis looks after no repository yet."),
            (PLAIN, "Run `jarvis init` in one."),
        ],
        () => [(DIM, "Reading…"), (PLAIN, "")],
    };
    let mut lines: Vec<Line<'_>> = said.iter().map(|it| span(it.0, it.1).into()).collect();
    lines.push(Line::default());
    for (root, repository) in repositories.iter().filter(|_| is_well) {
        let name =
            if let Scope::All = app.scope { row::name_of(root) + ": " } else { String::new() };
        let notes = repository.iter().flat_map(|it| &it.notes);
        lines.extend(
            notes.map(|Remark { topic, text }| span(DIM, &format!("{name}{topic} {text}")).into()),
        );
    }
    let lines: Text<'_> = lines.iter().flat_map(|it| wrapped(it, area.width.into())).collect();
    let above = area.height.saturating_sub(columns(lines.height())) / 2;
    frame.render_widget(
        lines.centered(),
        Rect { y: area.y + above, height: area.height - above, ..area },
    );
}

/// The question, the line being typed or the last result, and the cursor's column if there is one.
fn status(app: &App, width: usize) -> (Vec<Line<'static>>, Option<usize>) {
    let typing = |prompt: &str, input: &Input| {
        let prompt = span(STRONG, &end_of(prompt, width / 2));
        let (before, after) = input.text.split_at(input.cursor);
        let before = end_of(&printable(before), width - prompt.width() - 1);
        let column = prompt.width() + before.width();
        (vec![Line::from(vec![prompt, Span::raw(before + &printable(after))])], Some(column))
    };
    let line = match (&app.mode, &app.notice, app.jobs.running.last()) {
        (Mode::Filter(input), ..) => return typing("/", input),
        (Mode::Type(prompt, input, _), ..) => return typing(&format!("{prompt}: "), input),
        (Mode::Ask(question, _), ..) => {
            return (wrapped(&span(WARN.bold(), &format!("{question} [y/N]")).into(), width), None);
        }
        (_, Some((style, text)), _) => span(*style, text).into(),
        (_, _, Some(job)) => {
            let more = app.jobs.running.len() - 1;
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            let time = clock::Span::seconds(job.started.elapsed().as_secs());
            span(PLAIN, &format!("running for {time}: {}{more}", job.command.line())).into()
        }
        _ => Line::default(),
    };
    (vec![clipped(line, width)], None)
}

/// The keys that do something now. Those that do not fit are left out, but never the last two.
fn keys(app: &App, width: usize) -> Line<'static> {
    let fixed =
        |keys: &[(&str, &'static str)]| keys.iter().map(|it| (it.0.to_owned(), it.1)).collect();
    let mut keys: Vec<(String, &str)> = match &app.mode {
        Mode::Ask(..) => fixed(&[("j/k", "scroll"), ("y", "yes"), ("n", "no")]),
        Mode::Type(..) => fixed(&[("Enter", "send"), ("Esc", "cancel")]),
        Mode::Filter(_) => fixed(&[("Enter", "keep"), ("Esc", "clear")]),
        Mode::Browse if app.overlay.is_some() => fixed(&[("j/k", "scroll"), ("Esc", "back")]),
        Mode::Browse => {
            let row = app.list.selected().filter(|_| !app.list.is_gone());
            let offers = row
                .into_iter()
                .flat_map(|it| actions::offers(it))
                .filter(|it| !it.label.is_empty());
            let has_rows = !app.list.all.is_empty();
            let others = [
                (app.list.is_gone() && has_rows && !app.is_zoomed, "j", "next"),
                (app.can_undo(), "u", "undo"),
                (app.is_zoomed, "Esc", "back"),
                (has_rows && !app.is_zoomed, "Enter", "detail"),
                (has_rows, "/", "filter"),
                (has_rows, "Tab", "kind"),
                (true, "?", "keys"),
                (true, "q", "quit"),
            ];
            let others = others.into_iter().filter(|it| it.0).map(|it| (it.1.to_owned(), it.2));
            offers.map(|it| (it.key.to_string(), it.label)).chain(others).collect()
        }
    };
    let needed =
        |keys: &[(String, &str)]| keys.iter().map(|it| it.0.len() + it.1.len() + 3).sum::<usize>();
    while keys.len() > 2 && needed(&keys) > width + 2 {
        keys.remove(keys.len() - 3);
    }
    keys.iter()
        .flat_map(|(key, what)| [span(STRONG, key), span(DIM, &format!(" {what}  "))])
        .collect()
}
