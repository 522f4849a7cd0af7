//! Which tools a command runs, through launchers, package scripts, make targets and shell scripts.
//!
//! Nothing is run to find that out.

use std::collections::BTreeSet;

use super::super::top::Layout;
use super::super::{make, node};
use super::{lint_staged, patterns};
use crate::config::review::presets;
use crate::paths;
use crate::words::listed;

/// What may stand before a tool's name, the longest first.
const LAUNCHERS: [&str; 26] = [
    "uv tool run",
    "uv run",
    "uvx",
    "poetry run",
    "pdm run",
    "pipenv run",
    "hatch run",
    "pipx run",
    "python -m",
    "python3 -m",
    "npx",
    "bunx",
    "bun x",
    "npm exec",
    "pnpm exec",
    "pnpm dlx",
    "yarn exec",
    "yarn dlx",
    "go tool",
    "cross-env",
    "env",
    "exec",
    "xargs",
    "then",
    "if",
    "!",
];
/// The options of launchers and package managers that take a value.
const VALUED: &str = "--with --group --extra --python --from --package --filter -F --workspace \
    -C --dir --directory --project --prefix --cwd";
/// Words of the shell, and commands that check nothing.
const NO_CHECK: &str = ". : [ [[ { } set export unset echo printf exit true false test source \
    fi else elif do done for while case esac git command local return shift";
const DEEPEST: usize = 8;

/// One place where the project runs a tool.
#[derive(Clone, Debug, Default)]
pub struct Use {
    pub preset: &'static str,
    pub dir: String,
    /// What follows the tool's name.
    pub words: Vec<String>,
    /// The globs that a hook manager keeps it to, if any, and those that it leaves out.
    pub scope: Vec<String>,
    pub excluded: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Found {
    pub uses: Vec<Use>,
    /// The commands that are no preset's.
    pub others: Vec<String>,
}

impl Found {
    pub fn absorb(&mut self, other: Self) {
        self.uses.extend(other.uses);
        self.others.extend(other.others);
    }
}

/// What a shell script that starts in `dir` runs.
pub fn run_by(layout: &Layout<'_>, script: &str, dir: &str) -> Found {
    Follower { layout, seen: BTreeSet::new() }.script(script, dir, 0)
}

struct Follower<'a> {
    layout: &'a Layout<'a>,
    /// The scripts that were read, each in its folder, since they may call each other.
    seen: BTreeSet<(String, String)>,
}

impl Follower<'_> {
    fn script(&mut self, script: &str, dir: &str, depth: usize) -> Found {
        let (mut found, mut dir) = (Found::default(), dir.to_owned());
        if depth > DEEPEST || !self.seen.insert((dir.clone(), script.to_owned())) {
            return found;
        }
        for command in commands(script) {
            let words = shlex::split(&command).unwrap_or_default();
            let (words, place) = without_launchers(&words);
            let Some((program, rest)) = words.split_first() else { continue };
            let here = place.and_then(|it| paths::join(&dir, it)).unwrap_or_else(|| dir.clone());
            if program == "cd" {
                dir = rest.first().and_then(|it| paths::join(&dir, it)).unwrap_or_default();
            } else if !listed(NO_CHECK, program) && !command.contains("jarvis") {
                let inner = self.command(words, &here, depth + 1);
                if inner.uses.is_empty() {
                    found.others.push(command.trim().to_owned());
                } else {
                    found.absorb(inner);
                }
            }
        }
        found
    }

    fn command(&mut self, words: &[String], dir: &str, depth: usize) -> Found {
        let Some((first, rest)) = words.split_first() else { return Found::default() };
        let top = self.layout.top(dir);
        let mut found = Found::default();
        match (paths::name(first), rest) {
            ("npm" | "pnpm" | "yarn" | "bun", _) => return self.package_script(rest, dir, depth),
            ("run-s" | "run-p" | "npm-run-all" | "concurrently", _) => {
                let package = top.data("package.json");
                for (name, body) in package["scripts"].as_object().into_iter().flatten() {
                    if rest.iter().any(|word| node::names_script(word, name)) {
                        found.absorb(self.script(body.as_str().unwrap_or_default(), dir, depth));
                    }
                }
            }
            ("lint-staged" | "nano-staged", _) => {
                for (glob, command) in lint_staged::tasks(top) {
                    // The same command may stand under several globs.
                    let mut task = self.script(&format!("{command}\n# {glob}"), dir, depth);
                    for used in &mut task.uses {
                        used.scope = patterns::from_glob(&glob, dir).unwrap_or_default();
                    }
                    found.absorb(task);
                }
            }
            ("make", _) => return self.script(&make::recipes(top, rest), dir, depth),
            ("sh" | "bash", [option, line, ..]) if option == "-c" => {
                return self.script(line, dir, depth);
            }
            ("sh" | "bash", [file, ..]) => return self.script(&top.text(file), dir, depth),
            (name, _) if paths::extension(name) == "sh" => {
                return self.script(&top.text(first), dir, depth);
            }
            (program, _) => found.uses = presets_of(program, rest, dir),
        }
        found
    }

    /// `words` follow the name of a package manager.
    fn package_script(&mut self, words: &[String], dir: &str, depth: usize) -> Found {
        let (mut at, mut folders) = (0, vec![dir.to_owned()]);
        while let Some(word) = words.get(at) {
            let (option, attached) =
                word.split_once('=').map_or((&**word, None), |it| (it.0, Some(it.1)));
            if listed(node::TO_ONE_PACKAGE, option) {
                at += usize::from(attached.is_none());
                let value = attached.or(words.get(at).map(String::as_str)).unwrap_or_default();
                folders = self.layout.top(dir).packages(Some(value));
            } else if listed(node::TO_ALL_PACKAGES, option) && folders == [dir] {
                folders = self.layout.top(dir).packages(None);
            } else if !option.starts_with('-') && !listed("run run-script exec", option) {
                break;
            }
            at += 1;
        }
        let (mut found, words) = (Found::default(), words.get(at..).unwrap_or_default());
        let Some(name) = words.first() else { return found };
        for folder in &folders {
            found.absorb(
                match self.layout.top(folder).data("package.json")["scripts"][name].as_str() {
                    Some(body) => self.script(body, folder, depth),
                    None => self.command(words, folder, depth),
                },
            );
        }
        found
    }
}

/// The presets whose command fits best: `ruff format` is not also `ruff`.
fn presets_of(program: &str, rest: &[String], dir: &str) -> Vec<Use> {
    let program = program.split('@').next().unwrap_or_default();
    // As in `cargo +nightly fmt`.
    let rest = &rest[rest.iter().take_while(|it| it.starts_with('+')).count()..];
    let fit = |command: &String| {
        let mut words = command.split(' ');
        let is_program = words.next() == Some(program);
        let length = words.clone().count();
        (is_program && words.eq(rest.iter().take(length))).then_some(length)
    };
    let fits = presets::all()
        .filter_map(|(name, it)| Some((name, it.detect.commands.iter().filter_map(fit).max()?)));
    let fits: Vec<(&str, usize)> = fits.collect();
    let best = fits.iter().map(|it| it.1).max().unwrap_or_default();
    let used = |(preset, length): (&'static str, usize)| Use {
        preset,
        dir: dir.to_owned(),
        words: rest[length..].to_vec(),
        ..Use::default()
    };
    fits.into_iter().filter(|it| it.1 == best).map(used).collect()
}

/// The command that a launcher starts, and the folder that it is told to start it in.
fn without_launchers(mut words: &[String]) -> (&[String], Option<&str>) {
    let mut place = None;
    loop {
        let assignments = words.iter().take_while(|it| it.contains('=')).count();
        words = &words[assignments..];
        let starts = |launcher: &&&str| {
            let typed = words.iter().take(launcher.split(' ').count());
            launcher.split(' ').eq(typed.map(|it| paths::name(it)))
        };
        let Some(launcher) = LAUNCHERS.iter().find(starts) else { return (words, place) };
        words = &words[launcher.split(' ').count()..];
        while let [option, rest @ ..] = words
            && option.starts_with('-')
        {
            if option == "--directory" {
                place = rest.first().map(String::as_str);
            }
            words = rest.get(usize::from(listed(VALUED, option))..).unwrap_or_default();
        }
    }
}

/// A script's simple commands, without its comments.
fn commands(script: &str) -> Vec<String> {
    let mut all = Vec::new();
    for line in script.replace("\\\n", " ").lines() {
        let (mut current, mut quote) = (String::new(), None);
        for letter in line.trim_start().trim_start_matches(['@', '-']).chars() {
            match (letter, quote) {
                ('#', None) if current.is_empty() || current.ends_with(' ') => break,
                ('&', None) if current.ends_with('>') => {}
                (';' | '&' | '|' | '(' | ')', None) => {
                    all.push(std::mem::take(&mut current));
                    continue;
                }
                ('"' | '\'', None) => quote = Some(letter),
                _ if quote == Some(letter) => quote = None,
                _ => {}
            }
            current.push(letter);
        }
        all.push(current);
    }
    all
}
