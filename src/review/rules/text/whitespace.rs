//! Whitespace that goes against a file's own habit, or against what the project enforces.

use anyhow::Result;

use crate::finding::Severity;
use crate::fix::{Fix, Replacement};
use crate::indexed::Indexed;
use crate::lang::Model;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::listed;

pub const RULE: Rule = Rule {
    id: "whitespace",
    summary: "Tabs among spaces, trailing space or a missing final newline",
    explanation: "Finds tabs in a file that was indented with spaces alone, and the reverse. Outside \
        Python that is low unless .editorconfig sets an indent style. Trailing space and a missing final \
        newline are low unless the project's pre-commit configuration checks for them. \
        A file that already had the fault is left alone.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

/// How many indented lines make a habit.
const HABIT: usize = 15;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in
        change.reviewable().filter(|it| !paths::is_fixture(&it.path) && !it.hunks.is_empty())
    {
        if let Some(hit) = indentation(file) {
            let matters = paths::extension(&file.path) == "py"
                || change
                    .shared_text(".editorconfig")?
                    .is_some_and(|it| it.contains("indent_style"));
            hits.push(if matters { hit } else { hit.graded(Severity::Low) });
        }
        for (hit, hook) in
            [(trailing(file), "trailing-whitespace"), (last_line(file), "end-of-file-fixer")]
        {
            if let Some(hit) = hit {
                let enforced = change
                    .shared_text(".pre-commit-config.yaml")?
                    .is_some_and(|it| it.contains(hook));
                hits.push(if enforced { hit } else { hit.graded(Severity::Low) });
            }
        }
    }
    Ok(hits)
}

fn has_tab(line: &str) -> bool {
    line.trim_start_matches(' ').starts_with('\t') && !line.trim().is_empty()
}

fn has_spaces(line: &str) -> bool {
    line.starts_with("  ") && !line.trim().is_empty() && !line.trim_start().starts_with('*')
}

fn indentation(file: &ChangedFile) -> Option<Hit> {
    // Go's formatter leaves spaces only inside strings.
    if !paths::is_code(&file.path) || paths::extension(&file.path) == "go" {
        return None;
    }
    let against = |habit: fn(&str) -> bool, other: fn(&str) -> bool, message| {
        let (line, _) = file.added_lines().find(|(_, line)| other(line))?;
        let keeps_to = |text: &str| text.lines().filter(|it| habit(it)).nth(HABIT).is_some();
        let is_odd = !crate::text::lines(file.old_text()).any(other)
            && keeps_to(file.old_text())
            && keeps_to(file.new_text());
        is_odd.then(|| Hit::at(&file.path, line, message).about("indentation"))
    };
    against(
        has_spaces,
        has_tab,
        "This is indented with tabs, and the rest of the file with spaces.",
    )
    .or_else(|| {
        against(
            has_tab,
            has_spaces,
            "This is indented with spaces, and the rest of the file with tabs.",
        )
    })
}

fn trailing(file: &ChangedFile) -> Option<Hit> {
    // Two spaces are a line break in Markdown, and a patch repeats what it patches.
    let extension = paths::extension(&file.path);
    let trails =
        |line: &str| line.ends_with([' ', '\t']) && !(extension == "md" && line.ends_with("  "));
    let (line, _) = file.added_lines().find(|(_, line)| trails(line))?;
    let is_odd = !matches!(extension, "patch" | "diff" | "svg" | "pdf")
        && !file.old_text().lines().any(trails);
    is_odd.then(|| {
        let hit = Hit::at(&file.path, line, "This line ends in whitespace.").about("trailing");
        hit.fixed_by(trimming(file, file.added_lines().filter(|(_, line)| trails(line))))
    })
}

/// Only where the space means nothing: not in a string, in a table of data or after a backslash.
fn trimming<'a>(file: &ChangedFile, lines: impl Iterator<Item = (usize, &'a str)>) -> Option<Fix> {
    let (path, text) = (&file.path, file.new_text());
    let is_free_form = paths::is_code(path)
        || paths::is_prose(path)
        || listed("yml yaml toml json ini cfg xml html css scss sql", paths::extension(path));
    let model = Model::whole(path, text);
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let is_layout = |number: usize| {
        let last = ends.get(number - 1).copied().unwrap_or(text.len()) - 1;
        model.as_ref().is_none_or(|it| it.is_layout(last))
    };
    let edits = lines.filter_map(|(number, line)| {
        let kept = line.trim_end_matches([' ', '\t']);
        (is_free_form && !kept.ends_with('\\') && is_layout(number))
            .then(|| Replacement::in_line(number, line, kept.len()..line.len(), ""))
    });
    Fix::by_edits("trim it", edits)
}

fn last_line(file: &ChangedFile) -> Option<Hit> {
    let is_cut = |text: &str| !text.is_empty() && !text.ends_with('\n');
    let is_typed = paths::is_code(&file.path) || paths::is_prose(&file.path);
    (is_typed && is_cut(file.new_text()) && !is_cut(file.old_text())).then(|| {
        let text = file.new_text();
        let hit = Hit::at(&file.path, text.lines().count(), "The last line has no line break.");
        let edit = Replacement::in_text(&Indexed::new(text), text.len()..text.len(), "\n");
        hit.about("last line").fixed_by(Fix::by_edits("add one", [edit]))
    })
}
