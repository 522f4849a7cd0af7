//! Content that the blocking rules react to, built at run time so that this source holds none.

use serde_json::Value;

/// A made-up token in GitHub's format.
pub fn token() -> String {
    ["ghp", "_q7Rk2ZpV9xLm4TbN8cWd", "3HyJ6fGs1EuA5oKi"].concat()
}

/// A line of Python that holds [`token`].
pub fn leak() -> String {
    format!("TOKEN = \"{}\"\n", token())
}

/// One text field of each object in a list.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let objects = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    objects.iter().map(|it| it[field].as_str().unwrap_or_default().to_owned()).collect()
}
