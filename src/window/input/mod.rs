//! What the mouse and the keys do.

pub mod actions;
mod animating;
pub mod cameras;
pub mod controls;
pub mod handles;
pub mod keys;
mod overlay;
pub mod path;
pub mod posing;
pub mod rounding;
mod sound;
