//! The dashboard: one HTML page with no script, that asks nothing of the network.

pub mod charts;

use anyhow::Result;
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::Value;

use crate::clock::{self, Timestamp};
use crate::text::printable;

/// A name that ends in `.html` has everything put into it escaped.
const TEMPLATES: [(&str, &str); 3] = [
    ("page.html", include_str!("dashboard/page.html")),
    ("sections.html", include_str!("dashboard/sections.html")),
    ("style.css", include_str!("dashboard/style.css")),
];

/// `facts` are what the templates name. All text in them stays text.
pub fn render(mut facts: Value) -> Result<String> {
    spell_out_controls(&mut facts);
    let mut templates = Environment::new();
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    templates.add_filter("when", when);
    templates
        .add_filter("stamp", |at| Timestamp(at).local().format("%a %-d %b %Y, %H:%M").to_string());
    templates.add_filter("counted", |number, noun: &str| crate::text::count(number, noun));
    Ok(templates.get_template("page.html")?.render(Serde(&facts))?)
}

/// A time of day and not an age, since the page may be read long after it is written.
fn when(at: i64) -> String {
    let then = Timestamp(at).local();
    let is_today = then.date_naive() == clock::now().local().date_naive();
    then.format(if is_today { "%H:%M" } else { "%-d %b %H:%M" }).to_string()
}

fn spell_out_controls(value: &mut Value) {
    match value {
        Value::String(text) => *text = printable(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(spell_out_controls),
        Value::Object(fields) => fields.values_mut().for_each(spell_out_controls),
        _ => {}
    }
}
