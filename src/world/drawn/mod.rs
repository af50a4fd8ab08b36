//! The world as it is drawn, and what rays hit in it.

pub mod appearance;
pub mod batches;
pub mod bending;
pub mod call_outs;
pub mod camera;
pub mod combining;
pub mod extents;
mod fades;
pub mod flat;
pub mod frame;
pub mod mirrors;
pub mod overlay;
mod picture;
pub mod sections;
pub mod solids;
