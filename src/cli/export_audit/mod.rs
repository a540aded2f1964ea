//! `filedge export-audit`: the audit as one page that needs no server and no network.
//!
//! The files travel as JSON, and the page's script draws only those in view, so a large audit stays quick.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use chrono::Utc;
use indicatif::HumanCount;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde_json::json;

use super::flags::{AuditFlags, is_same_file};
use crate::audit::{Audit, Entry, Filter, Site, State};
use crate::engine::ident;

/// The failures whose errors stand in full at the top. The table has them all.
const FAILURES_SHOWN: usize = 10;

/// Write the audit as one self-contained HTML page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge export-audit --output audit.html
  filedge export-audit --pipeline orders --title Orders --dest-table shop.orders")]
pub struct Args {
    /// The page to write; with --pipeline, the registry names it
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The page's heading
    #[arg(long)]
    title: Option<String>,

    /// The table for the query that the page gives with each file
    #[arg(long, value_name = "TABLE")]
    dest_table: Option<String>,

    #[command(flatten)]
    audit: AuditFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let output = match (args.audit.registered()?, &args.output) {
        (Some(entry), None) => entry.audit_export,
        (None, Some(output)) => output.clone(),
        (Some(_), Some(_)) => bail!("pass either --pipeline or --output, not both"),
        (None, None) => bail!("pass --output FILE or --pipeline ID"),
    };
    let mut audit = Audit::open_read_only(&args.audit.audit_url()?)?;
    if let Some(audit_file) = audit.local_file() {
        ensure!(
            !is_same_file(&audit_file, &output),
            "--output names the audit itself; choose a name such as audit.html"
        );
    }
    let mut files = audit.entries(Filter::All)?;
    files.reverse();
    files.sort_by_cached_key(|file| (file.state != State::Failed, Reverse(file.updated_at.clone())));

    let page = render(&files, &audit.site()?, &args)?;
    let written = output.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&output, page));
    written.with_context(|| format!("cannot write {}", output.display()))?;
    say!("Exported {} file records to {}", files.len(), output.display())?;
    Ok(ExitCode::SUCCESS)
}

fn render(files: &[Entry], site: &Site, args: &Args) -> Result<String> {
    let count = |states: &[State]| files.iter().filter(|file| states.contains(&file.state)).count();
    let committed = || files.iter().filter(|file| file.state == State::Committed);
    let failures = files.iter().take(count(&[State::Failed]).min(FAILURES_SHOWN));
    let failures =
        failures.map(|file| json!({"path": file.path(), "attempts": file.attempt_count, "error": file.error_message}));
    let table = args.dest_table.as_ref().map(|table| table.splitn(2, '.').map(ident).collect::<Vec<_>>().join("."));
    let context = json!({
        "title": args.title.as_deref().unwrap_or("Audit"),
        "destination": args.dest_table.as_ref().unwrap_or(&site.destination),
        "generated_at": Utc::now().format("%Y-%m-%d %H:%M UTC").to_string(),
        "refusal": site.refusal,
        "committed": committed().count(),
        "waiting": count(&[State::Pending, State::Processing]),
        "failed": count(&[State::Failed]),
        "rows": committed().filter_map(|file| file.row_count).sum::<u64>(),
        "quarantined": committed().filter_map(|file| file.quarantined_row_count).sum::<u64>(),
        "failures": failures.collect::<Vec<_>>(),
        "table": table,
        "files": files_as_json(files)?,
        "style": include_str!("page.css"),
        "script": include_str!("page.js"),
    });
    let mut jinja = Environment::new();
    jinja.add_filter("grouped", |number: u64| HumanCount(number).to_string());
    // The name's ending turns escaping on.
    Ok(jinja.render_named_str("page.html", include_str!("page.html"), Value::from(Serde(context)))?)
}

/// Each file as an array, in the order in which `page.js` names the fields.
fn files_as_json(files: &[Entry]) -> Result<String> {
    let fields = files.iter().map(|file| {
        (
            file.path(),
            file.state,
            file.row_count,
            file.quarantined_row_count,
            file.attempt_count,
            &file.updated_at,
            &file.content_hash,
            &file.error_message,
            &file.source_dir,
            &file.quarantine_path,
        )
    });
    // With no `<` in it, no name can end the `<script>` that holds it.
    Ok(serde_json::to_string(&fields.collect::<Vec<_>>())?.replace('<', "\\u003c"))
}
