//! What a function accepts.

use super::{Language, Node};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// The parameters that can be given by position, without `self`.
    pub positional: Vec<Parameter>,
    /// Those that can only be given by name.
    pub named: Vec<Parameter>,
    pub more_positional: bool,
    pub more_named: bool,
    /// Whether the first parameter is `self`, which a call through the type has to give.
    pub takes_self: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub required: bool,
}

impl Signature {
    /// `typed` is for JavaScript, where only TypeScript insists on an argument.
    pub fn of(language: Language, function: Node, typed: bool) -> Option<Self> {
        let holder = match language {
            Language::C => function.descendants().find(|it| it.kind() == "function_declarator")?,
            Language::Shell => return None,
            _ => function.field("value").or_else(|| function.field("right")).unwrap_or(function),
        };
        let mut signature = Self::default();
        let Some(list) = holder.field("parameters") else {
            return holder.is(&["method", "singleton_method"]).then_some(signature);
        };
        signature.more_positional =
            language == Language::JavaScript && super::words::has_word(holder.text(), "arguments");
        let mut by_name = false;
        for (at, parameter) in list.children().enumerate() {
            let text = parameter.text();
            let name = super::words::words(text).next().unwrap_or_default();
            let optional = parameter.kind() == "optional_parameter"
                || parameter.field("value").is_some()
                || language == Language::JavaScript && !typed;
            let entry = Parameter { name: name.to_owned(), required: !optional };
            let is_self = match language {
                Language::Python => matches!(name, "self" | "cls"),
                Language::Rust => parameter.kind() == "self_parameter" || name == "self",
                _ => name == "this",
            };
            match parameter.kind() {
                _ if at == 0 && is_self => {
                    signature.takes_self = name == "self" || language == Language::Rust;
                }
                "positional_separator" | "block_parameter" | "attribute_item" => {}
                "keyword_separator" => by_name = true,
                "forward_parameter" => return None,
                _ if text == "void" => {}
                _ if text.starts_with("**") => signature.more_named = true,
                kind if text.starts_with(['*', '.'])
                    || kind.starts_with("variadic")
                    || kind == "spread_parameter" =>
                {
                    (signature.more_positional, by_name) = (true, true);
                }
                "keyword_parameter" => signature.named.push(entry),
                _ if by_name && language == Language::Python => signature.named.push(entry),
                _ => {
                    // Go gives one type to several names.
                    let count = parameter.children().filter(|it| it.role() == "name").count();
                    signature.positional.extend(std::iter::repeat_n(entry, count.max(1)));
                }
            }
        }
        Some(signature)
    }

    /// Why a call with so many unnamed arguments and these named ones does not fit.
    pub fn rejects(&self, language: Language, count: usize, names: &[&str]) -> Option<String> {
        // Ruby hands keywords to a method that declares none as one hash.
        if language == Language::Ruby
            && !names.is_empty()
            && self.named.is_empty()
            && !self.more_named
        {
            return self.rejects(language, count + 1, &[]);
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
        Some(if matches!(language, Language::Python | Language::Ruby) {
            format!("leaves out `{}`", missing.name)
        } else {
            format!("passes {}", crate::text::count(count, "argument"))
        })
    }

    /// Whether a call that fitted `old` could fail to fit this.
    pub fn breaks(&self, old: &Self, language: Language) -> bool {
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
        if language == Language::Python {
            calls.push((0, every));
        }
        calls.iter().any(|(count, names)| {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            self.rejects(language, *count, &names).is_some()
        })
    }
}
