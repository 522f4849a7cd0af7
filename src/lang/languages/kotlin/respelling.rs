//! Sound Kotlin on which the grammar gives up, at times for the rest of the file.

/// Each with what to read in its place, which is as long.
const MISREAD: [(&str, &str); 3] =
    [("= []", "= 0 "), ("@Composable (", "            ("), ("$$\"", "  \"")];

pub fn readable(text: &str) -> Option<String> {
    let found = MISREAD.iter().filter(|(form, _)| text.contains(form));
    found.fold(None, |so_far: Option<String>, (form, instead)| {
        Some(so_far.as_deref().unwrap_or(text).replace(form, instead))
    })
}
