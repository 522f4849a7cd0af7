//! Values that are worked out when first asked for, and then kept.

use std::any::Any;
use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::Hash;
use std::panic::Location;
use std::sync::{Arc, Mutex, PoisonError};

type Value = Arc<dyn Any + Send + Sync>;

/// A value is known by its key and by the place in the code that asks for it, so whatever else it
/// depends on has to stay the same for as long as the memo lives.
pub struct Memo<K>(Mutex<HashMap<(usize, K), Value>>);

impl<K> Default for Memo<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq> Memo<K> {
    #[track_caller]
    pub fn get<T: Any + Send + Sync>(&self, key: K, make: impl FnOnce() -> T) -> Arc<T> {
        let Ok(value) = self.try_get(key, || Ok::<_, Infallible>(make()));
        value
    }

    /// An error is not kept. No lock is held during `make`, which may ask for other values.
    #[track_caller]
    pub fn try_get<T: Any + Send + Sync, E>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let key = (std::ptr::from_ref(Location::caller()).addr(), key);
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all().get(&key).and_then(|it| it.clone().downcast().ok()) {
            return Ok(known);
        }
        let value = Arc::new(make()?);
        all().insert(key, value.clone());
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_kept_for_its_key_and_its_place_but_an_error_is_not() {
        let memo = Memo::default();
        let here = |key, value: Result<u8, ()>| memo.try_get(key, || value).map(|it| *it);
        assert_eq!(here("a", Err(())), Err(()));
        assert_eq!([here("a", Ok(1)), here("a", Ok(2)), here("b", Ok(3))], [Ok(1), Ok(1), Ok(3)]);
        assert_eq!(*memo.get("a", || 4_u8), 4);
    }
}
