//! Node state as flat columns under stable ids, and the `Frame` to draw. Knows neither Rhai nor wgpu.

mod bodies;
mod build;
mod carry;
mod drawn;
mod keys;
mod naming;
mod placement;
mod property;
mod revision;
mod scripted;
mod storage;
mod structure;
mod time;
mod write_log;
mod writes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub use bodies::{Contact, MAX_COLLIDER_TRIANGLES, MAX_FAULTS, Motion, Request};
pub use carry::NodeMap;
pub use drawn::appearance::UNLIT_MATERIAL;
pub use drawn::camera::FRAMING_DIRECTION;
pub use drawn::flat::{Flat, distance_to_segment};
pub use drawn::frame::*;
pub use drawn::sections::{Piece, Pieces};
pub use keys::address::{Address, Holder};
pub use keys::queries::{KeyValue, PlayedTrack};
pub use naming::numbering::Seeds;
pub use placement::overlay::picture_from_shares;
pub use placement::transform::{Channel, Transform};
pub use property::{Kept, Part, Target};
pub use storage::chunked_vec::{CHUNK, ChunkedVec, Slots};
pub use storage::effort;
pub use storage::group::Group;
pub use storage::tree::NodeId;
pub use time::buffers::BufferMoment;
pub use time::rigs::Rigged;
pub use time::tape::{Cells, TAPE_BYTES, Tape, TapeEntry};
pub use time::thinning::least_missed;
pub use writes::{Field, Writer};

use crate::format::{Color, Material, Settings};
use crate::plan::{Blueprint, Catalog, Content, Pose};
use naming::identity::Identity;
use storage::rows;

/// Scripts and clips advance in steps of one over this many seconds.
pub const TICKS_PER_SECOND: f64 = 60.0;

/// Identities have small chunks, because copying one touches reference counts all over memory.
const IDENTITY_CHUNK: usize = 32;

/// A count for each name. It is a persistent map because any tick may add a name, and copies must stay cheap.
type Counts = rpds::RedBlackTreeMapSync<Arc<str>, u32>;

rows::declare_world! {
    columns {
        visible: bool = |blueprint| blueprint.visible,
        /// What a script has given the node in place of its material's colour.
        colors: Option<Color> = |_| None,
        contents: Arc<Content> = |blueprint| blueprint.content.clone(),
    }

    /// Everything about the nodes at one tick. A clone shares all that neither side then writes, so
    /// cloning is how a tick is undone and how a moment is kept.
    ///
    /// Methods that take a `NodeId` expect one that `contains` accepts.
    #[derive(Clone, Debug)]
    pub struct World {
        catalog: Arc<Catalog>,
        /// What the files' nodes were made from, and how earlier saves have numbered the unnamed ones.
        roots: Arc<[Arc<Blueprint>]>,
        numbering: Option<Arc<naming::numbering::Numbering>>,
        /// `None` until the first tick, while top-level code runs.
        tick: Option<u64>,

        tree: storage::tree::Tree,
        identities: ChunkedVec<Identity, IDENTITY_CHUNK>,

        materials: Arc<Vec<Arc<Material>>>,
        settings: Arc<Settings>,
        cameras: drawn::camera::Cameras,
        /// For each slot that places an animated model, the model's nodes.
        rigs: Arc<BTreeMap<u32, Arc<[NodeId]>>>,
        trails: Arc<BTreeMap<u32, time::track::Track>>,
        keys: keys::store::Playing,
        buffers: Arc<time::buffers::Buffers>,
        bodies: bodies::Bodies,
        /// Whether any node has had a `combine`.
        has_operands: bool,

        /// How many nodes of each name scripts have added.
        added: Counts,
        /// The keys of the nodes that scripts have removed and a save would otherwise bring back.
        removed: ChunkedVec<u64>,
        starts: naming::starts::Starts,
        /// The slots that jumped in this tick.
        teleported: Arc<BTreeSet<u32>>,
        writes: write_log::Log,
        /// What scripts wrote in their last tick before they failed.
        stopped_writes: Arc<Vec<(Writer, writes::Written)>>,
        /// The slots of the nodes that have a script.
        scripted: Arc<BTreeSet<u32>>,
        /// Changes when a node with a script comes or goes.
        scripted_stamp: u64,

        lookups: naming::lookup::Lookups,
        /// Worked out from the columns on demand, and shared by all clones.
        derived: Arc<Mutex<Derived>>,
    }
}

impl World {
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// Starts a tick: forgets the last one's writes and plays the models' clips and then the keys.
    pub fn begin_tick(&mut self, tick: u64) {
        self.tick = Some(tick);
        self.writes = write_log::Log::default();
        if !self.teleported.is_empty() {
            self.teleported = Arc::default();
        }
        self.play_clips();
        self.play_keys(self.tick_time());
    }

    /// Roughly the memory that this holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        size_of::<Self>()
            + self.column_pairs(other).map(|pair| pair.bytes_apart()).sum::<usize>()
            + self.content_bytes_apart_from(other)
            + self.tree.links.bytes_apart_from(&other.tree.links)
            + self.tree.generations.bytes_apart_from(&other.tree.generations)
            + self.identities.bytes_apart_from(&other.identities)
            + self.writes.bytes()
            + self.buffer_bytes_apart_from(other)
            + self.keys.bytes_apart_from(&other.keys)
            + self.bodies.bytes_apart_from(&other.bodies)
            + self.trails.values().map(|track| track.len() * size_of::<glam::Vec3>()).sum::<usize>()
    }

    fn content_bytes_apart_from(&self, other: &Self) -> usize {
        let bytes = |slot: usize| {
            let (own, first) = (&self.contents[slot], &self.identities[slot].blueprint.content);
            let theirs = other.contents.get(slot).unwrap_or(first);
            // What the blueprint holds is there whether or not this world is kept.
            let is_shared = Arc::ptr_eq(own, theirs) || Arc::ptr_eq(own, first);
            if is_shared {
                0
            } else {
                size_of::<Content>() + own.bytes_apart_from(theirs).min(own.bytes_apart_from(first))
            }
        };
        self.contents.slots_apart_from(&other.contents).map(bytes).sum()
    }
}

#[derive(Debug, Default)]
struct Derived {
    matrices: placement::matrices::Matrices,
    recentred: placement::origin::Recentred,
    batches: drawn::batches::Batches,
    combining: drawn::combining::Combining,
    morphs: drawn::bending::Morphs,
    sections: drawn::sections::Sections,
    solids: drawn::solids::Solids,
    overlay_tops: drawn::overlay::OverlayTops,
}

/// A number that no earlier call gave, so that clones which part ways never agree by chance.
pub fn new_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
