//! Lights, their shadows, and the sky.

pub mod cascades;
pub mod damage;
pub mod lighting;
pub mod lights;
pub mod mirrors;
pub mod shadows;
pub mod sky;
pub mod studio;
mod tints;
