//! The columns of CSV and Parquet files, matched with those of the pipeline.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::places::Locator;
use super::source::{Shape, sources};
use crate::error::{Fault, nearest};
use crate::pipeline::{Operations, Pipeline, Table, fold};

/// A field of a CSV or Parquet row.
#[derive(Debug, Clone, Serialize)]
pub struct Cell {
    /// Its name in the struct `cells`: as in the file, unless that is empty or taken.
    pub name: String,
    #[serde(skip)]
    pub written: String,
    pub number: usize,
    #[serde(rename = "type")]
    pub engine_type: String,
    /// It keeps its Parquet type, which suits every column that it feeds.
    pub typed: bool,
    #[serde(skip)]
    pub used: bool,
}

pub fn cells(pipeline: &Pipeline, shape: &Shape) -> Vec<Cell> {
    let mut taken = HashSet::new();
    let cell = |(index, written): (usize, &str)| {
        let mut name = if written.is_empty() { format!("column_{}", index + 1) } else { written.to_owned() };
        // A struct's field names ignore case.
        while !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        let (engine_type, written) = ("VARCHAR".to_owned(), written.to_owned());
        Cell { name, written, number: index + 1, engine_type, typed: false, used: true }
    };
    let mut cells: Vec<Cell> = shape.names().into_iter().enumerate().map(cell).collect();

    let first_step = |source: &str| fold(&Locator::parse(source).steps[0]);
    let named: BTreeSet<String> = pipeline.tables.iter().flat_map(sources).map(first_step).collect();
    let plain = !pipeline.format.producer && pipeline.templates.is_none() && !named.is_empty();
    cells.iter_mut().for_each(|cell| cell.used = !plain || named.contains(&fold(&cell.written)));
    let Shape::Parquet(columns) = shape else { return cells };

    for (cell, column) in cells.iter_mut().zip(columns) {
        let folded = fold(&cell.written);
        let declared = pipeline.tables.iter().flat_map(|table| &table.columns);
        let mut fed =
            declared.filter(|fed| fed.source.as_deref().is_some_and(|it| first_step(it) == folded)).peekable();
        let operations = pipeline.tables.iter().filter_map(|table| table.cdc.as_ref()?.operations.as_ref());
        cell.typed = fed.peek().is_some()
            && pipeline.tables.len() == 1
            && fed.all(|fed| column.suits(fed.kind))
            && operations.into_iter().all(|operations| first_step(&operations.source) != folded);
        cell.engine_type.clone_from(&column.engine_type);
    }
    cells
}

/// Refuses a CSV header or Parquet schema that lacks a field of the pipeline's one table, or has it twice.
pub fn check_header(pipeline: &Pipeline, shape: &Shape) -> Option<Fault> {
    let ([table], names) = (&pipeline.tables[..], shape.names()) else { return None };
    let line = if let Shape::Csv(layout) = shape { Some(layout.skip.max(1)) } else { None };
    header_fault(pipeline, table, &names).map(|fault| Fault { line, ..fault })
}

/// What is wrong with a file of these columns, as a source of `table`.
pub fn header_fault(pipeline: &Pipeline, table: &Table, names: &[&str]) -> Option<Fault> {
    let operations = table.cdc.as_ref().and_then(|cdc| cdc.operations.as_ref());
    let may_lack = |source: &str| {
        let null_is_known = |it: &&Operations| [&it.insert, &it.update, &it.delete].iter().any(|it| it.contains(&None));
        // Full-load files have no operation.
        operations.filter(null_is_known).is_some_and(|operations| operations.source == source)
            || pipeline.format.name == "dms" && fold(source) == "op"
    };
    sources(table).filter(|source| !names.is_empty() && !may_lack(source)).find_map(|source| {
        let name = &Locator::parse(source).steps[0];
        let exact = names.iter().filter(|written| *written == name).count();
        let alike = names.iter().filter(|written| fold(written) == fold(name)).count();
        if exact > 1 || exact == 0 && alike > 1 {
            return Some(Fault::new(format!("the file has the column `{name}` twice"), "rename or remove one of them"));
        }
        (alike == 0).then(|| {
            let spare = names.iter().copied().filter(|written| sources(table).all(|it| fold(it) != fold(written)));
            let fix = match nearest(name, spare) {
                Some(near) => format!("it has `{near}`: if that is the one, make it the `source`"),
                None => format!("it has {}; add the column, or take it out of the pipeline", names.join(", ")),
            };
            Fault::new(format!("the file has no column `{name}`"), fix)
        })
    })
}
