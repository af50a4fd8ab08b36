//! The state that the player's thread sends to a front end.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;

use super::SceneInfo;
use crate::diagnostic::Diagnostic;
use crate::script::Params;
use crate::world::{Frame, NodeId, World};

/// The player at one moment. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub frame: Frame,
    /// The nodes as `frame` shows them.
    pub world: World,
    /// The nodes as top-level code left them, with the record of what it wrote.
    pub start: World,
    /// Changes whenever `frame` may look different. A still scene sends a few snapshots a second for the clock alone.
    pub picture: u64,
    pub time: f64,
    pub paused: bool,
    pub speed: f64,
    pub loop_range: Option<(f64, f64)>,
    /// While a long replay runs: how far it has got, from 0 to 1. `time` is then where it is going,
    /// and the picture is the one from before.
    pub replay_progress: Option<f64>,
    /// Whether a save or a parameter change while playing has made this run differ from a replay.
    pub may_differ: bool,
    /// Whether the scene file has ever parsed. Until then the picture is empty.
    pub is_loaded: bool,
    pub problems: Arc<Vec<Diagnostic>>,
    pub scene: Arc<SceneInfo>,
    pub params: Arc<Params>,
    /// Every file that the scene names, found or not.
    pub files: Arc<[PathBuf]>,
    /// How many times changed files have been loaded.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "tests wait on it"))]
    pub reloads: u64,
    /// How many times the watcher has reported files, even ones that an overlay hides.
    pub disk_changes: u64,
    /// Why the scene's sound is not heard.
    pub sound_failure: Option<String>,
    /// How many `Command::Overlay`s have been taken in, and have their problems among `problems`.
    pub overlays: u64,
    pub reads_input: bool,
    /// The keys and mouse buttons that scripts have asked about, which the window leaves to them.
    pub inputs_asked: BTreeSet<String>,
    /// What scripts have printed since the last snapshot that was taken.
    pub prints: Vec<String>,
    pub timings: Timings,
    /// The selected node, followed across saves by its path.
    pub selected: Option<NodeId>,
    /// While paused: the selected node's times and world positions in the seconds before and after.
    pub trace: Arc<[(f64, DVec3)]>,
    /// While `Command::Inspect` is on: each script of the selected node, or else of the scene, with its variables.
    pub variables: Vec<(PathBuf, Vec<(String, String)>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// One tick of all scripts.
    pub tick: Duration,
    /// Working out matrices and batches for the frame.
    pub frame: Duration,
    pub scripts: Vec<(PathBuf, Duration)>,
}
