//! `filedge status`: the counts that 0.6.0 gives, then what blocks the pipeline and how to go on.
//!
//! It reads only the audit, so it knows of the files that a run has seen.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use indicatif::{DecimalBytes, HumanDuration};
use serde_json::{Value, json};

use super::flags::AuditFlags;
use super::output::{counted, printable, shell_word};
use super::registry::Registry;
use crate::audit::{Audit, Entry, Filter, Site, State, Total};

const RECENT_FAILURES: usize = 10;

/// Show how many files are in each state, what blocks the pipeline, and how to go on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge status
  filedge status --audit-db-url sqlite:///audit.db --json
  filedge status --all --workspace /srv/pipelines")]
pub struct Args {
    /// Show every pipeline of pipeline-registry.yaml
    #[arg(long)]
    all: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    audit: AuditFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.all {
        return every_pipeline(args);
    }
    let status = Status::read(&args.audit.audit_url()?, args.audit)?;
    if args.json { say!("{:#}", status.json()) } else { say!("{}", status.text()) }?;
    Ok(ExitCode::SUCCESS)
}

fn every_pipeline(Args { json, audit: flags, .. }: Args) -> Result<ExitCode> {
    let names_one = flags.pipeline.is_some() || flags.audit_db_url.is_some() || flags.config.is_some();
    ensure!(!names_one, "--all goes with none of --pipeline, --audit-db-url and --config");
    let (mut objects, mut blocks) = (Vec::new(), Vec::new());
    for entry in Registry::load(&flags.workspace)?.pipelines {
        let (id, flags) = (&entry.id, AuditFlags { pipeline: Some(entry.id.clone()), ..flags.clone() });
        let mut object = serde_json::Map::from_iter([("pipeline".to_owned(), json!(id))]);
        match entry.audit_url().and_then(|url| Status::read(&url, flags)) {
            Ok(status) => {
                object.extend(status.json().as_object().cloned().unwrap_or_default());
                let text = status.text();
                let lines = text.lines().filter(|line| !line.is_empty()).map(|line| format!("\n  {line}"));
                blocks.push(format!("{id}:{}", lines.collect::<String>()));
            }
            Err(error) => {
                object.insert("error".to_owned(), json!(format!("{error:#}")));
                blocks.push(printable(&format!("{id}: ERROR: {error:#}")));
            }
        }
        objects.push(object);
    }
    if json { say!("{:#}", json!(objects)) } else { say!("{}", blocks.join("\n\n")) }?;
    Ok(ExitCode::SUCCESS)
}

struct Status {
    flags: AuditFlags,
    site: Site,
    totals: Vec<Total>,
    /// In the order in which a run takes them.
    unfinished: Vec<Entry>,
    lock_holder: Option<String>,
}

impl Status {
    fn read(url: &str, flags: AuditFlags) -> Result<Self> {
        let mut audit = Audit::open_read_only(url)?;
        if !audit.exists() {
            tell!("note: no run has used {} yet", audit.name());
        }
        let mut unfinished = audit.entries(Filter::Unfinished)?;
        unfinished.sort_by_cached_key(|entry| entry.sort_name.as_deref().unwrap_or(entry.path()).to_owned());
        Ok(Self { flags, site: audit.site()?, totals: audit.totals()?, unfinished, lock_holder: audit.lock_holder()? })
    }

    fn text(&self) -> String {
        let label = |label: &str, value: &str| format!("{label:12}{}", value.replace('\n', &format!("\n{:12}", "")));
        let counts = self.counts().map(|(state, files)| label(&format!("{}:", state.name()), &files.to_string()));
        let mut lines: Vec<_> = counts.collect();
        if self.quarantined_rows() > 0 {
            lines.push(format!("QUARANTINED ROWS: {}", self.quarantined_rows()));
        }
        if self.first_failure().is_some() {
            lines.push("\nRecent failures:".to_owned());
            for file in self.recent_failures() {
                let error = file.error_message.as_deref().unwrap_or_default();
                lines.push(format!(
                    "  {}: {}",
                    file.path(),
                    error.replace("\nerror: ", "\n  and ").replace('\n', "\n  ")
                ));
            }
        }

        let steps = self.next_steps().into_iter().map(|(purpose, command)| format!("{purpose}:\n  {command}"));
        let outlook = [
            ("Running:", self.lock_holder.clone()),
            ("Stopped:", self.site.refusal.clone()),
            ("Blocked:", self.blocker().map(|file| self.describe_block(file))),
            ("Behind:", self.describe_backlog()),
            ("Last load:", self.last_commit().map(ago)),
            ("To go on:", Some(steps.collect::<Vec<_>>().join("\n")).filter(|steps| !steps.is_empty())),
        ];
        let outlook: Vec<_> = outlook.into_iter().filter_map(|(name, value)| Some(label(name, &value?))).collect();
        if !outlook.is_empty() {
            lines.push(format!("\n{}", outlook.join("\n")));
        }
        printable(&lines.join("\n"))
    }

    fn json(&self) -> Value {
        let failure = |file: &Entry| {
            json!({
                "filename": file.filename,
                "content_hash": file.content_hash,
                "error_message": file.error_message,
                "source_type": file.source_type,
                "source_name": file.source_name,
                "producer": file.producer,
                "external_run_id": file.external_run_id,
            })
        };
        let mut status: Value = self.counts().map(|(state, files)| (state.name(), files)).collect();
        status["recent_failures"] = self.recent_failures().into_iter().map(failure).collect();
        status["quarantined_rows"] = json!(self.quarantined_rows());
        status["running"] = json!(self.lock_holder);
        status["refusal"] = json!(self.site.refusal);
        status["blocked_by"] = json!(self.blocker().map(Entry::path));
        status["behind"] =
            json!({"files": self.unfinished.len(), "bytes": self.bytes_behind(), "since": self.behind_since()});
        status["last_committed_at"] = json!(self.last_commit());
        status["next_commands"] = self.next_steps().into_iter().map(|(_, command)| command).collect();
        status
    }

    /// 0.6.0's four states, and ours if any file is in them.
    fn counts(&self) -> impl Iterator<Item = (State, u64)> {
        let count = |state| (state, self.total(state).map_or(0, |total| total.files));
        let ours = [State::Skipped, State::Superseded].map(count).into_iter().filter(|&(_, files)| files > 0);
        [State::Pending, State::Processing, State::Committed, State::Failed].map(count).into_iter().chain(ours)
    }

    fn total(&self, state: State) -> Option<&Total> {
        self.totals.iter().find(|total| total.state == state)
    }

    fn quarantined_rows(&self) -> u64 {
        self.totals.iter().map(|total| total.quarantined_rows).sum()
    }

    fn last_commit(&self) -> Option<&str> {
        self.total(State::Committed).map(|total| total.last_updated_at.as_str())
    }

    fn recent_failures(&self) -> Vec<&Entry> {
        let mut failures: Vec<_> = self.unfinished.iter().filter(|file| file.state == State::Failed).collect();
        failures.sort_by(|a, b| b.updated_at.cmp(&a.updated_at));
        failures.truncate(RECENT_FAILURES);
        failures
    }

    fn first_failure(&self) -> Option<&Entry> {
        self.unfinished.iter().find(|file| file.state == State::Failed)
    }

    fn blocker(&self) -> Option<&Entry> {
        self.first_failure().filter(|_| self.site.failures_block)
    }

    fn describe_block(&self, file: &Entry) -> String {
        let attempts = format!("{} of {}", file.attempt_count, counted(self.site.attempts_allowed().into(), "attempt"));
        let waiting = self.unfinished.iter().skip_while(|other| other.content_hash != file.content_hash).count() - 1;
        format!("{} has failed {attempts}, with {} waiting behind it", file.path(), counted(waiting as u64, "file"))
    }

    fn bytes_behind(&self) -> u64 {
        self.unfinished.iter().filter_map(|file| file.size_bytes).sum()
    }

    fn behind_since(&self) -> Option<&str> {
        self.unfinished.iter().map(|file| file.created_at.as_str()).min()
    }

    fn describe_backlog(&self) -> Option<String> {
        let files = counted(self.unfinished.len() as u64, "file");
        let size =
            Some(self.bytes_behind()).filter(|&bytes| bytes > 0).map(|bytes| format!(" ({})", DecimalBytes(bytes)));
        Some(format!("{files}{}, the first seen {}", size.unwrap_or_default(), ago(self.behind_since()?)))
    }

    /// Each way on, as its purpose and its command.
    fn next_steps(&self) -> Vec<(&'static str, String)> {
        let Some(file) = self.first_failure() else {
            return match (&self.lock_holder, &self.site.refusal) {
                (None, Some(_)) => vec![("see to the cause above, then run", self.run_command())],
                (None, None) if !self.unfinished.is_empty() => vec![("run", self.run_command())],
                _ => Vec::new(),
            };
        };
        let on_file = |command: &str| {
            let path = if file.path().starts_with('-') { format!("./{}", file.path()) } else { file.path().to_owned() };
            let namesakes = self.unfinished.iter().filter(|other| other.filename == file.filename).count();
            let hash = if namesakes > 1 { format!(" --hash {:.12}", file.content_hash) } else { String::new() };
            format!("filedge {command} {}{hash}{}", shell_word(&path), self.flags.retyped())
        };
        let mut steps = Vec::new();
        if file.restart_row.is_some() {
            steps.push(("if the source's log did restart, say so, then run", on_file("requeue") + " --new-log"));
        } else {
            steps.push(("correct the file, then run", self.run_command()));
            if file.attempt_count >= self.site.attempts_allowed() {
                steps.push(("or, if you have corrected the pipeline, requeue the file first", on_file("requeue")));
            }
        }
        steps.push(("or give the file up", on_file("skip")));
        steps
    }

    fn run_command(&self) -> String {
        if self.flags.pipeline.is_some() {
            return format!("filedge run{}", self.flags.retyped());
        }
        let noted = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let dir = noted(&self.site.dir).or_else(|| self.unfinished.first()?.source_dir.clone());
        let config = self.flags.config.clone().or_else(|| noted(&self.site.config).map(Into::into));
        let flags = AuditFlags { config, ..self.flags.clone() };
        format!("filedge run --dir {}{}", shell_word(dir.as_deref().unwrap_or("DIR")), flags.retyped())
    }
}

/// `3 hours ago (2026-05-01 10:00:00 UTC)`
fn ago(time: &str) -> String {
    let Ok(time) = time.parse::<DateTime<Utc>>() else { return time.to_owned() };
    let age = (Utc::now() - time).to_std().unwrap_or_default();
    format!("{} ago ({})", HumanDuration(age), time.format("%Y-%m-%d %H:%M:%S UTC"))
}
