//! Pointing a link in Markdown at the place that its target, or the page itself, moved to.

use super::markdown;
use crate::fix::Replacement;
use crate::paths;
use crate::review::change::Change;

/// The edits for the links on a line that this change broke by renaming a file.
pub fn edits(change: &Change, page: &str, number: usize, line: &str) -> Vec<Replacement> {
    if !paths::is_markdown(page) {
        return Vec::new();
    }
    let old_page = change.file(page).and_then(|it| it.lost_path()).unwrap_or(page);
    let mut edits = Vec::new();
    for link in markdown::links(line.trim()).iter().filter(|it| !it.path.is_empty()) {
        let meant = |page: &str| match link.path.strip_prefix('/') {
            Some(rooted) => paths::join("", rooted),
            None => paths::join(paths::folder(page), &link.path),
        };
        let exists = |path: &String| change.has(path).unwrap_or(false);
        if link.form == markdown::Form::Address || meant(page).is_none_or(|it| exists(&it)) {
            continue;
        }
        let now = |path: String| change.renamed(&path).or(Some(path)).filter(exists);
        let Some(target) = meant(old_page).and_then(now).or_else(|| now(meant(page)?)) else {
            continue;
        };
        let new = match relative(paths::folder(page), &target) {
            _ if link.path.starts_with('/') => format!("/{target}"),
            path if link.path.starts_with("./") && !path.starts_with("../") => format!("./{path}"),
            path => path,
        };
        let new = new.replace(' ', "%20").replace('(', "%28").replace(')', "%29");
        let old = link.path.replace(' ', "%20");
        for (at, _) in line.match_indices(&old).filter(|(at, _)| is_target(line, *at, old.len())) {
            edits.push(Replacement::in_line(number, line, at..at + old.len(), &new));
        }
    }
    edits
}

/// Whether these bytes are the whole path of a link, and not its text or part of another path.
fn is_target(line: &str, at: usize, length: usize) -> bool {
    let (before, after) = (line[..at].trim_end_matches('<'), &line[at + length..]);
    ["](", "]: ", "=\"", "='"].iter().any(|it| before.ends_with(it))
        && after.chars().next().is_none_or(|c| ")#?>\"' \t".contains(c))
}

fn relative(folder: &str, target: &str) -> String {
    let from: Vec<&str> = folder.split('/').filter(|it| !it.is_empty()).collect();
    let to: Vec<&str> = target.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
