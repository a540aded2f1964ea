//! `filedge redrop-quarantine`: turns a quarantine sidecar into a file that can be corrected and landed.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::exit_2;
use super::flags::{AuditFlags, existing_file, is_same_file};
use crate::error::Diagnostic;
use crate::pipeline::{Container, Pipeline};
use crate::run::redrop;

/// Write the rows of a quarantine sidecar as NDJSON, to correct and land again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge redrop-quarantine --sidecar quarantine/orders.3fa91c07b2de.quarantine.ndjson
  filedge redrop-quarantine --sidecar quarantine/orders.3fa91c07b2de.quarantine.ndjson --output fixed.ndjson")]
pub struct Args {
    /// The sidecar that a run wrote
    #[arg(long, value_name = "FILE", value_parser = existing_file())]
    sidecar: PathBuf,

    /// Where to write [default: beside the sidecar, ending in .redrop.ndjson]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    pipeline: AuditFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let named = [args.pipeline.config.is_some(), args.pipeline.pipeline.is_some()];
    if named == [true, true] {
        return Err(exit_2(anyhow!("pass either --config or --pipeline, not both")));
    }
    let pipeline = named.contains(&true).then(|| Pipeline::load(&args.pipeline.config()?)).transpose()?;
    let output = args.output.unwrap_or_else(|| {
        let name = args.sidecar.to_string_lossy();
        format!("{}.redrop.ndjson", name.trim_end_matches(".ndjson").trim_end_matches(".quarantine")).into()
    });
    if is_same_file(&output, &args.sidecar) {
        let refusal = Diagnostic::new("the output would overwrite the sidecar").at(output.display());
        return Err(refusal.hint("name another --output").into());
    }
    let rows = redrop(&args.sidecar, &output)?;
    say!("Wrote {rows} row(s) to {}", output.display())?;
    if let Some(format) = pipeline
        .map(|pipeline| pipeline.format)
        .filter(|format| format.container.is_some_and(|kind| kind != Container::Json))
    {
        tell!("warning: the pipeline reads `{}`, and this file is NDJSON; land the corrected rows as {0}", format.name);
    }
    Ok(ExitCode::SUCCESS)
}
