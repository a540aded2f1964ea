//! `filedge preview`: shows some rows of a file as a table.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::exit_2;
use super::flags::{ReadingFlags, existing_file};
use super::output::printable;
use crate::run::infer::Page;

const CELL_WIDTH: usize = 30;
const LINE_WIDTH: usize = 120;

/// Show some rows of a file as a table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  filedge preview orders.csv
  filedge preview events.ndjson.gz --start-row 5000 --rows 3")]
pub struct Args {
    /// The file to read
    file: PathBuf,

    /// How many rows to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    rows: u32,

    /// The first row to show, from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    start_row: u32,

    // Filedge 0.6.0 takes it with any format, and reads it only for `fixed_width`.
    #[arg(long, hide = true, value_parser = existing_file())]
    config: Option<PathBuf>,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let first = u64::from(args.start_row);
    let sample = args.reading.sample(&args.file).map_err(exit_2)?;
    let (page, fault) = sample.page(first - 1, args.rows.into()).map_err(exit_2)?;
    say!("{}", if page.rows.is_empty() { "(no rows)".to_owned() } else { table(&page, first) })?;
    fault.map_or(Ok(ExitCode::SUCCESS), |fault| Err(exit_2(fault)))
}

fn table(page: &Page, first: u64) -> String {
    let numbers = ["#".to_owned()].into_iter().chain((first..).take(page.rows.len()).map(|it| it.to_string()));
    let digits = (first + page.rows.len() as u64 - 1).to_string().len();
    let mut lines: Vec<String> = numbers.map(|number| format!("{number:>digits$}")).collect();
    let (mut rule, mut hidden) = ("-".repeat(digits), Vec::new());

    for (index, name) in page.names.iter().enumerate() {
        let values = page.rows.iter().map(|row| row.get(&index).map_or("", String::as_str));
        let cells: Vec<String> = [name.as_str()].into_iter().chain(values).map(cell).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        if rule.len() + " | ".len() + width > LINE_WIDTH {
            hidden.push(printable(name));
            continue;
        }
        rule += &format!("-+-{}", "-".repeat(width));
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &format!(" | {cell}{}", " ".repeat(width - cell.width()));
        }
    }
    lines.insert(1, rule);
    if !hidden.is_empty() {
        lines.push(format!("\n{} column(s) not shown: {}", hidden.len(), hidden.join(", ")));
    }
    lines.join("\n")
}

/// `text` on one line, cut to the width of a cell.
fn cell(text: &str) -> String {
    let start: String = text.chars().take(4 * CELL_WIDTH).collect();
    let shown = printable(&start).replace('\n', "\\n").replace('\t', "\\t");
    if shown.width() <= CELL_WIDTH {
        return shown;
    }
    let mut width = 0;
    let fitting = shown.chars().take_while(|letter| {
        width += letter.width().unwrap_or(0);
        width < CELL_WIDTH
    });
    fitting.chain(['…']).collect()
}
