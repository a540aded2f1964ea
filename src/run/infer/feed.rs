//! What has been seen of each table and field, added up batch by batch. It grows with the fields, not the rows.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use serde::Deserialize;

use super::reader::Reader;
use super::types;
use crate::error::{Diagnostic, Fault};
use crate::landing::Input;
use crate::pipeline::{ColumnType, Container, Pipeline, fold};
use crate::plan::stage::Decoded;

/// As many different values as `infer/values.sql` lists.
const FEW: usize = 16;

#[derive(Default)]
pub struct Feed {
    tables: BTreeMap<Source, Table>,
    /// Each different CSV header or Parquet schema, with a file that has it.
    headers: BTreeMap<Vec<String>, String>,
    /// The first fault of each file that has one, as far as it was noticed.
    pub faults: Vec<Diagnostic>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Source {
    pub database: Option<String>,
    pub schema: Option<String>,
    pub table: Option<String>,
}

#[derive(Default)]
pub struct Table {
    pub source: Source,
    pub rows: u64,
    pub fields: Vec<Field>,
    /// Each key that a message gave the table.
    pub keys: BTreeSet<Vec<String>>,
    by_name: BTreeMap<String, Field>,
    /// The types that schemas gave each field, by its folded name.
    declared: BTreeMap<String, Vec<ColumnType>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Field {
    pub name: String,
    place: i64,
    /// How many rows have it, and how many have a value in it.
    present: u64,
    pub filled: u64,
    /// Some value was inserted twice.
    pub repeats: bool,
    pub kinds: BTreeSet<Kind>,
    few: BTreeSet<String>,
    #[serde(skip)]
    pub declared: Vec<ColumnType>,
    /// A file that `run` would refuse if this were a column, since its header lacks the name or has it twice.
    pub unfit_file: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Integer,
    /// One that a float may not hold.
    LongInteger,
    Float,
    Decimal,
    Boolean,
    Date,
    Timestamp,
    Time,
    Uuid,
    Json,
    QuotedNumber,
    LocalDate,
    LocalNumber,
    Text,
}

/// A row of `infer/values.sql`.
#[derive(Deserialize)]
struct Values {
    source: Source,
    rows: u64,
    bad_row: Option<BadRow>,
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct BadRow {
    file: usize,
    problem: Fault,
}

/// A row of `infer/schemas.sql`.
#[derive(Deserialize)]
struct Schema {
    source: Source,
    keys: Option<Vec<Option<String>>>,
    types: Option<Vec<NamedType>>,
    connect: serde_json::Value,
}

#[derive(Deserialize)]
struct NamedType {
    name: String,
    r#type: String,
}

impl Feed {
    /// Adds `inputs`, or only the first `limit` rows of each layout.
    pub fn add(&mut self, reader: &Reader, pipeline: &Pipeline, inputs: &[&Input], limit: Option<u64>) -> Result<()> {
        let decoding = reader.decode(pipeline, inputs)?;
        let malformed =
            inputs.iter().enumerate().filter_map(|(index, it)| Some((index, it.malformed.first()?.clone())));
        let mut faults: BTreeMap<usize, Fault> = decoding.refused.into_iter().chain(malformed).collect();
        let given = context! { format => Serde(&pipeline.format) };

        for group in decoding.groups.iter().filter(|group| !group.files.is_empty()) {
            for values in reader.ask::<Values>(&reader.rows(group, limit)?, "infer/values.sql", given.clone())? {
                let table = self.tables.entry(values.source).or_default();
                table.rows += values.rows;
                for field in values.fields {
                    table.by_name.entry(field.name.clone()).or_default().add(field);
                }
                if let Some(BadRow { file, problem }) = values.bad_row {
                    faults.entry(file).or_insert(problem);
                }
            }
            if group.container != Container::Json {
                self.add_header(group, &inputs[group.files[0]].shown);
            } else if pipeline.format.producer {
                let schemas = reader.ask(&group.stages, "infer/schemas.sql", given.clone())?;
                schemas.into_iter().for_each(|schema| self.add_schema(schema));
            }
        }
        self.faults.extend(faults.into_iter().map(|(index, fault)| fault.in_file(&inputs[index].shown)));
        Ok(())
    }

    fn add_header(&mut self, group: &Decoded, file: &str) {
        let names = group.header.iter().map(|(name, _)| name.clone()).collect();
        self.headers.entry(names).or_insert_with(|| file.to_owned());
        let table = self.tables.entry(Source::default()).or_default();
        for (name, kind) in group.header.iter().filter(|_| group.container == Container::Parquet) {
            table.declare(name, types::of_parquet(kind));
        }
    }

    fn add_schema(&mut self, schema: Schema) {
        let table = self.tables.entry(schema.source).or_default();
        let key: Vec<String> = schema.keys.into_iter().flatten().flatten().collect();
        table.keys.extend((!key.is_empty()).then_some(key));
        for NamedType { name, r#type } in schema.types.unwrap_or_default() {
            table.declare(&name, types::of_sql(&r#type));
        }
        for (name, kind) in types::of_connect(&schema.connect) {
            table.declare(name, kind);
        }
    }

    /// The tables that have rows, each with its fields in the order of the files.
    pub fn into_tables(self) -> Vec<Table> {
        let finish = |(source, mut table): (Source, Table)| {
            table.source = source;
            table.list_fields();
            for field in &mut table.fields {
                field.declared = table.declared.get(&fold(&field.name)).cloned().unwrap_or_default();
                let unfit = self.headers.iter().find(|(names, _)| !field.is_once_in(names));
                field.unfit_file = unfit.map(|(_, file)| file.clone());
            }
            table
        };
        self.tables.into_iter().filter(|(_, table)| table.rows > 0).map(finish).collect()
    }
}

impl Source {
    /// The names that `source_table` may give it, the shortest first.
    fn names(&self) -> impl Iterator<Item = String> {
        let (database, schema) = (self.database.as_deref(), self.schema.as_deref());
        let qualifiers = [[None, None], [None, schema], [database, None], [database, schema]];
        let name = |[outer, inner]: [Option<&str>; 2]| {
            Some(Vec::from_iter([outer, inner, Some(self.table.as_deref()?)].into_iter().flatten()).join("."))
        };
        qualifiers.map(name).into_iter().flatten()
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.names().any(|own| fold(&own) == fold(name))
    }

    /// The shortest name that no other of `sources` has.
    pub fn name_among(&self, sources: &[Self]) -> Option<String> {
        let is_own = |name: &String| sources.iter().all(|other| other == self || !other.is_called(name));
        self.names().find(is_own).or_else(|| self.names().last())
    }
}

impl Table {
    fn declare(&mut self, name: &str, kind: ColumnType) {
        let kinds = self.declared.entry(fold(name)).or_default();
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }

    /// Spellings of one name are one field, as they are to `run`, unless some row must have had both.
    fn list_fields(&mut self) {
        let mut spellings: BTreeMap<String, Vec<Field>> = BTreeMap::new();
        for field in std::mem::take(&mut self.by_name).into_values().filter(|field| !field.name.trim().is_empty()) {
            spellings.entry(fold(&field.name)).or_default().push(field);
        }
        for mut alike in spellings.into_values() {
            if alike.iter().map(|field| field.present).sum::<u64>() <= self.rows {
                // The last one added gives the name, so that is the commonest.
                alike.sort_by_key(|field| field.present);
                let mut merged = Field::default();
                alike.drain(..).for_each(|field| merged.add(field));
                merged.name = merged.name.trim().to_owned();
                alike.push(merged);
            }
            self.fields.append(&mut alike);
        }
        self.fields.sort_by_key(|field| (field.place, u64::MAX - field.present));
    }

    /// An exact name wins.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let exact = self.fields.iter().find(|field| field.name == name);
        exact.or_else(|| self.fields.iter().find(|field| fold(&field.name) == fold(name)))
    }
}

impl Field {
    fn add(&mut self, other: Self) {
        self.name = other.name;
        self.place = self.place.min(other.place);
        self.present += other.present;
        self.filled += other.filled;
        self.repeats |= other.repeats;
        self.kinds.extend(other.kinds);
        self.few = std::mem::take(&mut self.few).into_iter().chain(other.few).take(FEW).collect();
    }

    /// Whether it has values, and all are of these kinds.
    pub fn has_only(&self, kinds: &[Kind]) -> bool {
        !self.kinds.is_empty() && self.kinds.iter().all(|kind| kinds.contains(kind))
    }

    /// Its different values, if they are few.
    pub fn values(&self) -> Option<impl Iterator<Item = &str> + Clone> {
        (self.few.len() < FEW).then(|| self.few.iter().map(String::as_str))
    }

    pub fn examples(&self) -> impl Iterator<Item = &str> {
        self.few.iter().map(String::as_str)
    }

    fn is_once_in(&self, header: &[String]) -> bool {
        let exact = header.iter().filter(|name| **name == self.name).count();
        exact == 1 || header.iter().filter(|name| fold(name) == fold(&self.name)).count() == 1
    }
}
