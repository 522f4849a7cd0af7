//! Every crate that `Cargo.toml` names is used, since each costs everyone who builds jarvis.

use std::path::Path;

use regex::Regex;

/// A test reads the SARIF schema from the first one's folder. The second is named for a feature.
const NOT_FOR_THEIR_CODE: [&str; 2] = ["serde-sarif", "libz-sys"];

fn rust_in(path: &Path) -> String {
    if path.is_dir() {
        path.read_dir().unwrap().map(|entry| rust_in(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|it| it == "rs") {
        std::fs::read_to_string(path).unwrap()
    } else {
        String::new()
    }
}

/// The crates that no path in the code starts with.
fn unused<'a>(crates: impl Iterator<Item = &'a str>, code: &str) -> Vec<&'a str> {
    let lines: Vec<&str> = code.lines().filter(|it| !it.trim_start().starts_with("//")).collect();
    let code = lines.join("\n");
    let start = Regex::new("[^A-Za-z0-9_:]([a-z0-9_]+)::").unwrap();
    let named: std::collections::HashSet<&str> =
        start.captures_iter(&code).map(|it| it.get(1).unwrap().as_str()).collect();
    crates.filter(|it| !named.contains(it.replace('-', "_").as_str())).collect()
}

#[test]
fn every_dependency_is_used() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manifest: toml::Table = toml::from_str(include_str!("../../Cargo.toml")).unwrap();
    let product = rust_in(&root.join("src"));
    let with_tests = rust_in(&root.join("tests")) + &product;
    for (table, code) in [("dependencies", product), ("dev-dependencies", with_tests)] {
        let crates = manifest[table].as_table().unwrap().keys().map(String::as_str);
        let crates = crates.filter(|it| !NOT_FOR_THEIR_CODE.contains(it));
        assert_eq!(unused(crates, &code), [""; 0], "remove these from [{table}] in Cargo.toml");
    }
}

#[test]
fn a_comment_or_a_longer_path_is_no_use() {
    let code = "use one_two::A;\n// three::B\nlet a = crate::four::c(twenty_five::D);";
    let crates = ["one-two", "three", "four", "five"].into_iter();
    assert_eq!(unused(crates, code), ["three", "four", "five"]);
}
