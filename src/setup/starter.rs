//! The `jarvis.toml` that `init` writes where there is none.

use crate::config::watch::Strength;

pub struct Choices<'a> {
    pub strength: Strength,
    /// The linters, gates and other entries for the project's tools.
    pub sections: &'a [String],
    /// `None` where the preset routes cover nothing, else whether they were asked for.
    pub notes: Option<bool>,
    /// A backend to offer. It is never switched on.
    pub model: Option<&'a str>,
}

pub fn text(choices: &Choices<'_>) -> String {
    let mut parts = vec![format!(
        "# The team's policy for jarvis: commit it. `jarvis config` shows every setting.\n\n\
         [watch]\n\
         strength = \"{}\"  # how often uncommitted work is reviewed: low, medium or high",
        choices.strength.name()
    )];
    parts.extend_from_slice(choices.sections);
    parts.extend(choices.notes.map(|on| {
        let switch = if on { "" } else { "# " };
        format!("# Lists each changed skill, prompt or project note for review.\n{switch}[notes]")
    }));
    parts.extend(choices.model.map(|backend| {
        let name = if backend == "ollama" { "\n# name = \"qwen2.5-coder\"" } else { "" };
        format!(
            "# A second opinion on each commit. The model is sent the changed code.\n\
             # [model]\n# backend = \"{backend}\"{name}"
        )
    }));
    parts.join("\n\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Config, parse_typed};

    #[test]
    fn offers_are_off_until_they_are_uncommented() {
        let (notes, model) = (Some(false), Some("ollama"));
        let text = text(&Choices { strength: Strength::High, sections: &[], notes, model });
        let config: Config = parse_typed("jarvis.toml", &text).unwrap();
        assert!(config.model.is_none() && config.notes.is_none());

        let is_setting = |line: &&str| line.starts_with('[') || line.contains(" = ");
        let lines = text.lines().map(|it| it.strip_prefix("# ").filter(is_setting).unwrap_or(it));
        let config: Config =
            parse_typed("jarvis.toml", &lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert!(config.model.is_some() && config.notes.is_some());
    }
}
