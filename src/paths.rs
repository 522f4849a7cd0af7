//! Repository paths as text, and what a path says about its file.

/// What follows the last slash.
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What precedes the last slash. The root is the empty path.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Without its dot, and empty for a name such as `Makefile` or `.env`.
pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, it)| it)
}

pub fn is_markdown(path: &str) -> bool {
    ["md", "markdown", "mdx"].iter().any(|known| extension(path).eq_ignore_ascii_case(known))
}

/// The folders that hold a path, from its own up to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |it| (!it.is_empty()).then(|| folder(it)))
}

pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// `relative` as seen from `folder`, with dots resolved. `None` if that leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether any folder on the way has one of these lower-case names.
pub fn is_under(path: &str, folders: &[&str]) -> bool {
    folder(path).split('/').any(|part| folders.iter().any(|it| part.eq_ignore_ascii_case(it)))
}

pub fn is_vendored(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "vendor",
        "vendored",
        "_vendor",
        "node_modules",
        "bower_components",
        "third_party",
        "third-party",
        "thirdparty",
        "3rdparty",
        "site-packages",
        ".yarn",
        "pods",
        "godeps",
    ];
    is_under(path, FOLDERS)
}

pub fn is_lockfile(path: &str) -> bool {
    const NAMES: &[&str] =
        &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "go.work.sum"];
    NAMES.contains(&name(path)) || matches!(extension(path), "lock" | "lockfile")
}

/// Whether the name alone shows that a program wrote the file.
pub fn is_generated(path: &str) -> bool {
    const ENDINGS: &[&str] = &[
        ".min.js",
        ".min.mjs",
        ".min.css",
        "-min.js",
        ".bundle.js",
        ".js.map",
        ".css.map",
        ".pb.go",
        ".pb.cc",
        ".pb.h",
        "_pb2.py",
        "_pb2_grpc.py",
        ".g.dart",
        ".designer.cs",
        ".Designer.cs",
        ".g.cs",
        ".g.js",
        ".g.ts",
        ".snap",
        ".pbxproj",
    ];
    is_lockfile(path)
        || ENDINGS.iter().any(|ending| path.ends_with(ending))
        || name(path).contains(".generated.")
        || is_under(path, &["dist", "__generated__", "__snapshots__", ".next", ".svelte-kit"])
}

/// Sample input, which may be broken or odd on purpose.
pub fn is_fixture(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "fixtures",
        "fixture",
        "__fixtures__",
        "testdata",
        "test-data",
        "test_data",
        "snapshots",
        "cassettes",
        "corpus",
        "golden",
    ];
    is_under(path, FOLDERS)
}

pub fn is_test(path: &str) -> bool {
    let stem = name(path).split('.').next().unwrap_or_default();
    is_fixture(path)
        || is_under(path, &["test", "tests", "__tests__", "spec", "specs", "e2e", "__mocks__"])
        // As .NET, Xcode and Gradle name them: `Shop.Tests`, `ShopTests`, `androidTest`.
        || folder(path).split('/').any(|it| it.ends_with("Tests") || it.ends_with("Test"))
        || stem.starts_with("test_")
        || ["_test", "_tests", "_spec", "Test", "Tests"].iter().any(|it| stem.ends_with(it))
        || [".test.", ".spec."].iter().any(|it| name(path).contains(it))
}

pub fn is_prose(path: &str) -> bool {
    matches!(extension(path), "md" | "markdown" | "mdx" | "rst" | "adoc" | "txt" | "org" | "rdoc")
}

/// Source code in any common language.
pub fn is_code(path: &str) -> bool {
    const EXTENSIONS: &[&str] = &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "py", "rs", "go", "java", "kt",
        "scala", "rb", "erb", "c", "h", "cc", "cpp", "hpp", "cs", "swift", "php", "ex", "exs",
        "cxx", "hh", "hxx", "kts", "dart", "lua", "pl", "sh", "bash",
    ];
    EXTENSIONS.contains(&extension(path))
}

pub fn is_translation(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "i18n",
        "intl",
        "l10n",
        "lang",
        "langs",
        "languages",
        "locale",
        "locales",
        "_locales",
        "translations",
    ];
    // As in `Strings.pt-BR.resx`, `values-pt-rBR/` and `pt-BR.lproj/`.
    let holder = name(folder(path));
    let tag = name(path).strip_suffix(".resx").map(extension);
    let tag =
        tag.or_else(|| holder.strip_prefix("values-")).or_else(|| holder.strip_suffix(".lproj"));
    tag.and_then(|it| it.split('-').next()).is_some_and(|it| it.len() == 2)
        || is_under(path, FOLDERS)
}

/// A record of the past, which rightly names things that are gone.
pub fn is_history(path: &str) -> bool {
    const OPENINGS: &[&str] =
        &["changelog", "changes", "history", "news", "releases", "release-notes", "release_notes"];
    const FOLDERS: &[&str] = &[
        "changelog",
        "changelogs",
        "changelog.d",
        ".changeset",
        "releases",
        "release-notes",
        "migrations",
        "migrate",
        "_posts",
        "blog",
        "versioned_docs",
    ];
    let name = name(path).to_ascii_lowercase();
    let is_text = is_prose(path) || extension(path).is_empty();
    (is_text && OPENINGS.iter().any(|it| name.starts_with(it))) || is_under(path, FOLDERS)
}

pub const ENV_TEMPLATES: &[&str] =
    &["example", "sample", "template", "tpl", "dist", "default", "schema"];

/// A file of environment settings such as `.env.production`, but not a template for one.
pub fn is_env_file(path: &str) -> bool {
    let name = name(path);
    (name == ".env" || name.starts_with(".env.") || extension(name) == "env")
        && !ENV_TEMPLATES.iter().any(|it| name.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_known_by_any_of_its_extensions_in_any_case() {
        assert!(["a.md", "docs/README.MD", "a.markdown", "a.Mdx"].into_iter().all(is_markdown));
        assert!(!["md", "a.md/b", "a.cmd"].into_iter().any(is_markdown));
    }

    #[test]
    fn joining_resolves_dots_and_stays_inside() {
        assert_eq!(join("docs/a", "../b/./c.md").as_deref(), Some("docs/b/c.md"));
        assert_eq!(join("docs", "../../c.md"), None);
        assert_eq!(ancestors("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
    }
}
