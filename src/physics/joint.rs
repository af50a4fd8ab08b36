//! A node's `joint` as one of rapier's.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rapier3d::prelude::*;

use super::engine::Engine;
use super::space::{self, narrow};
use crate::format::{AxisJoint, Joint, Motor};
use crate::world::{NodeId, World};

/// So stiff that only its `strength` holds a motor back.
const MOTOR_DAMPING: f32 = 1e6;
/// A motor's speed for each unit that it is from its `target`.
const MOTOR_RATE: f32 = 30.0;
/// Joined bodies are solved this many more times in a step, which keeps chains from stretching.
const EXTRA_ITERATIONS: usize = 4;
/// Rapier solves a motor apart from the rest of its joint, so one with a long lever lags unless they take many turns.
const MOTOR_PASSES: usize = 8;

#[derive(Clone)]
pub(super) struct Link {
    pub written: Arc<Joint>,
    /// `None` if the other body was not found. One whose other body has gone is not made again.
    pub handle: Option<ImpulseJointHandle>,
    /// On the other body and on its own. X lies along the axis.
    frames: [Pose; 2],
    /// How long a unit of the parent's space is, along the axis.
    scale: f32,
    first_length: f32,
}

/// A body, and its pose in this tick.
pub(super) type End = (RigidBodyHandle, Pose);

impl Link {
    /// Ties the bodies as they now stand. With no `other`, it ties nothing.
    pub fn new(
        engine: &mut Engine,
        (world, node, origin): (&World, NodeId, DVec3),
        written: &Arc<Joint>,
        (other, own): (Option<End>, End),
    ) -> Self {
        let mut link =
            Self { written: written.clone(), handle: None, frames: [Pose::IDENTITY; 2], scale: 1.0, first_length: 0.0 };
        let Some(other) = other else { return link };
        let parent = world.world_from_parent(node);
        // What a `repeat` or the land adds to a copy's position moves its joint too.
        let shift = world.first_pose(node).position - world.blueprint(node).pose.position;
        let point = |at: crate::format::Triple| narrow(parent.transform_point3(at.dvec3() + shift) - origin);
        let axis =
            parent.transform_vector3(written.axis().map_or(DVec3::X, |axis| axis.dvec3().normalize_or(DVec3::X)));
        let turn = space::pose(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::X, axis.normalize_or(DVec3::X))).rotation;
        let is_spring = matches!(**written, Joint::Spring(_));
        let has_body = matches!(world.partner(node, written), Ok(Some(_)));
        let at =
            written.at().map_or(if is_spring && has_body { other.1.translation } else { own.1.translation }, point);
        let end = if is_spring { written.end().map_or(own.1.translation, point) } else { at };
        link.frames = [(other.1, at), (own.1, end)].map(|(body, place)| body.inverse() * Pose::from_parts(place, turn));
        (link.scale, link.first_length) = (axis.length() as f32, at.distance(end));
        link.handle = Some(engine.joints.insert(other.0, own.0, link.joint(), true));
        engine.bodies[own.0].set_additional_solver_iterations(EXTRA_ITERATIONS);
        if matches!(&**written, Joint::Hinge(hinge) if hinge.motor.is_some()) {
            engine.bodies[own.0].set_additional_pgs_iterations(MOTOR_PASSES);
        }
        link
    }

    /// Takes new limits, a new motor and the like, and stays where it is.
    pub fn adjust(&mut self, engine: &mut Engine, written: &Arc<Joint>) {
        self.written = written.clone();
        if let Some(joint) = self.handle.and_then(|handle| engine.joints.get_mut(handle, true)) {
            joint.data = self.joint();
        }
    }

    pub fn remove(self, engine: &mut Engine) {
        self.handle.map(|handle| engine.joints.remove(handle, true));
    }

    fn joint(&self) -> GenericJoint {
        let degree = 1.0_f32.to_radians();
        let mut joint = match &*self.written {
            Joint::Hinge(hinge) => along(JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX, hinge, degree),
            Joint::Slider(slider) => along(JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX, slider, self.scale),
            Joint::Ball(ball) => {
                let mut joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
                if let Some(limit) = ball.limit.filter(|limit| limit.0 < 180.0) {
                    joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
                    joint.set_limits(JointAxis::AngY, [0.0, limit.f32() * degree]);
                }
                drive(&mut joint, JointAxis::AngX, ball.motor.as_ref(), degree);
                *joint.set_contacts_enabled(ball.collides)
            }
            Joint::Spring(spring) => {
                let mut joint = GenericJoint { coupled_axes: JointAxesMask::LIN_AXES, ..GenericJoint::default() };
                if spring.stiffness.0 > 0.0 || spring.damping.0 > 0.0 {
                    let length = spring.length.map_or(self.first_length, |length| length.f32() * self.scale);
                    joint.set_motor_position(JointAxis::LinX, length, spring.stiffness.f32(), spring.damping.f32());
                    joint.set_motor_model(JointAxis::LinX, MotorModel::ForceBased);
                }
                if let Some(limit) = spring.limit {
                    joint.set_limits(JointAxis::LinX, [0.0, limit.f32() * self.scale]);
                }
                *joint.set_contacts_enabled(spring.collides)
            }
            Joint::Rigid(_) => *GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES).set_contacts_enabled(false),
        };
        *joint.set_local_frame1(self.frames[0]).set_local_frame2(self.frames[1])
    }
}

/// `unit` turns the written angles or lengths into rapier's.
fn along(locked: JointAxesMask, axis: JointAxis, written: &AxisJoint, unit: f32) -> GenericJoint {
    let mut joint = GenericJoint::new(locked);
    if let Some(limits) = written.limits {
        joint.set_limits(axis, (limits.vec2() * unit).to_array());
    }
    drive(&mut joint, axis, written.motor.as_ref(), unit);
    *joint.set_contacts_enabled(written.collides)
}

fn drive(joint: &mut GenericJoint, axis: JointAxis, motor: Option<&Motor>, unit: f32) {
    let Some(motor) = motor else { return };
    match motor.target {
        Some(target) => joint.set_motor_position(axis, target.f32() * unit, MOTOR_RATE * MOTOR_DAMPING, MOTOR_DAMPING),
        None => joint.set_motor_velocity(axis, motor.speed.f32() * unit, MOTOR_DAMPING),
    };
    joint.set_motor_max_force(axis, motor.strength.map_or(f32::MAX, |strength| strength.f32()));
}
