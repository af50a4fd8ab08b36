//! Between the world's 64-bit numbers and rapier's 32-bit ones.

use glam::{DMat3, DQuat, DVec3};
use rapier3d::math::{Pose, Rotation, Vector};

use crate::plan::quaternion;
use crate::world::{NodeId, World};

/// Larger numbers would overflow when rapier multiplies them.
pub(super) const MAX_REACH: f64 = 1e9;

pub(super) fn narrow(vector: DVec3) -> Vector {
    Vector::from_array(vector.clamp(DVec3::splat(-MAX_REACH), DVec3::splat(MAX_REACH)).as_vec3().to_array())
}

#[inline]
pub(super) fn widen(vector: Vector) -> DVec3 {
    DVec3::new(vector.x.into(), vector.y.into(), vector.z.into())
}

pub(super) fn pose(position: DVec3, rotation: DQuat) -> Pose {
    Pose::from_parts(narrow(position), Rotation::from_array(rotation.as_quat().to_array()))
}

#[inline]
pub(super) fn turn(pose: &Pose) -> DQuat {
    DQuat::from_array(pose.rotation.to_array().map(f64::from))
}

/// The rotation in a matrix that may also stretch, shear and mirror.
pub(super) fn turn_of(axes: DMat3) -> DQuat {
    let axes = if axes.determinant() < 0.0 { -axes } else { axes };
    let x = axes.x_axis.normalize_or(DVec3::X);
    let y = axes.y_axis.reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize()
}

/// What is left of a matrix without a rotation. It is rounded, so that it stays the same while the rotation changes.
pub(super) fn stretch_of(axes: DMat3, rotation: DQuat) -> DMat3 {
    let rounded = |axis: DVec3| {
        let (direction, length) = (rotation.inverse() * axis).normalize_and_length();
        ((direction * 1e6).round() / 1e6 * length + 0.0).as_vec3().as_dvec3()
    };
    DMat3::from_cols(rounded(axes.x_axis), rounded(axes.y_axis), rounded(axes.z_axis))
}

/// Where a node is, measured from `origin`, and how its space is stretched.
pub(super) fn place(world: &World, node: NodeId, origin: DVec3) -> (Pose, DMat3) {
    let (parent, own) = (world.world_from_parent(node), world.pose(node));
    let (rotation, matrix) = (turn_of(parent.matrix3) * quaternion(own.rotation), parent * own.matrix());
    (pose(matrix.translation - origin, rotation), stretch_of(matrix.matrix3, rotation))
}
