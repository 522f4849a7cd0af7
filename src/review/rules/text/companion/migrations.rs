//! A database's model and its migrations, of which only one has changed.

use anyhow::Result;

use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::Hit;
use crate::words::{has_word, is_word_char, listed};

pub fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in change.reviewable().filter(|it| !paths::is_test(&it.path)) {
        hits.extend(match paths::name(&file.path) {
            "models.py" => unmigrated(change, file, django_field, "manage.py makemigrations")?,
            "schema.prisma" => unmigrated(change, file, prisma_field, "prisma migrate dev")?,
            _ if file.old.is_none() => not_in_schema(change, &file.path)?,
            _ => None,
        });
    }
    Ok(hits)
}

fn django_field(line: &str) -> Option<&str> {
    let (name, value) = line.strip_prefix("    ")?.split_once(" = models.")?;
    let kind = value.split_once('(')?.0;
    (name.chars().all(is_word_char) && (kind.ends_with("Field") || kind == "ForeignKey"))
        .then_some(name)
}

fn prisma_field(line: &str) -> Option<&str> {
    const COLUMNS: &str = "String Int BigInt Float Decimal Boolean DateTime Json Bytes";
    let mut words = line.split_whitespace();
    let (name, kind) = (words.next()?, words.next()?.trim_end_matches(['?', '[', ']']));
    (listed(COLUMNS, kind) && name.chars().all(is_word_char) && !line.contains("@map"))
        .then_some(name)
}

/// A new field, in a change that touches none of the migrations beside its model.
fn unmigrated(
    change: &Change,
    file: &ChangedFile,
    field: fn(&str) -> Option<&str>,
    command: &str,
) -> Result<Option<Hit>> {
    let folder = paths::child(paths::folder(&file.path), "migrations");
    let mut fields = file.fresh_lines().filter_map(|(number, line)| Some((number, field(line)?)));
    let old_text = Indexed::new(file.old_text());
    let Some((line, name)) = fields.find(|it| !old_text.has_word(it.1)) else {
        return Ok(None);
    };
    let has_no_table =
        ["abstract = True", "managed = False"].iter().any(|it| file.new_text().contains(it));
    let next = change.files.get(change.files.partition_point(|it| it.path < folder));
    if file.old.is_none() || has_no_table || next.is_some_and(|it| it.path.starts_with(&folder)) {
        return Ok(None);
    }
    // The migration may have been committed first.
    let names = change.listing.folder(&folder)?;
    let Some(latest) = names.keys().rfind(|it| it.starts_with(char::is_numeric)) else {
        return Ok(None);
    };
    let latest = paths::child(&folder, latest);
    let latest =
        if latest.contains(".py") { latest } else { paths::child(&latest, "migration.sql") };
    let message = format!("No migration adds `{name}`. `{command}` writes one.");
    let is_done = change.text(&latest)?.is_some_and(|it| has_word(&it, name));
    Ok((!is_done).then(|| Hit::at(&file.path, line, message).about(name).see(&folder, None)))
}

/// A Rails migration that is newer than the version in the committed schema.
fn not_in_schema(change: &Change, path: &str) -> Result<Option<Hit>> {
    let Some(db) = paths::folder(path).strip_suffix("db/migrate") else { return Ok(None) };
    let schema = format!("{db}db/schema.rb");
    let text = change.shared_text(&schema)?.unwrap_or_default();
    let number = |text: &str| {
        let digits = text
            .chars()
            .take_while(|c| c.is_ascii_digit() || *c == '_')
            .filter(char::is_ascii_digit);
        digits.take(14).collect::<String>().parse::<u64>().ok()
    };
    let version = text.split_once("define(version: ").and_then(|it| number(it.1));
    let is_behind = version.zip(number(paths::name(path))).is_some_and(|(has, needs)| has < needs);
    let message = format!("{schema} is from before this migration. `rails db:migrate` updates it.");
    Ok(is_behind.then(|| Hit::file(path, message).about(&schema).see(&schema, None)))
}
