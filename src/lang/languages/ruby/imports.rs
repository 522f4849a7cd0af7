//! `require` and `require_relative`, the files that they lead to, and gems.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| all.extend(required(node)),
    is_guard: |node| node.kind() == "begin" || node.child("rescue").is_some(),
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates: |_, from, import| {
        let base = paths::join(paths::folder(from), &import.module).filter(|_| import.nearby);
        Ok(base.map_or_else(Vec::new, |it| with_endings(&it, &[".rb", "", ".so", ".bundle"])))
    },
    has_relative_imports: true,
    search_forms: |word| ["/", "\"", "'"].map(|it| format!("{it}{word}")).into(),
    ..ModuleSpec::BASE
};

pub const PACKAGES: PackageSpec = PackageSpec {
    package_of: |module| {
        let package = packages::unless_standard(packages::first_part(module), "")?;
        (!listed(include_str!("standard-modules.txt"), &package.to_lowercase())).then_some(package)
    },
    is_manifest: |name| name == "Gemfile" || name.ends_with(".gemspec"),
    is_other_source: |name| name == "Gemfile.lock",
    // Rails brings `active_record`, `action_view` and their kin.
    lists: |manifest, package| {
        packages::lists_loosely(manifest, package)
            || package.starts_with("acti") && packages::lists_loosely(manifest, "rails")
    },
    ..PackageSpec::BASE
};

fn required(call: Node) -> Option<Import> {
    let method = (call.kind() == "call").then(|| call.field_text("method"))?;
    (matches!(method, "require" | "require_relative") && call.field("receiver").is_none())
        .then_some(())?;
    let path = call.field("arguments")?.first()?;
    (path.kind() == "string" && path.child("interpolation").is_none())
        .then(|| Import { nearby: method == "require_relative", ..Import::new(call, path) })
}
