//! Types of .NET that a file names without the `using` that they need.

use crate::git::Match;
use crate::lang::prelude::*;

/// How many files are read for the `global using` lines of a project.
const MOST_READ: usize = 60;

/// Each namespace with its common types, leaving out those that a property is often named for.
const TYPES: [(&str, &str); 12] = [
    (
        "System",
        "ArgumentException ArgumentNullException ArgumentOutOfRangeException InvalidOperationException \
        NotImplementedException NotSupportedException StringComparison StringComparer EventArgs IDisposable",
    ),
    ("System.Collections.Concurrent", "ConcurrentBag ConcurrentDictionary ConcurrentQueue"),
    (
        "System.Collections.Generic",
        "Dictionary HashSet IReadOnlyCollection IReadOnlyDictionary IReadOnlyList KeyValuePair List",
    ),
    (
        "System.Collections.Immutable",
        "ImmutableArray ImmutableDictionary ImmutableHashSet ImmutableList",
    ),
    ("System.Collections.ObjectModel", "ObservableCollection ReadOnlyCollection"),
    ("System.Diagnostics", "ProcessStartInfo Stopwatch"),
    ("System.Globalization", "CultureInfo NumberStyles"),
    (
        "System.IO",
        "DirectoryInfo FileNotFoundException FileStream IOException MemoryStream StreamReader StreamWriter",
    ),
    ("System.Text", "StringBuilder"),
    ("System.Text.RegularExpressions", "Regex RegexOptions"),
    ("System.Threading", "CancellationTokenSource Interlocked SemaphoreSlim"),
    ("System.Threading.Tasks", "TaskCompletionSource ValueTask"),
];

/// What `ImplicitUsings` adds.
const IMPLICIT: &str =
    "System System.Collections.Generic System.IO System.Threading System.Threading.Tasks";

fn namespace_of(name: &str) -> Option<&'static str> {
    TYPES.iter().find(|(_, types)| listed(types, name)).map(|it| it.0)
}

fn has_using(text: &str, namespace: &str) -> bool {
    text.contains(&format!(" {namespace};")) || text.contains(&format!("global::{namespace};"))
}

/// Whether the name is new to its file, is used as a type, and has no `using` there.
pub fn may_lack_one(name: Node, old_text: &Indexed) -> bool {
    let is_type = name.after().starts_with('<')
        || name.role() == "type"
        || name.after().starts_with('.') && name.text().len() > 10;
    is_type
        && namespace_of(name.text()).is_some_and(|it| !has_using(name.model().text, it))
        && !name.namespace().starts_with("System")
        && !old_text.has_word(name.text())
}

/// Whether the project of a file may give every file the namespace of a type.
pub fn is_given_to_all(project: &dyn Project, path: &str, name: &str) -> Result<bool> {
    let Some(namespace) = namespace_of(name) else { return Ok(true) };
    let mut root = None;
    for folder in paths::ancestors(path) {
        let listing = project.folder(folder)?;
        for file in listing.keys().filter(|it| listed("csproj props targets", paths::extension(it)))
        {
            root = root.or((paths::extension(file) == "csproj").then_some(folder));
            let text = project.text(&paths::child(folder, file))?;
            let is_implicit = text.contains("ImplicitUsings>") && listed(IMPLICIT, namespace);
            // What it imports, or takes from another folder, is not followed.
            let takes_more = text.contains("<Compile Include=\"..")
                || text.contains("<Import ") && text.contains("Sdk=");
            if is_implicit || takes_more || text.contains(&format!("\"{namespace}\"")) {
                return Ok(true);
            }
        }
    }
    let Some(root) = root else { return Ok(true) };
    let may_hold_them = |file: &&str| {
        let is_near = [root.to_owned(), paths::child(root, "Properties")]
            .iter()
            .any(|it| it == paths::folder(file));
        paths::extension(file) == "cs"
            && (is_near
                || ["Using", "Global", "Imports"].iter().any(|it| paths::name(file).contains(it)))
    };
    let files: Vec<&str> =
        project.entries()?.iter().map(|it| it.path.as_str()).filter(may_hold_them).collect();
    for file in files.iter().take(MOST_READ) {
        if project
            .text(file)?
            .lines()
            .any(|it| it.contains("global using") && has_using(it, namespace))
        {
            return Ok(true);
        }
    }
    Ok(files.len() > MOST_READ)
}

/// Whether another file has a namesake, or gets by without the `using` too.
pub fn is_not_needed(project: &dyn Project, name: &str, others: &[&Match]) -> Result<bool> {
    let namespace = namespace_of(name).unwrap_or_default();
    let is_code = |it: &&&Match| {
        super::SPEC.covers(&it.path)
            && !it.text.trim_start().starts_with(['/', '*'])
            && !it.text.contains('"')
    };
    for found in others.iter().filter(is_code).take(MOST_READ) {
        let is_bare = places(&found.text, name).any(|(before, _)| !before.ends_with('.'));
        if is_bare && !has_using(&project.text(&found.path)?, namespace) {
            return Ok(true);
        }
    }
    Ok(false)
}
