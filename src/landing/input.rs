//! One file, from the bytes that landed to bytes that DuckDB reads without a surprise.
//!
//! Up to three steps each make a scratch copy: decompressing, converting to UTF-8, and tidying. A plain file
//! needs none of them, and DuckDB reads it where it lies.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use super::decode::{self, Compression};
use super::{CsvLayout, JsonLayout, Stop, csv, foreign, json, order};
use crate::error::Fault;
use crate::pipeline::{Container, Format, Pipeline};

/// One file, hashed and surveyed.
pub struct Input {
    /// The path for messages.
    pub shown: String,
    /// For a CSV or Parquet file of DMS: the schema, if any, and the table that its folders name.
    pub table: Vec<String>,
    /// The file as it landed: an absolute path, or an object's URL.
    pub original: String,
    /// The absolute path of plain UTF-8 text or Parquet: the file itself, or a scratch copy that goes with this value.
    pub readable: PathBuf,
    /// What was done to make a copy ("decompresses it"), if one was made.
    pub decoding: Option<&'static str>,
    /// SHA-256 of the bytes as they landed, in lower-case hex.
    pub hash: String,
    /// The size of `readable`.
    pub bytes: u64,
    /// How many rows DuckDB reads from `readable`. With none, it must not be handed to DuckDB. Unknown for Parquet.
    pub records: Option<u64>,
    /// In a CSV file, no row has more bytes than this.
    pub longest_row: u64,
    /// `Err` if the file as a whole cannot be read: a cut archive, no header, an unclosed quote, a limit.
    pub layout: Result<Layout, Fault>,
    /// Malformed JSON lines, with their line and raw text. They are not in `readable`, and not among `records`.
    pub malformed: Vec<Fault>,
    /// The file ends in the middle of something, as one does that is still being written.
    pub(super) is_cut: bool,
    /// The bytes as they landed, on local disk.
    landed: PathBuf,
    /// The text before any tidying, whose lines are the file's real lines.
    text: PathBuf,
    /// What [`Self::locate`] needs to go over the text again.
    walk: Walk,
    scratch: Vec<TempPath>,
}

#[derive(Debug, Clone)]
pub enum Layout {
    Json(JsonLayout),
    Csv(CsvLayout),
    Parquet,
}

enum Walk {
    Json(Format),
    Csv {
        head: csv::Head,
        null: Option<String>,
    },
    /// Parquet has no lines: a record's place is its row.
    Rows,
}

impl Input {
    /// Reads one local file, outside any watched directory.
    pub fn open(path: &Path, pipeline: &Pipeline) -> Result<Self> {
        let shown = path.display().to_string();
        let read = || {
            anyhow::ensure!(path.metadata()?.is_file(), "it is not a regular file");
            let landed = std::path::absolute(path)?;
            Ok(Self::read("", shown.clone(), landed.display().to_string(), landed, pipeline)?)
        };
        read().with_context(|| format!("cannot read {shown}"))
    }

    /// `path` is below the watched directory.
    pub(super) fn read(
        path: &str,
        shown: String,
        original: String,
        landed: PathBuf,
        pipeline: &Pipeline,
    ) -> io::Result<Self> {
        let mut input = Self {
            shown,
            table: order::dms_table(path, pipeline),
            original,
            readable: landed.clone(),
            decoding: None,
            hash: String::new(),
            bytes: 0,
            records: Some(0),
            longest_row: 0,
            layout: Ok(Layout::Parquet),
            malformed: Vec::new(),
            is_cut: false,
            text: landed.clone(),
            landed,
            walk: Walk::Rows,
            scratch: Vec::new(),
        };
        // The hash has a core to itself. A caller that finds the file unchanged afterwards knows that both saw the same.
        let landed = File::open(&input.landed)?;
        let (layout, hash) = rayon::join(|| input.prepare(pipeline), || decode::hash(landed));
        input.hash = hash?;
        input.bytes = input.readable.metadata()?.len();
        input.is_cut |= matches!(layout, Err(Stop::Cut(_)));
        input.layout = match layout {
            Ok(layout) => Ok(layout),
            Err(Stop::Fault(fault) | Stop::Cut(fault)) => Err(*fault),
            Err(Stop::Io(error)) => return Err(error),
        };
        Ok(input)
    }

    fn prepare(&mut self, pipeline: &Pipeline) -> Result<Layout, Stop> {
        order::check_not_kafka_side_file(&self.original)?;
        let mut head = read_head(&self.readable)?;
        let original = self.original.clone();
        let (compression, name) = Compression::split(&original);
        if let Some(compression) = compression.filter(|_| !head.is_empty()) {
            foreign::check_archive(&head, compression)?;
            self.copy("decompresses it", |from, to| decode::decompress(from, compression, to))?;
            head = read_head(&self.readable)?;
        }

        let container = pipeline.format.container.unwrap_or_else(|| container_of(name, &head));
        if container != Container::Json && order::is_for_another_table(&self.table, pipeline) {
            // It has other columns, and stands as a file without rows.
            return Ok(Layout::Csv(CsvLayout::plain(Vec::new())));
        }
        if container == Container::Parquet {
            return self.survey_parquet(&head);
        }
        foreign::check_signature(&head, container)?;
        match decode::conversion(&head, pipeline.encoding) {
            Some(encoding) => {
                self.copy("converts it to plain UTF-8", |from, to| decode::transcode(from, encoding, to))?
            }
            None => foreign::check_narrow(&head)?,
        }
        self.text = self.readable.clone();
        if container == Container::Csv { self.survey_csv(pipeline) } else { self.survey_json(pipeline) }
    }

    fn survey_json(&mut self, pipeline: &Pipeline) -> Result<Layout, Stop> {
        let mut found = json::survey(&self.text, &pipeline.format)?;
        self.is_cut = found.is_cut;
        self.malformed = std::mem::take(&mut found.malformed);
        if found.needs_tidying {
            self.tidy("puts each record on a line", |from, to| json::write_lines(from, &pipeline.format, to))?;
            found = json::survey(&self.readable, &pipeline.format)?;
        }
        self.records = Some(found.records);
        self.walk = Walk::Json(pipeline.format.clone());
        Ok(Layout::Json(found.layout))
    }

    fn survey_csv(&mut self, pipeline: &Pipeline) -> Result<Layout, Stop> {
        let found = csv::survey(&self.text, &self.original, pipeline)?;
        if found.needs_tidying {
            self.tidy("tidies its rows", |from, to| csv::write_tidy(from, &found, to))?;
        }
        (self.records, self.longest_row) = (Some(found.records), found.longest_row);
        self.walk = Walk::Csv { head: found.head, null: pipeline.csv.null.clone() };
        Ok(Layout::Csv(found.layout))
    }

    fn survey_parquet(&mut self, head: &[u8]) -> Result<Layout, Stop> {
        if head.is_empty() {
            return Ok(Layout::Parquet);
        }
        foreign::check_signature(head, Container::Parquet)?;
        let (mut file, mut tail) = (File::open(&self.readable)?, [0; 4]);
        file.seek(SeekFrom::End(-4))?;
        file.read_exact(&mut tail)?;
        if tail != foreign::PARQUET_MAGIC {
            return Err(Stop::cut(Fault::new("the Parquet file is cut short", "have the file sent again")));
        }
        self.records = None;
        Ok(Layout::Parquet)
    }

    /// Replaces `readable` with a scratch file that `write` makes from it.
    fn copy(
        &mut self,
        what: &'static str,
        write: impl FnOnce(&Path, &mut NamedTempFile) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut copy = scratch_file()?;
        write(&self.readable, &mut copy)?;
        self.readable = copy.path().to_owned();
        self.keep(copy.into_temp_path(), self.decoding.unwrap_or(what));
        Ok(())
    }

    fn tidy(
        &mut self,
        what: &'static str,
        write: impl FnOnce(&Path, &mut dyn Write) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.copy(what, |from, to| {
            let mut to = BufWriter::with_capacity(128 << 10, to);
            write(from, &mut to)?;
            Ok(to.flush()?)
        })
    }

    /// Ties the life of a scratch file to this value.
    pub(super) fn keep(&mut self, copy: TempPath, decoding: &'static str) {
        self.scratch.push(copy);
        self.decoding = Some(decoding);
    }

    /// Gives each fault that has a `record` (the nth row that DuckDB reads, from 1) its `line` and, in a text
    /// file, its `raw` text: the JSON value, or a CSV row as an object keyed by the header.
    pub fn locate(&self, faults: &mut [Fault]) -> Result<()> {
        let mut wanted: Vec<&mut Fault> = faults.iter_mut().filter(|fault| fault.record.is_some()).collect();
        wanted.sort_by_key(|fault| fault.record);
        let located = match &self.walk {
            _ if wanted.is_empty() => Ok(()),
            Walk::Json(format) => json::locate(&self.text, format, wanted),
            Walk::Csv { head, null } => csv::locate(&self.text, head, null.as_deref(), wanted),
            Walk::Rows => {
                wanted.into_iter().for_each(|fault| fault.line = fault.record);
                Ok(())
            }
        };
        match located {
            Ok(()) => Ok(()),
            Err(Stop::Io(error)) => Err(error).with_context(|| format!("cannot read {}", self.shown)),
            Err(_) => anyhow::bail!("{} changed while it was read", self.shown),
        }
    }

    /// Whether the first `size` bytes that landed have this SHA-256: the file is that earlier one, grown.
    /// Filedge 0.6.0 recorded no size, so then any whole lines may have it.
    pub fn extends(&self, size: Option<u64>, hash: &str) -> Result<bool> {
        let found = File::open(&self.landed).and_then(|file| match size {
            Some(size) => Ok(decode::hash(file.take(size))? == hash),
            None => decode::has_leading_lines(file, hash),
        });
        found.with_context(|| format!("cannot read {}", self.shown))
    }
}

pub(super) fn scratch_file() -> io::Result<NamedTempFile> {
    NamedTempFile::with_prefix("filedge-")
}

fn read_head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(256);
    File::open(path)?.take(256).read_to_end(&mut head)?;
    Ok(head)
}

/// For a format that comes in several containers. Firehose gives its files no extension, so their bytes must tell.
fn container_of(name: &str, head: &[u8]) -> Container {
    match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "csv" | "tsv" => Container::Csv,
        "parquet" => Container::Parquet,
        "json" | "ndjson" | "jsonl" => Container::Json,
        _ => foreign::guess_container(head),
    }
}
