//! The files behind the addresses at which a project is published: on its forge, and on its site.

use anyhow::Result;

use super::tail;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::Change;

/// The path that an address names on the default branch of this very repository.
pub fn own_file(change: &Change, address: &str) -> Result<Option<String>> {
    let Some((project, path)) = forge_file(address) else { return Ok(None) };
    let project = project.to_lowercase();
    Ok(change
        .once(&project, || is_own(change, &project))?
        .then(|| path.trim_end_matches('/').to_owned()))
}

/// `owner/name` and the path.
fn forge_file(address: &str) -> Option<(&str, &str)> {
    let (host, rest) = address.strip_prefix("https://")?.split_once('/')?;
    let (project, rest) = rest.split_at(rest.match_indices('/').nth(1)?.0);
    let rest = match host {
        "raw.githubusercontent.com" => rest,
        "github.com" | "gitlab.com" => {
            let rest = rest.strip_prefix("/-").unwrap_or(rest);
            ["/blob", "/tree", "/raw", "/edit"].iter().find_map(|it| rest.strip_prefix(it))?
        }
        _ => return None,
    };
    let path = ["/main/", "/master/", "/HEAD/"].iter().find_map(|it| rest.strip_prefix(it))?;
    Some((project, path)).filter(|_| super::is_literal(path))
}

/// By what the manifests say, or by the README's badge for a workflow that the tree has.
fn is_own(change: &Change, project: &str) -> Result<bool> {
    const KEYS: [&str; 6] =
        ["module ", "repository", "homepage", "source", "repo_url", "url\": \"git"];
    let names_it = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', '"']);
        let after = line.split_once(&format!(".com/{project}")).map(|(_, after)| after);
        KEYS.iter().any(|it| line.starts_with(it))
            && after.is_some_and(|it| {
                !it.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
            })
    };
    let lower_case = |path| {
        change
            .once(path, || Ok(Indexed::new(change.text(path)?.unwrap_or_default().to_lowercase())))
    };
    for manifest in ["package.json", "Cargo.toml", "pyproject.toml", "go.mod", "mkdocs.yml"] {
        if lower_case(manifest)?.lines_with(project).any(|(_, line)| names_it(line)) {
            return Ok(true);
        }
    }
    let (readme, badge) = (lower_case("README.md")?, format!("/{project}/actions/workflows/"));
    let start = readme.starts(0..readme.len(), &badge).next();
    let workflow =
        start.and_then(|at| readme[at + badge.len()..].split(['/', ')', '"', '?', '\n']).next());
    workflow.map_or(Ok(false), |it| change.has(&format!(".github/workflows/{it}")))
}

/// The Markdown page that a site would serve for a route in the page `from`. The route may start
/// with one folder that only the site has, such as `/docs`.
pub fn page(change: &Change, from: &str, route: &str) -> Result<Option<String>> {
    let whole = tail(route).trim_end_matches('/').trim_end_matches(".html");
    let shorter = whole.split_once('/').filter(|_| route.starts_with('/')).map(|(_, rest)| rest);
    for route in [whole].into_iter().chain(shorter).filter(|it| !it.is_empty()) {
        for folder in paths::ancestors(from) {
            for ending in [".md", ".mdx", "/index.md"] {
                let path = paths::child(folder, &format!("{route}{ending}"));
                if change.has(&path)? {
                    return Ok(Some(path));
                }
            }
        }
    }
    Ok(None)
}
