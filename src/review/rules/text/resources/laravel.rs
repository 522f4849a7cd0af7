//! Laravel's views and translations, both named with dots.

use super::{BASE, Family, Owner, strings_after};
use crate::data::Cursor;
use crate::paths;
use crate::words::{is_word_char, listed};

pub const VIEWS: Family = Family {
    what: "view",
    of_path: |path| {
        let (_, inside) = path.split_once("resources/views/")?;
        let view =
            inside.strip_suffix(".blade.php").or_else(|| inside.rsplit_once('.').map(|it| it.0));
        Some(view?.replace('/', "."))
    },
    users: "php",
    uses: |line| {
        let views =
            strings_after(line, &["view(", "View::make(", "@include(", "@extends(", "@each("]);
        // `Route::view` takes an address first, and `package::name` is a package's view.
        let views = views.map(|(it, _)| it).filter(|it| is_dotted(it) && !line.contains("::view("));
        views.map(str::to_owned).collect()
    },
    ..BASE
};

pub const TRANSLATIONS: Family = Family {
    what: "translation",
    may_define: |path, name| {
        group_of(path).is_some_and(|it| name.is_empty() || name.split('.').next() == Some(it))
    },
    keys,
    users: "php",
    uses: |line| {
        let keys = strings_after(line, &["__(", "trans(", "trans_choice(", "@lang(", "Lang::get("]);
        keys.map(|(it, _)| it)
            .filter(|it| is_dotted(it) && it.contains('.'))
            .map(str::to_owned)
            .collect()
    },
    // The framework brings these groups itself.
    owner: |name, _| {
        let group = name.split('.').next().unwrap_or_default();
        if listed("validation pagination passwords", group) {
            Owner::Unknown
        } else {
            Owner::Project
        }
    },
    ..BASE
};

fn is_dotted(name: &str) -> bool {
    name.split('.')
        .all(|part| !part.is_empty() && part.chars().all(|c| is_word_char(c) || c == '-'))
}

fn group_of(path: &str) -> Option<&str> {
    let folder = paths::folder(path);
    paths::name(path)
        .strip_suffix(".php")
        .filter(|_| folder == "lang/en" || folder.ends_with("/lang/en"))
}

/// The keys of the array that the file returns, nested ones too.
fn keys(path: &str, text: &str) -> Option<Vec<String>> {
    let (mut at, mut keys) = (Cursor::new(text), Vec::new());
    // The key of each open bracket, and the key whose value is being read.
    let (mut open, mut current) = (Vec::<String>::new(), group_of(path)?.to_owned());
    while let Some(first) = at.rest.chars().next() {
        if at.take("//") || at.take("#") {
            at.take_while(|c| c != '\n');
        } else if at.take("/*") {
            at.through("*/", "a comment").ok()?;
        } else if matches!(first, '"' | '\'') || is_word_char(first) {
            let key =
                if is_word_char(first) { at.take_while(is_word_char) } else { at.quoted().ok()? };
            if listed("require include array_merge", key) && is_word_char(first) {
                return None;
            } else if at.rest.trim_start().starts_with("=>") {
                current = format!("{}.{key}", open.last()?);
                keys.push(current.clone());
            }
        } else if at.rest.starts_with("<<<") || at.rest.starts_with("...") {
            return None;
        } else {
            at.advance(first.len_utf8());
            match first {
                '[' | '(' => open.push(current.clone()),
                ']' | ')' => current = open.pop()?,
                _ => {}
            }
        }
    }
    Some(keys)
}
