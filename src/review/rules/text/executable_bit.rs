//! Scripts that cannot be run because of their mode.

use anyhow::Result;

use crate::finding::Severity;
use crate::fix::{Action, Fix};
use crate::git::Mode;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};
use crate::text::shell_quote;

pub const RULE: Rule = Rule {
    id: "executable-bit",
    summary: "A script that lost its executable bit, or never got it",
    explanation: "Finds a file with a #! line that this change made non-executable, and a new one \
        that is not executable where the scripts beside it are, or that is a shell script which \
        nothing in the change sources or hands to a shell. Libraries, and folders where no script is \
        executable, are left alone.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

/// Folders whose scripts are read by other programs, not run.
const LIBRARIES: &[&str] =
    &["lib", "libs", "completion", "completions", "templates", "debian", ".husky"];
/// How many files of a change are searched for the use of a new script.
const MOST_FILES: usize = 100;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in change.reviewable() {
        let text = file.new_text();
        let is_script = text.starts_with("#!/") || text.starts_with("#! /");
        if !is_script || file.new.as_ref().is_none_or(|it| it.entry.mode != Mode::File) {
            continue;
        }
        let fix = Fix::certain("make it executable", Action::MakeExecutable);
        let (concern, fix) = match &file.old {
            Some(old) if old.entry.mode == Mode::Executable => {
                ("This script lost its executable bit", fix)
            }
            None if is_meant_to_run(change, file)? => {
                ("This script is not executable", fix.on_request())
            }
            _ => continue,
        };
        let path = shell_quote(&file.path);
        hits.push(
            Hit::file(
                &file.path,
                format!("{concern}: chmod +x {path} && git add --chmod=+x {path}"),
            )
            .fixed_by(fix),
        );
    }
    Ok(hits)
}

fn is_meant_to_run(change: &Change, file: &ChangedFile) -> Result<bool> {
    let (path, extension) = (&file.path, paths::extension(&file.path));
    if paths::is_fixture(path)
        || paths::name(path).contains("complet")
        || !matches!(extension, "" | "sh" | "bash" | "py" | "rb" | "pl")
    {
        return Ok(false);
    }
    let is_shell = matches!(extension, "" | "sh" | "bash");
    let folder = paths::folder(path);
    let (executable, plain) = *change.once(&format!("{extension}/{folder}"), || {
        let (mut executable, mut plain) = (0, 0);
        for (name, mode) in change.listing.folder(folder)?.iter() {
            let is_alike = paths::extension(name) == extension;
            executable +=
                usize::from(*mode == Some(Mode::Executable) && (is_alike || extension.is_empty()));
            plain += usize::from(*mode == Some(Mode::File) && is_alike && !extension.is_empty());
        }
        Ok((executable, plain))
    })?;
    // The script itself is one of those.
    let plain = plain.saturating_sub(1);
    Ok(match (is_shell, executable) {
        (false, _) => executable > plain,
        (true, 0) => {
            plain == 0 && !paths::is_under(path, LIBRARIES) && !is_handed_on(change, file)?
        }
        (true, _) => executable >= plain,
    })
}

/// Whether the change uses a script in a way that needs no bit.
fn is_handed_on(change: &Change, script: &ChangedFile) -> Result<bool> {
    let lines = change.reviewable().take(MOST_FILES).flat_map(ChangedFile::added_lines);
    let added = change.once("", || Ok(Indexed::of_lines(lines.map(|it| it.1))))?;
    let name = paths::name(&script.path);
    let mut uses = added.lines_with(name).filter_map(|(_, line)| line.split_once(name));
    Ok(uses.any(|(before, _)| {
        let mut words = before.split([' ', '\t', '"', '\'']);
        words.any(|word| {
            matches!(paths::name(word), "." | "source" | "sh" | "bash" | "chmod" | "install")
        })
    }))
}
