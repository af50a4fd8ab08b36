//! The selected node, followed across saves and seeks, which give nodes new ids.

use std::sync::Arc;

use foldhash::HashMap;

use crate::format::{Origin, Step};
use crate::plan::Catalog;
use crate::world::{NodeId, World};

#[derive(Debug, Default)]
pub struct Selection {
    /// The node's `World::key`. It is kept even after a seek to a time before the node existed.
    key: Option<u64>,
    node: Option<NodeId>,
    /// The slots of the node and all below it.
    slots: Arc<[u32]>,
    /// The structure that `node` and `slots` belong to.
    structure_stamp: u64,
    /// Finds the node once it has another name or parent, and so another key.
    written: Option<Written>,
    /// Whether the user has unlocked numbers that a script sets. Editing them works if the script builds on them.
    pub is_unlocked: bool,
}

/// A node's item in a file, and which of the nodes made from that it is.
#[derive(Debug)]
struct Written {
    item: Origin,
    /// The keys of the nodes above it.
    above: Vec<u64>,
    copy: Option<u32>,
    /// Whether the item is to take over from the selected node, once the player has it.
    is_awaited: bool,
    /// Tells which version of the files it was last looked for in.
    sought_in: Option<Arc<Catalog>>,
}

impl Selection {
    pub fn new(world: &World, node: Option<NodeId>) -> Self {
        let slots = node.into_iter().flat_map(|node| world.subtree(node)).map(NodeId::slot).collect();
        let written = node.and_then(|node| {
            let above = world.lineage(node).skip(1).map(|above| world.key(above)).collect();
            let (item, copy) = (written_item(world, node)?, world.label(node).copy);
            Some(Written { item, above, copy, is_awaited: false, sought_in: None })
        });
        Self {
            key: node.map(|node| world.key(node)),
            node,
            slots,
            structure_stamp: world.structure_stamp(),
            written,
            is_unlocked: false,
        }
    }

    /// Goes on to a newer world. `found` is where the player has found the node in it.
    pub fn follow(&mut self, world: &World, found: Option<NodeId>) {
        let Some(key) = self.key.filter(|_| self.structure_stamp != world.structure_stamp()) else { return };
        let is_it = |node: &NodeId| world.contains(*node) && world.key(*node) == key;
        let followed = Self::new(world, self.node.filter(is_it).or(found));
        let written = self.written.take().filter(|written| written.is_awaited || followed.node.is_none());
        let (key, written) = (followed.key.or(self.key), written.or(followed.written));
        *self = Self { key, written, is_unlocked: self.is_unlocked, ..followed };
    }

    /// Asks for the node of an item that has just been written. If that was deleted, undoing brings the selection back.
    pub fn expect(&mut self, item: Origin) {
        let (above, copy) = self.written.take().map(|written| (written.above, written.copy)).unwrap_or_default();
        self.written = Some(Written { item, above, copy, is_awaited: true, sought_in: None });
    }

    /// The node to select in place of one that is awaited or lost. `follow` gives an item's place in the newest text.
    pub fn find_again(&mut self, world: &World, follow: impl FnOnce(&Origin) -> Option<Origin>) -> Option<NodeId> {
        let written = self.written.as_mut().filter(|written| written.is_awaited || self.node.is_none())?;
        if written.sought_in.replace(world.catalog().clone()).is_some_and(|last| Arc::ptr_eq(&last, world.catalog())) {
            return None;
        }
        let Some(item) = follow(&written.item) else {
            (self.key, self.node, self.slots) = Default::default();
            return None;
        };
        let mut known = HashMap::default();
        let is_made_from_it = |node: &NodeId| {
            let is_it = || written_item(world, *node).is_some_and(|own| own == item);
            *known.entry(Arc::as_ptr(world.blueprint(*node))).or_insert_with(is_it)
        };
        world.nodes().filter(is_made_from_it).min_by_key(|&node| {
            let shared = world.lineage(node).filter(|&above| written.above.contains(&world.key(above))).count();
            (std::cmp::Reverse(shared), world.label(node).copy != written.copy)
        })
    }

    pub fn node(&self) -> Option<NodeId> {
        self.node
    }

    pub fn key(&self) -> Option<u64> {
        self.key
    }

    pub fn slots(&self) -> &Arc<[u32]> {
        &self.slots
    }
}

/// Where a node is an item of `nodes` or of some `children`.
pub fn written_item(world: &World, node: NodeId) -> Option<Origin> {
    world.blueprint(node).origins().find(|origin| matches!(origin.steps.last(), Some(Step::Index(_))))
}
