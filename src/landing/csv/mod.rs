//! CSV files: finds the header, checks every row, and settles each option that DuckDB would otherwise guess.

mod commas;
mod head;
mod row;
mod rows;

use std::io::Write;
use std::path::Path;

use serde::Serialize;

use self::commas::Commas;
pub use self::head::Head;
use self::row::Row;
use super::Stop;
use super::window::{Window, count_line_ends};
use crate::error::Fault;
use crate::pipeline::Pipeline;

/// DuckDB gives a file smaller than this to one thread anyway.
const SPLIT_BYTES: u64 = 1 << 20;

/// All that `read_csv` needs, with `"` as both quote and escape. Every row has as many fields as `names`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CsvLayout {
    pub separator: char,
    /// `\n`, `\r\n` or `\r`, written with backslashes. Files that one `read_csv` takes must agree on it.
    pub line_end: &'static str,
    /// The `skip` option, for `header = false`: title lines and the header.
    pub skip: u64,
    /// The header's fields as written or, where there is no header, the names that their positions stand for.
    pub names: Vec<String>,
    /// False for a large file with line ends inside quotes, where a thread that starts midway must guess at the rows.
    pub parallel: bool,
    #[serde(skip)]
    pub commas: Commas,
}

impl CsvLayout {
    /// That of a file with a header of these names, and nothing unusual.
    pub fn plain(names: Vec<String>) -> Self {
        Self { separator: ',', line_end: "\\n", skip: 1, names, parallel: true, commas: Commas::default() }
    }
}

pub struct Found {
    pub head: Head,
    /// Of the file or, if it needs tidying, of what [`write_tidy`] makes of it.
    pub layout: CsvLayout,
    pub records: u64,
    pub longest_row: u64,
    pub needs_tidying: bool,
}

/// Checks the text at `path`, which landed under `name`.
pub fn survey(path: &Path, name: &str, pipeline: &Pipeline) -> Result<Found, Stop> {
    let mut top = Window::open(path)?;
    while !top.ended() && (count_line_ends(top.text()) < 2 || top.text().trim_ascii().is_empty()) {
        top.extend()?;
    }
    let mut head = Head::find(top.text(), name, pipeline)?;
    drop(top);

    let (mut records, mut longest, mut bytes) = (0, head.length, 0);
    let (mut is_spaced, mut commas) = (head.is_spaced, Commas::default());
    let mut shape = rows::visit(path, &head, |row, _| {
        is_spaced = is_spaced && row.is_spaced();
        commas.note(row, &head.separator);
        // Tidying may quote a field, and double the quotes in it.
        longest = longest.max(if row.is_odd { 3 * row.length() } else { row.length() });
        (records, bytes) = (records + 1, bytes + row.length() as u64);
        Ok(true)
    })?;
    head.is_spaced = is_spaced;
    shape.is_odd |= is_spaced;

    let mut names = head.names.clone();
    names.resize(shape.width.map_or(names.len(), |(width, _)| width), String::new());
    let layout = CsvLayout {
        separator: head.separator.chars().next().unwrap_or(','),
        line_end: match shape.line_end.as_deref() {
            Some(b"\r\n") if !shape.is_odd => "\\r\\n",
            Some(b"\r") if !shape.is_odd => "\\r",
            _ => "\\n",
        },
        skip: shape.head_lines,
        names,
        parallel: !shape.has_quoted_line_ends || bytes < SPLIT_BYTES,
        commas,
    };
    Ok(Found { head, layout, records, longest_row: longest as u64, needs_tidying: shape.is_odd && records > 0 })
}

/// Writes the rows of data as RFC 4180 has them, below as many lines as the head took. `""` stays distinct from nothing.
pub fn write_tidy(path: &Path, found: &Found, out: &mut dyn Write) -> Result<(), Stop> {
    out.write_all("-\n".repeat(found.layout.skip as usize).as_bytes())?;
    rows::visit(path, &found.head, |row, _| {
        if row.is_odd || found.head.is_spaced {
            let fields = values(row, &found.head).map(|(text, is_quoted)| {
                if is_quoted || text.contains('"') { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
            });
            out.write_all(fields.collect::<Vec<_>>().join(&found.head.separator).as_bytes())?;
        } else {
            out.write_all(row.text)?;
        }
        out.write_all(b"\n")?;
        Ok(true)
    })
    .map(drop)
}

/// Gives `faults`, which are sorted by record, their lines and their rows as JSON objects.
pub fn locate(path: &Path, head: &Head, null: Option<&str>, faults: Vec<&mut Fault>) -> Result<(), Stop> {
    let (mut faults, mut number) = (faults.into_iter().peekable(), 0);
    rows::visit(path, head, |row, line| {
        number += 1;
        while let Some(fault) = faults.next_if(|fault| fault.record <= Some(number)) {
            let values = values(row, head).map(|(text, is_quoted)| {
                Some(text).filter(|text| is_quoted || !(text.is_empty() || null == Some(text)))
            });
            let named = head.names.iter().cloned().zip(values.map(serde_json::Value::from));
            fault.line = Some(line);
            fault.raw = Some(serde_json::Value::from_iter(named.filter(|(name, _)| !name.is_empty())).to_string());
        }
        Ok(faults.peek().is_some())
    })
    .map(drop)
}

/// The text of each field, and whether it was quoted.
fn values<'a>(row: Row<'a>, head: &'a Head) -> impl Iterator<Item = (String, bool)> {
    row.fields().enumerate().map(|(index, field)| {
        let text = field.text();
        let unspaced = text.strip_prefix(' ').filter(|_| head.is_spaced && index > 0 && !field.is_quoted());
        (unspaced.unwrap_or(&text).to_owned(), field.is_quoted())
    })
}
