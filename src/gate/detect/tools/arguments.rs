//! What a project passes to a tool, sorted into what an entry keeps and what it does not.

use super::super::top::{Layout, is_within};
use super::commands::Use;
use super::patterns;
use crate::config::review::presets::Preset;
use crate::paths;
use crate::words::listed;

/// Options that say how a tool reports, caches, exits or fixes, which its preset settles.
const SETTLED: &str = "-- -c -d -l -q -w -b -D -u --all --all-targets --workspace --build --cache \
    --cache-location --check --check-only --color --diff --exit-non-zero-on-fix --fix --format \
    --exit-non-zero-on-format --force-exclude --files-ignore-unknown --ignore-unknown --log-level \
    --list-different --locked --max-warnings --no-error-on-unmatched-pattern --noEmit --ext --parser \
    --no-errors-on-unmatched --no-warn-ignored --output-format --pretty --quiet --show-fixes --staged \
    --timeout --verbose -v --write --write-changes --apply --filter-files --deny";

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// For the entry's `args`.
    pub options: Vec<String>,
    /// The files and folders that it names, from the top of the repository.
    pub targets: Vec<String>,
    /// Those and its patterns, as globs.
    pub globs: Vec<String>,
    pub dropped: Vec<String>,
}

impl Arguments {
    pub fn of(layout: &Layout<'_>, preset: &Preset, used: &Use) -> Self {
        let (mut sorted, mut words) = (Self::default(), used.words.iter());
        let kept = &preset.detect.options;
        while let Some(word) = words.next() {
            let option = word.split('=').next().unwrap_or_default();
            if listed(kept, &format!("{option}=")) {
                let value = (option == word).then(|| words.next()).flatten();
                sorted.options.extend([word].into_iter().chain(value).cloned());
            } else if listed(kept, option) {
                sorted.options.push(word.clone());
            } else if word.starts_with('-') {
                sorted.dropped.extend((!listed(SETTLED, option)).then(|| option.to_owned()));
            } else if word.contains('*') {
                let globs = patterns::from_glob(word, &used.dir);
                sorted.globs.extend(globs.unwrap_or_else(|| vec!["*".to_owned()]));
            } else if let Some(path) = paths::join(&used.dir, word)
                && layout.files().iter().any(|file| is_within(file, &path))
            {
                sorted.globs.push(format!("/{path}"));
                sorted.targets.push(path);
            }
        }
        sorted
    }

    /// For an entry in `home`, where the command started in `start`. A path would lead elsewhere.
    pub fn seen_from(&self, home: &str, start: &str) -> Self {
        let mut moved = self.clone();
        if home != start {
            let inside = paths::child(home.strip_prefix(start).unwrap_or(home), "");
            let inside = inside.trim_start_matches('/');
            moved.options.iter_mut().for_each(|word| *word = word.replacen(inside, "", 1));
        }
        moved
    }
}
