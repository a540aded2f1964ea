//! The columns of Parquet files, which only the engine can tell.

use std::collections::BTreeMap;

use minijinja::context;
use serde::Deserialize;

use super::source::unglobbed;
use crate::engine::{Engine, Resources, Templates};
use crate::error::Fault;
use crate::landing::{Input, Layout};
use crate::pipeline::ColumnType;

/// DuckDB reads a wider decimal as a double.
const MAX_PRECISION: u32 = 38;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParquetColumn {
    pub name: String,
    pub engine_type: String,
}

impl ParquetColumn {
    pub fn text(name: String) -> Self {
        Self { name, engine_type: "VARCHAR".to_owned() }
    }

    /// Whether every value is, as it stands, exactly a value of `kind`.
    pub fn suits(&self, kind: ColumnType) -> bool {
        let own = self.engine_type.as_str();
        match kind {
            ColumnType::Integer => {
                ["TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"].contains(&own)
            }
            ColumnType::Float => ["FLOAT", "DOUBLE"].contains(&own),
            ColumnType::Boolean => own == "BOOLEAN",
            ColumnType::Date => own == "DATE",
            ColumnType::Timestamp => ["TIMESTAMP", "TIMESTAMP WITH TIME ZONE"].contains(&own),
            ColumnType::Time => own == "TIME",
            ColumnType::Uuid => own == "UUID",
            ColumnType::Bytes => own == "BLOB",
            ColumnType::Decimal { precision, scale } => own == format!("DECIMAL({precision},{scale})"),
            ColumnType::String | ColumnType::Json | ColumnType::BigDecimal => false,
        }
    }
}

/// A node of a schema's tree, which `parquet_schema` lists depth first.
#[derive(Deserialize)]
struct Node {
    name: String,
    num_children: Option<usize>,
    precision: Option<u32>,
    duckdb_type: Option<String>,
}

type Schema = Result<Vec<ParquetColumn>, Box<Fault>>;

/// The schema of each Parquet input, by index. It takes one query, unless a file cannot be read.
pub fn schemas(templates: &Templates, engine: &Engine, inputs: &[&Input]) -> BTreeMap<usize, Schema> {
    let is_parquet = |&index: &usize| matches!(inputs[index].layout, Ok(Layout::Parquet));
    let indexes: Vec<usize> = (0..inputs.len()).filter(is_parquet).collect();
    let describe = |indexes: &[usize]| {
        let paths = Vec::from_iter(indexes.iter().map(|&index| path_of(inputs[index])));
        let query = templates.render("read/parquet_schema.sql", context! { paths })?;
        let mut nodes = engine.rows::<Node>(&query)?.into_iter();
        anyhow::Ok(indexes.iter().map(|&index| (index, columns(&mut nodes))).collect::<Vec<_>>())
    };
    let one_by_one =
        |&index: &usize| describe(&[index]).unwrap_or_else(|error| vec![(index, Err(Box::new(unreadable(&error))))]);
    if indexes.is_empty() {
        return BTreeMap::new();
    }
    describe(&indexes).unwrap_or_else(|_| indexes.iter().flat_map(one_by_one).collect()).into_iter().collect()
}

/// The first Parquet input whose values cannot be read. A sound footer hides damaged pages until a statement fails.
pub fn first_damaged(templates: &Templates, inputs: &[&Input]) -> Option<(usize, Fault)> {
    let mut files = inputs.iter().enumerate().filter(|(_, input)| input.records.is_none()).peekable();
    files.peek()?;
    // The failure may have left the run's own engine unusable.
    let engine = Engine::open(&Resources::default()).ok()?;
    files.find_map(|(index, input)| {
        let query = templates.render("read/parquet_pages.sql", context! { path => path_of(input) }).ok()?;
        Some((index, unreadable(&engine.execute(&query).err()?)))
    })
}

fn path_of(input: &Input) -> String {
    unglobbed(&input.readable.to_string_lossy())
}

fn unreadable(error: &anyhow::Error) -> Fault {
    let reason = error.to_string().lines().next().unwrap_or_default().replace(char::is_control, " ");
    let fix = "have it written again, in full, or check the pipeline's `format`";
    Fault::new(format!("the file cannot be read as Parquet: {reason}"), fix)
}

/// Takes one file's tree off `nodes`.
fn columns(nodes: &mut impl Iterator<Item = Node>) -> Schema {
    let (mut columns, mut too_wide) = (Vec::new(), None);
    for _ in 0..nodes.next().and_then(|root| root.num_children).unwrap_or(0) {
        let mut left = 1;
        let mut column = None;
        while left > 0
            && let Some(node) = nodes.next()
        {
            left = left - 1 + node.num_children.unwrap_or(0);
            let engine_type = node.duckdb_type.unwrap_or_default();
            let column = column.get_or_insert(ParquetColumn { name: node.name, engine_type });
            if node.precision.is_some_and(|digits| digits > MAX_PRECISION) {
                too_wide = Some(column.name.clone());
            }
        }
        columns.extend(column);
    }
    let Some(name) = too_wide else { return Ok(columns) };
    let cause = format!("a Parquet decimal of more than {MAX_PRECISION} digits cannot be read exactly");
    Err(Box::new(Fault { column: Some(name), ..Fault::new(cause, "have the producer write it as a string") }))
}
