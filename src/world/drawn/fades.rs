//! How opaque each node is, once the `opacity` of all above it is multiplied in.

use std::collections::BTreeSet;

use crate::plan::Content;
use crate::world::{ChunkedVec, Fade, NodeId, World};

impl World {
    /// The product of the node's `opacity` and that of each node above it.
    pub fn total_opacity(&self, node: NodeId) -> f64 {
        self.lineage(node).map(|above| self.content(above).opacity()).product()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Fades {
    /// As in `Frame::fades`.
    pub by_slot: ChunkedVec<Fade>,
    /// The slots whose own `opacity` is below 1.
    faded: BTreeSet<u32>,
    is_stale: bool,
}

impl Fades {
    pub fn forget_nodes(&mut self) {
        self.faded.clear();
        self.is_stale = true;
    }

    /// Takes note of a node whose `opacity` may be new.
    pub fn note(&mut self, slot: u32, content: &Content) {
        if content.opacity() < 1.0 {
            self.faded.insert(slot);
        } else {
            self.faded.remove(&slot);
        }
        self.is_stale = true;
    }

    pub fn update(&mut self, world: &World) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let mut fades = ChunkedVec::filled(Fade::NONE, if self.faded.is_empty() { 0 } else { world.contents.len() });
        let is_outermost = |top: &&u32| !world.tree.lineage(**top).skip(1).any(|above| self.faded.contains(&above));
        let mut opacities = Vec::new();
        for (family, &top) in (0..).zip(self.faded.iter().filter(is_outermost)) {
            for (slot, depth) in [(top, 0)].into_iter().chain(world.tree.walk(top).map(|(slot, at)| (slot, at + 1))) {
                opacities.truncate(depth);
                let opacity = opacities.last().unwrap_or(&1.0) * world.contents[slot as usize].opacity();
                opacities.push(opacity);
                fades.set(slot as usize, Fade { opacity: opacity as f32, family });
            }
        }
        if fades.len() != self.by_slot.len() {
            self.by_slot = fades;
            return;
        }
        // Chunks that are the same keep their address, by which the renderer knows that it has nothing to redo.
        let changed: Vec<_> = fades.slots_that_differ(&self.by_slot).collect();
        changed.into_iter().for_each(|slot| self.by_slot.set(slot, fades[slot]));
    }
}
