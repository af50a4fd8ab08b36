//! What changes with time alone: clips, trails, buffers, and moments between ticks.

pub mod blend;
pub mod buffers;
mod looks;
pub mod motion;
pub mod rigs;
pub mod tape;
pub mod thinning;
pub mod track;
