//! The tracks that are playing, laid out for one quick pass in each tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::address::{Address, Holder};
use crate::animation::{Curve, Keyframes, list_origin};
use crate::format::{Keys, Origin, WrittenTrack};
use crate::world::{CHUNK, NodeId, Part, Transform};

/// How many slots share a list, which is copied when a script adds or removes one of their nodes.
const SLOTS_PER_BLOCK: u32 = 64;
const _: () = assert!(CHUNK.is_multiple_of(SLOTS_PER_BLOCK as usize));

/// A written track, and the value that it leads to. All copies of a node share it.
#[derive(Clone, Debug)]
pub struct Track {
    pub(super) table: Arc<Keys>,
    pub(super) index: usize,
    /// Where the track is written: in a node, a prefab, an override or the scene.
    pub origin: Origin,
    /// Its name in steps, with short forms such as `text` written out. The scene's `camera.` is left off.
    pub(super) steps: Vec<String>,
    pub address: Address,
    pub keyframes: Arc<Keyframes>,
}

impl Track {
    /// As it is written.
    pub fn name(&self) -> &str {
        self.table.get_index(self.index).map_or("", |(name, _)| name)
    }

    /// Whether it is in a `keys`, which a caption's subtitles are not. Front ends are shown no others.
    pub(super) fn is_written(&self) -> bool {
        !self.table.is_empty()
    }

    pub fn written(&self) -> &WrittenTrack {
        &self.table[self.index]
    }

    /// Where its list of keys is written.
    pub fn keys_origin(&self) -> Origin {
        list_origin(self.written(), self.origin.clone())
    }

    /// The time of each of the `written` keys, with markers looked up.
    pub fn times(&self) -> &[f64] {
        self.keyframes.curve().times()
    }
}

/// One thing to do for one node in each tick.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub action: Action,
    /// `NodeId::GONE` for the scene.
    pub node: NodeId,
    /// How many seconds this copy runs behind the keys.
    pub lag: f64,
    /// What a `repeat` adds to this copy's position or rotation, or multiplies its scale by.
    pub layout: DVec3,
    /// The track's own, kept here to spare a fetch from elsewhere in memory.
    pub curve: Curve,
    pub track: Arc<Track>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    /// Writes the track's numbers to a transform, from this axis on.
    Move(Transform, u8),
    /// Notes the track's numbers for the `Aim` that follows, from this axis on.
    LookAt(u8),
    /// Lifts a node that keys have moved onto its parent's land. `layout` has the position before any lift, for the
    /// axes that are not keyed.
    Stand { keyed: [bool; 3] },
    /// Turns the node towards its `look_at`. `layout` has the point that is written in the node.
    Aim,
    /// Writes any other kind of value.
    Write,
}

impl Step {
    /// Whether this is a written track's own step, and not one that follows from it.
    pub fn samples(&self) -> bool {
        !matches!(self.action, Action::Stand { .. } | Action::Aim) && self.track.is_written()
    }

    /// Whether it makes the node's pose jump after `earlier` and up to `later`.
    #[inline]
    pub fn jumps_between(&self, earlier: f64, later: f64) -> bool {
        self.curve.jumps_between(earlier - self.lag, later - self.lag)
            && matches!(self.action, Action::Move(..) | Action::LookAt(_))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Playing {
    /// The time that the values were last written for.
    pub(super) time: f64,
    /// The scene's tracks, without those that lead to its camera's node. Those of one parameter are side by side.
    pub(super) scene: Arc<[Step]>,
    /// By block, in order of slot. Parents usually come before their children.
    pub(super) nodes: Arc<BTreeMap<u32, Arc<Vec<Step>>>>,
    /// The node that the scene's `camera.` tracks lead to.
    pub(super) camera: Option<NodeId>,
}

impl Playing {
    pub fn is_empty(&self) -> bool {
        self.scene.is_empty() && self.nodes.is_empty()
    }

    /// The scene's come first, so that a node which copies a named material gets its keyed values.
    pub(super) fn lists(&self) -> impl Iterator<Item = &[Step]> {
        [&*self.scene].into_iter().chain(self.nodes.values().map(|steps| steps.as_slice()))
    }

    pub(super) fn of_node(&self, node: NodeId) -> &[Step] {
        self.nodes.get(&(node.slot() / SLOTS_PER_BLOCK)).map_or(&[], |steps| &steps[range_of(steps, node)])
    }

    pub(super) fn replace(&mut self, node: NodeId, steps: impl IntoIterator<Item = Step>) {
        let (blocks, number) = (Arc::make_mut(&mut self.nodes), node.slot() / SLOTS_PER_BLOCK);
        let block = Arc::make_mut(blocks.entry(number).or_default());
        block.splice(range_of(block, node), steps);
        if block.is_empty() {
            blocks.remove(&number);
        }
    }

    pub fn forget(&mut self, node: NodeId) {
        if !self.of_node(node).is_empty() {
            self.replace(node, []);
        }
    }

    pub fn forget_scene(&mut self) {
        (self.scene, self.camera) = Default::default();
    }

    /// The slots whose tracks must be read again if materials or markers have changed. Some may come twice.
    pub fn slots_that_depend(&self, on_materials: bool, on_markers: bool) -> impl Iterator<Item = u32> {
        let steps = self.nodes.values().filter(move |_| on_materials || on_markers).flat_map(|steps| steps.iter());
        let depends = move |step: &&Step| {
            let has_marker =
                || step.track.is_written() && step.track.written().keys.iter().any(|key| key.at.marker().is_some());
            let is_painted = matches!(step.track.address.holder, Holder::Part(Part::Material) | Holder::Color);
            (on_materials && is_painted) || (on_markers && has_marker())
        };
        steps.filter(depends).map(|step| step.node.slot())
    }

    /// Roughly the memory that this holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        let is_shared = |number, own| other.nodes.get(number).is_some_and(|theirs| Arc::ptr_eq(own, theirs));
        let own = self.nodes.iter().filter(|&(number, own)| !is_shared(number, own));
        own.map(|(_, steps)| size_of_val(steps.as_slice())).sum()
    }
}

fn range_of(steps: &[Step], node: NodeId) -> std::ops::Range<usize> {
    steps.partition_point(|step| step.node.slot() < node.slot())
        ..steps.partition_point(|step| step.node.slot() <= node.slot())
}
