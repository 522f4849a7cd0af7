//! The links of a Markdown text, and the places in it that links can point at.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::super::data::Lines;
use super::configured::attribute_values;
use crate::indexed::Indexed;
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
    /// A web address, whole in `path`.
    Address,
}

fn parser(text: &str) -> Parser<'_> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    Parser::new_ext(text, options | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
}

/// The links to paths, and to web addresses.
pub fn links(text: &str) -> Vec<Link> {
    let (numbering, mut links) = (Lines::of(text), Vec::new());
    let mut add =
        |at: usize, target: &str, form| links.extend(Link::new(numbering.at(at), target, form));
    let events = parser(text).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        add(definition.span.start, &definition.dest, Form::Markdown);
    }
    let (mut in_code, mut in_markdown) = (false, false);
    for (event, span) in events {
        match event {
            // MkDocs and kramdown read Markdown within a tag that has this attribute.
            Event::Start(Tag::HtmlBlock) => {
                let tag = text[span].split('>').next().unwrap_or_default();
                in_markdown = tag.ends_with(" markdown") || tag.contains(" markdown=");
            }
            Event::Html(html) if in_markdown && html.contains("](") && !html.contains('<') => {
                for (event, _) in parser(html.trim()).into_offset_iter() {
                    if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) =
                        event
                    {
                        add(span.start, &dest_url, Form::Markdown);
                    }
                }
            }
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

/// The pieces of text outside code and HTML, each with its line.
pub fn plain_texts(text: &str) -> Vec<(usize, &str)> {
    let (numbering, mut found, mut in_code) = (Lines::of(text), Vec::new(), false);
    for (event, span) in parser(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => in_code = false,
            Event::Text(_) if !in_code => found.push((numbering.at(span.start), &text[span])),
            _ => {}
        }
    }
    found
}

/// The line and fault of each thing that was meant as a link and is none.
pub fn mistyped_links(text: &str) -> Vec<(usize, &'static str)> {
    let (numbering, mut found, mut in_code) = (Lines::of(text), Vec::new(), false);
    for (event, span) in parser(text).into_offset_iter() {
        let fault = match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                in_code = matches!(event, Event::Start(_));
                None
            }
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => {
                if dest_url.is_empty() && !text[span.clone()].starts_with("[!") {
                    Some("has no address")
                } else if dest_url.trim_start_matches(['(', '[', '"', '\'']).starts_with("http")
                    && !dest_url.starts_with("http")
                {
                    Some("has stray brackets or quotes around its address")
                } else {
                    let is_mail = dest_url.split_once('@').is_some_and(|(user, host)| {
                        !user.is_empty()
                            && [".com", ".org", ".net", ".io"].iter().any(|it| host.ends_with(it))
                    });
                    (is_mail && !dest_url.contains([':', '/']))
                        .then_some("needs mailto: before its address")
                }
            }
            Event::Text(piece)
                if !in_code
                    && &*piece == "]"
                    && !text[..span.start].ends_with('\\')
                    && [" (http", "[http", "(http", "(#"]
                        .iter()
                        .any(|it| text[span.end..].starts_with(it)) =>
            {
                let rest = text[span.end..].lines().next().unwrap_or_default();
                if rest.contains('{') {
                    None
                } else if rest.starts_with(" (http") {
                    Some("has a space between its text and its address")
                } else if rest.starts_with("[http") && rest.contains("://") && !rest.contains("](")
                {
                    Some("needs parentheses around its address")
                } else {
                    (rest.starts_with("(http") || rest.starts_with("(#"))
                        .then_some("lacks a bracket, or has a space in its address")
                }
            }
            _ => None,
        };
        found.extend(fault.map(|it| (numbering.at(span.start), it)));
    }
    found
}

/// The line and label of each `[text][label]` whose label is never defined. A bare `[label]` counts
/// if the `earlier` text defined it.
pub fn undefined_labels(text: &str, earlier: &str) -> Vec<(usize, String)> {
    let (numbering, mut found) = (Lines::of(text), Vec::new());
    let earlier = parser(earlier);
    let note = |link: BrokenLink<'_>| {
        // `a[0][1]` is code, and documentation tools resolve `[name][package.name]` themselves.
        let starts_word =
            !text[..link.span.start].ends_with(|c: char| !c.is_whitespace() && !"[(*".contains(c));
        let is_plain = link.reference.chars().all(|c| c.is_alphanumeric() || " -".contains(c))
            || link
                .reference
                .trim_start_matches('v')
                .split('.')
                .all(|it| it.starts_with(char::is_numeric));
        let is_explicit = link.link_type == LinkType::Reference
            || link.link_type == LinkType::Collapsed && link.reference.contains(' ');
        if is_explicit && starts_word && is_plain && !text[link.span.clone()].contains('`')
            || earlier.reference_definitions().get(&link.reference).is_some()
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
        if path.starts_with("https://") && form != Form::Spaced {
            return Some(Self {
                line,
                path,
                fragment: percent_decoded(fragment),
                form: Form::Address,
            });
        }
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

/// The right fragment, if this one has a heading's letters and the wrong punctuation. Only for a
/// heading of plain words do all site generators agree with the forge.
pub fn respelt(text: &Indexed, fragment: &str, on_forge: bool) -> Option<String> {
    let explicit = [
        format!("\"{fragment}\""),
        format!("'{fragment}'"),
        format!("={fragment}"),
        format!("#{fragment}}}"),
        format!("#{fragment} }}"),
        format!("({fragment})="),
    ];
    if explicit.iter().any(|it| text.contains(it)) {
        return None;
    }
    let by_letters = text.once(|| {
        let mut all: HashMap<String, Vec<String>> = HashMap::new();
        for heading in headings(text) {
            all.entry(letters(&heading)).or_default().push(heading);
        }
        all
    });
    let alike = by_letters.get(&letters(fragment))?;
    let is_sure = |heading: &String| {
        heading.is_ascii() && (on_forge || heading.chars().all(|c| c.is_alphanumeric() || c == ' '))
    };
    let differs = |heading: &String| {
        slug(heading).trim_matches('-') != fragment.to_lowercase().trim_matches('-')
    };
    alike.first().filter(|_| alike.iter().all(|it| is_sure(it) && differs(it))).map(|it| slug(it))
}

/// What links can point at in one text.
pub struct Anchors(Option<HashSet<String>>);

pub fn anchors(text: &str) -> Anchors {
    // Part of such a page comes from elsewhere when the site is built.
    const INCLUDES: [&str; 7] =
        ["{% inc", "{{#", "{{<", "--8<--", "{include}", "\n::: ", "{eval-rst}"];
    if INCLUDES.iter().any(|it| text.contains(it)) {
        return Anchors(None);
    }
    let mut names: HashSet<String> =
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
        let is_built_in =
            ["", "top", "readme", "l", "fn", "startofcontent"].contains(&unnumbered.as_str());
        is_built_in
            || fragment.contains(['.', '/', '=', ':'])
            || names.contains(&letters(fragment))
            || names.contains(&unnumbered)
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
