//! Syntax errors in code, for the `syntax` rule. A grammar lags behind its language, so an error
//! counts only with a second sign: brackets that no longer pair up, or a real parser's word.

use super::edit::Edit;
use crate::finding::Place;
use crate::lang::{Checker, Edited, Model, Node, ParseError};
use crate::paths;
use crate::process::find_on_path;
use crate::review::rules::Hit;
use crate::words::{split_identifier, words};

/// How many hunks are taken back, one at a time, to find the one that broke a file.
const TRIALS: usize = 24;

/// How many lines from where the parser stopped a separator may be missing.
const NEAR: usize = 3;
/// In a change of more files than this, a checker is asked only where the grammar has doubts.
const FEW_FILES: usize = 50;

const RULE: &str = "syntax";
const WAS_BROKEN: &str = "the version before did not parse either";

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    // Conflict markers have a rule of their own.
    if edit.file.hunks.is_empty() || edit.model.indexed.contains("\n<<<<<<< ") {
        return Vec::new();
    }
    let (spec, syntax) = (&edit.language.mistakes, &edit.language.syntax);
    if let Some(reason) = why_not_meant_to_parse(edit) {
        if edit.model.has_errors() {
            edit.change.gave_up(RULE, &edit.file.path, reason);
        }
        return Vec::new();
    }
    let hit = match &spec.checker {
        Some(checker) => checked(edit, checker),
        None if edit.model.has_errors() && syntax.parser.is_some() => confirmed(edit),
        None if edit.model.has_errors() => unclosed(edit).or_else(|| rejected(edit)),
        None => (spec.refusal)(edit)
            .filter(|_| edit.model.second_opinion().is_none_or(|it| it.fault.is_some()))
            .map(|(line, message)| edit.hit(line, message)),
    };
    hit.into_iter().collect()
}

fn why_not_meant_to_parse(edit: &Edit) -> Option<&'static str> {
    const ODD: [&str; 5] = ["fixture", "testdata", "template", "invalid", "snapshot"];
    let path = edit.file.path.as_str();
    // `templates.py` and `invalidate.ts` are code like any other.
    let endings = paths::name(path).split_once('.').map_or("", |it| it.1);
    let telling = if paths::is_test(path) { [path, ""] } else { [paths::folder(path), endings] };
    // So are Django's `templatetags/`.
    let is_odd = |word: String| ODD.iter().any(|it| word.trim_end_matches('s').ends_with(it));
    if telling.into_iter().flat_map(words).flat_map(split_identifier).any(is_odd)
        || ["{{", "tests/ui/", "/cases/"].iter().any(|it| path.contains(it))
    {
        return Some("its path marks it as a template or a sample, which need not parse");
    }
    (edit.language.mistakes.dialects.iter().any(|it| edit.model.indexed.contains(it)))
        .then_some("it is in a dialect that jarvis does not read")
}

/// Where the language has a real parser, that decides.
fn confirmed(edit: &Edit) -> Option<Hit> {
    let (path, parser) = (edit.file.path.as_str(), edit.language.syntax.parser?);
    let give_up = |reason: &str| {
        edit.change.gave_up(RULE, path, reason);
        None
    };
    let Some(opinion) = edit.model.second_opinion() else {
        return give_up("it is in a dialect that jarvis does not read, or nested too deep");
    };
    let (line, cause) = opinion.fault?;
    let is_sound = |text: &str| parser(path, text).is_some_and(|it| it.fault.is_none());
    if !is_sound(edit.file.old_text()) {
        return give_up(WAS_BROKEN);
    }
    if (edit.language.mistakes.is_grammar_gap)(&ParseError::new(edit.whole().first_error()?, edit))
    {
        return give_up("it holds the marks of a template or a preprocessor");
    }
    Some(blame(edit, line, &is_sound, &format!("The file does not parse: {cause}.")))
}

/// A bracket or a quote that this change left open.
fn unclosed(edit: &Edit) -> Option<Hit> {
    let fault = edit.language.syntax.lexical_fault?;
    let (line, cause) = fault(edit.model.text)?;
    let is_sound = |text: &str| fault(text).is_none();
    is_sound(edit.file.old_text())
        .then(|| blame(edit, line, &is_sound, &format!("The file does not parse: {cause}.")))
}

/// A `;` or a `,` that a line lacks at its end. Syntax that the grammar does not know is not
/// mended by one.
fn unseparated(edit: &Edit, error: Node) -> Option<Hit> {
    let (path, text) = (edit.file.path.as_str(), edit.model.text);
    let near = error.line().saturating_sub(NEAR)..=error.last_line() + NEAR;
    let comments: Vec<Node> = error.model().nodes().filter(|it| it.is_comment()).collect();
    let lines = near.filter(|line| edit.adds(*line) || edit.adds(line + 1));
    let ends = lines.filter_map(|line| {
        let whole = Some(edit.line(line)).filter(|it| !it.is_empty())?;
        let start = whole.as_ptr().addr() - text.as_ptr().addr();
        let comment = comments
            .get(comments.partition_point(|it| it.line() < line))
            .filter(|it| it.line() == line);
        let code =
            text.get(start..comment.map_or(start + whole.len(), |it| it.bytes().start))?.trim_end();
        (!code.is_empty() && !code.ends_with([';', ',', '{'])).then_some((line, start + code.len()))
    });
    let trials =
        ends.flat_map(|end| edit.language.syntax.separators.iter().map(move |it| (end, *it)));
    let ((line, _), sign) =
        trials.take(TRIALS.min(2_000_000 / text.len().max(1))).find(|((_, at), sign)| {
            Model::whole(path, &[&text[..*at], sign, &text[*at..]].concat())
                .is_some_and(|it| !it.has_errors())
        })?;
    Some(edit.hit(line, format!("The file does not parse: a `{sign}` is missing.")))
}

fn checked(edit: &Edit, checker: &Checker) -> Option<Hit> {
    if !edit.model.has_errors() && edit.change.files.len() > FEW_FILES {
        return None;
    }
    let Some(program) = find_on_path(checker.program) else { return left_open(edit, checker) };
    let (line, cause) = (checker.complaint)(&program, edit.model.text)?;
    let is_sound = |text: &str| (checker.complaint)(&program, text).is_none();
    let message = format!("{} refuses this script: {cause}.", checker.program);
    is_sound(edit.file.old_text()).then(|| blame(edit, line, &is_sound, &message))
}

/// The clearest errors of a grammar that needs a checker, for when that is not installed.
fn left_open(edit: &Edit, checker: &Checker) -> Option<Hit> {
    let error = edit.model.first_error()?;
    let is_sound =
        |text: &str| Model::whole(&edit.file.path, text).is_some_and(|it| !it.has_errors());
    let unclosed = error.missing_token().is_some_and(|it| checker.closers.contains(&it))
        || edit.model.unpaired_brackets() == Some("{}");
    (unclosed && is_sound(edit.file.old_text())).then(|| {
        blame(edit, error.line(), &is_sound, "The script does not parse: something is left open.")
    })
}

/// Whether the edited parts have as many errors as before, as where macros cause them. That saves
/// parsing both versions whole. Brackets are left to the language's own count.
fn adds_no_error(edit: &Edit) -> bool {
    !edit.model.complete
        && edit.language.syntax.lexical_fault.is_some()
        && edit.old().is_some_and(|old| old.error_count() == edit.model.error_count())
}

fn rejected(edit: &Edit) -> Option<Hit> {
    if adds_no_error(edit) {
        edit.change.gave_up(RULE, &edit.file.path, WAS_BROKEN);
        return None;
    }
    let model = edit.whole();
    let error = model.first_error()?;
    let old = Model::whole(&edit.file.path, edit.file.old_text());
    let was_sound = old.as_ref().is_none_or(|it| !it.has_errors());
    let unpaired = (model.unpaired_brackets())
        .filter(|_| edit.language.syntax.lexical_fault.is_none())
        .filter(|pair| surplus(edit.model.text, pair) != surplus(edit.file.old_text(), pair))
        .filter(|_| old.as_ref().is_none_or(|it| it.unpaired_brackets().is_none()));
    let has_preprocessor = edit.language.syntax.has_preprocessor();
    let adds_directive =
        has_preprocessor && edit.file.added_lines().any(|(_, it)| it.trim_start().starts_with('#'));
    let may_be_a_gap = || (edit.language.mistakes.is_grammar_gap)(&ParseError::new(error, edit));
    let cause = match (unpaired, error.missing_token()) {
        (Some(pair), _) if !adds_directive && (was_sound || has_preprocessor) => {
            format!("its `{pair}` do not pair up")
        }
        _ if !was_sound || may_be_a_gap() => {
            if let Some(hit) = was_sound.then(|| unseparated(edit, error)).flatten() {
                return Some(hit);
            }
            let gap = "the error may be valid code that the grammar does not know";
            edit.change.gave_up(RULE, &edit.file.path, if was_sound { gap } else { WAS_BROKEN });
            return None;
        }
        (_, Some(token)) => format!("a `{token}` is missing"),
        (_, None) => "the parser stops here".to_owned(),
    };
    let is_sound = |text: &str| {
        Model::whole(&edit.file.path, text)
            .is_some_and(|it| !it.has_errors() || !was_sound && it.unpaired_brackets().is_none())
    };
    Some(blame(edit, error.line(), &is_sound, &format!("The file does not parse: {cause}.")))
}

/// Openers less closers, in strings and comments too. The parser drops tokens as it recovers, so
/// its own count needs this to agree.
fn surplus(text: &str, pair: &str) -> usize {
    text.matches(&pair[..1]).count().wrapping_sub(text.matches(&pair[1..]).count())
}

/// A parser notices an error some way after its cause. This points at the hunk without which the
/// file is sound, and in it at a line with an odd quote if there is one.
fn blame(edit: &Edit, noticed: usize, is_sound: &dyn Fn(&str) -> bool, message: &str) -> Hit {
    let (old, new): (Vec<&str>, Vec<&str>) =
        (edit.file.old_text().lines().collect(), edit.model.text.lines().collect());
    let mut hunks: Vec<_> = edit.file.hunks.iter().collect();
    hunks.sort_by_key(|hunk| (hunk.added.start > noticed + 1, hunk.added.start.abs_diff(noticed)));
    let is_the_cause = |hunk: &&&crate::git::Hunk| {
        let parts = [
            new.get(..hunk.added.start - 1),
            old.get(hunk.removed.start - 1..hunk.removed.end - 1),
            new.get(hunk.added.end - 1..),
        ];
        is_sound(&(parts.map(Option::unwrap_or_default).concat().join("\n") + "\n"))
    };
    let trials = TRIALS.min(2_000_000 / edit.model.text.len().max(1));
    let culprit =
        if hunks.len() == 1 { hunks.first() } else { hunks.iter().take(trials).find(is_the_cause) };
    let line = culprit.map_or(noticed, |hunk| {
        let odd = |line: &usize| edit.line(*line).replace("\\\"", "").matches('"').count() % 2 == 1;
        let odd: Vec<usize> = hunk.added.clone().filter(odd).collect();
        match odd[..] {
            [only] => only,
            _ => noticed
                .clamp(hunk.added.start, hunk.added.end.saturating_sub(1).max(hunk.added.start)),
        }
    });
    let line = line.min(new.len()).max(1);
    let place = |line| Place { path: edit.file.path.clone(), line: Some(line) };
    let related = (line != noticed).then(|| place(noticed.min(new.len()))).into_iter().collect();
    Hit { related, ..edit.hit(line, message) }
}
