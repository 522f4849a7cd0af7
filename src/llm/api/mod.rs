//! The backends that are reached over HTTP.

use anyhow::Result;

use super::failure::Failure;
use super::prompt::Outgoing;
use super::{Answer, Model};
use crate::config::model as config;

pub(super) struct Api;

#[expect(clippy::unused_self, reason = "placeholder")]
impl Api {
    pub fn new(_: Model) -> Result<Self> {
        anyhow::bail!("PLACEHOLDER: the HTTP backends are not built yet")
    }

    pub fn is_vendor(settings: &config::Model) -> bool {
        settings.url.is_none()
    }

    pub fn ask(&self, _: &Outgoing) -> Result<Answer, Failure> {
        Err(Failure::malformed("PLACEHOLDER"))
    }

    pub fn probe(&self) -> Result<String, Failure> {
        Err(Failure::malformed("PLACEHOLDER"))
    }
}
