//! All the bodies, and bringing them up to date with the nodes.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use glam::DVec3;
use indexmap::IndexMap;
use rapier3d::prelude::*;

use super::engine::Engine;
use super::form::middle;
use super::joint::{End, Link};
use super::rigid::{Rigid, Scene};
use super::soft::{Grip, Soft};
use super::space::{self, narrow};
use super::tuning::Tuning;
use crate::diagnostic::Diagnostic;
use crate::format::{Body, MAX_BODIES, Settings};
use crate::world::{MAX_FAULTS, NodeId, World};

/// The most knots of all cloths and ropes together.
const MAX_KNOTS: usize = 200_000;
/// The most bodies that may start in one place. Each would have to be tried against all the others.
const MAX_CROWD: usize = 500;
/// Bodies that start farther out than this are measured from a point among them.
const FAR: f64 = 4096.0;

#[derive(Clone)]
pub(super) struct State {
    pub engine: Engine,
    pub origin: DVec3,
    pub tuning: Tuning,
    /// Each comes after any that is above it.
    pub rigid: IndexMap<NodeId, Rigid, RandomState>,
    pub soft: IndexMap<NodeId, Soft, RandomState>,
    pub problems: Vec<Diagnostic>,
    /// Whether a limit has been passed, so that nothing moves any more.
    pub is_stopped: bool,
    /// Whether something has changed that a step must deal with, even if all bodies sleep.
    pub is_disturbed: bool,
    /// The memory of all the shapes that have been built so far.
    pub built_bytes: usize,
    /// What a joint to the world leads to.
    ground: RigidBodyHandle,
}

impl State {
    pub fn new(world: &World) -> Self {
        let first =
            world.bodies().min_by_key(|(_, body)| body.mass().is_none()).map(|(node, _)| world.world_position(node));
        let mut engine = Engine::default();
        Self {
            ground: engine.bodies.insert(RigidBodyBuilder::fixed()),
            engine,
            origin: first.filter(|place| place.abs().max_element() > FAR).unwrap_or_default().round(),
            tuning: Tuning::default(),
            rigid: IndexMap::default(),
            soft: IndexMap::default(),
            problems: Vec::new(),
            is_stopped: false,
            is_disturbed: true,
            built_bytes: 0,
        }
    }

    /// Takes in all that has been done to the nodes since they were `seen`.
    pub fn follow(&mut self, world: &mut World, seen: Option<&World>, is_jump: bool) {
        let has_same_nodes = seen.is_some_and(|seen| world.has_nodes_of(seen));
        let mut is_remade = seen.is_none_or(|seen| physical(seen.settings()) != physical(world.settings()));
        if !has_same_nodes {
            is_remade |= self.drop_departed(world);
        }
        let scene = Scene { world, seen, origin: self.origin, is_jump };
        if !has_same_nodes || seen.is_none_or(|seen| !world.has_poses_of(seen)) {
            for (&node, rigid) in &mut self.rigid {
                let (has_moved, has_changed) = rigid.follow(&mut self.engine, scene, node);
                self.is_disturbed |= has_moved;
                self.built_bytes += if has_changed { rigid.shape_bytes } else { 0 };
                is_remade |= has_changed;
            }
        }
        for (&node, soft) in self.soft.iter_mut().filter(|(node, _)| !is_jump && scene.has_jumped(**node)) {
            soft.jump(&mut self.engine, world.world_matrix(node), self.origin);
            self.is_disturbed = true;
        }
        if !has_same_nodes {
            is_remade |= self.add_rigid(scene);
            self.follow_joints(scene);
            is_remade |= self.follow_soft(scene);
        }
        if is_remade {
            self.tune(world.settings());
            self.is_disturbed = true;
        }
    }

    fn report(&mut self, problems: impl IntoIterator<Item = Diagnostic>) {
        for problem in problems {
            if (self.problems.len() < MAX_FAULTS || self.is_stopped) && !self.problems.contains(&problem) {
                self.problems.push(problem);
            }
        }
    }

    fn stop(&mut self, problem: Diagnostic) {
        self.is_stopped = true;
        self.report([problem]);
    }

    pub fn remove_rigid(&mut self, rigid: &Rigid) {
        self.soft
            .values_mut()
            .for_each(|soft| soft.let_go(&mut self.engine, |hold| hold.grip == Grip::Pulls(rigid.handle)));
        self.engine.remove_body(rigid.handle);
    }

    /// Gives whether there were any.
    fn drop_departed(&mut self, world: &mut World) -> bool {
        let stays =
            |node| world.contains(node) && world.body(node).is_some_and(|it| is_own_rigid_body(world, node, it));
        let rigid = Vec::from_iter(self.rigid.extract_if(.., |&node, _| !stays(node)));
        for (node, rigid) in &rigid {
            self.remove_rigid(rigid);
            world.forget_motion(*node);
        }
        let soft = Vec::from_iter(
            self.soft.extract_if(.., |&node, soft| !world.contains(node) || !soft.has_knots_of(world, node)),
        );
        for (node, soft) in &soft {
            self.engine.remove_soft_body(soft.handle);
            world.forget_motion(*node);
            if let Some(drawing) = world.contains(*node).then(|| world.content(*node).drawing.clone()).flatten() {
                world.put_drawing(*node, drawing.at_rest().clone());
            }
        }
        self.soft.values_mut().for_each(|soft| soft.let_go(&mut self.engine, |hold| !world.contains(hold.node)));
        !(rigid.is_empty() && soft.is_empty())
    }

    /// Gives whether there were any to add.
    fn add_rigid(&mut self, scene: Scene) -> bool {
        let (world, known) = (scene.world, self.rigid.len());
        world.excess_of_bodies().into_iter().for_each(|problem| self.stop(problem));
        for (node, body) in world.bodies().take(if self.is_stopped { 0 } else { MAX_BODIES }) {
            if !self.rigid.contains_key(&node) && is_own_rigid_body(world, node, body) {
                let seen = scene.seen.filter(|seen| seen.contains(node) && seen.is_carried(node));
                let carrier = seen.and_then(|seen| Some(self.rigid.get(&seen.rigid_body_of(node)?)?.handle));
                let rigid = Rigid::new(&mut self.engine, scene, node, body, carrier);
                self.built_bytes += rigid.shape_bytes;
                self.rigid.insert(node, rigid);
                self.report(world.body_faults(node));
            }
        }
        self.refuse_crowd(world, known);
        for (&node, rigid) in &mut self.rigid {
            rigid.is_nested =
                world.lineage(node).skip(1).any(|it| world.body(it).is_some_and(|body| body.dynamic().is_some()));
        }
        if self.rigid.values().any(|rigid| rigid.is_nested) {
            self.rigid.sort_by_cached_key(|&node, _| world.lineage(node).count());
        }
        self.rigid.len() > known
    }

    /// Looks at the bodies from the index `first` on.
    fn refuse_crowd(&mut self, world: &World, first: usize) {
        let mut crowds = HashMap::<_, usize>::default();
        let crowded =
            self.rigid[first..].iter().filter(|(_, rigid)| rigid.is_free && rigid.size.x > 0.0).find(|(_, rigid)| {
                let place = space::widen(self.engine.bodies[rigid.handle].translation());
                let crowd =
                    crowds.entry((place / f64::from(rigid.size.min_element())).round().as_i64vec3()).or_default();
                *crowd += 1;
                *crowd > MAX_CROWD
            });
        if let Some((&node, _)) = crowded {
            let problem =
                Diagnostic::error(format!("more than {MAX_CROWD} bodies start in one place, so physics has stopped"));
            self.stop(world.at_field(node, "body", &[], problem.hint("spread them out, or add a few in each tick")));
        }
    }

    fn end(&self, node: NodeId) -> Option<End> {
        let rigid = self.rigid.get(&node)?;
        Some((rigid.handle, rigid.sweep.map_or(*self.engine.bodies[rigid.handle].position(), |[_, to]| to)))
    }

    fn follow_joints(&mut self, Scene { world, origin, .. }: Scene) {
        for index in 0..self.rigid.len() {
            let Some((&node, rigid)) = self.rigid.get_index_mut(index) else { continue };
            let written = world.content(node).joint.as_ref();
            match (&mut rigid.link, written) {
                (link, _) if link.as_ref().map(|link| &link.written) == written => continue,
                (Some(link), Some(written)) if link.written.is_placed_like(written) => {
                    link.adjust(&mut self.engine, written)
                }
                (link, _) => {
                    link.take().into_iter().for_each(|link| link.remove(&mut self.engine));
                    if let Some((written, own)) = written.zip(self.end(node)) {
                        let partner = world.partner(node, written).ok();
                        let other =
                            partner.and_then(|it| it.map_or(Some((self.ground, Pose::IDENTITY)), |it| self.end(it)));
                        self.rigid[index].link =
                            Some(Link::new(&mut self.engine, (world, node, origin), written, (other, own)));
                        self.report(world.body_faults(node));
                    }
                }
            }
            self.is_disturbed = true;
        }
    }

    /// Gives whether any has been made.
    fn follow_soft(&mut self, Scene { world, origin, .. }: Scene) -> bool {
        let mut has_made = false;
        for (node, body) in world.bodies().filter(|(node, body)| !body.is_rigid() && !world.in_overlay(*node)) {
            if self.is_stopped || self.soft.get_mut(&node).is_some_and(|soft| soft.adjust(body)) {
                continue;
            }
            let find_body =
                |node| self.rigid.get(&world.rigid_body_of(node)?).map(|it| (it.handle, it.body.dynamic().is_some()));
            let made = Soft::new(&mut self.engine, (world, node, origin), &find_body, self.soft.get(&node));
            has_made |= made.is_some();
            if let Some(earlier) = made.and_then(|soft| self.soft.insert(node, soft)) {
                self.engine.remove_soft_body(earlier.handle);
            }
            self.report(world.body_faults(node));
            if self.knot_count() > MAX_KNOTS {
                let problem =
                    Diagnostic::error(format!("cloths and ropes have more than the limit of {MAX_KNOTS} points"));
                self.stop(world.at_field(
                    node,
                    "body",
                    &[],
                    problem.hint("use fewer, or lower `subdivisions` or `links`"),
                ));
            }
        }
        has_made
    }

    pub fn knot_count(&self) -> usize {
        self.soft.values().map(|soft| soft.knots.rest.len()).sum()
    }

    fn tune(&mut self, settings: &Arc<Settings>) {
        let moving = || self.rigid.values().filter(|rigid| rigid.body.dynamic().is_some());
        let sizes = moving().map(|rigid| middle(rigid.size)).chain(self.soft.values().map(|soft| soft.size / 3.0));
        self.tuning = Tuning::new(settings, sizes.collect(), moving().count() + self.knot_count());
        let (engine, speed) = (&mut self.engine, self.tuning.sleep_speed());
        engine.parameters = self.tuning.parameters();
        let outdated = engine.bodies.iter().filter(|(_, body)| body.activation().normalized_linear_threshold != speed);
        for handle in Vec::from_iter(outdated.map(|(handle, _)| handle)) {
            engine.bodies[handle].activation_mut().normalized_linear_threshold = speed;
        }
        let gravity = narrow(settings.gravity.dvec3());
        if std::mem::replace(&mut engine.gravity, gravity) != gravity {
            engine.wake_all();
        }
    }
}

/// The settings that physics depends on.
pub(super) fn physical(settings: &Settings) -> impl PartialEq + use<> {
    (settings.gravity, settings.wind, settings.physics_steps)
}

pub(super) fn is_own_rigid_body(world: &World, node: NodeId, body: &Body) -> bool {
    body.is_rigid() && !world.is_carried(node) && !world.in_overlay(node)
}
