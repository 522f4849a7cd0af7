//! The files that a line of configuration, markup or script needs as its input.

use super::{is_comment, is_literal, word_at};
use crate::paths;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Dockerfile,
    /// Shell scripts and Makefiles.
    Script,
    /// Data files, whose values may be paths or commands.
    Settings,
    /// HTML, its templates and style sheets.
    Page,
    /// Documents with directives that pull in other files.
    Document,
    /// Code that embeds files when it is compiled.
    Embedding,
    /// Code that names the templates which it fills in.
    Views,
}

/// A path, and how it is to be read.
pub enum Input<'a> {
    /// From the folder of the file that names it, and from nowhere else.
    Beside(&'a str),
    /// From some folder that only the running program knows.
    Somewhere(&'a str),
    /// From a web server, which may keep it anywhere in the tree.
    Served(&'a str),
    /// A script under a variable or an absolute folder.
    Installed(&'a str),
}

const RUNNERS: &[&str] = &[
    "sh", "bash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl", "php", "tsx",
    "ts-node", "pwsh",
];
const SCRIPTS: &[&str] = &["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "ps1"];
const SETTINGS: &[&str] =
    &["json", "yml", "yaml", "toml", "xml", "ini", "cfg", "conf", "properties", "md", "rst", "txt"];
const ASSETS: &[&str] = &[
    "js",
    "mjs",
    "ts",
    "tsx",
    "jsx",
    "css",
    "png",
    "jpg",
    "jpeg",
    "gif",
    "svg",
    "ico",
    "webp",
    "woff",
    "woff2",
    "ttf",
    "webmanifest",
];
/// Keys whose value is a file that has to be there. Compared in lower case, letters only.
const INPUT_KEYS: &[&str] = &[
    "dockerfile",
    "readme",
    "licensefile",
    "extends",
    "main",
    "bin",
    "script",
    "entry",
    "build",
    "configfile",
    "configlocation",
    "configpath",
    "configurationpath",
    "descriptor",
    "ref",
    "local",
    "versionfile",
    "bodypath",
    "includetasks",
    "importtasks",
    "importplaybook",
    "requirements",
];

impl FileKind {
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let name = paths::name(path).to_ascii_lowercase();
        Some(match paths::extension(&name) {
            "yml" | "yaml" | "json" | "toml" | "xml" | "cfg" | "ini" => Self::Settings,
            // A test's markup is the data that it expects.
            "php" if paths::is_test(path) => return None,
            "html" | "htm" | "erb" | "php" | "vue" | "svelte" | "css" | "scss" => Self::Page,
            "md" | "rst" => Self::Document,
            "rs" | "go" => Self::Embedding,
            "py" if !paths::is_test(path) => Self::Views,
            "sh" | "bash" | "mk" => Self::Script,
            _ if name.contains("dockerfile") || name == "containerfile" => Self::Dockerfile,
            _ if matches!(&*name, "makefile" | "justfile" | "procfile") => Self::Script,
            "" if text.starts_with("#!") && text.lines().next()?.ends_with("sh") => Self::Script,
            _ => return None,
        })
    }

    pub fn inputs(self, line: &str) -> Vec<Input<'_>> {
        match self {
            Self::Embedding => embedded(line).into_iter().collect(),
            Self::Document => included(line).into_iter().collect(),
            _ if is_comment(line) || line.trim_start().starts_with('#') => Vec::new(),
            Self::Page => served(line).into_iter().chain(partial(line)).collect(),
            Self::Views => rendered(line).into_iter().collect(),
            Self::Dockerfile => copied(line),
            Self::Script => run(line),
            Self::Settings => set(line).map_or_else(|| run(line), |input| vec![input]),
        }
    }
}

/// The values of `src` and `href`.
pub fn attribute_values(html: &str) -> impl Iterator<Item = &str> {
    [" src=", " href="].into_iter().flat_map(move |name| {
        html.match_indices(name).filter_map(move |(at, _)| {
            let rest = &html[at + name.len()..];
            let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
            Some(rest[1..].split_once(quote)?.0)
        })
    })
}

fn served(line: &str) -> Vec<Input<'_>> {
    let in_styles = line.match_indices("url(").filter_map(|(at, _)| line[at + 4..].split_once(')'));
    let by_helper = ["{% static ", "url_for('static', filename=", "url_for(\"static\", filename="]
        .into_iter()
        .filter_map(|it| line.split_once(it)?.1.strip_prefix(['"', '\''])?.split_once(['"', '\'']));
    let targets = attribute_values(line)
        .chain(in_styles.chain(by_helper).map(|(it, _)| it.trim_matches(['"', '\''])));
    targets
        .filter_map(|target| target.split(['?', '#']).next())
        .filter(|it| {
            is_literal(it) && !it.starts_with("//") && ASSETS.contains(&paths::extension(it))
        })
        .map(Input::Served)
        .collect()
}

/// The template or style sheet that a line pulls in.
pub fn partial(line: &str) -> Option<Input<'_>> {
    let line = line.trim_start();
    let rest =
        ["{% include ", "{% extends ", "@import "].iter().find_map(|it| line.strip_prefix(it))?;
    let (target, after) = rest.strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
    let is_file = match paths::extension(target) {
        "html" => !after.contains("ignore missing") && !after.starts_with('|'),
        "css" => target.starts_with('.'),
        _ => false,
    };
    (is_file && is_literal(target)).then_some(Input::Served(target))
}

/// The template that Flask or Django is asked for.
fn rendered(line: &str) -> Option<Input<'_>> {
    let calls = ["_template(", "render(request, "];
    let (before, rest) = calls.iter().find_map(|it| line.split_once(it))?;
    let target = rest.strip_prefix(['"', '\''])?.split_once(['"', '\''])?.0;
    let is_code = before.trim_start().starts_with("return ");
    (is_code && paths::extension(target) == "html" && is_literal(target))
        .then_some(Input::Served(target))
}

fn embedded(line: &str) -> Option<Input<'_>> {
    let in_rust = ["include_str!(\"", "include_bytes!(\""].iter().find_map(|call| {
        let (before, rest) = line.split_once(call)?;
        let is_code = !before.contains("//") && !before.contains('"');
        Some(rest.split_once("\")")?.0).filter(|_| is_code)
    });
    let in_go = || line.strip_prefix("//go:embed ")?.split_whitespace().next();
    in_rust.or_else(in_go).filter(|it| is_literal(it)).map(Input::Beside)
}

fn included(line: &str) -> Option<Input<'_>> {
    let (directive, target) = match line.strip_prefix(".. ") {
        Some(rest) => rest.split_once(":: ")?,
        None => line.strip_prefix("```{")?.split_once("} ")?,
    };
    let is_input = matches!(directive, "include" | "literalinclude" | "image" | "figure");
    let target = Some(target.trim()).filter(|it| is_input && is_literal(it))?;
    Some(if target.starts_with('/') { Input::Served(target) } else { Input::Beside(target) })
}

fn copied(line: &str) -> Vec<Input<'_>> {
    let words: Vec<&str> =
        line.split_whitespace().map(|it| it.trim_matches(['[', ']', '"', ','])).collect();
    let ["COPY" | "ADD", sources @ .., _] = &words[..] else { return Vec::new() };
    if line.contains("--from") || line.ends_with('\\') {
        return Vec::new();
    }
    let sources = sources.iter().filter(|it| !it.starts_with('-') && is_literal(it));
    sources.map(|it| Input::Somewhere(it.trim_end_matches('/'))).collect()
}

/// `key: path`, `key = "path"` or `<key>path</key>`.
fn set(line: &str) -> Option<Input<'_>> {
    let (key, value) = line.split_once([':', '=', '>'])?;
    let key =
        key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase();
    let value = value.split("</").next()?.trim().trim_end_matches(',').trim_matches(['"', '\'']);
    let value = value.split('#').next()?.trim_end();
    let extension = paths::extension(value);
    let is_file = SCRIPTS.contains(&extension) || SETTINGS.contains(&extension);
    let is_input = match key.as_str() {
        "uses" => value.starts_with("./"),
        "path" => extension == "rs",
        "extends" => is_file && value.starts_with('.'),
        "dockerfile" | "file" if value.to_ascii_lowercase().contains("dockerfile") => true,
        key => {
            is_file && INPUT_KEYS.iter().any(|it| key == *it || (it.len() > 8 && key.ends_with(it)))
        }
    };
    (is_input && is_literal(value) && !value.starts_with('/') && !value.contains(' '))
        .then_some(Input::Somewhere(value))
}

/// The scripts that a command line runs, and the files that its options read.
fn run(line: &str) -> Vec<Input<'_>> {
    let mut inputs = Vec::new();
    let mut before: Vec<&str> = Vec::new();
    // `$(dirname "$0")/x.sh` is one word.
    for raw in line.split_whitespace().filter(|it| !it.ends_with("(dirname")) {
        let word = raw.trim_matches(['"', '\'', ',', ';', '@', ')']);
        let previous = before.last().copied().unwrap_or_default();
        if matches!(word, "|" | "&&" | "||") {
            before.clear();
        }
        if matches!(word, "echo" | "printf" | "cd" | "ssh" | "#" | "description:" | "name:") {
            break;
        }
        let extension = paths::extension(word);
        let is_command = matches!(previous, "" | "-" | "&&" | "||" | "then" | "sudo" | "exec")
            || previous.ends_with(':')
            || previous.to_ascii_lowercase().contains("sudo");
        let is_script = SCRIPTS.contains(&extension)
            && (RUNNERS.contains(&previous)
                || (is_command && extension == "sh" && word.contains('/')));
        let uses = |program: &str| before.iter().any(|it| it.starts_with(program));
        let is_read = match previous {
            "-f" | "--file" => {
                uses("docker") && (uses("build") || uses("compose") || uses("docker-compose"))
            }
            "-r" | "--requirement" => uses("pip") && extension == "txt",
            "--config" => SETTINGS.contains(&extension) || SCRIPTS.contains(&extension),
            _ => false,
        };
        if (is_script || is_read)
            && is_literal(word)
            && !word.starts_with(['/', '-'])
            && !word.contains('=')
        {
            inputs.push(Input::Somewhere(word));
        } else if is_script
            && word.contains('/')
            && is_literal(paths::name(word))
            && !word.contains([':', '='])
        {
            inputs.push(Input::Installed(word));
        }
        before.push(word);
    }
    inputs
}

/// Every word of a line that could name a file.
pub fn file_words(line: &str) -> impl Iterator<Item = &str> {
    let mut done = 0;
    line.match_indices('.').filter_map(move |(at, _)| {
        let (start, word) = (at >= done).then(|| word_at(line, at))?;
        done = start + word.len();
        (!paths::extension(word).is_empty()).then_some(word)
    })
}
