//! What each key does to each kind of item: always a command that a person could type.

use std::path::PathBuf;

use super::row::Row;
use crate::finding::Source;
use crate::monitor::attention::{Branch, Item, Located};
use crate::monitor::work::{Activity, Stage, Work};
use crate::text::shell_quote;

#[derive(Clone, Debug)]
pub struct Command {
    pub folder: PathBuf,
    pub words: Vec<String>,
    /// The command that takes it back, if there is one.
    pub undo: Option<Vec<String>>,
    /// What the same command printed under `--dry-run`, which the person has agreed to.
    pub agreed: Option<String>,
}

impl Command {
    pub fn line(&self) -> String {
        let words = self.words.iter().map(|word| shell_quote(word));
        format!("jarvis {}", words.collect::<Vec<_>>().join(" "))
    }

    /// With what the person typed at the end of its last word.
    pub fn completed(mut self, text: &str) -> Self {
        self.words.last_mut().into_iter().for_each(|last| last.push_str(text));
        self
    }

    fn undone_by(self, words: &[&str]) -> Self {
        Self { undo: Some(words.iter().map(|it| (*it).to_owned()).collect()), ..self }
    }
}

pub enum Step {
    Edit,
    /// At once, since it can be undone or changes nothing.
    Run(Command),
    /// After a yes to this question.
    Ask(String, Command),
    /// With a line that the person types after this prompt.
    Type(String, Command),
    /// After the person has seen what it would change.
    Preview(Command),
}

pub struct Offer {
    pub key: char,
    pub label: &'static str,
    pub step: Step,
}

/// The keys that act on an item.
pub const KEYS: &str = "efadDmxr";

fn offer(key: char, label: &'static str, step: Step) -> Offer {
    Offer { key, label, step }
}

fn command(folder: impl Into<PathBuf>, words: &[&str]) -> Command {
    let words = words.iter().map(|it| (*it).to_owned()).collect();
    Command { folder: folder.into(), words, undo: None, agreed: None }
}

pub fn offers(row: &Row) -> Vec<Offer> {
    match &row.item {
        Item::Problem(_) => Vec::new(),
        Item::Alert(it) => {
            let resolve = command(&row.root, &["alerts", "resolve", &it.id]);
            let question = format!("Resolve the {} alert {}?", it.priority, it.id);
            vec![offer('d', "resolve", Step::Ask(question, resolve))]
        }
        Item::Finding(it) => of_finding(row, it),
        Item::Question(it) => {
            let answer = command(&row.root, &["questions", "answer", &it.id, "--", ""]);
            vec![offer('a', "answer", Step::Type(format!("Answer to {}", it.id), answer))]
        }
        Item::Ready(it) => of_branch(row, it),
        Item::Work(it) => of_work(row, it).into_iter().collect(),
    }
}

fn of_finding(row: &Row, Located { finding, commit, work_tree, fixable }: &Located) -> Vec<Offer> {
    let (id, mut offers) = (finding.id.as_str(), Vec::new());
    if let Some(folder) = work_tree {
        offers.push(offer('e', "edit", Step::Edit));
        let fix = command(folder, &["fix", id]).undone_by(&["fix", "--undo"]);
        let fix = if finding.source == Source::Model { Step::Preview(fix) } else { Step::Run(fix) };
        offers.extend(fixable.then(|| offer('f', "fix", fix)));
        let hand_over = command(folder, &["fix", "--agent", "--background", id]);
        let question =
            format!("Have the agent fix {id} on a branch of its own? That uses its quota.");
        // A loop starts from HEAD, so it cannot see uncommitted work.
        offers.extend(commit.as_ref().map(|_| offer('a', "agent", Step::Ask(question, hand_over))));
    }
    let dismiss = |words: &[&str]| command(&row.root, words).undone_by(&["dismiss", "--undo", id]);
    let plain = dismiss(&["dismiss", id]);
    // Its alert is not raised again by an undo, and a push may get through meanwhile.
    let question = format!("Dismiss {id}, so that it blocks nothing in this clone?");
    let step = if finding.blocking { Step::Ask(question, plain) } else { Step::Run(plain) };
    let with_reason =
        Step::Type(format!("Dismiss {id}, because"), dismiss(&["dismiss", id, "--reason="]));
    offers.extend([offer('d', "dismiss", step), offer('D', "", with_reason)]);
    offers
}

fn of_branch(row: &Row, Branch { name, into, .. }: &Branch) -> Vec<Offer> {
    let (branch, target) = (format!("jarvis/{name}"), format!("--into={into}"));
    let ask = |key, label, question: String, words: &[&str]| {
        offer(key, label, Step::Ask(question, command(&row.root, words)))
    };
    let merge = format!("Merge {branch} into {into}, if the result passes its gates?");
    let redo = format!("Drop {branch}, and have the agent do it again on today's {into}?");
    vec![
        ask('m', "merge", merge, &["merge", &branch, &target]),
        ask(
            'x',
            "drop",
            format!("Drop {branch}? A ref keeps its commits."),
            &["ready", "drop", &branch],
        ),
        ask('r', "redo", redo, &["ready", "redo", &branch]),
    ]
}

fn of_work(row: &Row, Work { activity, name, stage, .. }: &Work) -> Option<Offer> {
    match (activity, stage) {
        (Activity::Agent, _) => {
            let cancel = command(&row.root, &["loop", "cancel", &format!("--name={name}")]);
            let question = format!("Cancel the loop {name}, once its iteration has finished?");
            Some(offer('x', "cancel", Step::Ask(question, cancel)))
        }
        (Activity::Gates, Stage::Failed) => {
            let question = format!("Run the gates of {name} again? A pass may start its deploy.");
            Some(offer(
                'r',
                "run again",
                Step::Ask(question, command(&row.root, &["gate", "--", name])),
            ))
        }
        _ => None,
    }
}

/// For a key that [`offers`] lacks.
pub fn why_not(row: &Row, key: char) -> String {
    match (&row.item, key) {
        (Item::Finding(it), 'e' | 'f' | 'a') if it.work_tree.is_none() => {
            format!("Check out {} first.", it.finding.branch.as_deref().unwrap_or("its commit"))
        }
        (Item::Finding(_), 'f') => "This finding has no fix. e opens it in the editor.".to_owned(),
        (Item::Finding(_), 'a') => {
            "The agent starts from HEAD, so commit this work first.".to_owned()
        }
        _ => format!("{key} does nothing for this item. ? lists the keys."),
    }
}
