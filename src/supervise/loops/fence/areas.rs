//! Schemas, auth, payments, secrets and cryptography, known by a file's path or by what a line does.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::edit::{Edit, Side, is_prose};
use super::{Rule, Violation, pattern};
use crate::{paths, secrets};

struct Area {
    rule: Rule,
    /// Matched against the path in lower case, with `_` between the words of a camel-case name.
    paths: Regex,
    /// Matched against a line without its comments and spacing.
    code: Regex,
}

static AREAS: LazyLock<[Area; 5]> = LazyLock::new(|| {
    let words = |any: &str| format!("(^|[^a-z])({any})([^a-z]|$)");
    let area = |rule, paths: &str, code: &str| Area {
        rule,
        paths: pattern(paths),
        code: pattern(&format!("(?xi){code}")),
    };
    [
        area(
            Rule::Schema,
            r"(^|/)(migrations?|db/migrate|alembic|flyway|liquibase)/|(^|/)(schema|structure)\.(sql|rb)$|\.prisma$",
            r"\b(drop|alter|truncate)\s+(table|database|schema)\b | \bdrop\s+(column|index)\b
            | \bcreate\s+(table\s+(if\s|\S+\s*\()|(unique\s+)?index\s+\S+\s+on\b)
            | \bdelete\s+from\s+[\w.]+\s*(;|\)|$) | \b(drop|remove|rename|add|change)_(column|table)\b
            | \b(db|sa)\.column\( | =(mapped_)?column\( | =models\.(\w+field|foreignkey)\(",
        ),
        area(
            Rule::Auth,
            &words(
                "auth[nz]?|authenticat(e|ion|or)|authori[sz](e|ation|er)|oauth|oidc|login|\
                 permissions?|rbac|acls?|sso|saml|jwt|passwords?|csrf|sudoers|codeowners",
            ),
            r"(login|auth|admin|permissions?|roles?)_?required | \bis_?(admin|superuser|staff|authenticated|authori[sz]ed)\b
            | \b(has|check|require|ensure|verify)s?_?(permission|perm|role|auth|admin|password|login)s?\b
            | \b(pre)?(authenticate|authori[sz]e)(_?user)?[(!] | permission_classes | csrf | \bjwt\.
            | \brole={2,3} | \bchmod\W*(0?o?777|\w\+s) | \b(grant|revoke)\s+(all|select|insert|update)\b",
        ),
        area(
            Rule::Payments,
            &words("payments?|billing|stripe|paypal|refunds?|payouts?"),
            r"\b(stripe|paypal|braintree|adyen)(\.|::) | payment_?intent | card_?number
            | \b(charge|refund|capture|process)_?(card|customer|payment)",
        ),
        area(
            Rule::Secrets,
            &(words("secrets?|credentials?|keystore") + r"|(^|/)\.env(\.|$)|\.(pem|key|p12|pfx)$"),
            r"\b(secret_?key|client_?secret|private_?key|signing_?key)\b",
        ),
        area(
            Rule::Crypto,
            &words("crypto|cryptography|ciphers?|(en|de)crypt(ion)?"),
            r"\b(hashlib|hmac|bcrypt|scrypt|argon2|pbkdf2|fernet|nacl|openssl)\b | \bcrypto[./]
            | \b(en|de)crypt\w*\( | \b(aes|rsa)(\.|::) | \bverify=false | insecure_?skip_?verify
            | reject_?unauthorized | accept_invalid_certs | compare_digest | messagedigest",
        ),
    ]
});

pub fn violations(edit: &Edit) -> Vec<Violation> {
    let mut found: Vec<Violation> = leaked(edit).into_iter().collect();
    let is_template = [".example", ".sample"].iter().any(|end| edit.path.ends_with(end));
    let is_lock = paths::name(&edit.path).contains("lock.") || edit.path.ends_with("lock");
    if is_template || is_lock || edit.paths().all(|path| is_prose(path) || paths::is_test(path)) {
        return found;
    }
    let lines = changed_code(edit);
    for area in AREAS.iter() {
        // Migrations run by name and are often checksummed, so no change to one is harmless.
        let matters = area.rule == Rule::Schema || edit.opaque || !lines.is_empty();
        if matters && edit.paths().any(|path| area.paths.is_match(&with_word_breaks(path))) {
            found.push(Violation::of_file(area.rule, edit, ""));
            continue;
        }
        let hits = lines.iter().filter(|(_, code)| area.code.is_match(code));
        let hits: Vec<&str> = hits.map(|(line, _)| *line).collect();
        if !hits.is_empty() {
            found.push(Violation::of_lines(area.rule, edit, "adds or removes", &hits));
        }
    }
    found
}

fn leaked(edit: &Edit) -> Option<Violation> {
    let masked = secrets::redact(edit.new.text);
    let pairs = edit.new.text.lines().zip(masked.lines());
    let fresh =
        pairs.filter(|(line, masked)| line != masked && !edit.old.text.contains(line.trim()));
    let lines: Vec<&str> = fresh.map(|(_, masked)| masked).collect();
    (!lines.is_empty()).then(|| Violation::of_lines(Rule::Secrets, edit, "gains a secret", &lines))
}

/// The lines outside tests that were added or removed, as written and as code. A line that a
/// hunk only carries along is left out, unless nothing else in that hunk differs.
fn changed_code<'a>(edit: &Edit<'a>) -> Vec<(&'a str, String)> {
    let read = |side: &Side<'a>, lines: std::ops::Range<usize>| -> Vec<(&'a str, String)> {
        let lines = lines.filter(|number| !side.test_lines.contains(number));
        let lines = lines.map(|number| (side.line(number), side.code(number)));
        lines.filter(|(_, code)| !code.is_empty()).collect()
    };
    let mut changed = Vec::new();
    for hunk in &edit.hunks {
        let added = read(&edit.new, hunk.added.clone());
        let removed = read(&edit.old, hunk.removed.clone());
        let mut balance: HashMap<String, i64> = HashMap::new();
        for (lines, weight) in [(&added, 1), (&removed, -1)] {
            for (_, code) in lines {
                *balance.entry(code.clone()).or_default() += weight;
            }
        }
        let only_shifted = balance.values().all(|count| *count == 0);
        let both = added.into_iter().chain(removed);
        changed.extend(both.filter(|(_, code)| only_shifted || balance[code] != 0));
    }
    changed
}

fn with_word_breaks(path: &str) -> String {
    static WORD_BREAK: LazyLock<Regex> = LazyLock::new(|| pattern("([a-z])([A-Z])"));
    WORD_BREAK.replace_all(path, "${1}_$2").to_lowercase()
}
