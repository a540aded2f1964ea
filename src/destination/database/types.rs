//! The type in which each database stores each column type, and which stored types will do.

use serde::Serialize;

use crate::pipeline::{ColumnType, Connector, POSTGRES_NAME_BYTES};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Sqlite,
    Duckdb,
    Postgres,
}

/// How a stored column suits a column type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// A 32-bit integer, as Filedge 0.6.0 made them. It serves until a value is too large.
    Narrow,
    /// It holds this type, every value of which has an equal in the wanted one.
    Widens(ColumnType),
    Wrong,
}

impl Dialect {
    pub fn of(connector: &Connector) -> Self {
        match connector {
            Connector::Postgres { .. } => Self::Postgres,
            Connector::Duckdb { .. } => Self::Duckdb,
            _ => Self::Sqlite,
        }
    }

    /// The folder under `sql/apply/`.
    pub fn name(self) -> &'static str {
        ["sqlite", "duckdb", "postgres"][self as usize]
    }

    /// As the catalog spells it, in upper case. SQLite would turn the text of a `DECIMAL` into a float, but leaves
    /// text alone in any type whose name contains `TEXT`.
    pub fn stored_type(self, kind: ColumnType) -> String {
        let name = match kind {
            ColumnType::String => ["TEXT", "VARCHAR", "TEXT"],
            ColumnType::Integer => ["INTEGER", "BIGINT", "BIGINT"],
            ColumnType::Float => ["REAL", "DOUBLE", "DOUBLE PRECISION"],
            ColumnType::Boolean => ["BOOLEAN", "BOOLEAN", "BOOLEAN"],
            ColumnType::Date => ["DATE_TEXT", "DATE", "DATE"],
            ColumnType::Timestamp => ["TIMESTAMP_TEXT", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"],
            ColumnType::Time => ["TIME_TEXT", "TIME", "TIME WITHOUT TIME ZONE"],
            ColumnType::Uuid => ["UUID_TEXT", "UUID", "UUID"],
            ColumnType::Json => ["JSON_TEXT", "JSON", "JSONB"],
            ColumnType::Bytes => ["BLOB", "BLOB", "BYTEA"],
            ColumnType::Decimal { .. } => ["DECIMAL_TEXT", "DECIMAL", "NUMERIC"],
            ColumnType::BigDecimal => ["DECIMAL_TEXT", "VARCHAR", "NUMERIC"],
        }[self as usize];
        match kind {
            ColumnType::Decimal { precision, scale } => format!("{name}({precision},{scale})"),
            _ => name.to_owned(),
        }
    }

    pub fn fit(self, found: &str, wanted: ColumnType) -> Fit {
        use ColumnType::{BigDecimal, Date, Decimal, Float, Integer, String, Timestamp, Uuid};
        let is = |kind| found == self.stored_type(kind);
        let typed = self != Self::Sqlite;
        if is(wanted) || (wanted == String && found == "CHARACTER VARYING") {
            return Fit::Exact;
        }
        match (self.digits(found), wanted) {
            (Some((Integer, ..)), Integer) if found == "INTEGER" => Fit::Narrow,
            (Some((Integer, ..)), Integer | String) => Fit::Widens(Integer),
            (Some((kind, ..)), BigDecimal) => Fit::Widens(kind),
            (Some((kind, whole, fraction)), Decimal { precision, scale })
                if whole <= precision - scale && fraction <= scale =>
            {
                Fit::Widens(kind)
            }
            (_, Timestamp) if is(Date) => Fit::Widens(Date),
            (_, String) if is(Uuid) => Fit::Widens(Uuid),
            (_, String) if found.starts_with("CHARACTER VARYING(") => Fit::Widens(String),
            (_, Float) if typed && matches!(found, "REAL" | "FLOAT") => Fit::Widens(Float),
            _ => Fit::Wrong,
        }
    }

    /// What an exact numeric type is, with its digits before the point and after it.
    fn digits(self, found: &str) -> Option<(ColumnType, u8, u8)> {
        match found {
            "INTEGER" | "SMALLINT" if self != Self::Sqlite => Some((ColumnType::Integer, 10, 0)),
            "INTEGER" | "BIGINT" => Some((ColumnType::Integer, 19, 0)),
            _ => {
                let (precision, scale) = found.split_once('(')?.1.strip_suffix(')')?.split_once(',')?;
                let (precision, scale) = (precision.parse::<u8>().ok()?, scale.parse().ok()?);
                let kind = ColumnType::Decimal { precision, scale };
                (found == self.stored_type(kind)).then_some((kind, precision.checked_sub(scale)?, scale))
            }
        }
    }

    /// Whether the two name the same column. PostgreSQL keeps case, and only 63 bytes.
    pub fn same_name(self, stored: &str, wanted: &str) -> bool {
        match self {
            Self::Postgres => stored == &wanted[..wanted.floor_char_boundary(POSTGRES_NAME_BYTES)],
            _ => stored.eq_ignore_ascii_case(wanted),
        }
    }
}

/// Whether SQLite stores `wanted` unchanged in a column that someone else declared as `found`, going by its affinity.
pub fn sqlite_keeps(found: &str, wanted: ColumnType) -> bool {
    let text = ["CHAR", "CLOB", "TEXT"].iter().any(|part| found.contains(part)) && !found.contains("_TEXT");
    match wanted {
        ColumnType::Integer | ColumnType::Boolean => found.contains("INT"),
        ColumnType::Float => ["REAL", "FLOA", "DOUB"].iter().any(|part| found.starts_with(part)),
        ColumnType::Bytes => false,
        ColumnType::Date => text || found == "DATE",
        ColumnType::Timestamp => text || found == "TIMESTAMP" || found == "DATETIME",
        _ => text,
    }
}
