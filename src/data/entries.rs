//! The entries of a mapping, of which one can be found without a look at all the others.

use std::ops::Deref;
use std::sync::OnceLock;

/// No more entries than this are quicker to go through than to sort.
const FEW: usize = 24;

#[derive(Debug)]
pub struct Entries<T> {
    list: Vec<(String, T)>,
    /// Positions in `list`, by their keys in lower case.
    sorted: OnceLock<Box<[usize]>>,
}

impl<T> Entries<T> {
    /// In the order written.
    pub(super) fn in_any_case<'a>(&'a self, key: &str) -> impl Iterator<Item = (&'a str, &'a T)> {
        fn lower(key: &str) -> impl Iterator<Item = u8> {
            key.bytes().map(|it| it.to_ascii_lowercase())
        }
        let (list, is_few) = (&self.list, self.list.len() <= FEW);
        let sorted = self.sorted.get_or_init(|| {
            let mut all = (0..list.len()).filter(|_| !is_few).collect::<Vec<_>>();
            all.sort_by_cached_key(|at| list[*at].0.to_ascii_lowercase());
            all.into()
        });
        let first = sorted.partition_point(|at| lower(&list[*at].0).lt(lower(key)));
        let is_it = move |(name, _): &&(String, T)| name.eq_ignore_ascii_case(key);
        let looked_up = sorted[first..].iter().map(|at| &list[*at]).take_while(is_it);
        let scanned = list.iter().take(if is_few { FEW } else { 0 }).filter(is_it);
        scanned.chain(looked_up).map(|(name, value)| (name.as_str(), value))
    }
}

impl<T> Deref for Entries<T> {
    type Target = [(String, T)];

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl<T> From<Vec<(String, T)>> for Entries<T> {
    fn from(list: Vec<(String, T)>) -> Self {
        Self { list, sorted: OnceLock::new() }
    }
}

impl<T> From<Entries<T>> for Vec<(String, T)> {
    fn from(entries: Entries<T>) -> Self {
        entries.list
    }
}

impl<T> FromIterator<(String, T)> for Entries<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_keys_come_in_the_order_written_however_many_others_there_are() {
        for others in [0, 2 * FEW] {
            let keys = ["b", "Key", "z", "key", "keys", "Key"].map(str::to_owned).into_iter();
            let entries: Entries<usize> =
                keys.chain((0..others).map(|it| format!("k{it}"))).zip(0..).collect();
            let found = entries.in_any_case("KEY").collect::<Vec<_>>();
            assert_eq!(found, [("Key", &1), ("key", &3), ("Key", &5)]);
            assert_eq!(entries.in_any_case("ke").count(), 0);
        }
    }
}
