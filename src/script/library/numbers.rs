//! Rhai's maths functions, widened to integers, vectors and columns.

use std::f64::consts::{PI, TAU};

use super::formula::Formula::{self, Plain, Vectorised};
use super::operators::checked;
use super::{Outcome, Topic, Value, fail, kernels};
use crate::simd;

/// The constants that every script sees, with their descriptions.
pub const CONSTANTS: [(&str, f64, &str); 2] =
    [("PI", PI, "Half a turn in radians."), ("TAU", TAU, "A whole turn in radians.")];

const OF_ONE: [(&str, &str, Formula<1>); 25] = [
    ("sin(radians)", "The sine.", Vectorised(kernels::sin)),
    ("cos(radians)", "The cosine.", Vectorised(kernels::cos)),
    ("tan(radians)", "The tangent.", Plain(&|[x]| x.tan())),
    ("asin(x)", "The angle in radians whose sine is `x`.", Plain(&|[x]| x.asin())),
    ("acos(x)", "The angle in radians whose cosine is `x`.", Plain(&|[x]| x.acos())),
    ("atan(x)", "The angle in radians whose tangent is `x`.", Plain(&|[x]| x.atan())),
    ("sinh(x)", "The hyperbolic sine.", Plain(&|[x]| x.sinh())),
    ("cosh(x)", "The hyperbolic cosine.", Plain(&|[x]| x.cosh())),
    ("tanh(x)", "The hyperbolic tangent.", Plain(&|[x]| x.tanh())),
    ("asinh(x)", "The inverse of `sinh`.", Plain(&|[x]| x.asinh())),
    ("acosh(x)", "The inverse of `cosh`.", Plain(&|[x]| x.acosh())),
    ("atanh(x)", "The inverse of `tanh`.", Plain(&|[x]| x.atanh())),
    ("to_radians(degrees)", "An angle for `sin` and `cos`.", Plain(&|[x]| x.to_radians())),
    ("to_degrees(radians)", "An angle for `rotation`.", Plain(&|[x]| x.to_degrees())),
    ("sqrt(x)", "The square root.", Vectorised(kernels::sqrt)),
    ("exp(x)", "e to the power `x`.", Plain(&|[x]| x.exp())),
    ("ln(x)", "The natural logarithm.", Plain(&|[x]| x.ln())),
    ("log(x)", "The logarithm to base 10.", Plain(&|[x]| x.log10())),
    ("floor(x)", "Rounds down, to a float.", Vectorised(kernels::floor)),
    ("ceiling(x)", "Rounds up, to a float.", Plain(&|[x]| x.ceil())),
    ("ceil(x)", "Another name for `ceiling`.", Plain(&|[x]| x.ceil())),
    ("round(x)", "Rounds to the nearest whole float, and halves away from zero.", Plain(&|[x]| x.round())),
    ("int(x)", "Rounds towards zero, to a float.", Plain(&|[x]| x.trunc())),
    ("fraction(x)", "What `int` drops. It has the sign of `x`.", Plain(&|[x]| x.fract())),
    ("to_float(x)", "A float, so that `/` keeps the remainder.", Plain(&|[x]| x)),
];

const OF_TWO: [(&str, &str, Formula<2>); 5] = [
    ("atan(y, x)", "The angle in radians of the point (x, y), from -π to π.", Plain(&|[y, x]| y.atan2(x))),
    ("atan2(y, x)", "Another name for `atan(y, x)`.", Plain(&|[y, x]| y.atan2(x))),
    ("hypot(x, y)", "The distance of the point (x, y) from the origin.", Plain(&|[x, y]| x.hypot(y))),
    ("log(x, base)", "The logarithm to any base.", Plain(&|[x, base]| x.log(base))),
    ("pow(x, power)", "`x ** power`, always as a float.", Plain(&|[x, power]| x.powf(power))),
];

type Test = fn(f64) -> bool;

const TESTS: [(&str, &str, Test); 3] = [
    ("is_nan(x)", "Whether `x` is not a number, as `0.0 / 0` is.", f64::is_nan),
    ("is_finite(x)", "Whether `x` is neither infinite nor NaN.", f64::is_finite),
    ("is_infinite(x)", "Whether `x` is infinite.", f64::is_infinite),
];

pub fn register(api: &mut Topic) {
    api.heading("Numbers");
    for (name, value, _) in CONSTANTS {
        api.module().set_var(name, value);
    }
    for (signature, description, formula) in OF_ONE {
        api.formula(&format!("{signature} -> value"), description, move |inputs| formula.apply(inputs));
    }
    for (signature, description, formula) in OF_TWO {
        api.formula(&format!("{signature} -> value"), description, move |inputs| formula.apply(inputs));
    }
    for (signature, description, test) in TESTS {
        api.formula(&format!("{signature} -> bool"), description, move |[x]| {
            x.floats()?.map(test).map(Value::Booleans)
        });
    }
    // These replace Rhai's, so that a loop and a column agree to the last bit.
    api.function("sin(radians) -> value", "", |radians: f64| simd::sin_cos(radians).0);
    api.function("cos(radians) -> value", "", |radians: f64| simd::sin_cos(radians).1);
    register_whole_numbers(api);
}

/// A function such as `sin`, for a caller that has a plain float.
#[derive(Clone, Copy)]
pub struct OfOneNumber(Formula<'static, 1>);

impl OfOneNumber {
    #[inline]
    pub fn apply(self, x: f64) -> f64 {
        let mut out = [0.0];
        self.0.run([&[x]], &mut out);
        out[0]
    }
}

pub fn of_one_number(name: &str) -> Option<OfOneNumber> {
    let is_named = |signature: &str| signature.split('(').next() == Some(name);
    Some(OfOneNumber(match name {
        "sin" => Plain(&|[x]| simd::sin_cos(x).0),
        "cos" => Plain(&|[x]| simd::sin_cos(x).1),
        _ => OF_ONE.into_iter().find(|(signature, ..)| is_named(signature))?.2,
    }))
}

/// The functions that take or give integers.
fn register_whole_numbers(api: &mut Topic) {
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
        let sign = |x: f64| x.partial_cmp(&0.0).map(|order| order as i64).ok_or_else(|| fail("NaN has no sign"));
        x.floats()?.try_map(sign).map(Value::Integers)
    });
    api.formula("to_int(x) -> int", "Rounds towards zero, to an integer. `true` is 1.", |[x]| match x {
        Value::Integers(_) => Ok(x),
        Value::Booleans(booleans) => booleans.map(i64::from).map(Value::Integers),
        _ => x.floats()?.try_map(to_integer).map(Value::Integers),
    });
    api.formula("is_even(n) -> bool", "Whether an integer is even.", |[n]| {
        n.integers()?.map(|n| n % 2 == 0).map(Value::Booleans)
    });
    api.formula("is_odd(n) -> bool", "Whether an integer is odd.", |[n]| {
        n.integers()?.map(|n| n % 2 != 0).map(Value::Booleans)
    });
    api.formula("to_fixed(x, decimals) -> string", "A number as text for a label, such as `3.14`.", |[x, decimals]| {
        let decimals = decimals.single_number()?.clamp(0.0, 20.0) as usize;
        Ok(Value::Text(format!("{:.decimals$}", x.single_number()?).into()))
    });
}

fn to_integer(x: f64) -> Outcome<i64> {
    let fits = (i64::MIN as f64..-(i64::MIN as f64)).contains(&x);
    if fits { Ok(x as i64) } else { Err(fail(format!("integer overflow: to_int({x})"))) }
}
