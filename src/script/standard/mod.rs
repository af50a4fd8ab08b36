//! Rhai's own library. What must be quick, or calls a script's functions, is written here. The rest is Rhai's.

mod arrays;
pub mod bridge;
mod callbacks;
mod json;
mod language;
mod maps;
mod span;
mod steps;
mod strings;

pub use steps::Steps;

use super::registry::Registry;

pub fn register(api: &mut Registry) {
    api.as_in_rhai();
    language::register(api);
    arrays::register(api);
    callbacks::register(api);
    maps::register(api);
    json::register(api);
    strings::register(api);
    steps::register(api);
}
