//! What a file imports, in the same terms for every language.

use super::{Language, Node, Source};

#[derive(Clone)]
pub struct Import<'a> {
    pub node: Node<'a>,
    /// As written: `./cart`, `..models`, `crate::cart`, `java.util`.
    pub module: String,
    pub line: usize,
    pub names: Vec<Imported<'a>>,
    /// Whether it brings in names that it does not list.
    pub wildcard: bool,
    /// Whether it names a file from the importing one, though not by a leading dot: `mod x;`,
    /// `require_relative`, `#include "x"`.
    pub nearby: bool,
}

#[derive(Clone, Copy)]
pub struct Imported<'a> {
    /// The name inside the module. `None` for the module itself.
    pub member: Option<&'a str>,
    /// The name here. Empty if it is only passed on.
    pub local: &'a str,
    pub line: usize,
}

impl<'a> Import<'a> {
    fn new(node: Node<'a>, module: Node<'a>) -> Self {
        let (line, module) =
            (module.line(), module.text().trim_matches(['"', '\'', '`']).to_owned());
        Self { node, module, line, names: Vec::new(), wildcard: false, nearby: false }
    }

    fn bind(&mut self, member: Option<&'a str>, local: Node<'a>) {
        self.names.push(Imported { member, local: local.text(), line: local.line() });
    }

    /// Whether the code allows for its absence, or needs it only on some systems.
    pub fn is_optional(&self) -> bool {
        let guards = ["try_statement", "begin", "preproc_ifdef", "preproc_if", "preproc_else"];
        let is_header_guard = |it: Node| it.parent().is_root() && it.text().starts_with("#ifndef");
        self.node
            .ancestors()
            .any(|it| it.is(&guards) && !is_header_guard(it) || it.child("rescue").is_some())
    }
}

pub fn of<'a>(source: &'a Source) -> Vec<Import<'a>> {
    let mut all = Vec::new();
    for node in source.nodes() {
        match (source.language, node.kind()) {
            (Language::JavaScript, "import_statement" | "export_statement") => {
                all.extend(module(node));
            }
            (Language::JavaScript, "call_expression") => all.extend(required(node)),
            (Language::Python, "import_statement") => {
                all.extend(node.children().map(|it| whole(node, it)));
            }
            (Language::Python, "import_from_statement") => all.extend(from(node)),
            (Language::Rust, "use_declaration") => {
                node.field("argument").into_iter().for_each(|it| used(node, it, "", &mut all));
            }
            (Language::Rust, "mod_item") if node.field("body").is_none() => {
                all.extend(
                    node.field("name").map(|it| Import { nearby: true, ..Import::new(node, it) }),
                );
            }
            (Language::Go, "import_spec") => all.extend(package(node)),
            (Language::Java, "import_declaration") => all.extend(class(node)),
            (Language::Ruby, "call") => all.extend(feature(node)),
            (Language::C, "preproc_include") => {
                let path = node.child("string_literal");
                all.extend(path.map(|it| Import { nearby: true, ..Import::new(node, it) }));
            }
            _ => {}
        }
    }
    all
}

fn module(node: Node) -> Option<Import> {
    let holder = node.child("import_require_clause").unwrap_or(node);
    let mut import = Import::new(node, holder.field("source")?);
    for part in node.descendants() {
        match part.kind() {
            "import_specifier" => {
                let name = part.field("name")?;
                import.bind(Some(name.text()), part.field("alias").unwrap_or(name));
            }
            "export_specifier" => {
                let member = Some(part.field_text("name"));
                import.names.push(Imported { member, local: "", line: part.line() });
            }
            "identifier"
                if part.parent().is(&[
                    "import_clause",
                    "namespace_import",
                    "import_require_clause",
                ]) =>
            {
                import.bind(None, part);
            }
            _ => {}
        }
    }
    Some(import)
}

fn required(call: Node) -> Option<Import> {
    matches!(call.field_text("function"), "require" | "import").then_some(())?;
    let path = call.field("arguments")?.first().filter(|it| it.kind() == "string")?;
    let mut import = Import::new(call, path);
    let declarator = Some(call.parent()).filter(|it| it.kind() == "variable_declarator");
    let target = declarator.filter(|_| call.field_text("function") == "require");
    match target.and_then(|it| it.field("name")) {
        Some(name) if name.kind() == "identifier" => import.bind(None, name),
        Some(pattern) => {
            for part in pattern.children() {
                match part.field("value") {
                    None if part.first().is_none() => import.bind(Some(part.text()), part),
                    Some(local) if local.kind() == "identifier" => {
                        import.bind(Some(part.field_text("key")), local);
                    }
                    _ => {}
                }
            }
        }
        None => {}
    }
    Some(import)
}

fn whole<'a>(node: Node<'a>, name: Node<'a>) -> Import<'a> {
    let mut import = Import::new(node, name.field("name").unwrap_or(name));
    import.bind(None, name.field("alias").or_else(|| name.first()).unwrap_or(name));
    import
}

fn from(node: Node) -> Option<Import> {
    let mut import = Import::new(node, node.field("module_name")?);
    import.wildcard = node.child("wildcard_import").is_some();
    for name in node.children().filter(|it| it.role() == "name") {
        let member = name.field("name").unwrap_or(name).text();
        import.bind(Some(member), name.field("alias").unwrap_or(name));
    }
    Some(import)
}

/// One import for each leaf of a Rust `use` tree.
fn used<'a>(node: Node<'a>, tree: Node<'a>, prefix: &str, all: &mut Vec<Import<'a>>) {
    let join = |rest: &str| format!("{prefix}::{rest}").trim_matches(':').to_owned();
    match tree.kind() {
        "use_list" => tree.children().for_each(|it| used(node, it, prefix, all)),
        "scoped_use_list" => {
            let prefix = join(tree.field_text("path"));
            tree.field("list").into_iter().for_each(|it| used(node, it, &prefix, all));
        }
        "use_wildcard" => {
            let module = join(tree.first().map_or("", Node::text));
            all.push(Import { module, wildcard: true, ..Import::new(node, tree) });
        }
        _ => {
            let path = tree.field("alias").and(tree.field("path")).unwrap_or(tree);
            let mut name = path.field("name").unwrap_or(path);
            let mut import =
                Import { module: join(path.field_text("path")), ..Import::new(node, tree) };
            let itself = name.kind() == "self";
            if itself && let Some(list) = tree.parent().parent().field("path") {
                name = list.field("name").unwrap_or(list);
            } else if import.module.is_empty() {
                name.text().clone_into(&mut import.module);
            }
            let member = (!itself && import.module != name.text()).then(|| name.text());
            import.bind(member, tree.field("alias").unwrap_or(name));
            all.push(import);
        }
    }
}

fn package(node: Node) -> Option<Import> {
    let path = node.field("path")?;
    let mut import = Import::new(node, path);
    match node.field("name") {
        Some(name) if name.text() == "." => import.wildcard = true,
        Some(name) if name.text() == "_" => {}
        Some(name) => import.bind(None, name),
        None => {
            let is_version =
                |it: &str| it.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
            let mut parts = path.text().trim_matches(['"', '`']).rsplit(['/', '.', '-']);
            let local = parts.find(|it| !is_version(it) && *it != "go")?;
            import.names.push(Imported { member: None, local, line: path.line() });
        }
    }
    Some(import)
}

fn class(node: Node) -> Option<Import> {
    let path = node.first()?;
    if node.child("asterisk").is_some() {
        return Some(Import { wildcard: true, ..Import::new(node, path) });
    }
    let (mut import, name) = (Import::new(node, path.field("scope")?), path.field("name")?);
    import.bind(Some(name.text()), name);
    Some(import)
}

fn feature(call: Node) -> Option<Import> {
    let method = call.field_text("method");
    (matches!(method, "require" | "require_relative") && call.field("receiver").is_none())
        .then_some(())?;
    let path = call.field("arguments")?.first()?;
    (path.kind() == "string" && path.child("interpolation").is_none())
        .then(|| Import { nearby: method == "require_relative", ..Import::new(call, path) })
}
