//! An import that this change added without using, or left without a use.

use std::ops::Range;

use super::edit::Edit;
use crate::finding::Severity;
use crate::review::languages::Language;
use crate::review::languages::imports::{self, Import, Imported};
use crate::review::languages::words::{has_word, humps, listed, places};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "unused-import",
    summary: "An import that this change left unused",
    explanation: "Finds an import in JavaScript, TypeScript, Python, Rust, Go or Java that the change \
        added without using, or whose last use it removed. Re-exports, `__init__.py`, imports under \
        `try`, imports for their side effects, lines with a linter's waiver and Rust names that may be \
        traits are left alone. Remove the import, or add the code that was meant to use it.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let all = imports::of(&edit.source);
    let spans: Vec<Range<usize>> = all.iter().map(span).collect();
    let mut hits = Vec::new();
    for import in &all {
        for name in import.names.iter().filter(|it| !it.local.is_empty()) {
            let lost_a_use = edit.removed_words().contains(name.local);
            if !(lost_a_use || edit.file.adds(name.line))
                || is_used(edit.language, edit.source.text, name.local, &spans)
                || is_exempt(edit, import, name)
            {
                continue;
            }
            let message = match was_used(edit, name.local) {
                None if edit.file.adds(name.line) => "is imported and never used",
                Some(true) => "is still imported, but this change removed its last use",
                _ => continue,
            };
            let hit = edit.hit(name.line, format!("`{}` {message}.", name.local));
            hits.push(Hit { anchor: Some(name.local.to_owned()), ..hit });
        }
    }
    hits
}

/// The bytes in which a name is imported and not used.
fn span(import: &Import) -> Range<usize> {
    let declarator = Some(import.node.parent()).filter(|it| it.kind() == "variable_declarator");
    // One Rust `use` may build on another.
    if import.node.kind() == "use_declaration" {
        0..0
    } else {
        declarator.unwrap_or(import.node).bytes()
    }
}

/// By the text, so that a use in markup, a doc comment or a quoted type counts.
fn is_used(language: Language, text: &str, name: &str, imports: &[Range<usize>]) -> bool {
    let uses = places(text, name).filter(|(before, after)| {
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let remark = line.strip_prefix(language.line_comment()).is_some_and(|rest| {
            !rest.starts_with(['/', '[', '{', '!'])
                && !rest.contains("type:")
                && !rest.contains('@')
        });
        let member = before.ends_with('.') && !before.ends_with("..");
        // A word of a sentence, in a string or a comment: no Python has two names in a row.
        let in_sentence = language == Language::Python && is_in_sentence(line, after);
        let qualifies = language != Language::Go || after.starts_with('.');
        !remark
            && !member
            && !in_sentence
            && qualifies
            && !imports.iter().any(|it| it.contains(&before.len()))
    });
    uses.take(2).count() > usize::from(language == Language::Rust)
}

fn is_in_sentence(before: &str, after: &str) -> bool {
    const KEYWORDS: &str = "and as assert async await case class def del elif else except for from global \
        if import in is lambda match nonlocal not or print raise return type while with yield";
    let previous = before.strip_suffix(' ').and_then(|it| it.rsplit([' ', '"']).next());
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(char::is_alphabetic) && !listed(KEYWORDS, word)
    };
    previous.is_some_and(is_plain) && !after.starts_with(['(', '['])
}

/// `None` if the old version did not import the name.
fn was_used(edit: &Edit, name: &str) -> Option<bool> {
    let old = has_word(edit.file.old_text(), name).then(|| edit.old()).flatten()?;
    let all = imports::of(old);
    all.iter().flat_map(|it| &it.names).find(|it| it.local == name)?;
    Some(is_used(edit.language, old.text, name, &all.iter().map(span).collect::<Vec<_>>()))
}

fn is_exempt(edit: &Edit, import: &Import, name: &Imported) -> bool {
    let (path, text, local) = (&edit.file.path, edit.source.text, name.local);
    let waivers =
        ["noqa", "eslint-", "pylint:", "pyright:", "allow(", "expect(", "@ts-", "biome-ignore"];
    let lines = [import.node.line() - 1, import.node.line(), name.line].map(|it| edit.line(it));
    let waived = lines.iter().any(|line| waivers.iter().any(|it| line.contains(it)));
    waived
        || local.starts_with('_')
        || import.is_optional()
        || match edit.language {
            Language::Python => {
                let hubs = "__init__ compat _compat conftest settings api";
                path.split(['/', '.'])
                    .any(|it| listed(hubs, it) && (it != "api" || path.ends_with("api.py")))
                    || name.member.is_none() && import.module.starts_with(&format!("{local}."))
                    || import.node.text().contains(&format!("{local} as {local}"))
                    || text.contains("flake8: noqa")
                    || text.contains("ruff: noqa")
            }
            Language::JavaScript => {
                let tag = format!("<{}", humps(local).join("-"));
                listed("React h jsx Fragment", local)
                    || path.ends_with(".d.ts")
                    || import.node.parent().parent().parent().kind() == "export_statement"
                    || edit.source.is_component()
                        && (text.contains(&tag)
                            || text.contains("src=") && !text.contains("<template")
                            || local.starts_with('v') && text.contains(&tag[1..]))
            }
            Language::Rust => {
                import.node.child("visibility_modifier").is_some()
                    || may_be_trait(edit, import, local)
                    || has_child_modules(edit)
            }
            // A package's name need not be the end of its path.
            Language::Go => {
                local == "C"
                    || import.module.contains('.')
                        && import.node.field("name").is_none()
                        && !edit.file.old_text().contains(&format!("{local}."))
            }
            _ => false,
        }
}

/// A trait is used through its methods, without being named.
fn may_be_trait(edit: &Edit, import: &Import, name: &str) -> bool {
    const STRUCTS: &str = "HashMap HashSet BTreeMap BTreeSet VecDeque Arc Rc Mutex RwLock RefCell Cell \
        Cow Path PathBuf File Duration Instant SystemTime Command Ordering Range OsStr OsString Result";
    let as_value = |(before, after): (&str, &str)| {
        after.starts_with(" {") && !before.ends_with(": ") && !before.ends_with("+ ")
            || after.starts_with('(')
            || after.starts_with("::new(")
            || before.ends_with(['&', '<'])
            || before.ends_with("-> ")
            || before.ends_with("&mut ")
    };
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && !listed(STRUCTS, name)
        && !listed(
            "std::collections std::sync std::sync::atomic std::sync::mpsc std::path std::time std::cell std::fs std::ffi",
            &import.module,
        )
        && (import.module == "anyhow" || !places(edit.file.old_text(), name).any(as_value))
}

/// Modules in other files can reach a private import through `super`.
fn has_child_modules(edit: &Edit) -> bool {
    let is_root = edit.file.path.ends_with("main.rs");
    !is_root
        && edit
            .source
            .root()
            .children()
            .any(|it| it.kind() == "mod_item" && it.field("body").is_none())
}
