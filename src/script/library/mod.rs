//! The values and maths that scripts use: numbers, vectors and colours, singly or as columns.
//!
//! Everything here is a pure function of its arguments, and never touches the world. A function has
//! one implementation, which serves one value and a column of them alike.

mod blend;
mod colors;
mod column;
mod columns;
mod comparisons;
mod each;
mod easing;
mod failure;
mod formula;
mod grid;
mod kernels;
mod neighbors;
mod noise;
mod numbers;
mod operators;
mod reductions;
mod selection;
mod sequence;
mod spring;
mod topic;
mod value;
mod vectors;
pub mod work;

use std::any::TypeId;

use rhai::{Dynamic, Engine};

pub use column::{Column, Element, MAX_COLUMN_LEN, Source};
pub(super) use columns::checked_len;
pub use each::Each;
pub use easing::Easing;
pub(super) use failure::try_array;
pub use failure::{HINT, Outcome, fail, fail_with};
pub use kernels::all_finite;
pub(super) use kernels::all_within;
pub use numbers::CONSTANTS;
pub(super) use numbers::{OfOneNumber, of_one_number};
pub(super) use selection::picked_rows;
pub(super) use topic::consuming;
pub use topic::{GETTER, INDEX_GETTER, INDEX_SETTER, READ_ONLY, SETTER, Topic};
pub use value::{Value, Vec3, Vectors, color, number, vector};
pub(super) use value::{column_types, unexpected};

use crate::format::Color;
use neighbors::Neighbors;
use sequence::Sequence;
use spring::Spring;

/// Adds the library's types, operators and functions to an engine.
pub fn register(engine: &mut Engine) {
    let api = &mut Topic::new(engine, "Numbers");
    value::register(api);
    operators::register(api);
    comparisons::register(api);
    numbers::register(api);
    blend::register(api);
    vectors::register(api);
    colors::register(api);
    columns::register(api);
    selection::register(api);
    reductions::register(api);
    neighbors::register(api);
    easing::register(api);
    sequence::register(api);
    spring::register(api);
    noise::register(api);
}

/// Whether two values are exactly equal, or `None` if the first is not of one of the library's types.
pub fn same_value(first: &Dynamic, second: &Dynamic) -> Option<bool> {
    fn same<T: Clone + PartialEq + 'static>(first: &Dynamic, second: &Dynamic) -> Option<bool> {
        let first = first.read_lock::<T>()?;
        Some(second.read_lock::<T>().is_some_and(|second| *first == *second))
    }
    if let Some(value) = as_own_value(first) {
        return Some(as_own_value(second) == Some(value));
    }
    [same::<Sequence>, same::<Spring>, same::<Neighbors>].iter().find_map(|same| same(first, second))
}

/// The memory that a value holds, or `None` if it is not of one of the library's types.
pub fn approximate_bytes(value: &Dynamic) -> Option<usize> {
    (as_own_value(value).map(|value| value.bytes()))
        .or_else(|| value.read_lock::<Sequence>().map(|sequence| sequence.bytes()))
        .or_else(|| value.read_lock::<Spring>().map(|spring| spring.bytes()))
        .or_else(|| value.read_lock::<Neighbors>().map(|neighbors| neighbors.bytes()))
}

/// A vector or a colour as the scene format writes it.
pub fn to_json(value: &Dynamic) -> Option<serde_json::Value> {
    match value.type_id() {
        id if id == TypeId::of::<Vec3>() => Some(vector(value).ok()?.to_array().into()),
        id if id == TypeId::of::<Color>() => Some(color(value).ok()?.0.into()),
        _ => None,
    }
}

fn as_own_value(value: &Dynamic) -> Option<Value> {
    value::own_types().contains(&value.type_id()).then(|| Value::read(value.clone()).ok())?
}
