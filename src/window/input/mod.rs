//! What the mouse and the keys do.

pub mod actions;
mod animating;
pub mod controls;
pub mod handles;
pub mod keys;
pub mod orbit;
pub mod rounding;
pub mod viewport;
