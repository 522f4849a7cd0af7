//! A pattern of imports, and the paths that it stands for.

use crate::paths;

pub struct Alias {
    /// With at most one `*`.
    pattern: String,
    /// From the root of the repository, with a `*` for what the pattern's matched.
    targets: Vec<String>,
    /// False if the import may lead to a place that is not among the targets.
    pub is_sure: bool,
}

impl Alias {
    /// The targets are given as seen from `folder`.
    pub fn new<'a>(
        pattern: &str,
        folder: &str,
        targets: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let targets: Vec<_> = targets.into_iter().map(|it| paths::join(folder, it)).collect();
        Self {
            pattern: pattern.to_owned(),
            is_sure: !targets.is_empty() && targets.iter().all(Option::is_some),
            targets: targets.into_iter().flatten().collect(),
        }
    }

    /// A name that stands for a path, alone or before a slash, as bundlers have it.
    pub fn with_subpaths(name: &str, folder: &str, targets: &[&str]) -> [Self; 2] {
        let name = name.trim_end_matches('/');
        let below: Vec<String> = targets.iter().map(|it| format!("{it}/*")).collect();
        [
            Self::new(name, folder, targets.iter().copied()),
            Self::new(&format!("{name}/*"), folder, below.iter().map(String::as_str)),
        ]
    }

    pub fn doubted(self) -> Self {
        Self { is_sure: false, ..self }
    }

    /// `None` if the pattern does not match.
    pub fn apply(&self, module: &str) -> Option<Vec<String>> {
        let matched = match self.pattern.split_once('*') {
            Some((start, end)) => module.strip_prefix(start)?.strip_suffix(end)?,
            None => (module == self.pattern).then_some("")?,
        };
        let filled = self.targets.iter().map(|it| it.replace('*', matched));
        Some(filled.filter_map(|it| paths::join("", &it)).collect())
    }

    /// Of two patterns that match, the one with the longer fixed start wins.
    pub fn precision(&self) -> usize {
        self.pattern.find('*').unwrap_or(usize::MAX)
    }

    /// Whether the names of packages match too, as with `*` or `@*`.
    pub fn is_catch_all(&self) -> bool {
        self.precision() <= 1
    }

    /// The folders that hold whatever the alias leads to.
    pub fn homes(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().map(|it| paths::folder(it.split('*').next().unwrap_or(it)))
    }
}
