//! Node state as flat columns under stable ids, and the `Frame` to draw. Knows neither Rhai nor wgpu.

mod column;
mod frame;

pub use column::{CHUNK, Column};
pub use frame::*;
