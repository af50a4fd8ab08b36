//! Solids that are cut from others or joined to them. Only this folder uses manifold-rust.

mod cache;
mod flush;
mod recipe;
mod solid;

pub use cache::{Combinations, Pieces};
pub use recipe::Recipe;
