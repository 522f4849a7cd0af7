//! One item of one repository, as the list shows it.

use std::path::{Path, PathBuf};

use anstyle::Style;

use crate::monitor::attention::{Item, Urgency};
use crate::monitor::work::{Activity, Stage, Work};
use crate::text::shorten;
use crate::ui::{BAD, DIM, GOOD, PLAIN, WARN};

#[derive(Debug)]
pub struct Row {
    pub root: PathBuf,
    pub item: Item,
    /// The same from one refresh to the next, for as long as a key would do the same to it.
    pub key: String,
    pub title: String,
    pub subtitle: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    All,
    Findings,
    Alerts,
    Questions,
    Ready,
    Running,
}

impl Tab {
    pub const ALL: [Self; 6] =
        [Self::All, Self::Findings, Self::Alerts, Self::Questions, Self::Ready, Self::Running];
}

impl Row {
    pub fn new(root: &Path, item: Item) -> Self {
        let (id, title, subtitle) = match &item {
            Item::Problem(it) => {
                (format!("problem {}", it.topic), it.topic.clone(), it.text.clone())
            }
            Item::Alert(it) => (format!("alert {}", it.id), it.message.clone(), it.fix.clone()),
            Item::Finding(located) => {
                let it = &located.finding;
                let branch = it.branch.as_ref().map(|name| format!("on {name} · "));
                let subtitle =
                    format!("{}{} · {}", branch.unwrap_or_default(), it.rule, it.message);
                (format!("finding {}", it.id), it.place().to_string(), subtitle)
            }
            Item::Question(it) => {
                let asker = it.loop_name.as_ref().or(it.item.as_ref()).unwrap_or(&it.host);
                (format!("question {}", it.id), it.text.clone(), format!("{} from {asker}", it.id))
            }
            Item::Ready(it) => {
                let fit = if it.merges_cleanly { "merges cleanly into" } else { "conflicts with" };
                // A branch that has moved is not the one that the person has read.
                let id = format!("ready {} {} {}", it.name, it.commit, it.into);
                (id, it.title.clone(), format!("{fit} {}", it.into))
            }
            Item::Work(it) => {
                (format!("work {:?} {}", it.activity, it.name), title_of(it), it.detail.clone())
            }
        };
        let first_line =
            |text: &str| shorten(text.trim().lines().next().unwrap_or_default(), 400).into();
        let key = format!("{id} {}", root.display());
        Self {
            root: root.to_owned(),
            key,
            title: first_line(&title),
            subtitle: first_line(&subtitle),
            item,
        }
    }

    pub fn is_in(&self, tab: Tab) -> bool {
        tab == Tab::All
            || tab
                == match &self.item {
                    Item::Problem(_) | Item::Alert(_) => Tab::Alerts,
                    Item::Work(it) if it.stage == Stage::Failed => Tab::Alerts,
                    Item::Finding(_) => Tab::Findings,
                    Item::Question(_) => Tab::Questions,
                    Item::Ready(_) => Tab::Ready,
                    Item::Work(_) => Tab::Running,
                }
    }

    /// Whether its detail is a log that may grow.
    pub fn is_live(&self) -> bool {
        self.item.urgency() == Urgency::Running
    }

    pub fn repository(&self) -> String {
        name_of(&self.root)
    }

    /// Whether each of the words, which are in lower case, is somewhere in it.
    pub fn matches(&self, words: &str) -> bool {
        let Self { title, subtitle, .. } = self;
        let id = match &self.item {
            Item::Finding(it) => &it.finding.id,
            Item::Alert(it) => &it.id,
            Item::Ready(it) => &it.name,
            _ => "",
        };
        let text =
            || format!("{} {title} {subtitle} {id} {}", label_of(&self.item).1, self.repository());
        words.split_whitespace().all(|word| text().to_lowercase().contains(word))
    }
}

pub fn label_of(item: &Item) -> (Style, &'static str) {
    match item.urgency() {
        Urgency::P0 => (BAD, "P0"),
        Urgency::Problem => (BAD, "problem"),
        Urgency::Blocking => (BAD, "blocking"),
        Urgency::P1 => (BAD, "P1"),
        Urgency::Failed => (BAD, "failed"),
        Urgency::Question => (WARN, "question"),
        Urgency::Ready => (GOOD, "ready"),
        Urgency::High => (BAD, "high"),
        Urgency::P2 => (WARN, "P2"),
        Urgency::Medium => (WARN, "medium"),
        Urgency::Low => (PLAIN, "low"),
        Urgency::Running => (GOOD, "running"),
        Urgency::Waiting => (DIM, "waiting"),
        Urgency::P3 => (DIM, "P3"),
    }
}

pub fn name_of(root: &Path) -> String {
    root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned()
}

pub fn title_of(Work { activity, name, .. }: &Work) -> String {
    match activity {
        Activity::Gates if name.is_empty() => "gates".to_owned(),
        Activity::Gates => format!("gates of {name}"),
        Activity::Deploy => format!("deploy of {name}"),
        Activity::Agent => format!("agent {name}"),
        Activity::Job => format!("job {name}"),
        Activity::Model => format!("model review of {name}"),
        Activity::Pass => "proactive pass".to_owned(),
    }
}
