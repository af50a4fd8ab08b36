//! Comparisons of vectors, colours and columns. Values of different kinds are an error, not unequal.

use std::cmp::Ordering;

use rhai::Dynamic;

use super::operators::register_binary;
use super::topic::consuming;
use super::{Each, Outcome, Topic, Value, fail, fail_with};

/// Whether a comparison holds for an order, where `None` stands for values that are unequal but unordered.
type Holds = fn(Option<Ordering>) -> bool;

const COMPARISONS: [(&str, Holds); 6] = [
    ("==", |order| order == Some(Ordering::Equal)),
    ("!=", |order| order != Some(Ordering::Equal)),
    ("<", |order| order.is_some_and(Ordering::is_lt)),
    ("<=", |order| order.is_some_and(Ordering::is_le)),
    (">", |order| order.is_some_and(Ordering::is_gt)),
    (">=", |order| order.is_some_and(Ordering::is_ge)),
];

pub fn register(api: &mut Topic) {
    for (symbol, holds) in COMPARISONS {
        let is_equality = matches!(symbol, "==" | "!=");
        let function = consuming(Box::new(move |arguments| {
            // `value == ()` is how Rhai asks whether a value is missing.
            if is_equality && arguments.iter().any(|argument| argument.is_unit()) {
                return Ok(Dynamic::from(holds(None)));
            }
            let (a, b) = (Value::read(arguments[0].take())?, Value::read(arguments[1].take())?);
            Value::Booleans(compare(a, b, is_equality, holds)?).into_dynamic()
        }));
        register_binary(api, symbol, function);
    }
}

fn compare(a: Value, b: Value, is_equality: bool, holds: Holds) -> Outcome<Each<bool>> {
    let when_equal = |equal: bool| holds(equal.then_some(Ordering::Equal));
    match (&a, &b) {
        (Value::Integers(a), Value::Integers(b)) => a.zip(b, |a, b| holds(Some(a.cmp(&b)))),
        _ if a.is_number() && b.is_number() => a.floats()?.zip(&b.floats()?, |a, b| holds(float_order(a, b))),
        (Value::Vectors(_), _) | (_, Value::Vectors(_)) if !is_equality => {
            Err(fail_with("vectors have no order", "compare their `length` or one component, as in `a.y < b.y`"))
        }
        _ if !is_equality => Err(fail(format!("{} and {} have no order", a.kind(), b.kind()))),
        (Value::Booleans(a), Value::Booleans(b)) => a.zip(b, |a, b| when_equal(a == b)),
        (Value::Vectors(_), Value::Vectors(_)) => a.points()?.zip(&b.points()?, |a, b| {
            when_equal((0..3).all(|axis| float_order(a[axis], b[axis]) == Some(Ordering::Equal)))
        }),
        (Value::Colors(_) | Value::Text(_), Value::Colors(_) | Value::Text(_)) => {
            a.colors()?.zip(&b.colors()?, |a, b| when_equal(a == b))
        }
        _ => Err(fail(format!("cannot compare {} with {}", a.kind(), b.kind()))),
    }
}

/// Rhai takes floats that are a rounding error apart as equal, and a column must agree with a loop.
fn float_order(a: f64, b: f64) -> Option<Ordering> {
    let has_scale = a != 0.0 && b != 0.0 && a.is_finite() && b.is_finite();
    let scale = if has_scale { a.abs().max(b.abs()) } else { 1.0 };
    if ((a - b) / scale).abs() <= f64::EPSILON { Some(Ordering::Equal) } else { a.partial_cmp(&b) }
}
