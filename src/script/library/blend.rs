//! Blending between values, and keeping them in a range.

use super::failure::try_array;
use super::formula::Formula::{Plain, Vectorised};
use super::selection::gather;
use super::{Outcome, Topic, Value, colors, fail, kernels, vectors};

pub fn register(api: &mut Topic) {
    api.heading("Blending and ranges");
    register_blends(api);
    register_ranges(api);
}

fn register_blends(api: &mut Topic) {
    let description = "`from` at amount 0, `to` at 1, and on a straight line between and beyond them.";
    api.formula("lerp(from, to, amount) -> value", description, lerp);
    let description = "As `lerp`, but colours blend in Oklab, which keeps their brightness even.";
    api.formula("mix(from, to, amount) -> value", description, mix);
    api.formula("lerp_angle(from, to, amount) -> value", "Blends degrees the short way round.", |inputs| {
        Plain(&|[from, to, amount]| from + wrap(to - from, -180.0, 180.0) * amount).apply(inputs)
    });
    let description = "Takes `x` from one range to another, without clamping.";
    api.formula("remap(x, from_low, from_high, to_low, to_high) -> value", description, |inputs| {
        Plain(&|[x, from_low, from_high, low, high]| low + (high - low) * (x - from_low) / (from_high - from_low))
            .apply(inputs)
    });
    api.formula("step(edge, x) -> value", "0 below `edge`, and 1 from there on.", |inputs| {
        Plain(&|[edge, x]| f64::from(x >= edge)).apply(inputs)
    });
    api.formula("smoothstep(low, high, x) -> value", "Rises smoothly from 0 at `low` to 1 at `high`.", |inputs| {
        Plain(&|[low, high, x]| smooth(progress(x, low, high - low))).apply(inputs)
    });
    let description = "Goes `distance` towards `target` in a straight line, and never past it.";
    api.formula("move_toward(current, target, distance) -> value", description, |inputs: [Value; 3]| match inputs {
        [Value::Vectors(_), ..] => vectors::move_toward(inputs),
        _ => Plain(&|[current, target, step]| target.max(current - step).min(current + step)).apply(inputs),
    });
    let description = "The cubic Bézier curve from `a` to `d`, pulled towards `b` and `c`.";
    api.formula("bezier(a, b, c, d, amount) -> value", description, |inputs| {
        Plain(&|[a, b, c, d, t]| {
            let rest = 1.0 - t;
            rest * rest * (rest * a + 3.0 * t * b) + t * t * (3.0 * rest * c + t * d)
        })
        .apply(inputs)
    });
    let description = "A smooth curve through an array of values: the first at amount 0, the last at 1.";
    api.formula("spline(values, amount) -> value", description, |[values, amount]| {
        let ([a, b, c, d], within) = neighbors_along(&values, amount)?;
        Plain(&catmull_rom).apply([a, b, c, d, within])
    });
    let description = "Mixes along an array of colours or other values: the first at amount 0, the last at 1.";
    api.formula("gradient(values, amount) -> value", description, |[values, amount]| {
        let ([_, from, to, _], within) = neighbors_along(&values, amount)?;
        mix([from, to, within])
    });
}

fn register_ranges(api: &mut Topic) {
    api.formula("clamp(x, low, high) -> value", "`x`, held between `low` and `high`.", |inputs| {
        Plain(&|[x, low, high]| clamp(x, low, high)).apply_or_integer(inputs, |[x, low, high]| Ok(clamp(x, low, high)))
    });
    let description = "`x`, repeated so that it is at least `low` and below `high`: `wrap(-10, 0, 360)` is 350.";
    api.formula("wrap(x, low, high) -> value", description, |inputs| {
        Plain(&|[x, low, high]| wrap(x, low, high)).apply_or_integer(inputs, |[x, low, high]| {
            let offset = x.checked_sub(low).zip(high.checked_sub(low).filter(|&span| span > 0));
            let wrapped = offset.map(|(offset, span)| low + offset.rem_euclid(span));
            wrapped.ok_or_else(|| fail(format!("cannot wrap {x} into the range from {low} to {high}")))
        })
    });
    api.formula("ping_pong(x, length) -> value", "Runs from 0 to `length` and back again as `x` grows.", |inputs| {
        Plain(&|[x, length]| length - (wrap(x, 0.0, 2.0 * length) - length).abs()).apply(inputs)
    });
}

pub fn lerp(inputs: [Value; 3]) -> Outcome<Value> {
    Vectorised(kernels::lerp).apply(inputs)
}

pub fn mix(inputs: [Value; 3]) -> Outcome<Value> {
    if matches!(inputs[0], Value::Colors(_) | Value::Text(_)) { colors::mix(inputs) } else { lerp(inputs) }
}

/// 0 up to `start`, and 1 once `duration` has passed.
pub fn progress(x: f64, start: f64, duration: f64) -> f64 {
    if duration == 0.0 { f64::from(x >= start) } else { ((x - start) / duration).clamp(0.0, 1.0) }
}

pub fn smooth(amount: f64) -> f64 {
    amount * amount * (3.0 - 2.0 * amount)
}

/// Unlike the standard library's, it does not panic on a range that is the wrong way round.
fn clamp<T: PartialOrd>(x: T, low: T, high: T) -> T {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

pub fn wrap(x: f64, low: f64, high: f64) -> f64 {
    let wrapped = low + (x - low).rem_euclid(high - low);
    // Rounding can land on `high`.
    if wrapped == high || low == high { low } else { wrapped }
}

/// The four values around the place that `amount` picks along `values`, and how far it is between the middle two.
fn neighbors_along(values: &Value, amount: Value) -> Outcome<([Value; 4], Value)> {
    let last = match values.rows() {
        None => return Err(values.unexpected("an array of values")),
        Some(0) => return Err(fail("there are no values in this array")),
        Some(len) => len as i64 - 1,
    };
    let place = amount.floats()?.map(|amount| amount.clamp(0.0, 1.0) * last as f64)?;
    let around =
        try_array(|offset| gather(values, &place.map(|place| (place as i64 + offset as i64 - 1).clamp(0, last))?))?;
    Ok((around, Value::Floats(place.map(f64::fract)?)))
}

fn catmull_rom([a, b, c, d, t]: [f64; 5]) -> f64 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
