//! Web addresses that were mangled in typing or pasting.

use std::collections::HashSet;

use super::references::markdown;
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "malformed-url",
    summary: "A web address that cannot work as written",
    explanation: "Finds a new address with a misspelt or doubled scheme, the wrong slashes or an empty \
        part in its host, and a Markdown link whose brackets are the wrong way round, unclosed or \
        set apart, or whose address is empty or lacks `mailto:`. Tests are left alone, and nothing is fetched.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(|change| Ok(addresses(change)))],
};

fn addresses(change: &Change) -> Vec<Hit> {
    let mut hits = Vec::new();
    for file in change.reviewable().filter(|file| !paths::is_test(&file.path)) {
        let lines = file.fresh_lines().filter(|(_, line)| line.len() < 2000 && line.contains("ht"));
        hits.extend(mistyped_links(file));
        for (number, line) in lines {
            let reversed = paths::is_prose(&file.path) && line.contains(")[http");
            let fault =
                line.match_indices("ht").find_map(|(at, _)| fault(&line[..at], &line[at..]));
            let fault = fault
                .or(reversed.then_some("has its brackets and parentheses the wrong way round"));
            hits.extend(
                fault.map(|fault| Hit::at(&file.path, number, format!("This address {fault}."))),
            );
        }
    }
    hits
}

fn mistyped_links(file: &ChangedFile) -> Vec<Hit> {
    let is_document =
        paths::is_markdown(&file.path) && !file.path.to_lowercase().contains("template");
    if !is_document || !file.fresh_lines().any(|(_, line)| line.contains(']')) {
        return Vec::new();
    }
    let mut found = markdown::mistyped_links(file.new_text());
    // Parsers differ on where a comment within a link's text ends.
    let open: HashSet<usize> =
        file.fresh_lines().filter(|it| !it.1.contains("<!--")).map(|it| it.0).collect();
    found.retain(|(line, _)| open.contains(line));
    found
        .iter()
        .map(|(line, fault)| Hit::at(&file.path, *line, format!("This link {fault}.")))
        .collect()
}

fn fault(before: &str, address: &str) -> Option<&'static str> {
    let (scheme, rest) = address.split_at(address.find(|c: char| !c.is_ascii_lowercase())?);
    let (separator, rest) = rest.split_at(rest.find(|c: char| !":;/".contains(c))?);
    let host = rest.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)).next()?;
    let is_host = host.trim_matches('.').contains('.') && host.starts_with(char::is_alphanumeric);
    if !matches!(scheme, "http" | "https") {
        let is_misspelt = ["htp", "htps", "htttp", "htttps", "httsp", "httpss", "htpp", "htpps"]
            .contains(&scheme);
        return (is_misspelt && separator == "://").then_some("has a misspelt scheme");
    }
    if before.ends_with(['/', '.', '-', '_']) {
        None
    } else if separator == "://"
        && before.ends_with('h')
        && !before[..before.len() - 1].ends_with(char::is_alphanumeric)
    {
        Some("has a misspelt scheme")
    } else if separator == "://"
        && (host.starts_with("wwww.")
            || host.ends_with(".com.com")
            || is_host && rest[host.len()..].starts_with("://"))
    {
        Some("has a mistyped host")
    } else if separator == "://" && (rest.starts_with("http://") || rest.starts_with("https://")) {
        Some("has its scheme twice")
    } else if separator == "://" {
        let has_gap = is_host && host.trim_end_matches('.').contains("..") && !host.contains("...");
        has_gap.then_some("has two dots in a row in its host")
    } else {
        let is_mangled = [":/", "//", ";//", ":///", "://:", "::/", ":://"].contains(&separator);
        (is_host && is_mangled).then_some("needs :// after its scheme")
    }
}

#[cfg(test)]
mod tests {
    use super::fault;

    #[test]
    fn only_mangled_addresses_have_a_fault() {
        for bad in [
            "https://wwww.a.io/",
            "https://a.iohttps://a.io/",
            "https:/a.io/",
            "https//a.io ",
            "htps://a.io",
            "https://https://a.io",
            "http://a..io",
        ] {
            assert!(fault("see ", bad).is_some(), "{bad}");
        }
        for good in [
            "https://a.io/x..y",
            "http://...",
            "http/1.1",
            "https://$HOST",
            "html://a.b",
            "http://a.io...",
        ] {
            assert_eq!(fault("see ", good), None, "{good}");
        }
    }
}
