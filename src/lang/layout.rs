//! What is true of one language stays in its module. These tests take the languages and their node
//! kinds from the registry, so a new language needs no change here.

use std::collections::HashSet;
use std::path::Path;

use regex::Regex;

use super::Language;
use super::languages::ALL;
use crate::paths;

const LANGUAGES: &str = "lang/languages/";

/// What reads code through the model.
const READERS: [&str; 2] = ["review/rules/code/", "supervise/loops/fence/"];

/// Each file's path below `src`, and its code without comments and tests.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if paths::extension(&name) == "rs"
            && !matches!(paths::name(&name), "tests.rs" | "layout.rs")
        {
            let text = std::fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code: Vec<&str> = code.filter(|it| !it.trim_start().starts_with("//")).collect();
            sources.push((name, code.join("\n")));
        }
    }
    sources
}

/// The kinds of a language's grammars: all of them, or only the named ones.
fn kinds(language: Language, with_tokens: bool) -> HashSet<String> {
    let mut kinds = HashSet::new();
    for extension in language.extensions.split_whitespace() {
        let grammar = (language.grammar)(&format!("a.{extension}"), "");
        let ids = (0..).take(grammar.node_kind_count());
        let ids = ids.filter(|id| with_tokens || grammar.node_kind_is_named(*id));
        kinds.extend(ids.filter_map(|id| grammar.node_kind_for_id(id)).map(str::to_owned));
    }
    kinds
}

/// The string literals that are one word or one extension.
fn literals(code: &str) -> Vec<&str> {
    let literal = Regex::new(r#""(\.?\w+)""#).unwrap();
    literal.captures_iter(code).map(|it| it.get(1).unwrap().as_str()).collect()
}

/// The literals that code uses as node kinds: in a test of a node, or in a table of a `Spec`.
fn used_as_kinds<'a>(code: &'a str, sources: &[(String, String)]) -> Vec<&'a str> {
    let field = Regex::new(r"(\w+): Kinds,").unwrap();
    let fields = sources.iter().flat_map(|(_, code)| field.captures_iter(code));
    let tables = fields.map(|it| it[1].to_owned()).collect::<Vec<_>>().join("|");
    let usage = Regex::new(&format!(
        r#"(\b({tables}): |\.(is|inside|outermost)\(\s*)&\[[^\]]*\]|(kind\(\) [=!]= |\.child\()"\w+""#
    ))
    .unwrap();
    usage.find_iter(code).flat_map(|it| literals(it.as_str())).collect()
}

#[test]
fn only_the_language_modules_name_node_kinds() {
    let (sources, mut found) = (sources(), Vec::new());
    let kinds: HashSet<String> = ALL.iter().flat_map(|it| kinds(it, false)).collect();
    assert!(kinds.contains("call_expression"));
    for (path, code) in sources.iter().filter(|(path, _)| !path.starts_with(LANGUAGES)) {
        // Outside `lang`, a node does not give its kind. A kind of one word, such as `string`, is
        // also plain English, and counts only where it is used as a kind.
        if path.starts_with("lang/") || READERS.iter().any(|it| path.starts_with(it)) {
            let compound = literals(code).into_iter().filter(|it| it.contains('_'));
            let named = compound.chain(used_as_kinds(code, &sources));
            found.extend(named.filter(|it| kinds.contains(*it)).map(|it| format!("{path}: {it}")));
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn nothing_that_reads_the_model_tests_for_a_language() {
    let mut names: HashSet<String> = ALL.iter().map(|it| it.family.to_owned()).collect();
    let extensions: Vec<&str> = ALL.iter().flat_map(|it| it.extensions.split(' ')).collect();
    names.extend(extensions.iter().flat_map(|it| [(*it).to_owned(), format!(".{it}")]));
    let by_extension = Regex::new(r#"listed\("([^"]*)", (paths::)?extension"#).unwrap();
    let mut found = Vec::new();
    for (path, code) in sources().iter().filter(|it| READERS.iter().any(|at| it.0.starts_with(at)))
    {
        let lists = by_extension.captures_iter(code).map(|it| it.get(1).unwrap().as_str());
        // A bare word may also be the name of a program.
        let can_be_one = |it: &&str| !extensions.contains(it) || code.contains("extension");
        let words = literals(code)
            .into_iter()
            .filter(can_be_one)
            .chain(lists.flat_map(str::split_whitespace));
        found.extend(words.filter(|it| names.contains(*it)).map(|it| format!("{path}: {it}")));
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn a_language_names_only_kinds_that_its_grammar_has() {
    let (sources, mut unknown, mut checked) = (sources(), Vec::new(), 0);
    let family = Regex::new(r#"Spec::new\(\s*"([^"]+)""#).unwrap();
    for (path, code) in sources.iter().filter(|(path, _)| path.starts_with(LANGUAGES)) {
        let Some(family) = family.captures(code) else { continue };
        let related = ALL.iter().filter(|it| it.family == &family[1]);
        let kinds: HashSet<String> = related.flat_map(|it| kinds(it, true)).collect();
        let module = path.trim_end_matches("mod.rs");
        for (path, code) in sources.iter().filter(|(path, _)| path.starts_with(module)) {
            let used = used_as_kinds(code, &sources);
            checked += used.len();
            let wrong = used.into_iter().filter(|it| !kinds.contains(*it));
            unknown.extend(wrong.map(|it| format!("{path}: {it}")));
        }
    }
    assert!(checked > 100, "only {checked} kinds were found");
    assert_eq!(unknown, [""; 0]);
}
