//! SQLite: rows go in key order through prepared statements, on one thread while the engine makes more on another.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use duckdb::arrow::array::Array;
use duckdb::types::{ToSqlOutput, Value as EngineValue, ValueRef as EngineRef};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, Statement};

use super::arrow::{Batch, Cells, Values};
use super::sql::{Load, Reading, Sql};
use super::{Driver, File};
use crate::destination::{Access, Counts};
use crate::engine::Engine;
use crate::error::Outage;

/// How long to wait for another program's lock before calling it an outage.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Sqlite {
    file: File,
    engine: Arc<Engine>,
    connection: Option<Connection>,
}

impl Sqlite {
    pub fn new(file: File, engine: Arc<Engine>) -> Self {
        Self { file, engine, connection: None }
    }

    fn connect(&self) -> Result<Connection> {
        // Even a reader may have to roll back what a killed writer left.
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, self.file.access == Access::Write);
        let db = Connection::open_with_flags(&self.file.path, flags)?;
        db.busy_timeout(PATIENCE)?;
        // Foreign keys are off in a stock SQLite, though not in this build of it.
        db.execute_batch("PRAGMA cache_size = -32768; PRAGMA foreign_keys = OFF")?;
        db.pragma_update(None, "query_only", self.file.access == Access::Read)?;
        Ok(db)
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Connection, &Engine) -> Result<T>) -> Result<T> {
        let db = match self.connection.take() {
            Some(db) => db,
            None => self.connect().map_err(|error| self.file.cannot_open(self.explain(error)))?,
        };
        work(self.connection.insert(db), &self.engine).map_err(|error| self.explain(error))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let Some(failure) = error.downcast_ref::<rusqlite::Error>() else { return error };
        // Its source only repeats it.
        let plain = anyhow::Error::msg(failure.to_string());
        match failure.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => plain.context(Outage(self.file.name.clone())),
            Some(ErrorCode::DiskFull) => plain.context(self.file.full_disk()),
            _ => plain,
        }
    }
}

impl Driver for Sqlite {
    fn exists(&self) -> bool {
        self.connection.is_some() || self.file.exists()
    }

    fn execute(&mut self, sql: &str) -> Result<u64> {
        self.with(|db, _| Ok(db.execute_batch(sql).map(|()| db.changes())?))
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        self.with(|db, _| {
            let cells = |row: &rusqlite::Row| (0..row.as_ref().column_count()).map(|column| row.get(column)).collect();
            Ok(db.prepare(sql)?.query_map([], cells)?.collect::<Result<_, _>>()?)
        })
    }

    fn write(&mut self, sql: Sql, load: &Load) -> Result<Counts> {
        let insert = sql.with("insert", load)?;
        let changes =
            if load.only_inserts { None } else { Some((sql.with("delete", load)?, sql.with("update", load)?)) };
        self.with(|db, engine| {
            // A reader that keeps the cache from spilling would be waited for at every row. The commit waits once.
            db.busy_timeout(Duration::ZERO)?;
            let counts = std::thread::scope(|scope| {
                let (sender, receiver) = mpsc::sync_channel(4);
                let (writing, written) = mpsc::channel::<()>();
                let journal = format!("{}-journal", db.path().unwrap_or_default());
                let flusher = scope.spawn(move || flush_journal_until(&journal, &written));
                let db = &mut *db;
                let writer = scope.spawn(move || {
                    let _writing = writing;
                    write_rows(db, &insert, changes, receiver)
                });
                for batch in engine.batches(&sql.with("rows", load)?)? {
                    if sender.send(batch?).is_err() {
                        break;
                    }
                }
                drop(sender);
                let counts = writer.join().unwrap_or_else(|panic| resume_unwind(panic))?;
                flusher.join().unwrap_or_else(|panic| resume_unwind(panic)).context("cannot write the journal")?;
                anyhow::Ok(counts)
            })?;
            db.busy_timeout(PATIENCE)?;
            Ok(counts)
        })
    }

    fn read(&mut self, sql: Sql, reading: &Reading) -> Result<()> {
        self.with(|db, engine| {
            engine.execute(&sql.with("text_table", reading)?)?;
            // Appending on the engine's own connection would end its stream of keys.
            let second = engine.db()?.try_clone()?;
            let mut text = second.appender("_filedge_text")?;
            let snapshot = db.transaction()?;
            let mut select = snapshot.prepare(&sql.with("select", reading)?)?;
            if reading.input.is_none() {
                append_rows(&mut select, &mut text)?;
            } else {
                for batch in engine.batches(&sql.with("rows", reading)?)? {
                    let batch = batch?;
                    let keys = Cells::of(&batch)?;
                    for row in 0..batch.len() {
                        append_rows(bind(&mut select, &keys, row)?, &mut text)?;
                    }
                }
            }
            text.flush()?;
            engine.execute(&sql.with("from_text", reading)?)
        })
    }

    fn disconnect(&mut self) {
        self.connection = None;
    }
}

/// SQLite waits for its journal to reach the disk before it overwrites a page. This sends it on its way early.
fn flush_journal_until(journal: &str, done: &mpsc::Receiver<()>) -> io::Result<()> {
    while done.recv_timeout(Duration::from_millis(10)) == Err(mpsc::RecvTimeoutError::Timeout) {
        // There is none in WAL mode, nor before the first change.
        fs::File::open(journal).map_or(Ok(()), |journal| journal.sync_data())?;
    }
    Ok(())
}

/// Updates first and inserts only if that finds no row, which also gives exact counts.
fn write_rows(
    db: &mut Connection,
    insert: &str,
    changes: Option<(String, String)>,
    batches: mpsc::Receiver<Batch>,
) -> Result<Counts> {
    let mut insert = db.prepare(insert)?;
    let mut changes = match changes {
        Some((delete, update)) => Some((db.prepare(&delete)?, db.prepare(&update)?)),
        None => None,
    };
    let mut counts = Counts::default();
    for batch in batches {
        let columns = Cells::of(&batch)?;
        let is_delete =
            |row| matches!(columns.last(), Some(Cells { values: Values::Boolean(is), .. }) if is.value(row));
        for row in 0..batch.len() {
            if let Some((delete, update)) = &mut changes {
                if is_delete(row) {
                    counts.deleted += bind(delete, &columns, row)?.raw_execute()? as u64;
                    continue;
                }
                if bind(update, &columns, row)?.raw_execute()? > 0 {
                    counts.updated += 1;
                    continue;
                }
            }
            counts.inserted += bind(&mut insert, &columns, row)?.raw_execute()? as u64;
        }
    }
    Ok(counts)
}

/// Gives `?1` the row's first column, and so on for as many as the statement has.
fn bind<'s, 'c>(statement: &'s mut Statement<'c>, columns: &[Cells], row: usize) -> Result<&'s mut Statement<'c>> {
    for (number, cells) in (1..=statement.parameter_count()).zip(columns) {
        let value = match cells.values {
            _ if cells.is_null(row) => ValueRef::Null,
            Values::Text(values) => ValueRef::Text(values.value(row).as_bytes()),
            Values::Int64(values) | Values::Timestamp(values) => ValueRef::Integer(values[row]),
            Values::Int32(values) | Values::Date(values) => ValueRef::Integer(values[row].into()),
            Values::Boolean(values) => ValueRef::Integer(values.value(row).into()),
            // SQLite would store NULL.
            Values::Float(values) if values[row].is_nan() => ValueRef::Text(b"NaN"),
            Values::Float(values) => ValueRef::Real(values[row]),
            Values::Bytes(values) => ValueRef::Blob(values.value(row)),
        };
        statement.raw_bind_parameter(number, value)?;
    }
    Ok(statement)
}

/// Any column may hold any kind of value, so all go to the engine as text, and it checks them.
fn append_rows(select: &mut Statement, text: &mut duckdb::Appender) -> Result<()> {
    let width = select.column_count();
    let mut rows = select.raw_query();
    while let Some(row) = rows.next()? {
        let cell = |column| match row.get_ref_unwrap(column) {
            ValueRef::Null => ToSqlOutput::Borrowed(EngineRef::Null),
            ValueRef::Integer(number) => ToSqlOutput::Borrowed(EngineRef::BigInt(number)),
            ValueRef::Real(number) => ToSqlOutput::Borrowed(EngineRef::Double(number)),
            ValueRef::Text(bytes) if str::from_utf8(bytes).is_ok() => ToSqlOutput::Borrowed(EngineRef::Text(bytes)),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => ToSqlOutput::Owned(EngineValue::Text(hex::encode(bytes))),
        };
        text.append_row(duckdb::appender_params_from_iter((0..width).map(cell)))?;
    }
    Ok(())
}
