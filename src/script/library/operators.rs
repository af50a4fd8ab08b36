//! Arithmetic and logic on vectors, colours and columns, giving in each row what Rhai gives for numbers.

use std::any::TypeId;

use rhai::{Dynamic, RhaiFunc};

use super::formula::Formula::{self, Plain, Vectorised};
use super::topic::{mutating, on_values};
use super::value::own_types;
use super::{Outcome, Topic, Value, fail, kernels};

type Operator = fn([Value; 2]) -> Outcome<Value>;

const OPERATORS: [(&str, Operator); 9] = [
    ("+", add),
    ("-", subtract),
    ("*", multiply),
    ("/", divide),
    ("%", remainder),
    ("**", power),
    ("&", |operands| logic(operands, |a, b| a & b)),
    ("|", |operands| logic(operands, |a, b| a | b)),
    ("^", |operands| logic(operands, |a, b| a ^ b)),
];

pub fn register(api: &mut Topic) {
    for (symbol, operator) in OPERATORS {
        register_binary(api, symbol, on_values(Box::new(operator)));
        // Rhai would fall back to the plain operator, but only after building an error.
        let assign = mutating(Box::new(move |arguments| {
            let operands = [Value::read(arguments[0].clone())?, Value::read(arguments[1].take())?];
            *arguments[0] = operator(operands)?.into_dynamic()?;
            Ok(Dynamic::UNIT)
        }));
        for own in own_types() {
            api.raw(&[own, TypeId::of::<Dynamic>()], &format!("{symbol}=(a, b)"), "", assign.clone());
        }
    }
    api.formula_on(own_types(), "+(a) -> value", "", |[a]| Ok(a));
    api.formula_on(own_types(), "-(a) -> value", "", |[a]| {
        Vectorised(kernels::negate).apply_or_integer([a], |[a]| checked(0i64.checked_sub(a), 0, "-", a))
    });
    api.formula_on(own_types(), "!(a) -> value", "", |[a]| a.bools()?.map(|a| !a).map(Value::Booleans));
}

/// Registers an operator for when either side is one of our types, leaving Rhai's own alone.
pub fn register_binary(api: &mut Topic, symbol: &str, function: RhaiFunc) {
    let signature = format!("{symbol}(a, b) -> value");
    let any = TypeId::of::<Dynamic>();
    for types in own_types().into_iter().flat_map(|own| [[own, any], [any, own]]) {
        api.raw(&types, &signature, "", function.clone());
    }
}

pub fn add(operands: [Value; 2]) -> Outcome<Value> {
    if let [value, Value::Text(text)] = &operands {
        return Ok(Value::Text(format!("{value}{text}").into()));
    }
    arithmetic(operands, Vectorised(kernels::add), |[a, b]| checked(a.checked_add(b), a, "+", b))
}

fn subtract(operands: [Value; 2]) -> Outcome<Value> {
    arithmetic(operands, Vectorised(kernels::subtract), |[a, b]| checked(a.checked_sub(b), a, "-", b))
}

fn multiply(operands: [Value; 2]) -> Outcome<Value> {
    arithmetic(operands, Vectorised(kernels::multiply), |[a, b]| checked(a.checked_mul(b), a, "*", b))
}

fn divide(operands: [Value; 2]) -> Outcome<Value> {
    arithmetic(operands, Vectorised(kernels::divide), |[a, b]| checked(a.checked_div(b), a, "/", b))
}

fn remainder(operands: [Value; 2]) -> Outcome<Value> {
    arithmetic(operands, Plain(&|[a, b]| a % b), |[a, b]| checked(a.checked_rem(b), a, "%", b))
}

fn power(operands: [Value; 2]) -> Outcome<Value> {
    arithmetic(operands, Plain(&|[a, b]| a.powf(b)), |[a, b]| match b {
        ..0 => Err(fail(format!("a whole number cannot be raised to a negative power: {a} ** {b}"))),
        _ => checked(u32::try_from(b).ok().and_then(|b| a.checked_pow(b)), a, "**", b),
    })
}

/// Dimming a colour must not make it see-through, so the first colour's alpha is kept.
fn arithmetic(operands: [Value; 2], formula: Formula<2>, integer: fn([i64; 2]) -> Outcome<i64>) -> Outcome<Value> {
    let original = operands.iter().find(|operand| matches!(operand, Value::Colors(_))).cloned();
    let result = formula.apply_or_integer(operands, integer)?;
    let Some(original) = original else { return Ok(result) };
    let restored = result.colors()?.zip(&original.colors()?, |mut color, original| {
        color.0[3] = original.alpha();
        color
    });
    restored.map(Value::Colors)
}

pub fn checked(result: Option<i64>, a: i64, symbol: &str, b: i64) -> Outcome<i64> {
    let reason = if b == 0 { "division by zero" } else { "integer overflow" };
    result.ok_or_else(|| fail(format!("{reason}: {a} {symbol} {b}")))
}

fn logic([a, b]: [Value; 2], operator: fn(bool, bool) -> bool) -> Outcome<Value> {
    a.bools()?.zip(&b.bools()?, operator).map(Value::Booleans)
}
