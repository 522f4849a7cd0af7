//! Git's configuration, version and hooks folder.

mod hook_files;

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use hook_files::{HookFile, LAUNCHERS, Occupant, is_executable, lefthook_local_file};

use super::Repo;
use super::command::{fields, path_text};

/// Major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GitVersion(pub u32, pub u32);

impl GitVersion {
    pub const OLDEST_SUPPORTED: Self = Self(2, 39);

    /// Whether `hook.NAME.command` works. An older git ignores it silently.
    pub fn has_config_hooks(self) -> bool {
        self >= Self(2, 54)
    }

    fn parse(printed: &str) -> Option<Self> {
        let mut numbers = printed.strip_prefix("git version ")?.split('.');
        Some(Self(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }
}

impl fmt::Display for GitVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// One value in git's configuration.
#[derive(Clone, Debug)]
pub struct GitSetting {
    /// Whether it comes from the user's or the system's file, and so holds for other repositories.
    pub is_global: bool,
    pub key: String,
    pub value: String,
}

impl GitSetting {
    pub(super) fn means_no(&self) -> bool {
        ["no", "false", "off", "0", ""].contains(&self.value.to_lowercase().as_str())
    }
}

impl Repo {
    pub fn git_version(&self) -> Result<GitVersion> {
        let printed = self.git(["version"]).text()?;
        GitVersion::parse(&printed).with_context(|| format!("cannot read \"{printed}\""))
    }

    /// The folder of git's own programs, which a hook sees as `GIT_EXEC_PATH`.
    pub fn git_programs(&self) -> Result<String> {
        self.git(["--exec-path"]).text()
    }

    /// Where git looks for this work tree's hook files, with links resolved. It may not exist.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        // Asked for an absolute path, git dies on a `core.hooksPath` that cannot exist.
        let printed = self.git(["rev-parse", "--git-path", "hooks"]).bytes()?;
        // An empty value is printed as the current folder, but turns hooks off.
        let is_empty =
            |mut values: Vec<GitSetting>| values.pop().is_some_and(|it| it.value.is_empty());
        if printed == b"./\n" && is_empty(self.git_settings(r"^core\.hookspath$")?) {
            return Ok(PathBuf::from("/dev/null"));
        }
        let named = OsStr::from_bytes(printed.strip_suffix(b"\n").unwrap_or(&printed));
        Ok(resolved(&self.root().join(named)))
    }

    /// The values whose keys match a regular expression, weakest first.
    pub fn git_settings(&self, pattern: &str) -> Result<Vec<GitSetting>> {
        let git = self.git(["config", "-z", "--show-scope", "--get-regexp", pattern]);
        let listing = git.answer()?.unwrap_or_default();
        let words: Vec<String> = fields(&listing).map(path_text).collect();
        let setting = |[scope, entry]: &[String; 2]| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            let is_global = matches!(scope.as_str(), "global" | "system");
            GitSetting { is_global, key: key.to_owned(), value: value.to_owned() }
        };
        Ok(words.as_chunks().0.iter().map(setting).collect())
    }

    /// Sets a key in the repository's own config file, which all work trees share.
    pub fn set_git_setting(&self, key: &str, value: &str) -> Result<()> {
        self.git(["config", "--local", "--replace-all", key, value]).bytes().map(drop)
    }

    pub fn remove_git_section(&self, section: &str) -> Result<()> {
        self.git(["config", "--local", "--remove-section", section]).bytes().map(drop)
    }

    /// Whether `git add -A` would leave a path of this work tree out. A tracked one never is.
    pub fn would_ignore(&self, path: &Path) -> Result<bool> {
        Ok(self.git(["check-ignore", "-q", "--"]).arg(path).answer()?.is_some())
    }
}

/// `path` with the links in its existing part resolved.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendors_versions_are_read() {
        let parse = GitVersion::parse;
        assert_eq!(parse("git version 2.39.5 (Apple Git-154)"), Some(GitVersion(2, 39)));
        assert!(parse("git version 2.54.0.rc1").unwrap().has_config_hooks());
        assert!(parse("git version 3.0.0").unwrap().has_config_hooks());
        assert!(!parse("git version 2.9.1").unwrap().has_config_hooks());
    }
}
