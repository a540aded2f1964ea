//! PostgreSQL: rows go by binary `COPY`, straight into the table where none can match, and otherwise into a
//! temporary one that a `MERGE` applies.

mod binary;

use std::io::{BufWriter, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use minijinja::context;
use minijinja::value::{Serde, merge_maps};

use super::Driver;
use super::sql::{Field, Load, Reading, Sql};
use crate::destination::{Access, Counts};
use crate::engine::Engine;
use crate::postgres::Client;

pub struct Postgres {
    url: String,
    engine: Arc<Engine>,
    client: Option<Client>,
}

impl Postgres {
    pub fn new(url: String, engine: Arc<Engine>) -> Self {
        Self { url, engine, client: None }
    }

    fn connect(&mut self) -> Result<(&Client, &Engine)> {
        let client = self.client.take().map_or_else(|| Client::connect(&self.url), Ok)?;
        Ok((self.client.insert(client), &self.engine))
    }

    /// Sends the engine's rows, which start with `fields`.
    fn copy_in(&mut self, sql: Sql, given: minijinja::Value, fields: &[Field]) -> Result<u64> {
        let (client, engine) = self.connect()?;
        let kinds: Vec<_> = fields.iter().map(|field| field.column.kind).collect();
        let rows = engine.batches(&sql.render("rows", given.clone())?)?.map(|batch| binary::encode(&batch?, &kinds));
        let chunks = [Ok(binary::HEADER)].into_iter().chain(rows).chain([Ok(binary::TRAILER)]);
        client.copy_in(&sql.render("copy", given)?, chunks)
    }

    /// Sends them into a temporary table, ready to be joined to the stored one.
    fn stage(&mut self, sql: Sql, given: minijinja::Value, fields: &[Field]) -> Result<()> {
        self.execute(&sql.render("stage", given.clone())?)?;
        let rows = self.copy_in(sql, given.clone(), fields)?;
        self.execute(&sql.render("join", context! { rows, ..given })?).map(drop)
    }
}

impl Driver for Postgres {
    fn exists(&self) -> bool {
        true
    }

    fn execute(&mut self, sql: &str) -> Result<u64> {
        self.connect()?.0.batch_execute(sql)
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        let rows = self.connect()?.0.batch(sql)?;
        Ok(rows.iter().map(|row| (0..row.len()).map(|column| row.get(column).map(String::from)).collect()).collect())
    }

    fn write(&mut self, sql: Sql, load: &Load) -> Result<Counts> {
        if load.only_inserts {
            let inserted = self.copy_in(sql, Serde(load).into(), &load.table.fields)?;
            return Ok(Counts { inserted, ..Counts::default() });
        }
        self.stage(sql, Serde(load).into(), &load.table.fields)?;
        let cleared = load.clear.as_ref().map_or(Ok(0), |clear| self.execute(clear))?;
        let merged = self.execute(&sql.with("merge", load)?)?;
        let counted = self.query(&sql.with("inserted", load)?)?.concat().pop().flatten();
        let inserted = counted.unwrap_or_default().parse()?;
        let (updated, deleted) = (load.upserts.saturating_sub(inserted), merged.saturating_sub(load.upserts));
        Ok(Counts { inserted, updated, deleted: deleted + cleared })
    }

    fn read(&mut self, sql: Sql, reading: &Reading) -> Result<()> {
        self.execute(&sql.begin(Access::Read, &[])?)?;
        if reading.input.is_some() {
            self.stage(sql, Serde(reading).into(), &reading.keys)?;
        }
        let (client, engine) = self.connect()?;
        let file = tempfile::NamedTempFile::new_in(engine.scratch())?;
        let cannot_write = || format!("cannot write to {}; free some space, or set TMPDIR", engine.scratch().display());
        let (mut csv, mut longest) = (BufWriter::with_capacity(1 << 18, file.as_file()), 0);
        client.copy_out(&sql.with("select", reading)?, |row| {
            longest = row.len().max(longest);
            csv.write_all(row).with_context(cannot_write)
        })?;
        csv.flush().with_context(cannot_write)?;
        client.batch_execute("COMMIT")?;
        let csv = context! { csv => file.path().to_string_lossy().into_owned(), longest };
        engine.execute(&sql.render("from_text", merge_maps([Serde(reading).into(), csv]))?)
    }

    fn disconnect(&mut self) {
        self.client = None;
    }
}
