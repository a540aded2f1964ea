//! Looks for numbers such as `12,5` and `1.234.567`, beside which `1.234` may well be over a thousand.

use std::collections::BTreeSet;

use super::row::Row;

/// The columns, from 0, in which a point may set off thousands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Commas {
    /// A file whose separator is no comma is taken to write all of its numbers alike.
    everywhere: bool,
    columns: BTreeSet<usize>,
}

impl Commas {
    pub fn may_be_in(&self, column: usize) -> bool {
        self.everywhere || self.columns.contains(&column)
    }

    pub(super) fn note(&mut self, row: Row, separator: &str) {
        let has_comma = (row.has_quotes || separator != ",") && memchr::memchr(b',', row.text).is_some();
        let has_groups = || memchr::memchr_iter(b'.', row.text).any(|at| row.text.get(at + 4) == Some(&b'.'));
        if self.everywhere || !(has_comma || has_groups()) {
            return;
        }
        for (column, field) in row.fields().enumerate() {
            let number = field.trimmed();
            let number = number.strip_prefix(b"-").or(number.strip_prefix(b"+")).unwrap_or(number);
            if has_decimal_comma(number) && separator != "," {
                *self = Self { everywhere: true, columns: BTreeSet::new() };
                return;
            } else if has_decimal_comma(number) || is_grouped_by_points(number) {
                self.columns.insert(column);
            }
        }
    }
}

fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

fn has_decimal_comma(number: &[u8]) -> bool {
    let comma = memchr::memrchr(b',', number);
    comma.is_some_and(|at| is_digits(&number[at + 1..]) && number[..at].split(|&byte| byte == b'.').all(is_digits))
}

fn is_grouped_by_points(number: &[u8]) -> bool {
    let groups = || number.split(|&byte| byte == b'.');
    groups().all(is_digits) && groups().count() > 2 && groups().skip(1).all(|group| group.len() == 3)
}
