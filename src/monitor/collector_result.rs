//! One collector's share of the state, so that its failure spoils no other.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum CollectorResult<T> {
    Failed { error: String },
    Known(T),
}

impl<T> From<anyhow::Result<T>> for CollectorResult<T> {
    fn from(result: anyhow::Result<T>) -> Self {
        result.map_or_else(|error| Self::Failed { error: explain(&error) }, Self::Known)
    }
}

/// An error and its causes, on one line and without secrets.
pub fn explain(error: &anyhow::Error) -> String {
    crate::outcome::in_one_line(error).lines().collect::<Vec<_>>().join(" ")
}

impl<T> CollectorResult<T> {
    pub fn known(&self) -> Option<&T> {
        match self {
            Self::Known(value) => Some(value),
            Self::Failed { .. } => None,
        }
    }

    pub fn error(&self) -> Option<&str> {
        match self {
            Self::Known(_) => None,
            Self::Failed { error } => Some(error),
        }
    }
}
