//! Makes the lists of rules and of languages from the `pub mod` lines of their folders, so that
//! declaring a module is all it takes to register it. A macro could do this too, but rustfmt would
//! then skip those modules. It also writes the dictionary of the `typo` rule, and sets up the link.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const FOLDERS: [&str; 2] = ["text", "code"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    link_at_a_fixed_address()?;
    list_languages()?;
    list_misspellings()?;
    let mut list = String::new();
    for folder in FOLDERS {
        let path = format!("src/review/rules/{folder}/mod.rs");
        println!("cargo::rerun-if-changed={path}");
        for module in fs::read_to_string(path)?.lines().filter_map(declared_module) {
            let example = format!("/tests/rules/{}/example.sketch", module.replace('_', "-"));
            let example = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), {example:?})");
            writeln!(list, "(&{folder}::{module}::RULE, include_str!({example})),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), format!("&[\n{list}]"))?)
}

/// The loader would otherwise patch every pointer in the program at each start, those of unused
/// grammars too. The stack, the heap and the libraries still get random addresses.
fn link_at_a_fixed_address() -> Result<(), env::VarError> {
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if env::var("TARGET")?.ends_with("-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

fn list_languages() -> Result<(), Box<dyn std::error::Error>> {
    let (path, mut list) = ("src/lang/languages/mod.rs", String::new());
    println!("cargo::rerun-if-changed={path}");
    for line in fs::read_to_string(path)?.lines() {
        if line.starts_with("#[cfg(feature") {
            writeln!(list, "{line}")?;
        } else if let Some(module) = declared_module(line) {
            writeln!(list, "&{module}::SPEC,")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("languages.rs"), format!("&[\n{list}]"))?)
}

fn list_misspellings() -> Result<(), Box<dyn std::error::Error>> {
    let entries = typos_dict::WORD.map.entries().map(|(wrong, right)| (wrong.into_inner(), right));
    let plain = entries.filter(|(wrong, right)| {
        wrong.bytes().all(|it| it.is_ascii_lowercase())
            && !right.is_empty()
            && right.iter().all(|it| !it.is_empty() && !it.contains(' '))
    });
    let mut lines: Vec<_> =
        plain.map(|(wrong, right)| format!("{wrong} {}\n", right.join(" "))).collect();
    lines.sort_unstable();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("misspellings.txt"), lines.concat())?)
}

fn declared_module(line: &str) -> Option<&str> {
    Some(line.strip_prefix("pub mod ")?.split_once(';')?.0)
}
