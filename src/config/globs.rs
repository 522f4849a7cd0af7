//! Lists of path patterns, compiled once when they are read.

use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use super::list::Patterns;

/// Patterns that match as in `.gitignore`: one with no slash at any depth, a folder with all in it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(try_from = "Patterns", into = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item: Into<String>>) -> Result<Self, String> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            let bare = pattern.trim_end_matches('/');
            let anchored = match bare.strip_prefix("./").or(bare.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None if bare.contains('/') => bare.to_owned(),
                None => format!("**/{bare}"),
            };
            for form in [format!("{anchored}/**"), anchored] {
                let glob = GlobBuilder::new(&form).literal_separator(true).build();
                set.add(glob.map_err(|it| format!("\"{pattern}\" is not a glob: {}", it.kind()))?);
            }
        }
        Ok(Self { set: set.build().map_err(|error| error.to_string())?, patterns })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// For a list that narrows something: with no patterns, every path is in.
    pub fn admits(&self, path: &str) -> bool {
        self.is_empty() || self.matches(path)
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }
}

impl TryFrom<Patterns> for Globs {
    type Error = String;

    fn try_from(Patterns(patterns): Patterns) -> Result<Self, String> {
        Self::new(patterns)
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.patterns
    }
}

impl schemars::JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Patterns::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_gitignore() {
        let matches = |pattern, path| Globs::new([pattern]).unwrap().matches(path);
        assert!(matches("*.rs", "src/deep/a.rs"));
        assert!(matches("docs/", "docs/a/b.md"));
        assert!(matches("src/**", "src/a/b.rs"));
        assert!(matches("**/*payment*", "payments.py"));
        assert!(!matches("src/*.rs", "src/deep/a.rs"));
        assert!(!matches("/a.txt", "sub/a.txt"));
    }
}
