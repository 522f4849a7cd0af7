//! What `--all` shows: each repository's answer, and the line that `status` makes of it.

use std::path::Path;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::Launch;
use crate::context::Context;
use crate::git::{Layout, Repo};
use crate::monitor::attention::{Attention, Depth, Item, Remark, Urgency};
use crate::outcome::in_one_line;
use crate::repositories::{self, asking};
use crate::text::{count, printable, shorten};
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, StyledLine, Ui, View, WARN};

/// Whether a person has started jarvis in no repository, and so means all of them.
pub fn is_meant(ui: Ui) -> bool {
    let here = Path::new(".");
    ui.is_interactive() && Layout::guess(here).is_none() && Repo::discover(here).is_err()
}

/// Something from one of several repositories.
#[derive(Serialize)]
pub struct In<T> {
    pub repository: String,
    #[serde(flatten)]
    pub it: T,
}

#[derive(Serialize)]
pub struct Failure {
    pub error: String,
}

/// The entries of all repositories, and the repositories that could not be read.
type Gathered<T> = (Vec<In<T>>, Vec<In<Failure>>);

/// Runs a command that lists in every repository.
pub fn gather<Answer: DeserializeOwned + Send, T>(
    launch: &Launch,
    command: &str,
    limit: Duration,
    entries: impl Fn(Answer) -> Vec<T>,
) -> Result<Gathered<T>> {
    let words = [launch.passed_on(), &["--json", command]].concat();
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    for (path, answer) in asking::everywhere(&words, limit)? {
        let repository = path.to_string_lossy().into_owned();
        match answer.map(&entries) {
            Ok(list) => {
                all.extend(list.into_iter().map(|it| In { repository: repository.clone(), it }));
            }
            Err(error) => {
                errors.push(In { repository, it: Failure { error: in_one_line(&error) } });
            }
        }
    }
    Ok((all, errors))
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    branch: Option<String>,
    /// That of its most urgent item.
    urgency: Option<Urgency>,
    problems: Vec<Remark>,
    alerts: Alerts,
    findings: Findings,
    /// Gates and deploys that have failed, and have no alert.
    failed: usize,
    questions: usize,
    ready: usize,
    running: usize,
    waiting: usize,
    notes: Vec<Remark>,
}

#[derive(Serialize, Deserialize)]
struct Alerts {
    p0: usize,
    p1: usize,
    p2: usize,
}

#[derive(Serialize, Deserialize)]
struct Findings {
    open: usize,
    blocking: usize,
}

impl Summary {
    pub fn of(cx: &Context) -> Result<Self> {
        let Attention { branch, items, notes } = Attention::gather(cx, Depth::Counts)?;
        let of = |urgency| items.iter().filter(|it| it.urgency() == urgency).count();
        let open = items.iter().filter(|it| matches!(it, Item::Finding(_))).count();
        let problem = |it: &Item| if let Item::Problem(it) = it { Some(it.clone()) } else { None };
        Ok(Self {
            branch,
            urgency: items.first().map(Item::urgency),
            problems: items.iter().filter_map(problem).collect(),
            alerts: Alerts { p0: of(Urgency::P0), p1: of(Urgency::P1), p2: of(Urgency::P2) },
            findings: Findings { open, blocking: of(Urgency::Blocking) },
            failed: of(Urgency::Failed),
            questions: of(Urgency::Question),
            ready: of(Urgency::Ready),
            running: of(Urgency::Running),
            waiting: of(Urgency::Waiting),
            notes,
        })
    }

    fn phrases(&self) -> Vec<StyledLine> {
        let Self { alerts, findings, failed, questions, ready, running, waiting, .. } = self;
        // The remedy after the dot is left to `status` in that repository.
        let brief = |style, Remark { topic, text }: &Remark| {
            let start = text.split(" · ").next().unwrap_or_default();
            let start = start.strip_prefix(&format!("the {topic} ")).unwrap_or(start);
            (style, format!("{topic} {}", shorten(start, 60)))
        };
        let blocking = format!(", {} blocking", findings.blocking);
        let (style, blocking) = if findings.blocking > 0 { (BAD, &*blocking) } else { (WARN, "") };
        let counted = [
            (alerts.p0, BAD, count(alerts.p0, "P0 alert")),
            (alerts.p1, BAD, count(alerts.p1, "P1 alert")),
            (*failed, BAD, count(*failed, "failed run")),
            (findings.open, style, count(findings.open, "finding") + blocking),
            (*questions, WARN, count(*questions, "question")),
            (*ready, WARN, format!("{ready} ready to merge")),
            (alerts.p2, WARN, count(alerts.p2, "P2 alert")),
            (*running, PLAIN, format!("{running} running")),
            (*waiting, PLAIN, format!("{waiting} waiting")),
        ];
        let is_well = !self.urgency.is_some_and(Urgency::needs_a_person);
        let well = is_well.then(|| (GOOD, "all is well".to_owned()));
        well.into_iter()
            .chain(self.problems.iter().map(|it| brief(BAD, it)))
            .chain(counted.into_iter().filter(|it| it.0 > 0).map(|it| (it.1, it.2)))
            .chain(self.notes.iter().map(|it| brief(DIM, it)))
            .collect()
    }
}

#[derive(Serialize)]
pub struct Repositories {
    repositories: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    path: String,
    needs_attention: bool,
    /// Why it could not be read, in which case there is no summary.
    error: Option<String>,
    #[serde(flatten)]
    summary: Option<Summary>,
}

impl Repositories {
    pub fn ask(launch: &Launch) -> Result<Self> {
        let words = [launch.passed_on(), &["--json", "status", "--summary"]].concat();
        let mut answers = asking::everywhere::<Summary>(&words, asking::PATIENCE)?;
        let need = |answer: &Result<Summary>| match answer {
            Ok(summary) => summary.urgency.filter(|it| it.needs_a_person()),
            Err(_) => Some(Urgency::Problem),
        };
        answers.sort_by_key(|(_, answer)| (need(answer).is_none(), need(answer)));
        let lines = answers.into_iter().map(|(path, answer)| Line {
            path: path.to_string_lossy().into_owned(),
            needs_attention: need(&answer).is_some(),
            error: answer.as_ref().err().map(in_one_line),
            summary: answer.ok(),
        });
        Ok(Self { repositories: lines.collect() })
    }
}

impl View for Repositories {
    fn render(&self, page: &mut Page) {
        if self.repositories.is_empty() {
            return page.line("jarvis looks after no repository yet. Run `jarvis init` in one.");
        }
        let cell = |text: &str| printable(text).replace(['\n', '\t'], " ");
        let cells = |line: &Line| {
            let branch = line.summary.as_ref().map(|it| it.branch.as_deref().unwrap_or("detached"));
            let path = repositories::shown(Path::new(&line.path));
            [cell(&path), cell(&shorten(branch.unwrap_or_default(), 30))]
        };
        let rows: Vec<[String; 2]> = self.repositories.iter().map(cells).collect();
        let widths = [0, 1].map(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
        for (line, row) in self.repositories.iter().zip(&rows) {
            let padded =
                |at: usize| row[at].clone() + &" ".repeat(widths[at] + 2 - row[at].width());
            let mut parts = vec![(if line.needs_attention { STRONG } else { PLAIN }, padded(0))];
            parts.push((DIM, padded(1)));
            let error = line.error.iter().map(|it| (BAD, format!("cannot be read: {it}")));
            let phrases = line.summary.iter().flat_map(Summary::phrases).chain(error);
            for (at, (style, phrase)) in phrases.enumerate() {
                parts.extend((at > 0).then(|| (DIM, " · ".to_owned())));
                parts.push((style, cell(&phrase)));
            }
            let parts: Vec<(Style, &str)> = parts.iter().map(|it| (it.0, it.1.as_str())).collect();
            page.parts(&parts);
        }
    }
}
