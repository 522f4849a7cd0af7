//! Recognising credentials in text, for the `secret` rule and for everything that is shown or sent.
//!
//! Every message passes through here, so there is no regular expression to compile.

mod assignments;
mod keys;
mod randomness;
mod tokens;
mod urls;

use std::borrow::Cow;
use std::ops::Range;

pub use assignments::{is_ciphertext, is_placeholder, is_secret_name};
pub use keys::{PRIVATE_KEY, private_keys};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// With its article, as in "a GitHub token".
    pub kind: &'static str,
    /// The bytes that must not be shown.
    pub span: Range<usize>,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Only its name and its randomness speak for it.
    Guessed,
    /// It has the form of a credential that is often public or made up.
    Likely,
    /// Nothing else has this form.
    Certain,
}

/// The secrets that fit on one line, in order and without overlap.
pub fn in_line(line: &str) -> Vec<Secret> {
    let mut found = tokens::find(line);
    found.extend(urls::find(line));
    found.extend(assignments::find(line));
    merged(found)
}

/// `text` with all but the first few characters of each secret masked. Line breaks stay.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut found = private_keys(text);
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let shifted =
            |it: Secret| Secret { span: start + it.span.start..start + it.span.end, ..it };
        found.extend(in_line(line).into_iter().map(shifted));
        start += line.len();
    }
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut safe, mut done) = (String::with_capacity(text.len()), 0);
    for Secret { span, .. } in merged(found) {
        let secret = &text[span.clone()];
        let shown = if secret.len() < 20 { 0 } else { secret.floor_char_boundary(4) };
        safe.push_str(&text[done..span.start + shown]);
        safe.push_str("****");
        safe.extend(secret[shown..].matches('\n'));
        done = span.end;
    }
    Cow::Owned(safe + &text[done..])
}

/// Joins secrets that overlap into one, of the most certain kind.
fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|it| it.span.start);
    found.dedup_by(|later, kept| {
        let overlaps = later.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(later.span.end);
            if later.certainty > kept.certainty {
                (kept.kind, kept.certainty) = (later.kind, later.certainty);
            }
        }
        overlaps
    });
    found
}

/// The start of `text`, for as long as its bytes pass. `passes` takes ASCII bytes only.
fn run_of(text: &str, passes: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().position(|byte| !byte.is_ascii() || !passes(byte)).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Put together here, so that no scanner takes this file for a leak.
    pub fn random(length: usize) -> String {
        "q7Lm2Xv9Rb4Tn8Kw3Zc6Hd5Jf1Gs0Yp".chars().cycle().take(length).collect()
    }

    fn certainty(line: &str) -> Option<Certainty> {
        in_line(line).first().map(|it| it.certainty)
    }

    #[test]
    fn a_secret_is_masked_and_its_surroundings_stay() {
        let text = format!("one\nkey = 'ghp_{}' # mine\n", random(36));
        assert_eq!(redact(&text), "one\nkey = 'ghp_****' # mine\n");
        let url = format!("postgres://app:{}@db.shop.io/app", random(9));
        assert_eq!(redact(&url), "postgres://app:****@db.shop.io/app");
    }

    #[test]
    fn a_private_key_is_masked_whole_and_keeps_its_lines() {
        let (edge, body) = ("RSA PRIVATE KEY-----", random(64));
        let text = format!("-----BEGIN {edge}\n{body}\n{body}\nAb==\n-----END {edge}\nafter");
        assert_eq!(
            redact(&text),
            format!("-----BEGIN {edge}\nq7Lm****\n\n\n-----END {edge}\nafter")
        );
        assert_eq!(private_keys(&text.replace('\n', "\\n")).len(), 1);
        assert!(
            private_keys(&format!("if pem.starts_with(\"-----BEGIN {edge}\") {{\n")).is_empty()
        );
    }

    #[test]
    fn named_random_values_are_guessed() {
        for form in [
            "API_KEY={}",
            "  \"clientSecret\": \"{}\",",
            "db_password: {}",
            "token := \"{}\"",
            "const AUTH_TOKEN: &str = \"{}\";",
            "'secret' => '{}',",
            "curl -H 'Authorization: Bearer {}'",
        ] {
            assert_eq!(
                certainty(&form.replace("{}", &random(28))),
                Some(Certainty::Guessed),
                "{form}"
            );
        }
    }

    #[test]
    fn placeholders_hashes_and_code_are_left_alone() {
        for line in [
            concat!("AKIA", "IOSFODNN7EXAMPLE"),
            &format!("ghp_{}", "x".repeat(36)),
            "password = os.environ['DB_PASSWORD']",
            "token = \"your-api-token-goes-here-123\"",
            "secret_key_name = \"prod/payments/stripe2024\"",
            "token = base64url.encodeSha256Digest(payload)",
            "postgres://user:password@localhost/db",
            "https://${USER}:${TOKEN}@git.shop.io",
            "http://host:8080/users/@me",
            &format!("checksum = \"{}\"", random(64)),
            &format!("password_hash = \"{}\"", random(40)),
            &format!("public_key = \"{}\"", random(40)),
        ] {
            assert_eq!(certainty(line), None, "{line}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_surroundings_let_a_token_through(
            before in "(\\PC|\n|://|token=|[:@=\"']){0,20}",
            after in "(\\PC|\n|-----BEGIN PRIVATE KEY-----|[:@=\"']){0,20}",
        ) {
            let text = format!("{before} ghp_{} {after}", random(36));
            let safe = redact(&text);
            assert!(!safe.contains(&random(12)));
            assert_eq!(safe.matches('\n').count(), text.matches('\n').count());
        }
    }
}
