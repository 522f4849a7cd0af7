//! `.jarvis/baseline`: what the watch last saw of a work tree, as one line.

use std::fmt;

use anyhow::Result;

use crate::clock::Timestamp;
use crate::state::State;
use crate::watch_status::Fields;

pub const BASELINE: &str = "baseline";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    /// Changed lines of uncommitted work at the last review.
    pub lines: usize,
    /// Those of them on risk paths.
    pub risk: usize,
    pub head: String,
    /// Since when a review has been put off.
    pub deferred: Option<Timestamp>,
    /// How many checks there have been, for the warm-up.
    pub boot: u32,
    pub mirrored: bool,
    /// The content that was last reviewed.
    pub fingerprint: String,
    /// The files' sizes and times at the last check. While it holds, no file needs reading.
    pub stamp: String,
    /// The settings of the last check. Others make a check due at once.
    pub settings: String,
}

impl Baseline {
    /// A missing or damaged file reads as a fresh start, and the next write heals it.
    pub fn read(state: &State) -> Self {
        Self::parse(&state.read(BASELINE).ok().flatten().unwrap_or_default())
    }

    fn parse(line: &str) -> Self {
        let fields = Fields(line);
        let word = |key| Some(fields.get::<String>(key)).filter(|it| it != "0").unwrap_or_default();
        Self {
            lines: fields.get("lines"),
            risk: fields.get("risk"),
            head: word("head"),
            deferred: (fields.get::<u64>("deferred") != 0).then(|| Timestamp(fields.get("since"))),
            boot: fields.get("boot"),
            mirrored: fields.get::<u64>("mirrored") != 0,
            fingerprint: word("fingerprint"),
            stamp: word("stamp"),
            settings: word("settings"),
        }
    }

    pub fn write(&self, state: &State) -> Result<()> {
        state.write(BASELINE, &format!("{self}\n"))
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |text: &str| if text.is_empty() { "0" } else { text }.to_owned();
        let (deferred, mirrored) = (u8::from(self.deferred.is_some()), u8::from(self.mirrored));
        write!(f, "lines={} risk={} head={} ", self.lines, self.risk, word(&self.head))?;
        write!(f, "deferred={deferred} boot={} mirrored={mirrored} ", self.boot)?;
        write!(
            f,
            "fingerprint={} since={} ",
            word(&self.fingerprint),
            self.deferred.unwrap_or_default().0
        )?;
        write!(f, "stamp={} settings={}", word(&self.stamp), word(&self.settings))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_line_heals_into_one_that_reads_back(
            line in "((lines|head|deferred|since|boot|stamp|other)=(-?[0-9]{1,21}|\\PC{0,5})\\s){0,8}"
        ) {
            let baseline = Baseline::parse(&line);
            prop_assert_eq!(Baseline::parse(&baseline.to_string()), baseline);
        }
    }
}
