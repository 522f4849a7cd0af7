//! `jarvis tick`.

use anyhow::Result;
use serde::Serialize;

use super::{Launch, formatted};
use crate::outcome::Exit;
use crate::setup::timer;
use crate::triggers::once::{self, Terms};
use crate::triggers::pass::Pass;
use crate::triggers::tick::{self, Action};
use crate::ui::formats::Format;
use crate::ui::{Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// Settings of the watch, kept for later ticks: strength, active, idle, debounce, warmup, paths,
    /// risk, focus, mirror, plan
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// One foreground pass of review and gates that exits with the verdict, as for CI
    #[arg(long)]
    pub(super) once: bool,
    /// With --once: review the commits after REV [default: the range of the CI run]
    #[arg(long, value_name = "REV", requires = "once")]
    since: Option<String>,
    /// With --once: run this branch's gates [default: the CI run's target, or the current branch]
    #[arg(long, value_name = "BRANCH", requires = "once")]
    into: Option<String>,
    /// With --once: review and gate the range by its own jarvis.toml, and not by the target's
    #[arg(long, requires = "once")]
    accept_policy: bool,
    /// How to print the result; sarif, github and gitlab need --once
    #[arg(
        long,
        value_enum,
        default_value_t,
        requires_if("sarif", "once"),
        requires_if("github", "once"),
        requires_if("gitlab", "once")
    )]
    format: Format,
    /// With --once: leave out the model
    #[arg(long)]
    no_model: bool,
}

impl Args {
    pub fn wants_json(&self) -> bool {
        self.format == Format::Json
    }
}

pub fn run(launch: &Launch, ui: Ui, args: Args) -> Result<Exit> {
    if args.once {
        let terms = Terms {
            with_model: !args.no_model,
            accept_policy: args.accept_policy,
            no_cache: false,
            settings: args.settings,
        };
        let pass = once::run(launch.context()?, args.since.as_deref(), args.into, &terms)?;
        let once = Once { action: Action::Reviewed, pass };
        return formatted::show_pass(ui, args.format, &once, &once.pass);
    }
    let quiet = args.settings.is_empty().then(tick::nothing_due).flatten();
    let ticked = quiet.map_or_else(|| tick::run(launch.context()?, ui, &args.settings), Ok)?;
    for error in &ticked.errors {
        timer::errors::record(".".as_ref(), error);
    }
    ui.show(&ticked)?;
    Ok(ticked.exit())
}

#[derive(Serialize)]
struct Once {
    action: Action,
    #[serde(flatten)]
    pass: Pass,
}

impl View for Once {
    fn render(&self, page: &mut Page) {
        self.pass.render(page);
    }
}
