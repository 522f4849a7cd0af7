//! Which text is English, and who reads a word in it.

use std::cell::OnceCell;
use std::ops::Range;

use super::super::references::is_comment;
use crate::lang::{Lexeme, Model};
use crate::paths;
use crate::review::change::ChangedFile;
use crate::words::{listed, words};

/// The codes of languages, without those that are common as names of folders or as extensions.
const TAGS: &str = "af ar az be bg bn ca cs cy da de el eo es et eu fa fi fr ga gl he hi hr hu hy \
    id it ja ka ko lt lv mk ms nb nl nn no pl pt ro ru sk sl sq sr sv ta th tr uk vi zh";
/// Short words that are common in another language and rare in English.
const FOREIGN: &str = "der die das und ist nicht ein eine mit von wird zu le la les des une est \
    pour dans avec pas sur vous el los las para por que del una con di il della che em uma het een \
    och att og til nie yang dan untuk";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// A document, or a text that a program shows.
    User,
    /// A comment or a test.
    Developer,
    /// Part of a name, which other code has to spell the same way.
    Program,
}

pub fn is_english_file(path: &str) -> bool {
    let stem = path.strip_suffix(paths::extension(path)).unwrap_or(path);
    let has = |tags| stem.split(['/', '.', '-', '_']).any(|it| listed(tags, &it.to_lowercase()));
    let is_data =
        listed("csv tsv svg po pot xlf xliff dic patch diff ipynb map pem", paths::extension(path))
            || listed(
                "AUTHORS CONTRIBUTORS CREDITS .mailmap CODEOWNERS",
                paths::name(stem.trim_end_matches('.')),
            );
    let is_translated =
        paths::is_translation(path) || has("i18n") || has(TAGS) && !paths::is_code(path);
    (has("en english") || !is_translated)
        && !is_data
        && !paths::is_fixture(path)
        && !paths::is_history(path)
}

pub fn is_english_line(line: &str) -> bool {
    !line.contains(|c: char| !c.is_ascii() && c.is_alphabetic())
        && words(line).filter(|it| listed(FOREIGN, it)).count() < 2
}

/// The runs of letters in a line, split where a capital follows a small letter. What touches a digit
/// or an escape is a hash or a code.
pub fn word_spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (line.as_bytes(), 0);
    let spans = std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_alphabetic)?;
        let ends = |pair: &[u8]| {
            !pair[1].is_ascii_alphabetic()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        end = bytes[start..].windows(2).position(ends).map_or(bytes.len(), |at| start + at + 1);
        Some(start..end)
    });
    spans.filter(move |span| {
        let is_code = |c: char| c.is_ascii_digit() || "\\%".contains(c);
        span.len() > 2
            && !line[..span.start].ends_with(is_code)
            && !line[span.end..].starts_with(char::is_numeric)
    })
}

type Placed = (Range<usize>, Lexeme);

/// Tells the audience of words in one file, which it parses at most once.
pub struct Reader<'a> {
    file: &'a ChangedFile,
    /// `None` for a file that no grammar reads.
    lexemes: OnceCell<Option<Vec<Placed>>>,
}

impl<'a> Reader<'a> {
    pub fn of(file: &'a ChangedFile) -> Self {
        Self { file, lexemes: OnceCell::new() }
    }

    /// `line` is a slice of the file's new text. `None` for what is nobody's spelling: an address,
    /// a person's name or an abbreviation.
    pub fn audience(&self, line: &str, span: &Range<usize>) -> Option<Audience> {
        let (before, word, after) = (&line[..span.start], &line[span.clone()], &line[span.end..]);
        let lead = before.rsplit([' ', '\t', '"', '>', '(', '[']).next().unwrap_or_default();
        let tail = after.split([' ', '\t', '"', '<', ')', ']']).next().unwrap_or_default();
        let is_sentence_start =
            !before.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',');
        let is_capital = word.starts_with(char::is_uppercase);
        if lead.contains("://")
            || lead.contains('@')
            || tail.contains('@')
            || lead.len() + tail.len() > 60
        {
            return None;
        }
        let stands_alone = lead.chars().all(|c| "*'".contains(c))
            && tail.trim_end_matches("\\n").chars().all(|c| ".,:;!?*'".contains(c));
        let is_in_phrase = before
            .strip_suffix(' ')
            .is_some_and(|it| it.trim_end_matches(',').ends_with(char::is_alphabetic))
            || after.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_alphabetic));
        let is_text = stands_alone
            && (before.matches('`').count() % 2 == 0 || !paths::is_prose(&self.file.path))
            && (is_in_phrase || is_capital || paths::is_prose(&self.file.path));
        let is_short = match word.len() {
            ..=3 => !listed("teh hte adn taht yuo wiht", word),
            4 => is_capital || !is_text,
            5 => is_capital && (!is_sentence_start || !is_in_phrase) || !is_text,
            _ => false,
        };
        // The next step may parse the file.
        (!is_short).then_some(())?;
        let audience = match self.lexeme(line, span.start) {
            Some(Lexeme::Comment) => Audience::Developer,
            Some(Lexeme::Unread) if is_comment(line) && !paths::is_prose(&self.file.path) => {
                Audience::Developer
            }
            Some(_) if is_text => Audience::User,
            _ => Audience::Program,
        };
        Some(if paths::is_test(&self.file.path) {
            audience.max(Audience::Developer)
        } else {
            audience
        })
    }

    /// `None` within code.
    fn lexeme(&self, line: &str, offset: usize) -> Option<Lexeme> {
        let (file, text) = (self.file, self.file.new_text());
        let lexemes = self.lexemes.get_or_init(|| {
            let added: Vec<_> = file.hunks.iter().map(|hunk| hunk.added.clone()).collect();
            Model::around(&file.path, text, &added).map(|it| it.lexemes())
        });
        let Some(lexemes) = lexemes else { return Some(Lexeme::Unread) };
        let at = line.as_ptr().addr() - text.as_ptr().addr() + offset;
        let next = lexemes.get(lexemes.partition_point(|(bytes, _)| bytes.end <= at));
        let found = next.filter(|(bytes, _)| bytes.contains(&at));
        // The words between the tags of JSX are no lexeme.
        let is_markup = || {
            line[..offset].rfind('>') > line[..offset].rfind('<') && line[offset..].contains("</")
        };
        match found {
            // A long string that stands alone documents what it is in.
            Some((bytes, _))
                if text[bytes.clone()].starts_with("\"\"\"")
                    && text[..bytes.start].trim_end_matches(' ').ends_with('\n') =>
            {
                Some(Lexeme::Comment)
            }
            Some((_, lexeme)) => Some(lexeme.clone()),
            None => is_markup().then_some(Lexeme::Unread),
        }
    }
}
