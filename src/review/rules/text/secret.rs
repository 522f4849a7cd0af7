//! Credentials that a change adds, in any file that holds text.

use std::collections::HashSet;
use std::io::Read;

use anyhow::Result;

use crate::finding::Severity;
use crate::git::{Blob, Repo};
use crate::review::change::{Change, ChangedFile, Version, paths};
use crate::review::rules::{Hit, Rule};
use crate::secrets::{self, Certainty, Secret};
use crate::{digest, text};

pub const RULE: Rule = Rule {
    id: "secret",
    summary: "A token, private key, password or .env file",
    explanation: "Finds providers' tokens, private keys, passwords in URLs, .env files that hold \
        credentials, and random values given to names such as api_key. It reads generated, vendored \
        and very large files too. Tokens whose form proves what they are block, as do .env files and \
        private keys outside tests; the other kinds warn. Placeholders and hashes are left alone, as \
        is a line marked gitleaks:allow or pragma: allowlist secret. Take the value out; if it was \
        ever pushed, revoke it.",
    severity: Severity::High,
    blocks: true,
    trips_on_drafts: false,
    check,
};

/// A file too large to hold is read in pieces of this size.
const PIECE: u64 = 4 << 20;
/// How much of one piece is read again with the next, so that no secret is cut in two.
const OVERLAP: usize = 64 << 10;
/// Enough to act on, and a bound on memory for a file that is nothing but tokens.
const MOST_IN_A_FILE: usize = 1000;

/// A secret, with a digest in place of its value.
struct Found {
    line: usize,
    secret: Secret,
    digest: String,
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in &change.files {
        let found = match &file.new {
            Some(new) if new.unread => added_to_unread(&change.extent.repo, file, new)?,
            _ => added(file),
        };
        let before = hits.len();
        hits.extend(found.into_iter().filter_map(|found| hit(file, found)));
        if !hits[before..].iter().any(|hit| hit.blocks == Some(true)) {
            hits.extend(env_file(file));
        }
    }
    Ok(hits)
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

fn added_to_unread(repo: &Repo, file: &ChangedFile, new: &Version) -> Result<Vec<Found>> {
    if file.old.as_ref().is_some_and(|old| old.entry.id == new.entry.id) {
        return Ok(Vec::new());
    }
    let mut found = in_blob(repo, new)?;
    if let Some(old) = file.old.as_ref().filter(|old| old.unread && !found.is_empty()) {
        let old: HashSet<String> = in_blob(repo, old)?.into_iter().map(|it| it.digest).collect();
        found.retain(|it| !old.contains(&it.digest));
    }
    Ok(found)
}

fn in_blob(repo: &Repo, version: &Version) -> Result<Vec<Found>> {
    match repo.blob(version.entry.id.as_str(), PIECE)? {
        Blob::Bytes(bytes) => in_stream(&mut &bytes[..]),
        _ => repo.stream_blob(&version.entry.id, in_stream),
    }
}

fn in_stream(stream: &mut dyn Read) -> Result<Vec<Found>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let (mut piece, mut first_line) = (Vec::new(), 1);
    while stream.take(PIECE).read_to_end(&mut piece)? > 0 {
        if first_line == 1 && text::decode(&piece[..piece.len().min(4096)]).is_none() {
            break;
        }
        // Secrets are ASCII, so UTF-16 needs no more than its zero bytes dropped.
        piece.retain(|byte| *byte != 0);
        let text = String::from_utf8_lossy(&piece);
        let all =
            in_lines((first_line..).zip(text.lines())).into_iter().chain(keys(&text, first_line));
        let new = all.filter(|it| seen.insert((it.line, it.digest.clone())));
        found.extend(new.filter(|it| it.secret.certainty > Certainty::Guessed));
        found.sort_by_key(|it| std::cmp::Reverse(it.secret.certainty));
        found.truncate(MOST_IN_A_FILE);
        let done = piece.len().saturating_sub(OVERLAP);
        first_line += memchr::memchr_iter(b'\n', &piece[..done]).count();
        piece.drain(..done);
    }
    Ok(found)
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
    secrets::private_keys(text).into_iter().take(MOST_IN_A_FILE).filter_map(move |secret| {
        let heading = text[..secret.span.start].rfind("-----BEGIN")?;
        let line_start = text[..heading].rfind('\n').map_or(0, |at| at + 1);
        let number = first_line + memchr::memchr_iter(b'\n', &text.as_bytes()[..heading]).count();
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
        let (name, value) = line.split_once('=').filter(|_| !line.trim_start().starts_with('#'))?;
        let value = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
        let is_real = value.len() >= 6 && !secrets::is_placeholder(value) && !is_allowed(line);
        (secrets::is_secret_name(name.trim()) && is_real).then_some((number, name.trim()))
    });
    let is_personal =
        file.old.is_none() && (paths::name(path) == ".env" || paths::extension(path) == "local");
    let hit = if let Some((number, name)) = credential {
        let message = format!("This environment file gives {name} a value. Keep it out of git.");
        Hit::at(path, number, message).about(name)
    } else if is_personal {
        let message = "This environment file is where credentials end up. It is usually ignored.";
        Hit::file(path, message).graded(Severity::Medium)
    } else {
        return None;
    };
    Some(Hit { blocks: Some(is_personal && credential.is_some()), ..hit })
}
