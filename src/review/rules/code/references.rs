//! From code that merely spells a name to the code that really uses one definition of it.

use crate::lang::{Definition, Language, Model, Namespace, Node};
use crate::paths;
use crate::words::{has_word, listed, split_identifier};

/// Whether a name is unlikely to be anything else's, such as a library's.
pub fn is_distinctive(name: &str) -> bool {
    split_identifier(name).len() > 1 && name.len() >= 7 && !name.starts_with("__")
}

/// One definition, and the file that holds or held it.
pub struct Home<'a> {
    pub language: Language,
    pub path: &'a str,
    pub definition: &'a Definition,
}

impl Home<'_> {
    /// Whether a name stands for this definition, as far as syntax can tell.
    pub fn is_meant_by(&self, name: Node) -> bool {
        if name.is_label() {
            return false;
        }
        let (model, qualifier, spec) = (name.model(), name.qualifier(), &self.language.names);
        let is_home = model.path == self.path;
        let beside = paths::folder(model.path) == paths::folder(self.path);
        let owner = self.definition.owner.as_deref().filter(|it| *it != self.definition.name);
        match (spec.namespace, owner, qualifier) {
            (Namespace::Flat, ..) => qualifier.is_none(),
            (Namespace::Included(reads_in), ..) => {
                is_home || reads_in(model.text, paths::name(self.path))
            }
            (_, Some(owner), Some(qualifier)) if !owner.is_empty() && qualifier == owner => true,
            (_, Some(_), Some(qualifier)) if is_home && listed("self this Self cls", qualifier) => {
                name.owner() == owner
            }
            (_, Some(_), None) if is_home && spec.has_implicit_receiver => true,
            (Namespace::Open, ..) => {
                is_distinctive(&self.definition.name)
                    && qualifier.is_none_or(|it| {
                        !it.starts_with(char::is_uppercase)
                            || has_word(self.path, &split_identifier(it).join("_"))
                    })
            }
            (_, Some(owner), _) => {
                let is_member = qualifier
                    .map_or(spec.has_implicit_receiver, |it| !it.starts_with(char::is_uppercase));
                is_member && is_distinctive(&self.definition.name) && has_word(model.text, owner)
            }
            (_, None, Some(qualifier)) => {
                qualifier == self.language.module_word(self.path)
                    || self.imported_as(model, qualifier)
            }
            (Namespace::Folder, None, None) => beside,
            (Namespace::Package, None, None) if beside => {
                !model.imported_names().any(|it| it.local == name.text())
            }
            (_, None, None) => is_home || self.imported_as(model, name.text()),
        }
    }

    /// Whether a file takes `name` from this module, or from a package that holds it.
    fn imported_as(&self, model: &Model, name: &str) -> bool {
        let (spec, module) = (&self.language.modules, self.language.module_word(self.path));
        let folder = paths::name(paths::folder(self.path));
        model.imports().iter().any(|import| {
            let mut parts = import.module.rsplit(['/', '.', ':']);
            let last = parts.find(|it| !listed(spec.path_suffixes, it)).unwrap_or_default();
            let takes_name = import
                .names
                .iter()
                .any(|it| it.member.as_deref() == Some(name) || it.local == name);
            let is_own = name == self.definition.name;
            let whole = import.names.iter().any(|it| it.local == name && it.member.is_none());
            takes_name
                && (is_own != whole)
                && (last == module || is_own && last == folder && spec.folder_passes_names_on)
                || is_own && import.wildcard && last == module
        })
    }
}
