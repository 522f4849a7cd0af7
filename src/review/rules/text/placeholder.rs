//! Translations whose placeholders are not those of the text that they translate.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::resources::{android, dotnet};
use crate::data::{self, Node};
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "placeholder",
    summary: "A translation whose placeholders differ from the original's",
    explanation: "Compares %s, %1$d, %@ and {0} in Android strings, .strings, .xcstrings, .resx and \
        XAML dictionaries with those of the first language. A placeholder too many, or of another \
        type, crashes the program in that language; one too few drops a value. Plurals and untranslated \
        strings are left alone. Give both texts the same placeholders.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

/// Each placeholder's position, with its type and how it is written.
type Placeholders<'a> = BTreeMap<usize, (char, &'a str)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Java,
    Apple,
    DotNet,
}

/// A key, the line of its translation, and what is wrong.
type Fault = (String, usize, String);

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in change.reviewable().filter(|it| !it.hunks.is_empty() && !paths::is_test(&it.path)) {
        let Some(style) = Style::of(&file.path) else { continue };
        if paths::extension(&file.path) == "xcstrings" {
            hits.extend(hit(
                &file.path,
                &file.path,
                in_catalog(file.new_text()),
                &in_catalog(file.old_text()),
            ));
        } else if let Some(original) = original_of(change, &file.path)? {
            hits.extend(compare(change, style, &original, &file.path)?);
        } else if file.removed_lines().any(|(_, line)| !style.placeholders(line).is_empty()) {
            for translation in translations_of(change, file)? {
                hits.extend(compare(change, style, &file.path, &translation)?);
            }
        }
    }
    Ok(hits)
}

/// The file in the first language, if this one is a translation.
fn original_of(change: &Change, path: &str) -> Result<Option<String>> {
    let (folder, name) = (paths::folder(path), paths::name(path));
    let beside = |other: &str| paths::child(paths::folder(folder), &format!("{other}/{name}"));
    let candidates = if android::is_translation(path) {
        vec![beside("values")]
    } else if paths::extension(folder) == "lproj" {
        vec![beside("Base.lproj"), beside("en.lproj")]
    } else if let Some((before, after)) =
        dotnet::language_of(path).and_then(|it| path.rsplit_once(&format!("{it}.")))
    {
        ["", "en.", "en-US."].map(|it| format!("{before}{it}{after}")).into()
    } else {
        Vec::new()
    };
    for candidate in candidates {
        if change.has(&candidate)? {
            return Ok((candidate != path).then_some(candidate));
        }
    }
    Ok(None)
}

/// Those that the change left as they were.
fn translations_of(change: &Change, original: &ChangedFile) -> Result<Vec<String>> {
    let (folder, name) = (paths::folder(&original.path), paths::name(&original.path));
    let (above, mut found) = (paths::folder(folder), Vec::new());
    let (beside, cousins) = (change.listing.folder(folder)?, change.listing.folder(above)?);
    let cousins = cousins.keys().map(|it| paths::child(above, &format!("{it}/{name}")));
    for path in beside.keys().map(|it| paths::child(folder, it)).chain(cousins) {
        if change.file(&path).is_none()
            && original_of(change, &path)?.as_ref() == Some(&original.path)
        {
            found.push(path);
        }
    }
    Ok(found)
}

fn compare(change: &Change, style: Style, original: &str, path: &str) -> Result<Option<Hit>> {
    let faults = |first: Option<String>, text: Option<String>| {
        let first = data::parse(original, &first?)?;
        let first: HashMap<&str, &Node> = first.entries().collect();
        let fault = |(key, node): (&str, &Node)| {
            // A translation may lag behind an original that gained a placeholder.
            let counts_loss =
                change.file(path).is_some_and(|it| it.adds(node.line) || it.adds(node.line + 1));
            let wanted = first.get(key).filter(|_| !key.is_empty())?.text()?;
            Some((key.to_owned(), node.line, style.difference(wanted, node.text()?, counts_loss)?))
        };
        Some(data::parse(path, &text?)?.entries().filter_map(fault).collect::<Vec<Fault>>())
    };
    let new = faults(change.text(original)?, change.text(path)?).unwrap_or_default();
    if new.is_empty() {
        return Ok(None);
    }
    let old = faults(change.old_text(original)?, change.old_text(path)?).unwrap_or_default();
    Ok(hit(path, original, new, &old))
}

/// A string catalog holds every language, under a key that is often the original itself.
fn in_catalog(text: &str) -> Vec<Fault> {
    fn value(localization: &Node) -> &Node {
        &localization["stringUnit"]["value"]
    }
    let Some(root) = data::parse("a.xcstrings", text) else { return Vec::new() };
    let (first, mut faults) = (root["sourceLanguage"].text().unwrap_or("en"), Vec::new());
    for (key, entry) in root["strings"].entries() {
        let languages = &entry["localizations"];
        let Some(wanted) = languages.get(first).map_or(Some(key), |it| value(it).text()) else {
            continue;
        };
        for (language, node) in languages.entries().map(|(name, it)| (name, value(it))) {
            let difference = node.text().and_then(|it| Style::Apple.difference(wanted, it, true));
            faults.extend(difference.map(|it| (format!("{key} ({language})"), node.line, it)));
        }
    }
    faults
}

/// One finding for all that is new in a file.
fn hit(path: &str, original: &str, mut new: Vec<Fault>, old: &[Fault]) -> Option<Hit> {
    let old: HashSet<&String> = old.iter().map(|(key, ..)| key).collect();
    new.retain(|(key, ..)| !old.contains(key));
    let ((key, line, difference), others) = new.split_first()?;
    let hit =
        Hit::at(path, *line, format!("The translation of \"{key}\" {difference}.")).about(key);
    Some(
        others.iter().fold(hit, |hit, (_, line, _)| hit.see(path, Some(*line))).see(original, None),
    )
}

impl Style {
    fn of(path: &str) -> Option<Self> {
        match paths::extension(path) {
            "xml" if paths::name(paths::folder(path)).starts_with("values") => Some(Self::Java),
            "strings" | "xcstrings" => Some(Self::Apple),
            "resx" | "xaml" | "axaml" => Some(Self::DotNet),
            _ => None,
        }
    }

    fn difference(self, original: &str, translation: &str, counts_loss: bool) -> Option<String> {
        // `%#@name@` stands for a plural, which has placeholders of its own.
        if translation.trim().is_empty() || original.contains("#@") || translation.contains("#@") {
            return None;
        }
        let (wanted, found) = (self.placeholders(original), self.placeholders(translation));
        for (position, (kind, written)) in &found {
            match wanted.get(position) {
                None => return Some(format!("has {written}, for which the original has no value")),
                // Java writes any value as text.
                Some((other, theirs)) if other != kind && (self, *kind) != (Self::Java, 's') => {
                    return Some(format!("has {written} where the original has {theirs}"));
                }
                Some(_) => {}
            }
        }
        let (_, (_, lost)) =
            wanted.iter().find(|(it, _)| counts_loss && !found.contains_key(it))?;
        Some(format!("lacks the original's {lost}"))
    }

    fn placeholders(self, text: &str) -> Placeholders<'_> {
        let opening = if self == Self::DotNet { '{' } else { '%' };
        let (mut found, mut unnumbered, mut rest) = (Placeholders::new(), 0, text);
        while let Some(at) = rest.find(opening) {
            let (whole, after) = (&rest[at..], &rest[at + 1..]);
            // A doubled sign stands for itself.
            rest = after.strip_prefix(opening).unwrap_or(after);
            let read = if self == Self::DotNet { braced(after) } else { printf(after) };
            if let Some((position, kind, length)) = read {
                unnumbered += usize::from(position.is_none());
                found.insert(position.unwrap_or(unnumbered), (kind, &whole[..=length]));
            }
        }
        found
    }
}

/// The position, type and length of what follows a brace, as in `0}` and `1:N2}`.
fn braced(text: &str) -> Option<(Option<usize>, char, usize)> {
    let (inside, _) = text.split_once('}')?;
    Some((Some(inside.split([':', ',']).next()?.trim_end().parse().ok()?), 's', inside.len() + 1))
}

/// The same for what follows a percent sign, as in `s`, `1$d` and `.2f`.
fn printf(text: &str) -> Option<(Option<usize>, char, usize)> {
    let numbered = text
        .find(|c: char| !c.is_ascii_digit() && c != '+')
        .and_then(|end| Some((text[..end].parse().ok()?, text[end..].strip_prefix('$')?)));
    let rest = numbered.map_or(text, |(_, rest)| rest.trim_start_matches(','));
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".+".contains(c));
    let rest = rest.trim_start_matches(['l', 'z']);
    let kind = match rest.chars().next()? {
        's' | 'S' => 's',
        'd' | 'i' | 'u' => 'd',
        kind @ ('f' | '@') => kind,
        _ => return None,
    };
    Some((numbered.map(|(position, _)| position), kind, text.len() - rest.len() + 1))
}
