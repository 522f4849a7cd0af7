//! The keys of `.strings`, `.stringsdict` and `.xcstrings` files.

use super::{BASE, Family, Owner, strings_after};
use crate::data::{Format, Node};
use crate::paths;
use crate::words::places;

pub const STRINGS: Family = Family {
    what: "translation",
    may_define,
    keys,
    usual: &["en.lproj/Localizable.strings", "Localizable.xcstrings"],
    users: "swift m mm",
    uses,
    owner,
    ..BASE
};

const LOOKUPS: [&str; 8] = [
    "NSLocalizedString(",
    "localizedString(",
    "LocalizedString(",
    "LocalizedStringKey(",
    "LocalizedStringResource(",
    "localized:",
    "localizedString(forKey:",
    "Text(",
];

/// Other languages follow the first, and may lag behind it.
fn may_define(path: &str, _name: &str) -> bool {
    let is_first =
        matches!(paths::name(paths::folder(path)), "en.lproj" | "Base.lproj" | "English.lproj");
    match paths::extension(path) {
        "strings" | "stringsdict" => is_first && paths::name(path) != "InfoPlist.strings",
        extension => extension == "xcstrings",
    }
}

fn keys(path: &str, text: &str) -> Option<Vec<String>> {
    let root = Format::of_edit(path, "", text)?.parse(text).ok()?;
    let table: &Node = match paths::extension(path) {
        "xcstrings" => &root["strings"],
        _ if text.starts_with('<') => root.children().next()?,
        _ => &root,
    };
    let keys = table.entries().map(|(key, _)| key).filter(|key| is_identifier(key));
    Some(keys.map(str::to_owned).collect())
}

/// A key that is missing is shown as it is, which does no harm if it is the English text.
fn is_identifier(key: &str) -> bool {
    let inside = key.trim_matches(['.', '_']);
    let has_hump = inside
        .as_bytes()
        .windows(2)
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    key.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        && key.starts_with(char::is_alphabetic)
        && key.len() >= 6
        && (has_hump || inside.contains(['.', '_']))
}

fn uses(line: &str) -> Vec<String> {
    let suffixed =
        places(line, "\".localized").filter_map(|(before, _)| Some(before.rsplit_once('"')?.1));
    let called = strings_after(line, &LOOKUPS).filter(|(_, after)| {
        let has_default = ["value: \"", "defaultValue:"].iter().any(|it| after.contains(it));
        // The arguments may go on below.
        after.contains(')') && (!has_default || after.contains("value: \"\""))
    });
    called
        .map(|(key, _)| key)
        .chain(suffixed)
        .filter(|it| is_identifier(it))
        .map(str::to_owned)
        .collect()
}

/// `Text` also shows plain words, such as the name of a product or a site.
fn owner(name: &str, line: &str) -> Owner {
    if line.contains("ocalized") || name.contains('_') { Owner::Project } else { Owner::Unknown }
}
