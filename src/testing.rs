//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Settings that make a property test try the same cases on every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
