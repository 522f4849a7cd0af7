//! Filling the `@NAME@` gaps of the files in `hooks/`, `systemd/` and `launchd/`.

/// Fills every gap in one pass, so that a value is never taken for a gap.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('@') {
        let gap = |(name, value): &(&str, &'_ str)| {
            Some(((*value).to_owned(), after.strip_prefix(name)?.strip_prefix('@')?))
        };
        let (value, after) = values.iter().find_map(gap).unwrap_or(("@".to_owned(), after));
        filled.extend([before, &value]);
        rest = after;
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn values_arrive_untouched(one in "(@B@|@|.){0,6}", two in "(@A@|.){0,6}") {
            let filled = fill("\"$@\" @A@ @B@", &[("A", &one), ("B", &two)]);
            prop_assert_eq!(filled, format!("\"$@\" {one} {two}"));
        }
    }
}
