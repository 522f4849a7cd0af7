//! The links of a Markdown text, and the places in it that links can point at.

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::super::data::Lines;
use super::configured::attribute_values;
use crate::text::percent_decoded;

pub struct Link {
    pub line: usize,
    /// With percent escapes decoded, and without query or fragment.
    pub path: String,
    pub fragment: String,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Markdown,
    Html,
    /// Meant as a link, but a space in it makes it plain text.
    Spaced,
}

pub fn is_markdown(path: &str) -> bool {
    matches!(crate::review::change::paths::extension(path), "md" | "markdown" | "mdx")
}

fn parser(text: &str) -> Parser<'_> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    Parser::new_ext(text, options | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
}

/// The links that have no scheme or host.
pub fn links(text: &str) -> Vec<Link> {
    let (numbering, mut links) = (Lines::of(text), Vec::new());
    let mut add =
        |at: usize, target: &str, form| links.extend(Link::new(numbering.at(at), target, form));
    let events = parser(text).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        add(definition.span.start, &definition.dest, Form::Markdown);
    }
    let mut in_code = false;
    for (event, span) in events {
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
            ) => add(span.end - 1, &dest_url, Form::Markdown),
            Event::Html(html) | Event::InlineHtml(html) if !html.contains("<!--") => {
                // Generated tables of contributors and the like use `#name` for "no link".
                let targets = attribute_values(&html)
                    .filter(|it| !(it.starts_with('#') && html.contains("title=")));
                targets.for_each(|target| add(span.start, target, Form::Html));
            }
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(piece) if !in_code && &*piece == "]" => {
                let rest = text[span.end..].strip_prefix('(').and_then(|it| it.lines().next());
                let target = rest.and_then(|it| it.split_once(')')).map(|(target, _)| target);
                if let Some(target) = target.filter(|it| it.contains(' ') && it.contains('.')) {
                    add(span.start, target, Form::Spaced);
                }
            }
            _ => {}
        }
    }
    links
}

/// The line and label of each `[text][label]` whose label is never defined.
pub fn undefined_labels(text: &str) -> Vec<(usize, String)> {
    let (numbering, mut found) = (Lines::of(text), Vec::new());
    let note = |link: BrokenLink<'_>| {
        // `a[0][1]` is code, and documentation tools resolve `[name][package.name]` themselves.
        let starts_word =
            !text[..link.span.start].ends_with(|c: char| !c.is_whitespace() && c != '[');
        let is_plain = link.reference.chars().all(|c| c.is_alphanumeric() || " -".contains(c));
        if link.link_type == LinkType::Reference
            && starts_word
            && is_plain
            && !text[link.span.clone()].contains('`')
        {
            found.push((numbering.at(link.span.start), link.reference.to_string()));
        }
        None
    };
    Parser::new_with_broken_link_callback(text, Options::ENABLE_FOOTNOTES, Some(note))
        .for_each(drop);
    found
}

impl Link {
    fn new(line: usize, target: &str, form: Form) -> Option<Self> {
        let (rest, fragment) = target.split_once('#').unwrap_or((target, ""));
        let path = percent_decoded(rest.split('?').next()?);
        let is_local = !path.starts_with("//") && (path.is_empty() || super::is_literal(&path));
        is_local.then(|| Self { line, path, fragment: percent_decoded(fragment), form })
    }
}

/// The text of each heading.
pub fn headings(text: &str) -> Vec<String> {
    let (mut headings, mut open) = (Vec::new(), None);
    for event in parser(text) {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { .. }), _) => open = Some(String::new()),
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            (Event::Text(piece) | Event::Code(piece), Some(heading)) => heading.push_str(&piece),
            _ => {}
        }
    }
    headings
}

/// The fragment that GitHub gives a heading.
pub fn slug(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// What links can point at in one text.
pub struct Anchors(Option<Vec<String>>);

pub fn anchors(text: &str) -> Anchors {
    // Part of such a page comes from elsewhere when the site is built.
    const INCLUDES: [&str; 7] =
        ["{% inc", "{{#", "{{<", "--8<--", "{include}", "\n::: ", "{eval-rst}"];
    if INCLUDES.iter().any(|it| text.contains(it)) {
        return Anchors(None);
    }
    let mut names: Vec<String> =
        headings(text).iter().map(|it| letters(it.split(" {").next().unwrap_or(it))).collect();
    for opening in ["id=", "name=", "{#", "{ #", "\n("] {
        let ids = text.match_indices(opening).map(|(at, _)| &text[at + opening.len()..]);
        let ids = ids.filter_map(|it| {
            it.trim_start_matches(['"', '\'']).split(['"', '\'', '}', ')', '>', '\n']).next()
        });
        names.extend(ids.map(letters));
    }
    let html_headings = text.lines().filter(|it| it.contains("</h"));
    names.extend(
        html_headings.map(|it| {
            it.split('<').filter_map(|it| Some(letters(it.split_once('>')?.1))).collect()
        }),
    );
    Anchors(Some(names))
}

impl Anchors {
    /// Site generators differ on punctuation and repeats, so only letters and digits are compared.
    pub fn has(&self, fragment: &str) -> bool {
        let Some(names) = &self.0 else { return true };
        let fragment = fragment.trim_start_matches("user-content-");
        let unnumbered = letters(fragment.trim_end_matches(|c: char| c.is_ascii_digit()));
        let is_built_in = ["", "top", "readme", "l", "fn"].contains(&unnumbered.as_str());
        is_built_in
            || fragment.contains(['.', '/', '=', ':'])
            || names.contains(&letters(fragment))
            || names.contains(&unnumbered)
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
