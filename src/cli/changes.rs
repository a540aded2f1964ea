//! `filedge changes`: prints messages as rows, or writes them in another format.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use super::flags::{ResourceFlags, existing_file, is_same_file};
use super::{exit_2, output};
use crate::error::Diagnostic;
use crate::pipeline::{Format, Pipeline};
use crate::run::changes::{self, Request, Target};

/// Show change messages as insert, update_before, update_after and delete rows, or write them in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge changes landing/*.ndjson --format debezium
  filedge changes binlog.json.gz --format maxwell --to canal --output canal.ndjson
  filedge changes landing/* --config pipeline.yaml --output changes.parquet")]
pub struct Args {
    /// The files, in the order of the log
    #[arg(required = true, value_name = "FILE", value_parser = existing_file())]
    files: Vec<PathBuf>,

    /// What the files hold [default: the pipeline's format]
    #[arg(long, required_unless_present = "config")]
    #[arg(value_parser = PossibleValuesParser::new(Format::built_in().iter().map(|format| &*format.name)))]
    format: Option<String>,

    /// Take the columns and their types from this pipeline file
    #[arg(long, value_name = "FILE", value_parser = existing_file())]
    config: Option<PathBuf>,

    /// What to write [default: table, or what the extension of --output names]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Target>,

    /// Write to this file, which appears only once it is whole [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let format = args.format.as_deref().and_then(Format::named);
    let pipeline = match (&args.config, format) {
        (Some(config), format) => {
            let pipeline = Pipeline::load(config)?;
            Pipeline { format: format.unwrap_or_else(|| pipeline.format.clone()), ..pipeline }
        }
        (None, format) => Pipeline::for_reading(format.context("pass --format or --config")?),
    };
    let named = args.output.as_deref().and_then(Path::extension).and_then(|extension| match extension.to_str()? {
        "json" | "jsonl" => Some(Target::Ndjson),
        name => Target::from_str(name, true).ok(),
    });
    let request = Request {
        pipeline: &pipeline,
        files: &args.files,
        target: args.to.or(named).unwrap_or(Target::Table),
        resources: args.resources.impose(),
        on_terminal: args.output.is_none() && io::stdout().is_terminal(),
    };

    match &args.output {
        Some(path) => {
            refuse_an_input(path, args.files.iter().chain(&args.config)).map_err(exit_2)?;
            write_whole(path, |out| changes::write(&request, out))?;
        }
        None if request.on_terminal && request.target == Target::Parquet => {
            return Err(exit_2(Diagnostic::new("Parquet is not text").hint("pass --output FILE, or redirect stdout")));
        }
        None => changes::write(&request, &mut output::stream())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn refuse_an_input<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    if let Some(input) = inputs.find(|input| is_same_file(output, input)) {
        bail!(Diagnostic::new("--output would overwrite an input").at(input.display()).hint("name another file"));
    }
    Ok(())
}

/// Writes beside `path` and then renames, so that a failure leaves what was there. A device or a pipe is written as it is.
fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let failure = || format!("cannot write {}", path.display());
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return write(&mut BufWriter::new(File::create(path).with_context(failure)?));
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).with_context(failure)?;
    // The name is one that `filedge run` passes over, in case the folder is watched.
    let draft = tempfile::Builder::new()
        .prefix(".filedge-")
        .suffix(".tmp")
        .permissions(existing.map_or_else(|| Permissions::from_mode(0o666), |found| found.permissions()))
        .tempfile_in(target.parent().unwrap_or(&target))
        .with_context(failure)?;
    write(&mut BufWriter::with_capacity(1 << 16, draft.as_file()))?;
    draft.as_file().sync_all().with_context(failure)?;
    draft.persist(&target).with_context(failure)?;
    Ok(())
}
