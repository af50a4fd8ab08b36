//! Which passes a frame needs, their order, and those that cover a whole texture.

pub mod behind;
pub mod effects;
pub mod order;
pub mod schedule;
pub mod screen;
