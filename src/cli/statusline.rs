//! `jarvis statusline`. It runs at every prompt, so it starts no process and opens no journal.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::clock::{self, Timestamp};
use crate::context::store_in;
use crate::git::Layout;
use crate::journal::alerts::AlertCount;
use crate::outcome::Exit;
use crate::plan;
use crate::state::State;
use crate::supervise::proactive;
use crate::text::count;
use crate::ui::{Page, Ui, View};
use crate::watch_status::{Liveness, WatchStatus};

#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// Read Claude Code's status-line payload on stdin, for its folder and its quota figures
    #[arg(long)]
    claude: bool,
}

#[derive(Default, Serialize)]
struct Line {
    /// `None` where the watch has never run.
    state: Option<Liveness>,
    next_wake: Option<Timestamp>,
    plan: Option<String>,
    alerts: usize,
    /// How many of them are P0.
    p0: usize,
    /// What the proactive pass is doing.
    step: Option<String>,
}

pub fn run(ui: Ui, args: Args) -> Result<Exit> {
    let payload = if args.claude { read_payload() } else { Value::Null };
    let named =
        ["/workspace/current_dir", "/cwd"].iter().find_map(|it| payload.pointer(it)?.as_str());
    let folder = named.map_or(PathBuf::from("."), PathBuf::from);
    ui.show(&line(&folder, &payload).unwrap_or_default())?;
    Ok(Exit::Passed)
}

fn read_payload() -> Value {
    serde_json::from_reader(std::io::stdin().lock().take(1 << 20)).unwrap_or_default()
}

fn line(folder: &Path, payload: &Value) -> Option<Line> {
    let layout = Layout::guess(folder)?;
    let store = Some(store_in(&layout.common_dir)).filter(|store| store.is_dir())?;
    let state = State::peek(&layout);
    // A status line has nowhere to report an error, and `jarvis quota` shows stale figures.
    let _ = proactive::quota::save_status_line(&state, payload);
    let status = WatchStatus::read(&state);
    let plan = plan::progress(&state).or(status.as_ref().and_then(|status| status.plan));
    let open = AlertCount::peek(&store);
    Some(Line {
        state: Liveness::of(&state, status.as_ref(), clock::now()),
        next_wake: status.map(|status| status.next_wake),
        plan: plan.map(|(done, all)| format!("{done}/{all}")),
        alerts: open.audible,
        p0: open.p0,
        step: proactive::current_step(&store),
    })
}

impl View for Line {
    fn render(&self, page: &mut Page) {
        if self.state.is_none() && self.alerts == 0 {
            return;
        }
        let mut parts: Vec<String> =
            self.state.iter().map(|state| state.name().to_owned()).collect();
        if let Some(next) = self.next_wake.filter(|_| self.state == Some(Liveness::Watching)) {
            parts.push(if next > clock::now() {
                format!("next {}", (next - clock::now()).roughly())
            } else {
                "due now".to_owned()
            });
        }
        parts.extend(self.plan.iter().map(|plan| format!("plan {plan}")));
        parts.extend(
            self.step
                .iter()
                .map(|step| crate::text::shorten(&step.replace('\n', " "), 40).into_owned()),
        );
        parts.extend((self.alerts > 0).then(|| count(self.alerts, "alert")));
        parts.extend((self.p0 > 0).then(|| "P0".to_owned()));
        page.line(format!("🤖 {}", parts.join(" · ")));
    }
}
