//! `jarvis tick`.

use anyhow::Result;
use serde::Serialize;

use super::Launch;
use super::review::Reviewed;
use crate::context::Context;
use crate::finding::Verdict;
use crate::gate;
use crate::outcome::Exit;
use crate::triggers::once::{self, Request};
use crate::triggers::tick::{self, Action};
use crate::ui::formats::{self, Format};
use crate::ui::{self, Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// Settings of the watch, kept for later ticks: strength, active, idle, debounce, warmup, paths,
    /// risk, focus, mirror, plan
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// One foreground pass of review and gates that exits with the verdict, as for CI
    #[arg(long)]
    once: bool,
    /// With --once: review the commits after REV [default: the range of the CI run]
    #[arg(long, value_name = "REV", requires = "once")]
    since: Option<String>,
    /// With --once: run this branch's gates [default: the CI run's target, or the current branch]
    #[arg(long, value_name = "BRANCH", requires = "once")]
    into: Option<String>,
    /// With --once: review and gate the range by its own jarvis.toml, and not by the target's
    #[arg(long, requires = "once")]
    accept_policy: bool,
    /// How to print the result; sarif and github need --once
    #[arg(
        long,
        value_enum,
        default_value_t,
        requires_if("sarif", "once"),
        requires_if("github", "once")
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
        let request = Request {
            since: args.since,
            into: args.into,
            with_model: !args.no_model,
            accept_policy: args.accept_policy,
            settings: args.settings,
        };
        return once(launch.context()?, ui, &request, args.format);
    }
    let quiet = args.settings.is_empty().then(tick::nothing_due).flatten();
    let ticked = quiet.map_or_else(|| tick::run(launch.context()?, ui, &args.settings), Ok)?;
    ui.show(&ticked)?;
    Ok(ticked.exit())
}

#[derive(Serialize)]
struct Once {
    action: Action,
    #[serde(flatten)]
    review: Reviewed,
    gate: Option<gate::GateReport>,
    policy_changed: bool,
}

fn once(cx: &Context, ui: Ui, request: &Request, format: Format) -> Result<Exit> {
    let pass = once::run(cx, request)?;
    let summary = pass.gates.as_ref().map(|gate| format!(" (gates: {})", gate.summary()));
    let mut once = Once {
        action: Action::Reviewed,
        review: Reviewed::new(pass.subject + &summary.unwrap_or_default(), pass.review),
        gate: pass.gates,
        policy_changed: pass.policy_change.is_some(),
    };
    let (reviewed, gated) = (
        once.review.verdict.exit(),
        once.gate.as_ref().map_or(Exit::Passed, gate::GateReport::exit),
    );
    let is_gated =
        once.gate.as_ref().is_some_and(|gate| !gate.gates.is_empty() && gate.is_satisfied());
    if gated > reviewed {
        once.review.verdict = if gated == Exit::Failed { Verdict::Block } else { Verdict::Error };
    } else if is_gated && gated == Exit::Passed && once.review.report.is_empty() {
        once.review.verdict = Verdict::Pass;
    }
    if let Some(document) = once.review.as_document(format) {
        let mut page = Page::default();
        once.render(&mut page);
        ui::aside(&page);
        ui::print_verbatim(&document);
        if let Some(remark) = pass.policy_change.filter(|_| format == Format::Github) {
            ui::print_verbatim(&formats::github_notice(&remark));
        }
        if format == Format::Github && gated != Exit::Passed {
            ui::print_verbatim(&formats::github_error(
                "the gates did not pass; the step's log has their output",
            ));
        }
    } else {
        ui.show(&once)?;
    }
    Ok(reviewed.max(gated))
}

impl View for Once {
    fn render(&self, page: &mut Page) {
        if let Some(gate) = &self.gate {
            gate.render(page);
        }
        self.review.render(page);
    }
}
