//! Beginning a loop: from a contract that holds its task, or from a task under a standing one.

use anyhow::Result;
use serde_json::json;

use super::branch;
use super::decide::Halt;
use super::document::{Document, normal_path, slug, title};
use super::state::{Assigned, Loop, LoopProgress};
use crate::config::model::Agent;
use crate::context::Context;
use crate::files::Lock;
use crate::git::Oid;
use crate::journal::events::{EventType, Status};
use crate::outcome::problem;

/// A task to be done under a standing contract.
pub struct Assignment {
    /// As [`slug`] gives it. The branch is `jarvis/NAME`.
    pub name: String,
    pub task: String,
    /// The contract's path from the work tree's root. Its items are ignored.
    pub contract: String,
    /// For the agent alone: it names nothing for the fence.
    pub context: String,
    /// `None` means HEAD.
    pub base: Option<Oid>,
    pub parallel: Option<usize>,
    /// This can only lower the contract's limit.
    pub max_iterations: Option<u32>,
}

/// Records a loop without running it. If one of that name exists, nothing happens.
pub fn start(cx: &Context, assignment: &Assignment) -> Result<()> {
    let Assignment { name, task, contract, context, base, parallel, max_iterations } = assignment;
    let _alone = Lock::take(&cx.lock_file("loop-names"))?;
    if Loop::find(cx, name)?.is_some() {
        return Ok(());
    }
    let document = Document::approved(cx, &normal_path(cx, &cx.repo.root().join(contract)))?;
    let (context, parallel, max_iterations) = (context.clone(), *parallel, *max_iterations);
    let assigned = Assigned { context, parallel, max_iterations };
    create(cx, name, task, &document, base.clone(), Some(assigned))
}

/// The name of the loop that an approved contract stands for, and whether it has just been made.
pub fn open(cx: &Context, document: &Document, fresh: bool) -> Result<(String, bool)> {
    let _alone = Lock::take(&cx.lock_file("loop-names"))?;
    let (stem, loops) = (stem(document), cx.journal()?.loops()?);
    for summary in loops.iter().filter(|it| !fresh && it.name.starts_with(&stem)) {
        let state = Loop::load(cx, &summary.name)?;
        if !is_for(&state, document)? {
            continue;
        }
        let stands = state.contract_text == document.text
            && branch::tip(&cx.repo, &state.name)?.as_ref() == Some(&state.tip);
        if state.halt() != Some(Halt::Passed) || stands {
            return Ok((state.name, false));
        }
        break;
    }
    let (mut name, mut number) = (stem.clone(), 1);
    while loops.iter().any(|it| it.name == name) || branch::tip(&cx.repo, &name)?.is_some() {
        number += 1;
        name = format!("{stem}-{number}");
    }
    create(cx, &name, &document.task, document, None, None)?;
    Ok((name, true))
}

/// Whether a contract is the loop's own, perhaps edited. With another title it is another task.
pub fn is_for(state: &Loop, document: &Document) -> Result<bool> {
    let same_file = state.assigned.is_none() && state.contract_path == document.path;
    Ok(same_file && stem(&state.document()?) == stem(document))
}

fn stem(document: &Document) -> String {
    slug(&document.contract.name.clone().unwrap_or_else(|| title(&document.task)))
}

fn create(
    cx: &Context,
    name: &str,
    task: &str,
    document: &Document,
    base: Option<Oid>,
    assigned: Option<Assigned>,
) -> Result<()> {
    agent(cx)?;
    let base = base.or(cx.repo.head()?).ok_or_else(|| {
        problem("there is no commit for the loop to start from", "commit the project first")
    })?;
    let mut state = Loop {
        name: name.to_owned(),
        task: task.to_owned(),
        contract_path: document.path.clone(),
        contract_text: String::new(),
        assigned,
        tip: base.clone(),
        base,
        progress: LoopProgress { step: "not started".to_owned(), ..LoopProgress::default() },
    };
    state.adopt(document);
    state.progress.tell(&format!("Started from {} on \"{}\".", state.base.short(), title(task)));
    state.save(cx)?;
    let details = json!({"loop": name, "contract": document.hash()});
    cx.journal()?.record(EventType::LoopStart, Status::Ok, &details)
}

pub fn agent(cx: &Context) -> Result<&Agent> {
    let config = cx.config()?;
    let needed = ["agent", "checkout"].into_iter().find(|entry| config.is_withheld(entry));
    if let Some(entry) = needed {
        let cause = format!("[{entry}] in jarvis.toml is not approved");
        return Err(problem(cause, format!("read and approve it with `jarvis trust {entry}`")));
    }
    let agent = config.agent.as_ref().ok_or_else(|| {
        let remedy = "add [agent] to jarvis.toml, with a backend such as \"claude\" or \"command\"";
        problem("no agent is configured", remedy)
    })?;
    crate::llm::agent::check(agent).map(|()| agent)
}
