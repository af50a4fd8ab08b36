//! Giving a column of cells one type, so that an id such as `007` stays text beside `12`.

use serde_json::Value;

/// How a locale writes numbers.
#[derive(Clone, Copy)]
struct Notation {
    decimal: char,
    thousands: Option<char>,
}

const PLAIN: Notation = Notation { decimal: '.', thousands: None };
const ENGLISH: Notation = Notation { decimal: '.', thousands: Some(',') };
const CONTINENTAL: Notation = Notation { decimal: ',', thousands: Some('.') };

/// Integers, floats or booleans if every filled cell is one, with null for the empty cells; otherwise text.
pub(super) fn typed(cells: &[&str], delimiter: char) -> Vec<Value> {
    // Spreadsheets separate cells with commas only where the comma is not the decimal mark.
    let notations = if delimiter == ',' { [PLAIN, ENGLISH, CONTINENTAL] } else { [PLAIN, CONTINENTAL, ENGLISH] };
    (notations.into_iter().find_map(|notation| numbers(cells, notation)))
        .or_else(|| parse_all(cells, |cell| cell.to_ascii_lowercase().parse().ok().map(Value::Bool)))
        .unwrap_or_else(|| cells.iter().map(|&cell| cell.into()).collect())
}

fn parse_all(cells: &[&str], parse: impl Fn(&str) -> Option<Value>) -> Option<Vec<Value>> {
    let values: Vec<_> = cells
        .iter()
        .map(|cell| if cell.is_empty() { Some(Value::Null) } else { parse(cell) })
        .collect::<Option<_>>()?;
    values.iter().any(|value| !value.is_null()).then_some(values)
}

fn numbers(cells: &[&str], notation: Notation) -> Option<Vec<Value>> {
    if cells.iter().any(|cell| cell.contains([notation.decimal, 'e', 'E'])) {
        parse_all(cells, |cell| serde_json::Number::from_f64(plain(cell, notation)?.parse().ok()?).map(Value::Number))
    } else {
        parse_all(cells, |cell| plain(cell, notation)?.parse::<i64>().ok().map(Value::from))
    }
}

/// The cell as Rust writes numbers, unless its leading zeros or its grouping say that it is not one.
fn plain(cell: &str, notation: Notation) -> Option<String> {
    if let [b'0', b'0'..=b'9', ..] = cell.trim_start_matches(['-', '+']).as_bytes() {
        return None;
    }
    let (whole, fraction) = cell.split_at(cell.find(notation.decimal).unwrap_or(cell.len()));
    let groups: Vec<_> = whole.split(|c| Some(c) == notation.thousands).collect();
    let leading = groups[0].trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&leading.len()) && leading != "0" && groups[1..].iter().all(|g| g.len() == 3);
    (groups.len() == 1 || is_grouped).then(|| groups.concat() + fraction.replacen(notation.decimal, ".", 1).as_str())
}
