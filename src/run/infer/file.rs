//! `filedge inspect` and `filedge preview`: one file's columns, and its rows.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use minijinja::context;
use serde::Deserialize;

use super::column::{self, Guess};
use super::feed::Feed;
use super::reader::{Reader, any_format, container_of, plain_format};
use crate::engine::Resources;
use crate::error::{Diagnostic, Fault};
use crate::landing::Input;
use crate::pipeline::{Format, Pipeline};

/// A file, and how to read it.
pub struct Sample<'a> {
    pub path: &'a Path,
    /// Absent, the file tells.
    pub format: Option<Format>,
    pub encoding: &'static encoding_rs::Encoding,
}

pub struct Inspection {
    pub format: Format,
    /// The columns of each table in the file, beside its name if the messages give one.
    pub tables: Vec<(Option<String>, Vec<Guess>)>,
}

#[derive(Default)]
pub struct Page {
    /// The fields of these rows, in the order in which they first appear.
    pub names: Vec<String>,
    /// Each row's values, by index into `names`.
    pub rows: Vec<HashMap<usize, String>>,
}

impl Sample<'_> {
    /// The columns that the first `rows` rows suggest. A producer's messages give the columns of their rows.
    pub fn inspect(&self, rows: u64) -> Result<Inspection> {
        let (reader, mut pipeline, mut input) = self.open()?;
        if self.format.is_none() {
            pipeline.format = reader.recognise(&pipeline, &[&input])?;
            input = Input::open(self.path, &pipeline)?;
        }
        let mut feed = Feed::default();
        feed.add(&reader, &pipeline, &[&input], Some(rows))?;
        if let Some(fault) = feed.faults.pop() {
            bail!(fault);
        }
        let tables = feed.into_tables().into_iter();
        let tables = tables.map(|table| (table.source.table.clone(), column::guess_all(&table, &pipeline.format)));
        Ok(Inspection { tables: tables.collect(), format: pipeline.format })
    }

    /// Up to `rows` rows after the first `skip`, and the file's first malformed line. Without a format, a
    /// message is shown as it is.
    pub fn page(&self, skip: u64, rows: u64) -> Result<(Page, Option<Diagnostic>)> {
        #[derive(Deserialize)]
        struct Row {
            names: Vec<String>,
            texts: Vec<Option<String>>,
            problem: Option<Fault>,
        }

        let (reader, mut pipeline, input) = self.open()?;
        if self.format.is_none() {
            pipeline.format = plain_format(container_of(&input)?);
        }
        let decoding = reader.decode(&pipeline, &[&input])?;
        if let Some((_, fault)) = decoding.refused.first() {
            bail!(fault.in_file(&input.shown));
        }
        let stages = reader.rows(&decoding.groups[0], Some(skip + rows))?;
        let (mut page, mut indexes) = (Page::default(), HashMap::new());
        let mut fault = input.malformed.first().cloned();
        for row in reader.ask::<Row>(&stages, "infer/page.sql", context! { skip })? {
            fault = fault.or(row.problem);
            let (mut values, mut earlier) = (HashMap::new(), HashMap::new());
            for (name, text) in row.names.into_iter().zip(row.texts) {
                // A header may have a name twice.
                let nth = *earlier.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
                let index = *indexes.entry((name.clone(), nth)).or_insert_with(|| {
                    page.names.push(name);
                    page.names.len() - 1
                });
                values.extend(text.map(|text| (index, text)));
            }
            page.rows.push(values);
        }
        Ok((page, fault.map(|fault| fault.in_file(&input.shown))))
    }

    fn open(&self) -> Result<(Reader, Pipeline, Input)> {
        let format = self.format.clone().unwrap_or_else(any_format);
        let pipeline = Pipeline { encoding: self.encoding, ..Pipeline::for_reading(format) };
        let input = Input::open(self.path, &pipeline)?;
        Ok((Reader::open(&pipeline, &Resources::default())?, pipeline, input))
    }
}
