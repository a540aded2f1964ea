//! A JSON row as a struct, where the survey shows what each of its fields holds.
//!
//! DuckDB then turns numbers and booleans straight into their columns' types, and can parse a row together with
//! the message around it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value};

use super::source::Source;
use crate::landing::Seen;
use crate::pipeline::ColumnType;

/// Beyond this many fields a struct pays even without a survey: each pointer searches the row's keys from the first.
const WIDE: usize = 48;

#[derive(Debug, Clone, Serialize)]
pub struct Member {
    name: String,
    /// For `json_transform`. As `VARCHAR` a fraction would be respelled, so where there may be one it is `JSON`.
    #[serde(rename = "type")]
    pub engine_type: &'static str,
    /// It is `JSON`, and may be a string.
    quoted: bool,
    /// A delete needs it too.
    #[serde(skip)]
    pub identifies: bool,
}

/// A member of text for each of `pointers`, or `None` if a list is the only way, or the better one.
/// `seen` gives what a field held, if the survey can tell.
pub fn members(pointers: &[String], seen: impl Fn(&str) -> Option<Seen>) -> Option<Vec<Member>> {
    let names = || pointers.iter().map(|pointer| &pointer[1..]);
    // A struct's names must be plain, and differ in more than case.
    let is_plain = |name: &&str| !name.is_empty() && !name.contains(['/', '~', ',', '[', '"']);
    let distinct: BTreeSet<String> = names().filter(is_plain).map(str::to_lowercase).collect();
    let pays = pointers.len() > WIDE || names().all(|name| seen(name).is_some());
    let member = |name: &str| {
        let (fractions, strings) = seen(name).map_or((true, true), |seen| (seen.not_integer, seen.string));
        let engine_type = if fractions { "JSON" } else { "VARCHAR" };
        Member { name: name.to_owned(), engine_type, quoted: fractions && strings, identifies: false }
    };
    (pays && !distinct.is_empty() && distinct.len() == pointers.len()).then(|| names().map(member).collect())
}

/// The type in which DuckDB can parse all that was `seen`, exactly, for a column of `kind`.
pub fn exact_type(kind: ColumnType, seen: Seen, source: &Source) -> Option<&'static str> {
    let fits_a_double = !(seen.extreme_number || seen.may_exceed_a_double());
    match kind {
        ColumnType::Boolean if !(seen.number || seen.string || seen.array || seen.object) => Some("BOOLEAN"),
        ColumnType::Integer if seen.only_numbers() && seen.numbers_are_integers() => Some("BIGINT"),
        // The marks of `values/exact.sql` make a fraction too large for a double.
        ColumnType::Float if seen.only_numbers() && fits_a_double && source.exact.is_none() => Some("DOUBLE"),
        _ => None,
    }
}

/// The structure that `json_transform` takes.
pub fn structure<'a>(members: impl Iterator<Item = &'a Member>) -> Map<String, Value> {
    members.map(|member| (member.name.clone(), member.engine_type.into())).collect()
}
