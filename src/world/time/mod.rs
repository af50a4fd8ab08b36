//! What changes with time alone: clips, trails, and moments between ticks.

pub mod blend;
mod looks;
pub mod motion;
pub mod rigs;
pub mod track;
