//! The folder that a linter or a gate runs in.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gates::InnerPath;

/// A folder of the repository, named from its top. `.` is the top itself.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub struct Subfolder(String);

impl Subfolder {
    /// Empty for the top.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// This folder in a checkout. It must exist there, and no symlink may lead out of the checkout.
    pub fn inside(&self, checkout: &Path) -> Result<PathBuf> {
        let folder = checkout.join(&self.0).components().collect::<PathBuf>();
        ensure!(folder.is_dir(), "its `dir`, {}, is not a folder in this tree", self.0);
        let stays = folder.canonicalize()?.starts_with(checkout.canonicalize()?);
        ensure!(stays, "its `dir`, {}, leads out of the repository", self.0);
        Ok(folder)
    }
}

impl TryFrom<String> for Subfolder {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        if matches!(typed.as_str(), "" | "." | "./") {
            return Ok(Self::default());
        }
        let path = InnerPath::try_from(typed)?;
        let names = path.as_str().split('/').filter(|name| !matches!(*name, "" | "."));
        Ok(Self(names.collect::<Vec<_>>().join("/")))
    }
}
