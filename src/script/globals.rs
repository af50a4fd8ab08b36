//! The names that every function sees: `scene`, `node`, `params` and the like, and the file's constants.

use std::num::NonZeroUsize;

use rhai::{Dynamic, Engine, EvalAltResult, Position};

use super::api::{self, InputHandle, NodeHandle, ParamsHandle, SceneHandle};
use super::library::{Outcome, fail_with};
use super::{budget, session};
use crate::world::NodeId;

/// Each built-in name, with its type and description.
pub const GLOBALS: &[(&str, &str, &str)] = &[
    ("scene", "Scene", "The nodes, materials, camera and settings."),
    ("node", "Node", "In a script that a node names, that node."),
    ("params", "Params", "The values of the scene's `params`."),
    ("data", "Data", "The tables in the scene's `data`."),
    ("input", "Input", "The keyboard, the mouse and what is under the pointer."),
    ("index", "int", "In a script that a node names, `node.index`."),
    ("fraction", "number", "In a script that a node names, `node.fraction`."),
];

#[derive(Clone, Copy)]
pub enum Global {
    Scene,
    Node,
    Params,
    Data,
    Input,
    Index,
    Fraction,
    /// By its slot.
    Constant(usize),
}

/// In the order of `GLOBALS`.
const BUILT_IN: [Global; GLOBALS.len()] =
    [Global::Scene, Global::Node, Global::Params, Global::Data, Global::Input, Global::Index, Global::Fraction];

/// Rhai numbers a local variable by its distance from the end of the scope. No scope is this long, so
/// the numbers from here on stand for the built-in names, and then for constants.
const FIRST_INDEX: NonZeroUsize = NonZeroUsize::new(1 << 30).unwrap();

pub fn index_of_built_in(name: &str) -> Option<NonZeroUsize> {
    GLOBALS.iter().position(|(built_in, ..)| *built_in == name).map(|place| FIRST_INDEX.saturating_add(place))
}

pub fn index_of_constant(slot: usize) -> NonZeroUsize {
    FIRST_INDEX.saturating_add(GLOBALS.len() + slot)
}

/// `None` for the number of a local variable.
#[inline]
pub fn of_index(index: usize) -> Option<Global> {
    let place = index.checked_sub(FIRST_INDEX.get())?;
    Some(BUILT_IN.get(place).copied().unwrap_or_else(|| Global::Constant(place - GLOBALS.len())))
}

/// The form in which a constant is kept. Arrays and maps go in a cell, so that reading one item copies no others.
pub fn constant(value: Dynamic) -> Dynamic {
    if value.is_array() || value.is_map() { value.into_read_only().into_shared() } else { value }
}

pub fn register(engine: &mut Engine) {
    engine.on_var(|name, index, context| {
        budget::check_nesting(&context)?;
        of_index(index).map(|global| read(name, global)).transpose()
    });
}

fn read(name: &str, global: Global) -> Outcome<Dynamic> {
    match global {
        Global::Scene => Ok(Dynamic::from(SceneHandle)),
        Global::Params => Ok(Dynamic::from(ParamsHandle)),
        Global::Input => Ok(Dynamic::from(InputHandle)),
        Global::Data => Ok(session::with(|session| session.data.clone())),
        Global::Node => own_node(name).map(NodeHandle::wrap),
        Global::Index | Global::Fraction => api::property(NodeHandle::from(own_node(name)?).id()?, name),
        Global::Constant(slot) => match session::with(|session| session.copy.constants[slot].clone()) {
            Some(value) if value.is_locked() => Err(EvalAltResult::ErrorDataRace(name.into(), Position::NONE).into()),
            Some(value) => Ok(value),
            None => Err(fail_with(format!("`{name}` is used before it has a value"), "move the constant further up")),
        },
    }
}

/// `asked_for` is the name that the script used.
pub fn own_node(asked_for: &str) -> Outcome<NodeId> {
    session::with(|session| session.copy.node).ok_or_else(|| {
        fail_with(
            format!("there is no `{asked_for}` in one of the scene's own scripts"),
            "find a node with `scene[\"name\"]`, or name this file in a node's `script`",
        )
    })
}
