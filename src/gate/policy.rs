//! Which gates guard a branch, according to one commit.

use std::collections::BTreeSet;

use anyhow::Result;

use super::notes;
use crate::config::gates::{Gate, MergeRule, Tier};
use crate::config::trust::Entry;
use crate::config::{Config, Layer, PROJECT_FILE, Scope};
use crate::context::Context;
use crate::git::Oid;
use crate::outcome::{nearest, problem};

#[derive(Clone, Debug)]
pub struct Planned {
    pub name: String,
    /// `None` while it, or something that it relies on, lacks approval.
    pub gate: Option<Gate>,
}

impl Planned {
    pub fn needs(&self) -> &[String] {
        self.gate.as_ref().map_or(&[], |gate| &gate.needs)
    }
}

#[derive(Clone, Debug)]
pub struct Policy {
    pub branch: String,
    pub tier: Tier,
    /// Each comes after the gates that it needs.
    pub gates: Vec<Planned>,
    pub config: Config,
    /// The entries whose approval these gates wait for.
    pub unapproved: Vec<Entry>,
    /// The files that it was read from.
    pub files: Vec<String>,
}

/// The settings under a commit's or tree's `jarvis.toml`, or the work tree's if it has none.
pub fn config_at(cx: &Context, source: &Oid) -> Result<Config> {
    let config = usable_at(cx, source);
    config.check().map(|()| config)
}

/// Like [`config_at`], with whatever has an error left out.
pub(super) fn usable_at(cx: &Context, source: &Oid) -> Config {
    match Layer::committed(&cx.repo, source) {
        Some(layer) => cx.config_with(Some(layer)),
        None => cx.config_or_default().clone(),
    }
}

/// The settings by which a change is reviewed on its way onto `target`, for [`Context::under`].
///
/// A `jarvis.toml` in the work tree stands in for a missing one only if it is untracked: any other
/// may have come with the change.
pub fn review_config(cx: &Context, target: &Oid) -> Config {
    let is_untracked = || cx.repo.tracked_under(PROJECT_FILE).is_ok_and(|it| it.is_empty());
    let own = || Layer::read(Scope::Project, &cx.repo.root().join(PROJECT_FILE), PROJECT_FILE);
    cx.config_with(Layer::committed(&cx.repo, target).or_else(|| own().filter(|_| is_untracked())))
}

/// The settings at a tip or, if they cannot be read, the last that could.
///
/// They say what is expected of a branch. Only [`config_at`] may let anything pass or run.
pub(super) fn last_readable(cx: &Context, tip: &Oid) -> Result<Config> {
    let now = usable_at(cx, tip);
    if now.fault.is_none() {
        return Ok(now);
    }
    let mut earlier = Layer::history(&cx.repo, &[tip.as_str()])?.map(|it| cx.config_with(Some(it)));
    Ok(earlier.find(|config| config.fault.is_none()).unwrap_or(now))
}

fn rule_for<'a>(config: &'a Config, branch: &str) -> (Option<&'a MergeRule>, Tier) {
    let rule = config.merge.iter().find(|rule| rule.into.matches(branch));
    (rule, rule.and_then(|rule| rule.tier).unwrap_or_else(|| Tier::usual_for(branch)))
}

/// Whether a tip that arrives on this branch is gated after the fact.
pub fn is_watched(config: &Config, branch: &str) -> bool {
    config.protects(branch) || rule_for(config, branch).1 == Tier::Full
}

impl Policy {
    pub fn at(cx: &Context, source: &Oid, branch: &str) -> Result<Self> {
        Self::with_notes(cx, config_at(cx, source)?, source, branch)
    }

    /// Like [`Policy::at`], but an error in the config does not stop what arrives on a branch that
    /// neither its valid keys nor its last readable version watch or gate.
    pub fn for_arrival(cx: &Context, source: &Oid, branch: &str) -> Result<Self> {
        let config = usable_at(cx, source);
        let is_free = |config: Config| {
            !is_watched(&config, branch)
                && Self::of(config, branch).is_ok_and(|it| it.gates.is_empty())
        };
        if config.fault.is_some()
            && is_free(config.clone())
            && last_readable(cx, source).is_ok_and(|it| it.fault.is_none() && is_free(it))
        {
            return Self::with_notes(cx, config, source, branch);
        }
        config.check()?;
        Self::with_notes(cx, config, source, branch)
    }

    fn with_notes(cx: &Context, config: Config, source: &Oid, branch: &str) -> Result<Self> {
        let mut policy = Self::of(config, branch)?;
        if policy.tier != Tier::Full {
            let names = rule_for(&policy.config, branch).0.and_then(|rule| rule.notes.as_ref());
            for note in notes::for_branch(&cx.repo, source, names, branch)? {
                let approved = cx.is_approved(&note.entry());
                policy.unapproved.extend((!approved).then(|| note.entry()));
                let planned = |(name, gate)| Planned { name, gate: approved.then_some(gate) };
                policy.gates.extend(note.gates().map(planned));
                policy.files.push(note.path);
            }
        }
        policy.withhold_dependants();
        Ok(policy)
    }

    fn of(config: Config, branch: &str) -> Result<Self> {
        let (rule, tier) = rule_for(&config, branch);
        let named = match rule.and_then(|rule| rule.gates.clone()) {
            Some(named) => named,
            None if tier == Tier::Full => defined(&config).into_iter().map(str::to_owned).collect(),
            None => Vec::new(),
        };
        let mut gates = Vec::new();
        for name in &named {
            plan(&config, name, &mut Vec::new(), &mut gates)?;
        }
        let is_planned = |entry: &&Entry| {
            gates.iter().any(|it| entry.name.strip_prefix("gates.") == Some(&it.name))
        };
        let unapproved = config.withheld.iter().filter(is_planned).cloned().collect();
        let (branch, files) = (branch.to_owned(), vec![PROJECT_FILE.to_owned()]);
        Ok(Self { branch, tier, gates, config, unapproved, files })
    }

    /// A gate that ran without its setup, or without a gate that it needs, would fail for no fault.
    fn withhold_dependants(&mut self) {
        let setup = self.config.withheld.iter().find(|entry| entry.name == "checkout");
        self.unapproved.extend(setup.filter(|_| !self.gates.is_empty()).cloned());
        let mut withheld = Vec::new();
        for planned in &mut self.gates {
            planned.gate.take_if(|gate| {
                (setup.is_some() && gate.isolate != Some(false))
                    || gate.needs.iter().any(|it| withheld.contains(it))
            });
            if planned.gate.is_none() {
                withheld.push(planned.name.clone());
            }
        }
    }

    /// Keeps the chosen gates, and those that they need.
    pub fn narrow(&mut self, chosen: impl Fn(usize, &str) -> bool) {
        let kept = self.with_needs(|at, planned| chosen(at, &planned.name));
        self.gates.retain(|planned| kept.contains(&planned.name));
    }

    /// The names of the chosen gates, and of all that they need.
    pub fn with_needs(&self, chosen: impl Fn(usize, &Planned) -> bool) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (at, planned) in self.gates.iter().enumerate().rev() {
            if chosen(at, planned) || names.contains(&planned.name) {
                names.insert(planned.name.clone());
                names.extend(planned.needs().iter().cloned());
            }
        }
        names
    }
}

/// Whether a branch has gates by the policy at `tip`, and whether it has by the work tree's.
pub fn has_gates(cx: &Context, tip: &Oid, branch: &str) -> Result<(bool, bool)> {
    let typed = Policy::of(cx.config()?.clone(), branch)?;
    Ok((!Policy::at(cx, tip, branch)?.gates.is_empty(), !typed.gates.is_empty()))
}

/// Fails for a gate that is named and not defined, and for gates that need each other.
pub fn validate(config: &Config) -> Result<()> {
    let named = config.merge.iter().flat_map(|rule| rule.gates.iter().flatten());
    named
        .chain(config.gates.keys())
        .try_for_each(|name| plan(config, name, &mut Vec::new(), &mut Vec::new()))
}

fn defined(config: &Config) -> BTreeSet<&str> {
    let withheld = config.withheld.iter().filter_map(|entry| entry.name.strip_prefix("gates."));
    config.gates.keys().map(String::as_str).chain(withheld).collect()
}

/// Adds a gate after all that it needs. `trail` holds the gates that led to it.
fn plan(
    config: &Config,
    name: &str,
    trail: &mut Vec<String>,
    gates: &mut Vec<Planned>,
) -> Result<()> {
    if gates.iter().any(|planned| planned.name == name) {
        return Ok(());
    }
    if trail.iter().any(|earlier| earlier == name) {
        let cause = format!("gates need each other: {} needs {name}", trail.join(" needs "));
        return Err(problem(cause, format!("remove one of those `needs` from {PROJECT_FILE}")));
    }
    let gate = config.gates.get(name).cloned();
    let withheld = config.is_withheld(&format!("gates.{name}"));
    if gate.is_none() && !withheld {
        let by = trail.last().map_or("a [[merge]] rule".into(), |it| format!("gates.{it}.needs"));
        let remedy = match nearest(name, defined(config)) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => format!("add [gates.{name}] to {PROJECT_FILE}"),
        };
        return Err(problem(
            format!("{by} names the gate \"{name}\", which is not defined"),
            remedy,
        ));
    }
    let planned = Planned { name: name.to_owned(), gate: gate.filter(|_| !withheld) };
    trail.push(name.to_owned());
    planned.needs().iter().try_for_each(|need| plan(config, need, trail, gates))?;
    trail.pop();
    gates.push(planned);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::remedy;

    const GATES: &str = "gates.build.run = 'b'\ngates.lint.run = 'l'\ngates.api = { run = 'a', needs = ['build'] }\n";

    fn policy(rules: &str, branch: &str) -> Result<Policy> {
        Policy::of(toml::from_str(&format!("{GATES}{rules}")).unwrap(), branch)
    }

    fn names(policy: &Policy) -> Vec<&str> {
        policy.gates.iter().map(|planned| &*planned.name).collect()
    }

    #[test]
    fn with_no_rule_main_runs_every_gate_and_other_branches_none() {
        assert_eq!(names(&policy("", "main").unwrap()), ["build", "api", "lint"]);
        let project = policy("", "project/shop").unwrap();
        assert_eq!((project.tier, project.gates.len()), (Tier::Project, 0));
    }

    #[test]
    fn the_first_matching_rule_wins_and_brings_its_needs() {
        let rules = "merge = [{ into = ['rel/*'], gates = ['api'] }, { into = ['*'], tier = 3 }]";
        assert_eq!(names(&policy(rules, "rel/1").unwrap()), ["build", "api"]);
        assert_eq!(policy(rules, "other").unwrap().gates.len(), 3);
    }

    #[test]
    fn a_shard_keeps_what_its_gates_need() {
        let mut policy = policy("", "main").unwrap();
        policy.narrow(|at, _| at % 2 == 1);
        assert_eq!(names(&policy), ["build", "api"]);
    }

    #[test]
    fn a_misspelt_gate_and_a_cycle_are_named() {
        let error = policy("merge = [{ into = ['main'], gates = ['lnt'] }]", "main").unwrap_err();
        assert_eq!(remedy(&error), Some("did you mean \"lint\"?"));
        let cycle =
            "gates.x = { run = 'x', needs = ['y'] }\ngates.y = { run = 'y', needs = ['x'] }";
        assert_eq!(
            policy(cycle, "main").unwrap_err().to_string(),
            "gates need each other: x needs y needs x"
        );
    }
}
