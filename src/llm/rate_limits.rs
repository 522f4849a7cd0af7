//! How much of its allowance an agent says that it has used.

use serde::{Deserialize, Serialize};

use crate::clock::Timestamp;

/// In the shape of the status line's `rate_limits`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RateLimits {
    pub five_hour: Option<Window>,
    pub seven_day: Option<Window>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// From 0 to 100.
    pub used_percentage: f64,
    pub resets_at: Timestamp,
}
