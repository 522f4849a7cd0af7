//! Relative links and anchors in Markdown that lead nowhere.

use std::collections::HashMap;

use anyhow::Result;

use super::references::markdown::{self, Anchors, Form, Link};
use super::references::{Namesakes, is_built, resolves, tail};
use crate::finding::Severity;
use crate::review::change::{Change, ChangedFile, paths};
use crate::review::rules::{Hit, Rule, mentions};

pub const RULE: Rule = Rule {
    id: "broken-link",
    summary: "A relative link or anchor in Markdown that leads nowhere",
    explanation: "Finds a new link to a file or heading that the tree lacks, a link that a move or a \
        reworded heading broke, and one that a space or an undefined label keeps from being a link. It blocks when the file \
        is on disk and only its `git add` was forgotten. Nothing is fetched, and the routes of a \
        documentation site are left alone.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    check,
};

fn documents(change: &Change) -> impl Iterator<Item = &ChangedFile> {
    change.reviewable().filter(|file| {
        let path = &file.path;
        markdown::is_markdown(path)
            && !paths::is_test(path)
            && !path.to_ascii_lowercase().contains("template")
    })
}

/// How other files would link to the headings that this change took away.
pub fn needles(change: &Change) -> Vec<String> {
    let of = |file| lost_anchors(file).into_iter().map(move |slug| needle(file, &slug));
    documents(change).flat_map(of).collect()
}

fn needle(file: &ChangedFile, slug: &str) -> String {
    format!("{}#{slug}", paths::name(&file.path))
}

fn lost_anchors(file: &ChangedFile) -> Vec<String> {
    if !file.removed_lines().any(|(_, line)| line.starts_with('#')) || paths::is_history(&file.path)
    {
        return Vec::new();
    }
    let anchors = markdown::anchors(file.new_text());
    let slugs = markdown::headings(file.old_text()).into_iter().map(|it| markdown::slug(&it));
    slugs.filter(|slug| !anchors.has(slug)).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut checker =
        Checker { change, namesakes: Namesakes::new(change), anchors: HashMap::new() };
    let mut hits = Vec::new();
    for file in documents(change) {
        hits.extend(undefined_labels(file));
        let lost = lost_anchors(file);
        let old_folder = file.lost_path().map(paths::folder);
        let may_link = |(_, line): (usize, &str)| {
            ["](", "]:", "src=", "href="].iter().any(|it| line.contains(it))
        };
        if lost.is_empty() && old_folder.is_none() && !file.added_lines().any(may_link) {
            continue;
        }
        for link in markdown::links(file.new_text()) {
            let was_there = || file.old_text().contains(&written(&link));
            let is_new = file.adds(link.line) && (old_folder.is_some() || !was_there());
            let is_cut_off = link.path.is_empty() && lost.contains(&link.fragment);
            let has_moved = old_folder.is_some_and(|it| it != paths::folder(&file.path));
            if is_new || is_cut_off || (has_moved && !link.path.is_empty()) {
                hits.extend(checker.judge(&file.path, &link)?);
            }
        }
        for slug in &lost {
            hits.extend(links_to(change, file, slug)?);
        }
    }
    Ok(hits)
}

fn undefined_labels(file: &ChangedFile) -> Vec<Hit> {
    let may_matter = file.added_lines().any(|(_, line)| line.contains("]["))
        || file.removed_lines().any(|(_, line)| line.contains("]: "));
    if !may_matter {
        return Vec::new();
    }
    let old = markdown::undefined_labels(file.old_text());
    let mut new = markdown::undefined_labels(file.new_text());
    new.retain(|(_, label)| old.iter().all(|(_, known)| known != label));
    let hit = |(line, label)| {
        Hit::at(&file.path, line, format!("No line defines [{label}], so this is not a link."))
            .about(label)
    };
    new.into_iter().map(hit).collect()
}

fn written(link: &Link) -> String {
    let hash = if link.fragment.is_empty() { "" } else { "#" };
    format!("({}{hash}{})", link.path, link.fragment)
}

/// The links in untouched lines to a heading that is gone.
fn links_to(change: &Change, file: &ChangedFile, slug: &str) -> Result<Vec<Hit>> {
    let mut found = mentions(change, &needle(file, slug))?;
    found.retain(|it| {
        let leads_here = |link: &Link| {
            link.fragment == slug
                && paths::join(paths::folder(&it.path), &link.path).as_ref() == Some(&file.path)
        };
        !change.file(&it.path).is_some_and(|file| file.adds(it.line))
            && markdown::links(it.text.trim()).iter().any(leads_here)
    });
    let message = format!("This change took the heading #{slug} out of {}.", file.path);
    Ok(found
        .iter()
        .map(|it| Hit::at(&it.path, it.line, &message).about(slug).see(&file.path, None))
        .collect())
}

struct Checker<'a> {
    change: &'a Change,
    namesakes: Namesakes<'a>,
    anchors: HashMap<String, Anchors>,
}

impl Checker<'_> {
    fn judge(&mut self, from: &str, link: &Link) -> Result<Option<Hit>> {
        let path = match link.path.strip_prefix('/') {
            Some(rooted) => paths::join("", rooted),
            None if link.path.is_empty() => Some(from.to_owned()),
            None => paths::join(paths::folder(from), &link.path),
        };
        // A link that leaves the repository is for the forge to answer, as in `../../issues`.
        let Some(path) = path else { return Ok(None) };
        let exists = self.change.has(&path)?;
        if link.form == Form::Spaced {
            let message =
                "A space keeps this from being a link: write %20, or put <> around the path.";
            return Ok(exists.then(|| Hit::at(from, link.line, message).about(&path)));
        }
        if exists {
            return self.judge_fragment(from, link, &path);
        }
        if !self.change.unstaged(&path) && self.may_be_served(from, link, &path)? {
            return Ok(None);
        }
        let message = format!("This links to {path}, which is not in the tree.");
        let hit = Hit::absent(self.change, from, link.line, &path, message);
        Ok(Some(match self.namesakes.of(&path)?[..] {
            [elsewhere] => hit.see(elsewhere, None),
            _ => hit,
        }))
    }

    fn judge_fragment(&mut self, from: &str, link: &Link, path: &str) -> Result<Option<Hit>> {
        if link.fragment.is_empty() || !markdown::is_markdown(path) {
            return Ok(None);
        }
        let message = format!("{path} has no heading #{}.", link.fragment);
        if !self.anchors.contains_key(path) {
            let Some(text) = self.change.text(path)? else { return Ok(None) };
            self.anchors.insert(path.to_owned(), markdown::anchors(&text));
        }
        let found = self.anchors[path].has(&link.fragment);
        Ok((!found).then(|| Hit::at(from, link.line, message).about(written(link))))
    }

    /// Whether a site generator or a build could make sense of a link that is not a path.
    fn may_be_served(&self, from: &str, link: &Link, path: &str) -> Result<bool> {
        let name = paths::name(from);
        let is_read_on_forge = paths::folder(from).is_empty()
            || (name.to_ascii_lowercase().starts_with("readme") && !from.contains("doc"));
        let is_route = matches!(paths::extension(path), "" | "html");
        if is_built(self.change, path)?
            || (link.path.starts_with('/') && (is_route || !is_read_on_forge))
        {
            return Ok(true);
        }
        if is_route {
            let is_page = self.change.has(&format!("{}.md", path.trim_end_matches(".html")))?;
            let is_word = !link.path.contains('/') && link.path.contains(char::is_lowercase);
            return Ok(!is_read_on_forge || is_page || is_word);
        }
        // A site serves each page from a folder of its own, and its assets from one place.
        let is_asset = link.form == Form::Html || !markdown::is_markdown(path);
        Ok(!is_read_on_forge
            && is_asset
            && (resolves(self.change, from, tail(&link.path))?
                || link.form == Form::Html && !self.namesakes.of(path)?.is_empty()))
    }
}
