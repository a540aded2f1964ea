//! What Kafka Connect schemas say about how a field's values are encoded.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use crate::landing::Survey;
use crate::pipeline::{ColumnType, fold};

/// How `values/connect.sql` must read a value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Encoding {
    /// `decimal`, `variable_decimal`, `date`, `time`, `timestamp`, `bits` or `bytes`.
    kind: &'static str,
    unit: &'static str,
    scale: i32,
    /// The logical type's name, or else the physical type's, by which a message's own schema is matched.
    logical: String,
}

impl Encoding {
    /// The `format` that reads the same into a column of `kind`, without a trip through text.
    pub fn as_format(&self, kind: Option<ColumnType>) -> Option<&'static str> {
        let suits = matches!(
            (self.kind, kind?),
            ("date" | "timestamp", ColumnType::Date | ColumnType::Timestamp) | ("time", ColumnType::Time)
        );
        suits.then_some(self.unit)
    }
}

#[derive(Debug, Clone)]
pub struct Schemas {
    /// The type and scale that each schema gives a field of the row, by its folded name.
    entries: BTreeMap<String, BTreeSet<(String, i32)>>,
    /// Some message came without a schema.
    has_gaps: bool,
}

impl Schemas {
    pub fn parse(survey: &Survey) -> Self {
        let mut entries: BTreeMap<String, BTreeSet<_>> = BTreeMap::new();
        for schema in survey.schemas.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok()) {
            let image = members(&schema)
                .iter()
                .find(|it| (it["field"] == "after" || it["field"] == "before") && it["type"] == "struct");
            for member in members(image.unwrap_or(&schema)) {
                let logical = member["name"].as_str().or(member["type"].as_str()).unwrap_or_default();
                let scale = &member["parameters"]["scale"];
                let scale = scale.as_str().map_or_else(|| scale.to_string(), str::to_owned).parse::<i16>().unwrap_or(0);
                let name = fold(member["field"].as_str().unwrap_or_default());
                entries.entry(name).or_default().insert((logical.to_owned(), scale.into()));
            }
        }
        Self { entries, has_gaps: survey.schemaless }
    }

    /// The encodings to undo on the way into a column of `kind`, which is `None` for an undeclared sequence.
    pub fn encodings(&self, folded: &str, kind: Option<ColumnType>, format: Option<&str>) -> Vec<Encoding> {
        let entries = self.entries.get(folded).into_iter().flatten();
        entries.filter_map(|(logical, scale)| encoding(logical, *scale, kind, format)).collect()
    }

    /// Whether every message says the same about a field, so that none need be asked.
    pub fn agree_on(&self, folded: &str) -> bool {
        self.entries.get(folded).is_none_or(|entries| entries.len() == 1 && !self.has_gaps)
    }

    /// Whether the SQL may have to look up one of the fields that have these names.
    pub fn differ_on(&self, mut names: impl Iterator<Item = String>) -> bool {
        names.any(|name| !self.agree_on(&name) && self.entries[&name].iter().any(|(logical, _)| may_encode(logical)))
    }
}

fn may_encode(logical: &str) -> bool {
    logical.contains('.') || logical == "bytes"
}

fn members(schema: &Value) -> &[Value] {
    schema["fields"].as_array().map_or(&[], Vec::as_slice)
}

fn encoding(logical: &str, scale: i32, column: Option<ColumnType>, format: Option<&str>) -> Option<Encoding> {
    use ColumnType::{BigDecimal, Boolean, Bytes, Decimal, Float, Integer};

    let known = ["io.debezium.time.", "io.debezium.data.", "org.apache.kafka.connect.data."];
    let name = known.iter().find_map(|prefix| logical.strip_prefix(prefix));
    let (kind, unit) = match name.or((logical == "bytes").then_some(logical))? {
        "Decimal" | "Bits" | "bytes" if column == Some(Bytes) => (format != Some("base64")).then_some(("bytes", ""))?,
        "Decimal" => ("decimal", ""),
        "VariableScaleDecimal" => ("variable_decimal", ""),
        "Bits" if matches!(column, Some(Integer | Boolean | Decimal { .. } | BigDecimal)) => ("bits", ""),
        // A column of numbers takes the count itself.
        _ if matches!(column, None | Some(Integer | Float | Decimal { .. } | BigDecimal)) => return None,
        "Date" => ("date", "epoch_days"),
        "Time" => ("time", "epoch_ms"),
        "MicroTime" | "MicroDuration" => ("time", "epoch_us"),
        "NanoTime" | "NanoDuration" => ("time", "epoch_ns"),
        "Timestamp" => ("timestamp", "epoch_ms"),
        "MicroTimestamp" => ("timestamp", "epoch_us"),
        "NanoTimestamp" => ("timestamp", "epoch_ns"),
        _ => return None,
    };
    Some(Encoding { kind, unit, scale, logical: logical.to_owned() })
}
