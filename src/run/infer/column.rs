//! From what was seen of a field to a column: its type, its name, and what the user should know about the choice.

use std::collections::HashSet;
use std::fmt;

use super::feed::{Field, Kind, Table};
use super::types;
use crate::pipeline::{BOOKKEEPING_PREFIX, ColumnType, Format, POSTGRES_NAME_BYTES, STAMP_COLUMNS, fold};

/// It leaves room for a number that tells two names apart.
const LONGEST_NAME: usize = POSTGRES_NAME_BYTES - 5;

#[derive(Debug, Clone)]
pub struct Guess {
    pub source: String,
    pub dest: String,
    pub kind: ColumnType,
    /// How many rows have no value.
    pub nulls: u64,
    pub confidence: Confidence,
    /// Another type that it may be, and how to declare that.
    pub doubt: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confidence {
    High,
    /// Some rows have no value.
    Low,
    /// No value, or values of several kinds.
    Ambiguous,
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A guess for each field of the row. The fields in which a producer describes the change are not among them.
pub fn guess_all(table: &Table, format: &Format) -> Vec<Guess> {
    let mut taken = HashSet::new();
    let in_row = table.fields.iter().filter(|field| !describes_the_change(&fold(&field.name), table, format));
    let guess = |field: &Field| {
        // Canal sends text, whatever type it states.
        let is_belied = format.name == "canal" && field.kinds.contains(&Kind::Text);
        let declared = declared_type(field).filter(|kind| !(is_belied && *kind == ColumnType::Integer));
        let evident = declared.or_else(|| evident_type(field));
        let nulls = table.rows.saturating_sub(field.filled);
        Guess {
            source: field.name.clone(),
            dest: free_name(&field.name, &mut taken),
            kind: evident.unwrap_or(ColumnType::String),
            nulls,
            confidence: match evident {
                None => Confidence::Ambiguous,
                Some(_) if nulls > 0 => Confidence::Low,
                Some(_) => Confidence::High,
            },
            doubt: doubt(field, evident, format),
        }
    };
    in_row.map(guess).collect()
}

fn describes_the_change(name: &str, table: &Table, format: &Format) -> bool {
    match &*format.name {
        "debezium" | "kafka-connect" => name.starts_with("__"),
        "fivetran" => name.starts_with("_fivetran_") && name != "_fivetran_id",
        "dms" => {
            let is_earlier_value = name.strip_prefix("bi_").is_some_and(|name| table.field(name).is_some());
            name == "op" && table.source.table.is_none() || name.starts_with("ar_h_") || is_earlier_value
        }
        _ => false,
    }
}

fn declared_type(field: &Field) -> Option<ColumnType> {
    // MySQL's BOOLEAN is a small integer, and some tables use it as one.
    let has_flags = field.values().is_some_and(|mut all| all.all(|it| ["0", "1", "true", "false"].contains(&it)));
    let kinds = field.declared.iter().map(|&kind| match kind {
        ColumnType::Boolean | ColumnType::Integer if field.declared.contains(&ColumnType::Boolean) => {
            if has_flags {
                ColumnType::Boolean
            } else {
                ColumnType::Integer
            }
        }
        other => other,
    });
    kinds.reduce(types::widest)
}

/// The narrowest type that holds every value exactly, if the values have one in common.
fn evident_type(field: &Field) -> Option<ColumnType> {
    use Kind::*;
    let choices: [(&[Kind], ColumnType); 10] = [
        (&[Integer, LongInteger], ColumnType::Integer),
        (&[Integer, Float], ColumnType::Float),
        (&[Integer, LongInteger, Float, Decimal], ColumnType::BigDecimal),
        (&[Boolean], ColumnType::Boolean),
        (&[Date], ColumnType::Date),
        (&[Date, Timestamp], ColumnType::Timestamp),
        (&[Time], ColumnType::Time),
        (&[Uuid], ColumnType::Uuid),
        (&[Json], ColumnType::Json),
        (&[Text, QuotedNumber], ColumnType::String),
    ];
    let fitting = choices.into_iter().find(|(kinds, _)| field.has_only(kinds));
    fitting.map(|(_, kind)| kind)
}

fn doubt(field: &Field, evident: Option<ColumnType>, format: &Format) -> Option<&'static str> {
    use Kind::*;
    let is_debezium = format.name == "debezium";
    let is_base64 = |text: &str| {
        text.len().is_multiple_of(4) && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it))
    };
    Some(match evident {
        _ if !field.declared.is_empty() => return None,
        None if field.kinds.is_empty() => "no values seen",
        None if field.has_only(&[LocalDate, Date, Timestamp]) => {
            "dates? add type: date or timestamp, and a format such as '%d/%m/%Y'"
        }
        None if field.has_only(&[LocalNumber, Integer, Float]) => "numbers? add type: decimal, and csv.decimal_mark",
        Some(ColumnType::Integer) if is_named_like_a_time(&field.name) => {
            "a time? add its type, and format: epoch_days, epoch_s, _ms, _us or _ns"
        }
        Some(ColumnType::String)
            if is_debezium && field.examples().all(is_base64) && field.examples().any(|it| it.ends_with('=')) =>
        {
            "base64? add type: bytes or decimal(p,s), and format: base64"
        }
        _ => return None,
    })
}

/// The words of `updated_at` or `updatedAt`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_small) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((follows_small && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
        follows_small = letter.is_lowercase();
    }
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

fn is_named_like_a_time(name: &str) -> bool {
    let signs = ["at", "on", "ts", "time", "timestamp", "date", "datetime", "epoch", "created", "updated", "modified"];
    words(name).iter().any(|word| signs.contains(&word.as_str()))
}

/// `name`, or the nearest that a pipeline may use and that is not `taken`.
pub fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let folded = fold(name);
    let is_reserved = folded.starts_with(BOOKKEEPING_PREFIX) || STAMP_COLUMNS.contains(&&*folded);
    let mut stem = if is_reserved { format!("source{}", name.trim()) } else { name.trim().to_owned() };
    if stem.len() > POSTGRES_NAME_BYTES {
        stem.truncate(stem.floor_char_boundary(LONGEST_NAME));
    }
    let mut free = stem.clone();
    for number in 2.. {
        if taken.insert(free.to_lowercase()) {
            break;
        }
        free = format!("{}_{number}", &stem[..stem.floor_char_boundary(LONGEST_NAME)]);
    }
    free
}
