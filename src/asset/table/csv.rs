//! CSV as spreadsheets save it and as people type it.

use csv::{ReaderBuilder, StringRecord, Trim};
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::column::Column;
use super::{MAX_TABLE_VALUES, too_many_values};
use crate::asset::text::LineError;
use crate::diagnostic::Diagnostic;
use crate::source::MAX_TEXT_BYTES;

/// In rising order of preference, since a heading is likelier to hold a comma than a tab.
const DELIMITERS: [char; 3] = [',', ';', '\t'];
const MAX_TITLE_LINES: usize = 1000;
const ONE_LINE: &str = "one line names every column; an empty row sets a title apart from it";

pub(super) fn parse(text: &str) -> Result<Value, LineError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (delimiter, text) = find_table(&text);
    let text = tidy_quotes(&text, delimiter)?;
    let rows = read_rows(&text, delimiter)?;
    let Some((headings, rows)) = rows.split_first() else {
        let problem = Diagnostic::error("this table is empty");
        return Err(problem.hint(ONE_LINE).into());
    };
    let on_row = |problem, row| LineError::new(problem, line_of(row, &text));

    let named = named_width(headings);
    if let Some(row) = rows.iter().find(|row| row.len() < named || named_width(row) > headings.len()) {
        let problem = format!("this row has {} cells, but there are {} columns", row.len(), headings.len());
        let hint = format!("put a cell that holds {delimiter:?} in double quotes, and keep the place of an empty one");
        return Err(on_row(Diagnostic::error(problem).hint(if named == 1 { ONE_LINE } else { &hint }), row));
    }

    // Every row gets its own copy of the headings.
    if headings.as_slice().len().saturating_mul(rows.len()) as u64 > MAX_TEXT_BYTES {
        let problem = Diagnostic::error("the headings are too long for a table of this many rows");
        return Err(on_row(problem.hint("shorten them"), headings));
    }

    let mut unread = IndexMap::new();
    for (index, heading) in headings.iter().enumerate() {
        let cells: Vec<_> = rows.iter().map(|row| row.get(index).unwrap_or_default()).collect();
        let name = match heading {
            "" if cells.iter().all(|cell| cell.is_empty()) => continue,
            // R and pandas leave the column of row numbers unnamed.
            "" if index == 0 => "index",
            "" => {
                return Err(on_row(
                    Diagnostic::error(format!("column {} has no name", index + 1)).hint(ONE_LINE),
                    headings,
                ));
            }
            name => name,
        };
        if let Some((first, _)) = unread.insert(name, (index, Column::new(cells))) {
            let problem = Diagnostic::error(format!("columns {} and {} have the same name", first + 1, index + 1));
            return Err(on_row(problem.hint("rename one of them"), headings));
        }
    }
    let decimal_mark = unread.values().find_map(|(_, column)| column.decimal_mark());
    let mut columns = Vec::new();
    for (name, (index, column)) in unread {
        let values = column.typed(decimal_mark, delimiter).map_err(|(problem, row)| {
            on_row(
                Diagnostic { message: format!("in column {}, {}", index + 1, problem.message), ..problem },
                &rows[row],
            )
        })?;
        columns.push((name, values.into_iter()));
    }
    let mut next_row = || -> Map<_, _> {
        columns.iter_mut().map(|(name, values)| ((*name).to_owned(), values.next().unwrap_or_default())).collect()
    };
    Ok(rows.iter().map(|_| Value::Object(next_row())).collect())
}

/// The delimiter, and the text with blank lines in place of what stands above the headings: a
/// `sep=;` line, comments, or a title that an empty row sets apart.
fn find_table(text: &str) -> (char, String) {
    let lines: Vec<_> = text.split_inclusive('\n').take(MAX_TITLE_LINES).collect();
    let from_line = |line: usize| {
        let above: usize = lines[..line].iter().map(|line| line.len()).sum();
        ["\n".repeat(line).as_str(), &text[above..]].concat()
    };
    if let [b's', b'e', b'p', b'=', delimiter @ ..0x80, b'\n', ..] = *text.as_bytes() {
        return (char::from(delimiter), from_line(1));
    }
    let shapes: Vec<_> = lines.iter().map(|line| shape(line)).collect();
    let filled = |line: usize| shapes.get(line).map_or(0, |&(filled, _)| filled);
    let has_words = |line: &usize| lines.get(*line).is_some_and(|line| line.contains(char::is_alphabetic));
    let first = (0..lines.len()).find(|&line| filled(line) > 0).unwrap_or(0);
    // With only numbers below it, a line that starts with `#` holds the headings.
    let is_comment = |line: usize| lines[line].starts_with("# ") || lines[line].trim_end() == "#";
    let after_comments = (first..lines.len()).find(|&line| filled(line) > 0 && !is_comment(line));
    let first = after_comments.filter(has_words).unwrap_or(first);
    let after_gap = (first + 1..lines.len()).find(|&line| filled(line - 1) == 0 && filled(line) > 0);
    // A title takes one cell, and a detail such as `Exported,today` two.
    let is_below_title = |&line: &usize| (first..line).all(|above| filled(above) < filled(line).min(3));
    let start = after_gap.filter(is_below_title).filter(has_words).unwrap_or(first);
    // In a table of one column, a comma among digits is a decimal comma.
    let telling = std::iter::once(start).chain(Some(start + 1).filter(has_words));
    (telling.filter_map(|line| shapes.get(line)?.1).next().unwrap_or('\t'), from_line(start))
}

/// How many of a line's cells are filled, and the delimiter that it uses most.
fn shape(line: &str) -> (usize, Option<char>) {
    let unquoted = Vec::from_iter(line.split('"').step_by(2)).join("_");
    let used = DELIMITERS.into_iter().filter(|&delimiter| unquoted.contains(delimiter));
    let delimiter = used.max_by_key(|&delimiter| unquoted.matches(delimiter).count());
    (unquoted.split(|c| Some(c) == delimiter).filter(|cell| !cell.trim().is_empty()).count(), delimiter)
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
