//! How a stored table's columns differ from the pipeline's, whichever database holds it.

use super::{Column, Difference, Table};
use crate::pipeline::{BOOKKEEPING_PREFIX, ColumnType};

/// What a database makes of names and types.
pub trait Types {
    fn same_name(&self, stored: &str, wanted: &str) -> bool;

    fn stored_type(&self, kind: ColumnType) -> String;

    /// `None` if a column of the type `found` serves for `column`; else whether `migrate` can widen it.
    fn misfit(&self, found: &str, column: &Column) -> Option<bool>;
}

/// `table`'s columns as they are stored: with `_ingested_at` behind `_source_file_hash`.
pub fn stored_columns(table: &Table) -> Vec<Column> {
    let mut columns = table.columns.clone();
    if let Some(hash) = columns.iter().position(|column| column.dest == "_source_file_hash") {
        let name = String::from("_ingested_at");
        columns.insert(hash + 1, Column { dest: name.clone(), field: name, kind: ColumnType::Timestamp });
    }
    columns
}

pub fn is_bookkeeping(name: &str) -> bool {
    name.starts_with(BOOKKEEPING_PREFIX)
}

/// `stored` holds each column's name and type. Bookkeeping, and the `_id` of Filedge 0.6.0, make no difference.
pub fn differences(table: &Table, stored: &[(&str, &str)], types: &impl Types) -> Vec<Difference> {
    let wanted = stored_columns(table);
    let mut differences = Vec::new();
    for wanted in &wanted {
        let found = stored.iter().find(|(name, _)| types.same_name(name, &wanted.dest));
        let (column, kind) = (wanted.dest.clone(), types.stored_type(wanted.kind));
        differences.extend(match found {
            None => (!is_bookkeeping(&column)).then_some(Difference::Missing { column, wanted: kind }),
            Some(&(_, found)) => types.misfit(found, wanted).map(|widens| Difference::Retyped {
                column,
                found: found.to_owned(),
                wanted: kind,
                widens,
            }),
        });
    }
    for &(name, found) in stored {
        if !(name == "_id" || is_bookkeeping(name) || wanted.iter().any(|column| types.same_name(name, &column.dest))) {
            differences.push(Difference::Extra { column: name.to_owned(), found: found.to_owned() });
        }
    }
    differences
}
