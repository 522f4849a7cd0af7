//! What the rules of one review work out once, though each file or line asks for it.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::Change;
use crate::indexed::Indexed;

impl Change {
    /// A fact about a path or a name, worked out once for each place in the code that asks.
    #[track_caller]
    pub fn once<T: Any + Send + Sync>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.memo.try_get(key.to_owned(), make)
    }

    /// As [`Change::text`], for a file that many others depend on. It stays in memory.
    pub fn shared_text(&self, path: &str) -> Result<Option<Arc<Indexed<'static>>>> {
        let read = || Ok(self.text(path)?.map(|it| Arc::new(Indexed::new(it))));
        Ok((*self.once(path, read)?).clone())
    }

    /// The path to which this change renamed a file.
    pub fn renamed(&self, path: &str) -> Option<String> {
        let renames = self.files.iter().rev().filter(|it| it.new.is_some());
        let renames = renames.filter_map(|it| Some((it.lost_path()?.to_owned(), it.path.clone())));
        let all = self.memo.get(String::new(), || renames.collect::<HashMap<_, _>>());
        all.get(path).cloned()
    }
}
