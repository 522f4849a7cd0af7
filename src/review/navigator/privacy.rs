//! Which files a model may be shown.

use crate::config::Globs;
use crate::context::Context;
use crate::review::change::{ChangedFile, paths};

/// Files that exist to hold credentials. Redaction cannot know every form of one, so none is sent.
const CREDENTIAL_FILES: [&str; 13] = [
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    "*.pem",
    "*.key",
    "*.p12",
    "*.tfvars",
    "*.tfstate",
    "id_{rsa,dsa,ecdsa,ed25519}",
    "{credentials,secrets}.{json,yml,yaml,toml}",
];

pub struct Privacy<'a> {
    excluded: &'a Globs,
    credentials: Globs,
}

impl<'a> Privacy<'a> {
    pub fn of(cx: &'a Context) -> Self {
        let credentials = Globs::new(CREDENTIAL_FILES).expect("the built-in patterns are valid");
        Self { excluded: &cx.config_or_default().review.exclude, credentials }
    }

    /// Why neither the name nor the text of a path is sent.
    pub fn withholds(&self, path: &str) -> Option<&'static str> {
        if self.excluded.matches(path) {
            Some("excluded")
        } else {
            (paths::is_env_file(path) || self.credentials.matches(path))
                .then_some("may hold credentials")
        }
    }

    pub fn allows(&self, path: &str) -> bool {
        self.withholds(path).is_none()
    }

    /// A file that is renamed out of an excluded folder brings that folder's text with it.
    pub fn withholds_file(&self, file: &ChangedFile) -> Option<&'static str> {
        self.withholds(&file.path).or_else(|| self.withholds(&file.old.as_ref()?.entry.path))
    }
}
