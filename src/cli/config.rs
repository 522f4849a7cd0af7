//! `jarvis config`.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::Launch;
use crate::config::watch::parse_arguments;
use crate::config::{Config, Layer, explain};
use crate::context::Context;
use crate::outcome::{Exit, nearest, problem};
use crate::ui::{self, DIM, PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show one setting, or a section, and where each value comes from
    #[command(alias = "get")]
    Explain {
        /// A dotted key such as watch.idle
        key: String,
    },
    /// Print the JSON Schema of jarvis.toml
    Schema,
}

#[derive(Serialize)]
struct Shown {
    config: Value,
    settings: Vec<Setting>,
    /// The entries that are left out until they are approved.
    unapproved: Vec<String>,
}

#[derive(Serialize)]
struct Setting {
    key: String,
    value: Value,
    origin: String,
}

pub fn run(launch: &Launch, ui: Ui, args: Args) -> Result<Exit> {
    match args.action {
        Some(Action::Schema) => {
            let mut schema = schemars::schema_for!(Config);
            schema.insert("title".to_owned(), "jarvis.toml".into());
            ui::print_verbatim(&format!("{:#}\n", schema.as_value()));
        }
        Some(Action::Explain { key }) => {
            ui.show(&in_force(launch.context()?)?.narrowed_to(&key)?)?;
        }
        None => {
            let mut shown = in_force(launch.context()?)?;
            shown.settings.retain(|it| !it.value.is_null() && it.value != json!([]));
            ui.show(&shown)?;
        }
    }
    Ok(Exit::Passed)
}

fn in_force(cx: &Context) -> Result<Shown> {
    let (read, layers) = (cx.config()?, cx.layers()?);
    let has_arguments = cx.repo.root().join(".jarvis/args").exists();
    let saved = if has_arguments { cx.state()?.read("args")? } else { None };
    let arguments = parse_arguments(&saved.unwrap_or_default());
    let watch = read.watch.settings(&arguments);
    watch.warnings.iter().for_each(|warning| ui::warn(warning));
    let mut config = serde_json::to_value(read)?;
    config["watch"] = json!({
        "strength": watch.strength, "active": watch.active, "idle": watch.idle,
        "debounce": watch.debounce, "warmup": watch.warmup, "paths": watch.paths, "risk": watch.risk,
        "focus": watch.focus, "mirror": watch.mirror, "plan": watch.plan,
    });
    let setting = |(key, value): (String, Value)| {
        let preset =
            matches!(key.as_str(), "watch.active" | "watch.idle" | "watch.debounce").then(|| {
                format!(
                    "preset \"{}\", {}",
                    watch.strength.name(),
                    origin(&layers, &arguments, "watch.strength").unwrap_or("default".into())
                )
            });
        Setting {
            origin: origin(&layers, &arguments, &key).or(preset).unwrap_or("default".into()),
            key,
            value,
        }
    };
    let settings = explain::leaves("", &config).into_iter().map(setting).collect();
    Ok(Shown {
        settings,
        config,
        unapproved: read.withheld.iter().map(|it| it.name.clone()).collect(),
    })
}

fn origin(layers: &[Layer], arguments: &[String], key: &str) -> Option<String> {
    let is_argument = |name| arguments.iter().any(|it| it.split('=').next() == Some(name));
    if key.strip_prefix("watch.").is_some_and(is_argument) {
        return Some(".jarvis/args".to_owned());
    }
    explain::origin(layers, key)
}

impl Shown {
    fn narrowed_to(mut self, key: &str) -> Result<Self> {
        let is_within =
            |inner: &str, outer: &str| inner == outer || inner.starts_with(&format!("{outer}."));
        let near = nearest(key, self.settings.iter().map(|it| it.key.as_str())).map(str::to_owned);
        self.settings.retain(|it| is_within(&it.key, key));
        self.unapproved.retain(|name| is_within(name, key) || is_within(key, name));
        let found = self.config.pointer(&format!("/{}", key.replace('.', "/"))).cloned();
        if found.is_none() && self.unapproved.is_empty() {
            let remedy = near.map_or("`jarvis config` lists them".to_owned(), |it| {
                format!("did you mean \"{it}\"?")
            });
            return Err(problem(format!("there is no setting \"{key}\""), remedy));
        }
        Ok(Self { config: found.unwrap_or_default(), ..self })
    }
}

impl View for Shown {
    fn render(&self, page: &mut Page) {
        for Setting { key, value, origin } in &self.settings {
            let value = if value.is_null() { "(not set)".to_owned() } else { value.to_string() };
            let line = crate::secrets::redact(&format!("{key} = {value}")).into_owned();
            page.parts(&[(PLAIN, &line), (DIM, &format!("  # {origin}"))]);
        }
        if !self.unapproved.is_empty() {
            page.styled(
                WARN,
                format!(
                    "not in effect until `jarvis trust` approves them: {}",
                    self.unapproved.join(", ")
                ),
            );
        }
    }
}
