//! `using`, which brings in a whole namespace or gives one name.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| all.extend(import(node)),
    // An attribute is used without the end of its name.
    is_implicitly_used: |_, _, name, _| name.local.ends_with("Attribute"),
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    member_accesses: &["member_access_expression"],
    module_of_owner: type_of_owner,
    find_missing,
    has_extensions: true,
    ..ModuleSpec::BASE
};

fn import(node: Node) -> Option<Import> {
    let path = (node.kind() == "using_directive").then(|| node.children().last())??;
    let mut import = Import::new(node, path);
    match node.field("name").filter(|it| *it != path) {
        Some(alias) => {
            let exported = node.child("global").is_some();
            import
                .names
                .push(Imported { exported, ..Imported::new(None, alias.text(), alias.line()) });
        }
        None => import.wildcard = true,
    }
    Some(import)
}

/// Only in a static class or an enum, which inherit nothing and which no property can stand for.
fn find_missing(
    project: &dyn Project,
    from: &str,
    owner: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    let Some(file) = only_file_named(project, &format!("{}.cs", owner.module))? else {
        return Ok(None);
    };
    let (text, user) = (project.text(&file)?, project.text(from)?);
    let is_closed =
        ["static class", "enum"].iter().any(|it| text.has_word(&format!("{it} {}", owner.module)));
    let namespace = text
        .lines_with("namespace ")
        .find_map(|(_, it)| it.strip_prefix("namespace ")?.split([';', ' ']).next());
    let is_visible = namespace.is_some_and(|it| {
        user.contains(&format!("using {it};")) || user.has_word(&format!("namespace {it}"))
    });
    // A property is often named for its enum.
    let is_of_any_object = listed(
        "ToString Equals GetHashCode GetType HasFlag CompareTo Value HasValue ReferenceEquals",
        name,
    );
    Ok(Missing::in_text(name, file, &text, &[])
        .filter(|_| is_closed && is_visible && !is_of_any_object))
}
