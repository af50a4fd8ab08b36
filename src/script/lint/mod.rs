//! Finds mistakes in a script without running it.

mod span;
mod syntax;

pub use span::span_at;
pub use syntax::parse_problem;

use super::{Environment, Params, Script};
use crate::diagnostic::Diagnostic;
use crate::world::World;

pub fn lint(_: &Script, _: &Environment, _: &Params, _: &World) -> Vec<Diagnostic> {
    Vec::new()
}
