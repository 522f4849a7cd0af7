//! Where a setting's value comes from.

use super::Layer;

/// The file and line that set a dotted key, from the strongest layer that does.
pub fn origin(layers: &[Layer], key: &str) -> Option<String> {
    layers.iter().rev().find_map(|layer| layer.place_of(key.split('.')))
}

/// Every value below `value` that is not a table, under its dotted key.
pub fn leaves(prefix: &str, value: &serde_json::Value) -> Vec<(String, serde_json::Value)> {
    let below =
        |name: &str, inner| leaves(format!("{prefix}.{name}").trim_start_matches('.'), inner);
    match value {
        serde_json::Value::Object(table) => {
            table.iter().flat_map(|(name, it)| below(name, it)).collect()
        }
        serde_json::Value::Array(items) if items.iter().any(serde_json::Value::is_object) => {
            items.iter().enumerate().flat_map(|(index, it)| below(&index.to_string(), it)).collect()
        }
        leaf => vec![(prefix.to_owned(), leaf.clone())],
    }
}
