//! Trials that need no grammar: in settings, in markup, and on single lines of any file.

use std::collections::HashSet;

use crate::git::Hunk;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::Hit;
use crate::words::{listed, split_identifier};

const SETTINGS: &str = "yml yaml toml ini cfg conf properties json xml csproj gradle plist";
const MARKUP: &str = "html vue svelte jsx tsx erb xml xaml twig cshtml razor csproj";
/// Words in the path of a file that is for development, or only shows what can be set.
const NOT_SHIPPED: &str = "dev devel development local debug example examples sample samples test \
    tests testing doc docs demo template vscode devcontainer idea launch e2e";

pub fn check(change: &Change) -> Vec<Hit> {
    let is_shipped = |file: &&ChangedFile| {
        let path = file.path.as_str();
        // A script's own name, such as `debug`, says nothing of where it is used.
        let telling = if paths::name(path).contains('.') { path } else { paths::folder(path) };
        let is_aside = paths::is_test(path) || paths::is_prose(path) || paths::is_translation(path);
        !is_aside && split_identifier(telling).iter().all(|it| !listed(NOT_SHIPPED, it))
    };
    change.reviewable().filter(is_shipped).flat_map(in_file).collect()
}

fn in_file(file: &ChangedFile) -> Vec<Hit> {
    let mut hits = Vec::new();
    let texts = [file.old_text(), file.new_text()].map(Indexed::new);
    let (mut removed, mut added) = (file.removed_lines(), file.added_lines());
    for hunk in &file.hunks {
        let old: Vec<&str> =
            removed.by_ref().take(hunk.removed.len()).map(|it| it.1.trim()).collect();
        let new: Vec<&str> = added.by_ref().take(hunk.added.len()).map(|it| it.1.trim()).collect();
        for (at, line) in new.iter().enumerate().filter(|(_, line)| line.len() < 300) {
            let number = hunk.added.start + at;
            let was = old.get(at).filter(|_| old.len() == new.len());
            let message = was
                .and_then(|was| replaced(file, was, line))
                .or_else(|| own_machine(file, &texts, line));
            hits.extend(
                message
                    .filter(|_| !file.is_moved(number))
                    .map(|it| Hit::at(&file.path, number, it)),
            );
        }
        hits.extend(commented_out(file, hunk, &old, &new));
    }
    hits.truncate(1);
    hits
}

/// Settings or markup put into comments, with no note and nothing in their place.
fn commented_out(file: &ChangedFile, hunk: &Hunk, old: &[&str], new: &[&str]) -> Option<Hit> {
    let extension = paths::extension(&file.path);
    let is_pipeline = matches!(extension, "yml" | "yaml")
        && file.path.starts_with('.')
        && !file.path.contains("TEMPLATE");
    let (signs, what): (&[&str], _) = match extension {
        _ if is_pipeline || paths::name(&file.path).starts_with("Dockerfile") => {
            (&["#"], "A step or a setting")
        }
        _ if listed(MARKUP, extension) => (&["<!--", "{/*"], "Markup"),
        _ => return None,
    };
    let old: HashSet<&str> = old.iter().copied().collect();
    let opening = |line: &str| signs.iter().find(|it| line.starts_with(**it));
    let first = new.iter().position(|line| opening(line).is_some() && !old.contains(line))?;
    let bare = |line: &str| {
        let line = &line[opening(line).map_or(0, |it| it.len())..];
        line.trim_end_matches("-->").trim_end_matches("*/}").trim().to_owned()
    };
    let is_all_old =
        new.iter().map(|it| bare(it)).all(|it| it.is_empty() || old.contains(it.as_str()));
    (is_all_old && !bare(new[first]).is_empty()).then(|| {
        let message =
            format!("{what} is commented out here, with no note and nothing in its place.");
        Hit::at(&file.path, hunk.added.start + first, message)
    })
}

/// A line whose only change is one that helps on the author's own machine.
fn replaced(file: &ChangedFile, was: &str, line: &str) -> Option<String> {
    let host = |line: &str| {
        Some(line.split_once("://")?.1.split(['/', ':', '"', '\'']).next()?.to_owned())
    };
    if let Some((old, new)) = host(was).zip(host(line))
        && is_local(&new)
        && !is_local(&old)
        && old.contains('.')
        && !old.contains(['$', '{'])
        && !old.contains("example")
        && !old.starts_with("0.")
    {
        return Some(format!("The address of {old} is replaced with {new}, as for a trial."));
    }
    let (old, new) = (split_identifier(was), split_identifier(line));
    let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (name, old, new) = (&new[..same], old[same..].join(" "), new[same..].join(" "));
    let is_about = |words: &str| name.iter().any(|it| listed(words, it));
    let is_louder =
        listed("debug trace", &new) && listed("info information warn warning error", &old);
    let is_setting = listed(SETTINGS, paths::extension(&file.path)) || !paths::is_code(&file.path);
    if is_louder && is_about("level loglevel") {
        Some(format!("The log level is lowered from {old} to {new}, as for debugging."))
    } else if is_setting
        && is_about("debug debuggable")
        && listed("true 1 on yes", &new)
        && listed("false 0 off no", &old)
        || line.split(' ').filter(|it| *it != "--debug").eq(was.split(' ')) && line != was
    {
        Some("A debug flag that was off is now on.".into())
    } else {
        None
    }
}

fn is_local(host: &str) -> bool {
    listed("localhost 127.0.0.1 10.0.2.2", host)
        || host.starts_with("192.168.")
        || host.contains(".ngrok")
}

/// A dependency or a path that exists only on the author's own machine.
fn own_machine(
    file: &ChangedFile,
    [old_text, new_text]: &[Indexed; 2],
    line: &str,
) -> Option<String> {
    if line.starts_with(['#', '/', '*', '<']) {
        return None;
    }
    let signs: &[&str] = match paths::name(&file.path) {
        "go.mod" => &["=> "],
        "package.json" => &["\"file:", "\"link:", "\"portal:"],
        "Cargo.toml" | "pyproject.toml" => &["path = \""],
        "Gemfile" => &["path: \"", "path: '"],
        "Package.swift" => &["path: \""],
        "composer.json" => &["\"url\": \""],
        _ => &[],
    };
    if let Some((_, rest)) = signs.iter().find_map(|sign| line.split_once(sign)) {
        let path = rest.split(['"', '\'', ' ']).next()?;
        let is_outside =
            path.starts_with(['/', '~']) || paths::join(paths::folder(&file.path), path).is_none();
        let was_live = |(_, it): (usize, &str)| !it.trim_start().starts_with(['#', '/']);
        return (is_outside && !old_text.lines_with(path).any(was_live))
            .then(|| format!("This depends on {path}, which is outside the repository."));
    }
    home_folder(line)
        .filter(|it| !old_text.contains(it) && !new_text.contains("#[test]"))
        .map(|it| format!("{it} is a folder on one person's machine."))
}

/// The home folder in a path that leads on to where a person keeps their work.
fn home_folder(line: &str) -> Option<&str> {
    const WORK: &str =
        "desktop downloads documents projects code dev src git repos workspace work source";
    const ANYONE: &str =
        "user username you me name runner vscode node app ubuntu vagrant travis circleci john";
    let at = ["/home/", "/Users/", "\\Users\\"].iter().find_map(|it| line.find(it))?;
    let mut parts = line[at..].split(['/', '\\']).filter(|it| !it.is_empty()).skip(1);
    let (person, folder) = (parts.next()?, parts.next()?);
    let is_person = person.chars().all(|c| c.is_alphanumeric() || c == '.')
        && !listed(ANYONE, &person.to_lowercase());
    let end = folder.as_ptr().addr() - line.as_ptr().addr() + folder.len();
    (is_person && listed(WORK, &folder.to_lowercase())).then(|| &line[at..end])
}
