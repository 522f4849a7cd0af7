//! Crontab schedules. The `cron` crate reads the fields; days and clock changes are decided here.

use std::collections::BTreeSet;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};
use cron::TimeUnitSpec;
use serde::{Deserialize, Serialize};

use crate::clock::Timestamp;

const DAY: i64 = 86_400;
/// The longest wait for 29 February to fall on a given weekday.
const HORIZON_DAYS: usize = 41 * 366;

const WORDS: [(&str, &str); 7] = [
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
    ("@monthly", "0 0 1 * *"),
    ("@weekly", "0 0 * * 0"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@hourly", "0 * * * *"),
];
const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Schedule {
    text: String,
    minutes: BTreeSet<u32>,
    hours: BTreeSet<u32>,
    days: BTreeSet<u32>,
    months: BTreeSet<u32>,
    /// Sunday is 0.
    weekdays: BTreeSet<u32>,
    /// Neither day field starts with `*`, so a date needs to match only one of them.
    either_day: bool,
    fixed_time: bool,
}

impl Schedule {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it names times of day. Each then comes once a day, whatever the clocks do.
    pub fn has_fixed_time(&self) -> bool {
        self.fixed_time
    }

    /// The first run after `time`, in the local time zone.
    pub fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        let offset = |at| i64::from(Timestamp(at).local().offset().local_minus_utc());
        self.next_in_zone(time.0, &offset).map(Timestamp)
    }

    /// `offset` gives the zone's seconds east of UTC at an instant.
    fn next_in_zone(&self, after: i64, offset: &impl Fn(i64) -> i64) -> Option<i64> {
        // A change of the clocks can move a time by hours, so the search starts that much early.
        let earliest = after.checked_add(offset(after) - 3 * 3600)?;
        let dates = DateTime::from_timestamp(earliest, 0)?.date_naive().iter_days();
        dates.take(HORIZON_DAYS).filter(|date| self.runs_on(*date)).find_map(|date| {
            let midnight = date.and_time(NaiveTime::MIN).and_utc().timestamp();
            let walls = self.hours.iter().flat_map(|hour| {
                self.minutes
                    .iter()
                    .map(move |minute| midnight + i64::from(hour * 3600 + minute * 60))
            });
            let runs =
                walls.filter(|wall| *wall >= earliest).flat_map(|it| self.runs_at(it, offset));
            runs.filter(|run| *run > after).min()
        })
    }

    fn runs_on(&self, date: NaiveDate) -> bool {
        let day = self.days.contains(&date.day());
        let weekday = self.weekdays.contains(&date.weekday().num_days_from_sunday());
        self.months.contains(&date.month())
            && if self.either_day { day || weekday } else { day && weekday }
    }

    /// A fixed time runs at its first occurrence, or as soon as the clocks have jumped over it.
    fn runs_at(&self, wall: i64, offset: &impl Fn(i64) -> i64) -> BTreeSet<i64> {
        if !self.fixed_time {
            return instants(wall, offset);
        }
        let mut later = (wall..=wall + DAY).step_by(60);
        later.find_map(|wall| instants(wall, offset).pop_first()).into_iter().collect()
    }
}

/// When the wall clock reads `wall`: never in a skipped hour, and twice in a repeated one.
fn instants(wall: i64, offset: &impl Fn(i64) -> i64) -> BTreeSet<i64> {
    let candidates = [wall - DAY, wall + DAY].map(|near| wall - offset(near));
    candidates.into_iter().filter(|at| at + offset(*at) == wall).collect()
}

/// The values of one field, whose `names` count up from `lowest`.
fn field(
    text: &str,
    what: &str,
    lowest: u32,
    highest: u32,
    names: &str,
) -> Result<BTreeSet<u32>, String> {
    let invalid =
        || format!("\"{text}\" is not a valid {what} field, which takes {lowest} to {highest}");
    let number = |word: &str| {
        let by_name = || {
            let mut names = (lowest..).zip(names.split(' '));
            names.find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(at, _)| at)
        };
        word.parse()
            .ok()
            .or_else(by_name)
            .filter(|it| (lowest..=highest).contains(it))
            .ok_or_else(invalid)
    };
    let mut parts = Vec::new();
    for part in text.to_lowercase().split(',') {
        let (range, step) =
            part.split_once('/').map_or((part, None), |(it, step)| (it, Some(step)));
        let (first, last) = match range.split_once('-') {
            _ if range == "*" => (lowest, highest),
            // Sunday ends a range as 7, so that `fri-sun` is one.
            Some((first, last))
                if names == WEEKDAYS && number(last)? == 0 && number(first)? > 0 =>
            {
                (number(first)?, highest)
            }
            Some((first, last)) => (number(first)?, number(last)?),
            None if step.is_some() => (number(range)?, highest),
            None => (number(range)?, number(range)?),
        };
        let step: u32 = step.unwrap_or("1").parse().map_err(|_| invalid())?;
        if step > highest + 1 {
            return Err(format!("the step in \"{text}\" is longer than the {what} field's range"));
        }
        parts.push(if step > highest {
            first.to_string()
        } else {
            format!("{first}-{last}/{step}")
        });
    }
    // The crate numbers weekdays its own way, so every field goes through its minutes, 0 to 59.
    let read = cron::Schedule::from_str(&format!("0 {} * * * *", parts.join(",")));
    Ok(read.map_err(|_| invalid())?.minutes().iter().collect())
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let word = WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        let fields: Vec<&str> =
            word.map_or(text, |(_, fields)| fields).split_whitespace().collect();
        let [minute, hour, day, month, weekday] = fields[..] else {
            return Err(format!(
                "\"{text}\" is not a schedule; write five fields (minute, hour, day of month, \
                 month, weekday) or one of {}",
                WORDS.map(|(word, _)| word).join(", ")
            ));
        };
        let schedule = Self {
            text: text.trim().to_owned(),
            minutes: field(minute, "minute", 0, 59, "")?,
            hours: field(hour, "hour", 0, 23, "")?,
            days: field(day, "day of month", 1, 31, "")?,
            months: field(month, "month", 1, 12, MONTHS)?,
            weekdays: field(weekday, "weekday", 0, 7, WEEKDAYS)?.iter().map(|it| it % 7).collect(),
            either_day: !day.starts_with('*') && !weekday.starts_with('*'),
            fixed_time: !minute.starts_with('*') && !hour.starts_with('*'),
        };
        let mut dates = NaiveDate::default().iter_days().take(HORIZON_DAYS);
        if dates.any(|date| schedule.runs_on(date)) {
            Ok(schedule)
        } else {
            Err(format!("the schedule \"{text}\" never runs: that month has no such day"))
        }
    }
}

impl TryFrom<String> for Schedule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Schedule> for String {
    fn from(schedule: Schedule) -> Self {
        schedule.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> i64 {
        DateTime::parse_from_str(&format!("2026-{time}"), "%Y-%m-%d %H:%M %#z").unwrap().timestamp()
    }

    fn new_york(time: i64) -> i64 {
        if (1_772_953_200..1_793_512_800).contains(&time) { -4 * 3600 } else { -5 * 3600 }
    }

    #[track_caller]
    fn check(schedule: &str, times: &[&str]) {
        let schedule: Schedule = schedule.parse().unwrap();
        for pair in times.windows(2) {
            assert_eq!(
                schedule.next_in_zone(at(pair[0]), &new_york),
                Some(at(pair[1])),
                "{pair:?}"
            );
        }
    }

    #[test]
    fn weekdays_are_numbered_as_in_crontab() {
        for weekdays in ["0 9 * * 1-5", "0 9 * * Mon-FRI", "0 9 * * monday-5"] {
            check(weekdays, &["01-01 10:00 -05", "01-02 09:00 -05", "01-05 09:00 -05"]);
        }
        for sunday in ["0 0 * * 0", "0 0 * * 7", "0 0 * jan sun", "@weekly"] {
            check(sunday, &["01-01 10:00 -05", "01-04 00:00 -05", "01-11 00:00 -05"]);
        }
        check("0 0 * * sat-sun", &["01-03 00:00 -05", "01-04 00:00 -05", "01-10 00:00 -05"]);
    }

    #[test]
    fn a_day_of_the_month_or_a_weekday_will_do_unless_one_is_starred() {
        check("0 0 13 * fri", &["01-09 00:00 -05", "01-13 00:00 -05", "01-16 00:00 -05"]);
        check("0 0 */2 * fri", &["01-01 00:00 -05", "01-09 00:00 -05", "01-23 00:00 -05"]);
    }

    #[test]
    fn a_daily_job_runs_once_on_the_days_the_clocks_change() {
        check("30 2 * * *", &["03-07 02:30 -05", "03-08 03:00 -04", "03-09 02:30 -04"]);
        check("30 1 * * *", &["10-31 01:30 -04", "11-01 01:30 -04", "11-02 01:30 -05"]);
        check("30 1 * * *", &["11-01 01:10 -05", "11-02 01:30 -05"]);
    }

    #[test]
    fn a_frequent_job_keeps_its_rhythm_through_the_repeated_hour() {
        let times = ["11-01 01:30 -04", "11-01 01:00 -05", "11-01 01:30 -05", "11-01 02:00 -05"];
        check("*/30 * * * *", &times);
        check("*/60 * * * *", &["03-08 01:00 -05", "03-08 03:00 -04", "03-08 04:00 -04"]);
    }

    #[test]
    fn what_crontab_would_misread_or_never_run_is_refused() {
        for (text, cause) in [
            ("@reboot", "five fields"),
            ("0 0 9 * * *", "five fields"),
            ("60 * * * *", "minute field"),
            ("*/0 * * * *", "minute field"),
            ("*/90 * * * *", "step"),
            ("0 17-9 * * *", "hour field"),
            ("0 0 * * 8", "weekday field"),
            ("0 0 30 2 *", "never runs"),
        ] {
            assert!(text.parse::<Schedule>().unwrap_err().contains(cause), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn whatever_parses_has_a_later_run(
            text in r"((\*|[0-9]|[1-3]-[3-7]|sun|é)(/[0-9]{1,2})?(,[1-7])? ){5}",
            time in 1_767_225_600_i64..1_798_761_600,
        ) {
            if let Ok(schedule) = text.parse::<Schedule>() {
                let next = schedule.next_in_zone(time, &new_york).unwrap();
                assert!(next > time && next % 60 == 0);
                assert_eq!(schedule.next_in_zone(next - 1, &new_york), Some(next));
            }
        }
    }
}
