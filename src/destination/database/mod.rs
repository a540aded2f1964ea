//! SQLite, DuckDB and PostgreSQL: the destinations that take a batch in one transaction.
//!
//! What to check, create and commit is decided once, here. Each database adds only a [`Driver`], which runs
//! SQL and moves rows in bulk, and the templates in its folder under `sql/apply/`.

mod arrow;
mod commit;
mod duckdb;
mod layout;
mod postgres;
mod sql;
mod sqlite;
mod tables;
#[cfg(test)]
mod tests;
mod types;

use std::collections::HashMap;
use std::path::{Component, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;

use super::{Access, Commit, Counts, Destination, Difference, Selection, StateRow, Table};
use crate::engine::{Engine, Templates};
use crate::error::Diagnostic;
use crate::pipeline::{Connector, TableName};
pub use commit::explain;
use layout::Layout;
use sql::{Load, Reading, Sql};
use types::Dialect;

/// One database's connection, made when it is first needed.
trait Driver {
    /// False for a file that is not there yet, which connecting would create.
    fn exists(&self) -> bool;

    /// Runs any number of statements, and gives the number of rows that the last one changed.
    fn execute(&mut self, sql: &str) -> Result<u64>;

    /// The small result of a query whose columns are all text.
    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>>;

    /// Writes the engine's rows to a table, inside the open transaction.
    fn write(&mut self, sql: Sql, load: &Load) -> Result<Counts>;

    /// Makes the engine table `reading.into` of stored rows.
    fn read(&mut self, sql: Sql, reading: &Reading) -> Result<()>;

    /// Rolls back what is not committed, and lets go.
    fn disconnect(&mut self);
}

pub struct Database {
    driver: Box<dyn Driver>,
    dialect: Dialect,
    /// As [`describe`] gives it.
    name: String,
    engine: Arc<Engine>,
    templates: Arc<Templates>,
    /// The tables that this connection has found, by [`Dialect::identity`].
    layouts: HashMap<TableName, Rc<Layout>>,
}

pub fn describe(connector: &Connector) -> Result<String> {
    match connector {
        Connector::Postgres { url } => crate::postgres::describe(&url.resolve()?),
        _ => Ok(format!("{}:///{}", connector.name(), local_file(connector)?.unwrap_or_default().display())),
    }
}

pub fn local_file(connector: &Connector) -> Result<Option<PathBuf>> {
    let (path, example) = match connector {
        Connector::Sqlite { url } => (
            url.resolve()?.strip_prefix("sqlite:///").unwrap_or_default().into(),
            "url: sqlite:///relative.db` or `url: sqlite:////absolute.db",
        ),
        Connector::Duckdb { path } => (path.resolve()?, "path: shop.duckdb"),
        _ => return Ok(None),
    };
    if path.is_empty() || path == ":memory:" {
        let message = format!("the {} connector names no file", connector.name());
        return Err(Diagnostic::new(message).hint(format!("write `{example}`")).into());
    }
    Ok(Some(PathBuf::from(path).components().filter(|part| *part != Component::CurDir).collect()))
}

/// A database that is a file.
struct File {
    path: PathBuf,
    name: String,
    access: Access,
}

impl File {
    /// A file that cannot be looked at counts as there, so that opening it tells why.
    fn exists(&self) -> bool {
        self.path.try_exists().unwrap_or(true)
    }

    fn cannot_open(&self, error: anyhow::Error) -> anyhow::Error {
        match self.path.parent().filter(|folder| !folder.exists()) {
            Some(folder) => Diagnostic::new(format!("cannot create {}: its folder does not exist", self.name))
                .hint(format!("create {}, or correct the connector", folder.display()))
                .into(),
            None => error.context(format!("cannot open {}", self.name)),
        }
    }

    fn full_disk(&self) -> String {
        format!("the disk of {} is full", self.name)
    }
}

impl Database {
    pub fn new(connector: &Connector, access: Access, engine: Arc<Engine>, templates: Arc<Templates>) -> Result<Self> {
        let name = describe(connector)?;
        let file = || -> Result<File> {
            // Absolute, so that no name is taken for a URI or a service.
            let path = std::path::absolute(local_file(connector)?.unwrap_or_default())?;
            Ok(File { path, name: name.clone(), access })
        };
        let driver: Box<dyn Driver> = match connector {
            Connector::Postgres { url } => Box::new(postgres::Postgres::new(url.resolve()?, engine.clone())),
            Connector::Duckdb { .. } => Box::new(duckdb::Duckdb::new(file()?, engine.clone(), &templates)?),
            _ => Box::new(sqlite::Sqlite::new(file()?, engine.clone())),
        };
        Ok(Self { driver, dialect: Dialect::of(connector), name, engine, templates, layouts: HashMap::new() })
    }

    fn render(&self, name: &str, given: minijinja::Value) -> Result<String> {
        self.sql().render(name, given)
    }

    fn sql(&self) -> Sql<'_> {
        Sql { dialect: self.dialect, templates: &self.templates }
    }

    fn execute(&mut self, name: &str, given: minijinja::Value) -> Result<u64> {
        self.driver.execute(&self.render(name, given)?)
    }

    fn query(&mut self, name: &str, given: minijinja::Value) -> Result<Vec<Vec<Option<String>>>> {
        self.driver.query(&self.render(name, given)?)
    }

    /// Starts a transaction, once no other is writing to `tables`.
    fn begin(&mut self, access: Access, tables: &[&TableName]) -> Result<()> {
        self.driver.execute(&self.sql().begin(access, tables)?).map(drop)
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("commit", context! {}).map(drop)
    }

    /// After a failure nothing is known of the connection, so it goes, and any open transaction with it.
    fn or_release<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        work(self).inspect_err(|_| self.release())
    }

    fn any_row(&mut self, table: &TableName) -> Result<bool> {
        Ok(!self.query("any_row", context! { table => Serde(self.dialect.place(table)) })?.is_empty())
    }

    fn copy_rows(&mut self, table: &Table, selection: Selection, into: &str) -> Result<()> {
        let layout = self.layout(&table.name)?;
        let reading = Reading::new(self.dialect, table, layout.as_deref(), selection, into);
        if layout.is_none() {
            let empty = self.templates.render("stored/empty.sql", context! { into, table => Serde(table) })?;
            return self.engine.execute(&empty);
        }
        self.driver.read(Sql { dialect: self.dialect, templates: &self.templates }, &reading).map_err(|error| {
            match format!("{error:#}").split_once("filedge cannot read ") {
                Some((_, what)) => Diagnostic::new(format!("cannot read {what}"))
                    .at(format!("`{}` in {}", table.name, self.name))
                    .note("something other than filedge has changed the value")
                    .hint("correct it, or write the table again with `filedge replay`")
                    .into(),
                None => error,
            }
        })
    }
}

impl Destination for Database {
    fn compare(&mut self, table: &Table) -> Result<Option<Vec<Difference>>> {
        self.or_release(|this| Ok(this.layout(&table.name)?.map(|layout| layout.differences(table))))
    }

    fn prepare(&mut self, tables: &[Table]) -> Result<()> {
        self.or_release(|this| this.make_ready(tables))
    }

    fn migrate(&mut self, table: &Table, execute: bool) -> Result<Vec<String>> {
        self.or_release(|this| this.alter(table, execute))
    }

    fn states(&mut self, tables: &[&TableName]) -> Result<Vec<Option<StateRow>>> {
        self.or_release(|this| this.settled_states(tables))
    }

    fn has_rows(&mut self, table: &TableName) -> Result<bool> {
        self.or_release(|this| Ok(this.layout(table)?.is_some() && this.any_row(table)?))
    }

    fn fetch(&mut self, table: &Table, selection: Selection, into: &str) -> Result<()> {
        self.or_release(|this| this.copy_rows(table, selection, into))
    }

    fn apply(&mut self, commit: &Commit) -> Result<Vec<Counts>> {
        self.or_release(|this| this.apply_once(commit))
    }

    fn release(&mut self) {
        self.layouts.clear();
        self.driver.disconnect();
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.release();
    }
}
