//! `jarvis wait`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::journal::Journal;
use crate::journal::gates::{DeployState, GateState};
use crate::journal::queue::{Lane, Queued};
use crate::outcome::Exit;
use crate::triggers::worker;
use crate::ui::{BAD, DIM, PLAIN, Page, Ui, View, WARN};

#[derive(Serialize)]
struct Waited {
    /// What is still pending.
    wait: Vec<Queued>,
    /// The work that is finished and did not succeed, a line for each.
    failures: Vec<String>,
}

pub fn run(cx: &Context, ui: Ui) -> Result<Exit> {
    let wait = worker::wait(cx)?;
    ui.show(&Waited { failures: failures(cx.journal()?, &wait)?, wait })?;
    Ok(if crate::process::interrupted() { Exit::Undecided } else { Exit::Passed })
}

fn failures(journal: &Journal, pending: &[Queued]) -> Result<Vec<String>> {
    use DeployState::{BuildFailed, Held, RolledBack, Unhealthy};
    let mut lines = Vec::new();
    for gate in journal.branch_gates()? {
        let (branch, detail) = (&gate.branch, &gate.detail);
        let is_over = |lane: Lane| !pending.iter().any(|it| it.lane == lane && it.key == *branch);
        match gate.state {
            GateState::Failed => lines.push(format!("{branch} fails its gates: {detail}")),
            GateState::Undecided if is_over(Lane::Gate) => {
                lines.push(format!("{branch} has not passed its gates: {detail}"));
            }
            _ => {}
        }
        let deploy = journal.branch_deploy(branch)?.filter(|it| {
            let has_failed = matches!(it.state, Held | BuildFailed | Unhealthy | RolledBack);
            has_failed && it.commit == gate.tip && is_over(Lane::Deploy)
        });
        lines.extend(deploy.map(|it| format!("{branch} is not deployed: {}", it.detail)));
    }
    Ok(lines)
}

impl View for Waited {
    fn render(&self, page: &mut Page) {
        for failure in &self.failures {
            page.styled(BAD, failure);
        }
        if self.wait.is_empty() && self.failures.is_empty() {
            page.line("nothing is pending");
        }
        page.table(self.wait.iter().map(|item| {
            let why = item.held.clone().unwrap_or_else(|| "not due yet".to_owned());
            [
                (WARN, "held".to_owned()),
                (PLAIN, item.lane.name()),
                (PLAIN, item.label()),
                (DIM, why),
            ]
        }));
    }
}
