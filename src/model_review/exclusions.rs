//! Every `review.exclude` that a model is held to.
//!
//! Whoever can edit a checkout can edit its `jarvis.toml`, and no approval covers that key. So a
//! path stays private until no version of the file that the work is measured against lists it.

use anyhow::Result;
use serde::Deserialize;

use crate::config::{Globs, Layer, PROJECT_FILE};
use crate::context::{self, Context};
use crate::git::{Oid, Side};
use crate::review::diff_range::DiffRange;
use crate::text;

/// The one key, so that a version whose other keys this jarvis does not know still counts.
#[derive(Deserialize)]
struct File {
    review: Section,
}

#[derive(Deserialize)]
struct Section {
    exclude: Globs,
}

/// A version that is absent or is not TOML lists nothing. The config in force has to be valid.
fn listed(text: &str) -> Option<Globs> {
    toml::from_str::<File>(text).ok().map(|file| file.review.exclude)
}

/// Those in force, of each config file on its own, of HEAD and of the default branch.
pub(super) fn of_clone(cx: &Context) -> Result<Vec<Globs>> {
    let (repo, mut lists) = (&cx.repo, vec![cx.config()?.review.exclude.clone()]);
    let own = context::config_files(repo.root(), repo.common_dir());
    let mut files: Vec<_> = own.into_iter().map(|(_, path)| path).collect();
    let remote = repo.remote_default_branch()?;
    let mut revisions = vec!["HEAD".to_owned()];
    revisions.extend(remote.iter().map(|branch| branch.tip.to_string()));
    if repo.git_dir() != repo.common_dir()
        && let Some(main) = repo.worktrees()?.first()
    {
        files.push(main.root.join(PROJECT_FILE));
    }
    for name in remote.iter().map(|it| &*it.name).chain(["main", "master", "trunk", "develop"]) {
        if let Some(tip) = repo.resolve(&format!("refs/heads/{name}"))? {
            revisions.push(tip.to_string());
            break;
        }
    }
    lists.extend(files.iter().filter_map(|path| listed(&text::read_typed(path).ok()??)));
    lists.extend(at(cx, revisions.iter().map(String::as_str))?);
    Ok(lists)
}

/// Those on either side of a change.
pub(super) fn of_change(cx: &Context, diff_range: &DiffRange) -> Result<Vec<Globs>> {
    let after = if let Side::Tree(id) = &diff_range.after { Some(id) } else { None };
    // Its misspelt key may be `exclude`. Once HEAD has the commit, HEAD's valid config covers it.
    if let Some(id) = after
        && let Some(layer) = Layer::committed(&cx.repo, id)
    {
        let is_on_head = || {
            cx.repo
                .head()
                .ok()
                .flatten()
                .is_some_and(|head| cx.repo.is_ancestor(id, &head).unwrap_or(false))
        };
        cx.config_with(Some(layer))
            .check()
            .or_else(|error| if is_on_head() { Ok(()) } else { Err(error) })?;
    }
    at(cx, diff_range.base.iter().chain(&diff_range.merged).chain(after).map(Oid::as_str))
}

fn at<'a>(cx: &Context, revisions: impl Iterator<Item = &'a str>) -> Result<Vec<Globs>> {
    let mut lists = Vec::new();
    for revision in revisions {
        lists.extend(cx.repo.file_text(revision, PROJECT_FILE)?.as_deref().and_then(listed));
    }
    Ok(lists)
}
