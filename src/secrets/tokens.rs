//! Tokens that announce their provider with a prefix.

use std::ops::RangeInclusive;

use super::Certainty::{self, Certain, Likely};
use super::randomness::{is_made_up, is_random, is_recited};
use super::{Secret, run_of};

/// The characters that may follow a prefix.
#[derive(Clone, Copy)]
enum Alphabet {
    Hex,
    Capitals,
    Alphanumeric,
    /// Alphanumeric, and these too.
    With(&'static str),
}

use Alphabet::{Alphanumeric, Capitals, Hex, With};

const URL_SAFE: Alphabet = With("-_");
const DOTTED: Alphabet = With("-_.");
const BASE64: Alphabet = With("+/=");
const LONG: usize = 8192;
/// No token is shorter, which lets most words be passed over at a glance.
const SHORTEST: usize = 20;

struct Format(&'static str, &'static [&'static str], Alphabet, RangeInclusive<usize>, Certainty);

/// Kind, prefixes, the alphabet and length of the rest, and how much the form alone proves.
#[rustfmt::skip]
const FORMATS: &[Format] = &[
    Format("an AWS access key", &["AKIA", "ASIA"], Capitals, 16..=16, Certain),
    Format("an Amazon Bedrock key", &["ABSK"], BASE64, 109..=280, Certain),
    Format("an Amazon Bedrock key", &["bedrock-api-key-"], BASE64, 100..=LONG, Certain),
    Format("an Azure storage key", &["AccountKey="], BASE64, 86..=88, Likely),
    Format("a Google API key", &["AIza"], URL_SAFE, 35..=35, Likely),
    Format("a Google API key", &["AQ.Ab8"], URL_SAFE, 47..=255, Certain),
    Format("a Google API key", &["AQ."], URL_SAFE, 50..=255, Likely),
    Format("a Google OAuth secret", &["GOCSPX-"], URL_SAFE, 28..=28, Certain),
    Format("a Google access token", &["ya29."], DOTTED, 50..=LONG, Likely),
    Format("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64..=64, Certain),
    Format("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 36..=255, Certain),
    Format("a GitHub token", &["github_pat_"], With("_"), 70..=255, Certain),
    Format("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "gloas-"], DOTTED, 20..=255, Certain),
    Format("an Atlassian token", &["ATATT3"], With("-_="), 100..=LONG, Certain),
    Format("an npm token", &["npm_"], Alphanumeric, 36..=36, Certain),
    Format("a PyPI token", &["pypi-AgE"], URL_SAFE, 50..=LONG, Certain),
    Format("a RubyGems key", &["rubygems_"], Hex, 48..=48, Certain),
    Format("a Docker Hub token", &["dckr_pat_", "dckr_oat_"], URL_SAFE, 27..=64, Certain),
    Format("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], With("-"), 24..=255, Certain),
    Format("a Slack webhook", &["hooks.slack.com/services/"], With("/"), 40..=80, Certain),
    Format("a Discord webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], With("/-_"), 78..=120, Certain),
    Format("a Stripe live key", &["sk_live_", "rk_live_"], Alphanumeric, 20..=255, Certain),
    Format("a Stripe test key", &["sk_test_", "rk_test_"], Alphanumeric, 20..=255, Likely),
    Format("a webhook signing secret", &["whsec_"], BASE64, 32..=128, Likely),
    Format("a Square token", &["sq0atp-", "sq0csp-"], URL_SAFE, 22..=43, Certain),
    Format("a Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], Hex, 32..=32, Certain),
    Format("an Anthropic key", &["sk-ant-"], URL_SAFE, 40..=255, Certain),
    Format("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], URL_SAFE, 40..=255, Certain),
    Format("an OpenRouter key", &["sk-or-v1-"], Hex, 64..=64, Certain),
    Format("an OpenAI key", &["sk-"], Alphanumeric, 48..=48, Certain),
    Format("a Groq key", &["gsk_"], Alphanumeric, 52..=52, Certain),
    Format("an xAI key", &["xai-"], Alphanumeric, 80..=80, Certain),
    Format("a Perplexity key", &["pplx-"], Alphanumeric, 48..=48, Certain),
    Format("a Hugging Face token", &["hf_"], Alphanumeric, 34..=34, Certain),
    Format("a Replicate token", &["r8_"], Alphanumeric, 37..=37, Certain),
    Format("a SendGrid key", &["SG."], DOTTED, 66..=66, Certain),
    Format("a Brevo key", &["xkeysib-"], With("-"), 81..=81, Certain),
    Format("a Mailgun key", &["key-"], Hex, 32..=32, Likely),
    Format("a Twilio key", &["SK"], Hex, 32..=32, Likely),
    Format("a Vault token", &["hvs.", "hvb."], URL_SAFE, 24..=LONG, Certain),
    Format("a Doppler token", &["dp.pt.", "dp.st.", "dp.sa."], DOTTED, 40..=100, Certain),
    Format("a 1Password token", &["ops_eyJ"], With("+/=-_"), 200..=LONG, Certain),
    Format("an age secret key", &["AGE-SECRET-KEY-1"], Capitals, 58..=58, Certain),
    Format("a Grafana token", &["glsa_", "glc_"], With("_+/="), 32..=400, Certain),
    Format("a Sentry token", &["sntrys_", "sntryu_"], With("_+/="), 60..=LONG, Certain),
    Format("a New Relic key", &["NRAK-"], Capitals, 27..=27, Certain),
    Format("a Databricks token", &["dapi"], Hex, 32..=32, Certain),
    Format("a Supabase key", &["sbp_", "sb_secret_"], URL_SAFE, 31..=64, Certain),
    Format("a PlanetScale credential", &["pscale_tkn_", "pscale_pw_"], DOTTED, 32..=64, Certain),
    Format("a Netlify token", &["nfp_"], Alphanumeric, 36..=36, Certain),
    Format("a Pulumi token", &["pul-"], Hex, 40..=40, Certain),
    Format("a Tailscale key", &["tskey-"], With("-"), 30..=100, Certain),
    Format("a Linear key", &["lin_api_"], Alphanumeric, 40..=40, Certain),
    Format("a Notion token", &["ntn_"], Alphanumeric, 46..=46, Certain),
    Format("a Postman key", &["PMAK-"], With("-"), 59..=59, Certain),
    Format("a Figma token", &["figd_"], URL_SAFE, 40..=64, Certain),
    Format("a JSON Web Token", &["eyJ"], DOTTED, 60..=LONG, Likely),
];

impl Alphabet {
    fn holds(self, byte: u8) -> bool {
        match self {
            Hex => byte.is_ascii_hexdigit(),
            Capitals => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Alphanumeric => byte.is_ascii_alphanumeric(),
            With(others) => byte.is_ascii_alphanumeric() || others.as_bytes().contains(&byte),
        }
    }
}

pub(super) fn find(line: &str) -> Vec<Secret> {
    let (mut found, mut at) = (Vec::new(), 0);
    let bytes = line.as_bytes();
    while at + SHORTEST <= bytes.len() {
        if !bytes[at].is_ascii_alphanumeric() {
            // The `n` of an escaped line break does not start a word.
            at += if bytes[at..].starts_with(b"\\n") { 2 } else { 1 };
            continue;
        }
        let in_token = |it: &u8| {
            it.is_ascii_alphanumeric()
                || matches!(it, b'-' | b'_' | b'.' | b'/' | b'+' | b'=' | b':')
        };
        let unbroken = bytes[at..at + SHORTEST].iter().all(in_token);
        let forms = [prefixed, telegram, github_app];
        let token = unbroken.then(|| forms.iter().find_map(|form| form(line, at))).flatten();
        let secret = token.or_else(|| dotenvx(line, at));
        at = secret.as_ref().map_or_else(
            || at + run_of(&line[at..], |it| it.is_ascii_alphanumeric()).len(),
            |secret| secret.span.end,
        );
        found.extend(secret);
    }
    found
}

fn prefixed(line: &str, at: usize) -> Option<Secret> {
    let (before, word) = line.split_at(at);
    FORMATS.iter().find_map(|Format(kind, prefixes, alphabet, length, certainty)| {
        let prefix = prefixes
            .iter()
            .find(|it| it.bytes().next() == word.bytes().next() && word.starts_with(**it))?;
        let rest = &word[prefix.len()..word.floor_char_boundary(LONG)];
        let body = run_of(rest, |byte| alphabet.holds(byte)).trim_end_matches('.');
        let ends = !rest[body.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
        let fits = length.contains(&body.len()) && ends && is_plausible(prefix, before, body);
        // Only what follows the host is secret in an address.
        let start = if prefix.ends_with(['/', '=']) { at + prefix.len() } else { at };
        let span = start..at + prefix.len() + body.len();
        // A real one names a team and then a bot.
        let is_sample =
            prefix.starts_with("hooks.slack") && body.contains("/A") && !body.contains("/B");
        fits.then(|| Secret {
            kind,
            span,
            certainty: if is_sample || is_recited(body) { Likely } else { *certainty },
        })
    })
}

fn is_plausible(prefix: &str, before: &str, body: &str) -> bool {
    let has = |class: fn(&u8) -> bool| body.as_bytes().iter().any(class);
    let is_words = !has(u8::is_ascii_digit) && !has(u8::is_ascii_uppercase);
    let lead = &before.as_bytes()[before.len().saturating_sub(40)..];
    let inside_base64 = lead.len() == 40
        && matches!(lead.last(), Some(b'+' | b'/'))
        && lead.iter().all(|it| With("+/").holds(*it));
    let particular = match prefix {
        "eyJ" => body.contains(".eyJ") && body.matches('.').count() == 2,
        "AQ." => is_random(body),
        // A signed link shows the key's id on purpose.
        "AKIA" | "ASIA" => !before.ends_with("Credential=") && !before.ends_with("AWSAccessKeyId="),
        _ => true,
    };
    particular && !is_words && !inside_base64 && !is_made_up(body)
}

/// A bot's number, a colon and 35 characters that start with `AA`.
fn telegram(line: &str, at: usize) -> Option<Secret> {
    let word = line[at..].strip_prefix("bot").unwrap_or(&line[at..]);
    let number = run_of(word, |byte| byte.is_ascii_digit());
    let body = run_of(word[number.len()..].strip_prefix(":AA")?, |byte| URL_SAFE.holds(byte));
    let start = line.len() - word.len();
    let span = start..start + number.len() + ":AA".len() + body.len();
    ((8..=10).contains(&number.len()) && body.len() == 33 && !is_made_up(body)).then_some(Secret {
        kind: "a Telegram bot token",
        span,
        certainty: Certain,
    })
}

/// `ghs_`, the app's number, `_` and a JSON Web Token.
fn github_app(line: &str, at: usize) -> Option<Secret> {
    let body = run_of(line[at..].strip_prefix("ghs_")?, |byte| DOTTED.holds(byte));
    let body = body.trim_end_matches('.');
    let (_app, token) = body.split_once("_eyJ")?;
    let signature = token.split('.').nth(2).filter(|it| it.len() >= 40 && !is_made_up(it))?;
    Some(Secret {
        kind: "a GitHub token",
        span: at..at + "ghs_".len() + body.len(),
        certainty: if is_recited(signature) { Likely } else { Certain },
    })
}

/// The key to an encrypted `.env`. It is bare hex, so only its name tells.
fn dotenvx(line: &str, at: usize) -> Option<Secret> {
    let rest = line[at..].strip_prefix("DOTENV_PRIVATE_KEY")?;
    let rest = rest.trim_start_matches(crate::words::is_word_char);
    let rest = rest.trim_start_matches([' ', '=', ':', '"', '\'']);
    // Several keys may be given, with commas between.
    let keys = run_of(rest, |byte| Hex.holds(byte) || byte == b',').trim_end_matches(',');
    let start = line.len() - rest.len();
    (keys.split(',').all(|it| it.len() == 64) && !is_made_up(keys)).then(|| Secret {
        kind: "a dotenvx private key",
        span: start..start + keys.len(),
        certainty: if keys.contains("0123456789") { Likely } else { Certain },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::tests::random;

    #[test]
    fn every_format_is_found_at_its_length_and_not_below() {
        for Format(kind, prefixes, alphabet, length, _) in FORMATS {
            let body = match alphabet {
                Hex => "9f3a7c1e5b8d2046".repeat(4),
                Capitals => random(64).to_uppercase(),
                _ => format!("{}.eyJ{}.{}", random(15), random(15), random(40)),
            };
            let body = if *prefixes == ["eyJ"] || !body.contains('.') { body } else { random(200) };
            for prefix in *prefixes {
                let kind_at = |length| find(&format!("x = '{prefix}{}'", &body[..length])).pop();
                assert_eq!(kind_at(*length.start()).map(|it| it.kind), Some(*kind), "{prefix}");
                assert_eq!(kind_at(length.start() - 1), None, "{prefix}");
            }
        }
        assert_eq!(find(&format!("/bot483920175:AA{}/send", random(33))).len(), 1);
    }
}
