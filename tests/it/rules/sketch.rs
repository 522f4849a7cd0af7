//! Reads the sketches in `tests/rules/`, whose README describes the format, and stages them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use regex::{Captures, Regex};

use crate::support::{Sandbox, token};

/// How many commits the files marked `history` have changed in.
const HISTORY: usize = 10;

#[derive(Debug, Default)]
pub struct Sketch {
    pub title: String,
    /// Text that the message of some finding has to hold.
    pub says: Vec<String>,
    /// Paths that some finding has to name as a related place.
    pub related: Vec<String>,
    files: Vec<File>,
}

#[derive(Debug)]
struct File {
    path: String,
    flags: Vec<Flag>,
    /// Each line's mark and text.
    lines: Vec<(char, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Flag {
    Reported,
    Blocks,
    Executable,
    WasExecutable,
    NoFinalNewline,
    IndexOnly,
    History,
}

/// All the sketches in a text. An error starts with the number of its line.
pub fn parse(text: &str) -> Result<Vec<Sketch>, String> {
    let mut sketches = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let added = match (line.strip_prefix("=== "), sketches.last_mut()) {
            (Some(title), _) => {
                sketches.push(Sketch { title: title.to_owned(), ..Sketch::default() });
                continue;
            }
            (None, Some(sketch)) => sketch.add(line),
            (None, None) => Err("a sketch has to start with `=== TITLE`".to_owned()),
        };
        added.map_err(|cause| format!("{number}: {cause}"))?;
    }
    match sketches.iter().find(|it| !it.files.iter().any(File::changes)) {
        Some(idle) => Err(format!(" \"{}\" changes no file", idle.title)),
        None => Ok(sketches),
    }
}

impl Sketch {
    fn add(&mut self, line: &str) -> Result<(), String> {
        if let Some(header) = line.strip_prefix("== ") {
            self.files.push(File::from_header(header)?);
        } else if let Some(file) = self.files.last_mut() {
            let mut rest = line.chars();
            let mark = rest.next().unwrap_or(' ');
            if !" +-!?".contains(mark) {
                return Err("a line has to start with a space, `+`, `-`, `!` or `?`".to_owned());
            }
            file.lines.push((mark, expand(rest.as_str())?));
        } else if let Some(text) = line.strip_prefix("says: ") {
            self.says.push(text.to_owned());
        } else if let Some(path) = line.strip_prefix("related: ") {
            self.related.push(path.to_owned());
        } else {
            return Err("expected `says: TEXT`, `related: PATH` or `== PATH`".to_owned());
        }
        Ok(())
    }

    /// Where findings are expected, sorted, as `path:line` with `!` after what blocks.
    pub fn expected(&self) -> Vec<String> {
        let mut places = Vec::new();
        for file in &self.files {
            let (path, blocks) = (&file.path, if file.is(Flag::Blocks) { "!" } else { "" });
            places.extend(file.is(Flag::Reported).then(|| format!("{path}{blocks}")));
            let mut number = 1;
            for (mark, text) in file.lines.iter().filter(|(mark, _)| *mark != '-') {
                places.extend("!?".contains(*mark).then(|| format!("{path}:{number}{blocks}")));
                number += text.split('\n').count();
            }
        }
        places.sort();
        places
    }

    /// Commits the old side and stages the new side.
    pub fn stage(&self, repo: &Sandbox) {
        let with_history: Vec<_> = self.files.iter().filter(|it| it.is(Flag::History)).collect();
        for round in (1..HISTORY).filter(|_| !with_history.is_empty()) {
            for file in &with_history {
                repo.write(&file.path, format!("round {round}\n"));
            }
            repo.commit("Earlier").ok();
        }
        let (index_only, on_disk): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|it| it.is(Flag::IndexOnly));
        for file in &on_disk {
            file.write(repo, file.text("+!"), Flag::WasExecutable);
        }
        repo.sh("git add -A && git commit -q --allow-empty -m Before").ok();
        for file in &on_disk {
            file.write(repo, file.text("-"), Flag::Executable);
        }
        repo.git("add -A").ok();
        for file in index_only {
            repo.write("../blob", file.text("-").unwrap_or_default());
            let (id, path) = ("$(git hash-object -w ../blob)", shlex::try_quote(&file.path));
            repo.sh(&format!("git update-index --add --cacheinfo 100644,{id},{}", path.unwrap()))
                .ok();
        }
    }
}

impl File {
    fn from_header(header: &str) -> Result<Self, String> {
        let flagged = header.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
        let (path, flags) = flagged.unwrap_or((header, ""));
        let flags = flags.split(',').map(str::trim).filter(|it| !it.is_empty());
        let flags: Result<_, _> = flags.map(|it| serde_json::from_value(it.into())).collect();
        let flags = flags.map_err(|error| error.to_string())?;
        Ok(Self { path: path.to_owned(), flags, lines: Vec::new() })
    }

    fn is(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    fn changes(&self) -> bool {
        self.lines.iter().any(|(mark, _)| "+-!".contains(*mark))
            || self.is(Flag::Executable) != self.is(Flag::WasExecutable)
    }

    /// The side that lacks the lines with these marks. `None` if the file is not there.
    fn text(&self, absent: &str) -> Option<String> {
        let lines = self.lines.iter().filter(|(mark, _)| !absent.contains(*mark));
        let lines: Vec<&str> = lines.map(|(_, text)| text.as_str()).collect();
        let end = if self.is(Flag::NoFinalNewline) { "" } else { "\n" };
        (!lines.is_empty()).then(|| lines.join("\n") + end)
    }

    fn write(&self, repo: &Sandbox, text: Option<String>, executable: Flag) {
        let path = repo.path(&self.path);
        if let Some(text) = text {
            repo.write(&self.path, text);
            let mode = if self.is(executable) { 0o755 } else { 0o644 };
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        } else if path.exists() {
            fs::remove_file(path).unwrap();
        }
    }
}

/// Fills in what a sketch cannot hold: what scanners take for a leak, editors trim, or is too long.
fn expand(line: &str) -> Result<String, String> {
    static PLACEHOLDER: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"<<(?:(\d+) )?([a-z ]+)(?:, from (\d+))?>>").unwrap()
    });
    let mut unknown = None;
    let expanded = PLACEHOLDER.replace_all(line, |found: &Captures<'_>| {
        let number = |group| found.get(group).map_or(0, |it| it.as_str().parse().unwrap());
        match (&found[2], number(1)) {
            ("token", _) => token(),
            ("private key", _) => ["EC PRIVATE", "KEY"].join(" "),
            ("space", _) => " ".to_owned(),
            ("random", length) => {
                let letters = ["q7Lm2Xv9Rb4Tn8Kw", "3Zc6Hd5Jf1Gs0Yp"].concat();
                letters.chars().cycle().skip(number(3)).take(length).collect()
            }
            ("bytes", size) => vec![format!("{size:015}"); size / 16].join("\n"),
            ("statements", count) => {
                let steps = (0..count).map(|step| format!("total = apply(total, {step})"));
                let indent = &line[..line.len() - line.trim_start().len()];
                steps.collect::<Vec<_>>().join(&format!("\n{indent}"))
            }
            ("functions", count) => {
                let all = (0..count).map(|it| format!("def f{it}(a):\n    return a + {it}"));
                all.collect::<Vec<_>>().join("\n")
            }
            _ => unknown.insert(found[0].to_owned()).clone(),
        }
    });
    unknown.map_or_else(|| Ok(expanded.into_owned()), |it| Err(format!("{it} is no placeholder")))
}

#[test]
fn a_mistake_in_a_sketch_is_an_error_and_not_a_case_that_passes() {
    for (text, cause) in [
        ("== a.py\n+a", "1: a sketch has to start"),
        ("=== A\nsay: a\n== a.py\n+a", "2: expected `says: TEXT`"),
        ("=== A\n== a.py [block]\n+a", "2: unknown variant `block`"),
        ("=== A\n== a.py\nimport os", "3: a line has to start"),
        ("=== A\n== a.py\n+<<tokn>>", "3: <<tokn>> is no placeholder"),
        ("=== A\n== a.py\n a", "changes no file"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
