//! Adding, removing and moving nodes while the scene plays.

use std::sync::Arc;

use super::naming::identity::{Addition, Identity, Move};
use super::naming::numbering::Mark;
use super::naming::starts::Claim;
use super::storage::effort;
use super::storage::tree::slot_or_root;
use super::{NodeId, World, new_stamp};
use crate::diagnostic::Diagnostic;
use crate::format::{MAX_DEPTH, MAX_NODES, Raw, Table};
use crate::plan::{Blueprint, Content, Label, check_name};
use crate::source;

impl World {
    /// Adds a prefab, or an empty node, as the last child of `parent`. Without a `name` it is the
    /// next numbered copy of the prefab's name.
    pub fn add(
        &mut self,
        prefab: Option<&str>,
        args: Option<Table<Raw>>,
        name: Option<&str>,
        parent: Option<NodeId>,
    ) -> Result<NodeId, Diagnostic> {
        let stem: Arc<str> = name.or(prefab).unwrap_or("node").into();
        check_name(&stem)?;
        let is_stand_in = match self.claim(&stem, prefab) {
            Claim::Existing(node) => return Ok(node),
            claim => matches!(claim, Claim::StandIn),
        };
        let serial = if is_stand_in { u32::MAX } else { self.next_serial(&stem, name.is_none()) };
        let copy = name.is_none().then_some(serial);
        if !is_stand_in {
            name.map_or(Ok(()), |name| self.check_free(name, None, parent))?;
        }
        let mut addition = Addition {
            blueprint: self.blueprint_to_add(&stem, prefab, args.as_ref(), parent)?,
            mark: Mark::plain(source::stable_hash(&stem, &[serial.into(), self.tick.map_or(0, |tick| tick + 1)])),
            name: stem,
            prefab: prefab.map(str::to_owned),
            args,
            by_top_level_code: self.tick.is_none(),
            numbering: None,
        };
        if !is_stand_in {
            self.register(&mut addition, parent);
        }
        let (node, problem) = self.make(addition, copy, slot_or_root(parent));
        if let Some(Diagnostic { message, hint, .. }) = problem {
            self.remove(node)?;
            return Err(Diagnostic { hint, ..Diagnostic::error(format!("in the prefab's keys: {message}")) });
        }
        if is_stand_in {
            self.note_stand_in(node);
        }
        Ok(node)
    }

    pub(super) fn next_serial(&mut self, name: &Arc<str>, after_copies: bool) -> u32 {
        if let Some(next) = self.added.get_mut(name) {
            return std::mem::replace(next, next.wrapping_add(1));
        }
        let namesakes = after_copies.then(|| self.find(name, None));
        let copies = namesakes.iter().flat_map(|group| group.nodes()).filter_map(|&node| self.label(node).copy);
        let serial = copies.max().map_or(0, |last| last + 1);
        self.added.insert_mut(name.clone(), serial.wrapping_add(1));
        serial
    }

    /// The blueprint for a prefab or an empty node. Fails if it would pass the limits on node count or depth.
    pub(super) fn blueprint_to_add(
        &self,
        name: &str,
        prefab: Option<&str>,
        args: Option<&Table<Raw>>,
        parent: Option<NodeId>,
    ) -> Result<Arc<Blueprint>, Diagnostic> {
        let blueprint = match prefab {
            Some(prefab) => self.catalog.prefab(prefab, args)?,
            None => Arc::default(),
        };
        if self.node_count() as u64 + blueprint.count > u64::from(MAX_NODES) {
            let problem = Diagnostic::error(format!("the scene would have more than the limit of {MAX_NODES} nodes"));
            return Err(problem.hint("remove nodes that are no longer needed"));
        }
        self.check_depth(parent, blueprint.depth())?;
        if blueprint.repeat.is_none() {
            return Ok(blueprint);
        }
        // A repeated prefab gets a parent, so that `add` has one node to return.
        let mut holder = Blueprint::unwritten(name, Content::default());
        holder.children.push(blueprint);
        Ok(Arc::new(holder))
    }

    /// Removes a node and all below it.
    pub fn remove(&mut self, top: NodeId) -> Result<(), Diagnostic> {
        self.check_not_own_camera(top)?;
        if self.is_out_of_rehearsal(top) {
            return Ok(());
        }
        self.restamp(top, false);
        let doomed: Vec<_> = self.subtree(top).collect();
        self.tree.detach(top.slot());
        for node in doomed {
            let identity = &self.identities[node.index()];
            // A save puts a reparented node back outside `top`, so its removal needs a record of its own.
            if (node == top || identity.last_move().is_some()) && identity.tick_addition().is_none() {
                self.removed.push(identity.mark.key);
            }
            self.tree.release(node.slot());
            if self.rigs.contains_key(&node.slot()) {
                Arc::make_mut(&mut self.rigs).remove(&node.slot());
            }
            if self.scripted.contains(&node.slot()) {
                Arc::make_mut(&mut self.scripted).remove(&node.slot());
            }
            self.follow_with_trail(node.slot(), false);
            self.bodies.list(node.slot(), false);
            self.keys.forget(node);
        }
        Ok(())
    }

    /// Makes a node the last child of `parent`, or a root. With `keep_place` it stays where it is
    /// in the world, as far as that needs no shear; otherwise it keeps its own position, rotation and scale.
    pub fn reparent(&mut self, node: NodeId, parent: Option<NodeId>, keep_place: bool) -> Result<(), Diagnostic> {
        if self.parent(node) == parent || self.is_out_of_rehearsal(node) {
            return Ok(());
        }
        self.check_not_own_camera(node)?;
        if parent.is_some_and(|parent| self.lineage(parent).any(|above| above == node)) {
            let problem = Diagnostic::error(format!("`{}` cannot be put below itself", self.path(node)));
            return Err(problem.hint("choose a parent outside its subtree"));
        }
        self.check_depth(parent, self.descendants(Some(node)).map(|(_, depth)| depth + 2).max().unwrap_or(1))?;
        if let Label { name: Some(name), copy, .. } = self.label(node) {
            self.check_free(name, copy, parent)?;
        } else {
            // Ordinals rise from each unnamed sibling to the next.
            let siblings = self.tree.children_backwards(slot_or_root(parent)).inspect(|_| effort::add(2));
            let last = siblings.map(|slot| self.identities[slot as usize].label()).find(|label| label.name.is_none());
            let ordinal = last.map_or(0, |last| last.ordinal + 1);
            self.relabel(node, |identity| identity.ordinal = ordinal);
        }
        let place = self.world_matrix(node);
        self.move_below(node, slot_or_root(parent));
        Arc::make_mut(&mut self.teleported).insert(node.slot());
        if keep_place {
            self.set_world_matrix(node, place);
        }
        Ok(())
    }

    /// Moves a node below the slot `parent`, with none of the checks that `reparent` makes.
    pub(super) fn move_below(&mut self, node: NodeId, parent: u32) {
        let mut above = self.lineage(node).map(|above| &self.identities[above.index()]);
        let home = above.find_map(|identity| match (&identity.addition, identity.last_move()) {
            (Some(_), _) => Some(identity.tick_addition().cloned()),
            (None, last_move) => last_move.map(|last_move| last_move.home.clone()),
        });
        drop(above);
        let last_move = Move { by_tick: self.tick.is_some(), home: home.flatten() };
        self.identities.get_mut(node.index()).story_mut().last_move = Some(last_move);
        self.tree.detach(node.slot());
        self.tree.attach(node.slot(), parent);
        self.restamp(node, true);
    }

    /// Changes the ordinal or the copy number in a node's label.
    pub(super) fn relabel(&mut self, node: NodeId, change: impl FnOnce(&mut Identity)) {
        self.restamp(node, false);
        change(self.identities.get_mut(node.index()));
        self.restamp(node, true);
    }

    fn check_free(&self, name: &str, copy: Option<u32>, parent: Option<NodeId>) -> Result<(), Diagnostic> {
        if self.is_taken(name, copy, parent) {
            let label = Label { name: Some(name), ordinal: 0, copy };
            return Err(
                Diagnostic::error(format!("two siblings would be named `{label}`")).hint("give each a name of its own")
            );
        }
        Ok(())
    }

    fn check_depth(&self, parent: Option<NodeId>, depth: usize) -> Result<(), Diagnostic> {
        parent.map_or(Ok(()), |parent| self.check_not_own_camera(parent))?;
        if self.tree.lineage(slot_or_root(parent)).count() + depth > MAX_DEPTH {
            let problem =
                Diagnostic::error(format!("nodes would be nested more than the limit of {MAX_DEPTH} levels deep"));
            return Err(problem.hint("put some of them side by side"));
        }
        Ok(())
    }

    /// Gives the tree a new stamp, after a subtree was added or changed (`have_come`) or before it is removed.
    pub(super) fn restamp(&mut self, top: NodeId, have_come: bool) {
        let before = std::mem::replace(&mut self.tree.stamp, new_stamp());
        self.note_paths(top, before, have_come);
        if self.subtree(top).any(|node| self.script(node).is_some()) {
            self.scripted_stamp = self.tree.stamp;
        }
    }
}
