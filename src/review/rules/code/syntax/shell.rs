//! Shell syntax is judged by `bash -n`, which reads a script and runs none of it. The grammar both
//! misses real errors and trips on valid scripts, so without bash only its clearest cases count.

use std::path::Path;

use super::super::edit::Edit;
use super::{blame, unpaired};
use crate::process::{End, Run, find_on_path};
use crate::review::languages::Source;
use crate::review::rules::Hit;

/// In a change of more files than this, bash is asked only where the grammar has doubts.
const FEW_FILES: usize = 50;

pub fn inspect(edit: &Edit) -> Option<Hit> {
    if !edit.source.has_errors && edit.change.files.len() > FEW_FILES {
        return None;
    }
    let Some(bash) = find_on_path("bash") else { return by_grammar(edit) };
    let (line, cause) = complaint(&bash, edit.source.text)?;
    if complaint(&bash, edit.file.old_text()).is_some() {
        return None;
    }
    let is_sound = |text: &str| complaint(&bash, text).is_none();
    Some(blame(edit, line, &is_sound, &format!("bash refuses this script: {cause}.")))
}

fn complaint(bash: &Path, script: &str) -> Option<(usize, String)> {
    let arguments = ["--norc", "--noprofile", "-O", "extglob", "-n"];
    let run =
        Run::program(bash, arguments, Path::new("/")).env("LC_ALL", "C").env_remove("BASH_ENV");
    let finished = run.stdin(script).finish().ok()?;
    if !matches!(finished.end, End::Exited(1 | 2)) {
        return None;
    }
    let first = finished.stderr.lines().find(|it| !it.contains("warning:"))?;
    let (line, cause) = first.split_once("line ")?.1.split_once(": ")?;
    Some((line.parse().ok()?, crate::text::shorten(cause, 100).into_owned()))
}

fn by_grammar(edit: &Edit) -> Option<Hit> {
    let error = edit.source.first_error()?;
    let is_sound =
        |text: &str| Source::whole(&edit.file.path, text).is_some_and(|it| !it.has_errors);
    let unclosed =
        error.is(&["fi", "done", "esac", "}", "\""]) || unpaired(&edit.source) == Some("{}");
    (unclosed && is_sound(edit.file.old_text())).then(|| {
        blame(edit, error.line(), &is_sound, "The script does not parse: something is left open.")
    })
}
