//! The maths that scripts use: numbers, vectors and colours, singly or as columns.
//!
//! Everything here is a pure function of its arguments, and never touches the world. A function has
//! one implementation, which serves one value and a column of them alike.

mod blend;
mod colors;
mod comparisons;
mod grid;
mod motion;
mod neighbors;
mod noise;
mod numbers;
mod operators;
mod rows;
mod vectors;

pub(super) use comparisons::compare;
pub use motion::sequence::Sequence;
pub use motion::spring::Spring;
pub use neighbors::Neighbors;
pub use numbers::CONSTANTS;
pub(super) use operators::{binary, unary};
pub use rows::column::{Column, Element, MAX_COLUMN_LEN, Source};
pub(super) use rows::columns::checked_len;
pub use rows::each::Each;
pub use rows::fusion::Recipe;
pub use rows::kernels::all_finite;
pub(super) use rows::kernels::all_within;
pub use rows::operand::{Operand, Vectors, color, number, vector};
pub(super) use rows::operand::{boolean, unexpected};
pub(super) use rows::selection::{checked_row, picked_rows};

use super::registry::Registry;

pub(super) fn register(api: &mut Registry) {
    numbers::register(api);
    blend::register(api);
    vectors::register(api);
    colors::register(api);
    rows::columns::register(api);
    rows::selection::register(api);
    rows::reductions::register(api);
    neighbors::register(api);
    motion::easing::register(api);
    motion::sequence::register(api);
    motion::spring::register(api);
    noise::register(api);
}
