//! The destination tables that one of the pipeline's tables needs.

use sha2::{Digest, Sha256};

use crate::destination::{Column, Table};
use crate::pipeline::{self, ColumnType, POSTGRES_NAME_BYTES, Pipeline, TableName};

#[derive(Debug, Clone)]
pub struct Targets {
    pub rows: Table,
    /// In `cdc` mode: `_filedge_keys_<table>`, whose rows `stored/notes.sql` describes.
    pub notes: Option<Table>,
    pub history: Option<Table>,
}

impl Targets {
    pub(super) fn of(pipeline: &Pipeline, index: usize) -> Self {
        let table = &pipeline.tables[index];
        let declared: Vec<_> = table.columns.iter().map(declared_column).collect();
        let key: Vec<_> = table.key().into_iter().map(declared_column).collect();
        let hash = text("_source_file_hash", "_hash");
        let Some(cdc) = &table.cdc else {
            let rows = Table { name: table.name.clone(), columns: [declared, vec![hash]].concat(), key };
            return Self { rows, notes: None, history: None };
        };

        let place = text("_filedge_position", "_place");
        let mut bookkeeping = vec![hash.clone(), place.clone()];
        if pipeline.format.partial_images {
            bookkeeping.push(text("_filedge_carried", "_carried"));
        }
        let deleted = Vec::from_iter(cdc.soft_deletes.then(|| column("_deleted", "_deleted", ColumnType::Boolean)));
        let note = text("_filedge_note", "_filedge_note");
        let detail = text("_filedge_detail", "_filedge_detail");
        let time = time_type(table);
        let validity = [column("_valid_from", "_time", time), column("_valid_to", "_closed", time)];
        Self {
            history: cdc.history_table.clone().map(|name| Table {
                name,
                columns: [&declared[..], &validity, &bookkeeping].concat(),
                key: [&key[..], std::slice::from_ref(&place)].concat(),
            }),
            notes: Some(Table {
                name: notes_name(&table.name),
                columns: [&key[..], &[note.clone(), hash, place, detail]].concat(),
                key: [&key[..], &[note]].concat(),
            }),
            rows: Table { name: table.name.clone(), columns: [declared, deleted, bookkeeping].concat(), key },
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Table> {
        [Some(&self.rows), self.notes.as_ref(), self.history.as_ref()].into_iter().flatten()
    }
}

/// The type of `_valid_from` and `_valid_to`.
pub(super) fn time_type(table: &pipeline::Table) -> ColumnType {
    match table.cdc.iter().flat_map(|cdc| &cdc.sequence_by).next() {
        Some(first) => first.column.map_or(ColumnType::String, |index| table.columns[index].kind),
        None => ColumnType::Timestamp,
    }
}

fn notes_name(table: &TableName) -> TableName {
    let mut name = format!("_filedge_keys_{}", table.name);
    if name.len() > POSTGRES_NAME_BYTES {
        let digest = hex::encode(&Sha256::digest(&name)[..4]);
        name.truncate(name.floor_char_boundary(POSTGRES_NAME_BYTES - digest.len()));
        name += &digest;
    }
    TableName { schema: table.schema.clone(), name }
}

fn declared_column(declared: &pipeline::Column) -> Column {
    column(&declared.dest, &declared.name, declared.kind)
}

fn text(dest: &str, field: &str) -> Column {
    column(dest, field, ColumnType::String)
}

fn column(dest: &str, field: &str, kind: ColumnType) -> Column {
    Column { dest: dest.to_owned(), field: field.to_owned(), kind }
}
