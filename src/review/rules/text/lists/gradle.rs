//! The modules that `settings.gradle` includes.

use super::Kind;
use super::item::Item;
use crate::indexed::Indexed;
use crate::paths;

pub const KIND: Kind = Kind {
    language: None,
    sources: "",
    takes_all: |_, _| false,
    ignores_case: false,
    read: |path, text| Ok(read(path, text)),
};

/// Each module, as in `core:data`, with its line. `None` if only running the script would tell.
pub fn modules(text: &str) -> Option<Vec<(&str, usize)>> {
    let (mut modules, mut goes_on, mut in_comment) = (Vec::new(), false, false);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split("//").next().unwrap_or_default().trim();
        in_comment = (in_comment || code.starts_with("/*")) && !code.contains("*/");
        let opening =
            code.strip_prefix("include").filter(|it| it.starts_with([' ', '(', '"', '\'']));
        let arguments = match opening {
            _ if in_comment || code.is_empty() => continue,
            Some(arguments) => arguments,
            None if goes_on => code,
            None if ["include(", "include ", ".name", "apply"]
                .iter()
                .any(|it| code.contains(it))
                && !code.starts_with("rootProject.name")
                && !code.contains("apply false") =>
            {
                return None;
            }
            None => continue,
        };
        let pieces = || arguments.split(['"', '\'']);
        if arguments.contains('$') || pieces().step_by(2).any(|it| it.contains(char::is_alphabetic))
        {
            return None;
        }
        modules.extend(pieces().skip(1).step_by(2).map(|it| (it.trim_start_matches(':'), number)));
        goes_on = code.ends_with([',', '(']);
    }
    Some(modules)
}

fn read(path: &str, text: &str) -> Vec<Item> {
    // A module may be given another folder, by its name or in a loop.
    let moves: Vec<&str> = text.lines().filter(|it| it.contains("projectDir")).collect();
    let moves_all = moves.iter().any(|it| !it.contains("project("));
    let moves = Indexed::of_lines(moves);
    let is_moved = |module: &str| moves_all || moves.contains(module);
    let modules = modules(text).unwrap_or_default().into_iter().filter(|(it, _)| !is_moved(it));
    modules
        .filter_map(|(it, line)| Item::exact(paths::folder(path), &it.replace(':', "/"), line))
        .collect()
}
