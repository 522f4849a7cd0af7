//! What earlier versions stored opens whole. `tests/fixtures/make` wrote each fixture.

use std::path::Path;

use serde_json::Value;

use crate::support::Sandbox;

/// Later versions may add fields, and may change none.
#[track_caller]
fn assert_holds(place: &str, now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, field) in fields {
                assert_holds(&format!("{place}.{name}"), &now[name], field);
            }
        }
        (Value::Array(items), Value::Array(earlier)) if items.len() == earlier.len() => {
            items.iter().zip(earlier).for_each(|(now, then)| assert_holds(place, now, then));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn format_1_opens_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let repo = Sandbox::without_repository();
    repo.set("FIXTURE", &fixture);
    repo.set("JARVIS_NOW", "1800000000");
    repo.sh("git init -q && git fast-import --quiet < \"$FIXTURE/history\" && git reset -q --hard")
        .ok();
    repo.sh("cp -R \"$FIXTURE/store\" .git/jarvis && cp -R \"$FIXTURE/state\" .jarvis").ok();
    let views: Value =
        serde_json::from_slice(&std::fs::read(fixture.join("views.json")).unwrap()).unwrap();
    for (command, then) in views.as_object().unwrap() {
        let now = repo
            .json(command)
            .to_string()
            .replace(repo.root.to_str().unwrap(), "/an/example/of/home/shop");
        assert_holds(command, &serde_json::from_str(&now).unwrap(), then);
    }

    repo.git("clean -qfdx").ok();
    repo.advance(7200);
    assert_eq!(repo.jarvis("tick --json").ok().json()["strength"], "high");
    assert_eq!(repo.read(".jarvis/tasks/receipts.md"), "Add receipts.\n");
    repo.jarvis("statusline").says("plan 1/2");
    repo.jarvis("status").says("failed").omits("set aside");
}

#[test]
fn a_journal_from_a_later_version_is_refused_and_left_as_it_is() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let mut journal = std::fs::read(fixture.join("store/journal.db")).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63 of its header.
    journal[63] = 200;
    let repo = Sandbox::new();
    repo.write(".git/jarvis/journal.db", &journal);
    repo.jarvis("findings").exits(2).says("upgrade jarvis");
    assert_eq!(std::fs::read(repo.path(".git/jarvis/journal.db")).unwrap(), journal);
}
