//! Making nodes from blueprints, and adding, removing and moving them later.

use std::path::Path;
use std::sync::Arc;

use super::camera::Cameras;
use super::tree::{NONE, Tree, slot_or_root};
use super::{Column, NodeId, World, new_stamp};
use crate::diagnostic::Diagnostic;
use crate::format::{MAX_DEPTH, MAX_NODES, Raw, Table};
use crate::plan::{Blueprint, Content, Label, Plan, Pose, check_name};
use crate::{animation, source};

/// What a node was made from.
#[derive(Clone, Debug)]
pub(super) struct Identity {
    pub blueprint: Arc<Blueprint>,
    pub copy: Option<u32>,
    /// Its number among its unnamed siblings.
    pub ordinal: u32,
    /// Whether a script has given it another parent.
    pub moved: bool,
    /// A hash of the path that it was made at, by which it is found again after a save.
    pub key: u64,
    /// Set for the top node of what a script added.
    pub addition: Option<Arc<Addition>>,
}

impl Identity {
    fn new(blueprint: Arc<Blueprint>, copy: Option<u32>, key: u64) -> Self {
        Self { blueprint, copy, ordinal: 0, moved: false, key, addition: None }
    }

    pub fn label(&self) -> Label<'_> {
        let name = self.addition.as_ref().map(|addition| &addition.name).or(self.blueprint.name.as_ref());
        Label { name: name.map(|name| &**name), ordinal: self.ordinal, copy: self.copy }
    }

    pub fn first_pose(&self) -> Pose {
        self.blueprint.pose_of_copy(self.copy.unwrap_or(0))
    }
}

/// What a script asked for, so that it can be made again from an edited prefab.
#[derive(Debug)]
pub(super) struct Addition {
    pub name: Arc<str>,
    prefab: Option<String>,
    args: Option<Table<Raw>>,
    /// Then a save makes it again by running that code.
    pub by_top_level_code: bool,
}

impl World {
    /// The nodes as the files have them. The problems concern the scene's `camera`.
    pub fn new(plan: &Plan) -> (Self, Vec<Diagnostic>) {
        let mut world = Self {
            catalog: plan.catalog.clone(),
            tick: None,
            tree: Tree::default(),
            identities: Column::default(),
            channels: Default::default(),
            visible: Column::default(),
            colors: Column::default(),
            contents: Column::default(),
            materials: Arc::new(plan.materials.clone()),
            settings: Arc::new(plan.settings.clone()),
            cameras: Cameras::default(),
            rigs: Arc::default(),
            trails: Arc::default(),
            added: Arc::default(),
            removed: Column::default(),
            teleported: Arc::default(),
            writes: Default::default(),
            stopped_writes: Arc::default(),
            scripted_stamp: new_stamp(),
            lookups: Default::default(),
            derived: Arc::default(),
        };
        let mut builder = Builder { world: &mut world, fresh: Vec::new(), rig: Vec::new() };
        builder.children(&plan.nodes, NONE, 0);
        let own_camera = builder.allocate(Identity::new(Arc::new(Cameras::own_blueprint(plan)), None, 0), NONE);
        builder.flush();
        world.channels.iter_mut().for_each(Column::share_equal_chunks);
        world.colors.share_equal_chunks();
        let problems = world.choose_camera(plan, own_camera);
        (world, problems)
    }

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
        let serial = self.next_serial(&stem, name.is_none());
        let copy = name.is_none().then_some(serial);
        if name.is_some() {
            self.check_free(Label { name, ordinal: 0, copy }, parent)?;
        }
        let key = source::stable_hash(&stem, &[serial.into(), self.tick.map_or(0, |tick| tick + 1)]);
        let addition =
            Addition { name: stem, prefab: prefab.map(str::to_owned), args, by_top_level_code: self.tick.is_none() };
        self.make(Arc::new(addition), copy, key, parent)
    }

    pub(super) fn next_serial(&mut self, name: &Arc<str>, after_copies: bool) -> u32 {
        let serial = self.added.get(name).copied().unwrap_or_else(|| {
            let namesakes = after_copies.then(|| self.find(name, None));
            let copies = namesakes.iter().flat_map(|group| group.nodes()).filter_map(|&node| self.label(node).copy);
            copies.max().map_or(0, |last| last + 1)
        });
        Arc::make_mut(&mut self.added).insert(name.clone(), serial.wrapping_add(1));
        serial
    }

    pub(super) fn make(
        &mut self,
        addition: Arc<Addition>,
        copy: Option<u32>,
        key: u64,
        parent: Option<NodeId>,
    ) -> Result<NodeId, Diagnostic> {
        let mut blueprint = match &addition.prefab {
            Some(prefab) => self.catalog.prefab(prefab, addition.args.as_ref())?,
            None => Arc::default(),
        };
        let (count, depth) = (blueprint.count, blueprint.depth());
        if blueprint.repeat.is_some() {
            // The copies need one node to stand for them.
            let mut holder = Blueprint::unwritten(&addition.name, Content::default());
            holder.children.push(blueprint);
            blueprint = Arc::new(holder);
        }
        if self.node_count() as u64 + count > MAX_NODES.into() {
            let problem = Diagnostic::error(format!("the scene would have more than the limit of {MAX_NODES} nodes"));
            return Err(problem.hint("remove nodes that are no longer needed"));
        }
        self.check_depth(parent, depth)?;
        let identity = Identity { addition: Some(addition), ..Identity::new(blueprint, copy, key) };
        let mut builder = Builder { world: self, fresh: Vec::new(), rig: Vec::new() };
        let slot = builder.node(identity, slot_or_root(parent));
        builder.flush();
        let node = self.tree.id(slot);
        self.restamp(node);
        Ok(node)
    }

    /// Removes a node and all below it.
    pub fn remove(&mut self, node: NodeId) -> Result<(), Diagnostic> {
        self.check_not_own_camera(node)?;
        let identity = &self.identities[node.index()];
        if identity.addition.as_ref().is_none_or(|addition| addition.by_top_level_code) {
            self.removed.push(identity.key);
        }
        self.restamp(node);
        let doomed: Vec<_> = self.subtree(node).collect();
        self.tree.detach(node.slot());
        for node in doomed {
            self.tree.release(node.slot());
            if self.rigs.contains_key(&node.slot()) {
                Arc::make_mut(&mut self.rigs).remove(&node.slot());
            }
            self.follow_with_trail(node.slot(), false);
        }
        Ok(())
    }

    /// Makes a node the last child of `parent`, or a root. With `keep_place` it stays where it is
    /// in the world, as far as that needs no shear; otherwise it keeps its own position, rotation and scale.
    pub fn reparent(&mut self, node: NodeId, parent: Option<NodeId>, keep_place: bool) -> Result<(), Diagnostic> {
        if self.parent(node) == parent {
            return Ok(());
        }
        self.check_not_own_camera(node)?;
        if parent.is_some_and(|parent| self.lineage(parent).any(|above| above == node)) {
            let problem = Diagnostic::error(format!("`{}` cannot be put below itself", self.path(node)));
            return Err(problem.hint("choose a parent outside its subtree"));
        }
        self.check_depth(parent, self.descendants(Some(node)).map(|(_, depth)| depth + 2).max().unwrap_or(1))?;
        if self.label(node).name.is_some() {
            self.check_free(self.label(node), parent)?;
        } else {
            let unnamed = self.children(parent).map(|sibling| self.label(sibling)).filter(|label| label.name.is_none());
            self.identities.get_mut(node.index()).ordinal = unnamed.map(|label| label.ordinal + 1).max().unwrap_or(0);
        }
        let place = self.world_matrix(node);
        self.tree.detach(node.slot());
        self.tree.attach(node.slot(), slot_or_root(parent));
        self.identities.get_mut(node.index()).moved = true;
        self.restamp(node);
        Arc::make_mut(&mut self.teleported).insert(node.slot());
        if keep_place {
            self.set_world_matrix(node, place);
        }
        Ok(())
    }

    fn check_free(&self, label: Label, parent: Option<NodeId>) -> Result<(), Diagnostic> {
        if self.is_taken(label, parent) {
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

    /// Notes that the paths in a subtree have come, gone or changed.
    fn restamp(&mut self, top: NodeId) {
        let before = std::mem::replace(&mut self.tree.stamp, new_stamp());
        self.note_sibling(top, before);
        let mut lookups = self.lookups.clone();
        let mut scripted = false;
        for node in self.subtree(top) {
            lookups.invalidate(self.label(node).name, self.tree.stamp);
            scripted |= self.script(node).is_some();
        }
        self.lookups = lookups;
        if scripted {
            self.scripted_stamp = self.tree.stamp;
        }
    }

    /// What a node was made from, which also says where it is written.
    pub fn blueprint(&self, node: NodeId) -> &Arc<Blueprint> {
        &self.identities[node.index()].blueprint
    }

    /// A hash of the path that a node was made at. It stays the same across saves and reparenting.
    pub fn key(&self, node: NodeId) -> u64 {
        self.identities[node.index()].key
    }

    /// Whether a script has given it another parent.
    pub fn is_reparented(&self, node: NodeId) -> bool {
        self.identities[node.index()].moved
    }

    pub fn script(&self, node: NodeId) -> Option<&Arc<Path>> {
        self.blueprint(node).script.as_ref()
    }

    /// The nodes that have a script, in document order.
    pub fn scripted_nodes(&self) -> impl Iterator<Item = (NodeId, &Arc<Path>)> {
        self.nodes().filter_map(|node| Some((node, self.script(node)?)))
    }

    /// Changes whenever `scripted_nodes` does.
    pub fn scripted_stamp(&self) -> u64 {
        self.scripted_stamp
    }
}

struct Builder<'a> {
    world: &'a mut World,
    /// Nodes in new slots, whose columns are then filled in one go.
    fresh: Vec<(Identity, Pose)>,
    /// The nodes met so far of the model being placed, with their indices in it.
    rig: Vec<(u32, NodeId)>,
}

impl Builder<'_> {
    fn children(&mut self, blueprints: &[Arc<Blueprint>], parent: u32, parent_key: u64) {
        let mut unnamed = 0;
        for blueprint in blueprints {
            let ordinal = if blueprint.name.is_none() { unnamed } else { 0 };
            unnamed += u32::from(blueprint.name.is_none());
            let stem_key =
                source::stable_hash(blueprint.name.as_deref().unwrap_or_default(), &[parent_key, ordinal.into()]);
            for copy in 0..blueprint.copies() as u32 {
                let number = blueprint.repeat.as_ref().map(|_| copy);
                let key = number.map_or(stem_key, |copy| source::stable_hash("", &[stem_key, copy.into(), 0]));
                self.node(Identity { ordinal, ..Identity::new(blueprint.of_copy(copy).clone(), number, key) }, parent);
            }
        }
    }

    fn node(&mut self, identity: Identity, parent: u32) -> u32 {
        let (blueprint, key) = (identity.blueprint.clone(), identity.key);
        let slot = self.allocate(identity, parent);
        self.world.tree.attach(slot, parent);
        self.rig.extend(blueprint.model_node.map(|index| (index, self.world.tree.id(slot))));
        self.world.follow_with_trail(slot, blueprint.content.trail.is_some());
        let rig_start = self.rig.len();
        self.children(&blueprint.children, slot, key);
        if let Some(model) = &blueprint.content.model {
            let mut nodes = vec![self.world.tree.id(slot); model.nodes.len()];
            self.rig.drain(rig_start..).for_each(|(index, node)| nodes[index as usize] = node);
            if animation::is_animated(model) {
                Arc::make_mut(&mut self.world.rigs).insert(slot, nodes.into());
            }
        }
        slot
    }

    fn allocate(&mut self, identity: Identity, parent: u32) -> u32 {
        let turn = identity.blueprint.turn_of_copy(identity.copy.unwrap_or(0));
        let turn =
            turn.map(|(axis, degrees)| (axis, degrees.to_radians().sin() as f32, degrees.to_radians().cos() as f32));
        let world = &mut *self.world;
        let slot = world.tree.allocate(parent, turn);
        let (index, pose) = (slot as usize, identity.first_pose());
        if index < world.identities.len() {
            world.put_pose(index, pose);
            world.visible.set(index, identity.blueprint.visible);
            world.colors.set(index, None);
            *world.contents.get_mut(index) = identity.blueprint.content.clone();
            *world.identities.get_mut(index) = identity;
        } else {
            self.fresh.push((identity, pose));
            if self.fresh.len() == super::CHUNK {
                self.flush();
            }
        }
        slot
    }

    fn flush(&mut self) {
        let world = &mut *self.world;
        for (channel, column) in super::Channel::ALL.into_iter().zip(&mut world.channels) {
            column.extend(self.fresh.iter().map(|(_, pose)| channel.of(pose)));
        }
        world.visible.extend(self.fresh.iter().map(|(identity, _)| identity.blueprint.visible));
        world.colors.extend(self.fresh.iter().map(|_| None));
        world.contents.extend(self.fresh.iter().map(|(identity, _)| identity.blueprint.content.clone()));
        world.identities.extend(self.fresh.drain(..).map(|(identity, _)| identity));
    }
}
