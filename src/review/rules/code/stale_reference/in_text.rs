//! Uses of a name in files that are not in its language: documents, templates and configuration.

use super::super::references::Home;
use crate::git::Match;
use crate::lang::{DefinitionKind, Namespace};
use crate::paths;
use crate::words::{listed, places, split_identifier};

/// Quoted as code or used in a sample, and not in a note on what changed.
pub fn is_documented(found: &Match, name: &str) -> bool {
    const PAST: &str = "removed renamed deprecated replaced formerly previously longer upgrade upgrading migration migrating";
    let as_code = |(before, after): (&str, &str)| {
        before.ends_with('`') && after.starts_with(['`', '(', '='])
            || before.ends_with('.') && after.starts_with('(')
    };
    places(&found.text, name).any(as_code)
        && ![&found.path, &found.text]
            .into_iter()
            .flat_map(|it| split_identifier(it))
            .any(|it| listed(PAST, &it))
}

/// Without a grammar, only a name that could be nothing else counts, and only spelt as code.
pub fn in_other_text(home: &Home, found: &Match) -> bool {
    let name = home.definition.name.as_str();
    let spec = &home.language.names;
    let as_code = |(before, after): (&str, &str)| {
        if paths::is_prose(&found.path) {
            let owned = home
                .definition
                .owner
                .as_ref()
                .is_some_and(|it| before.ends_with(&format!("{it}.")));
            let quoted =
                before.ends_with('`') && after.starts_with(['`', '(']) || before.contains(":: ");
            owned
                || quoted
                    && home.definition.kind != DefinitionKind::Value
                    && home.definition.owner.is_none()
        } else if listed(spec.templates, paths::extension(&found.path)) {
            if let Some(is_use) = home.language.definitions.is_template_use {
                let is_own =
                    home.language.module_word(&found.path) == home.language.module_word(home.path);
                return is_use(home.definition.kind, is_own, before, after);
            }
            !before.ends_with(['"', '\'', '@', ':', '-', '#', '/'])
                && !after.starts_with([':', '=', '"', '-'])
                && (!spec.templates_use_dots || before.ends_with('.'))
                && before.matches('\'').count().is_multiple_of(2)
        } else {
            // Configuration and CI name code by its module: `shop.cli:run`, `com.shop.Main`.
            let module = home.language.module_word(home.path);
            let package = paths::name(paths::folder(home.path));
            let qualifier = before.trim_end_matches(['.', ':']);
            qualifier.len() < before.len()
                && (qualifier.ends_with(module)
                    || matches!(spec.namespace, Namespace::Package) && qualifier.ends_with(package))
        }
    };
    split_identifier(name).len() > 1 && places(&found.text, name).any(as_code)
}
