//! Names in Java, which a file also gets from its package and by inheritance.

use std::collections::HashSet;

use super::imports::{class_file, has_schemas, is_in_kotlin};
use crate::lang::prelude::*;

/// How many files of one package, or how many supertypes, are read for one name.
const MOST_READ: usize = 400;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| node.is(&["identifier", "type_identifier"]),
    variables: &["identifier"],
    has_implicit_receiver: true,
    namespace: Namespace::Package,
    dynamic_members: &["lombok"],
    templates: "vm jsp kt groovy",
    builtins: include_str!("builtins.txt"),
    is_excused,
    is_provided,
    evidence: |name, has_wildcard, old_text| match name.role() {
        // A method may be inherited. One that is gone is for `stale-reference` to follow.
        "name" if name.parent().kind() == "method_invocation" => {
            let was_imported = old_text.contains(&format!(".{};", name.text()));
            let is_lost = was_imported && !has_wildcard && !name.before().ends_with('.');
            if old_text.has_word(name.text()) && !is_lost {
                Evidence::Worthless
            } else {
                Evidence::NeedsClue
            }
        }
        _ if has_wildcard => Evidence::Worthless,
        _ => Evidence::Enough,
    },
    is_likely_typo: |name, known| {
        name.starts_with(char::is_uppercase) || known.len() < 8 || is_slip(name, known)
    },
    needs_search: |text, unbound| {
        matches!(unbound.clue, Some(Clue::Near(_))) && text.has_word(&format!("{}(", unbound.name))
    },
    defining_file: |path, name| paths::join(paths::folder(path), &format!("{name}.java")),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    if !node.is_name() {
        return Role::Neither;
    }
    let parent = node.parent();
    let is_first = parent.first() == Some(node);
    match (parent.kind(), node.role()) {
        ("annotation" | "marker_annotation", _) => Role::Uses,
        ("method_reference" | "scoped_type_identifier", _) if !is_first => Role::Neither,
        ("method_invocation", "name") if matches!(parent.field_text("object"), "" | "this") => {
            Role::Uses
        }
        ("method_invocation", "name")
        | (_, "field" | "key")
        | ("scoped_identifier" | "switch_label" | "labeled_statement", _) => Role::Neither,
        _ if parent.is(&["break_statement", "continue_statement"]) => Role::Neither,
        _ if node.inside(&["package_declaration", "import_declaration", "module_declaration"]) => {
            Role::Neither
        }
        (_, "name" | "parameters") | ("inferred_parameters" | "type_parameter", _) => Role::Binds,
        ("type_pattern" | "record_pattern_component", _) if node.kind() == "identifier" => {
            Role::Binds
        }
        _ => Role::Uses,
    }
}

fn is_excused(name: Node) -> bool {
    let word = name.text();
    word.contains('_') && word.contains(char::is_lowercase)
        || word == "log" && name.model().indexed.contains("lombok")
        || name.parent().kind() == "scoped_type_identifier" && !word.starts_with(char::is_uppercase)
        || listed("java javax jakarta org com net io android", word)
        || name.model().once(|| first_parts(name.model())).contains(word)
}

fn first_parts(model: &Model) -> HashSet<String> {
    model.imports().iter().filter_map(|it| it.module.split('.').next()).map(str::to_owned).collect()
}

/// Whether a file may get a name from its package or from a supertype.
fn is_provided(project: &dyn Project, path: &str, unbound: &Unbound) -> Result<bool> {
    let name = unbound.name.as_str();
    let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    if class_file(project, path, name)?.is_some() {
        return Ok(true);
    }
    let (mut queue, mut read, mut leaves_project) = (vec![path.to_owned()], 0, false);
    while let Some(class) = queue.get(read).filter(|_| read < MOST_READ).cloned() {
        let text = project.text(&class)?;
        let nests = |(before, _): (&str, &str)| {
            ["class ", "interface ", "enum ", "record "].iter().any(|it| before.ends_with(it))
        };
        if read > 0 && text.places(name).any(|place| !is_type || nests(place)) {
            return Ok(true);
        }
        for supertype in text.once(|| supertypes(&text)).iter() {
            match class_file(project, &class, supertype)? {
                Some(file) if !queue.contains(&file) => queue.push(file),
                Some(_) => {}
                None => leaves_project = true,
            }
        }
        read += 1;
    }
    if !is_type {
        return Ok(leaves_project && unbound.clue.is_none());
    }
    // Another source folder, or Kotlin, may add to the package.
    let package = paths::name(paths::folder(path));
    if project.has_namesake(&format!("{package}/{name}"))?
        || is_generated_class(name)
        || is_in_kotlin(project, &format!("{package}/{name}.java"))?
    {
        return Ok(true);
    }
    let text = project.text(path)?;
    // A file may hold further classes of its package.
    let folder = paths::folder(path);
    for file in project.folder(folder)?.keys().take(MOST_READ) {
        let sibling = project.text(&paths::join(folder, file).unwrap_or_default())?;
        if ["class", "final class", "abstract class", "record", "enum", "interface"]
            .iter()
            .any(|it| sibling.contains(&format!("\n{it} {name}")))
        {
            return Ok(true);
        }
    }
    if matches!(unbound.clue, Some(Clue::Lost))
        || listed(COMMON_CLASSES, name)
        || project.has_namesake(&format!("{name}.java"))?
    {
        return Ok(false);
    }
    let is_top_level = split_identifier(name).len() > 2
        && text.has_word(&format!("new {name}"))
        && !name.ends_with("Listener");
    Ok(leaves_project && !is_top_level || unbound.clue.is_none() && has_schemas(project, path)?)
}

const COMMON_CLASSES: &str = "List Map Set Collection Collections Arrays ArrayList LinkedList HashMap \
    HashSet LinkedHashMap TreeMap Objects Optional Iterator Date Calendar Locale TimeZone UUID Pattern \
    Matcher Collectors Stream File Path Files IOException Instant Duration TimeUnit BigDecimal \
    StandardCharsets Test Logger LoggerFactory Function Supplier Consumer";

fn is_generated_class(name: &str) -> bool {
    let parts = split_identifier(name);
    parts.first().is_some_and(|it| listed("dagger immutable auto", it))
        || parts.last().is_some_and(|it| listed("builder impl binding grpc proto", it))
}

/// The types that a file's classes extend or implement, with those of its anonymous classes.
fn supertypes(text: &str) -> Vec<String> {
    let headers = ["extends", "implements"].into_iter().flat_map(|it| places(text, it));
    let declared = headers.filter(|(before, _)| {
        !before.ends_with("? ")
            && !before.rsplit('\n').next().is_some_and(|it| it.trim_start().starts_with(['*', '/']))
    });
    let declared = declared.flat_map(|(_, after)| {
        after.split('{').next().unwrap_or_default().split(',').filter_map(|it| words(it).next())
    });
    let anonymous = text
        .lines()
        .filter(|it| it.ends_with(") {") && !it.contains("if ("))
        .filter_map(|it| words(it.rsplit_once("new ")?.1).next());
    let mut seen = HashSet::new();
    let all = declared.chain(anonymous).filter(|it| it.starts_with(char::is_uppercase));
    all.filter(|it| seen.insert(*it)).map(str::to_owned).collect()
}
