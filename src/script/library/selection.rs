//! Picking rows of a column, replacing them, and choosing between two values row by row.

use std::any::TypeId;
use std::mem::take;

use rhai::Dynamic;

use super::columns::len;
use super::each::common_rows;
use super::failure::try_array;
use super::topic::{consuming, mutating};
use super::value::column_types;
use super::{Each, Element, Outcome, Topic, Value, fail, fail_with, work};

pub fn register(api: &mut Topic) {
    let description = "`if_true` where the condition holds, and `if_false` elsewhere: the `if` of columns.";
    api.formula("select(condition, if_true, if_false) -> value", description, |[condition, if_true, if_false]| {
        match condition.bools()? {
            Each::One(condition) => Ok(if condition { if_true } else { if_false }),
            condition => combine(if_true, if_false, &Select(condition)),
        }
    });
    api.formula("indices(condition) -> column", "The numbers of the rows where a condition holds.", |[condition]| {
        true_rows(condition.bools()?.values()).map(Value::Integers)
    });

    let get = consuming(Box::new(|arguments| {
        let column = Value::read(arguments[0].take())?;
        gather(&column, &picked_rows(arguments[1].take(), len(&column)?)?)?.into_dynamic()
    }));
    let set = mutating(Box::new(replace_rows));
    let any = TypeId::of::<Dynamic>();
    for column_type in column_types() {
        let description = "One row, counted from the end if negative; or the rows that a column of booleans or of \
            row numbers picks.";
        api.raw(&[column_type, any], "get [](column: column, rows) -> value", description, get.clone());
        api.raw(&[column_type, any, any], "set [](column: column, rows, value)", "", set.clone());
    }
}

/// The rows of `column` with the given numbers, which must be in range.
pub fn gather(column: &Value, rows: &Each<i64>) -> Outcome<Value> {
    fn pick<T: Element>(column: &Each<T>, rows: &Each<i64>) -> Outcome<Each<T>> {
        rows.map(|row| column.at(row as usize))
    }
    match column {
        Value::Booleans(column) => pick(column, rows).map(Value::Booleans),
        Value::Integers(column) => pick(column, rows).map(Value::Integers),
        Value::Floats(column) => pick(column, rows).map(Value::Floats),
        Value::Vectors(axes) => try_array(|axis| pick(&axes[axis], rows)).map(Value::Vectors),
        Value::Colors(_) | Value::Text(_) => pick(&column.clone().colors()?, rows).map(Value::Colors),
    }
}

pub fn picked_rows(index: Dynamic, len: usize) -> Outcome<Each<i64>> {
    // Rhai tries the indexer for a property that it does not know.
    if let Ok(name) = index.as_immutable_string_ref() {
        return Err(fail(format!("this column has no property `{}`", *name)));
    }
    match Value::read(index)? {
        Value::Booleans(mask @ Each::Many(_)) => mask.expect_len(len).and_then(|()| true_rows(mask.values())),
        rows => rows.integers()?.try_map(|row| checked_row(row, len).map(|row| row as i64)),
    }
}

/// A negative row counts from the end, as in Rhai's arrays.
pub fn checked_row(row: i64, len: usize) -> Outcome<usize> {
    let from_start = usize::try_from(if row < 0 { row + len as i64 } else { row }).ok().filter(|&row| row < len);
    from_start.ok_or_else(|| fail_with(format!("there is no row {row} in a column of {len}"), "rows count from 0"))
}

fn true_rows(mask: &[bool]) -> Outcome<Each<i64>> {
    work::charge_loop(mask.len(), work::PLAIN_PER_UNIT)?;
    Ok((0..).zip(mask).filter(|(_, picked)| **picked).map(|(row, _)| row).collect::<Vec<_>>().into())
}

fn replace_rows(arguments: &mut [&mut Dynamic]) -> Outcome<Dynamic> {
    let column = Value::read(arguments[0].clone())?;
    let rows = picked_rows(arguments[1].take(), len(&column)?)?;
    let values = match Value::read(arguments[2].take())? {
        text @ Value::Text(_) => Value::Colors(text.colors()?),
        values => values,
    };
    common_rows([Some(rows.values().len()), values.rows()])?;
    expect_same_kind(&column, &values)?;
    // Nothing can fail from here on. Letting go of the original lets the column be written in place.
    drop(arguments[0].take());
    *arguments[0] = combine(column, values, &Replace(rows))?.into_dynamic()?;
    Ok(Dynamic::UNIT)
}

/// An operation that does not depend on what the rows hold.
trait Combination {
    fn run<T: Element>(&self, first: Each<T>, second: Each<T>) -> Outcome<Each<T>>;
}

struct Select(Each<bool>);

impl Combination for Select {
    fn run<T: Element>(&self, if_true: Each<T>, if_false: Each<T>) -> Outcome<Each<T>> {
        let rows = common_rows([self.0.rows(), if_true.rows(), if_false.rows()])?;
        Each::tabulate(rows, |row| if self.0.at(row) { if_true.at(row) } else { if_false.at(row) })
    }
}

struct Replace(Each<i64>);

impl Combination for Replace {
    fn run<T: Element>(&self, mut target: Each<T>, values: Each<T>) -> Outcome<Each<T>> {
        work::charge_loop(self.0.values().len(), work::PLAIN_PER_UNIT)?;
        if let Each::Many(column) = &mut target {
            let column = column.values_mut();
            for (index, &row) in self.0.values().iter().enumerate() {
                column[row as usize] = values.at(index);
            }
        }
        Ok(target)
    }
}

fn combine(first: Value, second: Value, operation: &impl Combination) -> Outcome<Value> {
    expect_same_kind(&first, &second)?;
    match (first, second) {
        (Value::Booleans(first), Value::Booleans(second)) => operation.run(first, second).map(Value::Booleans),
        (Value::Integers(first), Value::Integers(second)) => operation.run(first, second).map(Value::Integers),
        (Value::Vectors(mut first), Value::Vectors(mut second)) => {
            try_array(|axis| operation.run(take(&mut first[axis]), take(&mut second[axis]))).map(Value::Vectors)
        }
        (first, second) if first.is_number() => operation.run(first.floats()?, second.floats()?).map(Value::Floats),
        (first, second) => operation.run(first.colors()?, second.colors()?).map(Value::Colors),
    }
}

pub fn expect_same_kind(first: &Value, second: &Value) -> Outcome<()> {
    match (first, second) {
        (Value::Booleans(_), Value::Booleans(_))
        | (Value::Integers(_) | Value::Floats(_), Value::Integers(_) | Value::Floats(_))
        | (Value::Vectors(_), Value::Vectors(_))
        | (Value::Colors(_) | Value::Text(_), Value::Colors(_) | Value::Text(_)) => Ok(()),
        _ => Err(fail(format!("expected values of one kind, found {} and {}", first.kind(), second.kind()))),
    }
}
