//! Which passes a frame needs, their order, and those that cover a whole texture.

pub mod background;
pub mod behind;
pub mod effects;
pub mod order;
mod scene;
pub mod schedule;
pub mod screen;
