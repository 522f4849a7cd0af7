//! The grammar of what stands between `${{` and `}}`.

use crate::words::listed;

const CONTEXTS: &str = "github env vars job jobs steps runner secrets strategy matrix needs inputs \
    gitea forge forgejo true false null nan infinity";

/// The dotted names that an expression reads, or why it does not parse, to follow "This expression".
pub fn names(expression: &str) -> Result<Vec<&str>, String> {
    let (mut rest, mut names) = (expression.trim(), Vec::new());
    let (mut open, mut wants_value, mut may_close) = (Vec::new(), true, false);
    while let Some(first) = rest.chars().next() {
        let token = &rest[..token_length(rest).ok_or("has a string that is not closed")?];
        rest = rest[token.len()..].trim_start();
        let fits = match token {
            "\"" => return Err("has a string in double quotes, and takes only single ones".into()),
            "!" | "(" => wants_value,
            ")" | "]" => {
                open.pop() == Some(if token == ")" { "(" } else { "[" })
                    && (!wants_value || may_close)
            }
            "[" | "," | "&&" | "||" | "==" | "!=" | "<" | ">" | "<=" | ">=" => !wants_value,
            _ if first == '.' => !wants_value,
            _ => wants_value && (first.is_alphanumeric() || "'-_*".contains(first)),
        };
        if !fits {
            return Err(format!("cannot have `{token}` where it stands"));
        }
        may_close = token == "(";
        open.extend(matches!(token, "(" | "[").then_some(token));
        let is_call = first.is_alphabetic() && rest.starts_with('(');
        wants_value = is_call || "!([,&|=<>".contains(first);
        if first.is_alphabetic() && !is_call {
            let context = token.split('.').next().unwrap_or_default();
            if !listed(CONTEXTS, &context.to_lowercase()) {
                return Err(format!("reads `{context}`, which is not one of GitHub's contexts"));
            }
            names.push(token);
        }
    }
    if wants_value || !open.is_empty() { Err("is not complete".into()) } else { Ok(names) }
}

/// `None` for a string with no end.
fn token_length(text: &str) -> Option<usize> {
    if text.starts_with('\'') {
        let mut end = 0;
        // Two quotes in a row stand for one.
        while text[end..].starts_with('\'') {
            end += text[end + 1..].find('\'')? + 2;
        }
        return Some(end);
    }
    if ["&&", "||", "==", "!=", "<=", ">="].iter().any(|it| text.starts_with(it)) {
        return Some(2);
    }
    let word = text.find(|c: char| !c.is_alphanumeric() && !"_-.*".contains(c));
    Some(word.unwrap_or(text.len()).max(text.chars().next()?.len_utf8()))
}

/// What stands in each `${{ }}` of a text. `None` for one that is not closed.
pub fn embedded(text: &str) -> Vec<Option<&str>> {
    let (mut rest, mut found) = (text, Vec::new());
    while let Some((_, inside)) = rest.split_once("${{") {
        let mut ends = inside.match_indices("}}").map(|(at, _)| at);
        let unquoted = ends.find(|at| inside[..*at].matches('\'').count() % 2 == 0);
        let end = unquoted.or_else(|| inside.find("}}"));
        found.push(end.map(|end| &inside[..end]));
        rest = &inside[end.unwrap_or(inside.len())..];
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_expressions_give_their_names() {
        let read = names("!cancelled() && (fromJSON(needs.a-b.outputs.c)[0].d == 'it''s' || -1)");
        assert_eq!(read.unwrap(), ["needs.a-b.outputs.c"]);
        assert!(names("contains(github.event.labels.*.name, 'x') && env['A'] != null").is_ok());
        assert_eq!(embedded("${{ format('}}') }} ${{ a"), [Some(" format('}}') "), None]);
    }

    #[test]
    fn unsound_ones_are_refused() {
        for bad in ["env.A = 'b'", "env.A && && env.B", "(env.A", "$A", "A", "'a", "\"a\"", ""] {
            assert!(names(bad).is_err(), "{bad}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_the_reader(text in "(\\$\\{\\{|\\}\\}|env|[()\\[\\]'\"!=&.é€ ]){0,20}") {
            drop((names(&text), embedded(&text)));
        }
    }
}
