//! `file:` URIs and the paths that they name.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use serde_json::Value;

/// `None` for what is no file on this machine, such as a buffer that was never saved.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().is_some_and(|it| it.eq_lowercase("file"));
    let is_local = uri.authority().is_none_or(|it| ["", "localhost"].contains(&it.as_str()));
    let path = PathBuf::from(crate::text::percent_decoded(uri.path().as_str()));
    (is_file && is_local && path.is_absolute()).then_some(path)
}

pub fn of(path: &Path) -> Uri {
    let uri = format!("file://{}", escaped(path.as_os_str().as_bytes(), b"/"));
    uri.parse().expect("every byte that a URI may not hold is escaped")
}

/// Escapes what some editors leave bare in a message's URIs, such as the brackets of `[id].tsx`.
pub fn repair_all(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(repair_all),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(uri) if key == "uri" || key.ends_with("Uri") => {
                        *uri = escaped(uri.as_bytes(), b"/%:@!$&'()*+,;=");
                    }
                    _ => repair_all(field),
                }
            }
        }
        _ => {}
    }
}

fn escaped(bytes: &[u8], also_plain: &[u8]) -> String {
    let mut text = String::new();
    for byte in bytes {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(byte) || also_plain.contains(byte) {
            text.push(char::from(*byte));
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}
