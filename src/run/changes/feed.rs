//! What the first pass over the files finds: their tables, their fields and their bad rows.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::queries::Queries;
use crate::engine::Engine;
use crate::error::Fault;
use crate::pipeline::{ColumnType, Format};
use crate::plan::stage::Run;

const OWN_HEADINGS: [&str; 3] = ["_kind", "_table", "_ts"];

#[derive(Debug, Default)]
pub struct Feed {
    /// The pipeline's columns or, without one, the rows' fields in the order in which they are first seen.
    pub fields: Vec<Field>,
    /// Two tables have one name, so `_table` needs their databases and schemas too.
    pub qualified: bool,
}

#[derive(Debug, Serialize)]
pub struct Field {
    /// From 1.
    pub number: usize,
    pub name: String,
    /// Its name beside `_kind`, `_table` and `_ts`.
    label: String,
    /// Those two as JSON strings.
    key: String,
    label_key: String,
    #[serde(flatten)]
    kind: ColumnType,
    /// The type of its Parquet column, where no pipeline gives one.
    found_type: Option<String>,
    /// The tables that have it; none if all do.
    sources: BTreeSet<String>,
}

/// A row of `changes/survey.sql`.
#[derive(Deserialize)]
struct Sighting {
    table: Option<String>,
    source: String,
    names: Vec<String>,
    bad_row: Option<BadRow>,
}

#[derive(Deserialize)]
struct BadRow {
    file: usize,
    record: Option<u64>,
    problem: Fault,
}

impl Feed {
    /// The faults come beside the index of their file. The first of all is among them.
    pub fn survey(engine: &Engine, queries: &Queries) -> Result<(Self, Vec<(usize, Fault)>)> {
        let (mut sightings, mut faults) = (Vec::new(), Vec::new());
        for run in queries.runs {
            for mut sighting in sight(engine, queries, run)? {
                if let Some(BadRow { file, record, problem }) = sighting.bad_row.take() {
                    faults.push((run.first + file, Fault { record, ..problem }));
                }
                sightings.push(sighting);
            }
        }

        let mut fields = Fields::default();
        for column in queries.pipeline.tables.iter().flat_map(|table| &table.columns).filter(|it| it.source.is_some()) {
            let field = fields.named(&column.dest, column.kind);
            if field.kind != column.kind {
                field.kind = ColumnType::String;
            }
        }
        for sighting in &sightings {
            let in_row = |name: &&String| !describes_the_change(&queries.pipeline.format, name, &sighting.names);
            for name in sighting.names.iter().filter(in_row) {
                fields.named(name, ColumnType::String).sources.insert(sighting.source.clone());
            }
        }

        let sources: HashSet<&str> = sightings.iter().map(|it| it.source.as_str()).collect();
        let tables: HashSet<Option<&str>> = sightings.iter().map(|it| it.table.as_deref()).collect();
        let mut fields = fields.list;
        fields.iter_mut().filter(|field| field.sources.len() == sources.len()).for_each(|field| field.sources.clear());
        Ok((Self { fields, qualified: tables.len() < sources.len() }, faults))
    }

    /// Reads the files once more, for the types of the fields that no pipeline declares.
    pub fn find_types(&mut self, engine: &Engine, queries: &Queries) -> Result<()> {
        #[derive(Deserialize)]
        struct Found {
            number: usize,
            r#type: String,
        }

        if queries.pipeline.tables.is_empty() && !self.fields.is_empty() {
            for found in engine.rows::<Found>(&queries.types(self)?)? {
                self.fields[found.number - 1].found_type = Some(found.r#type);
            }
        }
        Ok(())
    }

    pub fn headings(&self) -> Vec<&str> {
        OWN_HEADINGS.into_iter().chain(self.fields.iter().map(|field| field.label.as_str())).collect()
    }
}

/// Numbering the records leaves DuckDB one core, and is only needed to place a bad row, or to order fields that
/// not every row has in the same order.
fn sight(engine: &Engine, queries: &Queries, run: &Run) -> Result<Vec<Sighting>> {
    let sightings = |numbered| -> Result<Vec<Sighting>> {
        let found = queries.surveys(run, numbered)?.into_iter().map(|query| engine.rows(&query));
        Ok(found.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
    };
    if !queries.pipeline.tables.is_empty() || run.has_uniform_rows(&queries.pipeline.format) {
        let found = sightings(false)?;
        let orders: HashSet<_> = found.iter().map(Sighting::distinct_names).filter(|names| !names.is_empty()).collect();
        if orders.len() < 2 && found.iter().all(|sighting| sighting.bad_row.is_none()) {
            return Ok(found);
        }
    }
    sightings(true)
}

impl Sighting {
    fn distinct_names(&self) -> Vec<&String> {
        let mut seen = HashSet::new();
        self.names.iter().filter(|name| seen.insert(*name)).collect()
    }
}

#[derive(Default)]
struct Fields {
    list: Vec<Field>,
    indexes: HashMap<String, usize>,
    labels: HashSet<String>,
}

impl Fields {
    /// The field of that name, which is added with the type `kind` if it is new.
    fn named(&mut self, name: &str, kind: ColumnType) -> &mut Field {
        let index = *self.indexes.entry(name.to_owned()).or_insert(self.list.len());
        if index == self.list.len() {
            let mut label = name.to_owned();
            while label.is_empty() || OWN_HEADINGS.contains(&label.as_str()) || !self.labels.insert(label.clone()) {
                label.push('_');
            }
            let as_json = |text: &str| serde_json::Value::from(text).to_string();
            self.list.push(Field {
                number: index + 1,
                name: name.to_owned(),
                key: as_json(name),
                label_key: as_json(&label),
                label,
                kind,
                found_type: None,
                sources: BTreeSet::new(),
            });
        }
        &mut self.list[index]
    }
}

/// Whether a producer put the field `name` among the fields of a row, `names`, to say what happened to it.
fn describes_the_change(format: &Format, name: &str, names: &[String]) -> bool {
    match &*format.name {
        "debezium" | "kafka-connect" => {
            name.starts_with("__") && names.iter().any(|it| it == "__op" || it == "__deleted")
        }
        "dms" => name == "Op",
        "fivetran" => ["_fivetran_synced", "_fivetran_deleted"].iter().any(|own| own.eq_ignore_ascii_case(name)),
        _ => false,
    }
}
