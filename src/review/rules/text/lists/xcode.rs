//! The files that an Xcode project builds or copies.

use std::collections::{HashMap, HashSet};

use super::Kind;
use super::item::Item;
use crate::data::{Failure, Format, Node};
use crate::paths;
use crate::words::listed;

pub const KIND: Kind = Kind {
    language: Some("property list syntax"),
    sources: "swift m mm c cpp xib storyboard",
    takes_all: |_, _| false,
    ignores_case: true,
    read,
};

/// What is built or downloaded, and seldom committed.
const PRODUCTS: &str = "framework xcframework a dylib tbd app appex bundle";

fn read(path: &str, text: &str) -> Result<Vec<Item>, Failure> {
    let root = Format::Plist.parse(text)?;
    let mut objects: HashMap<&str, &Node> = root["objects"].entries().collect();
    let all = || root["objects"].children();
    let in_phases = all().flat_map(|phase| phase["files"].texts()).filter_map(|id| objects.get(id));
    let used: HashSet<&str> = in_phases.filter_map(|file| file["fileRef"].text()).collect();
    let made: HashSet<&str> =
        all().flat_map(|phase| phase["outputPaths"].texts()).map(paths::name).collect();

    let project = &root["objects"][root["rootObject"].text().unwrap_or_default()];
    let beside = paths::folder(paths::folder(path));
    let top = paths::join(beside, project["projectDirPath"].text().unwrap_or_default());
    // Each object with its group's folder, if that is in the repository, and whether the group is used.
    let mut pending =
        Vec::from_iter(project["mainGroup"].text().map(|id| (id, top.clone(), false)));
    let mut items = Vec::new();
    while let Some((id, group, is_used)) = pending.pop() {
        let Some(object) = objects.remove(id) else { continue };
        let (own, is_used) =
            (object["path"].text().unwrap_or_default(), is_used || used.contains(id));
        let folder = match object["sourceTree"].text() {
            Some("<group>") => group,
            Some("SOURCE_ROOT") => top.clone(),
            _ => None,
        };
        let below =
            folder.as_ref().and_then(|it| paths::join(it, own)).filter(|_| !own.starts_with('/'));
        pending.extend(object["children"].texts().map(|child| (child, below.clone(), is_used)));
        let is_input = object["isa"].text() == Some("PBXFileReference")
            && !listed(PRODUCTS, paths::extension(own))
            && !made.contains(paths::name(own));
        let item = folder
            .filter(|_| is_used && is_input)
            .and_then(|it| Item::exact(&it, own, object.line));
        items.extend(
            item.filter(|it| !paths::is_vendored(&it.path) && !it.path.contains("Carthage/")),
        );
    }
    items.sort_by_key(|it| it.line);
    Ok(items)
}
