//! What the pass over a JSON file learns about its messages.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

/// What a file's JSON messages hold, so that the SQL pays only for what is there.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// Every key seen, by its path from the root of the record; the root itself is the empty path. Arrays add no
    /// step. A kcat line's `payload` string is surveyed as the JSON that it holds. Paths end at six steps, and
    /// what lies deeper (or past a wide object's first keys) counts towards the last step recorded.
    pub keys: BTreeMap<Vec<String>, Seen>,
    /// The distinct Connect schemas, as JSON text. `keys` has nothing from inside them.
    pub schemas: BTreeSet<String>,
    /// Some record is an object that has none of them.
    pub schemaless: bool,
    /// The strings found at the format's `names` paths.
    pub names: BTreeSet<String>,
    /// Debezium's placeholder for an unavailable value may occur, in one of its spellings.
    pub placeholders: bool,
}

impl Survey {
    pub fn merge(&mut self, other: &Survey) {
        for (path, seen) in &other.keys {
            match self.keys.get_mut(path) {
                Some(known) => known.merge(*seen),
                None => drop(self.keys.insert(path.clone(), *seen)),
            }
        }
        for (known, more) in [(&mut self.schemas, &other.schemas), (&mut self.names, &other.names)] {
            let new: Vec<String> = more.difference(known).cloned().collect();
            known.extend(new);
        }
        self.schemaless |= other.schemaless;
        self.placeholders |= other.placeholders;
    }
}

/// The kinds of value that one key had.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Seen {
    pub null: bool,
    pub boolean: bool,
    pub number: bool,
    pub string: bool,
    pub array: bool,
    pub object: bool,
    /// A number with a fraction or an exponent whose value a double would change.
    pub long_number: bool,
    /// One whose value would survive, but not its spelling: `1.10`, `1E2`, `0.0000001`.
    pub respelled_number: bool,
    /// One of those two kinds that has an exponent.
    pub exponent: bool,
    /// A number other than an integer of up to 18 digits.
    pub not_integer: bool,
    /// `NaN`, `Infinity`, or so many digits that a double may be too small for them.
    pub extreme_number: bool,
    /// A string, not empty, that is not shaped like `2026-05-01`.
    pub not_date: bool,
    /// One not shaped like `2026-05-01T10:00:00`, with or without a fraction and `Z` or an offset like `+02:00`.
    pub not_timestamp: bool,
    /// One of that shape that has an offset.
    pub offset: bool,
    /// The fewest keys that one of its objects had.
    pub fewest_keys: Option<u32>,
}

impl Seen {
    pub fn merge(&mut self, other: Seen) {
        self.null |= other.null;
        self.boolean |= other.boolean;
        self.number |= other.number;
        self.string |= other.string;
        self.array |= other.array;
        self.object |= other.object;
        self.long_number |= other.long_number;
        self.respelled_number |= other.respelled_number;
        self.exponent |= other.exponent;
        self.not_integer |= other.not_integer;
        self.extreme_number |= other.extreme_number;
        self.offset |= other.offset;
        self.not_date |= other.not_date;
        self.not_timestamp |= other.not_timestamp;
        other.fewest_keys.into_iter().for_each(|keys| self.note_object(keys));
    }

    /// Whether there is nothing but numbers and null.
    pub fn only_numbers(&self) -> bool {
        !(self.boolean || self.string || self.array || self.object)
    }

    /// Whether every number, if there is one, is an integer that 64 bits hold.
    pub fn numbers_are_integers(&self) -> bool {
        !(self.not_integer || self.extreme_number)
    }

    /// Whether a number may be too large or too small for a double, which would make it infinity or zero.
    pub fn may_exceed_a_double(&self) -> bool {
        self.long_number && (self.exponent || self.extreme_number)
    }

    pub(super) fn note_object(&mut self, keys: u32) {
        self.fewest_keys = Some(self.fewest_keys.map_or(keys, |fewest| fewest.min(keys)));
    }

    /// Notes a string, as it is written between its quotes.
    #[inline(always)]
    pub(super) fn note_string(&mut self, text: &[u8]) {
        self.string = true;
        if !(self.not_date && self.not_timestamp) {
            self.note_shape(text);
        }
    }

    /// Only the spelling is looked at. Whether there is such a day or time is for the SQL to say.
    fn note_shape(&mut self, text: &[u8]) {
        if text.is_empty() {
            return;
        }
        let Some(time) = after_shape(text, b"0000-00-00").filter(|_| text[0] != b'0') else {
            (self.not_date, self.not_timestamp) = (true, true);
            return;
        };
        self.not_date |= !time.is_empty();
        let Some(rest) = after_shape(time, b"T00:00:00").or_else(|| after_shape(time, b" 00:00:00")) else {
            self.not_timestamp = true;
            return;
        };
        let digits = rest.strip_prefix(b".").map(|it| it.iter().take_while(|it| it.is_ascii_digit()).count());
        match &rest[digits.filter(|&count| count > 0).map_or(0, |count| count + 1)..] {
            [] | [b'Z'] => {}
            [b'+' | b'-', _, _, b':', _, _] => self.offset = true,
            _ => self.not_timestamp = true,
        }
    }
}

/// The rest of `text`, if it starts like `shape`, in which `0` stands for any digit.
#[inline(always)]
fn after_shape<'a, const N: usize>(text: &'a [u8], shape: &[u8; N]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_first_chunk::<N>()?;
    let fits = |(&byte, &wanted): (&u8, &u8)| byte.wrapping_sub(wanted) <= if wanted == b'0' { 9 } else { 0 };
    start.iter().zip(shape).fold(true, |all, pair| all & fits(pair)).then_some(rest)
}
