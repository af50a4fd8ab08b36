//! Which passes a frame needs, and those that cover a whole texture.

pub mod behind;
pub mod effects;
pub mod schedule;
pub mod screen;
