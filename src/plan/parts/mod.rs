//! What a planned node holds: its shape, its material and its other parts.

pub mod artwork;
pub mod content;
pub mod drawing;
pub mod held;
pub mod morph;
pub mod paint;
mod picture;
