//! `[[Wikilinks]]`: finding them in Markdown, and telling whether they name a file.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

/// The targets of a text's wikilinks and embeds, each once. Those in code are not links.
pub fn targets(markdown: &str) -> Vec<String> {
    if !markdown.contains("[[") {
        return Vec::new();
    }
    let targets =
        Parser::new_ext(markdown, Options::ENABLE_WIKILINKS).filter_map(|event| match event {
            Event::Start(
                Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }
                | Tag::Image { link_type: LinkType::WikiLink { .. }, dest_url, .. },
            ) => Some(target(&dest_url).to_owned()),
            _ => None,
        });
    targets.filter(|it| !it.is_empty()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A link without its brackets, heading and label.
pub fn target(link: &str) -> &str {
    let inner = link.trim().trim_start_matches('!').trim_start_matches("[[").trim_end_matches("]]");
    inner.split(['|', '#', '^']).next().unwrap_or_default().trim_end_matches('\\').trim()
}

/// Every way to name a file: by any ending of its path, in any case, with or without `.md`.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

/// The one form of all the spellings of a name.
pub fn key(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name.trim_start_matches("./").trim_start_matches("../").trim_start_matches('/');
    name.strip_suffix(".md").unwrap_or(name).to_owned()
}

impl Names {
    pub fn add(&mut self, path: &str) {
        let path = key(path);
        self.0.extend(path.match_indices('/').map(|(at, _)| path[at + 1..].to_owned()));
        self.0.insert(path);
    }

    /// Each as its [`key`].
    pub fn into_keys(self) -> impl Iterator<Item = String> {
        self.0.into_iter()
    }

    pub fn has(&self, target: &str) -> bool {
        self.0.contains(&key(target))
    }

    /// Like [`Names::has`], and `G-01` also names `G-01-launch.md`.
    pub fn has_id(&self, target: &str) -> bool {
        let id = key(target);
        let names_it = |name: &String| name[id.len()..].starts_with(['-', '_', ' ']);
        let longer = self.0.range(id.clone()..).take_while(|name| name.starts_with(&id));
        self.has(target)
            || (id.ends_with(|c: char| c.is_ascii_digit()) && longer.into_iter().any(names_it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_lose_their_labels_and_code_holds_none() {
        let text = "[[A|label]] ![[b.png]] [[C#Part]] [[#Here]] `[[no]]`\n\n```\n[[ -f x ]]\n```\n";
        assert_eq!(targets(text), ["A", "C", "b.png"]);
    }

    #[test]
    fn a_file_is_named_by_any_ending_of_its_path() {
        let mut names = Names::default();
        names.add("10_Goals/G-01-Launch.md");
        assert!(
            names.has("g-01-launch")
                && names.has("../10_Goals/G-01-Launch.md")
                && !names.has("Launch")
        );
        assert!(names.has_id("G-01") && !names.has_id("G-0") && !names.has_id("G"));
    }
}
