//! Giving a column of cells one type, so that an id such as `007` stays text beside `12`.

use serde_json::Value;

use crate::diagnostic::Diagnostic;

/// What spreadsheets and statistics programs write for no value.
const NO_VALUE: [&str; 7] = ["", "-", "na", "n/a", "nan", "null", "none"];
/// What locales put between thousands, besides the point or comma that is not their decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// A problem in a column, and the index of the row at fault.
pub(super) type CellError = (Diagnostic, usize);

/// The cells of one column, and their values if the decimal mark is a point and if it is a comma.
pub(super) struct Column<'a> {
    cells: Vec<&'a str>,
    with_point: Option<Vec<Value>>,
    with_comma: Option<Vec<Value>>,
}

impl<'a> Column<'a> {
    pub fn new(cells: Vec<&'a str>) -> Self {
        Self { with_point: numbers(&cells, '.'), with_comma: numbers(&cells, ','), cells }
    }

    /// The table's decimal mark, if this column shows it.
    pub fn decimal_mark(&self) -> Option<char> {
        match (&self.with_point, &self.with_comma) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }

    /// Integers, floats or booleans if every filled cell is one, with null for the empty cells; otherwise text.
    pub fn typed(self, decimal_mark: Option<char>, delimiter: char) -> Result<Vec<Value>, CellError> {
        let (with_point, with_comma) = match (self.with_point, self.with_comma) {
            (Some(with_point), Some(with_comma)) => (with_point, with_comma),
            (Some(values), None) | (None, Some(values)) => return Ok(values),
            (None, None) => return not_numbers(&self.cells),
        };
        let Some(row) = self.cells.iter().position(|cell| cell.contains(['.', ','])) else { return Ok(with_point) };
        // Spreadsheets separate cells with commas where the decimal mark is a point, and with semicolons elsewhere.
        let by_custom = match (delimiter, self.cells[row].contains(',')) {
            (',', _) | ('\t', false) => Some('.'),
            (';', true) => Some(','),
            _ => None,
        };
        match decimal_mark.or(by_custom) {
            Some(',') => Ok(with_comma),
            Some(_) => Ok(with_point),
            None => {
                let problem = Diagnostic::error("the mark in a number could be a decimal mark or one for thousands");
                Err((problem.hint("write 1234 with no mark, or 1.2340 with four decimals"), row))
            }
        }
    }
}

fn not_numbers(cells: &[&str]) -> Result<Vec<Value>, CellError> {
    // One slip would turn a column of measurements into text. Whole numbers may well be labels.
    for mark in ['.', ','] {
        let is_stray = |row: &usize| !is_blank(cells[*row]) && float(cells[*row], mark).is_none();
        let strays: Vec<_> = (0..cells.len()).filter(is_stray).collect();
        let fractions = cells.iter().filter(|cell| cell.contains(mark) && float(cell, mark).is_some()).count();
        if let Some(&row) = strays.first().filter(|_| fractions > strays.len()) {
            let problem = Diagnostic::error("a cell is not a number, though most of its column's are");
            return Err((problem.hint("correct it or leave it empty; units belong in the heading"), row));
        }
    }
    let booleans = parse_all(cells, |cell| cell.to_ascii_lowercase().parse().ok().map(Value::Bool));
    Ok(booleans.unwrap_or_else(|| cells.iter().map(|&cell| cell.into()).collect()))
}

fn is_blank(cell: &str) -> bool {
    let is_spreadsheet_error = cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A");
    is_spreadsheet_error || NO_VALUE.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

fn parse_all(cells: &[&str], parse: impl Fn(&str) -> Option<Value>) -> Option<Vec<Value>> {
    let values = cells.iter().map(|cell| if is_blank(cell) { Some(Value::Null) } else { parse(cell) });
    values.collect::<Option<Vec<_>>>().filter(|values| values.iter().any(|value| !value.is_null()))
}

fn numbers(cells: &[&str], decimal_mark: char) -> Option<Vec<Value>> {
    if cells.iter().any(|cell| cell.contains([decimal_mark, 'e', 'E']) && !is_blank(cell)) {
        parse_all(cells, |cell| float(cell, decimal_mark))
    } else {
        parse_all(cells, |cell| plain(cell, decimal_mark)?.parse::<i64>().ok().map(Value::from))
    }
}

fn float(cell: &str, decimal_mark: char) -> Option<Value> {
    serde_json::Number::from_f64(plain(cell, decimal_mark)?.parse().ok()?).map(Value::Number)
}

/// The cell as Rust writes numbers, unless its leading zeros or its grouping say that it is not one.
fn plain(cell: &str, decimal_mark: char) -> Option<String> {
    let digits = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    let (whole, fraction) = digits.split_once(decimal_mark).unwrap_or((digits, ""));
    let mut groups = whole.split(|c| matches!(c, '.' | ',') || GROUP_MARKS.contains(&c));
    let leading = groups.next()?;
    if leading.starts_with('0') && whole.len() > 1 && !whole.contains(['e', 'E']) {
        return None;
    }
    let mut plain = String::from(if cell.starts_with(['-', '−']) { "-" } else { "" });
    plain.push_str(leading);
    for group in groups {
        ((1..=3).contains(&leading.len()) && group.len() == 3).then(|| plain.push_str(group))?;
    }
    if whole.len() < digits.len() {
        plain.extend([".", fraction]);
    }
    Some(plain)
}
