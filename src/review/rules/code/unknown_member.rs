//! A name taken from one of the project's modules that does not have it.

use std::collections::HashSet;

use anyhow::Result;

use super::edit::Edit;
use super::packages::Packages;
use super::{modules, survey};
use crate::finding::Severity;
use crate::review::change::{Change, paths};
use crate::review::languages::words::{has_word, listed};
use crate::review::languages::{Dependency, Language, imports};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "unknown-member",
    summary: "A name imported from a project module that does not have it",
    explanation: "Finds a new named import in JavaScript, TypeScript, Python or Rust, and a new \
        `package.Name` in Go or `Class.member` in Java, where the project's own module never spells that \
        name. The usual cause is a file whose edit was not staged. Modules that pass on all of another's \
        names, or make names as they run, are left alone. Stage or write the definition, or correct the name.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(survey::DEPENDENCIES), Step::Gather(QUALIFIED), Step::Check(check)],
};

const QUALIFIED: survey::Facts = survey::Facts {
    name: "qualified",
    gather: |edit, parsed| {
        if edit.is_readable() {
            parsed.qualified = qualified(edit);
        }
    },
};

/// The members of Go packages and Java classes that the file starts to use.
fn qualified(edit: &Edit) -> Vec<Dependency> {
    if !matches!(edit.language, Language::Go | Language::Java) {
        return Vec::new();
    }
    let (all, mut seen) = (imports::of(&edit.source), HashSet::new());
    let kinds = ["selector_expression", "qualified_type", "field_access", "method_invocation"];
    let describe = |node: crate::review::languages::Node| {
        let mut parts = node.children();
        let (owner, member) = (parts.next()?, parts.next()?);
        let spelt = format!("{}.{}", owner.text(), member.text());
        if owner.first().is_some()
            || !member.kind().ends_with("identifier")
            || !seen.insert(spelt.clone())
        {
            return None;
        }
        let module = if edit.language == Language::Java {
            Some(owner.text()).filter(|it| {
                it.starts_with(char::is_uppercase) && it.contains(char::is_lowercase)
            })?
        } else {
            let shadowed =
                node.ancestors().filter(|it| it.field("parameters").is_some()).any(|function| {
                    function.descendants().any(|it| {
                        it.text() == owner.text()
                            && it.kind() == "identifier"
                            && it.role() != "operand"
                            && it.first().is_none()
                    })
                });
            &all.iter()
                .find(|it| !shadowed && it.names.iter().any(|it| it.local == owner.text()))?
                .module
        };
        let members = vec![(member.text().to_owned(), member.line())];
        (!has_word(edit.file.old_text(), &spelt)).then(|| Dependency {
            module: module.to_owned(),
            line: node.line(),
            nearby: false,
            members,
        })
    };
    edit.introduced().filter(|it| it.is(&kinds)).filter_map(describe).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, packages) = (Vec::new(), Packages::new(change));
    for (file, parsed) in survey::files(change) {
        let Some(language) = survey::language(file) else { continue };
        let by_name = !matches!(language, Language::Go | Language::Java);
        for import in if by_name { &parsed.dependencies } else { &parsed.qualified } {
            for (name, line) in import.members.iter().filter(|it| file.adds(it.1)) {
                let Some((module, name)) = lacking(&packages, language, &file.path, import, name)?
                else {
                    continue;
                };
                hits.push(match module {
                    Lack::File(target) => {
                        let message = format!("This imports {target}, which is not in the tree.");
                        Hit::absent(change, &file.path, *line, &target, message)
                    }
                    Lack::Name(module) => {
                        let message =
                            format!("`{name}` is taken from {module}, which has no such name.");
                        Hit::at(&file.path, *line, message).about(name).see(&module, None)
                    }
                });
            }
        }
    }
    Ok(hits)
}

enum Lack {
    /// The module at this path lacks the name.
    Name(String),
    /// The name is that of a module, which is on disk at this path.
    File(String),
}

fn lacking<'a>(
    packages: &Packages,
    language: Language,
    from: &str,
    import: &'a Dependency,
    name: &'a str,
) -> Result<Option<(Lack, &'a str)>> {
    let change = packages.change;
    let (module, name) = match language {
        Language::Java => (packages.java_class(from, &import.module)?, name),
        Language::Rust => rust_module(change, from, import, name)?
            .map_or((None, name), |(path, name)| (Some(path), name)),
        _ => {
            (modules::existing(change, modules::candidates(change, language, from, import)?)?, name)
        }
    };
    let Some(module) = module.filter(|_| !listed("default class values valueOf this length", name))
    else {
        return Ok(None);
    };
    if language == Language::Go {
        return Ok((!packages.go_package_has(&module, "", name, false)?)
            .then_some((Lack::Name(module), name)));
    }
    let text = packages.text(&module)?;
    if text.is_empty() && language != Language::Python || Language::named(&module) != Some(language)
    {
        return Ok(None);
    }
    let open: &[&str] = match language {
        Language::JavaScript => &[
            "export *",
            "export type *",
            "...",
            "module.exports = require",
            "Object.",
            "exports[",
            "export =",
            "module.exports = new",
        ],
        Language::Python => &["import *", "__getattr__", "globals()", "sys.modules", "setattr("],
        Language::Rust => {
            &["*;", "*}", "*,", "\ninclude!", "paste!", "derive(Builder", "strum", "::include_"]
        }
        _ => &[" extends ", " implements ", "lombok"],
    };
    let assigned = language == Language::JavaScript
        && text.contains("module.exports = ")
        && !text.contains("module.exports = {");
    let is_spread = |mark: &&str| *mark != "..." || text.contains("module.exports");
    if has_word(&text, name)
        || assigned
        || open.iter().filter(|it| is_spread(it)).any(|it| text.contains(it))
    {
        return Ok(None);
    }
    if paths::name(&module) == "__init__.py" {
        let beside = change.listing.folder(paths::folder(&module))?;
        if name.starts_with('_') || beside.keys().any(|it| it.split('.').next() == Some(name)) {
            return Ok(None);
        }
        let files = [format!("{name}.py"), name.to_owned()]
            .map(|it| paths::join(paths::folder(&module), &it));
        if let Some(forgotten) = files.into_iter().flatten().find(|it| change.unstaged(it)) {
            return Ok(Some((Lack::File(forgotten), name)));
        }
    }
    Ok(Some((Lack::Name(module), name)))
}

/// The last file on a `crate::` path, and the name that the path takes from it.
fn rust_module<'a>(
    change: &Change,
    from: &str,
    import: &'a Dependency,
    name: &'a str,
) -> Result<Option<(String, &'a str)>> {
    let mut parts = import.module.split("::").chain([name]);
    let root = paths::ancestors(from).find(|it| paths::name(it) == "src");
    let Some(root) = root.filter(|_| parts.next() == Some("crate") && !from.contains("/bin/"))
    else {
        return Ok(None);
    };
    let (mut folder, mut file) = (root.to_owned(), None);
    for part in parts {
        folder = format!("{folder}/{part}");
        match modules::existing(change, [format!("{folder}.rs"), format!("{folder}/mod.rs")])? {
            Some(next) => file = Some(next),
            // The root is left out: a crate may have two, and exported macros land there.
            None => return Ok(file.map(|file| (file, part))),
        }
    }
    Ok(None)
}
