//! From code that merely spells a name to the code that really uses one definition of it.

use anyhow::Result;

use crate::lang::project::exports;
use crate::lang::{
    Definition, DefinitionKind, Import, Imported, Language, Model, Namespace, Node, Project,
};
use crate::paths;
use crate::words::{has_word, listed, split_identifier, words};

/// Whether a name is unlikely to be anything else's, such as a library's.
pub fn is_distinctive(name: &str) -> bool {
    split_identifier(name).len() > 1 && name.len() >= 7 && !name.starts_with("__")
}

/// Whether no library is likely to have a member of this name.
fn is_rare(name: &str) -> bool {
    let parts = split_identifier(name);
    is_distinctive(name)
        && (parts.len() > 3 || parts.iter().any(|it| !listed(include_str!("common-words.txt"), it)))
}

/// Whether a variable is named for a type, as `bookRepo` and `_repo` are for `BookRepo`.
fn is_named_for(variable: &str, owner: &str) -> bool {
    let (variable, owner) = (split_identifier(variable), split_identifier(owner));
    let own = variable.strip_prefix(&["m".to_owned()]).unwrap_or(&variable);
    !own.is_empty() && !owner.is_empty() && (own.ends_with(&owner) || owner.ends_with(own))
}

/// Whether a name is called, or named as a function is.
fn is_called(name: Node) -> bool {
    let (before, after) = (name.before(), name.after().trim_start_matches(' '));
    after.starts_with(['(', '<', '{'])
        || after.starts_with("::<")
        || before.ends_with("::")
        || name.model().is_in_import(before.len())
}

/// A module often has the name of its main function.
fn is_module(name: Node) -> bool {
    name.before().ends_with("mod ")
        || name.after().strip_prefix("::").is_some_and(|it| !it.starts_with('<'))
}

/// As `DEBUG` is in `#if DEBUG`.
fn is_build_flag(name: Node) -> bool {
    let line = name.model().indexed.line_before(name.bytes().start).trim_start();
    line.starts_with("#if") || line.starts_with("#elif")
}

/// Whether a wildcard import may bring a name. An import that spells the name wins over it.
fn may_bring(model: &Model, import: &Import, name: &str) -> bool {
    import.wildcard && model.source_of(name).is_none()
}

/// One definition, and the file that holds or held it.
pub struct Home<'a> {
    pub language: Language,
    pub path: &'a str,
    pub definition: &'a Definition,
}

impl Home<'_> {
    /// Whether a name stands for this definition, by its syntax or by where its import leads.
    pub fn is_meant_by(&self, project: &dyn Project, name: Node) -> Result<bool> {
        let is_exported = self.definition.owner.is_none()
            && matches!(self.language.names.namespace, Namespace::Module);
        Ok(self.is_spelt_by(name) || is_exported && exports::leads_to(project, name, self.path)?)
    }

    fn is_spelt_by(&self, name: Node) -> bool {
        if name.is_label() || name.is_declarator() && !self.is_declared_by(name) {
            return false;
        }
        let (model, qualifier, spec) = (name.model(), name.qualifier(), &self.language.names);
        let is_home = model.path == self.path;
        let owner = self.definition.owner.as_deref().filter(|it| *it != self.definition.name);
        if owner.is_some()
            && (self.is_method_apart(name.language()) && !is_called(name) || is_build_flag(name))
        {
            return false;
        }
        let Definition { kind, owner: holder, .. } = self.definition;
        if *kind == DefinitionKind::Function && holder.is_none() && is_module(name) {
            return false;
        }
        match (spec.namespace, owner, qualifier) {
            (Namespace::Flat, ..) => qualifier.is_none(),
            (Namespace::Included(reads_in), ..) => {
                is_home || reads_in(&model.indexed, paths::name(self.path))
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
            (_, Some(owner), _) => self.is_member(name, owner),
            (Namespace::Package, None, _) => self.is_in_package(name),
            (Namespace::Program, None, _) => self.is_in_program(name),
            (_, None, _) if self.language.modules.has_paths && self.is_passed_up(name) => true,
            (_, None, Some(qualifier)) => {
                let is_variable = || {
                    model.binds_anywhere(qualifier)
                        && model.source_of(qualifier).is_none()
                        && !name.before().ends_with("::")
                };
                qualifier == self.language.module_word(self.path) && !is_variable()
                    || self.imported_as(model, qualifier)
            }
            (Namespace::Folder, None, None) => {
                paths::folder(model.path) == paths::folder(self.path)
            }
            (_, None, None) => is_home || self.imported_as(model, name.text()),
        }
    }

    /// As `extern int total;` does, outside any function or type.
    fn is_declared_by(&self, name: Node) -> bool {
        self.definition.kind == DefinitionKind::Value
            && name.function().is_none()
            && name.owner().is_none()
    }

    /// Whether this is a method, in a language where a field of the same name is something else.
    pub fn is_method_apart(&self, seen_from: Language) -> bool {
        let definition = self.definition;
        definition.kind == DefinitionKind::Function
            && definition.owner.is_some()
            && self.language.calls.fields_are_apart
            && seen_from.calls.fields_are_apart
    }

    /// Whether a name is taken from a module above this one, which is likely to pass it on.
    fn is_passed_up(&self, name: Node) -> bool {
        let is_above = |module: &str| {
            listed("crate super", module)
                || paths::folder(self.path).split('/').any(|it| it.replace('-', "_") == module)
        };
        let brings = |import: &Import| {
            (may_bring(name.model(), import, name.text())
                || import.names.iter().any(|it| it.member.as_deref() == Some(name.text())))
                && words(&import.module).last().is_some_and(is_above)
        };
        is_distinctive(name.text())
            && match name.qualifier() {
                Some(module) => name.before().ends_with("::") && is_above(module),
                None => name.model().imports_bringing(name.text()).any(brings),
            }
    }

    /// For a member whose receiver is not spelt as its type. No types are known, so the name has to
    /// be unlike a library's, or the file has to show that it deals with the owner.
    fn is_member(&self, name: Node, owner: &str) -> bool {
        let (definition, spec) = (self.definition, &name.language().names);
        if name.prototype().is_some() {
            return name.owner() == Some(owner);
        }
        // Where only types and packages are imported, the member is that of the imported one.
        if matches!(spec.namespace, Namespace::Package | Namespace::Folder)
            && !definition.is_extension
            && name.qualifier().is_some_and(|it| name.model().source_of(it).is_some())
        {
            return false;
        }
        // A capital may start a type, which has members of its own, or a property.
        let can_be_one = name.qualifier().map_or(spec.has_implicit_receiver, |it| {
            !it.starts_with(char::is_uppercase)
                || definition.is_extension
                || is_rare(&definition.name)
        });
        let is_on_object = name.qualifier().is_some_and(|it| {
            !it.starts_with(char::is_uppercase) && !listed("self this static parent", it)
        });
        if definition.is_static
            && !definition.is_extension
            && is_on_object
            && !name.before().ends_with("::")
        {
            return false;
        }
        if !can_be_one || !is_distinctive(&definition.name) {
            return false;
        }
        let is_called = definition.kind == DefinitionKind::Function && is_called(name);
        let is_named = name.qualifier().is_some_and(|it| is_named_for(it, owner));
        // Its own file names the owner anyway, and passed the call on to a namesake before.
        let is_on_field = name.qualifier().is_some_and(|it| it.starts_with("m_"));
        if (definition.is_confined && is_on_object || is_on_field)
            && !is_named
            && name.model().path == self.path
        {
            return false;
        }
        let text = &name.model().indexed;
        if text.has_word(owner) || is_called && is_distinctive(owner) && text.contains(owner) {
            // Where types have many plain properties, a library's object is as likely to be meant.
            return !spec.has_implicit_receiver
                || is_called
                || is_named
                || is_rare(&definition.name);
        }
        is_called && !definition.is_confined && (is_named || is_rare(&definition.name))
    }

    /// For a definition outside any type, where files declare their packages.
    fn is_in_package(&self, name: Node) -> bool {
        let Definition { namespace, kind, is_extension, is_confined, .. } = self.definition;
        let model = name.model();
        let imports = || model.imports_of(name.text());
        let brings = |import: &&Import| import.names.iter().any(|it| it.local == name.text());
        if let Some(import) =
            imports().filter(brings).find(|it| it.span.contains(&name.before().len()))
        {
            return import.module == *namespace;
        }
        if let Some(qualifier) =
            name.qualifier().filter(|it| !is_extension || namespace.ends_with(it) && !it.is_empty())
        {
            return words(namespace).last() == Some(qualifier);
        }
        if let Some(import) = imports().find(brings) {
            return import.module == *namespace;
        }
        let is_global = namespace.is_empty() && *kind == DefinitionKind::Function;
        let is_visible = name.namespace() == *namespace
            || is_global
            || model.wildcards().any(|it| it.module == *namespace);
        let is_plain = *kind == DefinitionKind::Type
            || is_distinctive(name.text())
            || !name.language().names.has_implicit_receiver;
        model.path == self.path && !is_extension || is_visible && !is_confined && is_plain
    }

    /// For a definition outside any type, which every file of the program can see.
    fn is_in_program(&self, name: Node) -> bool {
        let Definition { namespace, kind, is_confined, .. } = self.definition;
        match name.qualifier() {
            Some(qualifier) => words(namespace).last() == Some(qualifier),
            None if name.model().path == self.path => true,
            None => {
                let is_visible = words(namespace).all(|it| name.model().indexed.has_word(it));
                let is_own = is_rare(name.text())
                    || is_visible
                        && (is_distinctive(name.text())
                            || *kind == DefinitionKind::Type && !namespace.is_empty());
                is_own && !is_confined
            }
        }
    }

    /// Whether a file takes `name` from this module, or from a package that holds it.
    fn imported_as(&self, model: &Model, name: &str) -> bool {
        let (spec, module) = (&self.language.modules, self.language.module_word(self.path));
        let folder = paths::name(paths::folder(self.path));
        model.imports_bringing(name).any(|import| {
            let mut parts = import.module.rsplit(['/', '.', ':']);
            let last = parts.find(|it| !listed(spec.path_suffixes, it)).unwrap_or_default();
            let takes_name = import
                .names
                .iter()
                .any(|it| it.member.as_deref() == Some(name) || it.local == name);
            let is_own = name == self.definition.name;
            let whole = import.names.iter().any(|it| it.local == name && it.member.is_none());
            let is_module =
                |it: &Imported| it.local == name && it.member.as_deref() == Some(module);
            !is_own && import.names.iter().any(is_module)
                || takes_name
                    && (is_own != whole)
                    && (last == module || is_own && last == folder && spec.folder_passes_names_on)
                || is_own && last == module && may_bring(model, import, name)
        })
    }
}
