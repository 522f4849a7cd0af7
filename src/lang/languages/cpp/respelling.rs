//! Macros that stand for nothing, or for a keyword, and that the grammar takes for names.

use crate::lang::prelude::*;

pub fn without_macros(text: &str) -> Option<String> {
    let (mut respelt, mut start, mut continues) = (None::<String>, 0, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let is_directive = continues || code.starts_with('#');
        continues = is_directive && code.ends_with('\\');
        if let Some((part, instead)) =
            misread(code, line.starts_with(code)).filter(|_| !is_directive)
        {
            let at = start + line.find(part).unwrap_or_default();
            let padded = format!("{instead:0$}", part.len());
            respelt
                .get_or_insert_with(|| text.to_owned())
                .replace_range(at..at + part.len(), &padded);
        }
        start += line.len();
    }
    respelt
}

/// A part of a trimmed line, and what to read in its place.
fn misread(code: &str, is_at_margin: bool) -> Option<(&str, &'static str)> {
    let is_macro = |it: &str| {
        it.len() > 3
            && it.contains('_')
            && it.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    let is_export = |it: &str| {
        is_macro(it)
            && it
                .rsplit('_')
                .next()
                .is_some_and(|it| listed("API EXPORT INLINE INVOKABLE NODISCARD", it))
    };
    let mut parts = code.split_whitespace();
    let (first, second, third) = (parts.next()?, parts.next(), parts.next());
    let is_framework =
        |it: &str| it.starts_with("Q_") || it.starts_with("QML_") || it.contains("NAMESPACE");
    match (first, second) {
        ("signals:" | "Q_SIGNALS:", _) => Some((first, "public:")),
        ("public" | "protected" | "private", Some(slots @ ("slots:" | "Q_SLOTS:"))) => {
            Some((slots, ":"))
        }
        ("emit" | "Q_EMIT", Some(_)) => Some((first, "")),
        ("class" | "struct", Some(name)) if is_macro(name) => third
            .filter(|it| it.starts_with(char::is_alphabetic) && *it != "final")
            .map(|_| (name, "")),
        (_, None) if is_macro(first) && (is_at_margin || is_framework(first)) => Some((first, "")),
        (_, Some(_)) if is_export(first) => Some((first, "")),
        _ => None,
    }
}
