//! Keys: which value each track leads to, and writing those values in every tick.

pub mod address;
pub mod binding;
pub mod playing;
pub mod queries;
pub mod store;
