//! Where in the tree an import leads, and what the module there offers.

use anyhow::Result;

use super::imports::Dependency;
use super::project::Project;
use super::{Kinds, Marks, Node, Spec, Words};
use crate::indexed::Indexed;
use crate::paths;
use crate::words::{listed, words};

type Candidates = fn(&dyn Project, &str, &Dependency) -> Result<Vec<String>>;
type IsElsewhere = fn(&dyn Project, &str, &Dependency, &str) -> Result<bool>;
type ImportOfWord = fn(&dyn Project, &str, Dependency, &str) -> Result<Option<Dependency>>;
type FindMissing = fn(&dyn Project, &str, &Dependency, &str) -> Result<Option<Missing>>;

/// A function that takes a project takes the path of the importing file next.
#[expect(clippy::struct_excessive_bools, reason = "independent facts about a language")]
pub struct ModuleSpec {
    /// The paths that would satisfy an import, the likeliest first. Empty for a package from
    /// elsewhere, and wherever the conventions cannot tell.
    pub candidates: Candidates,
    /// Whether a module is a whole folder.
    pub is_folder: bool,
    /// The stems of files that stand for their folder.
    pub(super) index_stems: Words,
    /// The last parts of an import's path that do not name the module.
    pub path_suffixes: Words,
    /// Whether a name may be imported from the folder above its module.
    pub folder_passes_names_on: bool,
    /// Whether moving a file changes where its imports lead.
    pub has_relative_imports: bool,
    /// The extensions of other files that this language imports.
    pub(super) assets: Words,
    /// The text by which to tell that a file made an import before.
    pub spelling: fn(&Dependency) -> Option<String>,
    /// Whether the text of the importing file sends an import to a path of its own choosing.
    pub is_redirected: fn(&Indexed, &Dependency) -> bool,
    /// Whether an import may be satisfied by something other than its likeliest path.
    pub is_elsewhere: IsElsewhere,

    /// What to search for to find the importers of a module, given its [`Spec::module_word`].
    pub search_forms: fn(&str) -> Vec<String>,
    /// Whether a line that such a search found may be an import.
    pub is_import_line: fn(&str) -> bool,
    /// An import that holds a module's word, as an import of that module. `None` if it is not.
    pub import_of_word: ImportOfWord,
    /// The end of any path that would do for a removed file, given that file and an import of it.
    pub replacement: fn(&str, &Dependency) -> Option<String>,

    /// What is written `owner.member`, in a language that takes members so and not by import.
    pub(super) member_accesses: Kinds,
    /// The module that the owner in such an access stands for.
    pub module_of_owner: fn(Node, &str) -> Option<String>,
    /// Looks for a name in the module of an import.
    pub find_missing: FindMissing,
    /// Whether any file may add a member to another's type.
    pub has_extensions: bool,
    /// Whether code names a definition by the path of a module that has it or passes it on.
    pub has_paths: bool,
}

impl ModuleSpec {
    pub(super) const BASE: Self = Self {
        candidates: |_, _, _| Ok(Vec::new()),
        is_folder: false,
        index_stems: "index __init__ mod",
        path_suffixes: "js ts mjs jsx index",
        folder_passes_names_on: true,
        has_relative_imports: false,
        assets: "",
        spelling: |import| Some(import.module.clone()),
        is_redirected: |_, _| false,
        is_elsewhere: |_, _, _, _| Ok(false),
        search_forms: |_| Vec::new(),
        is_import_line: |line| {
            words(line).any(|it| listed("import from require require_relative mod include", it))
        },
        import_of_word: |_, _, import, _| Ok(Some(import)),
        replacement: |_, _| None,
        member_accesses: &[],
        module_of_owner: |_, _| None,
        find_missing: |_, _, _, _| Ok(None),
        has_extensions: false,
        has_paths: false,
    };

    /// Whether members of a module are taken by `owner.member`, and not by import.
    pub fn qualifies_members(&self) -> bool {
        !self.member_accesses.is_empty()
    }
}

/// A name that is taken from a module which lacks it.
pub struct Missing {
    pub name: String,
    pub path: String,
    /// Whether the name is that of a module, which is on disk at `path`. If not, `path` is the
    /// module that lacks the name.
    pub is_file: bool,
}

impl Missing {
    pub(super) fn name(name: &str, module: String) -> Self {
        Self { name: name.to_owned(), path: module, is_file: false }
    }

    /// If the text of a module neither spells a name nor has a sign of `unlisted` names.
    pub(super) fn in_text(
        name: &str,
        module: String,
        text: &Indexed,
        unlisted: Marks,
    ) -> Option<Self> {
        let may_have = text.has_word(name) || unlisted.iter().any(|it| text.contains(it));
        (!may_have).then(|| Self::name(name, module))
    }
}

/// The one file of the tree that has this name.
pub fn only_file_named(project: &dyn Project, name: &str) -> Result<Option<String>> {
    let mut found = project.with_stem_of(name)?.into_iter().filter(|it| paths::name(it) == name);
    Ok(found.next().filter(|_| found.next().is_none()).map(str::to_owned))
}

/// A name that can only be a type's, since the file binds it to nothing but an import.
pub fn type_of_owner(access: Node, owner: &str) -> Option<String> {
    let model = access.model();
    let is_type = owner.starts_with(char::is_uppercase) && owner.contains(char::is_lowercase);
    let is_foreign = || !model.binds_anywhere(owner) || model.source_of(owner).is_some();
    (is_type && is_foreign()).then(|| owner.to_owned())
}

impl Spec {
    /// The word by which other files name the module at `path`.
    pub fn module_word<'p>(&self, path: &'p str) -> &'p str {
        let stem = paths::name(path).split('.').next().unwrap_or_default();
        if self.modules.is_folder || listed(self.modules.index_stems, stem) {
            paths::name(paths::folder(path))
        } else {
            stem
        }
    }
}

impl<'a> Node<'a> {
    /// The plain name and the member of an access such as `package.Name`.
    pub fn member_access(self) -> Option<(&'a str, Self)> {
        self.is(self.language().modules.member_accesses).then_some(())?;
        let mut parts = self.children();
        let (owner, member) = (parts.next()?, parts.next()?);
        // A grammar may wrap the member with its dot.
        let member = member.field("suffix").unwrap_or(member);
        (owner.first().is_none() && member.is_name()).then(|| (owner.text(), member))
    }
}

pub fn with_endings(base: &str, endings: &[&str]) -> Vec<String> {
    endings.iter().map(|it| format!("{base}{it}").trim_start_matches('/').to_owned()).collect()
}
