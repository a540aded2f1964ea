//! What the audit holds, as its callers see it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    Pending,
    Processing,
    Committed,
    Failed,
    /// Given up by `filedge skip`.
    Skipped,
    /// Other bytes took its path before it was committed, or it was committed and has since grown.
    Superseded,
}

impl State {
    /// As the `state` column has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "PENDING",
            Self::Processing => "PROCESSING",
            Self::Committed => "COMMITTED",
            Self::Failed => "FAILED",
            Self::Skipped => "SKIPPED",
            Self::Superseded => "SUPERSEDED",
        }
    }
}

/// What a run needs to know of a file.
#[derive(Debug, Clone)]
pub struct Record {
    /// The `content_hash` column: the SHA-256 of the bytes or, for a repeat, of the path and that.
    pub id: String,
    pub state: State,
    pub attempts: u32,
    /// Below the watched directory. For a file that 0.6.0 recorded, its `filename`.
    pub path: String,
    /// Its rank as text, fixed when it was committed. `None` if 0.6.0 recorded it.
    pub sort_name: Option<String>,
    /// The SHA-256 of the bytes, where that is not `id`.
    pub repeats: Option<String>,
    pub size: Option<u64>,
    /// The destination has taken it: it is committed, or was until it grew.
    pub loaded: bool,
    /// Set by a failure that saw the log restart at this record of the file.
    pub restart_row: Option<u64>,
    /// Set by `requeue --new-log`.
    pub new_log: bool,
    pub error: Option<String>,
}

impl Record {
    /// The SHA-256 of its bytes.
    pub fn content_hash(&self) -> &str {
        self.repeats.as_deref().unwrap_or(&self.id)
    }
}

/// What a path held when it was last read, so that it need not be read again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    pub fingerprint: i64,
    pub modified_ns: i64,
    /// The [`Record::id`] of its bytes.
    pub id: String,
}

/// What a look at the directory found.
#[derive(Debug, Default)]
pub struct Findings {
    /// New files, with their manifests' text. One whose id is on record only takes the new state, path and sort name.
    pub files: Vec<(Record, Option<String>)>,
    pub sightings: Vec<(String, Sighting)>,
    /// Paths whose sightings are of no more use.
    pub forgotten: Vec<String>,
}

/// A file that the destination has taken.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loaded {
    pub id: String,
    pub rows: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quarantined: Option<(u64, String)>,
    /// The rank that it was applied at. `None` keeps the one on record.
    pub sort_name: Option<String>,
}

/// What the audit knows of its pipeline as a whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    /// A UUID, by which a destination knows this audit. Empty until the first run.
    pub id: String,
    /// The database and tables that the committed files are in.
    pub destination: String,
    /// How many batches have been committed.
    pub batches: u64,
    /// The undeclared fields that have been reported, as `table.field`.
    pub reported_fields: Vec<String>,
    /// Why the last run stopped, if that was not a failed file. For `status`.
    pub refusal: Option<String>,
    /// The flags of the last run, without secrets, so that `status` can print a whole command.
    pub dir: String,
    pub config: String,
    pub retry_cap: u32,
    /// Whether files wait behind a failed one.
    pub failures_block: bool,
}

impl Site {
    /// `retry_cap`, or its default where only 0.6.0 has run, which kept no note of it.
    pub fn attempts_allowed(&self) -> u32 {
        if self.config.is_empty() { 3 } else { self.retry_cap }
    }
}

/// All that is on record of a file, for people. The fields are the columns of `etl_file_audit`.
#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    pub filename: String,
    pub source_dir: Option<String>,
    pub content_hash: String,
    pub state: State,
    pub attempt_count: u32,
    pub error_message: Option<String>,
    pub run_id: Option<String>,
    pub row_count: Option<u64>,
    pub quarantined_row_count: Option<u64>,
    pub quarantine_path: Option<String>,
    pub claimed_at: Option<String>,
    pub created_at: String,
    pub updated_at: String,
    pub source_type: Option<String>,
    pub source_name: Option<String>,
    pub producer: Option<String>,
    pub external_run_id: Option<String>,
    pub manifest_version: Option<String>,
    pub manifest_started_at: Option<String>,
    pub manifest_finished_at: Option<String>,
    /// In SQLite, 0.6.0 stored whatever the manifest had here.
    pub manifest_record_count: Option<serde_json::Value>,
    pub source_range: Option<String>,
    pub relative_path: Option<String>,
    pub sort_name: Option<String>,
    pub size_bytes: Option<u64>,
    pub restart_row: Option<u64>,
    pub sql_hash: Option<String>,
}

impl Entry {
    /// Below the watched directory.
    pub fn path(&self) -> &str {
        self.relative_path.as_deref().unwrap_or(&self.filename)
    }
}

/// Which entries to read.
#[derive(Debug, Clone, Copy)]
pub enum Filter<'a> {
    All,
    /// Pending, processing or failed.
    Unfinished,
    /// With this `content_hash`, or this base name.
    Named(&'a str),
}

/// The files in one state, summed up.
#[derive(Debug, Clone, Deserialize)]
pub struct Total {
    pub state: State,
    pub files: u64,
    pub quarantined_rows: u64,
    pub last_updated_at: String,
}
