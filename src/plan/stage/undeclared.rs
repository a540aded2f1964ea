//! Fields that the files have and no column takes. The SQL looks for them only where the survey shows one.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Options;
use super::places::Locator;
use super::source::{Source, sources};
use crate::pipeline::{Container, Pipeline, Table, fold};

/// What `fields.sql` needs to fill `_undeclared`.
#[derive(Debug, Default, Serialize)]
pub struct Undeclared {
    /// Where a record is the row, the survey knows them: each under the first file that has it.
    by_file: Vec<(usize, Vec<String>)>,
    /// Elsewhere a key may be another table's, or no row's, so each row is asked.
    pub per_row: bool,
    /// Folded names that need no report, and the prefixes of the producer's own fields.
    known: BTreeSet<String>,
    metadata: &'static [&'static str],
}

impl Undeclared {
    pub fn of(pipeline: &Pipeline, table: &Table, source: &Source, options: Options) -> Self {
        let format = &pipeline.format;
        let taken = sources(table)
            .map(Locator::parse)
            .filter_map(|it| it.within_row(format).unwrap_or(&it.steps).first().map(|name| fold(name)));
        let prefix = format!("{}.", table.name);
        let reported = options.reported_fields.iter().filter_map(|field| field.strip_prefix(&prefix)).map(fold);
        let (metadata, operation): (&[&str], _) = match &*format.name {
            "debezium" | "kafka-connect" => (&["__"], None),
            "fivetran" => (&["_fivetran_"], None),
            "dms" => (&["ar_h_", "bi_"], Some("op".to_owned())),
            _ => (&[], None),
        };
        let known: BTreeSet<String> = taken.chain(reported).chain(operation).chain([String::new()]).collect();
        let is_new = |name: &str| {
            let name = fold(name);
            !known.contains(&name) && !metadata.iter().any(|prefix| name.starts_with(prefix))
        };

        let (mut by_file, mut per_row) = (Vec::new(), false);
        let is_json = source.container() == Container::Json;
        if is_json && (format.producer || pipeline.templates.is_some()) {
            let is_unknown_format = format.rows.is_empty() && format.names.is_empty();
            per_row = is_unknown_format || row_keys(pipeline, source).any(is_new);
        } else {
            let mut listed = BTreeSet::new();
            for file in source.files.iter().take(if is_json { usize::MAX } else { 1 }) {
                let names = file.root_keys.iter().chain(source.cells.iter().map(|cell| &cell.written));
                let new: Vec<String> = names.filter(|name| listed.insert(*name) && is_new(name)).cloned().collect();
                by_file.extend((!new.is_empty()).then_some((file.index, new)));
            }
        }
        Self { by_file, per_row, known, metadata }
    }

    pub fn is_possible(&self) -> bool {
        self.per_row || !self.by_file.is_empty()
    }
}

fn row_keys<'a>(pipeline: &'a Pipeline, source: &'a Source) -> impl Iterator<Item = &'a str> {
    let messages = &source.messages;
    let has_envelopes = pipeline.format.rows.iter().any(|row| !row.is_empty() && messages.has_value_at(row));
    let rows = pipeline.format.rows.iter().filter(move |row| !(row.is_empty() && has_envelopes));
    rows.flat_map(|row| messages.keys_of(row)).chain(messages.survey.names.iter().map(String::as_str))
}
