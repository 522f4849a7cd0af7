//! `jarvis gate`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::gate::bisect::{self, Bisection};
use crate::gate::manual::{self, Request, Shard};
use crate::gate::{GateReport, Requester, Target, Verdict};
use crate::git::Oid;
use crate::outcome::Exit;
use crate::ui::{PLAIN, Page, STRONG, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// The commit to judge
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    /// Judge the result of merging REV into BRANCH, without merging
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Run even the gates that have passed on this tree
    #[arg(long)]
    no_cache: bool,
    /// Run only part K of N of the gates, for a CI matrix
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// If a gate fails, find the first commit that fails it
    #[arg(long, conflicts_with_all = ["into", "shard"])]
    bisect: bool,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let Args { revision, into, no_cache, shard, bisect } = args;
    let requester = if no_cache { Requester::Rerun } else { Requester::Person };
    let Some(report) =
        manual::run(cx, &Request { revision: &revision, into: into.as_deref(), shard, requester })?
    else {
        ui.show(&EmptyShard { verdict: Verdict::Skipped, gates: [] })?;
        return Ok(Exit::Passed);
    };
    let failed = report.commit.as_ref().filter(|_| bisect && report.verdict == Verdict::Fail);
    let bisection = failed.map(|tip| bisect::run(cx, &report, tip)).transpose()?;
    // A branch without gates of its own is usually meant for one that has some.
    let is_topic = into.is_none() && report.verdict == Verdict::Ungated;
    let usual = report.commit.as_ref().filter(|_| is_topic).map(|tip| Target::usual(cx, tip));
    let meant_for = usual.transpose()?.flatten().filter(|it| it.branch != report.branch);
    ui.show(&Gated { report: &report, bisection, meant_for })?;
    Ok(report.exit())
}

#[derive(Serialize)]
struct Gated<'a> {
    #[serde(flatten)]
    report: &'a GateReport,
    #[serde(flatten)]
    bisection: Option<Bisection>,
    #[serde(skip)]
    meant_for: Option<Target>,
}

impl View for Gated<'_> {
    fn render(&self, page: &mut Page) {
        self.report.render(page);
        if let Some(Target { source, .. }) = &self.meant_for {
            let hint = format!(
                "`jarvis check` says whether it is ready for {source}, by that branch's gates"
            );
            page.parts(&[(STRONG, "hint: "), (PLAIN, &hint)]);
        }
        let Some(Bisection { first_bad, subject, unjudged }) = &self.bisection else { return };
        let Some(first_bad) = first_bad else {
            return page.line("no earlier commit that passes was found, so the fault may be outside the repository");
        };
        page.styled(STRONG, format!("first bad commit: {} {subject}", first_bad.short()));
        if !unjudged.is_empty() {
            let ids: Vec<&str> = unjudged.iter().map(Oid::short).collect();
            page.line(format!(
                "or one just before it, on which the gates could not run: {}",
                ids.join(", ")
            ));
        }
    }
}

#[derive(Serialize)]
struct EmptyShard {
    verdict: Verdict,
    gates: [(); 0],
}

impl View for EmptyShard {
    fn render(&self, page: &mut Page) {
        page.line("this shard has nothing to run: there are more shards than gates");
    }
}
