//! A stored table as the catalog describes it, and how that differs from what the pipeline wants.

use std::collections::HashMap;

use super::types::{Dialect, Fit, sqlite_keeps};
use crate::destination::columns::{Types, differences};
use crate::destination::{Column, Difference, Table};
use crate::pipeline::{ColumnType, TableName};

pub struct Layout {
    dialect: Dialect,
    columns: Vec<StoredColumn>,
}

pub struct StoredColumn {
    pub name: String,
    pub kind: String,
    in_primary_key: bool,
    /// In the key that filedge gave a table that had none.
    in_given_key: bool,
}

impl Layout {
    /// The tables in the rows of `catalog.sql`, of which a missing table has none.
    pub fn read(dialect: Dialect, rows: Vec<Vec<Option<String>>>) -> HashMap<TableName, Self> {
        let mut layouts = HashMap::new();
        for row in rows {
            let mut cells = row.into_iter();
            let schema = cells.next().flatten();
            let mut next = || cells.next().flatten().unwrap_or_default();
            let table = dialect.identity(&TableName { schema, name: next() });
            let (name, kind) = (next(), next().to_uppercase());
            let column = StoredColumn { name, kind, in_primary_key: next() == "yes", in_given_key: next() == "yes" };
            layouts.entry(table).or_insert(Self { dialect, columns: Vec::new() }).columns.push(column);
        }
        layouts
    }

    pub fn find(&self, name: &str) -> Option<&StoredColumn> {
        self.columns.iter().find(|stored| self.dialect.same_name(&stored.name, name))
    }

    /// `None` if the table lacks the column.
    pub fn fit(&self, column: &Column) -> Option<Fit> {
        let found = &self.find(&column.dest)?.kind;
        let fit = self.dialect.fit(found, column.kind);
        if self.dialect != Dialect::Sqlite {
            return Some(fit);
        }
        let ours = self.find("_ingested_at").is_some_and(|stamp| stamp.kind == "TIMESTAMP_TEXT");
        Some(match fit {
            _ if !ours && sqlite_keeps(found, column.kind) => Fit::Exact,
            // SQLite widens by replacing the column, which a key does not allow.
            Fit::Widens(_) if self.find(&column.dest).is_some_and(|c| c.in_primary_key || c.in_given_key) => Fit::Wrong,
            fit => fit,
        })
    }

    /// The columns that are known to be unique together. The `_id` of Filedge 0.6.0 does not count.
    pub fn key(&self, table: &Table) -> Vec<&str> {
        let names = |chosen: fn(&StoredColumn) -> bool| -> Vec<&str> {
            self.columns.iter().filter(|column| chosen(column)).map(|column| column.name.as_str()).collect()
        };
        let primary = names(|column| column.in_primary_key);
        let surrogate = primary == ["_id"] && table.columns.iter().all(|column| column.dest != "_id");
        if primary.is_empty() || surrogate { names(|column| column.in_given_key) } else { primary }
    }

    pub fn differences(&self, table: &Table) -> Vec<Difference> {
        let among = |columns: &[Column], name: &str| columns.iter().any(|c| self.dialect.same_name(name, &c.dest));
        let stored: Vec<_> = self.columns.iter().map(|column| (column.name.as_str(), column.kind.as_str())).collect();
        let mut differences = differences(table, &stored, self);
        let key = self.key(table);
        let same_key = key.len() == table.key.len() && key.iter().all(|name| among(&table.key, name));
        if !(key.is_empty() || same_key) {
            differences.push(Difference::Key {
                found: key.into_iter().map(String::from).collect(),
                wanted: table.key.iter().map(|column| column.dest.clone()).collect(),
            });
        }
        differences
    }
}

impl Types for Layout {
    fn same_name(&self, stored: &str, wanted: &str) -> bool {
        self.dialect.same_name(stored, wanted)
    }

    fn stored_type(&self, kind: ColumnType) -> String {
        self.dialect.stored_type(kind)
    }

    fn misfit(&self, _: &str, column: &Column) -> Option<bool> {
        self.fit(column).filter(|fit| !matches!(fit, Fit::Exact | Fit::Narrow)).map(|fit| fit != Fit::Wrong)
    }
}
