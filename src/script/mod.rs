//! Runs Rhai scripts on the world. The only user of Rhai; it never reads the disk, and scripts never see the clock.

mod api;
pub mod budget;
mod carry;
mod code;
mod eval;
#[cfg(feature = "internals")]
mod evaluate;
mod explain;
pub mod failure;
mod host;
mod instance;
pub mod ir;
mod ledger;
pub mod library;
mod lint;
mod missing;
mod native;
mod prints;
pub mod reference;
mod registry;
mod round;
mod runtime;
mod session;
pub mod show;
mod standard;
mod successors;
pub mod value;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use indexmap::IndexMap;

pub use api::{check_key, key_names};
#[cfg(feature = "internals")]
pub use evaluate::Evaluated;
pub use host::{Host, Script};
pub use ir::GLOBALS;
pub use lint::{Surroundings, code_characters, lint, lint_alone, string_len};
pub use native::{Native, Standing};
pub use round::{FailedRun, UndoMode};
pub use runtime::Runtime;

use crate::audio::Analyser;
use crate::format::{Amount, ParamValue, Table};
use crate::plan::Catalog;

/// All that a run's scripts are given, besides the world, the parameters and the input.
pub struct Environment {
    pub host: Rc<Host>,
    pub scripts: foldhash::HashMap<PathBuf, Rc<Script>>,
    pub scene_scripts: Vec<PathBuf>,
    pub data: IndexMap<String, Arc<serde_json::Value>>,
    pub catalog: Arc<Catalog>,
    pub audio: Arc<Analyser>,
    pub seed: u64,
    pub duration: Option<f64>,
    pub markers: Table<Amount>,
}

pub type Params = IndexMap<String, ParamValue>;

/// The keyboard and the mouse during one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// The keys that are down, named as `check_key` names them.
    pub keys: BTreeSet<String>,
    /// Left, middle and right.
    pub buttons: [bool; 3],
    /// `None` while it is outside the picture.
    pub pointer: Option<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    /// From (-1, -1) at the picture's bottom left to (1, 1) at its top right.
    pub position: Vec2,
    /// The picture's width over its height.
    pub aspect: f32,
    /// The world ray through the pointer. Recording it lets a replay ignore how the window's camera was orbited.
    pub ray_origin: DVec3,
    pub ray_direction: Vec3,
}
