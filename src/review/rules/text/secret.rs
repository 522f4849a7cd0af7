//! Credentials that a change adds, in any file that holds text.

use std::collections::HashSet;
use std::ops::ControlFlow;

use anyhow::Result;

use crate::digest;
use crate::finding::Severity;
use crate::git::Repo;
use crate::paths;
use crate::review::change::{Change, ChangedFile, Content, Mark, Sink};
use crate::review::rules::{Hit, Rule, Step};
use crate::secrets::{self, Certainty, Secret};

pub const RULE: Rule = Rule {
    id: "secret",
    summary: "A token, private key, password or .env file",
    explanation: "Finds providers' tokens, private keys, passwords in URLs, .env files that hold \
        credentials, and random values given to names such as api_key. It reads generated, vendored \
        and very large files too. Tokens whose form proves what they are block, as do .env files and \
        private keys outside tests; the other kinds warn. Placeholders, hashes and values that \
        dotenvx or SOPS encrypted are left alone, as is a line marked gitleaks:allow or \
        pragma: allowlist secret. Take the value out; if it was ever pushed, revoke it.",
    severity: Severity::High,
    blocks: true,
    trips_on_drafts: false,
    steps: &[Step::Check(|change| Ok(check(change)))],
};

/// How much of a stream is gathered after a key's heading, unless another heading comes first.
const LONGEST_KEY: usize = 64 << 10;

/// A secret, with a digest in place of its value.
struct Found {
    line: usize,
    secret: Secret,
    digest: String,
}

fn check(change: &Change) -> Vec<Hit> {
    let mut hits = Vec::new();
    for file in change.files_of_any_size() {
        // A file that is too large to hold is data, where names suggest secrets that are none.
        let guesses = file.new.as_ref().is_some_and(|new| !new.unread);
        let scan = |it: &Content, found: Sink<'_, Found>| {
            in_stream(&change.diff_range.repo, it, guesses, found)
        };
        let found = if file.streamed { change.added_to_stream(file, scan) } else { added(file) };
        let before = hits.len();
        hits.extend(found.into_iter().filter_map(|found| hit(file, found)));
        if !hits[before..].iter().any(|hit| hit.blocks == Some(true)) {
            hits.extend(env_file(file));
        }
    }
    hits
}

fn added(file: &ChangedFile) -> Vec<Found> {
    let text = file.new_text();
    let mut found = in_lines(file.added_lines());
    found.extend(keys(text, 1).filter(|key| {
        let lines = text[key.secret.span.clone()].lines().count();
        (key.line..=key.line + lines).any(|line| file.adds(line))
    }));
    if !found.is_empty() {
        // A line that was edited around a secret did not bring it in.
        let old = in_lines(file.removed_lines()).into_iter().chain(keys(file.old_text(), 1));
        let old: HashSet<String> = old.map(|it| it.digest).collect();
        found.retain(|it| !old.contains(&it.digest));
    }
    found
}

fn in_stream(repo: &Repo, content: &Content, guesses: bool, sink: Sink<'_, Found>) -> Result<()> {
    let mut report = |found: Found, above: &str| {
        if guesses || found.secret.certainty > Certainty::Guessed {
            sink(Mark::new(&found.digest, above), found);
        }
    };
    // `armour` holds the lines since a key's heading, which is at line `start`.
    let (mut above, mut armour, mut start) = (String::new(), String::new(), 0);
    content.each_line(repo, &mut |number, line| {
        for found in in_lines(std::iter::once((number, line))) {
            report(found, &above);
        }
        let opens = line.contains("-----BEGIN ");
        if opens || armour.len() > LONGEST_KEY {
            keys(&std::mem::take(&mut armour), start).for_each(|key| report(key, ""));
            start = number;
        }
        if opens || !armour.is_empty() {
            armour.extend([line, "\n"]);
        }
        line.clone_into(&mut above);
        ControlFlow::Continue(())
    })?;
    keys(&armour, start).for_each(|key| report(key, ""));
    Ok(())
}

fn in_lines<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<Found> {
    let mut found = Vec::new();
    for (number, line) in lines {
        let secrets = secrets::in_line(line);
        if !secrets.is_empty() && !is_allowed(line) {
            found.extend(secrets.into_iter().map(|secret| Found::new(line, number, secret)));
        }
    }
    found
}

/// Each key is placed at its heading, which is safe to show.
fn keys(text: &str, first_line: usize) -> impl Iterator<Item = Found> {
    let (mut counted, mut number) = (0, first_line);
    secrets::private_keys(text).into_iter().filter_map(move |secret| {
        let heading = text[..secret.span.start].rfind("-----BEGIN")?;
        let line_start = text[..heading].rfind('\n').map_or(0, |at| at + 1);
        number += memchr::memchr_iter(b'\n', text.as_bytes().get(counted..heading)?).count();
        counted = heading;
        (!is_allowed(text[line_start..].lines().next()?)).then(|| Found::new(text, number, secret))
    })
}

impl Found {
    fn new(text: &str, line: usize, secret: Secret) -> Self {
        Self { line, digest: digest::of(text[secret.span.clone()].split_whitespace()), secret }
    }
}

fn is_allowed(line: &str) -> bool {
    line.contains("gitleaks:allow") || line.contains("pragma: allowlist secret")
}

fn hit(file: &ChangedFile, Found { line, secret, digest }: Found) -> Option<Hit> {
    let in_test = paths::is_test(&file.path);
    let is_key = secret.kind == secrets::PRIVATE_KEY;
    // All keys have the same heading, so it is the next line that tells.
    let is_moved = file.is_moved(line) && (!is_key || file.is_moved(line + 1));
    let is_sample = in_test || paths::is_prose(&file.path);
    let (severity, blocks) = match secret.certainty {
        // It was committed before, so stopping the commit would protect nothing.
        Certainty::Certain if is_moved => (Severity::High, false),
        Certainty::Certain => (Severity::High, !(in_test && is_key)),
        _ if is_moved => (Severity::Low, false),
        Certainty::Guessed if paths::is_lockfile(&file.path) => return None,
        Certainty::Guessed if is_sample || file.skipped.is_some() => (Severity::Low, false),
        Certainty::Likely if in_test => (Severity::Low, false),
        Certainty::Likely => (Severity::High, false),
        Certainty::Guessed => (Severity::Medium, false),
    };
    let verb = if secret.certainty == Certainty::Certain { "holds" } else { "seems to hold" };
    let message = format!("This line {verb} {}. Once pushed, it has to be revoked.", secret.kind);
    let hit = Hit::at(&file.path, line, message).about(digest).graded(severity);
    Some(Hit { blocks: Some(blocks), ..hit })
}

/// An environment file that gains a credential, however weak, or that is new and personal.
fn env_file(file: &ChangedFile) -> Option<Hit> {
    let path = &file.path;
    if !paths::is_env_file(path) || paths::is_test(path) || file.new_text().is_empty() {
        return None;
    }
    let credential = file.fresh_lines().find_map(|(number, line)| {
        let (name, value) = setting(line)?;
        let is_real =
            value.len() >= 6 && !secrets::is_placeholder(value) && !secrets::is_ciphertext(value);
        (secrets::is_secret_name(name) && is_real && !is_allowed(line)).then_some((number, name))
    });
    // Such a file is meant to be committed, so nobody looks for a plain value in it.
    let mut settings = file.new_text().lines().chain(file.old_text().lines()).filter_map(setting);
    let is_encrypted = settings.any(|(_, value)| secrets::is_ciphertext(value));
    let is_personal =
        file.old.is_none() && (paths::name(path) == ".env" || paths::extension(path) == "local");
    let hit = if let Some((number, name)) = credential {
        let message = if is_encrypted {
            format!("This encrypted file gives {name} a plain value. Encrypt it first.")
        } else {
            format!("This environment file gives {name} a value. Keep it out of git.")
        };
        Hit::at(path, number, message).about(name)
    } else if is_personal && !is_encrypted {
        let message = "This environment file is where credentials end up. It is usually ignored.";
        Hit::file(path, message).graded(Severity::Medium)
    } else {
        return None;
    };
    Some(Hit { blocks: Some((is_personal || is_encrypted) && credential.is_some()), ..hit })
}

/// The name and value on a line of an environment file.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=').filter(|_| !line.trim_start().starts_with('#'))?;
    Some((name.trim(), value.split(" #").next()?.trim().trim_matches(['"', '\''])))
}
