//! The serde types that are the scene format.

pub mod audio;
pub mod body;
pub mod buffer;
pub mod color;
pub mod keys;
pub mod light;
pub mod list;
pub mod material;
pub mod node;
pub mod number;
pub mod param;
pub mod scene;
pub mod shape;
pub mod sky;
pub mod table;
