//! A list of patterns as people write it: a TOML list, or one string with commas.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

pub struct Patterns(pub Vec<String>);

impl Patterns {
    /// Splits at commas, except those of `{a,b}`.
    pub fn split(list: &str) -> Self {
        let mut depth = 0_i32;
        let parts = list.split(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth <= 0
        });
        Self(parts.map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect())
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Written;

        impl<'de> de::Visitor<'de> for Written {
            type Value = Patterns;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a pattern, or a list such as [\"a\", \"b\"]")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Patterns, E> {
                Ok(Patterns::split(text))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Patterns, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Patterns)
            }
        }

        deserializer.deserialize_any(Written)
    }
}

impl schemars::JsonSchema for Patterns {
    fn schema_name() -> Cow<'static, str> {
        "Patterns".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["array", "string"], "items": { "type": "string" } })
    }
}
