//! `jarvis redeploy`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::gate::deploy::{self, DeployTrigger, Deployment};
use crate::gate::runner::{Outcome, Ran};
use crate::gate::{GateReport, Verdict};
use crate::journal::gates::DeployState;
use crate::outcome::Exit;
use crate::ui::{BAD, DIM, GOOD, Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// Deploy even if this tip is deployed already. Its gates still have to pass
    #[arg(long)]
    force: bool,
}

pub fn run(cx: &Context, ui: Ui, Args { force }: Args) -> Result<Exit> {
    let (report, deployment) =
        deploy::by_hand(cx, if force { DeployTrigger::Forced } else { DeployTrigger::Asked })?;
    let exit = match deployment.state {
        DeployState::Deployed => report.exit(),
        DeployState::Held | DeployState::Waiting if report.verdict != Verdict::Fail => {
            Exit::Undecided
        }
        _ => Exit::Failed,
    };
    ui.show(&Redeployed { deployment, gate: report })?;
    Ok(exit)
}

#[derive(Serialize)]
struct Redeployed {
    #[serde(flatten)]
    deployment: Deployment,
    gate: GateReport,
}

impl View for Redeployed {
    fn render(&self, page: &mut Page) {
        let Deployment { branch, commit, state, detail, steps, was_due } = &self.deployment;
        self.gate.render(page);
        let passed = |step: &Ran| step.outcome == Outcome::Passed;
        page.table(steps.iter().map(|step| {
            let (style, mark) = if passed(step) { (GOOD, "✓") } else { (BAD, "✗") };
            [(style, format!("  {mark} {}", step.name)), (DIM, step.time())]
        }));
        steps.iter().filter(|step| !passed(step)).for_each(|step| step.render_output(page));
        let tip = format!("{branch} at {}", commit.short());
        match state {
            DeployState::Deployed if !was_due => {
                page.line(format!("{tip} is deployed already; --force deploys it again"));
            }
            DeployState::Deployed => page.styled(GOOD, format!("deployed {tip}")),
            DeployState::Held | DeployState::Waiting => {
                page.styled(BAD, format!("{tip} is not deployed: {detail}"));
            }
            _ => page.styled(BAD, format!("the deploy of {tip} failed: {detail}")),
        }
    }
}
