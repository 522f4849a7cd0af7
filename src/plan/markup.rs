//! HTML and Atlassian's document format, reduced to Markdown's headings, lists and paragraphs.

use serde_json::Value;

/// Elements whose content is not the page's own text.
const HIDDEN: [&str; 11] = [
    "head",
    "script",
    "style",
    "nav",
    "footer",
    "svg",
    "template",
    "noscript",
    "ac:task-id",
    "ac:task-uuid",
    "ac:parameter",
];

/// Also reads Confluence's storage format, which is XHTML with tasks.
pub fn from_html(html: &str) -> String {
    let html = html.replace("<![CDATA[", "").replace("]]>", "");
    // The same offsets, for finding tags in any case.
    let lower = html.to_ascii_lowercase();
    let past = |from: usize, mark: &str| {
        lower[from..].find(mark).map_or(lower.len(), |at| from + at + mark.len())
    };
    let (mut text, mut at) = (String::new(), 0);
    while at < html.len() {
        let opens_tag = |start: &usize| {
            lower[start + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c))
        };
        let start = lower[at..]
            .match_indices('<')
            .map(|(it, _)| at + it)
            .find(opens_tag)
            .unwrap_or(html.len());
        text.push_str(&unescape(&html[at..start].replace(['\n', '\r', '\t'], " ")));
        at = past(start, if lower[start..].starts_with("<!--") { "-->" } else { ">" });
        let tag = lower.get(start + 1..at).unwrap_or_default();
        let name = tag
            .split(|c: char| c.is_whitespace() || c == '>')
            .next()
            .unwrap_or_default()
            .trim_end_matches('/');
        match name {
            _ if HIDDEN.contains(&name) && !tag.ends_with("/>") => {
                at = past(past(at, &format!("</{name}")), ">");
            }
            "ac:task-status" => {
                text.push_str(if lower[at..].starts_with("complete") { "[x] " } else { "[ ] " });
                at = past(at, "</ac:task-status>");
            }
            "input" if tag.contains("checkbox") => {
                text.push_str(if tag.contains(" checked") { "[x] " } else { "[ ] " });
            }
            "li" | "ac:task" => text.push_str("\n- "),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => text.push_str("\n## "),
            "code" | "/code" => text.push('`'),
            "/td" | "/th" => text.push_str(" | "),
            // A paragraph inside an item starts on the item's line.
            "p" | "div" if text.trim_end().ends_with(['-', ']']) => {}
            "p" | "div" | "br" | "tr" | "pre" | "/p" | "/div" | "/li" | "/ac:task" | "/h1"
            | "/h2" | "/h3" | "/h4" | "/h5" | "/h6" => text.push('\n'),
            _ => {}
        }
    }
    tidy_lines(&text)
}

fn unescape(text: &str) -> String {
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))) {
            Some((character, rest)) => plain.extend([character].into_iter().chain(rest.chars())),
            None => plain.extend(["&", part]),
        }
    }
    plain
}

fn entity(name: &str) -> Option<char> {
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" | "ldquo" | "rdquo" => '"',
        "apos" | "lsquo" | "rsquo" => '\'',
        "nbsp" => ' ',
        "ndash" | "mdash" => '-',
        _ => {
            let number = name.strip_prefix('#')?;
            let hex = number.strip_prefix(['x', 'X']);
            char::from_u32(
                u32::from_str_radix(hex.unwrap_or(number), if hex.is_some() { 16 } else { 10 })
                    .ok()?,
            )?
        }
    })
}

/// A Jira field, which is a tree in version 3 of the API, a string before it, and may be null.
pub fn from_adf(field: &Value) -> String {
    fn walk(node: &Value, text: &mut String) {
        let (kind, attributes) = (node["type"].as_str().unwrap_or_default(), &node["attrs"]);
        let (before, after) = match kind {
            "heading" => ("\n## ", "\n"),
            "listItem" => ("\n- ", "\n"),
            "taskItem" if attributes["state"] == "DONE" => ("\n- [x] ", "\n"),
            "taskItem" => ("\n- [ ] ", "\n"),
            "codeBlock" => ("\n```\n", "\n```\n"),
            "paragraph" | "hardBreak" => ("", "\n"),
            _ => ("", ""),
        };
        text.push_str(before);
        text.extend(
            [&node["text"], &attributes["text"], &attributes["url"]]
                .into_iter()
                .find_map(Value::as_str),
        );
        for child in node["content"].as_array().into_iter().flatten() {
            walk(child, text);
        }
        text.push_str(after);
    }
    let mut text = field.as_str().unwrap_or_default().to_owned();
    walk(field, &mut text);
    tidy_lines(&text)
}

fn tidy_lines(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !["", "-", "##"].contains(&line.as_str())).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_keeps_its_headings_lists_and_tasks() {
        let html = "<head><title>x</title></head><header/><nav><li>Home</li></nav><H1>Cart &amp; pay</H1><!-- a > b -->\
            <ul><li>\n<p>Keep <code>n</code> < 5&#33;</p></li></ul><ac:task><ac:task-id>1</ac:task-id>\
            <ac:task-status>complete</ac:task-status><ac:task-body>Pay</ac:task-body></ac:task>";
        assert_eq!(from_html(html), "## Cart & pay\n- Keep `n` < 5!\n- [x] Pay");
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn text_before_any_markup_survives(markup in "(<|>|</|<!--|<script|<li|&#x|;|é|İ| |[a-z]){0,30}") {
            let text = from_html(&format!("<p>kept</p>{markup}"));
            proptest::prop_assert!(text.starts_with("kept"));
        }
    }
}
