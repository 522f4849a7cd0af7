//! Android's resources, named as in `string/title`.

use super::{Family, Owner, split_word};
use crate::data::Lines;
use crate::data::xml::{self, Element};
use crate::paths;
use crate::words::{is_word_char, listed, places};

pub const RESOURCES: Family = Family {
    what: "resource",
    may_define,
    keys,
    of_path,
    usual: &["res/values/strings.xml"],
    users: "kt java xml",
    uses,
    translates,
    needles,
    owner,
};

const IN_FILES: &str = "drawable mipmap layout menu raw xml anim animator font navigation color";
const IN_VALUES: &str = "string plurals array dimen bool integer id";
/// How the names of the usual libraries and build plugins start.
const FOREIGN: &str = "abc_ mtrl_ m3_ material_ design_ exo_ common_google_ google_ gcm_ default_web_ \
    firebase_ fui_ com_ support_ androidx_ preference_ notification_template_ nav_default_ lb_ cast_ mr_ \
    appbar_scrolling_ bottom_sheet_behavior hide_bottom_view_ fab_transformation_ searchbar_scrolling_ \
    side_sheet_behavior status_bar_notification_ cardview_ media3_ aboutlibraries";

/// The kind of folder that a resource file is in, as in `values`, and its qualifiers.
fn folder_of(path: &str) -> Option<(&str, &str)> {
    let folder = paths::folder(path);
    let mut above = paths::folder(folder).split('/');
    let is_resource =
        above.any(|it| it == "res" || it == "composeResources" || it.starts_with("res-"));
    is_resource.then(|| paths::name(folder).split_once('-').unwrap_or((paths::name(folder), "")))
}

/// Whether a file holds the values for one language.
pub fn is_translation(path: &str) -> bool {
    folder_of(path).is_some_and(|(kind, qualifiers)| {
        let first = qualifiers.split(['-', '+']).next().unwrap_or_default();
        let is_language =
            (1..=3).contains(&first.len()) && first.bytes().all(|it| it.is_ascii_lowercase());
        kind == "values" && is_language && first != "car" && paths::extension(path) == "xml"
    })
}

fn may_define(path: &str, name: &str) -> bool {
    let holds_ids = name.is_empty() || name.starts_with("id/");
    // A string that only a translation has is dropped from the build.
    let is_xml = paths::extension(path) == "xml" && !is_translation(path);
    (is_xml && folder_of(path).is_some_and(|(kind, _)| kind == "values" || holds_ids))
        || (!name.is_empty() && paths::name(path).contains(".gradle"))
}

fn keys(path: &str, text: &str) -> Option<Vec<String>> {
    let Some((kind, _)) = folder_of(path) else {
        // `resValue("string", "title", …)`
        let generated = places(text, "resValue").filter_map(|(_, after)| {
            let mut strings = after.split(['"', '\'']).skip(1).step_by(2);
            Some(format!("{}/{}", strings.next()?, strings.next()?))
        });
        return Some(generated.collect());
    };
    if kind != "values" {
        return Some(places(text, "@+id/").map(|(_, it)| format!("id/{}", dotted(it))).collect());
    }
    let document = xml::document(text).ok()??;
    let key = |element: Element<'_>| {
        let tag = element.tag_name().name();
        let kind = element.attribute("type").unwrap_or(tag.rsplit('-').next()?);
        Some(format!("{kind}/{}", dotted(element.attribute("name")?))).filter(|_| is_kind(kind))
    };
    Some(xml::elements(document.root_element()).filter_map(key).collect())
}

fn of_path(path: &str) -> Option<String> {
    let (kind, _) = folder_of(path).filter(|(kind, _)| listed(IN_FILES, kind))?;
    Some(format!("{kind}/{}", paths::name(path).split('.').next()?))
}

fn is_kind(word: &str) -> bool {
    listed(IN_FILES, word) || listed(IN_VALUES, word)
}

/// The name that a text starts with, as code spells it.
fn dotted(text: &str) -> String {
    let name = text.split(|c| !is_word_char(c) && c != '.').next().unwrap_or_default();
    name.trim_end_matches('.').replace('.', "_")
}

fn uses(line: &str) -> Vec<String> {
    let in_code = places(line, "R.").chain(places(line, "Res.")).filter_map(|(before, after)| {
        let package = before.rsplit(|c| !is_word_char(c) && c != '.').next()?;
        let is_foreign =
            ["android", "com.google.", "com.android."].iter().any(|it| package.starts_with(it));
        let (kind, rest) = split_word(after);
        Some((kind, split_word(rest.strip_prefix('.').filter(|_| !is_foreign)?).0.to_owned()))
    });
    let in_xml = line.match_indices('@').filter_map(|(at, _)| {
        let (kind, rest) = split_word(&line[at + 1..]);
        // Only the editor's preview reads the `tools:` attributes.
        let is_value = line[..at].ends_with(['"', '>']) && !line[..at].contains("tools:");
        Some((kind, dotted(rest.strip_prefix('/').filter(|_| is_value)?)))
    });
    let all = in_code.chain(in_xml).filter(|(kind, name)| is_kind(kind) && !name.is_empty());
    all.map(|(kind, name)| format!("{kind}/{name}")).collect()
}

/// Lint stops a release over a translation of nothing.
fn translates(path: &str, line: &str) -> Option<String> {
    let name =
        line.trim_start().strip_prefix("<string name=\"").filter(|_| is_translation(path))?;
    Some(format!("string/{}", dotted(name))).filter(|_| !line.contains("ExtraTranslation"))
}

fn needles(name: &str) -> Vec<String> {
    match name.split_once('/') {
        Some((_, word)) if word.contains('_') => vec![word.to_owned()],
        _ => vec![name.to_owned(), name.replace('/', ".")],
    }
}

fn owner(name: &str, _line: &str) -> Owner {
    let (kind, word) = name.split_once('/').unwrap_or_default();
    // To find an id would take reading every layout.
    let is_other = kind == "id" || FOREIGN.split_whitespace().any(|it| word.starts_with(it));
    if is_other { Owner::Other } else { Owner::Project }
}

/// Something in well-formed XML that `aapt2` refuses.
pub struct Fault {
    pub line: usize,
    /// That of the resource.
    pub name: String,
    pub cause: &'static str,
}

pub fn faults(path: &str, text: &str) -> Vec<Fault> {
    // Compose Multiplatform has the same files, and needs no escapes.
    let is_values =
        folder_of(path).is_some_and(|it| it.0 == "values") && !path.contains("composeResources");
    let Some(Ok(Some(document))) = is_values.then(|| xml::document(text)) else {
        return Vec::new();
    };
    let (root, lines, mut faults) = (document.root_element(), Lines::of(text), Vec::new());
    for resource in root.children().filter(|_| root.has_tag_name("resources")) {
        let name = resource.attribute("name").unwrap_or_default();
        let mut note = |at: usize, cause| {
            faults.push(Fault { line: lines.at(at), name: name.to_owned(), cause });
        };
        let start = resource.range().start;
        if resource.is_text() && resource.text().is_some_and(|it| !it.trim().is_empty()) {
            let space = text[start..].len() - text[start..].trim_start().len();
            note(start + space, "there is text outside any resource");
        } else if name.contains(|c| !is_word_char(c) && !".-:$".contains(c)) {
            note(start, "a name takes only letters, digits and underscores");
        }
        let strings = match resource.tag_name().name() {
            "string" => vec![resource],
            "plurals" | "string-array" => xml::elements(resource).collect(),
            _ => Vec::new(),
        };
        for string in strings {
            if let Err(cause) = check_escapes(string, &mut false) {
                note(string.range().start, cause);
            }
        }
    }
    faults
}

/// Double quotes protect an apostrophe, but not past a tag of markup such as `<b>`.
fn check_escapes(element: Element<'_>, is_quoted: &mut bool) -> Result<(), &'static str> {
    for child in element.children() {
        if child.is_element() {
            let is_markup = child.tag_name().namespace().is_none();
            *is_quoted &= !is_markup;
            check_escapes(child, is_quoted)?;
            *is_quoted &= !is_markup;
        }
        let mut chars = child.text().filter(|_| child.is_text()).unwrap_or_default().chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' if chars.next() == Some('u')
                    && !chars.clone().take(4).all(|it| it.is_ascii_hexdigit()) =>
                {
                    return Err("\\u needs four hex digits");
                }
                '"' => *is_quoted = !*is_quoted,
                '\'' if !*is_quoted => return Err("an apostrophe needs a backslash before it"),
                _ => {}
            }
        }
    }
    Ok(())
}
