//! Sets a plan beside the stored rows: what it would do to them (`run --dry-run`), or whether they equal it (`verify`).

use anyhow::{Result, ensure};
use minijinja::context;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};

use super::Round;
use crate::destination::{Clear, Selection, Table};
use crate::error::outlast_outage;
use crate::pipeline::BOOKKEEPING_PREFIX;
use crate::plan::{Plan, Purpose, Script};

const PREVIEWED_ROWS: usize = 5;
/// How many rows of each kind `verify` names. It counts them all.
const NAMED_ROWS: usize = 100;

type Cells = Vec<Option<String>>;

/// One kind of thing that a run would do to a table.
#[derive(Debug, Serialize, Deserialize)]
pub struct Effect {
    #[serde(default)]
    pub table: String,
    /// `inserted`, `updated`, `deleted` or `left stale`.
    pub kind: String,
    pub count: u64,
    #[serde(default)]
    pub columns: Vec<String>,
    pub rows: Vec<Cells>,
}

#[derive(Debug)]
pub struct Comparison {
    pub files: usize,
    /// Files in the directory that are not committed, and so were left out.
    pub left_out: usize,
    pub tables: Vec<TableComparison>,
}

#[derive(Debug)]
pub struct TableComparison {
    pub table: String,
    /// The names of the values that tell a row: its key, or all of its columns.
    pub identity: Vec<String>,
    verdicts: Vec<Verdict>,
}

#[derive(Debug, Deserialize)]
struct Verdict {
    /// `equal`, `missing`, `extra` or `differing`.
    kind: String,
    count: u64,
    rows: Vec<RowDifference>,
}

#[derive(Debug, Deserialize)]
pub struct RowDifference {
    pub key: Cells,
    pub columns: Vec<ValueDifference>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ValueDifference {
    pub column: String,
    pub expected: Option<String>,
    pub found: Option<String>,
}

impl TableComparison {
    pub fn count(&self, kind: &str) -> u64 {
        self.verdicts.iter().find(|verdict| verdict.kind == kind).map_or(0, |verdict| verdict.count)
    }

    pub fn rows(&self, kind: &str) -> &[RowDifference] {
        self.verdicts.iter().find(|verdict| verdict.kind == kind).map_or(&[], |verdict| &verdict.rows)
    }
}

impl Round<'_> {
    pub(super) fn preview(&mut self, plan: &Plan, files: usize) -> Result<()> {
        for (index, table) in plan.tables.iter().enumerate() {
            let Some(write) = table.writes.first() else { continue };
            let hashes = match &write.clear {
                Clear::Everything => None,
                Clear::Files(hashes) => Some(hashes.clone()),
                Clear::Nothing => Some(Vec::new()),
            };
            let script = Script::new(&self.site.planner, index);
            let wanted = script.relation("wanted");
            let keys = (!write.table.key.is_empty()).then_some((wanted.as_str(), write.table.key.as_slice()));
            if keys.is_some() {
                script.execute("report/plan_keys.sql", context! {})?;
            }
            // Appended files replace no rows unless one has grown, and the table may be large.
            let replaces = keys.is_some() || hashes.as_ref().is_none_or(|hashes| hashes.len() > files);
            self.copy_stored(index, &write.table, replaces.then_some(Selection { keys, open_only: false }))?;

            let script = Script::new(&self.site.planner, index);
            let declared = &self.site.planner.pipeline.tables[index].columns;
            for effect in script.rows::<Effect>("report/effect.sql", context! { hashes, samples => PREVIEWED_ROWS })? {
                *match effect.kind.as_str() {
                    "inserted" => &mut self.summary.inserted,
                    "updated" => &mut self.summary.updated,
                    _ => &mut self.summary.deleted,
                } += effect.count;
                let columns = declared.iter().map(|column| column.dest.clone()).collect();
                self.summary.effects.push(Effect { table: write.table.name.to_string(), columns, ..effect });
            }
            if let (count @ 1.., rows) = table.stale.clone() {
                let columns = write.table.key.iter().map(|column| column.dest.clone()).collect();
                let (table, kind) = (write.table.name.to_string(), "left stale".to_owned());
                self.summary.effects.push(Effect { table, kind, count, columns, rows });
            }
        }
        Ok(())
    }

    /// Works the tables out from the committed files, and compares them with the destination's.
    pub fn verify(&mut self) -> Result<Comparison> {
        let files = self.committed_files()?;
        let plan = self.plan_from_scratch(&files, Purpose::Load)?;
        let mut tables = Vec::new();
        for (index, table) in plan.tables.iter().enumerate() {
            for write in table.writes.iter().filter(|write| !write.table.name.name.starts_with(BOOKKEEPING_PREFIX)) {
                let table = &write.table;
                self.copy_stored(index, table, Some(Selection::default()))?;
                let values = context! { expected => &write.rows, table => Serde(table), samples => NAMED_ROWS };
                let verdicts = Script::new(&self.site.planner, index).rows("report/verify.sql", values)?;
                let identity = if table.key.is_empty() { &table.columns } else { &table.key };
                let identity = identity.iter().map(|column| column.dest.clone()).collect();
                tables.push(TableComparison { table: table.name.to_string(), identity, verdicts });
            }
        }

        let names: Vec<_> = self.site.planner.targets.iter().map(|targets| &targets.rows.name).collect();
        let states = outlast_outage(|| self.site.destination.states(&names))?;
        let unchanged = states
            .into_iter()
            .zip(&self.standing.tables)
            .all(|(now, then)| now.map(|row| row.revision) == then.revision);
        ensure!(unchanged, "a run wrote to the destination while it was being compared; verify again");
        let left_out = self
            .inventory
            .present
            .len()
            .saturating_sub(self.queue.applied.iter().filter(|file| file.listed.is_some()).count());
        Ok(Comparison { files: files.len(), left_out, tables })
    }

    /// Fills the relation `stored_rows` of a table of the pipeline. It stays empty without a selection.
    fn copy_stored(&mut self, index: usize, table: &Table, selection: Option<Selection>) -> Result<()> {
        let mut fetch = |table: &Table, selection_made: Selection, into: &str| {
            let available = selection.is_some() && self.standing.has(table);
            if available {
                outlast_outage(|| self.site.destination.fetch(table, selection_made, into))?
            };
            Ok(available)
        };
        Script::new(&self.site.planner, index).fetch(&mut fetch, table, selection.unwrap_or_default(), "stored_rows")
    }
}
