//! Node state as flat columns under stable ids, and the `Frame` to draw. Knows neither Rhai nor wgpu.

mod appearance;
mod batches;
mod bending;
mod blend;
mod build;
mod camera;
mod carry;
mod column;
mod frame;
mod group;
mod lookup;
mod matrices;
mod motion;
mod picture;
mod property;
mod rigs;
mod track;
mod transform;
mod tree;
mod writes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

pub use carry::NodeMap;
pub use column::{CHUNK, Column, Slots};
pub use frame::*;
pub use group::Group;
pub use property::{Part, Target};
pub use rigs::Rigged;
pub use transform::{Channel, Transform};
pub use tree::NodeId;
pub use writes::{Field, Writer};

use crate::format::{Color, Material, Settings};
use crate::plan::{Catalog, Content};

/// Scripts and clips advance in steps of one over this many seconds.
pub const TICKS_PER_SECOND: f64 = 60.0;

/// Everything about the nodes at one tick. A clone shares all that neither side then writes, so
/// cloning is how a tick is undone and how a moment is kept.
///
/// Methods that take a `NodeId` expect one that `contains` accepts.
#[derive(Clone, Debug)]
pub struct World {
    catalog: Arc<Catalog>,
    /// `None` until the first tick, while top-level code runs.
    tick: Option<u64>,

    tree: tree::Tree,
    identities: Column<build::Identity>,
    /// Position, rotation and scale: X, Y and Z of each.
    channels: [Column<f64>; 9],
    visible: Column<bool>,
    colors: Column<Option<Color>>,
    contents: Column<Arc<Content>>,

    materials: Arc<Vec<Arc<Material>>>,
    settings: Arc<Settings>,
    cameras: camera::Cameras,
    /// For each slot that places an animated model, the model's nodes.
    rigs: Arc<BTreeMap<u32, Arc<[NodeId]>>>,
    trails: Arc<BTreeMap<u32, track::Track>>,

    /// How many nodes of each name scripts have added.
    added: Arc<HashMap<Arc<str>, u32>>,
    /// The keys of the nodes that scripts have removed and a save would otherwise bring back.
    removed: Column<u64>,
    /// The slots that jumped in this tick.
    teleported: Arc<BTreeSet<u32>>,
    writes: writes::Log,
    /// What scripts wrote in their last tick before they failed.
    stopped_writes: Arc<Vec<(Writer, writes::Written)>>,
    /// Changes when a node with a script comes or goes.
    scripted_stamp: u64,

    lookups: lookup::Lookups,
    /// Worked out from the columns on demand, and shared by all clones.
    derived: Arc<Mutex<picture::Derived>>,
}

impl World {
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// Starts a tick: forgets the last one's writes and plays the models' clips.
    pub fn begin_tick(&mut self, tick: u64) {
        self.tick = Some(tick);
        self.writes = writes::Log::default();
        self.teleported = Arc::default();
        self.play_clips();
    }

    /// Ends a tick, after the scripts have run.
    pub fn end_tick(&mut self) {
        self.extend_trails();
    }

    /// Roughly the memory that this holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        let channels = self.channels.iter().zip(&other.channels).map(|(own, theirs)| own.bytes_apart_from(theirs));
        size_of::<Self>()
            + channels.sum::<usize>()
            + self.tree.links.bytes_apart_from(&other.tree.links)
            + self.identities.bytes_apart_from(&other.identities)
            + self.visible.bytes_apart_from(&other.visible)
            + self.colors.bytes_apart_from(&other.colors)
            + self.contents.bytes_apart_from(&other.contents)
            + self.writes.bytes()
            + self.trails.values().map(|track| track.len() * size_of::<glam::Vec3>()).sum::<usize>()
    }
}

/// A number that no earlier call gave, so that clones which part ways never agree by chance.
fn new_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
