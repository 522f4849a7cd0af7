//! Many names, among which to find those that a few typing mistakes make of another.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// About as many looks at every name as the index costs.
const SCANS: usize = 24;
/// A longer name is left out of the index, and is always a candidate.
const LONGEST: usize = 64;

pub struct Vocabulary<T> {
    names: Vec<T>,
    mistakes: usize,
    scans: AtomicUsize,
    /// Two near names become the same when each loses no more letters than there are mistakes.
    by_remainder: OnceLock<HashMap<Option<u64>, Vec<usize>>>,
}

impl<T: AsRef<str> + Ord> Vocabulary<T> {
    /// A mistake is a letter too many, too few or wrong, or two that changed places.
    pub fn new(names: impl IntoIterator<Item = T>, mistakes: usize) -> Self {
        let mut names = Vec::from_iter(names);
        names.sort_unstable();
        names.dedup();
        Self { names, mistakes, scans: AtomicUsize::new(0), by_remainder: OnceLock::new() }
    }

    /// Every name that is near this one, whatever the case, among others that are not.
    pub fn candidates(&self, name: &str) -> Vec<&str> {
        if self.scans.fetch_add(1, Ordering::Relaxed) < SCANS || name.len() > LONGEST {
            return self.names.iter().map(T::as_ref).collect();
        }
        let index = self.by_remainder.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for (at, name) in self.names.iter().enumerate() {
                self.keys(name.as_ref()).for_each(|key| index.entry(key).or_default().push(at));
            }
            index
        });
        let groups = self.keys(name).chain([None]).filter_map(|key| index.get(&key));
        let mut found: Vec<usize> = groups.flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|at| self.names[at].as_ref()).collect()
    }

    fn keys(&self, name: &str) -> impl Iterator<Item = Option<u64>> + use<T> {
        let mut hashes = Vec::new();
        if name.len() <= LONGEST {
            remainders(name, 0, self.mistakes, &mut hashes);
        }
        let unindexed = hashes.is_empty().then_some(None);
        hashes.into_iter().map(Some).chain(unindexed)
    }
}

/// Adds a hash for each way to leave out at most `most` letters of what follows the hashed part.
fn remainders(rest: &str, mut hash: u64, most: usize, all: &mut Vec<u64>) {
    let mut letters = rest.chars();
    while let Some(letter) = letters.next() {
        if most > 0 {
            remainders(letters.as_str(), hash, most - 1, all);
        }
        hash = (hash ^ u64::from(letter.to_ascii_lowercase())).wrapping_mul(0x0100_0000_01B3);
    }
    all.push(hash);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, ..crate::testing::seeded() })]

        #[test]
        fn no_near_name_is_missed(
            names in prop::collection::vec("[abAé]{0,6}|a{62,67}", 2 * SCANS),
            mistakes in 1..=2_usize,
        ) {
            let vocabulary = Vocabulary::new(&names, mistakes);
            for name in &names {
                let candidates = vocabulary.candidates(name);
                for other in names.iter().filter(|it| !candidates.contains(&it.as_str())) {
                    prop_assert!(!other.eq_ignore_ascii_case(name));
                    prop_assert!(strsim::damerau_levenshtein(name, other) > mistakes);
                }
            }
        }
    }
}
