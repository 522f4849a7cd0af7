//! Runs the sketches in `tests/rules/`. `RULE=debugger cargo test sketches` picks one rule.

pub mod sketch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

use serde_json::Value;

use self::sketch::Sketch;
use crate::support::{Sandbox, column};
use crate::text_rules::places;

/// The file in a rule's folder that lists ids which users may have stored, as in a dismissal.
const PINNED: &str = "released-ids";

fn folder(rule: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules").join(rule)
}

fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn built_in_rules() -> Vec<String> {
    column(&Sandbox::without_repository().json("rules")["rules"], "id")
}

/// A rule's sketches, each with its file.
fn sketches_of(rule: &str) -> Vec<(PathBuf, Sketch)> {
    let mut all = Vec::new();
    for path in entries(&folder(rule)).into_iter().filter(|it| !it.ends_with(PINNED)) {
        let name = path.display();
        assert!(path.extension().is_some_and(|it| it == "sketch"), "{name} is not a .sketch file");
        let parsed = sketch::parse(&fs::read_to_string(&path).unwrap());
        let parsed = parsed.unwrap_or_else(|error| panic!("{name}:{error}"));
        all.extend(parsed.into_iter().map(|sketch| (path.clone(), sketch)));
    }
    all
}

#[test]
fn every_rule_has_a_case_that_fires_and_one_that_does_not() {
    let rules = built_in_rules();
    for rule in &rules {
        let fires: Vec<bool> =
            sketches_of(rule).iter().map(|(_, it)| !it.expected().is_empty()).collect();
        assert!(fires.contains(&true), "tests/rules/{rule}/ needs a sketch with a finding");
        assert!(fires.contains(&false), "tests/rules/{rule}/ needs a sketch with no finding");
    }
    for path in entries(&folder("")).iter().filter(|it| it.is_dir()) {
        assert!(rules.iter().any(|it| path.ends_with(it)), "{} names no rule", path.display());
    }
}

#[test]
fn sketches_give_the_marked_findings_and_the_released_ids() {
    let rules = built_in_rules();
    let picked =
        env::var("RULE").map_or(rules.clone(), |it| it.split(',').map(Into::into).collect());
    assert!(picked.iter().all(|it| rules.contains(it)), "RULE has to name some of {rules:?}");
    let (waiting, failures) = (Mutex::new(picked.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(2, usize::from) {
            scope.spawn(|| {
                while let Some(rule) = next() {
                    let found = failures_of(rule, &rules);
                    failures.lock().unwrap().extend(found);
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

fn failures_of(rule: &str, all_rules: &[String]) -> Vec<String> {
    let others: Vec<&str> = all_rules.iter().map(String::as_str).filter(|it| *it != rule).collect();
    let (mut failures, mut ids) = (Vec::new(), BTreeSet::new());
    for (path, sketch) in sketches_of(rule) {
        let repo = Sandbox::new();
        sketch.stage(&repo);
        let staged = repo.json("review --staged --no-model");
        // Alone, so that a rule cannot lean on facts or search words that only another one asks for.
        repo.git("commit -qm After").ok();
        repo.set("SKIP", others.join(","));
        let committed = repo.json("review HEAD --no-model");
        let reviews =
            [("staged", &staged), ("committed, with the other rules skipped", &committed)];
        failures.extend(reviews.iter().find_map(|(how, review)| {
            let failure = difference(&sketch, rule, review)?;
            Some(format!("{}: {} ({how})\n{failure}", path.display(), sketch.title))
        }));
        let id = |it: &Value| format!("{} {}", it["id"].as_str().unwrap(), it["path"]);
        ids.extend(findings(&staged, rule).map(id));
    }
    let file = folder(rule).join(PINNED);
    let pinned = fs::read_to_string(&file).unwrap_or_default();
    failures.extend(pinned.lines().filter(|it| !ids.contains(*it)).map(|lost| {
        format!("{}: no sketch gives {lost}, so its dismissal would be lost", file.display())
    }));
    if env::var_os("PIN_IDS").is_some() && failures.is_empty() {
        fs::write(file, ids.into_iter().map(|id| id + "\n").collect::<String>()).unwrap();
    }
    failures
}

pub fn findings<'a>(review: &'a Value, rule: &'a str) -> impl Iterator<Item = &'a Value> {
    review["findings"].as_array().into_iter().flatten().filter(move |it| it["rule"] == rule)
}

fn difference(sketch: &Sketch, rule: &str, review: &Value) -> Option<String> {
    if !review["errors"].is_null() || !review["findings"].is_array() {
        return Some(format!("  the review failed: {review}"));
    }
    let found: Value = findings(review, rule).cloned().collect();
    let (messages, expected, actual) =
        (column(&found, "message"), sketch.expected(), places(review, rule));
    if actual != expected {
        return Some(format!("  expected {expected:?}\n  reported {actual:?}\n  {messages:#?}"));
    }
    if let Some(text) = sketch.says.iter().find(|it| !messages.iter().any(|m| m.contains(*it))) {
        return Some(format!("  no message holds {text:?}: {messages:#?}"));
    }
    let related = findings(review, rule).filter_map(|it| it.get("related"));
    let related: Vec<String> = related.flat_map(|it| column(it, "path")).collect();
    let missing = sketch.related.iter().find(|it| !related.contains(it))?;
    Some(format!("  {missing} is not among the related places {related:?}"))
}

#[test]
fn a_rule_is_explained_with_its_example() {
    let nowhere = Sandbox::without_repository();
    let shown = nowhere.jarvis("rules debugger").ok();
    shown.says("Reported: A breakpoint").says("+     breakpoint()  <- here").says("Not reported: ");
    for rule in nowhere.list("rules") {
        let example = rule["example"].as_str().unwrap();
        let is_whole = example.contains("<- here") && example.contains("Not reported: ");
        assert!(is_whole, "the example of {} needs a sketch of each kind", rule["id"]);
    }
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[[rules]]\nid = \"own\"\npattern = \"a\"\nmessage = \"No.\"\n");
    assert_eq!(repo.list("rules own")[0]["example"], Value::Null);
}
