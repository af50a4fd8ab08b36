//! The cards around the picture.

pub mod buffers;
pub mod clip;
pub mod dialogs;
pub mod help;
pub mod inspector;
mod node_menus;
pub mod params;
pub mod problems;
pub mod readouts;
pub mod toolbar;
pub mod tree;
