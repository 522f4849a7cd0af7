//! What a function accepts.

use super::Node;
use crate::words::words;

/// Whether arguments can be given by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Keywords {
    #[default]
    Never,
    /// For any parameter.
    ForAny,
    /// For the parameters declared so. A function without any gets them all as one argument.
    OrOneMap,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The parameters that can be given by position, without `self`.
    pub positional: Vec<Parameter>,
    /// Those that can only be given by name.
    pub named: Vec<Parameter>,
    pub more_positional: bool,
    pub more_named: bool,
    /// Whether the first parameter is `self`, which a call through the type has to give.
    pub takes_self: bool,
    keywords: Keywords,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: String,
    pub required: bool,
}

/// The arguments of one call, as a signature sees them.
pub struct Passed<'a> {
    pub unnamed: usize,
    pub named: Vec<&'a str>,
    /// The closures after the parentheses, each of which may fill any parameter.
    pub trailing: usize,
}

/// What one node in a list of parameters stands for.
#[derive(Clone, Copy)]
pub enum Takes {
    Positional {
        required: bool,
    },
    Named {
        required: bool,
    },
    MorePositional,
    MoreNamed,
    /// The object of a method. It is `explicit` if a call through the type has to give it.
    Receiver {
        explicit: bool,
    },
    /// The parameters after this one can only be given by name.
    OnlyNamedAfter,
    Nothing,
    /// Arguments that cannot be counted.
    Anything,
}

impl Takes {
    /// By its spelling, where a first parameter called `this` is the receiver.
    pub(super) fn usual(parameter: Node) -> Self {
        if Self::is_first(parameter, "this") {
            Self::Receiver { explicit: false }
        } else {
            Self::by_spelling(parameter)
        }
    }

    /// By the signs that most languages share.
    pub(super) fn by_spelling(parameter: Node) -> Self {
        match parameter.text() {
            text if text.starts_with("**") => Self::MoreNamed,
            text if text.starts_with(['*', '.']) => Self::MorePositional,
            _ => Self::Positional { required: parameter.field("value").is_none() },
        }
    }

    /// Whether a parameter is the first, and has this name.
    pub(super) fn is_first(parameter: Node, name: &str) -> bool {
        name_of(parameter) == name && parameter.parent().first() == Some(parameter)
    }
}

fn name_of(parameter: Node<'_>) -> &str {
    words(parameter.text()).next().unwrap_or_default()
}

impl Signature {
    /// That of a function without parameters.
    pub(super) fn empty(function: Node) -> Self {
        Self { keywords: function.language().calls.keywords, ..Self::default() }
    }

    /// From the `parameters` field of `function`.
    pub(super) fn read(function: Node, takes: impl Fn(Node) -> Takes) -> Option<Self> {
        let each = function.field("parameters")?.children().flat_map(|parameter| {
            // One type may be given to several names.
            let count = parameter.children().filter(|it| it.role() == "name").count();
            std::iter::repeat_n((name_of(parameter), takes(parameter)), count.max(1))
        });
        Self::of(function, each)
    }

    /// From the name of each parameter, and what it stands for.
    pub(super) fn of<'a>(
        function: Node,
        all: impl Iterator<Item = (&'a str, Takes)>,
    ) -> Option<Self> {
        let (mut signature, mut by_name) = (Self::empty(function), false);
        for (name, takes) in all {
            let entry = |required| Parameter { name: name.to_owned(), required };
            match takes {
                Takes::Positional { required } if !by_name => {
                    signature.positional.push(entry(required));
                }
                Takes::Positional { required } | Takes::Named { required } => {
                    signature.named.push(entry(required));
                }
                Takes::MorePositional => {
                    signature.more_positional = true;
                    by_name = signature.keywords == Keywords::ForAny;
                }
                Takes::MoreNamed => signature.more_named = true,
                Takes::Receiver { explicit } => signature.takes_self = explicit,
                Takes::OnlyNamedAfter => by_name = true,
                Takes::Nothing => {}
                Takes::Anything => return None,
            }
        }
        Some(signature)
    }

    /// Why a call does not fit, the first `given` of whose arguments are not for parameters.
    pub fn refuses(&self, passed: &Passed, given: usize) -> Option<String> {
        let count = passed.unnamed.saturating_sub(given);
        let unfilled = self.positional.iter().skip(count).chain(&self.named);
        let unfilled = unfilled.map(|it| (it.required, it.name.as_str()));
        let unfilled: Vec<_> =
            unfilled.filter(|it| it.0 && !passed.named.contains(&it.1)).collect();
        let closures = unfilled.iter().rev().take(passed.trailing).map(|it| it.1);
        self.rejects(count, &passed.named.iter().copied().chain(closures).collect::<Vec<_>>())
    }

    /// Why a call with so many unnamed arguments and these named ones does not fit.
    fn rejects(&self, count: usize, names: &[&str]) -> Option<String> {
        if self.keywords == Keywords::OrOneMap
            && !names.is_empty()
            && self.named.is_empty()
            && !self.more_named
        {
            return self.rejects(count + 1, &[]);
        }
        let all = || self.positional.iter().chain(&self.named);
        if count > self.positional.len() && !self.more_positional {
            return Some(format!("passes {}", crate::text::count(count, "argument")));
        }
        if let Some(name) =
            names.iter().find(|name| !self.more_named && all().all(|it| it.name != **name))
        {
            return Some(format!("passes `{name}`"));
        }
        let mut unfilled = self.positional.iter().skip(count).chain(&self.named);
        let missing = unfilled.find(|it| it.required && !names.contains(&it.name.as_str()))?;
        Some(if self.keywords == Keywords::Never {
            format!("passes {}", crate::text::count(count, "argument"))
        } else {
            format!("leaves out `{}`", missing.name)
        })
    }

    /// Whether a call that fitted `old` could fail to fit this.
    pub fn breaks(&self, old: &Self) -> bool {
        let required = |list: &[Parameter]| list.iter().filter(|it| it.required).count();
        let names = |list: &'_ [Parameter], only_required: bool| -> Vec<String> {
            list.iter()
                .filter(|it| it.required || !only_required)
                .map(|it| it.name.clone())
                .collect()
        };
        let (least, most) = (required(&old.positional), old.positional.len());
        let every = [names(&old.positional, false), names(&old.named, false)].concat();
        let mut calls = vec![(least, names(&old.named, true)), (most, names(&old.named, false))];
        if self.keywords == Keywords::ForAny {
            calls.push((0, every));
        }
        calls.iter().any(|(count, names)| {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            self.rejects(*count, &names).is_some()
        })
    }
}
