//! Comparisons of vectors, colours and columns. Values of different kinds are an error, not unequal.

use super::operators::STEPS_PER_OPERATION;
use super::{Each, Operand};
use crate::script::budget;
use crate::script::failure::{Outcome, fail, fail_with};
use crate::script::ir::Binary;
use crate::script::value::Value;

pub fn compare(operator: Binary, a: Value, b: Value) -> Outcome<Value> {
    budget::charge(STEPS_PER_OPERATION)?;
    Operand::Booleans(each_row(operator, Operand::read(a)?, Operand::read(b)?)?).into_value()
}

fn each_row(operator: Binary, a: Operand, b: Operand) -> Outcome<Each<bool>> {
    let is_equality = matches!(operator, Binary::Equal | Binary::Unequal);
    let when_equal = |is_equal: bool| is_equal == (operator == Binary::Equal);
    match (&a, &b) {
        (Operand::Integers(a), Operand::Integers(b)) => a.zip(b, |a, b| operator.holds(a, b)),
        _ if a.is_number() && b.is_number() => a.floats()?.zip(&b.floats()?, |a, b| operator.holds(a, b)),
        (Operand::Vectors(_), _) | (_, Operand::Vectors(_)) if !is_equality => {
            Err(fail_with("vectors have no order", "compare their `length` or one component, as in `a.y < b.y`"))
        }
        _ if !is_equality => Err(fail(format!("{} and {} have no order", a.kind(), b.kind()))),
        (Operand::Booleans(a), Operand::Booleans(b)) => a.zip(b, |a, b| when_equal(a == b)),
        (Operand::Vectors(_), Operand::Vectors(_)) => a.points()?.zip(&b.points()?, |a, b| when_equal(a == b)),
        (Operand::Colors(_) | Operand::Text(_), Operand::Colors(_) | Operand::Text(_)) => {
            a.colors()?.zip(&b.colors()?, |a, b| when_equal(a == b))
        }
        _ => Err(fail(format!("cannot compare {} with {}", a.kind(), b.kind()))),
    }
}
