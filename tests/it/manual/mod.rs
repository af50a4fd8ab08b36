//! The manual is true: its examples run, its pictures are what they draw, and its links lead somewhere.

mod commands;
mod examples;
#[cfg(not(target_os = "macos"))]
mod keys;
mod links;
mod page;
mod pictures;
mod saves;
mod scene_reference;
#[cfg(target_os = "linux")]
mod screenshots;
mod script_reference;
#[path = "../../../web/manual/examples.rs"]
mod trials;

pub use page::Page;
