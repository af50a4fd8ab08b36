//! One tick of motion, and writing its result to the nodes.

use glam::{DAffine3, DQuat};
use rapier3d::prelude::*;

use super::contacts::Tally;
use super::space::{self, widen};
use super::state::State;
use crate::plan::euler_degrees;
use crate::world::{NodeId, World};

/// What one step costs, in scripts' steps: by itself, for a body that is awake, and for a knot.
const WORK_PER_STEP: usize = 2000;
const WORK_PER_BODY: usize = 500;
const WORK_PER_KNOT: usize = 500;

impl State {
    /// Whether a step would move nothing.
    pub fn is_resting(&self, world: &World) -> bool {
        let is_windy = !self.soft.is_empty() && world.settings().wind != Default::default();
        !self.is_disturbed && self.engine.awake() == 0 && !is_windy && !world.has_requests()
    }

    /// Gives the work that it took.
    pub fn advance(&mut self, world: &mut World, pipeline: &mut PhysicsPipeline, wants_contacts: bool) -> u64 {
        let pins = Vec::from_iter(self.soft.values().map(|soft| soft.sweeps(&self.engine, world, self.origin)));
        if self.is_resting(world) && pins.iter().all(Vec::is_empty) {
            return 0;
        }
        let (engine, mut requests) = (&mut self.engine, world.take_requests());
        let (mut sweeps, mut released) = (Vec::new(), Vec::new());
        for (index, (node, rigid)) in self.rigid.iter_mut().enumerate() {
            // One that is let go ends this tick's way first. If it has none to go, it flies on from the last tick's.
            if rigid.awaits_release() && rigid.sweep.is_none() && engine.bodies[rigid.handle].is_moving() {
                rigid.release(engine, None);
            }
            if rigid.is_free {
                requests.remove(node).iter().for_each(|request| rigid.grant(engine, request, self.origin));
                rigid.watch_speed(engine, self.tuning);
            } else {
                sweeps.extend(rigid.sweep.take().map(|sweep| (rigid.handle, sweep)));
                released.extend(rigid.awaits_release().then_some(index));
            }
        }
        for (node, soft) in &mut self.soft {
            requests.get(node).into_iter().for_each(|request| soft.grant(engine, request));
            soft.blow(engine, world.settings().wind.dvec3());
        }

        let mut tally = wants_contacts.then(|| {
            let soft = self.soft.iter().map(|(&node, soft)| (engine.soft_bodies[soft.handle].root_body(), node));
            Tally::new(self.rigid.iter().map(|(&node, rigid)| (rigid.handle, node)).chain(soft).collect())
        });
        let steps = self.tuning.steps;
        for step in 1..=steps {
            let share = step as f32 / steps as f32;
            for &(handle, [from, to]) in &sweeps {
                let between = || {
                    Pose::from_parts(
                        from.translation.lerp(to.translation, share),
                        from.rotation.slerp(to.rotation, share).normalize(),
                    )
                };
                engine.bodies[handle].set_next_kinematic_position(if step == steps { to } else { between() });
            }
            for (soft, pins) in self.soft.values().zip(&pins) {
                for &(knot, [from, to]) in pins {
                    engine.soft_bodies[soft.handle].set_particle_kinematic_target(knot, from.lerp(to, share));
                }
            }
            tally.iter_mut().for_each(|tally| tally.before_step(engine));
            engine.step(pipeline);
            tally.iter_mut().for_each(|tally| tally.after_step(engine));
        }
        for &index in &released {
            let Some((node, rigid)) = self.rigid.get_index_mut(index) else { continue };
            rigid.release(engine, None);
            rigid.shown = Some(*engine.bodies[rigid.handle].position());
            requests.get(node).into_iter().for_each(|request| rigid.grant(engine, request, self.origin));
        }
        self.is_disturbed = !released.is_empty();
        let contacts = tally.map(|tally| tally.contacts(world.all_contacts(), self.tuning, self.origin));
        world.put_contacts(contacts.unwrap_or_default());
        (steps as usize * (WORK_PER_STEP + WORK_PER_BODY * self.engine.awake() + WORK_PER_KNOT * self.knot_count()))
            as u64
    }

    /// Tells scripts and keys how each body moves.
    pub fn tell_motions(&self, world: &mut World) {
        self.rigid.iter().for_each(|(&node, rigid)| world.put_motion(rigid.motion(&self.engine, node)));
        self.soft.iter().for_each(|(&node, soft)| world.put_motion(soft.motion(&self.engine, node)));
    }

    /// Puts the nodes where their bodies are.
    pub fn show(&mut self, world: &mut World) {
        // Siblings mostly follow each other, and share the way into their parent's space.
        let mut last: (Option<NodeId>, DAffine3, DQuat) = (None, DAffine3::IDENTITY, DQuat::IDENTITY);
        for (&node, rigid) in self.rigid.iter_mut().filter(|(_, rigid)| rigid.is_free) {
            let pose = *self.engine.bodies[rigid.handle].position();
            if rigid.shown.replace(pose) == Some(pose) && !rigid.is_nested {
                continue;
            }
            // A copy in a ring has a space of its own.
            let space_of = if world.ring_turn(node).is_some() { Some(NodeId::GONE) } else { world.parent(node) };
            if space_of != last.0 || space_of == Some(NodeId::GONE) {
                let parent = world.world_from_parent(node);
                last = (space_of, parent.inverse(), space::turn_of(parent.matrix3).inverse());
            }
            let position = last.1.transform_point3(widen(pose.translation) + self.origin);
            let rotation = euler_degrees(last.2 * space::turn(&pose).normalize()) + 0.0;
            if position.is_finite() && rotation.is_finite() {
                world.put_place(node, position, rotation);
            }
        }
        self.soft.iter_mut().for_each(|(&node, soft)| soft.show(&self.engine, world, node, self.origin));
    }
}
