//! Gives the rows of data in a CSV file, each checked for its quoting and its number of fields.

use std::path::Path;

use super::head::Head;
use super::row::{BadQuote, Row};
use crate::error::Fault;
use crate::landing::Stop;
use crate::landing::window::{Window, count_line_ends, excerpt, line_length};
use crate::pipeline::fold;

/// What a pass over the rows has seen.
#[derive(Debug, Default)]
pub struct Shape {
    /// The lines before the first row of data.
    pub head_lines: u64,
    pub line_end: Option<Vec<u8>>,
    /// The number of fields in every row, and the line of the first.
    pub width: Option<(usize, u64)>,
    pub has_quoted_line_ends: bool,
    /// DuckDB would not find these same rows in the file as it is.
    pub is_odd: bool,
}

impl Shape {
    fn note(&mut self, row: Row) {
        let is_mixed =
            !row.line_end.is_empty() && self.line_end.get_or_insert_with(|| row.line_end.to_vec()) != row.line_end;
        self.is_odd |= row.is_odd || is_mixed;
    }
}

/// Calls `visit` with each row of data and its line, for as long as it returns true.
pub fn visit(path: &Path, head: &Head, mut visit: impl FnMut(Row, u64) -> Result<bool, Stop>) -> Result<Shape, Stop> {
    let mut window = Window::open(path)?;
    let mut shape = skip_head(&mut window, head)?;
    loop {
        let (text, line) = (window.text(), window.line);
        let row = match Row::parse(text, &head.separator) {
            Ok(Row { line_end: [], .. }) | Err(BadQuote::Unclosed(_)) if !window.ended() => {
                window.extend()?;
                continue;
            }
            Ok(_) if text.is_empty() => return Ok(shape),
            Ok(row) => row,
            Err(quote) => return Err(bad_quote(quote, text, line)),
        };
        let quoted_line_ends = if row.has_quotes { count_line_ends(row.text) } else { 0 };
        // DuckDB tells the line end by the first that it meets.
        shape.is_odd |= quoted_line_ends > 0 && shape.line_end.is_none();
        shape.has_quoted_line_ends |= quoted_line_ends > 0;
        shape.note(row);

        let is_lone_string = head.names.len() == 1 && row.width == 1 && row.has_quotes;
        if !is_lone_string && row.fields().all(|field| field.is_blank()) {
            // DuckDB passes over an empty line, unless that could be a row with one NULL.
            shape.is_odd |= !row.text.is_empty() || head.names.len() == 1;
        } else if repeats_header(row, line, head)? {
            shape.is_odd = true;
        } else {
            check_width(row, line, head, *shape.width.get_or_insert((row.width, line)))?;
            if !visit(row, line)? {
                return Ok(shape);
            }
        }
        window.advance(row.length(), quoted_line_ends + 1);
    }
}

fn skip_head(window: &mut Window, head: &Head) -> Result<Shape, Stop> {
    while window.text().len() < head.length && !window.ended() {
        window.extend()?;
    }
    let mut text = &window.text()[..head.length.min(window.text().len())];
    let (length, head_lines) = (text.len(), count_line_ends(text));
    let mut shape = Shape { head_lines, ..Shape::default() };
    while !text.is_empty() && !shape.is_odd {
        match Row::parse(text, &head.separator) {
            Ok(row) if line_length(row.text) == row.text.len() => {
                shape.note(row);
                text = &text[row.length()..];
            }
            _ => shape.is_odd = true,
        }
    }
    window.advance(length, head_lines);
    Ok(shape)
}

/// Whether the row is the header again, as where files were joined.
fn repeats_header(row: Row, line: u64, head: &Head) -> Result<bool, Stop> {
    let is_name = |text: &[u8]| head.names.iter().any(|name| text.eq_ignore_ascii_case(name.as_bytes().trim_ascii()));
    if !row.fields().all(|field| field.is_blank() || is_name(field.trimmed())) {
        return Ok(false);
    }
    let mut names: Vec<String> = head.names.iter().map(|name| fold(name)).filter(|name| !name.is_empty()).collect();
    let mut found: Vec<String> = row.fields().map(|field| fold(&field.text())).filter(|it| !it.is_empty()).collect();
    let is_same = row.fields().zip(&head.names).all(|(field, name)| field.text().trim() == name.trim());
    names.sort();
    found.sort();
    // A lone value may well be its column's name.
    if found != names || names.len() < 2 {
        return Ok(false);
    }
    let cause = "a second header starts here, with the columns in another order or case";
    is_same
        .then_some(true)
        .ok_or_else(|| Fault::new(cause, "land the two parts as files of their own").on_line(line).into())
}

/// A row may differ from the header only by separators at the end of one of them, and only if every row does so.
/// Otherwise a separator inside a value would shift the fields unnoticed.
fn check_width(row: Row, line: u64, head: &Head, (usual, first_line): (usize, u64)) -> Result<(), Stop> {
    let expected = head.names.len();
    let is_padded = || row.reach() <= expected && head.names.iter().skip(row.width).all(|name| name.trim().is_empty());
    if row.width == usual && (row.width == expected || is_padded()) {
        return Ok(());
    }
    let (width, line) = if row.width == expected { (usual, first_line) } else { (row.width, line) };
    let fields = if width == 1 { "field" } else { "fields" };
    let fault = if !head.has_header {
        let names = head.names.iter().take(12).map(String::as_str).collect::<Vec<_>>().join(", ");
        let more = if expected > 12 { ", ..." } else { "" };
        let cause = format!("the row has {width} {fields}, but {expected} are expected: {names}{more}");
        Fault::new(cause, "without a header, `columns` must list every field of the file, in its order")
    } else {
        let fix = match width > expected {
            true => "put a value that holds the separator in double quotes",
            false => {
                "give the row every field, put a value that holds a line break in double quotes, or remove the line"
            }
        };
        Fault::new(format!("the row has {width} {fields}, but the header has {expected}"), fix)
    };
    let is_cut = row.line_end.is_empty() && row.width < usual.max(expected);
    Err(if is_cut { Stop::cut(fault.on_line(line)) } else { fault.on_line(line).into() })
}

fn bad_quote(quote: BadQuote, text: &[u8], line: u64) -> Stop {
    let (BadQuote::Unclosed(open) | BadQuote::TextAfter(open)) = quote;
    let fault = |problem| {
        Fault::new(
            format!("the quote that opens at {} {problem}", excerpt(&text[open..])),
            "close it at the end of the field, and write a quote inside a value twice (`\"\"`)",
        )
        .on_line(line + count_line_ends(&text[..open]))
    };
    match quote {
        BadQuote::Unclosed(_) => Stop::cut(fault("is never closed")),
        BadQuote::TextAfter(_) => fault("is not closed at the end of a field").into(),
    }
}
