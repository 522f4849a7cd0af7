//! Names in Go, which all the files of a folder share.

use crate::lang::prelude::*;

/// A package of more files than this is not read.
const MOST_READ: usize = 400;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| {
        node.is(&[
            "identifier",
            "type_identifier",
            "field_identifier",
            "package_identifier",
            "blank_identifier",
        ])
    },
    variables: &["identifier"],
    namespace: Namespace::Folder,
    templates: "html tmpl gohtml gotmpl tpl",
    templates_use_dots: true,
    builtins: include_str!("builtins.txt"),
    // A dot import brings only exported names.
    evidence: |name, has_dot_import, old_text| {
        let may_be_brought = has_dot_import && name.text().starts_with(char::is_uppercase);
        (NameSpec::BASE.evidence)(name, may_be_brought, old_text)
    },
    is_provided,
    needs_search: |_, _| false,
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    match node.kind() {
        "package_identifier" if !node.parent().is(&["package_clause", "import_spec"]) => {
            return Role::Uses;
        }
        "identifier" | "type_identifier" => {}
        _ => return Role::Neither,
    }
    let outer = node.outermost(&["expression_list", "literal_element"]);
    match (outer.parent().kind(), outer.role()) {
        ("qualified_type", _) | ("keyed_element", "key") => Role::Neither,
        (_, "name" | "alias")
        | ("short_var_declaration" | "range_clause" | "receive_statement", "left")
        | ("const_spec", "") => Role::Binds,
        // The type parameters of a receiver.
        ("type_elem", _) if node.ancestors().any(|it| it.role() == "receiver") => Role::Binds,
        _ => Role::Uses,
    }
}

fn is_provided(project: &dyn Project, path: &str, unbound: &Unbound) -> Result<bool> {
    let Unbound { name, qualifies, source, .. } = unbound;

    // No package can declare what one of its files imports, so only a new line may have taken over.
    let is_new = |file: &str, before: &str| {
        source.is_none() || project.adds(file, before.matches('\n').count() + 1)
    };
    let text = project.text(path)?;
    Ok(*qualifies && text.once(|| imported_parts(&text)).contains(name)
        || package_has(project, paths::folder(path), name, *qualifies, &|file, before| {
            file != path && is_new(file, before)
        })?)
}

/// A package's name need not be the end of its path, but is somewhere in one of these lines.
fn imported_parts(text: &str) -> Indexed<'static> {
    let imports = text.lines().filter(|line| {
        line.trim_end().ends_with('"')
            && line.contains('.')
            && line.contains('/')
            && !line.contains('(')
    });
    Indexed::of_lines(imports.map(|it| package_part(it).to_lowercase().replace('-', "")))
}

/// The last part of a path that is no version.
fn package_part(path: &str) -> &str {
    let is_version =
        |it: &str| it.starts_with('v') && it[1..].starts_with(|c: char| c.is_ascii_digit());
    let last = path.rfind('/').unwrap_or_default();
    let start = if is_version(path[last..].trim_start_matches('/')) {
        path[..last].rfind('/').unwrap_or_default()
    } else {
        last
    };
    &path[start..]
}

/// Whether the package in `folder` may declare a name, at a place that `counts` by its file and the
/// text before it. One that `qualifies` others is an import where it only ever stands before a dot.
pub fn package_has(
    project: &dyn Project,
    folder: &str,
    name: &str,
    qualifies: bool,
    counts: &dyn Fn(&str, &str) -> bool,
) -> Result<bool> {
    let listing = project.folder(folder)?;
    let is_generator = |it: &String| listed("proto templ y", paths::extension(it));
    if listing.len() > MOST_READ || listing.is_empty() || listing.keys().any(is_generator) {
        return Ok(true);
    }
    let declares = |(before, after): (&str, &str)| {
        let line = before.rsplit('\n').next().unwrap_or_default();
        let at_top = matches!(line, "func " | "type " | "var " | "const ")
            || line == "\t"
                && after.starts_with([' ', '\n', ',', '['])
                && !after.starts_with(" :=")
            || line.ends_with(", ") && !line.contains('(') && !qualifies;
        at_top || !qualifies && line.is_empty()
    };
    for file in listing.keys().filter(|it| paths::extension(it) == "go") {
        let path = paths::join(folder, file).unwrap_or_default();
        if project.text(&path)?.places(name).any(|it| declares(it) && counts(&path, it.0)) {
            return Ok(true);
        }
    }
    Ok(false)
}
