//! Repeats in the new world the adding, moving and removing of nodes that ticks did in the old one.
//!
//! Nodes that are to be moved or removed first wait below the scene's own camera, which is outside the hierarchy. There
//! they cannot clash with other nodes, so the order in which ticks did things does not matter.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{NodeMap, Run};
use crate::world::naming::identity::Addition;
use crate::world::naming::numbering::{Revision, Seeds};
use crate::world::storage::tree::slot_or_root;
use crate::world::{Counts, NodeId, World};

struct Carrier<'a> {
    world: &'a mut World,
    old: Run<'a>,
    /// The keys of the nodes that ticks moved or removed.
    leaving: HashSet<u64>,
    /// The parent that each waiting node came from.
    origins: HashMap<NodeId, Option<NodeId>>,
    /// The new world's starting nodes by key. Built only once a node is not found in its old slot.
    started: Option<HashMap<u64, NodeId>>,
    /// The nodes that ticks added, made again in the new world, by key.
    added: HashMap<u64, NodeId>,
    /// How many nodes of each name top-level code has now added.
    counted: Counts,
}

impl World {
    pub(super) fn carry_hierarchy(&mut self, old: Run) -> NodeMap {
        // A revised world has the old one's structure, unless scripts have changed that.
        if self.tree.stamp == old.now.tree.stamp {
            let same = |slot| self.tree.is_alive(slot).then(|| (self.tree.id(slot), self.tree.id(slot)));
            return NodeMap { pairs: (0..self.identities.len() as u32).map(same).collect(), unchanged: None };
        }
        let counted = self.added.clone();
        for (name, &count) in old.now.added.iter().filter(|(name, count)| old.start.added.get(*name) != Some(count)) {
            self.added.insert_mut(name.clone(), count.max(counted.get(name).copied().unwrap_or(0)));
        }
        let removed = old.now.removed.iter().skip(old.start.removed.len()).copied();
        let moved =
            old.now.nodes().filter(|node| old.now.identities[node.index()].last_move().is_some_and(|it| it.by_tick));
        let leaving = removed.chain(moved.map(|node| old.now.key(node))).collect();
        let (origins, started, added) = Default::default();
        let mut carrier = Carrier { world: self, old, leaving, origins, started, added, counted };
        if !carrier.leaving.is_empty() {
            carrier.set_aside(Vec::from_iter(carrier.world.nodes()));
        }

        let mut map = NodeMap { pairs: vec![None; old.now.identities.len()], unchanged: None };
        for from in old.now.nodes() {
            let parent = old.now.parent(from).map_or(Some(None), |parent| map.get(parent).map(Some));
            map.pairs[from.index()] = carrier.place(from, parent).map(|to| (from, to));
        }
        for node in Vec::from_iter(self.children(Some(self.own_camera()))) {
            self.remove(node).ok();
        }
        map.pairs.iter_mut().for_each(|pair| *pair = pair.filter(|(_, to)| self.contains(*to)));
        map.pairs[old.now.cameras.own as usize] = Some((old.now.own_camera(), self.own_camera()));
        map
    }
}

impl Carrier<'_> {
    /// Finds or makes the new node for `from`, and puts it below `parent`, which is `None` if the parent has gone.
    fn place(&mut self, from: NodeId, parent: Option<Option<NodeId>>) -> Option<NodeId> {
        let identity = &self.old.now.identities[from.index()];
        let waiting_room = self.world.own_camera();
        let copy =
            identity.tick_addition().zip(identity.copy).map(|(made, copy)| self.free_copy_number(&made.name, copy));
        let home = identity.tick_addition().or(identity.last_move().and_then(|last_move| last_move.home.as_ref()));
        if let Some(home) = home.filter(|home| !self.added.contains_key(&home.mark.key)) {
            self.make(home, copy, parent.filter(|_| identity.tick_addition().is_some()));
        }
        let to = self.find(identity.mark.key, from.slot())?;
        if identity.tick_addition().is_some() {
            if self.world.parent(to) == Some(waiting_room) {
                self.world.relabel(to, |identity| identity.copy = copy);
                self.world.move_below(to, slot_or_root(parent?));
            }
        } else if self.world.parent(to) == Some(waiting_room) {
            if parent.is_some_and(|parent| self.world.reparent(to, parent, false).is_ok()) {
                self.restore_ordinal(to, identity.ordinal);
            } else if let Some(&origin) = self.origins.get(&to) {
                // The move is impossible in the edited hierarchy, so the node stays where the file puts it.
                self.world.reparent(to, origin, false).ok();
            }
        }
        if let Some(story) = &identity.story {
            let own = self.world.identities.get_mut(to.index()).story_mut();
            own.birth.clone_from(&story.birth);
            if identity.tick_addition().is_some() {
                own.last_move.clone_from(&story.last_move);
            }
        }
        Some(to)
    }

    /// Makes a tick's addition again from the saved prefab. With no `parent` it waits below the scene's camera.
    fn make(&mut self, earlier: &Addition, copy: Option<u32>, parent: Option<Option<NodeId>>) -> Option<()> {
        let world = &mut *self.world;
        let Addition { name, prefab, args, .. } = earlier;
        let blueprint = world.blueprint_to_add(name, prefab.as_deref(), args.as_ref(), parent.flatten()).ok()?;
        let revision = Revision { old: &self.old.now.catalog, new: &world.catalog, seeds: Seeds::Kept };
        let numbering = revision.number(&earlier.blueprint.children, earlier.numbering.as_deref(), &blueprint.children);
        let parent = parent.map_or(world.cameras.own, slot_or_root);
        let (top, _) = world.make(Addition { blueprint, numbering, ..earlier.clone() }, copy, parent);
        self.added.extend(world.subtree(top).map(|node| (world.key(node), node)));
        if !self.leaving.is_empty() {
            self.set_aside(self.world.descendants(Some(top)).map(|(node, _)| node).collect());
        }
        Some(())
    }

    /// Returns `copy`, or the next free number if top-level code has now taken that one.
    fn free_copy_number(&mut self, name: &Arc<str>, copy: u32) -> u32 {
        let is_taken = self.counted.get(name).is_some_and(|&count| copy < count);
        if is_taken { self.world.next_serial(name, true) } else { copy }
    }

    /// Gives an unnamed node back its old number, which is higher if earlier siblings have been removed.
    fn restore_ordinal(&mut self, node: NodeId, ordinal: u32) {
        if ordinal > self.world.label(node).ordinal {
            self.world.relabel(node, |identity| identity.ordinal = ordinal);
        }
    }

    fn set_aside(&mut self, nodes: Vec<NodeId>) {
        for node in nodes {
            if self.leaving.contains(&self.world.key(node)) {
                self.origins.insert(node, self.world.parent(node));
                self.world.move_below(node, self.world.cameras.own);
            }
        }
    }

    fn find(&mut self, key: u64, old_slot: u32) -> Option<NodeId> {
        let world = &*self.world;
        if (old_slot as usize) < world.identities.len()
            && world.identities[old_slot as usize].mark.key == key
            && world.tree.is_alive(old_slot)
        {
            return Some(world.tree.id(old_slot));
        }
        let started = || world.keyed_nodes().collect();
        self.added.get(&key).or_else(|| self.started.get_or_insert_with(started).get(&key)).copied()
    }
}
