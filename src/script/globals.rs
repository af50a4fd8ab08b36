//! The names that every function sees: `scene`, `node`, `params`, `data`, `input` and the file's constants.

use std::num::NonZeroUsize;

use rhai::{Dynamic, Engine, EvalAltResult, Position};

use super::api::{InputHandle, NodeHandle, ParamsHandle, SceneHandle};
use super::library::{Outcome, fail_with};
use super::{budget, session};

/// Each built-in name, with its type and description.
pub const GLOBALS: &[(&str, &str, &str)] = &[
    ("scene", "Scene", "The nodes, materials, camera and settings."),
    ("node", "Node", "In a script that a node names, that node."),
    ("params", "Params", "The values of the scene's `params`."),
    ("data", "Data", "The tables in the scene's `data`."),
    ("input", "Input", "The keyboard, the mouse and what is under the pointer."),
];

/// Rhai numbers a local variable by its distance from the end of the scope. No scope is this long, so
/// the numbers from here on stand for the built-in names, and then for constants.
const FIRST_INDEX: NonZeroUsize = NonZeroUsize::new(1 << 30).unwrap();

pub fn index_of_built_in(name: &str) -> Option<NonZeroUsize> {
    GLOBALS.iter().position(|(built_in, ..)| *built_in == name).map(|place| FIRST_INDEX.saturating_add(place))
}

pub fn index_of_constant(slot: usize) -> NonZeroUsize {
    FIRST_INDEX.saturating_add(GLOBALS.len() + slot)
}

pub fn is_global(index: usize) -> bool {
    index >= FIRST_INDEX.get()
}

/// The form in which a constant is kept. Arrays and maps go in a cell, so that reading one item copies no others.
pub fn constant(value: Dynamic) -> Dynamic {
    if value.is_array() || value.is_map() { value.into_read_only().into_shared() } else { value }
}

pub fn register(engine: &mut Engine) {
    engine.on_var(|name, index, context| {
        budget::check_nesting(&context)?;
        is_global(index).then(|| read(name, index)).transpose()
    });
}

pub fn read(name: &str, index: usize) -> Outcome<Dynamic> {
    let value = match (index - FIRST_INDEX.get()).checked_sub(GLOBALS.len()) {
        Some(slot) => session::with(|session| session.copy.constants[slot].clone()),
        None => Some(built_in(name)?),
    };
    match value {
        Some(value) if value.is_locked() => Err(EvalAltResult::ErrorDataRace(name.into(), Position::NONE).into()),
        Some(value) => Ok(value),
        None => Err(fail_with(format!("`{name}` is used before it has a value"), "move the constant further up")),
    }
}

fn built_in(name: &str) -> Outcome<Dynamic> {
    Ok(match name {
        "scene" => Dynamic::from(SceneHandle),
        "params" => Dynamic::from(ParamsHandle),
        "input" => Dynamic::from(InputHandle),
        "data" => session::with(|session| session.data.clone()),
        _ => Dynamic::from(NodeHandle::from(own_node()?)),
    })
}

fn own_node() -> Outcome<crate::world::NodeId> {
    session::with(|session| session.copy.node).ok_or_else(|| {
        fail_with(
            "there is no `node` in one of the scene's own scripts",
            "find one with `scene[\"name\"]`, or name this file in a node's `script`",
        )
    })
}
