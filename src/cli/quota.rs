//! `jarvis quota`.

use anyhow::Result;

use crate::clock;
use crate::context::Context;
use crate::outcome::Exit;
use crate::supervise::proactive::quota::{self, Quota, Tier, Window};
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    ui.show(&quota::assess(&cx.first_work_tree()?)?).map(|()| Exit::Passed)
}

impl View for Quota {
    fn render(&self, page: &mut Page) {
        let style = match self.tier {
            Tier::Full | Tier::Medium => GOOD,
            Tier::Light => WARN,
            Tier::Minimal => BAD,
        };
        let bound = self.bound_by.map(|window| format!(", bound by {window}")).unwrap_or_default();
        let rest = format!("{bound}: {}", self.tier.allows());
        page.parts(&[(style, &self.tier.to_string()), (PLAIN, &rest)]);
        let known =
            self.windows.iter().filter_map(|(name, window)| Some(row(name, window.as_ref()?)));
        let rows: Vec<_> = known.map(|cells| cells.map(|cell| (PLAIN, cell))).collect();
        if !rows.is_empty() {
            let heading =
                ["window", "tier", "used", "resets in", "burn", "headroom", "sustainable pace"];
            page.table([heading.map(|cell| (DIM, cell.to_owned()))].into_iter().chain(rows));
        }
        if let Some(note) = &self.note {
            page.styled(WARN, note);
        }
    }
}

fn row(name: &str, window: &Window) -> [String; 7] {
    let figure =
        |it: Option<f64>, unit: &str| it.map_or("-".to_owned(), |it| format!("{it:.2}{unit}"));
    [
        name.to_owned(),
        window.tier.to_string(),
        format!("{:.0}%", window.figures.used_percentage),
        (window.figures.resets_at - clock::now()).roughly(),
        figure(window.burn, ""),
        figure(window.headroom, ""),
        figure(window.sustainable_pace, " × the current pace"),
    ]
}
