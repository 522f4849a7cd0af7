//! Other tools' ways of naming files, as the globs of `jarvis.toml`.

use crate::config::Globs;
use crate::paths;

/// More globs than this are no longer something that a person would review.
const MOST: usize = 24;

/// A glob of lint-staged, lefthook or a shell, as seen from `dir`. `None` if it has no equal.
pub fn from_glob(glob: &str, dir: &str) -> Option<Vec<String>> {
    let glob = glob.trim_start_matches("./");
    if glob.contains('!') {
        return None;
    }
    let anchored = match glob.contains('/') {
        _ if dir.is_empty() => glob.to_owned(),
        true => paths::child(dir, glob),
        false => format!("{dir}/**/{glob}"),
    };
    valid(without_groups(&anchored)?)
}

/// Spells out `?(a|b)` and `@(a|b)`.
fn without_groups(glob: &str) -> Option<Vec<String>> {
    let Some((before, rest)) = glob.split_once('(') else { return Some(vec![glob.to_owned()]) };
    let (inside, after) = rest.split_once(')')?;
    let nothing = before.ends_with('?').then_some("");
    let before = before.strip_suffix(['?', '@', '+']).unwrap_or(before);
    let ends = without_groups(after).filter(|it| it.len() <= MOST)?;
    let middles = nothing.into_iter().chain(inside.split('|'));
    Some(middles.flat_map(|it| ends.iter().map(move |end| format!("{before}{it}{end}"))).collect())
}

/// A regular expression of pre-commit's, if it is made of names, `.*` and alternatives.
pub fn from_regex(regex: &str) -> Option<Vec<String>> {
    let compact: String = match regex.trim_start().strip_prefix("(?x)") {
        Some(spaced) => {
            let lines = spaced.lines().filter_map(|line| line.split('#').next());
            lines.flat_map(str::split_whitespace).collect()
        }
        None => regex.trim().to_owned(),
    };
    let mut rest = compact.chars().peekable();
    let forms = alternatives(&mut rest, 0).filter(|_| rest.next().is_none())?;
    valid(forms.iter().map(|form| anchored(form)).collect::<Option<_>>()?)
}

/// Each string that the expression stands for, with `*` for any text, and `^` and `$` kept.
fn alternatives(
    rest: &mut std::iter::Peekable<std::str::Chars<'_>>,
    depth: usize,
) -> Option<Vec<String>> {
    let (mut done, mut current) = (Vec::new(), vec![String::new()]);
    while let Some(next) = rest.next_if(|it| *it != ')') {
        let mut options = match next {
            '|' => {
                done.extend(std::mem::replace(&mut current, vec![String::new()]));
                continue;
            }
            '(' if depth < 8 => {
                if rest.next_if_eq(&'?').is_some() {
                    rest.next_if_eq(&':')?;
                }
                let inner = alternatives(rest, depth + 1)?;
                rest.next_if_eq(&')').map(|_| inner)?
            }
            '.' if rest.next_if(|it| matches!(it, '*' | '+')).is_some() => vec!["*".to_owned()],
            '\\' => vec![rest.next().filter(|it| "./-_".contains(*it))?.to_string()],
            '(' | '[' | '{' | '*' | '+' | '?' => return None,
            plain => vec![plain.to_string()],
        };
        options.extend(rest.next_if_eq(&'?').map(|_| String::new()));
        let longer =
            |start: &String| options.iter().map(|it| start.clone() + it).collect::<Vec<_>>();
        current = current.iter().flat_map(longer).collect();
        if current.len() + done.len() > MOST {
            return None;
        }
    }
    Some([done, current].concat())
}

fn anchored(form: &str) -> Option<String> {
    let start = form.strip_prefix('^').map_or_else(|| format!("*{form}"), str::to_owned);
    let whole = start.strip_suffix('$').map_or_else(|| format!("{start}*"), str::to_owned);
    let mut letters: Vec<char> = whole.chars().collect();
    letters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let glob = String::from_iter(letters);
    // A glob takes in all that is in a folder, so only the other stars have to cross slashes.
    let glob = match glob.strip_suffix("/*") {
        Some(folder) => format!("{folder}/"),
        None => glob,
    };
    let glob = match glob.strip_prefix('*') {
        _ if glob.is_empty() || glob.contains(['^', '$']) => return None,
        Some(rest) if rest.starts_with('/') => format!("**{}", rest.replace("/*", "/**/*")),
        Some(rest) if rest.contains('/') => format!("**/{}", rest.replace("/*", "/**/*")),
        Some(_) => glob,
        None if glob.trim_end_matches('/').contains('/') => glob.replace("/*", "/**/*"),
        None => format!("/{glob}"),
    };
    Some(glob)
}

fn valid(globs: Vec<String>) -> Option<Vec<String>> {
    (globs.len() <= MOST && Globs::new(&globs).is_ok()).then_some(globs)
}

/// The files in `scope` that are of the kinds that a tool reads. Empty if that is all of them.
pub fn narrowed(scope: &[String], kinds: &[String]) -> Vec<String> {
    let mut globs = Vec::new();
    for glob in scope {
        let folder = glob.trim_end_matches(['/', '*']).trim_start_matches('/');
        let names_kind = !glob.ends_with(['/', '*']) && paths::name(glob).contains('.');
        if folder.is_empty() {
            return Vec::new();
        } else if names_kind || kinds.is_empty() {
            globs.push(glob.clone());
        } else {
            let inside = |kind: &String| {
                if kind.contains('/') { kind.clone() } else { format!("{folder}/**/{kind}") }
            };
            globs.extend(kinds.iter().map(inside));
        }
    }
    globs.sort();
    globs.dedup();
    globs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_regex_matches_the_same_files_as_its_globs() {
        let files = [
            "web/a.ts",
            "web/deep/a.tsx",
            "api/web/a.ts",
            "api/migrations/1.py",
            "setup.py",
            "api/setup.py",
        ];
        for regex in [
            "^web/",
            r"\.tsx?$",
            r"^web/.*\.ts$",
            "migrations/",
            r"^setup\.py$|^api/web/",
            "(?x)^(\n  web/deep/.*|  # generated\n  api/.*\\.py\n)$",
        ] {
            let globs = Globs::new(from_regex(regex).unwrap()).unwrap();
            let original = regex::Regex::new(regex).unwrap();
            for file in files {
                assert_eq!(globs.matches(file), original.is_match(file), "{regex} {file}");
            }
        }
        assert!(["^(?!web)", r"\d+", "[ab]", "a)", "(a"].iter().all(|it| from_regex(it).is_none()));
    }

    #[test]
    fn the_groups_of_an_extended_glob_are_spelled_out() {
        assert_eq!(from_glob("*.ts?(x)", "").unwrap(), ["*.ts", "*.tsx"]);
        assert_eq!(from_glob("*.@(a|b)", "web").unwrap(), ["web/**/*.a", "web/**/*.b"]);
        assert_eq!(from_glob("!(*.md)", ""), None);
    }
}
