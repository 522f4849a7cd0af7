//! The time, and lengths of time as people type them.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Local};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

/// As seconds this is the year 5138, so a larger time is in milliseconds.
const MILLISECONDS_FROM: i64 = 100_000_000_000;

/// Seconds since the Unix epoch.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Timestamp(pub i64);

/// The current time, or `JARVIS_NOW` when that is set.
pub fn now() -> Timestamp {
    let pinned = std::env::var("JARVIS_NOW").ok().and_then(|value| value.trim().parse().ok());
    pinned.map_or_else(|| Timestamp::from(SystemTime::now()), Timestamp)
}

/// How long a command took.
pub fn elapsed(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        1..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}

impl Timestamp {
    /// Epoch seconds, epoch milliseconds or RFC 3339.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(time) = DateTime::parse_from_rfc3339(text.trim()) {
            return Some(Self(time.timestamp()));
        }
        let whole: i64 = text.trim().split('.').next()?.parse().ok()?;
        Some(Self(if whole >= MILLISECONDS_FROM { whole / 1000 } else { whole }))
    }

    /// Like [`Timestamp::parse`], from a number or a string.
    pub fn from_json(value: &Value) -> Option<Self> {
        value.as_str().map_or_else(|| Self::parse(&value.to_string()), Self::parse)
    }

    pub fn ago(self) -> String {
        format!("{} ago", (now() - self).roughly())
    }

    pub fn local(self) -> DateTime<Local> {
        DateTime::from_timestamp(self.0, 0).unwrap_or_default().with_timezone(&Local)
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().cast_signed()))
    }
}

impl Add<Span> for Timestamp {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add_unsigned(span.0))
    }
}

impl Sub<Span> for Timestamp {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub_unsigned(span.0))
    }
}

/// The time since `earlier`, which is zero if the clock has been set back past it.
impl Sub for Timestamp {
    type Output = Span;

    fn sub(self, earlier: Self) -> Span {
        Span(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

/// A length of time, written `90s`, `4m`, `1h30m` or `2d`. A bare number is minutes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(u64);

impl Span {
    pub const fn seconds(count: u64) -> Self {
        Self(count)
    }

    pub const fn minutes(count: u64) -> Self {
        Self(count.saturating_mul(60))
    }

    pub const fn hours(count: u64) -> Self {
        Self(count.saturating_mul(3600))
    }

    pub const fn as_secs(self) -> u64 {
        self.0
    }

    /// The largest unit alone, for ages and countdowns: `3m`, not `3m12s`.
    pub fn roughly(self) -> String {
        let (letter, size) =
            UNITS.into_iter().find(|(_, size)| self.0 >= *size).unwrap_or(('s', 1));
        format!("{}{letter}", self.0 / size)
    }
}

const UNITS: [(char, u64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// Ten years. Anything longer is a typing mistake, and would overflow a deadline.
const LONGEST: f64 = 315_360_000.0;

impl From<Span> for Duration {
    fn from(span: Span) -> Self {
        Self::from_secs(span.0)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("\"{text}\" is not a duration; write it like 90s, 4m or 1h");
        let compact: String = text.split_whitespace().collect::<String>().to_lowercase();
        let mut total = 0.0;
        let parts: Vec<&str> = compact.split_inclusive(|c: char| c.is_ascii_alphabetic()).collect();
        for part in &parts {
            let unit = UNITS.into_iter().find(|(letter, _)| part.ends_with(*letter));
            let (number, size) = match unit {
                Some((_, size)) => (&part[..part.len() - 1], size),
                None if parts.len() == 1 => (*part, 60),
                None => return Err(invalid()),
            };
            if !number.chars().all(|c| c.is_ascii_digit() || c == '.') {
                return Err(invalid());
            }
            let number: f64 = number.parse().map_err(|_| invalid())?;
            total += number * Duration::from_secs(size).as_secs_f64();
        }
        if parts.is_empty() || total > LONGEST {
            return Err(invalid());
        }
        Ok(Self(Duration::from_secs_f64(total.round()).as_secs()))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 120 && self.0 != 60 {
            return write!(f, "{}s", self.0);
        }
        let mut left = self.0;
        for (letter, size) in UNITS {
            if left >= size {
                write!(f, "{}{letter}", left / size)?;
                left %= size;
            }
        }
        Ok(())
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Written;

        impl de::Visitor<'_> for Written {
            type Value = Span;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a duration such as \"90s\", \"4m\" or \"1h\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Span, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_i64<E: de::Error>(self, minutes: i64) -> Result<Span, E> {
                self.visit_str(&minutes.to_string())
            }

            fn visit_u64<E: de::Error>(self, minutes: u64) -> Result<Span, E> {
                self.visit_str(&minutes.to_string())
            }

            fn visit_f64<E: de::Error>(self, minutes: f64) -> Result<Span, E> {
                self.visit_str(&minutes.to_string())
            }
        }

        deserializer.deserialize_any(Written)
    }
}

impl schemars::JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "A duration such as \"90s\", \"4m\" or \"1h\". A bare number is minutes.",
            "type": ["string", "number"],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_reads_the_same_however_it_is_written() {
        let written = serde_json::json!([
            1_800_000_000,
            1_800_000_000.5,
            "1800000000",
            1_800_000_000_000_i64,
            "2027-01-15T09:00:00+01:00"
        ]);
        for time in written.as_array().unwrap() {
            assert_eq!(Timestamp::from_json(time), Some(Timestamp(1_800_000_000)), "{time}");
        }
        assert_eq!(Timestamp::from_json(&Value::Null), None);
    }

    #[test]
    fn an_elapsed_time_is_more_exact_the_shorter_it_is() {
        assert_eq!(
            [40, 1_240, 65_000].map(|ms| elapsed(Duration::from_millis(ms))),
            ["40ms", "1.2s", "1m05s"]
        );
    }

    #[test]
    fn durations_read_as_people_type_them() {
        for (text, seconds) in
            [("90s", 90), ("4m", 240), ("1h", 3600), ("7", 420), ("1h 30M", 5400), ("1.5h", 5400)]
        {
            assert_eq!(text.parse(), Ok(Span(seconds)), "{text}");
        }
        for text in ["", "m", "-4m", "4x", "1h30", "5ms", "1e9s", "99999999999999999999h"] {
            assert!(text.parse::<Span>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_clock_set_back_gives_no_negative_age() {
        assert_eq!(Timestamp(5) - Timestamp(9), Span(0));
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_printed_duration_reads_back(seconds in 0_u64..300_000_000) {
            assert_eq!(Span(seconds).to_string().parse(), Ok(Span(seconds)));
        }
    }
}
