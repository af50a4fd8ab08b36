//! One rigid body, kept in step with its node.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use rapier3d::prelude::*;

use super::engine::{self, Engine};
use super::form::middle;
use super::joint::Link;
use super::pieces::{Piece, pieces_of};
use super::space::{self, narrow, widen};
use super::tuning::Tuning;
use crate::format::Body;
use crate::world::{Motion, NodeId, Request, Transform, World};

#[derive(Clone)]
pub(super) struct Rigid {
    pub handle: RigidBodyHandle,
    pub body: Arc<Body>,
    pub link: Option<Link>,
    /// Whether physics moves it.
    pub is_free: bool,
    /// Whether a `Dynamic` body is above it, so that its place in its parent changes even while it rests.
    pub is_nested: bool,
    /// The lengths of the box around it.
    pub size: glam::Vec3,
    /// The pose that its node shows. `None` if the node must be placed again.
    pub shown: Option<Pose>,
    /// For one that is driven: where it goes from and to in this tick.
    pub sweep: Option<[Pose; 2]>,
    /// Whether physics let go of it only in the last tick, so that keys have yet to take it back.
    was_free: bool,
    stretch: DMat3,
    pieces: Arc<[Piece]>,
    member_count: usize,
    pub shape_bytes: usize,
}

/// The world, and what it was when physics last looked.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub world: &'a World,
    pub seen: Option<&'a World>,
    pub origin: DVec3,
    /// Whether what has moved has jumped there, as after a save.
    pub is_jump: bool,
}

impl Scene<'_> {
    fn differs(self, node: NodeId, transforms: &[Transform]) -> bool {
        self.seen.is_none_or(|seen| {
            !seen.contains(node)
                || seen.parent(node) != self.world.parent(node)
                || transforms.iter().any(|&it| seen.vector(node, it) != self.world.vector(node, it))
        })
    }

    fn is_restyled(self, node: NodeId) -> bool {
        self.seen.is_none_or(|seen| {
            !seen.contains(node)
                || !std::ptr::eq(seen.content(node), self.world.content(node))
                || seen.is_visible(node) != self.world.is_visible(node)
        })
    }

    pub fn has_jumped(self, node: NodeId) -> bool {
        self.is_jump || self.world.lineage(node).any(|above| self.world.has_jumped(above))
    }
}

impl Rigid {
    /// `carrier` is the body that it was a part of until now.
    pub fn new(
        engine: &mut Engine,
        scene: Scene,
        node: NodeId,
        body: &Arc<Body>,
        carrier: Option<RigidBodyHandle>,
    ) -> Self {
        let (pose, stretch) = space::place(scene.world, node, scene.origin);
        let mut rigid = Self {
            handle: engine.bodies.insert(RigidBodyBuilder::fixed().pose(pose).allow_fast_rotation(true)),
            body: body.clone(),
            link: None,
            is_free: false,
            is_nested: false,
            size: glam::Vec3::ZERO,
            shown: Some(pose),
            sweep: None,
            was_free: false,
            stretch,
            pieces: Arc::default(),
            member_count: scene.world.members(node).count(),
            shape_bytes: 0,
        };
        rigid.rebuild(engine, pieces_of(scene.world, node, stretch));
        if !body.is_driven() {
            let carried = carrier.map(|it| &engine.bodies[it]);
            let motion =
                carried.map(|it| (it.velocity_at_point(engine.bodies[rigid.handle].center_of_mass()), it.angvel()));
            rigid.release(engine, motion);
        }
        rigid
    }

    /// Hands it over to physics. With no `motion`, it keeps its own.
    pub fn release(&mut self, engine: &mut Engine, motion: Option<(Vector, Vector)>) {
        let (Some(written), body) = (self.body.dynamic(), &mut engine.bodies[self.handle]) else { return };
        let (velocity, spin) = motion.unwrap_or((body.linvel(), body.angvel()));
        body.set_body_type(RigidBodyType::Dynamic, true);
        body.set_linvel(velocity + narrow(written.velocity.dvec3()), true);
        body.set_angvel(spin + narrow(written.spin.dvec3().map(f64::to_radians)), true);
        self.is_free = true;
    }

    /// Whether it has been let go, and physics has yet to take it.
    pub fn awaits_release(&self) -> bool {
        !self.is_free && !self.body.is_driven()
    }

    /// Takes in what keys and scripts have done to its nodes. Gives whether that changed its place, and its make.
    pub fn follow(&mut self, engine: &mut Engine, scene: Scene, node: NodeId) -> (bool, bool) {
        let world = scene.world;
        let (mut count, mut is_stale) = (0, false);
        for member in world.members(node) {
            count += 1;
            is_stale |= scene.is_restyled(member) || (member != node && scene.differs(member, &Transform::ALL));
        }
        is_stale |= std::mem::replace(&mut self.member_count, count) != count;
        let written = world.body(node).filter(|body| is_stale && **body != self.body);
        let earlier = written.map(|body| std::mem::replace(&mut self.body, body.clone()));
        let was_free = std::mem::take(&mut self.was_free);
        if self.is_free && self.body.is_driven() {
            let body = &mut engine.bodies[self.handle];
            body.set_vels(RigidBodyVelocity::zero(), true);
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            (self.is_free, self.was_free) = (false, true);
        }

        let mut has_moved = false;
        if world.lineage(node).any(|above| scene.differs(above, &Transform::ALL)) || world.has_jumped(node) {
            let (pose, stretch) = space::place(world, node, scene.origin);
            if stretch != self.stretch
                && (!self.is_free || world.lineage(node).any(|it| scene.differs(it, &[Transform::Scale])))
            {
                (self.stretch, is_stale) = (stretch, true);
            }
            has_moved = self.go_to(engine, scene, node, pose, was_free);
        }
        if !is_stale {
            return (has_moved, false);
        }
        let pieces = pieces_of(world, node, self.stretch);
        let is_same_kind = earlier.as_ref().is_none_or(|it| it.dynamic().is_some() == self.body.dynamic().is_some());
        let is_alike = |(own, new): (&Piece, &Piece)| {
            (&own.form, own.friction, own.bounce) == (&new.form, new.friction, new.bounce)
        };
        if !is_same_kind || self.pieces.len() != pieces.len() || !self.pieces.iter().zip(&pieces).all(is_alike) {
            self.rebuild(engine, pieces);
        } else if earlier.is_some() || self.pieces.iter().zip(&pieces).any(|(own, new)| own.pose != new.pose) {
            self.rearrange(engine, pieces);
        } else {
            return (has_moved, false);
        }
        (has_moved, true)
    }

    /// Follows its node to a pose, as far as it should. Gives whether it did.
    fn go_to(&mut self, engine: &mut Engine, scene: Scene, node: NodeId, pose: Pose, was_free: bool) -> bool {
        let now = *engine.bodies[self.handle].position();
        if self.is_free {
            // It stays where it is in the world when only its parent moves.
            self.shown = None;
            let is_written =
                scene.differs(node, &[Transform::Position, Transform::Rotation]) || scene.world.has_jumped(node);
            if scene.seen.is_none() || !is_written {
                return false;
            }
        } else if pose == now {
            return false;
        }
        let body = &mut engine.bodies[self.handle];
        if self.is_free || self.was_free || was_free || scene.has_jumped(node) {
            body.set_position(pose, true);
        } else {
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            self.sweep = Some([now, pose]);
        }
        true
    }

    fn rebuild(&mut self, engine: &mut Engine, pieces: Vec<Piece>) {
        engine.bodies[self.handle].colliders().to_vec().into_iter().for_each(|handle| engine.remove_collider(handle));
        self.shape_bytes = 0;
        for piece in &pieces {
            let Some(built) = piece.form.build(self.body.dynamic().is_some()) else { continue };
            let collider = engine::collider(built.shape, piece.friction, piece.bounce).position(piece.pose);
            engine.colliders.insert_with_parent(collider, self.handle, &mut engine.bodies);
            self.shape_bytes += built.bytes;
        }
        self.pieces = pieces.into();
        self.weigh(engine);
    }

    /// For pieces that have only moved.
    fn rearrange(&mut self, engine: &mut Engine, pieces: Vec<Piece>) {
        let built = pieces.iter().filter(|piece| piece.form.build(self.body.dynamic().is_some()).is_some());
        for (piece, &handle) in built.zip(engine.bodies[self.handle].colliders()) {
            if engine.colliders[handle].position_wrt_parent() != Some(&piece.pose) {
                engine.colliders[handle].set_position_wrt_parent(piece.pose);
            }
        }
        self.pieces = pieces.into();
        self.weigh(engine);
    }

    fn weigh(&mut self, engine: &mut Engine) {
        let Some(written) = self.body.dynamic() else { return };
        let built = Vec::from_iter(self.pieces.iter().filter_map(|piece| Some((piece.form.build(true)?, &piece.pose))));
        let boxes = built.iter().map(|(built, pose)| built.shape.compute_aabb(pose));
        let corners = boxes.map(|it| (it.mins, it.maxs)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
        self.size = corners.map_or(glam::Vec3::ZERO, |(least, most)| widen(most - least).as_vec3());
        let mut parts = built.iter().map(|(built, pose)| built.mass.transform_by(pose));
        let mut mass = if built.len() == 1 { parts.next().unwrap_or_default() } else { parts.sum() };
        mass.set_mass(written.mass.f32(), true);
        let inertia = mass.principal_inertia();
        if !(inertia.is_finite() && inertia.min_element() > 0.0 && mass.local_com.is_finite()) {
            // With no volume to go by, it turns as a ball does.
            let radius = Some(middle(self.size) / 2.0).filter(|&radius| radius > 0.0).unwrap_or(0.5);
            mass = MassProperties::new(
                Vector::ZERO,
                written.mass.f32(),
                Vector::splat(0.4 * written.mass.f32() * radius * radius),
            );
        }
        let body = &mut engine.bodies[self.handle];
        body.set_additional_mass_properties(mass, true);
        body.recompute_mass_properties_from_colliders(&engine.colliders);
        body.set_linear_damping(written.drag.f32());
        body.set_angular_damping(written.drag.f32());
    }

    pub fn grant(&self, engine: &mut Engine, request: &Request, origin: DVec3) {
        let body = &mut engine.bodies[self.handle];
        request.velocity.into_iter().for_each(|velocity| body.set_linvel(narrow(velocity), true));
        request.spin.into_iter().for_each(|spin| body.set_angvel(narrow(spin.map(f64::to_radians)), true));
        if let Some((sum, moment)) = request.twist {
            body.apply_torque_impulse(narrow(moment - (widen(body.center_of_mass()) + origin).cross(sum)), true);
        }
    }

    /// Rapier sweeps a fast body against those that stand still, and against moving ones only when it is told to.
    #[inline]
    pub fn watch_speed(&self, engine: &mut Engine, tuning: Tuning) {
        let body = &engine.bodies[self.handle];
        let is_fast = 2.0 * body.linvel().length() * tuning.seconds_per_step() > self.size.min_element();
        if is_fast != body.is_ccd_enabled() {
            engine.bodies[self.handle].enable_ccd(is_fast);
        }
    }

    #[inline]
    pub fn motion(&self, engine: &Engine, node: NodeId) -> Motion {
        let body = &engine.bodies[self.handle];
        let [velocity, spin] = [body.linvel(), body.angvel()].map(|it| glam::Vec3::from_array(it.to_array()));
        Motion { node, velocity, spin: spin * 1.0_f32.to_degrees(), is_free: self.is_free }
    }
}
