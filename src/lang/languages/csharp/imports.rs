//! `using`, which brings in a whole namespace or gives one name.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| all.extend(import(node)),
    // An attribute is used without the end of its name.
    is_implicitly_used: |_, _, name, _| name.local.ends_with("Attribute"),
    ..ImportSpec::BASE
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
