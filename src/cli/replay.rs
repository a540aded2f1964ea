//! `filedge replay`: works the tables out again from the committed files.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::flags::{ResourceFlags, SiteFlags};
use super::log::{LogFlags, show_problems};
use super::run::load;
use crate::destination::Access;
use crate::error::Diagnostic;
use crate::run::{Mode, Round, Site};

/// Apply the committed files again, to restore a table or to fill a new column
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge replay --dir landing --config pipeline.yaml
  filedge replay --dir landing --config pipeline.yaml --yes")]
pub struct Args {
    #[command(flatten)]
    site: SiteFlags,

    /// Do it. Without this, it only says what it would do
    #[arg(long)]
    yes: bool,

    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceFlags,

    #[command(flatten)]
    log: LogFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let access = if args.yes { Access::Write } else { Access::Read };
    let mut site = Site::open(&args.site.resolve()?, access, &args.resources.impose())?;
    if args.yes {
        return load(&mut site, Mode::Replay, args.json, &args.log);
    }
    let files = Round::begin(&mut site, Mode::Inspect, &show_problems)?.replayable()?;
    bail!(
        Diagnostic::new(format!(
            "replay would replace the rows of {} with what {files} committed files add up to",
            site.target
        ))
        .note("nothing was written")
        .hint("pass --yes to do it")
    )
}
