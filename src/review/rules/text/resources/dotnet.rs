//! The entries of `.resx` files, named as in `Strings.Title`, and the keys of XAML's dictionaries.

use super::{BASE, Family, Owner, split_word};
use crate::data::Format;
use crate::paths;
use crate::words::{is_word_char, listed, places, words};

pub const RESX: Family = Family {
    may_define: may_define_entry,
    keys: entries,
    usual: &["Properties/Resources.resx"],
    users: "cs vb xaml axaml cshtml razor",
    uses: entry_uses,
    ..BASE
};

pub const XAML: Family = Family {
    may_define: |path, _| listed("xaml axaml", paths::extension(path)) && is_first_language(path),
    keys: |_, text| {
        Some(
            places(text, ":Key=\"")
                .filter_map(|(_, it)| Some(it.split_once('"')?.0.to_owned()))
                .collect(),
        )
    },
    usual: &["App.xaml"],
    users: "xaml axaml",
    uses: key_uses,
    owner: key_owner,
    ..BASE
};

/// The versions that NuGet keeps in one place. Their names have no case.
pub const PACKAGES: Family = Family {
    what: "package version",
    may_define: |path, name| {
        paths::name(path) == "Directory.Packages.props"
            || (!name.is_empty() && listed("props targets", paths::extension(path)))
    },
    keys: |_, text| {
        let elements = text.split("<PackageVersion ").skip(1);
        let has_list = |it: &String| it.contains(['$', '@']);
        let names: Vec<String> = elements
            .filter_map(included)
            .flat_map(|it| it.split(';'))
            .map(str::to_lowercase)
            .collect();
        (!names.iter().any(has_list)).then_some(names)
    },
    usual: &["Directory.Packages.props"],
    users: "csproj fsproj vbproj props targets",
    uses: |line| {
        let element = line.split_once("<PackageReference ").map(|(_, it)| it);
        let element = element.filter(|it| it.contains("/>") && !it.contains("Version"));
        Vec::from_iter(
            element
                .and_then(included)
                .filter(|it| !it.contains(['$', '@', ';']))
                .map(str::to_lowercase),
        )
    },
    needles: |_| vec!["PackageReference".to_owned()],
    ..BASE
};

fn included(element: &str) -> Option<&str> {
    Some(element.split_once("Include=\"")?.1.split_once('"')?.0)
}

/// How the classes that are made from `.resx` files usually end.
const CLASSES: [&str; 7] =
    ["Resources", "Resource", "Strings", "Messages", "Lang", "Localization", "SR"];
/// What such a class has besides its entries, and what a control's own `Resources` has.
const MEMBERS: &str = "ResourceManager Culture resx resources Designer MergedDictionaries ThemeDictionaries \
    Count Keys Values Source Length";

/// A translation has its language before the extension, so its stem is no name of a class.
fn class_of(path: &str) -> Option<&str> {
    let stem = paths::name(path).strip_suffix(".resx")?;
    (!stem.contains('.') && CLASSES.iter().any(|it| stem.ends_with(it))).then_some(stem)
}

fn may_define_entry(path: &str, name: &str) -> bool {
    let class = name.split('.').next().unwrap_or_default();
    class_of(path).is_some_and(|it| name.is_empty() || it == class)
}

fn entries(path: &str, text: &str) -> Option<Vec<String>> {
    let (class, root) = (class_of(path)?, Format::Xml.parse(text).ok()?);
    let keys = root.entries().filter(|(key, _)| !key.is_empty()).map(|(key, _)| {
        let lead = if key.starts_with(char::is_numeric) { "_" } else { "" };
        format!("{class}.{lead}{}", key.replace(|c| !is_word_char(c), "_"))
    });
    Some(keys.collect())
}

fn entry_uses(line: &str) -> Vec<String> {
    if words(line).next().is_some_and(|it| listed("using namespace Imports global", it)) {
        return Vec::new();
    }
    let uses = line.match_indices('.').filter_map(|(at, _)| {
        let class = line[..at].rsplit(|c| !is_word_char(c)).next()?;
        let before = &line[..at - class.len()];
        let (member, after) = split_word(&line[at + 1..]);
        // After any other dot it is a property or a namespace, and after `<` a part of an element's name.
        let is_class = CLASSES.iter().any(|it| class.ends_with(it))
            && (!before.ends_with(['.', '/', '<'])
                || before.ends_with("Properties.")
                || before.ends_with("My."));
        let is_quoted = || before.matches('"').count() % 2 == 1 && !before.contains('{');
        let is_entry =
            !member.is_empty() && !listed(MEMBERS, member) && !after.starts_with(['(', '<', '.']);
        (is_class && is_entry && !is_quoted()).then(|| format!("{class}.{member}"))
    });
    uses.collect()
}

/// The language that a dictionary is named after, as in `de.xaml` and `Strings.pt-BR.xaml`.
pub fn language_of(path: &str) -> Option<&str> {
    let tag = paths::name(path).rsplit('.').nth(1)?;
    let language = tag.split(['-', '_']).next()?;
    (language.len() == 2 && language.bytes().all(|it| it.is_ascii_lowercase())).then_some(tag)
}

fn is_first_language(path: &str) -> bool {
    language_of(path).is_none_or(|it| it.starts_with("en"))
}

fn key_uses(line: &str) -> Vec<String> {
    let openings = ["{StaticResource ", "{DynamicResource ", "{ThemeResource "];
    let keys = openings.iter().flat_map(|it| places(line, it)).filter_map(|(_, after)| {
        let key = after.split_once('}')?.0.trim().trim_start_matches("ResourceKey=");
        key.chars().all(|c| is_word_char(c) || ".-".contains(c)).then(|| key.to_owned())
    });
    keys.collect()
}

/// Themes bring brushes and styles by the hundred, but no words of the program's own.
fn key_owner(name: &str, line: &str) -> Owner {
    let is_text = |(before, _): (&str, &str)| {
        let attribute = before.rsplit_once("=\"{").and_then(|(it, _)| words(it).last());
        attribute
            .is_some_and(|it| listed("Text Content Header Title ToolTip Description Watermark", it))
    };
    if places(line, name).any(is_text) { Owner::Project } else { Owner::Unknown }
}
