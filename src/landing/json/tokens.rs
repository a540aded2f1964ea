//! JSON's strings, numbers and words. Each function takes the place where a token starts and gives its end.

use std::borrow::Cow;

use super::Seen;

/// Why scanning stopped, and where. At the end of the text, it may only be that more is needed.
#[derive(Debug, Clone, Copy)]
pub struct Flaw {
    pub at: usize,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Value,
    Key,
    Colon,
    CommaOrBrace,
    CommaOrBracket,
    TrailingComma,
    Digit,
    ControlCharacter,
    Escape,
    Surrogate,
    DuplicateKey,
    Payload,
    NotAnObject,
    AfterRecord,
    TooDeep,
    TooManyColumns,
}

impl Kind {
    pub fn at<T>(self, at: usize) -> Result<T, Flaw> {
        Err(Flaw { at, kind: self })
    }
}

pub type Scanned = Result<usize, Flaw>;

#[inline(always)]
pub fn skip_space(text: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = text.get(at) {
        at += 1;
    }
    at
}

#[inline(always)]
pub fn word(text: &[u8], at: usize, word: &[u8]) -> Scanned {
    match &text[at..] {
        rest if rest.starts_with(word) => Ok(at + word.len()),
        rest if word.starts_with(rest) => Kind::Value.at(text.len()),
        _ => Kind::Value.at(at),
    }
}

#[inline(always)]
pub fn string(text: &[u8], mut at: usize) -> Scanned {
    at += 1;
    loop {
        at = skip_ordinary(text, at);
        match text.get(at) {
            Some(b'"') => return Ok(at + 1),
            Some(b'\\') => at = escape(text, at)?,
            _ => return Kind::ControlCharacter.at(at),
        }
    }
}

/// Finds the next quote, backslash or control character, eight bytes at a time.
#[inline(always)]
fn skip_ordinary(text: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let bytes = u64::from_le_bytes(*bytes);
        // Subtracting sets the high bit of the first byte that is below the limit. Flipping bit 1 moves the quote
        // to 0x20, just above the control characters.
        let quote_or_control = (bytes ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let backslash = (bytes ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let found = (quote_or_control | backslash) & !bytes & (ONES * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}

fn escape(text: &[u8], at: usize) -> Scanned {
    match text.get(at + 1) {
        Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Ok(at + 2),
        Some(b'u') => match code_unit(text, at)? {
            0xD800..=0xDBFF => match code_unit(text, at + 6) {
                Ok(0xDC00..=0xDFFF) => Ok(at + 12),
                Err(flaw) if flaw.at == text.len() => Err(flaw),
                _ => Kind::Surrogate.at(at),
            },
            0xDC00..=0xDFFF => Kind::Surrogate.at(at),
            _ => Ok(at + 6),
        },
        Some(_) => Kind::Escape.at(at),
        None => Kind::Escape.at(text.len()),
    }
}

/// The value of the `\uXXXX` at `at`.
fn code_unit(text: &[u8], at: usize) -> Result<u32, Flaw> {
    let start = word(text, at, b"\\u")?;
    (start..start + 4).try_fold(0, |unit, place| match text.get(place).map(|&byte| char::from(byte).to_digit(16)) {
        Some(Some(digit)) => Ok(unit * 16 + digit),
        Some(None) => Kind::Escape.at(at),
        None => Kind::Escape.at(text.len()),
    })
}

/// The text of a string that [`string`] has passed, quotes included.
pub fn unquote(token: &[u8]) -> Cow<'_, str> {
    if token.contains(&b'\\') {
        Cow::Owned(serde_json::from_slice(token).unwrap_or_default())
    } else {
        String::from_utf8_lossy(&token[1..token.len() - 1])
    }
}

/// Also notes in `seen` what a trip through a double, which DuckDB gives every fraction, would do to the number.
#[inline(always)]
pub fn number(text: &[u8], start: usize, seen: &mut Seen) -> Scanned {
    let first = start + usize::from(text[start] == b'-');
    let point = match text.get(first) {
        Some(b'0') => first + 1,
        Some(b'I') => return word(text, first, b"Infinity").inspect(|_| seen.extreme_number = true),
        _ => digits(text, first)?,
    };
    let fraction_end = if text.get(point) == Some(&b'.') { digits(text, point + 1)? } else { point };
    let end = match text.get(fraction_end) {
        Some(b'e' | b'E') => {
            digits(text, fraction_end + 1 + usize::from(matches!(text.get(fraction_end + 1), Some(b'+' | b'-'))))?
        }
        _ => fraction_end,
    };
    if end == text.len() {
        return Kind::Digit.at(end);
    }
    seen.not_integer |= end > point || end - first > 18;
    seen.extreme_number |= end - first > 300;
    // A double keeps any 15 digits.
    if end > fraction_end || (end > point && end - first > 16) {
        weigh(&String::from_utf8_lossy(&text[first..end]), seen);
    } else if end > point + 2 {
        seen.respelled_number |= text[end - 1] == b'0' || text[first..end].starts_with(b"0.000000");
    }
    Ok(end)
}

#[inline(always)]
fn digits(text: &[u8], start: usize) -> Scanned {
    let mut at = start;
    while text.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    if at > start { Ok(at) } else { Kind::Digit.at(at) }
}

/// Compares an unsigned number with its double, as DuckDB prints that.
fn weigh(number: &str, seen: &mut Seen) {
    fn significant(number: &str) -> impl Iterator<Item = u8> {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.trim_matches(['0', '.']).bytes().filter(u8::is_ascii_digit)
    }
    let double: f64 = number.parse().unwrap_or(f64::INFINITY);
    let printed = match double {
        0.0 | 1e-6..1e21 if double.fract() == 0.0 => format!("{double}.0"),
        1e-6..1e21 => format!("{double}"),
        _ => format!("{double:e}"),
    };
    if printed != number {
        let survives = double.is_finite() && significant(number).eq(significant(&printed));
        seen.long_number |= !survives;
        seen.respelled_number |= survives;
        seen.exponent |= number.contains(['e', 'E']);
    }
}
