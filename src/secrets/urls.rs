//! Passwords in addresses of the form `scheme://user:password@host`.

use super::{Certainty, Secret, is_placeholder, run_of};

pub(super) fn find(line: &str) -> impl Iterator<Item = Secret> {
    let colons = memchr::memchr_iter(b':', line.as_bytes());
    colons.filter(|at| line[*at..].starts_with("://")).filter_map(|at| {
        let start = at + "://".len();
        let authority =
            run_of(&line[start..], |byte| byte.is_ascii_graphic() && !b"/\"'`\\".contains(&byte));
        let (login, host) = authority.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        if password.len() < 4 || password == user || host.is_empty() || is_placeholder(password) {
            return None;
        }
        let host = host.split(':').next().unwrap_or_default();
        let is_public =
            host.contains('.') && !host.starts_with("127.") && !host.contains("example");
        let start = start + user.len() + 1;
        Some(Secret {
            kind: "a password in a URL",
            span: start..start + password.len(),
            certainty: if is_public { Certainty::Likely } else { Certainty::Guessed },
        })
    })
}
