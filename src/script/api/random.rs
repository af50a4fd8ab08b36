//! Seeded random numbers. Each copy of a script has a stream of its own.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec3;

use crate::script::budget;
use crate::script::failure::{Outcome, fail, fail_with, try_array};
use crate::script::library::{self, Column, Each, Operand, Vectors};
use crate::script::registry::{Quick, Registry};
use crate::script::session::draw;
use crate::script::value::{Array, Value};

pub fn register(api: &mut Registry) {
    api.function("random() -> number", "A float from 0 up to 1, the same in every run.", || draw(Rng::f64));
    let description = "A float from `low` up to `high`. Two vectors give a point in the box between them.";
    api.formula("random(low, high) -> value", description, |[low, high]| {
        if low.is_number() && high.is_number() {
            return between(low.floats()?, high.floats()?).map(Operand::Floats);
        }
        let (low, high) = (low.axes()?, high.axes()?);
        try_array(|axis| between(low[axis].clone(), high[axis].clone())).map(Operand::Vectors)
    });
    api.function(
        "random_int(low: int, high: int) -> int",
        "A whole number from `low` to `high`, both included.",
        |low: i64, high: i64| {
            let empty = || fail_with(format!("there is no number from {low} to {high}"), "put the smaller one first");
            (low <= high).then(|| draw(|stream| stream.i64(low..=high))).ok_or_else(empty)
        },
    );
    let description = "A float from the normal distribution with mean 0 and standard deviation 1.";
    api.function("random_normal() -> number", description, || draw(normal));
    let description = "A vector of length 1, equally likely in every direction.";
    api.function("random_direction() -> vec3", description, || draw(direction));
    api.function("random_item(items: array) -> value", "One of an array's items.", |items: Array| -> Outcome<Value> {
        let picked = (!items.is_empty()).then(|| draw(|stream| stream.u64(..items.len() as u64)));
        picked.map(|index| items[index as usize].clone()).ok_or_else(|| fail("an empty array has no item to pick"))
    });
    api.mutator("shuffle(items: array)", "Puts an array in a random order.", |items: &mut Array| -> Outcome<()> {
        budget::charge(4 * items.len())?;
        let items = items.items_mut()?;
        draw(|stream| (1..items.len()).for_each(|last| items.swap(last, stream.u64(..=last as u64) as usize)));
        Ok(())
    });
    api.quick("random", || Some(draw(Rng::f64)));
    api.quick("random", |low: f64, high: f64| Some(low + (high - low) * draw(Rng::f64)));
    api.quick("random_int", |low: i64, high: i64| (low <= high).then(|| draw(|stream| stream.i64(low..=high))));
    api.add_quick("random_normal", Quick::of(|| Some(draw(normal))).costing(4));
    api.add_quick("random_direction", Quick::of(|| Some(draw(direction))).costing(4));
    register_columns(api);
}

fn register_columns(api: &mut Registry) {
    let description = "A column of what `count` calls of `random()` would give.";
    api.function("random_column(count: int) -> Numbers", description, |count: i64| {
        many(count, Rng::f64).map(Column::from)
    });
    let description = "A column of `count` such floats.";
    api.function("random_normal(count: int) -> Numbers", description, |count: i64| {
        many(count, normal).map(Column::from)
    });
    api.function("random_direction(count: int) -> Vectors", "A column of `count` such vectors.", |count: i64| {
        many(count, direction).map(|vectors| Vectors::collect(&vectors))
    });
}

fn many<T>(count: i64, take: fn(&mut Rng) -> T) -> Outcome<Vec<T>> {
    let len = library::checked_len(count)?;
    budget::make_room(len * size_of::<T>())?;
    budget::charge(len * size_of::<T>() / 2)?;
    Ok(draw(|stream| (0..len).map(|_| take(stream)).collect()))
}

fn between(low: Each<f64>, high: Each<f64>) -> Outcome<Each<f64>> {
    let at = |row, share: f64| low.at(row) + (high.at(row) - low.at(row)) * share;
    let Some(len) = low.rows().or(high.rows()) else { return Ok(Each::One(at(0, draw(Rng::f64)))) };
    high.expect_len(len)?;
    let shares = many(len as i64, Rng::f64)?;
    Ok(Each::Many(Column::collect(shares.into_iter().enumerate().map(|(row, share)| at(row, share)))))
}

/// Box and Muller's method.
fn normal(stream: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - stream.f64())).sqrt() * crate::simd::sin_cos(TAU * stream.f64()).1
}

/// Equal bands of a sphere have equal areas (Archimedes).
fn direction(stream: &mut Rng) -> DVec3 {
    let (height, (sine, cosine)) = (2.0 * stream.f64() - 1.0, crate::simd::sin_cos(TAU * stream.f64()));
    let radius = (1.0 - height * height).sqrt();
    DVec3::new(radius * cosine, height, radius * sine)
}
