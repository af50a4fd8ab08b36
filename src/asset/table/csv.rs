//! CSV as spreadsheets save it and as people type it.

use csv::{ReaderBuilder, StringRecord, Trim};
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{MAX_TABLE_VALUES, column, too_many_values};
use crate::asset::text::LineError;
use crate::diagnostic::Diagnostic;
use crate::source::MAX_TEXT_BYTES;

/// In rising order of preference, since a heading is likelier to hold a comma than a tab.
const DELIMITERS: [char; 3] = [',', ';', '\t'];

pub(super) fn parse(text: &str) -> Result<Value, LineError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (delimiter, text) = split_delimiter(&text);
    let text = tidy_quotes(text, delimiter)?;
    let rows = read_rows(&text, delimiter)?;
    let Some((headings, rows)) = rows.split_first() else {
        let problem = Diagnostic::error("this table is empty");
        return Err(problem.hint("its first line names the columns").into());
    };
    let on_row = |problem, row| LineError::new(problem, line_of(row, &text));

    let named = named_width(headings);
    if let Some(row) = rows.iter().find(|row| row.len() < named || named_width(row) > headings.len()) {
        let problem = format!("this row has {} cells, but there are {} columns", row.len(), headings.len());
        let hint = format!("put a cell that holds {delimiter:?} in double quotes, and keep the place of an empty one");
        return Err(on_row(Diagnostic::error(problem).hint(hint), row));
    }

    // Every row gets its own copy of the headings.
    if headings.as_slice().len().saturating_mul(rows.len()) as u64 > MAX_TEXT_BYTES {
        let problem = Diagnostic::error("the headings are too long for a table of this many rows");
        return Err(on_row(problem.hint("shorten them"), headings));
    }

    let mut columns = IndexMap::new();
    for (index, heading) in headings.iter().enumerate() {
        let cells: Vec<_> = rows.iter().map(|row| row.get(index).unwrap_or_default()).collect();
        if heading.is_empty() && cells.iter().all(|cell| cell.is_empty()) {
            continue;
        }
        let name = if heading.is_empty() { format!("column_{}", index + 1) } else { heading.to_owned() };
        if let Some((first, _)) = columns.insert(name, (index, column::typed(&cells, delimiter).into_iter())) {
            let problem = Diagnostic::error(format!("columns {} and {} have the same name", first + 1, index + 1));
            return Err(on_row(problem.hint("rename one of them"), headings));
        }
    }
    let mut next_row = || -> Map<_, _> {
        columns.iter_mut().map(|(name, (_, values))| (name.clone(), values.next().unwrap_or_default())).collect()
    };
    Ok(rows.iter().map(|_| Value::Object(next_row())).collect())
}

/// The delimiter that a `sep=;` line declares or the headings use, and the text without that declaration.
fn split_delimiter(text: &str) -> (char, &str) {
    if let [b's', b'e', b'p', b'=', delimiter @ ..0x80, b'\n', ..] = *text.as_bytes() {
        return (char::from(delimiter), &text["sep=;".len()..]);
    }
    let unquoted: String = text.trim_start().split('"').step_by(2).collect();
    let headings = unquoted.lines().next().unwrap_or_default();
    let used = DELIMITERS.into_iter().filter(|&delimiter| headings.contains(delimiter));
    // In a table of one column, a comma is a decimal comma.
    (used.max_by_key(|&delimiter| headings.matches(delimiter).count()).unwrap_or(';'), text)
}

/// Drops the padding before an opening quote, which would make it an ordinary character, and refuses
/// a quote that is never closed, which would swallow the rest of the file.
fn tidy_quotes(text: &str, delimiter: char) -> Result<String, LineError> {
    let mut tidy = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('"') {
        let unpadded = before.trim_end_matches(|c| c != delimiter && matches!(c, ' ' | '\t'));
        let opens_cell = unpadded.ends_with([delimiter, '\n']) || (unpadded.is_empty() && tidy.is_empty());
        tidy.push_str(if opens_cell { unpadded } else { before });
        tidy.push('"');
        rest = after;
        if opens_cell {
            let length = quoted_length(rest).ok_or_else(|| {
                let problem = Diagnostic::error("a quoted cell is never closed");
                LineError::new(problem.hint("inside quotes, write a quote twice"), tidy.split('\n').count())
            })?;
            tidy.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }
    Ok(tidy + rest)
}

/// The length of a quoted cell's text and closing quote.
fn quoted_length(text: &str) -> Option<usize> {
    let mut length = text.find('"')? + 1;
    while let Some(after_doubled) = text[length..].strip_prefix('"') {
        length += after_doubled.find('"')? + 2;
    }
    Some(length)
}

/// Every row that is not blank.
fn read_rows(text: &str, delimiter: char) -> Result<Vec<StringRecord>, Diagnostic> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter as u8).has_headers(false).flexible(true).trim(Trim::All);
    let mut rows: Vec<StringRecord> = Vec::new();
    let mut width = 0;
    for row in builder.from_reader(text.as_bytes()).into_records() {
        let row = row.map_err(|_| Diagnostic::error("this file is not CSV text"))?;
        width = row.len().max(width);
        if rows.len() * width > MAX_TABLE_VALUES {
            return Err(Diagnostic::error(too_many_values()));
        }
        if named_width(&row) > 0 {
            rows.push(row);
        }
    }
    Ok(rows)
}

/// The number of cells up to the last that is not empty.
fn named_width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

fn line_of(row: &StringRecord, text: &str) -> usize {
    // A record's position is that of the blank lines before it.
    let start = row.position().map_or(0, |position| position.byte() as usize);
    let from_row = text[start..].trim_start_matches('\n');
    text[..text.len() - from_row.len()].split('\n').count()
}
