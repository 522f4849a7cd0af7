//! Which language a file is in.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// With TypeScript, JSX, and the script blocks of Vue and Svelte files.
    JavaScript,
    Python,
    Rust,
    Go,
    Java,
    Ruby,
    C,
    Shell,
}

impl Language {
    /// By the file's name, or failing that by its `#!` line.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let interpreter = text.strip_prefix("#!").and_then(interpreter);
        match Self::named(path) {
            // A `.sh` file may be written for zsh, whose grammar differs.
            Some(Self::Shell) | None if interpreter.is_some() => match interpreter? {
                "sh" | "bash" | "dash" | "ash" => Some(Self::Shell),
                "python" => Some(Self::Python),
                "ruby" => Some(Self::Ruby),
                "node" => Some(Self::JavaScript),
                _ => None,
            },
            named => named,
        }
    }

    pub fn named(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next().unwrap_or(path);
        if matches!(name, "Rakefile" | "Gemfile") {
            return Some(Self::Ruby);
        }
        let (_, extension) = name.rsplit_once('.')?;
        let all = [Self::JavaScript, Self::Python, Self::Rust, Self::Go];
        let mut all = all.into_iter().chain([Self::Java, Self::Ruby, Self::C, Self::Shell]);
        all.find(|language| language.extensions().contains(&extension))
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::JavaScript => {
                &["ts", "js", "tsx", "jsx", "mjs", "cjs", "mts", "cts", "vue", "svelte"]
            }
            Self::Python => &["py", "pyi"],
            Self::Rust => &["rs"],
            Self::Go => &["go"],
            Self::Java => &["java"],
            Self::Ruby => &["rb", "rake", "gemspec", "ru"],
            Self::C => &["c", "h"],
            Self::Shell => &["sh", "bash"],
        }
    }

    pub fn line_comment(self) -> &'static str {
        if matches!(self, Self::Python | Self::Ruby | Self::Shell) { "#" } else { "//" }
    }
}

/// The program of a `#!` line, without its folder or version.
fn interpreter(text: &str) -> Option<&str> {
    let words = text.lines().next()?.split_whitespace();
    let mut names = words.filter_map(|word| word.rsplit('/').next());
    let name = names.find(|it| *it != "env" && !it.starts_with('-') && !it.contains('='))?;
    Some(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_known_by_its_first_line() {
        assert_eq!(
            Language::of("bin/x", "#!/usr/bin/env -S python3.12 -u"),
            Some(Language::Python)
        );
        assert_eq!(Language::of("x.sh", "#!/bin/zsh\n"), None);
        assert_eq!(Language::of("x.sh", "echo\n"), Some(Language::Shell));
        assert_eq!(Language::of("x.ts", "#!/usr/bin/env deno\n"), Some(Language::JavaScript));
    }
}
