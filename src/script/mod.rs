//! script

pub mod library;
