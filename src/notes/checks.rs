//! The checks that a route declares, as far as they need no model.

use std::collections::BTreeSet;
use std::path::Path;

use super::document::Document;
use crate::config::notes::Route;
use crate::data::wikilinks::{self, Names};
use crate::git::Hidden;
use crate::text;

/// What is wrong with a document, a line for each fault.
pub fn faults(
    route: &Route,
    root: &Path,
    path: &str,
    document: &Document,
    names: &Names,
    hidden: &Hidden,
) -> Vec<String> {
    let mut faults = Vec::new();
    if route.frontmatter && document.keys.is_empty() {
        faults.push("it has no frontmatter".to_owned());
    }
    let missing = route.required.iter().filter(|key| document.values(key).is_empty());
    faults.extend(missing.map(|key| format!("`{key}` is missing")));
    for key in &route.links {
        let targets = document.values(key).into_iter().flat_map(|value| {
            if value.contains("[[") {
                wikilinks::targets(&value)
            } else {
                vec![wikilinks::target(&value).to_owned()]
            }
        });
        faults.extend(
            targets
                .filter(|it| !names.has_id(it))
                .map(|it| format!("`{key}` links to {it}, which does not exist")),
        );
    }
    if route.wikilinks {
        let broken = wikilinks::targets(&document.body).into_iter().filter(|it| !names.has(it));
        faults.extend(broken.map(|it| format!("[[{it}]] does not exist")));
    }
    if let Some(key) = &route.variables {
        let declared = document.values(key).join(",");
        let undeclared = variables(&document.body)
            .into_iter()
            .filter(|name| declared.split(',').all(|it| it.trim() != *name));
        faults.extend(undeclared.map(|name| format!("{{{{{name}}}}} is not declared in `{key}`")));
    }
    faults.extend(manifest_fault(&route.manifest, root, path, hidden));
    faults
}

/// The names in `{{name}}`, `{{ name.field }}` and `{{name | filter}}`.
fn variables(body: &str) -> BTreeSet<&str> {
    let insides = body.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let names = insides.filter_map(|inside| Some(inside.split(['.', '|']).next()?.trim()));
    let is_name = |name: &&str| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    names.filter(is_name).filter(|name| !matches!(*name, "else" | "this")).collect()
}

fn manifest_fault(
    manifests: &[String],
    root: &Path,
    path: &str,
    hidden: &Hidden,
) -> Option<String> {
    let wanted = manifests.first()?;
    let mut places = Path::new(path)
        .ancestors()
        .skip(1)
        .flat_map(|folder| manifests.iter().map(|name| folder.join(name)));
    let Some(found) =
        places.find(|it| root.join(it).is_file() && !hidden.hides(&it.to_string_lossy()))
    else {
        return Some(format!("there is no {wanted} in its folder or above it"));
    };
    let text = text::read_typed(&root.join(&found)).ok().flatten().unwrap_or_default();
    match serde_json::from_str::<serde_json::Value>(&text) {
        Ok(manifest) if manifest["name"].is_string() => None,
        Ok(_) => Some(format!("{} has no `name`", found.display())),
        Err(error) => Some(format!("{} is not valid JSON: {error}", found.display())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_names_and_not_template_syntax() {
        let found = variables(
            "{{a}} {{ b.c }} {{d | upper}} {{#if e}} {{else}} {{/if}} {{ \"x\": 1 }} {{open",
        );
        assert_eq!(Vec::from_iter(found), ["a", "b", "d"]);
    }
}
