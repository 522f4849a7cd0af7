//! Telling a typing mistake from a library's name that happens to look like one of the file's own.

/// Whether `name`, which is one edit away from `known`, differs from it as only a slip would.
/// Libraries are full of names that differ in a capital, in the last letter or by a plural.
pub fn is_slip(name: &str, known: &str) -> bool {
    let shape = |it: &str| it.replace(char::is_lowercase, "");
    let stem = |it: &str| it.replace(['s', 'd'], "");
    let is_inflected = name.len() != known.len() && stem(name) == stem(known);
    // As `set_xalign` and `set_yalign` do.
    let initials =
        |it: &str| it.split('_').filter_map(|word| word.chars().next()).collect::<String>();
    let sorted = |it: &str| {
        let mut letters: Vec<char> = it.chars().collect();
        letters.sort_unstable();
        letters
    };
    let starts_other_word = name.len() == known.len()
        && initials(name) != initials(known)
        && sorted(name) != sorted(known);
    known.len() > 7
        && !starts_other_word
        && known.contains(char::is_lowercase)
        && shape(name) == shape(known)
        && name.chars().last() == known.chars().last()
        && name.replace("get", "set") != known.replace("get", "set")
        && !is_inflected
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn a_variant_is_no_slip() {
        assert!(is_slip("loadmIage", "loadImage") && is_slip("recieve_all", "receive_all"));
        for (name, known) in [
            ("translationY", "translationX"),
            ("setBaseURL", "setBaseUrl"),
            ("getItemsCount", "getItemCount"),
            ("set_yalign", "set_xalign"),
            ("widget_set_name", "widget_get_name"),
        ] {
            assert!(!is_slip(name, known), "{name}");
        }
    }
}
