//! Random sequences of what people and machines do to a repository, checked after each step.
//!
//! `JARVIS_TEST_STEPS=2000 cargo test random_sequences` is the long form, and `JARVIS_TEST_SEED`
//! picks other sequences. What should happen is worked out from git alone: a file's name says
//! what is wrong with it.

mod world;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use self::world::{Flaw, World};

/// A repository's flaws pile up, so each sequence starts again after this many steps.
const LENGTH: u64 = 40;
const BRANCHES: [&str; 3] = ["main", "one", "two"];

#[derive(Clone, Copy, Debug)]
enum Step {
    Commit(Option<Flaw>),
    RemoveFlaws,
    Undo,
    Switch(&'static str),
    Merge { branch: &'static str, by_jarvis: bool },
    Push { as_tag: bool },
    ToggleConfigFault,
    ClockJump(i64),
    KillWorkerDuring(&'static str),
    Wait,
}

fn draw(random: &mut TestRng) -> Step {
    match random.random_range(0..24) {
        0..3 => Step::Commit(None),
        3..7 => Step::Commit(Some(
            [Flaw::Secret, Flaw::Marker, Flaw::Broken][random.random_range(0..3)],
        )),
        7..9 => Step::RemoveFlaws,
        9 => Step::Undo,
        10..13 => Step::Switch(BRANCHES[random.random_range(0..3)]),
        13..16 => {
            Step::Merge { branch: BRANCHES[random.random_range(1..3)], by_jarvis: random.random() }
        }
        16..19 => Step::Push { as_tag: random.random_ratio(1, 3) },
        19 => Step::ToggleConfigFault,
        20 => Step::ClockJump([-86_400, -600, 600, 40 * 86_400][random.random_range(0..4)]),
        21 => Step::KillWorkerDuring(["gate", "build", "restart"][random.random_range(0..3)]),
        _ => Step::Wait,
    }
}

fn take(world: &mut World, step: Step) {
    match step {
        Step::Commit(flaw) => world.commit(flaw),
        Step::RemoveFlaws => world.remove_flaws(),
        Step::Undo => world.undo(),
        Step::Switch(branch) => world.switch(branch),
        Step::Merge { branch, by_jarvis } => world.merge(branch, by_jarvis),
        Step::Push { as_tag } => world.push(as_tag),
        Step::ToggleConfigFault => world.toggle_config_fault(),
        Step::ClockJump(seconds) => world.jump(seconds),
        Step::KillWorkerDuring(step) => world.kill_worker_during(step),
        Step::Wait => world.wait(),
    }
    world.check();
}

/// Names the steps that led to a failed assertion.
struct Trail(u64, Vec<Step>);

impl Drop for Trail {
    #[expect(clippy::print_stderr, reason = "the test harness shows it beside the failure")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("JARVIS_TEST_SEED={} failed after {:#?}", self.0, self.1);
        }
    }
}

#[test]
fn random_sequences_keep_every_promise() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (steps, first): (u64, u64) =
        (setting("JARVIS_TEST_STEPS", 80), setting("JARVIS_TEST_SEED", 1));
    for seed in first..first + steps.div_ceil(LENGTH) {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let (mut world, mut trail) = (World::new(seed % 2 == 0), Trail(seed, Vec::new()));
        for step in std::iter::repeat_with(|| draw(&mut random))
            .zip(1..LENGTH)
            .map(|it| it.0)
            .chain([Step::Wait])
        {
            trail.1.push(step);
            take(&mut world, step);
        }
    }
}
