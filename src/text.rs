//! Bytes to text, whatever editor saved them, and text made safe for a terminal.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

/// The most that is read of a file that a person types: config, contracts, tasks.
const TYPED_FILE_LIMIT: u64 = 4 << 20;

/// Decodes UTF-8, UTF-16 or Latin-1, drops a BOM and turns CRLF into LF. `None` means binary.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = if let Some((units, big_endian)) = utf16(bytes) {
        let pair = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let units: Vec<u16> = units.as_chunks().0.iter().copied().map(pair).collect();
        String::from_utf16(&units).ok().filter(|text| !text.contains('\0'))?
    } else if memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some() {
        return None;
    } else {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        match std::str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => utf8_with_latin1(bytes),
        }
    };
    Some(if text.contains('\r') { text.replace("\r\n", "\n") } else { text })
}

/// [`decode`], without a copy where the bytes already are the text.
pub fn decode_owned(bytes: Vec<u8>) -> Option<String> {
    if bytes.starts_with(b"\xEF\xBB\xBF") || memchr::memchr2(0, b'\r', &bytes).is_some() {
        return decode(&bytes);
    }
    String::from_utf8(bytes).map_or_else(|error| decode(error.as_bytes()), Some)
}

/// As `split_inclusive('\n')`, at a fraction of the cost on a whole file.
pub fn lines_with_ends(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let mut start = 0;
    let lines =
        ends.chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end)..end]);
    lines.filter(|line| !line.is_empty())
}

/// As `str::lines`, at a fraction of the cost on a whole file.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    lines_with_ends(text).map(|line| {
        line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
    })
}

/// The text without its first lines, which are counted a block at a time.
pub fn after_lines(text: &str, count: usize) -> &str {
    let (mut start, mut left) = (0, count);
    if count == 0 {
        return text;
    }
    for block in text.as_bytes().chunks(1024) {
        let ends = memchr::memchr_iter(b'\n', block);
        let found = ends.clone().count();
        if found >= left {
            return ends.take(left).last().map_or("", |end| &text[start + end + 1..]);
        }
        (start, left) = (start + block.len(), left - found);
    }
    ""
}

/// The code units of UTF-16 text and whether they are big-endian.
pub fn utf16(bytes: &[u8]) -> Option<(&[u8], bool)> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => return Some((rest, false)),
        [0xFE, 0xFF, rest @ ..] => return Some((rest, true)),
        _ if bytes.len() < 8 || !bytes.len().is_multiple_of(2) => return None,
        _ => {}
    }
    // With no BOM, only text that starts in plain ASCII can be told from binary data.
    let start = bytes[..bytes.len().min(64)].as_chunks::<2>().0;
    let plain = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if start.iter().all(|[low, high]| plain(*low) && *high == 0) {
        Some((bytes, false))
    } else {
        start.iter().all(|[high, low]| plain(*low) && *high == 0).then_some((bytes, true))
    }
}

/// Reads what is not UTF-8 as Latin-1.
pub fn utf8_with_latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

/// Reads a file that a person typed or saved. `None` means that it does not exist.
pub fn read_typed(path: &Path) -> io::Result<Option<String>> {
    let invalid = |why: &str| io::Error::new(io::ErrorKind::InvalidData, why);
    match std::fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
        Ok(found) if !found.is_file() => return Err(invalid("it is not a regular file")),
        Ok(found) if found.len() > TYPED_FILE_LIMIT => return Err(invalid("it is over 4 MiB")),
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(TYPED_FILE_LIMIT).read_to_end(&mut bytes)?;
    let text = decode(&bytes).ok_or_else(|| invalid("it holds binary data, not text"))?;
    Ok(Some(if text.contains('\r') { text.replace('\r', "\n") } else { text }))
}

/// Spells out the characters that could drive a terminal or reorder its text. Keeps LF and tab.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(unsafe_char) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if unsafe_char(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}

/// At most `most` characters of `text`, ending in an ellipsis if any were cut.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(at, _)| at).skip(most.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(cut), Some(_)) => Cow::Owned(format!("{}…", &text[..cut])),
        _ => Cow::Borrowed(text),
    }
}

/// The text that a URL spells with `%20` and the like.
pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            None => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `word` as one argument of a POSIX shell command, quoted only if it has to be.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_the_same() {
        let text = "name = \"some words before the accent, café\"\r\nnext\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let latin1: Vec<u8> = text.chars().map(|c| u8::try_from(c).unwrap()).collect();
        for bytes in [
            [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
            [&[0xFF, 0xFE], &little[..]].concat(),
            [&[0xFE, 0xFF], &big[..]].concat(),
            little,
            big,
            latin1,
        ] {
            assert_eq!(decode(&bytes), Some(text.replace('\r', "")));
        }
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), None);
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("héllo", 5), "héllo");
        assert_eq!(shorten("héllo!", 5), "héll…");
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_bytes_reach_the_terminal_as_controls(bytes: Vec<u8>) {
            assert_eq!(decode_owned(bytes.clone()), decode(&bytes));
            let text = decode(&bytes).unwrap_or_default();
            assert!(!printable(&text).contains(|c: char| c.is_control() && !"\n\t".contains(c)));
        }

        #[test]
        fn a_quoted_word_is_one_argument(word in "[^\0]*") {
            assert_eq!(shlex::split(&shell_quote(&word)), Some(vec![word.clone()]));
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_quick_lines_are_the_usual_ones(text in "[aé\r\n]{0,9}", count in 0..900_usize) {
            let text = text.repeat(300);
            assert!(lines(&text).eq(text.lines()));
            assert!(lines(after_lines(&text, count)).eq(text.lines().skip(count)));
        }
    }
}
