//! Rhai's maths functions, widened to integers, vectors and columns.

use std::f64::consts::{PI, TAU};

use compact_str::{CompactString, format_compact};

use super::operators::checked;
use super::rows::formula::Formula::Vectorised;
use super::rows::kernels::{self, Kernel};
use super::{Operand, number};
use crate::script::budget::{self, Pace};
use crate::script::failure::{Outcome, fail};
use crate::script::registry::Registry;
use crate::script::value::{Text, Value};
use crate::simd;

/// The constants that every script sees, with their descriptions.
pub const CONSTANTS: [(&str, f64, &str); 2] =
    [("PI", PI, "Half a turn in radians."), ("TAU", TAU, "A whole turn in radians.")];

type Test = fn(f64) -> bool;

const TESTS: [(&str, &str, Test); 3] = [
    ("is_nan(x)", "Whether `x` is not a number, as `0.0 / 0` is.", f64::is_nan),
    ("is_finite(x)", "Whether `x` is neither infinite nor NaN.", f64::is_finite),
    ("is_infinite(x)", "Whether `x` is infinite.", f64::is_infinite),
];

pub fn register(api: &mut Registry) {
    api.heading("Numbers");
    register_floats(api);
    for (signature, description, test) in TESTS {
        let signature = format!("{signature} -> bool");
        api.formula(&signature, description, move |[x]| x.floats()?.map(test).map(Operand::Booleans));
        api.quick(&signature, move |x: f64| Some(test(x)));
    }
    register_whole_numbers(api);
}

fn register_floats(api: &mut Registry) {
    vectorised(api, "sin(radians) -> value", "The sine.", kernels::sin, Pace::Slow, |[x]| simd::sin_cos(x).0);
    vectorised(api, "cos(radians) -> value", "The cosine.", kernels::cos, Pace::Slow, |[x]| simd::sin_cos(x).1);
    api.numeric("tan(radians) -> value", "The tangent.", Pace::Slow, |[x]| {
        budget::record(if x.abs() > simd::NEAR_ZERO_RADIANS { 20 } else { 0 });
        libm::tan(x)
    });
    api.numeric("asin(x) -> value", "The angle in radians whose sine is `x`.", Pace::Slow, |[x]| libm::asin(x));
    api.numeric("acos(x) -> value", "The angle in radians whose cosine is `x`.", Pace::Slow, |[x]| libm::acos(x));
    api.numeric("atan(x) -> value", "The angle in radians whose tangent is `x`.", Pace::Slow, |[x]| libm::atan(x));
    api.numeric("sinh(x) -> value", "The hyperbolic sine.", Pace::Slow, |[x]| libm::sinh(x));
    api.numeric("cosh(x) -> value", "The hyperbolic cosine.", Pace::Slow, |[x]| libm::cosh(x));
    api.numeric("tanh(x) -> value", "The hyperbolic tangent.", Pace::Slow, |[x]| libm::tanh(x));
    api.numeric("asinh(x) -> value", "The inverse of `sinh`.", Pace::Slow, |[x]| libm::asinh(x));
    api.numeric("acosh(x) -> value", "The inverse of `cosh`.", Pace::Slow, |[x]| libm::acosh(x));
    api.numeric("atanh(x) -> value", "The inverse of `tanh`.", Pace::Slow, |[x]| libm::atanh(x));
    api.numeric("to_radians(degrees) -> value", "An angle for `sin` and `cos`.", Pace::Plain, |[x]| x.to_radians());
    api.numeric("to_degrees(radians) -> value", "An angle for `rotation`.", Pace::Plain, |[x]| x.to_degrees());
    vectorised(api, "sqrt(x) -> value", "The square root.", kernels::sqrt, Pace::Vectorised, |[x]| x.sqrt());
    api.numeric("exp(x) -> value", "e to the power `x`.", Pace::Slow, |[x]| libm::exp(x));
    api.numeric("ln(x) -> value", "The natural logarithm.", Pace::Slow, |[x]| libm::log(x));
    api.numeric("log(x) -> value", "The logarithm to base 10.", Pace::Slow, |[x]| libm::log10(x));
    vectorised(api, "floor(x) -> value", "Rounds down, to a float.", kernels::floor, Pace::Vectorised, |[x]| x.floor());
    api.numeric("ceiling(x) -> value", "Rounds up, to a float.", Pace::Plain, |[x]| x.ceil());
    api.numeric("ceil(x) -> value", "Another name for `ceiling`.", Pace::Plain, |[x]| x.ceil());
    api.numeric(
        "round(x) -> value",
        "Rounds to the nearest whole float, and halves away from zero.",
        Pace::Plain,
        |[x]| x.round(),
    );
    api.numeric("int(x) -> value", "Rounds towards zero, to a float.", Pace::Plain, |[x]| x.trunc());
    api.numeric("fraction(x) -> value", "What `int` drops. It has the sign of `x`.", Pace::Plain, |[x]| x.fract());
    api.numeric("to_float(x) -> value", "A float, so that `/` keeps the remainder.", Pace::Plain, |[x]| x);
    api.numeric(
        "atan(y, x) -> value",
        "The angle in radians of the point (x, y), from -π to π.",
        Pace::Slow,
        |[y, x]| libm::atan2(y, x),
    );
    api.numeric("atan2(y, x) -> value", "Another name for `atan(y, x)`.", Pace::Slow, |[y, x]| libm::atan2(y, x));
    api.numeric("hypot(x, y) -> value", "The distance of the point (x, y) from the origin.", Pace::Slow, |[x, y]| {
        libm::hypot(x, y)
    });
    api.numeric("log(x, base) -> value", "The logarithm to any base.", Pace::Slow, |[x, base]| {
        libm::log(x) / libm::log(base)
    });
    api.numeric("pow(x, power) -> value", "`x ** power`, always as a float.", Pace::Slow, |[x, power]| {
        simd::power(x, power)
    });
}

/// `single` gives for one row what `kernel` gives for many.
fn vectorised(
    api: &mut Registry,
    signature: &str,
    description: &str,
    kernel: Kernel<1>,
    pace_of_single: Pace,
    single: impl Fn([f64; 1]) -> f64 + Copy + 'static,
) {
    api.formula(signature, description, move |inputs| Vectorised(kernel).apply(inputs));
    api.quick_numeric(signature, pace_of_single, single);
}

/// The functions that take or give integers.
fn register_whole_numbers(api: &mut Registry) {
    api.formula("abs(x) -> value", "The size of `x` without its sign.", |inputs| {
        Vectorised(kernels::abs).apply_or_integer(inputs, |[x]| checked(x.checked_abs(), 0, "-", x))
    });
    api.formula("min(a, b) -> value", "The smaller of the two.", |inputs| {
        Vectorised(kernels::min).apply_or_integer(inputs, |[a, b]| Ok(a.min(b)))
    });
    api.formula("max(a, b) -> value", "The larger of the two.", |inputs| {
        Vectorised(kernels::max).apply_or_integer(inputs, |[a, b]| Ok(a.max(b)))
    });
    api.formula("sign(x) -> int", "-1, 0 or 1.", |[x]| {
        x.floats()?.try_map(|x| sign(x).ok_or_else(|| fail("NaN has no sign"))).map(Operand::Integers)
    });
    api.formula("to_int(x) -> int", "Rounds towards zero, to an integer. `true` is 1.", |[x]| match x {
        Operand::Integers(_) => Ok(x),
        Operand::Booleans(booleans) => booleans.map(i64::from).map(Operand::Integers),
        _ => x.floats()?.try_map(to_integer).map(Operand::Integers),
    });
    api.formula("is_even(n) -> bool", "Whether an integer is even.", |[n]| {
        n.integers()?.map(|n| n % 2 == 0).map(Operand::Booleans)
    });
    api.formula("is_odd(n) -> bool", "Whether an integer is odd.", |[n]| {
        n.integers()?.map(|n| n % 2 != 0).map(Operand::Booleans)
    });
    let description = "A number as text for a label, such as `3.14`.";
    api.function("to_fixed(x, decimals) -> string", description, |x: Value, decimals: Value| -> Outcome<Text> {
        Ok(to_fixed(&x, &decimals)?.into())
    });
    let description = "The same, padded on the left to `width` characters. Its blanks and its minus are as wide as digits, so a changing number moves nothing.";
    let padded = |x: Value, decimals: Value, width: Value| -> Outcome<Text> {
        let (plain, width) = (to_fixed(&x, &decimals)?, number(&width)?.clamp(0.0, 40.0) as usize);
        let plain = plain.strip_prefix('-').filter(|rest| rest.bytes().all(|it| b"0.".contains(&it))).unwrap_or(&plain);
        budget::charge(80)?;
        Ok(format_compact!("{:\u{2007}>width$}", plain.replace('-', "\u{2012}")).into())
    };
    api.function("to_fixed(x, decimals, width) -> string", description, padded);

    api.quick("abs", |x: i64| x.checked_abs());
    api.quick_numeric("abs", Pace::Vectorised, |[x]| x.abs());
    api.quick("min", |a: i64, b: i64| Some(a.min(b)));
    api.quick_numeric("min", Pace::Vectorised, |[a, b]| kernels::smaller(a, b));
    api.quick("max", |a: i64, b: i64| Some(a.max(b)));
    api.quick_numeric("max", Pace::Vectorised, |[a, b]| kernels::larger(a, b));
    api.quick("sign", sign);
    api.quick("to_int", |x: i64| Some(x));
    api.quick("to_int", |x: f64| to_integer(x).ok());
    api.quick("to_int", |truth: bool| Some(i64::from(truth)));
    api.quick("is_even", |n: i64| Some(n % 2 == 0));
    api.quick("is_odd", |n: i64| Some(n % 2 != 0));
}

fn sign(x: f64) -> Option<i64> {
    x.partial_cmp(&0.0).map(|order| order as i64)
}

#[inline]
fn to_integer(x: f64) -> Outcome<i64> {
    let fits = (i64::MIN as f64..-(i64::MIN as f64)).contains(&x);
    if fits { Ok(x as i64) } else { Err(fail(format!("integer overflow: to_int({x})"))) }
}

fn to_fixed(x: &Value, decimals: &Value) -> Outcome<CompactString> {
    let (x, decimals) = (number(x)?, number(decimals)?.clamp(0.0, 20.0) as usize);
    budget::charge(if x.abs() < 1e15 { 40 } else { 2000 })?;
    Ok(format_compact!("{x:.decimals$}"))
}
