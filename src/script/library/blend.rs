//! Blending between values, and keeping them in a range.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use glam::DVec3;

use super::rows::formula::Formula::{Plain, Vectorised};
use super::rows::kernels;
use super::rows::selection::gather;
use super::{Operand, colors, vectors};
use crate::animation::smooth;
use crate::script::budget::{self, Pace};
use crate::script::failure::{Outcome, fail, try_array};
use crate::script::registry::Registry;
use crate::script::value::{Tags, Value};

pub fn register(api: &mut Registry) {
    api.heading("Blending and ranges");
    register_blends(api);
    register_ranges(api);
}

fn register_blends(api: &mut Registry) {
    let description = "`from` at amount 0, `to` at 1, and on a straight line between and beyond them.";
    api.formula("lerp(from, to, amount) -> value", description, lerp);
    api.quick_numeric("lerp", Pace::Vectorised, kernels::between);
    let description = "As `lerp`, but colours blend in Oklab, which keeps their brightness even.";
    api.formula("mix(from, to, amount) -> value", description, mix);
    api.quick_numeric("mix", Pace::Vectorised, kernels::between);
    api.numeric(
        "lerp_angle(from, to, amount) -> value",
        "Blends degrees the short way round.",
        Pace::Plain,
        |[from, to, amount]| from + wrap(to - from, -180.0, 180.0) * amount,
    );
    let description = "Takes `x` from one range to another, without clamping.";
    api.numeric(
        "remap(x, from_low, from_high, to_low, to_high) -> value",
        description,
        Pace::Plain,
        |[x, from_low, from_high, low, high]| low + (high - low) * (x - from_low) / (from_high - from_low),
    );
    api.numeric("step(edge, x) -> value", "0 below `edge`, and 1 from there on.", Pace::Plain, |[edge, x]| {
        f64::from(x >= edge)
    });
    api.numeric(
        "smoothstep(low, high, x) -> value",
        "Rises smoothly from 0 at `low` to 1 at `high`.",
        Pace::Plain,
        |[low, high, x]| smooth(progress(x, low, high - low)),
    );
    let description = "Goes `distance` towards `target` in a straight line, and never past it.";
    api.formula("move_toward(current, target, distance) -> value", description, |inputs: [Operand; 3]| match inputs {
        [Operand::Vectors(_), ..] => vectors::move_toward(inputs),
        _ => Plain(&toward).apply(inputs),
    });
    api.quick("move_toward", |current: f64, target: f64, step: f64| Some(toward([current, target, step])));
    api.quick("move_toward", |current: DVec3, target: DVec3, step: f64| Some(vectors::toward(current, target, step)));
    let description = "The cubic Bézier curve from `a` to `d`, pulled towards `b` and `c`.";
    api.numeric("bezier(a, b, c, d, amount) -> value", description, Pace::Plain, |[a, b, c, d, t]| {
        let rest = 1.0 - t;
        rest * rest * (rest * a + 3.0 * t * b) + t * t * (3.0 * rest * c + t * d)
    });
    let description = "A smooth curve through an array of values: the first at amount 0, the last at 1.";
    add_along(api, "spline(values, amount) -> value", description, |[a, b, c, d], within| {
        Plain(&catmull_rom).apply([a, b, c, d, within])
    });
    let description = "Mixes along an array of colours or other values: the first at amount 0, the last at 1.";
    add_along(api, "gradient(values, amount) -> value", description, |[_, from, to, _], within| {
        mix([from, to, within])
    });
}

/// A function of the four values around a place in an array, and of how far that is between the middle two.
fn add_along(
    api: &mut Registry,
    signature: &str,
    description: &str,
    at: fn([Operand; 4], Operand) -> Outcome<Operand>,
) {
    api.raw(&[Tags::ANY; 2], signature, description, move |arguments| {
        budget::record(24);
        let (values, amount) = (column_of(arguments[0].take())?, Operand::read(arguments[1].take())?);
        neighbors_along(&values, amount).and_then(|(around, within)| at(around, within))?.into_value()
    });
}

/// As `Operand::read`, but caches the last few long arrays, since a path is sampled many times.
fn column_of(values: Value) -> Outcome<Operand> {
    const KEPT: usize = 4;
    const KEPT_LENS: Range<usize> = 32..1 << 18;
    thread_local! {
        /// By an array's series and length, which together say what it holds.
        static RECENT: RefCell<VecDeque<((u64, usize), Operand)>> = RefCell::default();
    }
    let key = match &values {
        Value::Array(items) if KEPT_LENS.contains(&items.len()) => (items.series(), items.len()),
        _ => return Operand::read(values),
    };
    RECENT.with_borrow_mut(|recent| {
        if let Some((_, column)) = recent.iter().find(|(known, _)| *known == key) {
            return Ok(column.clone());
        }
        let column = Operand::read(values)?;
        recent.truncate(KEPT - 1);
        recent.push_front((key, column.clone()));
        Ok(column)
    })
}

fn register_ranges(api: &mut Registry) {
    api.formula("clamp(x, low, high) -> value", "`x`, held between `low` and `high`.", |inputs| {
        Plain(&|[x, low, high]| clamp(x, low, high)).apply_or_integer(inputs, |[x, low, high]| Ok(clamp(x, low, high)))
    });
    api.quick("clamp", |x: i64, low: i64, high: i64| Some(clamp(x, low, high)));
    api.quick_numeric("clamp", Pace::Vectorised, |[x, low, high]| clamp(x, low, high));
    let description = "`x`, repeated so that it is at least `low` and below `high`: `wrap(-10, 0, 360)` is 350.";
    api.formula("wrap(x, low, high) -> value", description, |inputs| {
        Plain(&|[x, low, high]| wrap(x, low, high)).apply_or_integer(inputs, |[x, low, high]| {
            let wrapped = wrap_whole(x, low, high);
            wrapped.ok_or_else(|| fail(format!("cannot wrap {x} into the range from {low} to {high}")))
        })
    });
    api.quick("wrap", wrap_whole);
    api.quick_numeric("wrap", Pace::Plain, |[x, low, high]| wrap(x, low, high));
    api.numeric(
        "ping_pong(x, length) -> value",
        "Runs from 0 to `length` and back again as `x` grows.",
        Pace::Plain,
        |[x, length]| length - (wrap(x, 0.0, 2.0 * length) - length).abs(),
    );
}

fn toward([current, target, step]: [f64; 3]) -> f64 {
    target.max(current - step).min(current + step)
}

fn wrap_whole(x: i64, low: i64, high: i64) -> Option<i64> {
    Some(low + x.checked_sub(low)?.rem_euclid(high.checked_sub(low).filter(|&span| span > 0)?))
}

pub fn lerp(inputs: [Operand; 3]) -> Outcome<Operand> {
    Vectorised(kernels::lerp).apply(inputs)
}

pub fn mix(inputs: [Operand; 3]) -> Outcome<Operand> {
    if matches!(inputs[0], Operand::Colors(_) | Operand::Text(_)) { colors::mix(inputs) } else { lerp(inputs) }
}

/// 0 up to `start`, and 1 once `duration` has passed.
pub fn progress(x: f64, start: f64, duration: f64) -> f64 {
    if duration == 0.0 { f64::from(x >= start) } else { ((x - start) / duration).clamp(0.0, 1.0) }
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
fn neighbors_along(values: &Operand, amount: Operand) -> Outcome<([Operand; 4], Operand)> {
    let last = match values.rows() {
        None => return Err(values.unexpected("an array of values")),
        Some(0) => return Err(fail("there are no values in this array")),
        Some(len) => len as i64 - 1,
    };
    let place = amount.floats()?.map(|amount| amount.clamp(0.0, 1.0) * last as f64)?;
    let around =
        try_array(|offset| gather(values, &place.map(|place| (place as i64 + offset as i64 - 1).clamp(0, last))?))?;
    Ok((around, Operand::Floats(place.map(f64::fract)?)))
}

fn catmull_rom([a, b, c, d, t]: [f64; 5]) -> f64 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
