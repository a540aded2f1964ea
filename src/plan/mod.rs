//! From files to the rows that a destination must write, in SQL that the engine runs.
//!
//! Nothing here opens a destination: stored rows come through a callback. That lets `explain` work without
//! credentials, and keeps it honest, since `run`, `validate`, `verify` and `--dry-run` all make the very same plan.

mod batch;
mod contract;
mod findings;
mod memory;
mod merge;
mod order;
mod script;
pub mod stage;
mod summary;
mod table;
mod targets;
mod user_sql;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

pub use memory::{Memory, NewLog, Progress};
pub use script::{Script, Step, Transcript};
pub use targets::Targets;

use crate::destination::{Selection, Table, Write};
use crate::engine::{Engine, Templates};
use crate::error::{Diagnostic, Fault};
use crate::landing::Input;
use crate::pipeline::Pipeline;

/// A pipeline whose own SQL has been bound, ready to plan batches.
pub struct Planner {
    pub pipeline: Pipeline,
    pub templates: Arc<Templates>,
    pub engine: Arc<Engine>,
    /// For each of the pipeline's tables.
    pub targets: Vec<Targets>,
    /// Where set, it collects the SQL as it runs.
    pub transcript: Option<Mutex<Transcript>>,
    user_sql: Vec<user_sql::UserSql>,
}

/// Consecutive files, which make one plan.
pub struct Batch<'a> {
    /// In the order of their `sort_name`.
    pub files: Vec<BatchFile<'a>>,
    /// What the destination remembers of each table.
    pub memories: &'a [Memory],
    /// Undeclared fields that need not be reported again, as `table.field`.
    pub reported_fields: &'a [String],
    /// Every committed file is at hand, so [`Outcome::Tangled`] can be acted on.
    pub can_refold: bool,
    pub purpose: Purpose,
}

pub struct BatchFile<'a> {
    pub input: &'a Input,
    pub sort_name: &'a str,
    pub arrival: Arrival,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    InOrder,
    /// It sorts before a file that the destination has.
    Late,
    /// The destination has it, and it is being read again.
    Applied,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Load,
    /// List every bad row, and quarantine none.
    Validate,
    /// Plan in spite of bad rows, and name the files as they landed.
    Explain,
    /// As `Explain`, and take the route that has every stage.
    ExplainEveryStage,
    /// Leave every change, with its record, in the relation `events`.
    Trace,
}

/// Copies stored rows of a table into the engine, as `Destination::fetch` does, or gives `false` if there are none.
pub type Fetch<'a> = dyn FnMut(&Table, Selection, &str) -> Result<bool> + 'a;

pub enum Outcome {
    Ready(Plan),
    /// In the order of the files. Nothing can be written until they are left out.
    Bad(Vec<BadFile>),
    /// Key changes that carry values came out of order. Only a plan of all the files is sure to be right.
    Tangled,
    /// A late file would lose `key`, on which it has the higher sequence, to the applied file of that sort name.
    Misplaced {
        file: usize,
        key: String,
        winner: String,
    },
}

#[derive(Debug, Default)]
pub struct BadFile {
    pub file: usize,
    /// The fault is in the file as a whole, so no quarantine can take it.
    pub unreadable: bool,
    /// The first few, in the order of their lines.
    pub faults: Vec<Fault>,
    pub total: u64,
    /// Why the quarantine did not take them, where there is one.
    pub over_limit: Option<String>,
    /// The record at which the source's log started again, if that is the fault.
    pub restart: Option<u64>,
}

impl BadFile {
    /// Its faults as one message. `consequence` says what became of the file.
    pub fn describe(&self, path: &str, consequence: &str) -> String {
        let mut errors: Vec<_> = self.faults.iter().map(|fault| fault.in_file(path)).collect();
        let unlisted = self.total.saturating_sub(errors.len() as u64);
        if let Some(last) = errors.last_mut() {
            last.notes.extend(
                (unlisted > 0).then(|| format!("{unlisted} more rows are bad; `filedge validate` lists them all")),
            );
            last.notes.extend(self.over_limit.iter().cloned().chain([consequence.to_owned()]));
        }
        Vec::from_iter(errors.iter().map(Diagnostic::to_string)).join("\nerror: ")
    }
}

#[derive(Default)]
pub struct Plan {
    pub tables: Vec<TablePlan>,
    pub files: Vec<FileReport>,
    pub tally: Tally,
    pub warnings: Vec<Diagnostic>,
    /// The fields that no column takes, each after its table. `warnings` report them.
    pub undeclared: Vec<(String, String)>,
}

impl Plan {
    /// Adds the share of some tables.
    fn extend(&mut self, share: Self) {
        self.tables.extend(share.tables);
        self.tally += share.tally;
        self.warnings.extend(share.warnings);
        self.undeclared.extend(share.undeclared);
    }

    pub fn undeclared_names(&self) -> Vec<String> {
        self.undeclared.iter().map(|(_, field)| field.clone()).collect()
    }
}

pub struct TablePlan {
    /// The table's own rows come first.
    pub writes: Vec<Write>,
    /// What the destination must remember once it has them.
    pub memory: Memory,
    /// How many of the rows to write are soft deletes.
    pub soft_deletes: u64,
    /// How many changes are stale, and the keys of a few.
    pub stale: (u64, Vec<Vec<Option<String>>>),
}

#[derive(Debug, Clone, Default)]
pub struct FileReport {
    /// The changes to the pipeline's tables, before they are collapsed.
    pub rows: u64,
    pub quarantined: Vec<Fault>,
    /// It has changes without a position, which only the file's name can place.
    pub positionless: bool,
}

/// The changes that had no effect, or less than they might have had.
#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Tally {
    pub stale: u64,
    /// Keys that a later file won with a lower sequence.
    pub overtaken: u64,
    /// Tombstones, heartbeats, transaction markers and DDL.
    pub skipped_messages: u64,
    pub other_tables: u64,
    pub zero_dates: u64,
    /// Values that a partial image left out and that no change has supplied yet.
    pub unknown_values: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.stale += other.stale;
        self.overtaken += other.overtaken;
        self.skipped_messages += other.skipped_messages;
        self.other_tables += other.other_tables;
        self.zero_dates += other.zero_dates;
        self.unknown_values += other.unknown_values;
    }
}

impl Planner {
    /// Fails, at its YAML line, if any SQL in the pipeline file is wrong.
    pub fn new(pipeline: Pipeline, engine: Engine) -> Result<Self> {
        let templates = Templates::load(&pipeline)?;
        let user_sql = user_sql::bind(&pipeline, &templates, &engine)?;
        let targets = (0..pipeline.tables.len()).map(|index| Targets::of(&pipeline, index)).collect();
        Ok(Self { pipeline, templates: templates.into(), engine: engine.into(), targets, transcript: None, user_sql })
    }

    pub fn plan(&self, batch: &Batch, fetch: &mut Fetch) -> Result<Outcome> {
        batch::plan(self, batch, fetch)
    }

    /// Does `work` on each of `items`, side by side unless the SQL is being written down. A small table's
    /// statements are mostly planning, which has one core.
    fn side_by_side<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> Result<R> + Sync + Send,
    ) -> Result<Vec<R>> {
        if items.len() < 2 || self.transcript.is_some() {
            return items.into_iter().map(work).collect();
        }
        // The first error in order, not in time.
        items.into_par_iter().map(work).collect::<Vec<_>>().into_iter().collect()
    }

    /// For the audit, a hash of all that decides the SQL but the files: the tables' settings, and the templates in force.
    pub fn sql_hash(&self) -> String {
        let Pipeline { format, write_mode, tables, csv, .. } = &self.pipeline;
        let mut settings = serde_json::json!([format.name, write_mode, tables, csv]);
        drop_lines(&mut settings);
        let mut hasher = Sha256::new_with_prefix(settings.to_string());
        self.templates.sources().for_each(|source| hasher.update(source));
        hex::encode(hasher.finalize())
    }

    /// What a destination that has nothing remembers.
    pub fn blank_memories(&self) -> Vec<Memory> {
        self.pipeline.tables.iter().map(|table| Memory::blank(&self.pipeline, table)).collect()
    }
}

/// Where a setting stands in the pipeline file does not change what it does.
fn drop_lines(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Object(fields) => {
            fields.shift_remove("line");
            fields.values_mut().for_each(drop_lines);
        }
        serde_json::Value::Array(items) => items.iter_mut().for_each(drop_lines),
        _ => {}
    }
}
