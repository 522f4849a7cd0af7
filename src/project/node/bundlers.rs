//! The aliases of bundlers, test runners and frameworks.

use anyhow::Result;

use super::alias::Alias;
use crate::data::Node;
use crate::project::Configuration;
use crate::project::documents::{scalars, scalars_of, values_of};
use crate::words::listed;
use crate::{lang, paths};

/// Folders beside a manifest in which a bundler's settings are kept.
const FOLDERS: [&str; 5] = ["config", "build", "webpack", ".storybook", ".vitepress"];

/// Packages of Nuxt's own, which it lets an app import without listing them.
const HOISTED: &str =
    "vue vue-router h3 nitropack ofetch defu consola @unhead/vue @nuxt/schema @nuxt/kit";

/// The settings of the tools that build and test the package in a folder.
pub fn settings_in(config: Configuration, folder: &str) -> Result<Vec<String>> {
    fn is_tool(name: &str) -> bool {
        let is_readable = lang::named(name).is_some_and(|it| it.family == "JavaScript")
            || paths::extension(name) == "json";
        is_readable && (name.contains(".config.") || name.starts_with("webpack"))
            || name.starts_with(".babelrc")
            || name == "package.json"
    }
    let mut all = config.files_in(folder, is_tool)?;
    if config.tree.has(&paths::child(folder, "package.json"))? {
        for inner in FOLDERS {
            let is_hidden_tool =
                |it: &str| is_tool(it) || it.starts_with("main.") || it.starts_with("config.");
            let test = if inner.starts_with('.') { is_hidden_tool } else { is_tool };
            all.extend(config.files_in(&paths::child(folder, inner), test)?);
        }
    }
    Ok(all)
}

/// Whether a file is the config of a tool, as `vite.config.ts` is of `vite`.
pub fn is_config_of(path: &str, tools: &str) -> bool {
    paths::name(path).split_once(".config.").is_some_and(|(tool, _)| listed(tools, tool))
}

pub fn aliases_in(config: Configuration, folder: &str) -> Result<Vec<Alias>> {
    let mut aliases = Vec::new();
    for path in settings_in(config, folder)? {
        let text = config.tree.text(&path)?;
        let signs = ["alias", "moduleNameMapper", "modulePaths", "module-resolver", "modules:"];
        if !(signs.iter().any(|it| text.contains(it)) || is_config_of(&path, "svelte nuxt")) {
            continue;
        }
        let document = config.document(&path)?;
        let reader = Reader { config, folders: [paths::folder(&path), folder] };
        for table in values_of(&document, "alias moduleNameMapper _moduleAliases") {
            let listed = table
                .items()
                .iter()
                .filter_map(|it| Some((it["find"].text()?, &it["replacement"])));
            for (key, target) in table.entries().chain(listed) {
                aliases.extend(reader.alias(key, target)?);
            }
        }
        if is_config_of(&path, "svelte") {
            let lib = scalars_of(&document, "lib").pop().unwrap_or("src/lib");
            aliases.extend(Alias::with_subpaths("$lib", folder, &[lib]));
        } else if is_config_of(&path, "nuxt") {
            aliases.extend(of_nuxt(config, &path, &document)?);
        } else {
            let keys =
                if text.contains("module-resolver") { "root" } else { "modules modulePaths" };
            for root in scalars_of(&document, keys) {
                aliases.extend(reader.place(root)?.map(|it| Alias::new("*", &it, ["*"])));
            }
        }
    }
    Ok(aliases)
}

/// The folders in which a Nuxt app may keep its sources, the likeliest first.
pub fn nuxt_sources(document: &Node) -> Vec<&str> {
    scalars_of(document, "srcDir").into_iter().take(1).chain(["app", "."]).collect()
}

fn of_nuxt(config: Configuration, path: &str, document: &Node) -> Result<Vec<Alias>> {
    let (folder, mut sources) = (paths::folder(path), Vec::new());
    for source in nuxt_sources(document) {
        if config.tree.has(&paths::join(folder, source).unwrap_or_default())? {
            sources.push(source);
        }
    }
    let names: [(&str, &[&str]); 5] = [
        ("~", &sources),
        ("@", &sources),
        ("~~", &["."]),
        ("@@", &["."]),
        ("#shared", &["shared"]),
    ];
    let aliases = names.into_iter().flat_map(|(name, it)| Alias::with_subpaths(name, folder, it));
    // In a layer these may also lead into the app that extends it.
    let is_layer = config.files_above(path, |it| is_config_of(it, "nuxt"))?.len() > 1;
    let own = aliases.map(|it| if is_layer { it.doubted() } else { it });
    let hoisted = HOISTED.split(' ').flat_map(|it| Alias::with_subpaths(it, folder, &[]));
    Ok(own.chain(hoisted).collect())
}

struct Reader<'a> {
    config: Configuration<'a>,
    /// A path starts at the settings file, or at the package that it builds.
    folders: [&'a str; 2],
}

impl Reader<'_> {
    fn alias(&self, key: &str, target: &Node) -> Result<Vec<Alias>> {
        let Some(pattern) = pattern_of(key) else { return Ok(Vec::new()) };
        let mut targets = Vec::new();
        for written in scalars(target) {
            let written = written.replace("$1", "*").replace("\\1", "*");
            targets.extend(self.place(&written)?);
        }
        let targets: Vec<&str> = targets.iter().map(String::as_str).collect();
        Ok(if pattern.contains('*') || key.ends_with('$') {
            vec![Alias::new(&pattern, "", targets)]
        } else {
            Alias::with_subpaths(&pattern, "", &targets).into()
        })
    }

    /// `None` for a package, and for a path whose start cannot be told.
    fn place(&self, written: &str) -> Result<Option<String>> {
        let written = written.trim_start_matches("<rootDir>");
        for path in self.folders.iter().filter_map(|it| paths::join(it, written)) {
            let fixed = path.split('*').next().unwrap_or_default().trim_end_matches('/');
            if self.config.tree.has(fixed)? || self.config.tree.is_removed(fixed) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}

/// A key as a pattern with a star. Of regular expressions, only a plain start and end are read.
fn pattern_of(key: &str) -> Option<String> {
    let plain = key.trim_start_matches('^').trim_end_matches('$');
    let plain = plain.replace("(.*)", "*").replace("(.+)", "*").replace('\\', "");
    let is_plain = !plain.is_empty() && !plain.contains(['(', '[', '|', '?', '+']);
    (is_plain && !plain.starts_with('.') && plain.matches('*').count() <= 1).then_some(plain)
}
