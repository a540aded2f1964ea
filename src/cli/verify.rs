//! `filedge verify`: proves the destination right, or shows where it is not.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::flags::{ResourceFlags, SiteFlags};
use super::log::show_problems;
use super::output::printable;
use crate::destination::Access;
use crate::pipeline::BOOKKEEPING_PREFIX;
use crate::run::{Mode, Round, Site, TableComparison};

const DIFFERENCES: [&str; 3] = ["missing", "extra", "differing"];
/// How many rows of each kind the text shows.
const SHOWN_ROWS: usize = 20;

/// Compare the destination, value by value, with what the committed files add up to
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge verify --dir landing --config pipeline.yaml
  filedge verify --dir landing --config pipeline.yaml --json --memory-limit 1GB")]
pub struct Args {
    #[command(flatten)]
    site: SiteFlags,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut site = Site::open(&args.site.resolve()?, Access::Read, &args.resources.impose())?;
    let comparison = Round::begin(&mut site, Mode::Inspect, &show_problems)?.verify()?;
    let total = |kind| comparison.tables.iter().map(|table| table.count(kind)).sum::<u64>();
    let equal = DIFFERENCES.into_iter().all(|kind| total(kind) == 0);
    if args.json {
        let tables: Vec<_> = comparison.tables.iter().map(as_json).collect();
        let (missing, extra, differing) = (total("missing"), total("extra"), total("differing"));
        let report = json!({
            "equal": equal, "files": comparison.files, "files_left_out": comparison.left_out,
            "missing": missing, "extra": extra, "differing": differing, "tables": tables,
        });
        say!("{report}")?;
    } else {
        comparison.tables.iter().try_for_each(|table| say!("{}", printable(&as_text(table, comparison.files))))?;
        if comparison.left_out > 0 {
            tell!("note: {} files in the directory are not committed, and were left out", comparison.left_out);
        }
        if !equal {
            tell!("hint: `filedge replay --yes`, with the same flags, makes the destination equal to the files");
        }
    }
    Ok(if equal { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn as_text(table: &TableComparison, files: usize) -> String {
    let shown = |value: &Option<String>| {
        value.as_ref().map_or("NULL".to_owned(), |text| Value::from(&text[..text.floor_char_boundary(200)]).to_string())
    };
    let mut lines = Vec::new();
    for kind in DIFFERENCES {
        for row in table.rows(kind).iter().take(SHOWN_ROWS) {
            let key = table.identity.iter().zip(&row.key).filter(|(name, _)| !name.starts_with(BOOKKEEPING_PREFIX));
            lines.push(format!(
                "{kind}: {}",
                Vec::from_iter(key.map(|(name, value)| format!("{name} = {}", shown(value)))).join(", ")
            ));
            let columns = row.columns.iter();
            lines.extend(columns.map(|value| {
                format!(
                    "  {}: the files give {}, the table has {}",
                    value.column,
                    shown(&value.expected),
                    shown(&value.found)
                )
            }));
        }
        lines.extend(
            table.count(kind).checked_sub(SHOWN_ROWS as u64 + 1).map(|more| format!("{kind}: {} more rows", more + 1)),
        );
    }
    let (name, equal) = (&table.table, table.count("equal"));
    lines.push(match DIFFERENCES.map(|kind| table.count(kind)) {
        [0, 0, 0] => format!("`{name}` is equal to what its {files} files add up to: {equal} rows"),
        [missing, extra, differing] => format!("`{name}` is not what its {files} files add up to: {missing} missing, {extra} extra, {differing} differing, {equal} equal"),
    });
    lines.join("\n")
}

fn as_json(table: &TableComparison) -> Value {
    let rows = DIFFERENCES.into_iter().flat_map(|kind| {
        table.rows(kind).iter().map(move |row| {
            let key: Map<_, _> = table.identity.iter().cloned().zip(row.key.iter().map(|value| json!(value))).collect();
            json!({"kind": kind, "key": key, "columns": row.columns})
        })
    });
    let [missing, extra, differing] = DIFFERENCES.map(|kind| table.count(kind));
    json!({
        "table": table.table, "equal": table.count("equal"), "missing": missing, "extra": extra, "differing": differing,
        "rows": Vec::from_iter(rows),
    })
}
