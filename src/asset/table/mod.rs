//! Tables of data for scripts, from CSV, JSON and RON files.

mod cell;
mod column;
mod csv;
mod labels;
mod lines;
mod top;
mod tree;

use std::path::Path;

use serde_json::Value;

use super::text;
use crate::diagnostic::Diagnostic;
use crate::source::{self, MAX_TEXT_BYTES, Sources};

/// The most cells or values in one table.
pub const MAX_TABLE_VALUES: usize = 4_000_000;

/// A CSV file gives an array with one object for each row, or one array if it has no headings;
/// JSON and RON give what they hold.
pub fn load_table(sources: &mut Sources, path: &Path) -> Result<Value, Diagnostic> {
    let parse = match &*source::extension(path) {
        "csv" | "tsv" => csv::parse,
        "json" => tree::parse_json,
        "ron" => tree::parse_ron,
        _ => {
            let problem = Diagnostic::error(format!("`{}` is not a kind of table that can be read", path.display()));
            return Err(problem.hint("its name must end in .csv, .tsv, .json or .ron"));
        }
    };
    let bytes = super::read_file(sources, path)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let problem = format!("this table is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(Diagnostic::error(problem).in_file(path, None));
    }
    parse(&text::decode(&bytes)).map_err(|error| error.in_file(path))
}

/// A RON value as a table would hold it, if it is plain data.
pub fn ron_as_data(text: &str) -> Option<Value> {
    tree::parse_ron(text).ok()
}

fn too_many_values() -> String {
    format!("this table has more than the limit of {MAX_TABLE_VALUES} values")
}
