//! Making columns, and turning them back into what Rhai can loop over.

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

use rhai::{Array, Dynamic};

use super::selection::gather;
use super::topic::consuming;
use super::value::column_types;
use super::{Column, Each, MAX_COLUMN_LEN, Outcome, Topic, Value, fail, work};

pub fn register(api: &mut Topic) {
    api.heading("Columns");
    let description = "A column from an array of numbers, vectors, colours or booleans, or from a range like `0..10`.";
    api.formula("column(values) -> column", description, |[values]| len(&values).map(|_| values));
    api.function("column(values) -> column", "", |range: Range<i64>| counting(range.start, range.end));
    api.function("column(values) -> column", "", |range: RangeInclusive<i64>| {
        counting(*range.start(), range.end().saturating_add(1))
    });
    api.formula("column(count, value) -> column", "A column of `count` copies of a value.", |[count, value]| {
        let Each::One(count) = count.integers()? else { return Err(fail("the count must be one whole number")) };
        if value.rows().is_some() {
            return Err(value.unexpected("one value to repeat"));
        }
        gather(&value, &Each::tabulate(Some(checked_len(count)?), |_| 0)?)
    });

    let rows = |[column]: [Value; 1]| Ok(Value::Integers(Each::One(len(&column)? as i64)));
    api.formula_on(column_types(), "get len(column: column) -> int", "The number of rows.", rows);
    api.formula_on(column_types(), "len(column: column) -> int", "", rows);
    let to_array = consuming(Box::new(|arguments| {
        let column = Value::read(arguments[0].take())?;
        work::charge(len(&column)? as u64)?;
        each_row(column).collect::<Outcome<Array>>().map(Dynamic::from)
    }));
    for column_type in column_types() {
        let description = "The rows as a Rhai array. A `for` loop takes a column as it is.";
        api.raw(&[column_type], "to_array(column: column) -> array", description, to_array.clone());
        register_loop(api, column_type);
    }
}

fn register_loop(api: &mut Topic, column_type: TypeId) {
    api.module().set_iter_result(column_type, |column| match Value::read(column) {
        Ok(column) => Box::new(each_row(column)),
        Err(problem) => Box::new(std::iter::once(Err(problem))),
    });
}

fn each_row(column: Value) -> impl Iterator<Item = Outcome<Dynamic>> {
    (0..column.rows().unwrap_or(0)).map(move |row| column.row(row).into_dynamic())
}

/// The length of something that must be a column.
pub fn len(column: &Value) -> Outcome<usize> {
    column.rows().ok_or_else(|| column.unexpected("a column or an array"))
}

fn counting(start: i64, end: i64) -> Outcome<Column<i64>> {
    let len = checked_len(end.saturating_sub(start).max(0))?;
    Each::tabulate(Some(len), |row| start + row as i64)?.into_column(len)
}

pub fn checked_len(count: i64) -> Outcome<usize> {
    let len = usize::try_from(count).ok().filter(|&len| len <= MAX_COLUMN_LEN);
    len.ok_or_else(|| fail(format!("a column has from 0 to {MAX_COLUMN_LEN} rows, not {count}")))
}
