//! Random values given to a name that says they are secret.

use super::randomness::{is_made_up, is_random};
use super::{Certainty, Secret, run_of};

const SECRET_ENDINGS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authkey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "licensekey",
    "appkey",
    "secretkeybase",
    "authorization",
];
/// Names that end like a secret's and are none.
const HARMLESS: &[&str] =
    &["public", "csrf", "xsrf", "pagetoken", "nexttoken", "hashed", "encrypted"];
/// What people type where a password goes.
const STOCK_WORDS: &[&str] = &[
    "pass", "password", "passwd", "pwd", "secret", "token", "test", "admin", "root", "user",
    "guest", "postgres", "mysql", "foo", "bar", "baz", "key", "apikey", "none", "null", "true",
    "false",
];
const LONGEST_NAME: usize = 80;
const LONGEST_VALUE: usize = 512;

/// Whether a variable or key of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    let letters = name.chars().filter(char::is_ascii_alphabetic);
    let letters: String = letters.map(|c| c.to_ascii_lowercase()).collect();
    (SECRET_ENDINGS.iter().any(|it| letters.ends_with(it)) || name.ends_with("_PASS"))
        && !HARMLESS.iter().any(|it| letters.contains(it))
}

/// Whether a value is a variable, a blank to fill in or a stock word.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let word = lower.trim_start_matches("my").trim_start_matches("your");
    let word = word.trim_matches(|c: char| !c.is_ascii_alphabetic());
    value.starts_with(['$', '%', '<', '[', '{', '(', '*', '#', '\\'])
        || ["${", "{{", "#{", "$(", "...", "***"].iter().any(|it| value.contains(it))
        || value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        || STOCK_WORDS.contains(&word)
        || ["password", "secret"].iter().any(|it| word.ends_with(it))
        || is_made_up(value)
}

/// Whether a value starts with what dotenvx, SOPS or Jasypt writes in place of a secret.
pub fn is_ciphertext(value: &str) -> bool {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let encoded = |opening| value.strip_prefix(opening).map_or(0, |it| run_of(it, is_base64).len());
    encoded("encrypted:") >= 64
        || encoded("ENC(") >= 24
        || value.starts_with("ENC[AES256_GCM,data:")
        || value.starts_with("ENC[PKCS7,")
}

pub(super) fn find(line: &str) -> impl Iterator<Item = Secret> {
    memchr::memchr2_iter(b'=', b':', line.as_bytes()).filter_map(|at| {
        let rest = &line[at + 1..];
        let rest = rest.strip_prefix(['=', '>']).unwrap_or(rest).trim_start();
        let quoted = rest.starts_with(['"', '\'', '`']);
        let rest = &rest[usize::from(quoted)..];
        let rest = ["Bearer ", "Basic ", "Token ", "token "]
            .iter()
            .find_map(|scheme| rest.strip_prefix(scheme))
            .unwrap_or(rest);
        let start = line.len() - rest.len();
        let rest = &rest[..rest.floor_char_boundary(LONGEST_VALUE)];
        let stops: &[u8] = if quoted { b"\"'`" } else { b"\"'`,;&<\\" };
        let value = run_of(rest, |byte| byte.is_ascii_graphic() && !stops.contains(&byte));
        if value.len() < 10 {
            return None;
        }
        let name = name_before(&line[line.ceil_char_boundary(at.saturating_sub(LONGEST_NAME))..at]);
        let is_code = !quoted && value.contains(['(', '[', '{', '.', ':']);
        let long_enough = value.len() >= 16 || name.to_ascii_lowercase().contains("pass");
        let found = is_secret_name(name)
            && long_enough
            && !is_code
            && !value.contains("://")
            && is_random(value)
            && !is_placeholder(value)
            && !is_ciphertext(value);
        found.then(|| Secret {
            kind: "a random value with the name of a secret",
            span: start..start + value.len(),
            certainty: Certainty::Guessed,
        })
    })
}

/// The name that is being assigned to, past any quotes, brackets and a string type.
fn name_before(before: &str) -> &str {
    let before = before.trim_end();
    let typed = ["&'static str", "&str", " str", " string", " String"];
    let before = typed.iter().find_map(|it| before.strip_suffix(it)).unwrap_or(before);
    let before = before.trim_end_matches([' ', '"', '\'', ']', ':', '\\']);
    before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).next().unwrap_or("")
}
