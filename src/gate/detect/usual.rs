//! What a package manager or a language's tools offer as checks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Tests,
    Lint,
    Types,
    Build,
}

impl Purpose {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Tests => "tests",
            Self::Lint => "lint",
            Self::Types => "types",
            Self::Build => "build",
        }
    }
}

/// One tool of one project.
#[derive(Debug, Default)]
pub struct Usual {
    pub tool: String,
    pub checks: Vec<(Purpose, String)>,
    /// The commands that install its dependencies, and the folder that they start in.
    pub setup: Vec<String>,
    pub setup_dir: String,
}

impl Usual {
    pub fn new(tool: &str, checks: impl IntoIterator<Item = (Purpose, String)>) -> Self {
        Self { tool: tool.to_owned(), checks: checks.into_iter().collect(), ..Self::default() }
    }
}
