//! Links and anchors in Markdown that lead nowhere.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::references::markdown::{self, Anchors, Form, Link};
use super::references::{
    SameNamed, is_built, names_in_any_case, published, relink, resolves, tail, wiki,
};
use crate::finding::Severity;
use crate::fix::Fix;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "broken-link",
    summary: "A link or anchor in Markdown that leads nowhere",
    explanation: "Finds a new link to a file or heading that the tree lacks, a link that a move or a \
        reworded heading broke, and one that a space or an undefined label keeps from being a link. It \
        blocks when the file is on disk and only its `git add` was forgotten. An address on the default \
        branch of the project's own repository is checked like a path, but never blocks. A route of a \
        documentation site is checked where the page's other links show which folder it is served from. \
        Where [notes] is on, it finds [[wikilinks]] to a file that the change deleted or renamed. \
        Nothing is fetched.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Search(needles), Step::Check(check), Step::Check(wikilinks)],
};

fn documents(change: &Change) -> impl Iterator<Item = &ChangedFile> {
    change.reviewable().filter(|file| {
        let path = &file.path;
        paths::is_markdown(path)
            && !paths::is_test(path)
            && !path.to_ascii_lowercase().contains("template")
    })
}

/// How other files would link to the headings that this change took away.
fn needles(change: &Change) -> Vec<String> {
    let of = |file| lost_anchors(file).into_iter().flat_map(move |slug| spellings(file, &slug));
    documents(change).flat_map(of).collect()
}

fn spellings(file: &ChangedFile, slug: &str) -> Vec<String> {
    let name = paths::name(&file.path);
    let mut all = vec![format!("{name}#{slug}")];
    if !is_read_on_forge(&file.path) {
        let stem = name.split('.').next().unwrap_or(name);
        all.extend([format!("{stem}#{slug}"), format!("{stem}/#{slug}")]);
    }
    all
}

fn is_read_on_forge(path: &str) -> bool {
    paths::folder(path).is_empty()
        || (paths::name(path).to_ascii_lowercase().starts_with("readme") && !path.contains("doc"))
}

fn is_route(path: &str) -> bool {
    matches!(paths::extension(path), "" | "html")
}

/// The file that a link leads to, however it is written.
fn destination(change: &Change, from: &str, link: &Link) -> Result<Option<String>> {
    match link.form {
        Form::Address => published::own_file(change, &link.path),
        _ if is_route(&link.path) => published::page(change, from, &link.path),
        _ if link.path.starts_with('/') => Ok(paths::join("", &link.path)),
        _ => Ok(paths::join(paths::folder(from), &link.path)),
    }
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
        Checker { change, namesakes: SameNamed::new(change), anchors: HashMap::new() };
    let mut hits = Vec::new();
    for file in documents(change) {
        hits.extend(undefined_labels(file));
        let lost = lost_anchors(file);
        let lost_set: HashSet<&String> = lost.iter().collect();
        let old_text = Indexed::new(file.old_text());
        let old_folder = file.lost_path().map(paths::folder);
        let may_link = |(_, line): (usize, &str)| {
            ["](", "]:", "src=", "href="].iter().any(|it| line.contains(it))
        };
        if lost.is_empty() && old_folder.is_none() && !file.added_lines().any(may_link) {
            continue;
        }
        for link in markdown::links(file.new_text()) {
            let was_there = || old_text.contains(&written(&link));
            let is_new = file.adds(link.line) && (old_folder.is_some() || !was_there());
            let is_cut_off = link.path.is_empty() && lost_set.contains(&link.fragment);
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

fn wikilinks(change: &Change) -> Result<Vec<Hit>> {
    let hit = |wiki::CutOff { path, line, target, file }| {
        let fate = if file.new.is_some() {
            format!("renamed to {}", file.path)
        } else {
            "removed".to_owned()
        };
        let message = format!("[[{target}]] links to a file that this change {fate}.");
        Hit::at(&path, line, message).about(target)
    };
    Ok(wiki::cut_off(change)?.into_iter().map(hit).collect())
}

fn undefined_labels(file: &ChangedFile) -> Vec<Hit> {
    let may_matter = file.added_lines().any(|(_, line)| line.contains("]["))
        || file.removed_lines().any(|(_, line)| line.contains("]: "));
    if !may_matter {
        return Vec::new();
    }
    let old: HashSet<String> =
        markdown::undefined_labels(file.old_text(), "").into_iter().map(|it| it.1).collect();
    let mut new = markdown::undefined_labels(file.new_text(), file.old_text());
    new.retain(|(_, label)| !old.contains(label));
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
    let mut found = Vec::new();
    for spelling in spellings(file, slug) {
        for it in mentions(change, &spelling)? {
            if change.file(&it.path).is_some_and(|file| file.adds(it.line)) {
                continue;
            }
            for link in markdown::links(it.text.trim()).iter().filter(|it| it.fragment == slug) {
                if destination(change, &it.path, link)?.as_ref() == Some(&file.path) {
                    found.push(it);
                    break;
                }
            }
        }
    }
    let message = format!("This change took the heading #{slug} out of {}.", file.path);
    Ok(found
        .iter()
        .map(|it| Hit::at(&it.path, it.line, &message).about(slug).see(&file.path, None))
        .collect())
}

struct Checker<'a> {
    change: &'a Change,
    namesakes: SameNamed<'a>,
    anchors: HashMap<String, (Anchors, Indexed<'static>)>,
}

impl Checker<'_> {
    fn judge(&mut self, from: &str, link: &Link) -> Result<Option<Hit>> {
        if link.form == Form::Address {
            return self.judge_address(from, link);
        }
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
            return self.judge_route(from, link, &path);
        }
        let message = format!("This links to {path}, which is not in the tree.");
        let mut hit = Hit::absent(self.change, from, link.line, &path, message);
        let change = self.change;
        let loses_files = || Ok(change.files.iter().any(|it| it.lost_path().is_some()));
        if hit.fix.is_none() && *change.once("", loses_files)? {
            let text = change.shared_text(from)?.unwrap_or_default();
            let edits = || relink::edits(change, from, link.line, text.line(link.line));
            hit.fix = Fix::by_edits(
                "update the link",
                text.once_for(&link.line.to_string(), edits).to_vec(),
            );
        }
        Ok(Some(match self.namesakes.of(&path)?[..] {
            [elsewhere] => hit.see(elsewhere, None),
            _ => hit,
        }))
    }

    fn judge_address(&mut self, from: &str, link: &Link) -> Result<Option<Hit>> {
        let own = published::own_file(self.change, &link.path)?;
        let Some(path) = own.filter(|_| !paths::is_history(from)) else { return Ok(None) };
        if self.change.has(&path)? {
            return self.judge_fragment(from, link, &path);
        }
        let message = format!("This links to {path} in this repository, which is not in the tree.");
        Ok(Some(Hit::at(from, link.line, message).about(path)))
    }

    /// A link that is no path, though a site may make sense of it.
    fn judge_route(&mut self, from: &str, link: &Link, path: &str) -> Result<Option<Hit>> {
        let change = self.change;
        if !is_route(path) || is_built(change, path)? {
            return Ok(None);
        }
        let hit = |message: String| Ok(Some(Hit::at(from, link.line, message).about(&link.path)));
        if let Some(page) = published::page(change, from, &link.path)? {
            // A component may add headings of its own.
            let is_whole = *change.once(&page, || {
                let text = change.text(&page)?.unwrap_or_default();
                Ok(!text.split("\n<").skip(1).any(|it| it.starts_with(char::is_uppercase)))
            })?;
            return if is_whole { self.judge_fragment(from, link, &page) } else { Ok(None) };
        }
        if is_read_on_forge(from) {
            let is_rooted =
                link.path.starts_with('/') && paths::name(from).starts_with(char::is_uppercase);
            let beside = names_in_any_case(change, paths::folder(path), paths::name(path))?;
            return match beside.iter().find(|it| it.eq_ignore_ascii_case(paths::name(path))) {
                Some(name) => hit(format!("This links to {path}, but the name is spelt {name}.")),
                None if is_rooted => {
                    hit(format!("This links to {path}, which is not in the tree."))
                }
                None => Ok(None),
            };
        }
        let route = link.path.trim_end_matches('/').trim_end_matches(".html");
        let prefix = paths::folder(route);
        let served =
            change.once(&format!("{from}\0{prefix}"), || self.served_from(from, prefix))?;
        let Some(folder) = &*served else { return Ok(None) };
        let name = paths::name(route).to_lowercase();
        let pages = || {
            Ok(Indexed::of_lines(change.listing.folder(folder)?.keys().map(|it| it.to_lowercase())))
        };
        if change.once(folder, pages)?.lines_with(&name).next().is_some() {
            return Ok(None);
        }
        hit(format!("This links to {route}, but {folder} has no such page."))
    }

    /// The folder of the pages under a route, if the page's earlier links there all agree on it.
    fn served_from(&self, from: &str, prefix: &str) -> Result<Option<String>> {
        let earlier = self.change.file(from).map_or("", ChangedFile::old_text);
        let mut folders = BTreeSet::new();
        for link in
            markdown::links(earlier).iter().filter(|it| !prefix.is_empty() && is_route(&it.path))
        {
            if paths::folder(link.path.trim_end_matches('/')) == prefix {
                let page = published::page(self.change, from, &link.path)?;
                folders.insert(
                    page.map(|it| paths::folder(it.trim_end_matches("/index.md")).to_owned()),
                );
            }
        }
        Ok(folders.pop_first().flatten().filter(|_| folders.is_empty()))
    }

    fn judge_fragment(&mut self, from: &str, link: &Link, path: &str) -> Result<Option<Hit>> {
        if link.fragment.is_empty() || !paths::is_markdown(path) {
            return Ok(None);
        }
        let message = format!("{path} has no heading #{}.", link.fragment);
        if !self.anchors.contains_key(path) {
            let Some(text) = self.change.text(path)? else { return Ok(None) };
            self.anchors.insert(path.to_owned(), (markdown::anchors(&text), Indexed::new(text)));
        }
        let (anchors, text) = &self.anchors[path];
        let message = if anchors.has(&link.fragment) {
            let right = markdown::respelt(text, &link.fragment, is_read_on_forge(path));
            right.map(|it| format!("{message} It is spelt #{it}."))
        } else {
            Some(message)
        };
        Ok(message.map(|it| Hit::at(from, link.line, it).about(written(link))))
    }

    /// A site that is translated serves the English page where a translation is lacking.
    fn has_original(&self, path: &str) -> Result<bool> {
        for folder in paths::ancestors(path) {
            let is_language =
                paths::name(folder).split(['-', '_']).next().is_some_and(|it| it.len() == 2);
            let original = paths::child(paths::folder(folder), "en") + &path[folder.len()..];
            if is_language && self.change.has(&original)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a site generator or a build could make sense of a link that is not a path.
    fn may_be_served(&self, from: &str, link: &Link, path: &str) -> Result<bool> {
        let (is_read_on_forge, is_route) = (is_read_on_forge(from), is_route(path));
        if is_built(self.change, path)?
            || self.has_original(path)?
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
        let is_asset = link.form == Form::Html || !paths::is_markdown(path);
        Ok(!is_read_on_forge
            && is_asset
            && (resolves(self.change, from, tail(&link.path))?
                || link.form == Form::Html && !self.namesakes.of(path)?.is_empty()))
    }
}
