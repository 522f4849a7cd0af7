//! `jarvis ready`.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Launch;
use super::everywhere::{self, Failure, In};
use crate::outcome::{Exit, problem};
use crate::repositories;
use crate::supervise::ready::{self, Detail, Dropped, Ready, Redone};
use crate::text::count;
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    scope: Scope,
}

#[derive(clap::Args)]
struct Scope {
    /// List those of every repository that jarvis looks after
    #[arg(long)]
    all: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the branches that passed and are not merged (the default)
    List(Scope),
    /// Show one with its evidence and its diff
    Show(Which),
    /// Delete branches, and keep a ref to recover each by
    Drop {
        /// A branch, with or without jarvis/, or its task's id
        #[arg(value_name = "NAME", required_unless_present = "merged")]
        names: Vec<String>,
        /// Every branch that has landed
        #[arg(long, conflicts_with = "names")]
        merged: bool,
    },
    /// Have the agent do one again on today's tip, given the earlier attempt
    Redo(Which),
}

#[derive(clap::Args)]
struct Which {
    /// A branch, with or without jarvis/, or its task's id. By default the only one
    name: Option<String>,
}

pub fn run(launch: &Launch, ui: Ui, Args { action, scope }: Args) -> Result<Exit> {
    let action = action.unwrap_or(Action::List(Scope { all: false }));
    match &action {
        Action::List(own) if own.all || scope.all => {
            return ui.show(&Everywhere::ask(launch)?).map(|()| Exit::Passed);
        }
        _ if scope.all => {
            return Err(problem("--all only lists", "name the branch's repository with -C DIR"));
        }
        _ => {}
    }
    let cx = &launch.context()?.first_work_tree()?;
    match action {
        Action::List(_) => ui.show(&Listing { ready: ready::list(cx)? })?,
        Action::Show(Which { name }) => ui.show(&ready::show(cx, name.as_deref())?)?,
        Action::Redo(Which { name }) => ui.show(&ready::redo(cx, name.as_deref())?)?,
        Action::Drop { merged: true, .. } => {
            let (dropped, left) = ready::drop_merged(cx)?;
            ui.show(&Removal { dropped, left })?;
        }
        Action::Drop { names, .. } => {
            ui.show(&Removal { dropped: ready::drop_named(cx, &names)?, left: Vec::new() })?;
        }
    }
    Ok(Exit::Passed)
}

#[derive(Serialize, Deserialize)]
struct Listing {
    ready: Vec<Ready>,
}

impl View for Listing {
    fn render(&self, page: &mut Page) {
        for ready in &self.ready {
            ready.render(page);
            page.line("");
        }
        match &self.ready[..] {
            [] => page.line("No branch is ready to merge."),
            all => {
                let name = if let [only] = all { &only.name } else { "NAME" };
                page.styled(DIM, format!("`jarvis ready show {name}`, then `jarvis merge {name}`"));
            }
        }
    }
}

#[derive(Serialize)]
struct Everywhere {
    ready: Vec<In<Ready>>,
    /// The repositories that could not be read.
    errors: Vec<In<Failure>>,
}

impl Everywhere {
    fn ask(launch: &Launch) -> Result<Self> {
        let limit = Duration::from_secs(20);
        let (ready, errors) = everywhere::gather(launch, "ready", limit, |it: Listing| it.ready)?;
        Ok(Self { ready, errors })
    }
}

impl View for Everywhere {
    fn render(&self, page: &mut Page) {
        let shown = |repository: &str| repositories::shown(repository.as_ref());
        for same in self.ready.chunk_by(|one, next| one.repository == next.repository) {
            page.styled(STRONG.underline(), shown(&same[0].repository));
            for In { it: ready, .. } in same {
                ready.render(page);
                page.line("");
            }
        }
        for In { repository, it } in &self.errors {
            page.styled(WARN, format!("{} could not be read: {}", shown(repository), it.error));
        }
        match (self.ready.is_empty(), self.errors.is_empty()) {
            (true, true) => page.line("No branch is ready to merge."),
            (true, false) => page.line("No branch is ready to merge in the others."),
            (false, _) => {
                page.styled(
                    DIM,
                    "`jarvis -C DIR ready show NAME`, then `jarvis -C DIR merge NAME`",
                );
            }
        }
    }
}

impl View for Ready {
    fn render(&self, page: &mut Page) {
        let Self { branch, into, added, removed, .. } = self;
        page.styled(STRONG, &self.title);
        let (age, files) = (self.passed_at.ago(), count(self.files.len(), "file"));
        let facts = format!("  {branch} · {age} · {files}, +{added} -{removed} · ");
        let fit = if self.merges_cleanly {
            (GOOD, format!("merges cleanly into {into}"))
        } else {
            (BAD, format!("conflicts with {into}"))
        };
        page.parts(&[(PLAIN, &facts), (fit.0, &fit.1)]);
        let warnings =
            (self.warnings > 0).then(|| format!("; {}", count(self.warnings, "warning")));
        let evidence = format!("  {}{}", self.evidence, warnings.unwrap_or_default());
        page.styled(if self.only_standing_gates { WARN } else { DIM }, evidence);
        if self.edited {
            page.styled(WARN, "  it has moved since it passed; a merge runs its gates again");
        }
        if let Some(other) = &self.builds_on {
            page.styled(DIM, format!("  it builds on {other}, which a merge brings along"));
        }
        if self.brings_other_work {
            let line = format!(
                "  it builds on other commits that {into} lacks; a merge brings them, and the diff has them"
            );
            page.styled(WARN, line);
        }
        for finding in &self.blocking {
            page.styled(
                BAD,
                format!("  this blocks a merge until it is fixed or dismissed: {finding}"),
            );
        }
        if !self.merges_cleanly {
            let paths = crate::text::shorten(&self.conflicts.join(", "), 120).into_owned();
            page.line(format!("  in {paths}; `jarvis ready redo {}` does it again", self.name));
        }
    }
}

impl View for Detail {
    fn render(&self, page: &mut Page) {
        self.ready.render(page);
        page.line("");
        if self.report.task.trim() != self.ready.title {
            page.styled(DIM, format!("{}\n", self.report.task.trim()));
        }
        self.report.render_grounds(page, true);
        page.line("");
        page.diff(&self.diff);
        page.styled(DIM, format!("\nreport: {}", self.report.report_file.display()));
    }
}

#[derive(Serialize)]
struct Removal {
    dropped: Vec<Dropped>,
    /// Why each merged branch that is still there had to stay.
    left: Vec<String>,
}

impl View for Removal {
    fn render(&self, page: &mut Page) {
        self.dropped.iter().for_each(|it| it.render(page));
        self.left.iter().for_each(|why| page.styled(WARN, format!("not dropped: {why}")));
        if self.dropped.is_empty() && self.left.is_empty() {
            page.line("No merged branch is left.");
        }
    }
}

impl View for Dropped {
    fn render(&self, page: &mut Page) {
        let Self { branch, kept_at, still_in } = self;
        page.line(format!("dropped {branch}; `git branch {branch} {kept_at}` brings it back"));
        for other in still_in {
            page.styled(WARN, format!("{other} is built on it, and still has its commits"));
        }
    }
}

impl View for Redone {
    fn render(&self, page: &mut Page) {
        self.dropped.render(page);
        let Self { branch, into, .. } = self;
        page.line(format!("the agent does it again on today's {into}, as {branch}"));
    }
}
