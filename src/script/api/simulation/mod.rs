//! What scripts can do to the things that are simulated.

pub mod bodies;
pub mod buffers;
