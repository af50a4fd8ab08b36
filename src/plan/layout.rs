//! Where each copy of a node starts.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::Blueprint;
use crate::format::{Axis, Repeat, Scatter, Shape};
use crate::geometry::Terrain;

/// A node's place in its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    /// Degrees about X, Y and Z.
    pub rotation: DVec3,
    pub scale: DVec3,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DVec3::ZERO, scale: DVec3::ONE };

    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, quaternion(self.rotation), self.position)
    }
}

/// `Ry * Rx * Rz`.
pub fn quaternion(degrees: DVec3) -> DQuat {
    #[inline(always)]
    fn of_half(degrees: f64) -> (f64, f64) {
        crate::simd::sin_cos_near_zero(if degrees.abs() < 360.0 { degrees } else { degrees % 360.0 }.to_radians() / 2.0)
    }
    let [(sin_x, cos_x), (sin_y, cos_y), (sin_z, cos_z)] = [of_half(degrees.x), of_half(degrees.y), of_half(degrees.z)];
    let pitched = DQuat::from_xyzw(cos_y * sin_x, sin_y * cos_x, -sin_y * sin_x, cos_y * cos_x);
    pitched * DQuat::from_xyzw(0.0, 0.0, sin_z, cos_z)
}

/// The inverse of `quaternion`.
pub fn euler_degrees(rotation: DQuat) -> DVec3 {
    let (_, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
    // Where X is a right angle, Y and Z are each rounding noise. Taking Y from what Z leaves keeps their sum true.
    let side = rotation * DQuat::from_rotation_z(-z) * DVec3::X;
    DVec3::new(x, libm::atan2(0.0 - side.z, side.x), z).map(f64::to_degrees)
}

/// The rotation that turns -Z along `direction` with Y kept up.
pub fn facing(direction: DVec3) -> DVec3 {
    let level = libm::hypot(direction.x, direction.z);
    let yaw = if level > 0.0 { libm::atan2(-direction.x, -direction.z) } else { 0.0 };
    DVec3::new(libm::atan2(direction.y, level).to_degrees(), yaw.to_degrees(), 0.0)
}

impl Blueprint {
    #[inline]
    pub fn copies(&self) -> u64 {
        match self.repeat.as_deref() {
            None => 1,
            Some(Repeat::Ring(ring)) => ring.count.0.into(),
            Some(Repeat::Line(row)) => row.count.0.into(),
            Some(Repeat::Scatter(scatter)) => scatter.count.0.into(),
            Some(Repeat::Grid(grid)) => grid.count.iter().fold(1, |all, count| all.saturating_mul(count.0.into())),
        }
    }

    pub fn pose_of_copy(&self, copy: u32) -> Pose {
        let mut pose = self.laid_out(self.pose, copy);
        if self.stands_on_land() {
            pose.position += self.lift(pose.position, copy);
        }
        if let Some(target) = self.look_at {
            pose.rotation = facing(target - pose.position);
        }
        pose
    }

    /// What its `repeat` adds to a copy's position and rotation, and multiplies its scale by.
    pub fn layout_of_copy(&self, copy: u32) -> Pose {
        self.laid_out(Pose::IDENTITY, copy)
    }

    fn laid_out(&self, mut pose: Pose, copy: u32) -> Pose {
        match self.repeat.as_deref() {
            None | Some(Repeat::Ring(_)) => {}
            Some(Repeat::Line(row)) => pose.position += row.step.dvec3() * f64::from(copy),
            Some(Repeat::Scatter(scatter)) => pose = scattered(pose, scatter, copy),
            Some(Repeat::Grid(grid)) => {
                let [x, y, z] = grid.count.map(|count| count.0.max(1));
                let cell = glam::uvec3(copy % x, copy / x / z, copy / x % z).as_dvec3();
                pose.position += (cell - (glam::uvec3(x, y, z).as_dvec3() - 1.0) / 2.0) * grid.spacing.dvec3();
            }
        }
        pose
    }

    pub fn stands_on_land(&self) -> bool {
        self.ground.is_some()
    }

    /// What the parent's land adds to the position of a copy that is at `position`.
    pub fn lift(&self, position: DVec3, copy: u32) -> DVec3 {
        let Some(ground) = &self.ground else { return DVec3::ZERO };
        let turn = self.turn_of_copy(copy).map(|(axis, degrees)| quaternion(DVec3::AXES[axis as usize] * degrees));
        let turn = turn.unwrap_or_default();
        let place = (turn * position).as_vec3();
        turn.inverse() * DVec3::Y * f64::from(ground.height_at(place.x, place.z))
    }

    /// Sets each child's `ground` to this node's terrain if it has `lifts_children`, and otherwise clears it.
    pub(super) fn stand_children_on_land(&mut self) {
        let ground = match self.content.drawing.as_ref().and_then(|drawing| drawing.shape.as_deref()) {
            Some(Shape::HeightField(field)) if field.lifts_children => Terrain::new(field).ok().map(Arc::new),
            _ => None,
        };
        for child in self.children.iter_mut().filter(|child| ground.is_some() || child.ground.is_some()) {
            let child = Arc::make_mut(child);
            child.ground.clone_from(&ground);
            child.variants.values_mut().for_each(|variant| Arc::make_mut(variant).ground.clone_from(&ground));
        }
    }

    /// The axis and degrees by which a `Ring` repeat turns a copy, on top of its pose.
    pub fn turn_of_copy(&self, copy: u32) -> Option<(Axis, f64)> {
        match self.repeat.as_deref() {
            Some(Repeat::Ring(ring)) if copy > 0 => {
                Some((ring.axis, 360.0 * f64::from(copy) / f64::from(ring.count.0)))
            }
            _ => None,
        }
    }
}

fn scattered(pose: Pose, scatter: &Scatter, copy: u32) -> Pose {
    // Each copy has its own random stream, so that raising the count leaves the earlier copies in place.
    let scene_seed = fastrand::Rng::with_seed(scatter.seed).u64(..);
    let mut random = fastrand::Rng::with_seed(scene_seed.wrapping_add(copy.into())).fork();
    let mut fractions = || DVec3::new(random.f64(), random.f64(), random.f64());
    let factors = scatter.scale.dvec2();
    Pose {
        position: pose.position + (fractions() - 0.5) * scatter.size.dvec3(),
        rotation: pose.rotation + fractions() * scatter.rotation.dvec3(),
        scale: pose.scale * (factors.x + fractions().x * (factors.y - factors.x)),
    }
}
