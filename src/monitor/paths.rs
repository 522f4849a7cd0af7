//! Paths that the config names, and keeping this machine's paths out of what is written or sent.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::context::Context;
use crate::{files, secrets};

/// A path from the config: from the top of the work tree, from `~/`, or absolute.
pub fn configured(cx: &Context, named: &str) -> Result<PathBuf> {
    Ok(match named.strip_prefix("~/") {
        Some(rest) => files::home()?.join(rest),
        None => cx.repo.root().join(named),
    })
}

/// The name that people know the repository by.
pub fn project_name(cx: &Context) -> String {
    cx.repo.root().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Takes secrets and absolute paths out of text.
pub struct Scrubber {
    /// Folders, each with what stands for it.
    known: Vec<(String, &'static str)>,
}

impl Scrubber {
    pub fn new(cx: &Context) -> Self {
        let home = files::home().unwrap_or_default();
        Self::of([(cx.repo.root(), "."), (cx.repo.common_dir(), ".git"), (&home, "~")])
    }

    fn of(folders: [(&Path, &'static str); 3]) -> Self {
        let named = folders.map(|(folder, short)| (folder.display().to_string(), short));
        Self { known: named.into_iter().filter(|(folder, _)| folder.len() > 1).collect() }
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.value(field)),
            _ => {}
        }
    }

    pub fn text(&self, text: &str) -> String {
        let text = secrets::redact(text);
        let (mut clean, mut rest) = (String::new(), &*text);
        while let Some(slash) = rest.find('/') {
            clean.push_str(&rest[..slash]);
            rest = &rest[slash..];
            let starts_path = clean.ends_with("file://") || !clean.ends_with(is_in_path);
            let short = if starts_path { self.shorten(rest) } else { None };
            let (length, short) = short.unwrap_or((1, "/"));
            clean.push_str(short);
            rest = &rest[length..];
        }
        clean + rest
    }

    /// How much of the start of `path` to replace, and by what.
    fn shorten(&self, path: &str) -> Option<(usize, &'static str)> {
        let under = |folder: &str| {
            let rest = path.strip_prefix(folder);
            rest.is_some_and(|rest| rest.starts_with('/') || !rest.starts_with(is_in_path))
        };
        if let Some((folder, short)) = self.known.iter().find(|(folder, _)| under(folder)) {
            return Some((folder.len(), short));
        }
        // A route such as `/api/users` is no path of this machine.
        let path = path.split(|c| !is_in_path(c)).next()?.trim_end_matches('/');
        let top = path.split('/').nth(1).filter(|top| top.contains(char::is_alphanumeric))?;
        let folders = path.rfind('/').filter(|last| *last > 0)?;
        Path::new("/").join(top).exists().then_some((folders, "…"))
    }
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "/._-~+@…".contains(c)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn scrubber() -> Scrubber {
        Scrubber::of(
            [("/h/my shop", "."), ("/g", ".git"), ("/h", "~")].map(|(a, b)| (a.as_ref(), b)),
        )
    }

    #[test]
    fn paths_of_this_machine_go_and_other_slashes_stay() {
        for (text, expected) in [
            ("cannot read '/h/my shop/a/b.txt'", "cannot read './a/b.txt'"),
            ("in /h/my shop: see /h/x and /g/index", "in .: see ~/x and .git/index"),
            ("log=/usr/lib/x/y.log full", "log=…/y.log full"),
            ("file:///usr/lib/y", "file://…/y"),
            (
                "GET /help/me, a/usr/b, 1 / 2, http://h/usr/b",
                "GET /help/me, a/usr/b, 1 / 2, http://h/usr/b",
            ),
        ] {
            assert_eq!(scrubber().text(text), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_work_tree_is_never_named(before in "[ -~é]{0,9}", after in "[a-z/ é]{0,9}") {
            let clean = scrubber().text(&format!("{before} /h/my shop/{after}"));
            prop_assert!(!clean.contains("my shop"), "{clean}");
        }
    }
}
