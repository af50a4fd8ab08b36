//! Making nodes from blueprints.

use std::sync::Arc;

use super::drawn::camera::Cameras;
use super::keys::binding::Binder;
use super::naming::identity::{Addition, Identity};
use super::naming::numbering::{Mark, ordinals};
use super::storage::tree::{NONE, Tree};
use super::{ChunkedVec, NodeId, Row, World, new_stamp};
use crate::animation;
use crate::diagnostic::Diagnostic;
use crate::plan::{Blueprint, Plan};

impl World {
    /// The nodes as the files have them at time 0. The problems concern the scene's `camera`, keys, call-outs, booleans
    /// and bodies.
    pub fn new(plan: &Plan) -> (Self, Vec<Diagnostic>) {
        let mut world = Self {
            catalog: plan.catalog.clone(),
            roots: plan.nodes.as_slice().into(),
            numbering: None,
            tick: None,
            tree: Tree::default(),
            identities: ChunkedVec::default(),
            channels: Default::default(),
            visible: ChunkedVec::default(),
            colors: ChunkedVec::default(),
            contents: ChunkedVec::default(),
            materials: Arc::new(plan.materials.clone()),
            settings: Arc::new(plan.settings.clone()),
            cameras: Cameras::default(),
            rigs: Arc::default(),
            trails: Arc::default(),
            keys: Default::default(),
            buffers: Arc::default(),
            bodies: Default::default(),
            has_operands: false,
            added: Default::default(),
            removed: ChunkedVec::default(),
            starts: Default::default(),
            teleported: Arc::default(),
            writes: Default::default(),
            stopped_writes: Arc::default(),
            scripted: Arc::default(),
            scripted_stamp: new_stamp(),
            lookups: Default::default(),
            derived: Arc::default(),
        };
        let mut builder = Builder::new(&mut world);
        builder.children(&plan.nodes, NONE, Mark::default());
        let own_camera =
            builder.allocate(Identity::new(Arc::new(Cameras::own_blueprint(plan)), None, Mark::default()), NONE);
        let keyed = builder.finish();
        world.channels.iter_mut().for_each(ChunkedVec::share_equal_chunks);
        world.colors.share_equal_chunks();
        let problems = world.start(plan, own_camera, &keyed);
        (world, problems)
    }

    /// Chooses the camera, and starts the scene's tracks and those of the nodes in the slots `keyed`.
    pub(super) fn start(&mut self, plan: &Plan, own_camera: u32, keyed: &[u32]) -> Vec<Diagnostic> {
        let mut problems = self.choose_camera(plan, own_camera);
        problems.extend(self.bind_all_keys(keyed));
        problems.extend(self.check_targets());
        problems.extend(self.check_operands());
        problems.extend(self.check_bodies());
        self.frame_first_view();
        self.play_keys(0.0);
        problems
    }

    /// Makes the nodes of an addition below the slot `parent`. Gives the top one, and what is wrong with their keys.
    pub(super) fn make(&mut self, addition: Addition, copy: Option<u32>, parent: u32) -> (NodeId, Option<Diagnostic>) {
        let addition = Arc::new(addition);
        let top = Identity::new(addition.blueprint.clone(), copy, addition.mark);
        let mut builder = Builder::new(self);
        let slot = builder.node(Identity { addition: Some(addition.clone()), ..top }, parent);
        let keyed = builder.finish();
        if let Some(numbering) = &addition.numbering {
            self.renumber(slot, addition.mark, &addition.blueprint.children, Some(numbering));
        }
        let node = self.tree.id(slot);
        self.restamp(node, true);
        if keyed.is_empty() {
            return (node, None);
        }
        let mut binder = Binder::default();
        self.bind_keys(&keyed, &mut binder);
        self.play_keys_of(&keyed);
        (node, binder.problems.into_iter().find(Diagnostic::is_error))
    }

    /// Gives nodes more children, in a world that is only for drawing. Returns their slots.
    pub(super) fn make_for_drawing(&mut self, children: impl Iterator<Item = (NodeId, Arc<Blueprint>)>) -> Vec<u32> {
        let mut builder = Builder::new(self);
        let make =
            |(parent, child): (NodeId, _)| builder.node(Identity::new(child, None, Mark::default()), parent.slot());
        let slots = Vec::from_iter(children.map(make));
        builder.finish();
        if !slots.is_empty() {
            self.tree.stamp = new_stamp();
        }
        slots
    }

    /// Makes one copy of a blueprint in a world that is only for checking. Gives the slots of the nodes with keys.
    pub(super) fn make_for_trial(&mut self, blueprint: Arc<Blueprint>) -> Vec<u32> {
        let mut builder = Builder::new(self);
        let slot = builder.node(Identity::new(blueprint, None, Mark::default()), NONE);
        let keyed = builder.finish();
        self.restamp(self.tree.id(slot), true);
        keyed
    }
}

struct Builder<'a> {
    world: &'a mut World,
    /// Nodes in new slots, whose columns are then filled in one go.
    fresh: Vec<Identity>,
    /// The nodes made so far for the model being placed, each with its index in the model.
    rig: Vec<(u32, NodeId)>,
    /// The slots of the nodes that have keys.
    keyed: Vec<u32>,
}

impl<'a> Builder<'a> {
    fn new(world: &'a mut World) -> Self {
        Self { world, fresh: Vec::new(), rig: Vec::new(), keyed: Vec::new() }
    }

    /// Gives the slots of the nodes that have keys.
    fn finish(mut self) -> Vec<u32> {
        self.flush();
        self.keyed
    }

    fn children(&mut self, blueprints: &[Arc<Blueprint>], parent: u32, parent_mark: Mark) {
        for (blueprint, ordinal) in blueprints.iter().zip(ordinals(blueprints)) {
            let stem = parent_mark.of_child(blueprint, Mark::plain(ordinal.into()));
            for copy in 0..blueprint.copies() as u32 {
                let number = blueprint.repeat.as_ref().map(|_| copy);
                let identity = Identity::new(blueprint.of_copy(copy).clone(), number, stem.of_copy(number));
                self.node(Identity { ordinal, ..identity }, parent);
            }
        }
    }

    fn node(&mut self, identity: Identity, parent: u32) -> u32 {
        let (blueprint, mark) = (identity.blueprint.clone(), identity.mark);
        let slot = self.allocate(identity, parent);
        self.world.tree.attach(slot, parent);
        self.rig.extend(blueprint.model_node.map(|index| (index, self.world.tree.id(slot))));
        self.world.follow_with_trail(slot, blueprint.content.trail.is_some());
        self.world.has_operands |= blueprint.content.combine.is_some();
        if blueprint.content.concerns_physics() {
            self.world.bodies.list(slot, true);
        }
        if blueprint.script.is_some() {
            Arc::make_mut(&mut self.world.scripted).insert(slot);
        }
        if blueprint.has_keys() {
            self.keyed.push(slot);
        }
        let rig_start = self.rig.len();
        self.children(&blueprint.children, slot, mark);
        if let Some(model) = &blueprint.content.model {
            let mut nodes = vec![self.world.tree.id(slot); model.nodes.len()];
            self.rig.drain(rig_start..).for_each(|(index, node)| nodes[index as usize] = node);
            if animation::is_animated(model) || !model.rig.repainted.is_empty() {
                Arc::make_mut(&mut self.world.rigs).insert(slot, nodes.into());
            }
        }
        slot
    }

    fn allocate(&mut self, identity: Identity, parent: u32) -> u32 {
        let turn = identity.blueprint.turn_of_copy(identity.copy.unwrap_or(0));
        let turn = turn.map(|(axis, degrees)| {
            let (sine, cosine) = libm::sincos(degrees.to_radians());
            (axis, sine as f32, cosine as f32)
        });
        let world = &mut *self.world;
        let slot = world.tree.allocate(parent, turn);
        let index = slot as usize;
        if index < world.identities.len() {
            world.put_row(index, Row::first(&identity));
            *world.identities.get_mut(index) = identity;
        } else {
            self.fresh.push(identity);
            if self.fresh.len() == super::CHUNK {
                self.flush();
            }
        }
        slot
    }

    fn flush(&mut self) {
        if self.fresh.is_empty() {
            return;
        }
        self.world.append_rows(&Vec::from_iter(self.fresh.iter().map(Row::first)));
        self.world.identities.extend(self.fresh.drain(..));
    }
}
