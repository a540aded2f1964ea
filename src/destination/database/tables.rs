//! Creates tables, takes over those that others made, and alters them.

use std::rc::Rc;

use anyhow::{Context, Result};
use minijinja::context;
use minijinja::value::Serde;

use super::Database;
use super::layout::Layout;
use super::sql::{Field, Target};
use super::types::{Dialect, Fit};
use crate::destination::columns::{is_bookkeeping, stored_columns};
use crate::destination::{Access, Column, Table};
use crate::error::Diagnostic;
use crate::pipeline::{ColumnType, TableName};

impl Database {
    /// `None` if there is no such table.
    pub(super) fn layout(&mut self, table: &TableName) -> Result<Option<Rc<Layout>>> {
        let identity = self.dialect.identity(table);
        if !self.layouts.contains_key(&identity) && self.driver.exists() {
            let rows = self.query("catalog", context! { table => Serde(self.dialect.place(table)) })?;
            self.layouts
                .extend(Layout::read(self.dialect, rows).into_iter().map(|(table, layout)| (table, Rc::new(layout))));
        }
        Ok(self.layouts.get(&identity).cloned())
    }

    pub(super) fn make_ready(&mut self, tables: &[Table]) -> Result<()> {
        let (mut statements, mut unkeyed) = (Vec::new(), Vec::new());
        for table in tables {
            match self.layout(&table.name)? {
                None => statements.push(self.sql().create(table, !self.driver.exists())?),
                Some(layout) => {
                    for column in table.columns.iter().filter(|c| is_bookkeeping(&c.dest) && layout.fit(c).is_none()) {
                        statements.push(self.change("add_column", table, column, None)?);
                    }
                    if !table.key.is_empty() && layout.key(table).is_empty() {
                        unkeyed.push(table);
                    }
                }
            }
        }
        for (state, _) in self.dialect.by_state_table(tables.iter().map(|table| (&table.name, ()))) {
            if self.layout(&state)?.is_none() {
                statements.push(self.sql().create_state(&state)?);
            }
        }
        if statements.is_empty() && unkeyed.is_empty() {
            return Ok(());
        }
        let failure = format!("cannot set up the tables in {}", self.name);
        self.begin(Access::Write, &[])?;
        self.run_all(&statements).context(failure)?;
        unkeyed.into_iter().try_for_each(|table| self.give_key(table))?;
        self.commit()
    }

    fn run_all(&mut self, statements: &[String]) -> Result<()> {
        self.layouts.clear();
        statements.iter().try_for_each(|statement| self.driver.execute(statement).map(drop))
    }

    fn give_key(&mut self, table: &Table) -> Result<()> {
        let given = context! { table => Serde(Target::new(self.dialect, table, None)) };
        if self.dialect == Dialect::Sqlite {
            self.execute("keys_to_utc", given.clone())?;
        }
        let repeated = self.query("repeated_keys", given.clone())?;
        if repeated.is_empty() {
            return self.execute("give_key", given).map(drop);
        }
        let names = table.key.iter().map(|column| column.dest.as_str()).collect::<Vec<_>>().join(", ");
        let mut error = Diagnostic::new(format!("`{}` has several rows for one key ({names})", table.name));
        for row in repeated {
            let row: Vec<_> = row.iter().map(|cell| cell.as_deref().unwrap_or("NULL")).collect();
            if let [rows, key @ ..] = &row[..] {
                error = error.note(format!("({}) has {rows} rows", key.join(", ")));
            }
        }
        error = error.at(&self.name).hint("check that `cdc.keys` is the whole key");
        Err(match self.layout(&table.name)?.is_some_and(|layout| layout.find("_id").is_some()) {
            true => error.hint(format!(
                "to keep the row of each key that was written last, run: {}",
                self.render("keep_last", given)?
            )),
            false => error.hint("delete all but the newest row of each key, and run again"),
        }
        .into())
    }

    fn change(&self, step: &str, table: &Table, column: &Column, from: Option<ColumnType>) -> Result<String> {
        let (table, column) = (self.dialect.place(&table.name), Field::new(self.dialect, column, None));
        self.render(step, context! { table => Serde(table), column => Serde(column), old => Serde(from) })
    }

    pub(super) fn alter(&mut self, table: &Table, execute: bool) -> Result<Vec<String>> {
        let Some(layout) = self.layout(&table.name)? else { return Ok(Vec::new()) };
        let (mut statements, mut additions) = (Vec::new(), Vec::new());
        for column in &stored_columns(table) {
            match layout.fit(column) {
                None if !is_bookkeeping(&column.dest) => {
                    additions.push(self.change("add_column", table, column, None)?)
                }
                Some(Fit::Narrow) => statements.push(self.change("widen", table, column, Some(ColumnType::Integer))?),
                Some(Fit::Widens(from)) => statements.push(self.change("widen", table, column, Some(from))?),
                _ => {}
            }
        }
        // DuckDB changes no type while the table has an index.
        if self.dialect == Dialect::Duckdb && !statements.is_empty() {
            for index in self.query("indexes", context! { table => Serde(self.dialect.place(&table.name)) })? {
                if let [Some(remove), Some(restore)] = &index[..] {
                    statements.insert(0, remove.clone());
                    additions.push(restore.clone());
                }
            }
        }
        statements.append(&mut additions);
        if execute && !statements.is_empty() {
            self.begin(Access::Write, &[&table.name])?;
            self.run_all(&statements).with_context(|| format!("cannot alter `{}`, which is as it was", table.name))?;
            self.commit()?;
        }
        Ok(statements)
    }
}
