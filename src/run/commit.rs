//! Commits a plan: first to the destination, then to the audit.
//!
//! The destination's transaction also stores the audit's [`Receipt`], so a crash between the two loses nothing:
//! the next run finds the receipt there.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use chrono::Utc;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::batch::Base;
use super::queue::Ranked;
use super::{Event, Mode, Round, quarantine, stop};
use crate::audit::{self, Audit, Loaded, Record, State, timestamp};
use crate::destination::{Clear, Commit, StateChange};
use crate::error::{Diagnostic, outlast_outage};
use crate::failpoint;
use crate::pipeline::WriteMode;
use crate::plan::{FileReport, Plan, Progress, Tally};

/// What the audit must record once the destination has a batch.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub files: Vec<Loaded>,
    /// Files that those of this batch grew from.
    pub replaced: Vec<String>,
    pub sql_hash: String,
}

impl Receipt {
    pub fn record(&self, audit: &mut Audit, ledger: &audit::Site) -> Result<()> {
        let replaced: Vec<_> = self.replaced.iter().map(String::as_str).collect();
        outlast_outage(|| {
            audit.set_state(&replaced, State::Superseded)?;
            audit.commit(&self.files, &self.sql_hash, ledger)
        })
    }

    /// Does to records already read what [`Self::record`] does to the audit.
    pub fn update(&self, records: &mut [Record]) {
        let committed: HashMap<_, _> = self.files.iter().map(|file| (&file.id, &file.sort_name)).collect();
        for record in records {
            if let Some(&sort_name) = committed.get(&record.id) {
                (record.state, record.loaded, record.sort_name) = (State::Committed, true, sort_name.clone());
            } else if self.replaced.contains(&record.id) {
                record.state = State::Superseded;
            }
        }
    }
}

impl Round<'_> {
    pub(super) fn commit(&mut self, files: &[Ranked], base: Base, mut plan: Plan) -> Result<()> {
        stop::check()?;
        let replays = self.mode == Mode::Replay;
        let reports = std::mem::take(&mut plan.files);
        let loading: Vec<_> = files.iter().zip(&reports).filter(|(file, _)| file.is_new() || replays).collect();
        (self.observer)(Event::Planned { bytes: loading.iter().map(|(file, _)| file.size()).sum() });
        let mut receipt = Receipt { sql_hash: self.site.planner.sql_hash(), ..Receipt::default() };
        for &(file, report) in &loading {
            let quarantined = self.set_aside(file, report, &mut plan.warnings)?;
            let sort_name = file.is_new().then(|| file.place.sort_name.clone());
            receipt.files.push(Loaded { id: file.id.clone(), rows: report.rows, quarantined, sort_name });
            receipt.replaced.extend(self.grown_from(file)?);
        }
        plan.warnings.extend(loading.last().and_then(|(file, _)| self.outranked_snapshot(file)));
        self.widen_clears(&mut plan, base, &receipt.replaced);
        if base == Base::Scratch && !replays {
            // The rest was counted when those files were loaded.
            plan.tally = Tally { unknown_values: plan.tally.unknown_values, ..Tally::default() };
        }
        if self.mode.writes() { self.apply(&mut plan, &receipt) } else { self.preview(&plan, files.len()) }?;

        for (file, report) in loading {
            let path = self.site.landing.shown(&file.path);
            (self.observer)(Event::Committed { path: &path, rows: report.rows, bytes: file.size() });
            self.summary.committed += 1;
            self.summary.rows_committed += report.rows;
            self.summary.quarantined_rows += report.quarantined.len() as u64;
        }
        (self.observer)(Event::BatchDone);
        self.summary.tally += plan.tally;
        plan.warnings.into_iter().for_each(|warning| self.warn(warning));
        files.iter().for_each(|file| drop(self.inventory.inputs.remove(&file.id)));
        self.queue.mark_applied(&receipt.files, &receipt.replaced);
        Ok(())
    }

    /// Writes the file's sidecar, before the rows that leave those out. Gives the number of bad rows and its path.
    fn set_aside(
        &self,
        file: &Ranked,
        report: &FileReport,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<(u64, String)>> {
        let pipeline = &self.site.planner.pipeline;
        let (Some(settings), [first, rest @ ..]) = (&pipeline.quarantine, &report.quarantined[..]) else {
            return Ok(None);
        };
        let input = &self.inventory.inputs[&file.id];
        let sidecar = quarantine::set_aside(settings, input, &report.quarantined, self.mode.writes())?;
        let rows =
            if rest.is_empty() { "this row is".to_owned() } else { format!("this row and {} more are", rest.len()) };
        warnings.push(first.in_file(&input.shown).note(format!("{rows} quarantined in {sidecar}")));
        Ok(Some((report.quarantined.len() as u64, sidecar)))
    }

    /// The committed file at the same path, if its bytes are the start of `file`.
    fn grown_from(&self, file: &Ranked) -> Result<Option<String>> {
        let moved_here = self.inventory.displaced.get(&file.path);
        let earlier = self.queue.predecessor(file).map(|earlier| &earlier.id).or(moved_here);
        let earlier = earlier.and_then(|id| self.inventory.records.get(id));
        let Some(earlier) = earlier.filter(|record| file.is_new() && record.loaded) else { return Ok(None) };
        Ok(self.inventory.inputs[&file.id].extends(earlier.size, earlier.content_hash())?.then(|| earlier.id.clone()))
    }

    fn outranked_snapshot(&self, file: &Ranked) -> Option<Diagnostic> {
        let last = self.queue.applied.last().filter(|last| last.place > file.place)?;
        (self.site.planner.pipeline.write_mode == WriteMode::Truncate).then(|| {
            Diagnostic::new(format!("this snapshot sorts before {}, which stays in the table", last.path))
                .at(self.site.landing.shown(&file.path))
                .hint("if it is the newer one, land it under a name that sorts last")
        })
    }

    /// Adds the stored rows that must go although the plan does not name them.
    fn widen_clears(&self, plan: &mut Plan, base: Base, replaced: &[String]) {
        let hash = |id: &String| self.inventory.content_hash(id).to_owned();
        let loaded = self.inventory.records.values().filter(|record| record.loaded).map(|record| &record.id);
        let ours =
            || BTreeSet::from_iter(loaded.clone().chain(self.queue.applied.iter().map(|file| &file.id)).map(hash));
        let replays = self.mode == Mode::Replay;
        for (table, standing) in plan.tables.iter_mut().zip(&self.standing.tables) {
            // Other pipelines may append to the same table, and their rows are not ours to remove.
            let shared = standing.memory.unranked || !self.standing.is_only_written_by(&self.ledger.id);
            let starts_over = replays || (standing.starts_over && standing.revision.is_some());
            for write in &mut table.writes {
                let keyed = !write.table.key.is_empty();
                match &mut write.clear {
                    Clear::Files(hashes) if shared || !replays => hashes.extend(replaced.iter().map(hash)),
                    clear if starts_over && (keyed || replays) => {
                        *clear = Clear::Everything;
                        table.memory.audits.clear();
                    }
                    clear if keyed && base == Base::Scratch => *clear = Clear::Files(Vec::from_iter(ours())),
                    _ => {}
                }
                table.memory.unranked |= shared && !keyed;
            }
        }
    }

    fn apply(&mut self, plan: &mut Plan, receipt: &Receipt) -> Result<()> {
        let batches = self.ledger.batches + 1;
        // A replay's files are committed already, and may be too many to list.
        let to_recover = if self.mode == Mode::Replay { &Receipt::default() } else { receipt };
        let mut last_batch = Some(serde_json::to_value(to_recover)?);
        let targets = &self.site.planner.targets;
        let mut states = Vec::new();
        for ((table, targets), standing) in plan.tables.iter_mut().zip(targets).zip(&self.standing.tables) {
            table.memory.audits.insert(self.ledger.id.clone(), Progress { batches, last_batch: last_batch.take() });
            let state = serde_json::to_string(&table.memory)?;
            states.push(StateChange { table: targets.rows.name.clone(), previous: standing.revision.clone(), state });
        }
        let commit = Commit {
            writes: plan.tables.iter().flat_map(|table| table.writes.clone()).collect(),
            states,
            revision: Uuid::new_v4().to_string(),
            files: receipt.files.iter().map(|file| file.id.clone()).collect(),
            ingested_at: timestamp(Utc::now()),
        };
        let counts = outlast_outage(|| self.site.destination.apply(&commit)).map_err(|error| {
            Diagnostic::new(format!("{error:#}")).note(
                "the destination is at a file boundary, no file lost an attempt, and the next run goes on from there",
            )
        })?;
        failpoint::reach("run.before_audit");

        let mut first_write = 0;
        for ((table, targets), standing) in plan.tables.iter().zip(targets).zip(&mut self.standing.tables) {
            standing.advance(&commit.revision, table.memory.clone(), targets);
            self.summary.count(counts.get(first_write).copied().unwrap_or_default(), table.soft_deletes);
            first_write += table.writes.len();
        }
        let mut ledger = audit::Site { batches, refusal: None, ..self.ledger.clone() };
        ledger.reported_fields.extend(plan.undeclared.iter().map(|(table, field)| format!("{table}.{field}")));
        receipt
            .record(&mut self.site.audit, &ledger)
            .context("the destination has the batch, and the next run will note that in the audit")?;
        self.ledger = ledger;
        Ok(())
    }
}
