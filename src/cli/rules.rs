//! `jarvis rules`.

use anyhow::Result;
use serde::Serialize;

use super::Launch;
use crate::config::Config;
use crate::config::review::Level;
use crate::context::Context;
use crate::finding::Severity;
use crate::journal::findings::FindingState;
use crate::outcome::{Exit, nearest, problem};
use crate::review::rules;
use crate::ui::{BAD, DIM, PLAIN, Page, STRONG, Ui, View};

const WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain [default: list them all]
    id: Option<String>,
}

pub fn run(launch: &Launch, ui: Ui, args: &Args) -> Result<Exit> {
    // The built-in rules can be read about outside a repository too.
    let (cx, defaults) = (launch.context().ok(), Config::default());
    let config = cx.map(Context::config).transpose()?.unwrap_or(&defaults);
    let mut rules = listed(config);
    if let Some(journal) = cx.and_then(Context::existing_journal) {
        for (id, standing, count) in journal.finding_counts()? {
            for rule in rules.iter_mut().filter(|rule| rule.id == id) {
                match standing {
                    FindingState::Open => rule.open = count,
                    FindingState::Fixed => rule.fixed = count,
                    FindingState::Dismissed => rule.dismissed = count,
                }
            }
        }
    }
    // The journal holds these as closed, which is no fix.
    for (id, dismissal) in &config.dismissed {
        let known = cx.and_then(Context::existing_journal).map(|it| it.finding(id)).transpose()?;
        if known.flatten().is_some_and(|it| it.state == FindingState::Fixed) {
            for rule in rules.iter_mut().filter(|rule| rule.id == dismissal.rule) {
                (rule.fixed, rule.dismissed) = (rule.fixed.saturating_sub(1), rule.dismissed + 1);
            }
        }
    }
    if let Some(id) = &args.id {
        if rules.iter().all(|rule| rule.id != *id) {
            let near = nearest(id, rules.iter().map(|rule| rule.id.as_str()));
            let remedy = near.map_or("`jarvis rules` lists them".to_owned(), |it| {
                format!("did you mean \"{it}\"?")
            });
            return Err(problem(format!("there is no rule \"{id}\""), remedy));
        }
        rules.retain(|rule| rule.id == *id);
    }
    ui.show(&Rules { rules, in_full: args.id.is_some() })?;
    Ok(Exit::Passed)
}

fn listed(config: &Config) -> Vec<Listed> {
    let entry = |id: &str, severity, blocks, summary: &str, explanation: String| {
        let default = if blocks { Level::Block } else { Level::Warn };
        let level = config.review.rules.get(id).copied().unwrap_or(default);
        let (id, summary) = (id.to_owned(), summary.to_owned());
        Listed {
            id,
            level,
            severity,
            summary,
            explanation,
            example: None,
            open: 0,
            fixed: 0,
            dismissed: 0,
        }
    };
    let built_in = rules::all().map(|it| Listed {
        example: rules::example(it.id),
        ..entry(it.id, it.severity, it.blocks, it.summary, it.explanation.to_owned())
    });
    let mut all: Vec<Listed> = built_in.collect();
    all.sort_by(|a, b| a.id.cmp(&b.id));
    all.extend(config.rules.iter().map(|it| {
        entry(
            &it.id,
            it.severity,
            it.block,
            &it.message,
            format!("Finds added lines that match {}", it.pattern.0),
        )
    }));
    all.extend(config.linters.iter().map(|(id, it)| {
        let explanation = format!("Runs `{}` and reports what the change made new.", it.run);
        entry(
            id,
            it.severity.unwrap_or_default(),
            it.block,
            "A linter of this project",
            explanation,
        )
    }));
    all
}

#[derive(Serialize)]
struct Rules {
    rules: Vec<Listed>,
    #[serde(skip)]
    in_full: bool,
}

#[derive(Serialize)]
struct Listed {
    id: String,
    level: Level,
    severity: Severity,
    summary: String,
    explanation: String,
    /// `None` for the project's own rules and linters.
    example: Option<String>,
    open: u32,
    fixed: u32,
    dismissed: u32,
}

impl View for Rules {
    fn render(&self, page: &mut Page) {
        if self.in_full {
            return self.rules.iter().for_each(|rule| rule.explain(page));
        }
        let heading =
            ["rule", "level", "fixed", "dismissed", "finds"].map(|it| (DIM, it.to_owned()));
        let rows = self.rules.iter().map(|rule| {
            let style = match rule.level {
                Level::Block => BAD,
                Level::Warn => PLAIN,
                Level::Off => DIM,
            };
            [
                (STRONG, rule.id.clone()),
                (style, rule.level.name().to_owned()),
                (PLAIN, rule.fixed.to_string()),
                (PLAIN, rule.dismissed.to_string()),
                (PLAIN, rule.summary.clone()),
            ]
        });
        page.table(std::iter::once(heading).chain(rows));
    }
}

impl Listed {
    fn explain(&self, page: &mut Page) {
        let Self { id, open, fixed, dismissed, .. } = self;
        page.parts(&[(STRONG, id), (PLAIN, ": "), (PLAIN, &self.summary)]);
        page.styled(
            DIM,
            format!("level {}, severity {}\n", self.level.name(), self.severity.name()),
        );
        page.line(wrapped(&self.explanation));
        if let Some(example) = &self.example {
            page.line(format!("\n{example}"));
        }
        page.line(format!(
            "\nIn this repository: {fixed} fixed, {dismissed} dismissed, {open} open."
        ));
        page.styled(DIM, format!("To allow one line, write `jarvis:allow {id}` on it."));
        page.styled(DIM, format!("To change the level, set `{id} = \"off\"`, \"warn\" or \"block\" under [review.rules]."));
    }
}

fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
