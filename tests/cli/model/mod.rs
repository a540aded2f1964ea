//! Random feeds arrive late, damaged and in batches of any size. After every run the table must equal a model's.
//!
//! `FILEDGE_TEST_SEEDS=100..500` tries other seeds.

mod feed;
mod table;

use std::fmt::{self, Write};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::support::{Dest, Output, Site, destinations, for_each};
use feed::{File, Ordering, Setup, Shape};
use table::Table;

#[test]
fn rows_add_up_to_the_model() {
    for_each(trials(Shape::Rows), Trial::run);
}

#[test]
fn partial_images_key_changes_and_truncates_add_up_to_the_model() {
    for_each(trials(Shape::Messages), Trial::run);
}

fn seeds() -> Range<u64> {
    let range = std::env::var("FILEDGE_TEST_SEEDS").unwrap_or("48..64".into());
    let (start, end) = range.split_once("..").expect("FILEDGE_TEST_SEEDS is a range, such as 0..100");
    start.parse().unwrap()..end.parse().unwrap()
}

fn trials(shape: Shape) -> impl Iterator<Item = Trial> {
    let on = move |dest| seeds().map(move |seed| Trial { seed, dest, setup: Setup::new(shape, seed) });
    // The warehouses' emulators are slow.
    destinations().into_iter().flat_map(on).filter(|trial| !trial.dest.warehouse || trial.seed % 7 == 0)
}

struct Trial {
    seed: u64,
    dest: Dest,
    setup: Setup,
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {} on {}, {:?}", self.seed, self.dest, self.setup)
    }
}

impl Trial {
    fn run(&self) {
        let mut story = Story {
            site: Site::new(self.dest, &self.setup.pipeline()),
            setup: self.setup,
            rng: Rng::with_seed(self.seed),
            landed: Vec::new(),
            removed_any: false,
            told: String::new(),
        };
        if let Err(error) = story.play() {
            std::panic::resume_unwind(Box::new(format!("{}{error:#}", story.told)));
        }
    }
}

struct Story {
    site: Site,
    setup: Setup,
    rng: Rng,
    /// The sound files that have landed and were not skipped, in path order.
    landed: Vec<File>,
    removed_any: bool,
    /// All that has happened, for the report of a failure.
    told: String,
}

impl Story {
    fn play(&mut self) -> Result<()> {
        let mut coming = feed::files(self.setup, &mut self.rng);
        for _ in 0..self.rng.usize(..3) {
            let late = coming.remove(self.rng.usize(..coming.len()));
            coming.push(late);
        }
        while !coming.is_empty() {
            let mut arrivals: Vec<File> = coming.drain(..self.rng.usize(1..=coming.len().min(3))).collect();
            let damaged = (self.rng.u8(..4) == 0).then(|| arrivals.remove(self.rng.usize(..arrivals.len())));
            arrivals.into_iter().for_each(|file| self.land(file));
            if let Some(file) = damaged {
                self.fail_on(&file)?;
                self.land(file);
            }
            self.catch_up()?;
            if self.setup.ordering == Ordering::Sequence && self.rng.u8(..4) < 2 {
                self.told += "every file is removed\n";
                self.landed.iter().for_each(|file| drop(std::fs::remove_file(self.site.landed(&file.name))));
                self.removed_any = true;
            }
        }
        if !self.removed_any {
            for line in ["verify", "replay --yes"] {
                ensure!(self.filedge(line).code == Some(0), "{line} failed");
            }
            self.compare()?;
        }
        Ok(())
    }

    fn land(&mut self, file: File) {
        writeln!(self.told, "{} lands, as {}:\n{}", file.name, &file.hash()[..8], file.text.trim_end()).unwrap();
        self.site.land(&file.name, &file.text);
        self.landed.push(file);
        self.landed.sort_by_key(|file| file.name.clone());
    }

    /// Lands `file` with a bad last line. No file behind it may go in.
    fn fail_on(&mut self, file: &File) -> Result<()> {
        let damage = self.rng.choice([r#"{"id":"#, r#"{"op":"?","op_type":"?","id":1,"after":{"id":1}}"#]).unwrap();
        writeln!(self.told, "{} lands, ending in {damage}", file.name)?;
        self.site.land(&file.name, format!("{}{damage}\n", file.text));
        let behind = |story: &Self| story.committed().iter().filter(|other| other.name > file.name).count();
        let before = behind(self);
        for _ in 0..self.rng.usize(1..=3) {
            ensure!(self.filedge("run").code == Some(1), "a run beside a bad file must exit 1");
            ensure!(behind(self) == before, "a file behind the bad one went in");
            self.compare()?;
        }
        Ok(())
    }

    /// Runs until all is in, and skips each late file that is rightly refused.
    fn catch_up(&mut self) -> Result<()> {
        loop {
            let output = self.filedge("run");
            self.compare()?;
            if output.code == Some(0) {
                ensure!(self.committed().len() == self.landed.len(), "the run succeeded, but left a file out");
                return Ok(());
            }
            let refused = |file: &File| {
                output.stderr.contains(&file.name) && (self.may_be_refused(file) || self.may_have_lost_values(file))
            };
            let index = self.landed.iter().position(refused).context("the run had no reason to refuse")?;
            let name = self.landed.remove(index).name;
            ensure!(self.filedge(&format!("skip {name}")).code == Some(0), "skip failed");
        }
    }

    /// Whether `file` is late, and has a newer change to some key than a file behind it has.
    fn may_be_refused(&self, file: &File) -> bool {
        let behind = self.landed.iter().filter(|other| other.name > file.name);
        let loses_a_newer_change = behind.clone().flat_map(|other| &other.changes).any(|winner| {
            file.changes.iter().any(|change| change.shares_a_key_with(winner) && change.position > winner.position)
        });
        let is_late = !self.is_committed(file) && behind.clone().any(|other| self.is_committed(other));
        self.setup.ordering == Ordering::Path && is_late && loses_a_newer_change
    }

    /// Whether `file` has a key change whose old key has a later change that is in, from files that are gone.
    fn may_have_lost_values(&self, file: &File) -> bool {
        let applied: Vec<_> = self.committed().into_iter().flat_map(|other| &other.changes).collect();
        let is_overwritten = |change: &feed::Change| {
            let later = |old_id| applied.iter().any(|other| other.position > change.position && other.touches(old_id));
            change.old_id().is_some_and(later)
        };
        self.removed_any && !self.setup.history && !self.is_committed(file) && file.changes.iter().any(is_overwritten)
    }

    fn filedge(&mut self, line: &str) -> Output {
        let batch_bytes = self.rng.choice(["1", "1000", "100000000"]).unwrap();
        let mut command = self.site.command(&line.split(' ').collect::<Vec<_>>());
        let output = Output::of(command.env("FILEDGE_BATCH_BYTES", batch_bytes));
        writeln!(self.told, "filedge {line}, in batches of {batch_bytes} bytes\n{output}").unwrap();
        output
    }

    fn is_committed(&self, file: &File) -> bool {
        self.site.path("audit.db").exists() && self.site.states(&file.name).iter().any(|state| state == "COMMITTED")
    }

    fn committed(&self) -> Vec<&File> {
        self.landed.iter().filter(|file| self.is_committed(file)).collect()
    }

    /// The destination must hold what the files that the audit calls committed add up to.
    fn compare(&self) -> Result<()> {
        let model = Table::of(self.setup, &self.committed());
        let history = self.setup.history.then(|| ("h", model.history()));
        for (table, (columns, expected)) in [("t", model.rows(self.setup.soft_deletes))].into_iter().chain(history) {
            self.site.compare(table, &columns, expected)?;
        }
        Ok(())
    }
}
