//! What each camera or light sees, sorted into draws.

mod bound;
pub mod culling;
pub mod fades;
pub mod glass;
pub mod inventory;
pub mod layers;
pub mod ordered;
pub mod painter;
pub mod text;
pub mod viewpoint;
