//! The stages that need no table: read > unwrap > message > decode, from files to changes whose rows are still raw.

use std::sync::Arc;

use anyhow::Result;
use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};
use serde::Serialize;

use super::source::{self, Shape, Source};
use super::{Options, Stage};
use crate::engine::{Engine, Templates, ident};
use crate::error::Fault;
use crate::landing::{Input, Survey};
use crate::pipeline::{Container, Pipeline, Table};

#[derive(Debug)]
pub struct Decoding {
    /// Never empty: where no file has a record, one group reads an empty relation.
    pub groups: Vec<Decoded>,
    /// Files, by index, that no group has because of a fault in the whole file.
    pub refused: Vec<(usize, Fault)>,
}

/// The changes of the files that have one layout.
#[derive(Debug)]
pub struct Decoded {
    /// The files, by index.
    pub files: Vec<usize>,
    pub container: Container,
    /// For CSV and Parquet, the fields of the structs `cells` and `_after`.
    pub cells: Vec<String>,
    /// For each of those, its name as the file has it, and its type there.
    pub header: Vec<(String, String)>,
    /// For JSON, what the messages hold, below any wrapper.
    pub survey: Arc<Survey>,
    /// If set, text taken from the JSON must pass through `unmark(text, exact)` of `values/exact.sql`.
    pub exact: Option<Exact>,
    /// The last of them gives the shape of `message.sql`. [`super::Statement::chain`] makes them a query.
    pub stages: Vec<Stage>,
}

/// Numbers are marked on reading so that they keep their digits: see `values/exact.sql`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Exact {
    pub exponents: bool,
}

/// Renders the stages that decode `inputs`, for commands that look at every field, whatever the pipeline declares.
pub fn decode(
    pipeline: &Pipeline,
    templates: &Templates,
    engine: &Engine,
    inputs: &[&Input],
    options: Options,
) -> Result<Decoding> {
    let pipeline = &Pipeline { tables: Vec::new(), ..pipeline.clone() };
    let (sources, refused) = source::group(pipeline, templates, engine, inputs, options);
    let decoded = |source: &Source| {
        Ok(Decoded {
            files: source.files.iter().map(|file| file.index).collect(),
            container: source.container(),
            cells: source.cells.iter().map(|cell| cell.name.clone()).collect(),
            header: source.cells.iter().map(|cell| (cell.written.clone(), cell.engine_type.clone())).collect(),
            survey: source.messages.survey.clone(),
            exact: source.exact,
            stages: stages(pipeline, templates, source, options, None)?,
        })
    };
    Ok(Decoding { groups: sources.iter().map(decoded).collect::<Result<_>>()?, refused })
}

fn decoder(pipeline: &Pipeline) -> String {
    format!("decode/{}.sql", pipeline.format.name)
}

/// An analyst's own template may join or unite, which loses the order of the rows.
pub(super) fn may_reorder(pipeline: &Pipeline, templates: &Templates) -> bool {
    let stages = [&decoder(pipeline), "read/unwrap.sql", "message.sql", "feed.sql", "route.sql", "fields.sql"];
    stages.iter().any(|name| templates.own().contains_key(*name))
}

pub(super) fn stages(
    pipeline: &Pipeline,
    templates: &Templates,
    source: &Source,
    options: Options,
    parsed_rows: Option<Value>,
) -> Result<Vec<Stage>> {
    let wrappers = &source.messages.wrappers;
    let (messages, header) = (source.messages.clone(), source.header());
    let (has_files, names) = (!source.files.is_empty(), header.clone());
    let seen = move |path: &str| !has_files || messages.has_value_at(path) || names.find(path).is_some();
    let (messages, names) = (source.messages.clone(), header.clone());
    let keys_at = move |path: &str| {
        let cells = names.0.iter().map(|(written, _)| written.as_str()).filter(|_| path.is_empty());
        messages.keys_of(path).chain(cells).map(Value::from).collect::<Value>()
    };
    let messages = source.messages.clone();
    let is_uniform = move |path: &str| messages.is_uniform(path);
    let messages = source.messages.clone();
    let is_integer = move |path: &str| messages.has_only_integers_at(path);
    let cell = move |name: &str| header.find(name).map_or("NULL::VARCHAR".to_owned(), cell_text);
    let shared = context! {
        container => Serde(source.container()),
        format => Serde(&pipeline.format),
        files => Serde(&source.files),
        cells => Serde(source.cells.iter().filter(|cell| cell.used).collect::<Vec<_>>()),
        wrappers => Serde(wrappers),
        needs_position => pipeline.tables.is_empty() || pipeline.tables.iter().any(is_ordered_by_position),
        needs_schemas => source.messages.needs_schemas(pipeline),
        earlier => Serde(options.marks),
        sole_key => sole_key(pipeline),
        only_objects => has_files && source.messages.only_objects(),
        exact => Serde(source.exact),
        seen => Value::from_function(seen),
        keys_at => Value::from_function(keys_at),
        is_uniform => Value::from_function(is_uniform),
        is_integer => Value::from_function(is_integer),
        parsed_rows,
        cell => Value::from_function(cell),
    };

    let (template, layout) = match &source.shape {
        Shape::Json { framing } => ("read/json.sql", context! { framing => *framing }),
        Shape::Csv(layout) => {
            ("read/csv.sql", context! { csv => Serde(layout), null_text => pipeline.csv.null.clone() })
        }
        Shape::Parquet(columns) => ("read/parquet.sql", context! { width => columns.len() }),
    };
    let given = context! {
        numbered => options.numbered || may_reorder(pipeline, templates),
        compression => source.compression,
        longest => source.longest_record,
    };
    let given = merge_maps([given, layout, shared.clone()]);
    let mut stages = vec![Stage::render(templates, "read", template, given)?];

    let decoder = decoder(pipeline);
    let unwrap = (wrappers.kcat.is_some() || wrappers.connect.is_some()).then_some(("unwrap", "read/unwrap.sql"));
    for (name, template) in unwrap.into_iter().chain([("message", "message.sql"), ("decode", &decoder)]) {
        let given = context! { input => stages.last().map(Stage::relation), ..shared.clone() };
        stages.push(Stage::render(templates, name, template, given)?);
    }
    Ok(stages)
}

fn is_ordered_by_position(table: &Table) -> bool {
    table.cdc.as_ref().is_some_and(|cdc| cdc.sequence_by.is_empty())
}

fn sole_key(pipeline: &Pipeline) -> Option<&str> {
    let [table] = &pipeline.tables[..] else { return None };
    let [key] = table.key()[..] else { return None };
    key.source.as_deref().filter(|source| !source.starts_with("$."))
}

/// A Parquet cell may have its own type.
fn cell_text(name: &str) -> String {
    format!("cells.{}::VARCHAR", ident(name))
}
