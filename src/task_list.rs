//! The lines of a Markdown task list, as people type it.

pub struct Line {
    /// In columns, with four for a tab.
    pub indent: usize,
    /// Without the spaces around it.
    pub text: String,
    pub role: Role,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Role {
    /// In lower case.
    Heading(String),
    /// `ticked` is `None` for an item without a box.
    Item {
        ticked: Option<bool>,
        text: String,
    },
    Prose,
    /// A blank line, a horizontal rule, or part of a code block.
    Other,
}

pub fn lines(markdown: &str) -> Vec<Line> {
    let mut is_fenced = false;
    let read = |raw: &str| {
        let text = raw.trim();
        let margin = raw.chars().take_while(|c| c.is_whitespace());
        let is_fence = text.starts_with("```") || text.starts_with("~~~");
        is_fenced ^= is_fence;
        let role = if is_fence || is_fenced || text.chars().all(|c| "-*_= ".contains(c)) {
            Role::Other
        } else if text.starts_with('#') {
            Role::Heading(text.trim_start_matches(['#', ' ']).to_lowercase())
        } else if let Some((ticked, text)) = entry(text) {
            Role::Item { ticked, text: text.trim_start().to_owned() }
        } else {
            Role::Prose
        };
        Line {
            indent: margin.map(|c| if c == '\t' { 4 } else { 1 }).sum(),
            text: text.to_owned(),
            role,
        }
    };
    // A list that was saved from a terminal may hold colour codes.
    anstream::adapter::strip_str(markdown).to_string().lines().map(read).collect()
}

/// A list item's text, after whether its box is ticked if it has one.
fn entry(line: &str) -> Option<(Option<bool>, &str)> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•', '–', '—', '◦', '▪', '‣'])
    };
    match boxed(after_marker.unwrap_or(line).trim_start()) {
        Some((ticked, text)) => Some((Some(ticked), text)),
        None => after_marker
            .filter(|text| text.starts_with(char::is_whitespace))
            .map(|text| (None, text)),
    }
}

fn boxed(text: &str) -> Option<(bool, &str)> {
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    let is_link = rest.starts_with(['(', '[']);
    match mark.trim() {
        "" => Some((false, rest)),
        "x" | "X" | "✓" | "✔" if !is_link => Some((true, rest)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_marker_takes_every_box() {
        for marker in ["", "-", "- ", "* ", "+ ", "• ", "– ", "◦ ", "▪ ", "‣ ", "1. ", "12) "]
        {
            for (mark, ticked) in [("[ ]", false), ("[]", false), ("[ X ]", true), ("[✔]", true)]
            {
                let item = Role::Item { ticked: Some(ticked), text: "Pay".into() };
                assert_eq!(
                    lines(&format!("{marker}{mark} Pay\r\n"))[0].role,
                    item,
                    "{marker}{mark}"
                );
            }
        }
    }
}
