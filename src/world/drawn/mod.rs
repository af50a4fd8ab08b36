//! The world as it is drawn, and what rays hit in it.

pub mod appearance;
pub mod batches;
pub mod bending;
pub mod camera;
pub mod extents;
pub mod frame;
pub mod mirrors;
mod picture;
pub mod solids;
