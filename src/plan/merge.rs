//! The longer route, for a batch that needs stored rows: they come back as changes, and are folded with the new ones.
//!
//! A destination therefore needs no logic of its own for late changes, truncates, partial images or history.

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use serde::Deserialize;

use super::memory::Truncate;
use super::script::Chain;
use super::table::TableBatch;
use super::{Fetch, Purpose};
use crate::destination::{Selection, Table};

#[derive(Default, Deserialize)]
struct Tangle {
    tangled: bool,
    moved: bool,
    open_moves: Vec<String>,
    partial: Vec<String>,
    carried: Vec<String>,
}

impl<'a> TableBatch<'a> {
    pub fn needs_stored_rows(&self) -> bool {
        let Some(cdc) = &self.table.cdc else { return false };
        cdc.soft_deletes
            || matches!(self.batch.purpose, Purpose::Trace | Purpose::ExplainEveryStage)
            || self.summary.any(|group| group.partial || group.op == "truncate")
            || self.snapshot_may_lift_stored_rows()
            || self.reaches_back(cdc.history_table.is_some() || !self.before.open_moves.is_empty())
    }

    fn snapshot_may_lift_stored_rows(&self) -> bool {
        self.before.followers.is_some() && self.summary.any(|group| group.snapshot)
    }

    /// Makes `known`: every change of the batch's keys, old and new, with partial images filled.
    /// Gives `None` if that needs all of the files.
    pub fn merge(&mut self, fetch: &mut Fetch) -> Result<Option<Chain<'a>>> {
        self.script.from("staged").step("ranked", "changes.sql")?.view("changes")?;
        let soft = self.table.cdc.as_ref().is_some_and(|cdc| cdc.soft_deletes);
        let wants = context! {
            every_key => self.targets.history.is_some() || (soft && self.table.filter.is_some()),
            deletes => soft || self.summary.any(|group| group.partial),
            snapshots => self.snapshot_may_lift_stored_rows(),
        };
        self.script
            .set(context! { top => Serde(&self.before.top), snapshots => Serde(self.memory.lifting_snapshots()) });
        self.script.from("changes").then("keys", "stored/wanted.sql", context! { wants })?.store("wanted")?;

        let mut tangle = self.recall(fetch)?;
        if tangle.tangled && self.batch.can_refold {
            return Ok(None);
        }
        while tangle.tangled && self.follow_moves()? {
            tangle = self.recall(fetch)?;
        }
        if tangle.tangled {
            self.refuse_lost_values(fetch, !tangle.open_moves.is_empty())?;
        }
        self.memory.open_moves.extend(std::mem::take(&mut tangle.open_moves));
        self.moved = tangle.moved;

        let truncates = &self.before.truncates;
        let truncated = self.summary.count("truncate") > 0 || !truncates.is_empty();
        let values = context! { truncated, truncates => Serde(truncates) };
        let mut known = self.script.from("changes").then("happened", "stored/events.sql", values)?;
        let everything =
            self.batch.purpose == Purpose::ExplainEveryStage && self.script.planner.pipeline.format.partial_images;
        let partial = self.table.columns.iter().filter(|column| tangle.partial.contains(&column.name) || everything);
        let partial: Vec<_> = partial.map(|column| column.name.clone()).collect();
        let folded = !partial.is_empty();
        if folded {
            let moves = self.moved.then(|| self.script.relation("moves"));
            known = known.then("fold", "fold.sql", context! { partial, carried => tangle.carried, moves })?;
        }
        if folded || truncated {
            known = known.store("resolved")?.step("numbered", "stored/numbered.sql")?;
        }
        known.view("known")?;
        self.script.set(context! { folded });
        Ok(Some(self.script.from("known")))
    }

    /// Fetches the wanted keys' rows, and stores them as changes.
    fn recall(&self, fetch: &mut Fetch) -> Result<Tangle> {
        let wanted = self.script.relation("wanted");
        // A truncate falls on every key.
        let keys = (self.summary.count("truncate") == 0).then_some((wanted.as_str(), self.targets.rows.key.as_slice()));
        let open_only = !self.reaches_back(true) && !self.snapshot_may_lift_stored_rows();
        let tables = [
            (Some(&self.targets.rows), "stored_rows", false),
            (self.targets.notes.as_ref(), "stored_notes", false),
            (self.targets.history.as_ref(), "stored_versions", open_only),
        ];
        for (table, into, open_only) in tables {
            if let Some(table) = table {
                self.script.fetch(fetch, table, Selection { keys, open_only }, into)?;
            }
        }
        self.script.from("stored_rows").step("recalled", "stored/recall.sql")?.store("stored")?;
        if !self.script.planner.pipeline.format.partial_images {
            return Ok(Tangle::default());
        }
        self.script.from("changes").step("paired", "stored/moves.sql")?.store("moves")?;
        self.script.row("stored/tangle.sql", context! { open_moves => Serde(&self.before.open_moves) })
    }

    /// With `unpaired`, an insert lacks its delete, which the destination may have under any key.
    fn refuse_lost_values(&mut self, fetch: &mut Fetch, unpaired: bool) -> Result<()> {
        let mut every_note = None;
        if let Some(notes) = self.targets.notes.as_ref().filter(|_| unpaired) {
            self.script.fetch(fetch, notes, Selection { keys: None, open_only: false }, "every_note")?;
            every_note = Some(self.script.relation("every_note"));
        }
        let (open_moves, spans) = (Serde(&self.before.open_moves), Serde(&self.memory.spans));
        self.script.execute("stored/lost.sql", context! { every_note, open_moves, spans })?;
        self.summarize()
    }

    /// All that a batch which needs no stored rows does need for a history table.
    pub fn fetch_open_versions(&self, fetch: &mut Fetch, history: &Table, changes: Chain) -> Result<()> {
        let wants = context! { every_key => true };
        changes.then("keys", "stored/wanted.sql", context! { wants })?.store("wanted")?;
        let wanted = self.script.relation("wanted");
        let selection = Selection { keys: Some((&wanted, &self.targets.rows.key)), open_only: true };
        self.script.fetch(fetch, history, selection, "stored_versions")
    }

    /// Whether that found more keys.
    fn follow_moves(&self) -> Result<bool> {
        let insert = self.script.stage("", "stored/follow.sql", context! {})?;
        Ok(self.script.planner.engine.db()?.execute(&insert.sql, [])? > 0)
    }

    pub fn remember_truncates(&mut self) -> Result<()> {
        if self.summary.count("truncate") == 0 {
            return Ok(());
        }
        let truncates = &mut self.memory.truncates;
        truncates.extend(self.script.rows::<Truncate>("stored/truncates.sql", context! {})?);
        truncates.sort_by(|a, b| a.rank.cmp(&b.rank));
        truncates.dedup_by(|a, b| a.rank == b.rank);
        if self.targets.history.is_none() {
            truncates.drain(..truncates.len().saturating_sub(1));
        }
        Ok(())
    }
}
