//! The targets and recipes of a Makefile.

use super::fixing;
use super::top::Top;

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// `None` where there is no Makefile.
pub fn file(top: Top<'_>) -> Option<String> {
    NAMES.iter().find(|it| top.has(it)).map(|it| top.text(it))
}

/// The commands that `make` would run with these arguments, those of its prerequisites as a call.
pub fn recipes(top: Top<'_>, arguments: &[String]) -> String {
    let makefile = file(top).unwrap_or_default();
    let known = targets(&makefile);
    let one = |target: &String| {
        let (recipe, mut called) = body(&makefile, target);
        called.retain(|it| known.contains(&it.as_str()));
        called.iter().fold(recipe, |recipe, it| format!("{recipe}\nmake {it}"))
    };
    arguments.iter().map(one).collect::<Vec<_>>().join("\n")
}

pub fn targets(makefile: &str) -> Vec<&str> {
    let rules = makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    rules
        .filter_map(|line| line.split_once(':'))
        .filter(|(names, rest)| {
            !names.contains('=') && !rest.trim_start_matches(':').starts_with('=')
        })
        .flat_map(|(names, _)| names.split_whitespace())
        .collect()
}

/// A target's recipe with the variables filled in, and the names that it may pass on to.
pub fn body(makefile: &str, target: &str) -> (String, Vec<String>) {
    let makefile = makefile.replace("\\\n", " ");
    let (mut recipe, mut called, mut is_inside) = (String::new(), Vec::new(), false);
    for line in makefile.lines().filter(|it| !it.trim().is_empty() && !it.trim().starts_with('#')) {
        let mut commands = line;
        if !line.starts_with('\t') {
            // Conditionals stand inside a recipe without ending it.
            let Some((_, rest)) = line.split_once(':') else { continue };
            is_inside = targets(line).contains(&target);
            let rest = rest.split('#').next().unwrap_or_default();
            let (needed, inline) = rest.split_once(';').unwrap_or((rest, ""));
            called.extend(fixing::words(needed).filter(|_| is_inside).map(str::to_owned));
            commands = inline;
        }
        if is_inside {
            recipe.extend([commands, "\n"]);
        }
    }
    for (name, value) in makefile.lines().filter_map(|line| line.split_once('=')) {
        let name = name.trim_end_matches([':', '?', '+', ' ', '\t']);
        recipe =
            recipe.replace(&format!("$({name})"), value).replace(&format!("${{{name}}}"), value);
    }
    let calls = recipe.lines().filter(|line| line.to_lowercase().contains("make"));
    called.extend(calls.flat_map(fixing::words).map(str::to_owned));
    (recipe, called)
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_recipe_or_a_variable_is_never_a_target(name in "[a-z]{1,8}", rest in "[ -~]*") {
            assert!(targets(&format!("\t{name}: {rest}\n{name} = {rest}\n{name} := {rest}")).is_empty());
        }
    }
}
