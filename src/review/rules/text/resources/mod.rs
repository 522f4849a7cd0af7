//! Things that one file defines by name and others use: strings, images, views and versions.

pub mod android;
mod apple;
pub mod dotnet;
pub mod gradle;
mod laravel;

use crate::words::is_word_char;

/// One way to define and use such names.
pub struct Family {
    /// As in "the string".
    pub what: &'static str,
    /// Whether the text of the file at a path may define a name. The empty name stands for any.
    pub may_define: fn(&str, &str) -> bool,
    /// The names that a path and its text define. `None` if that cannot be told.
    pub keys: fn(&str, &str) -> Option<Vec<String>>,
    /// The name that a file defines by being there.
    pub of_path: fn(&str) -> Option<String>,
    /// Where most definitions are, from some folder above their use. It saves listing the tree.
    pub usual: &'static [&'static str],
    /// The extensions of the files that use names.
    pub users: &'static str,
    /// The names that a line uses.
    pub uses: fn(&str) -> Vec<String>,
    /// The name that a line of the file at a path translates. The first language has to have it.
    pub translates: fn(&str, &str) -> Option<String>,
    /// Words of which each use of a name holds one.
    pub needles: fn(&str) -> Vec<String>,
    /// Who defines a name that this line is the first to use.
    pub owner: fn(&str, &str) -> Owner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Project,
    /// A library may, unless it is nearly one of the project's own names.
    Unknown,
    /// A library does, or it needs no definition.
    Other,
}

const BASE: Family = Family {
    what: "resource",
    may_define: |_, _| false,
    keys: |_, _| None,
    of_path: |_| None,
    usual: &[],
    users: "",
    uses: |_| Vec::new(),
    translates: |_, _| None,
    needles: |name| vec![name.to_owned()],
    owner: |_, _| Owner::Project,
};

pub const FAMILIES: [Family; 9] = [
    android::RESOURCES,
    apple::STRINGS,
    dotnet::RESX,
    dotnet::XAML,
    dotnet::PACKAGES,
    gradle::CATALOG,
    gradle::MODULES,
    laravel::VIEWS,
    laravel::TRANSLATIONS,
];

/// The word that a text starts with, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_word_char(c)).unwrap_or(text.len()))
}

/// The plain strings that follow any of these openings, each with what follows it.
fn strings_after<'a>(
    line: &'a str,
    openings: &'a [&str],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let places = openings.iter().flat_map(|it| crate::words::places(line, it));
    places.filter(|(before, _)| !before.ends_with(['>', '$'])).filter_map(|(_, after)| {
        let rest = after.trim_start().trim_start_matches('@');
        let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
        let (text, after) = rest[1..].split_once(quote)?;
        let is_whole = after.trim_start().starts_with([',', ')']);
        (is_whole && !text.is_empty() && !text.contains(['$', '\\', '{'])).then_some((text, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_a_reader(
            text in "(R\\.|string|@|libs\\.|Resources\\.|\\{StaticResource |view\\(|__\\(|=>|\\.localized|[\"'()\\[\\]/.,\\\\ ]|é|a){0,30}",
        ) {
            for family in &FAMILIES {
                (family.keys)("lang/en/a.php", &text);
                for name in (family.uses)(&text) {
                    (family.needles)(&name);
                    (family.owner)(&name, &text);
                }
            }
        }
    }
}
