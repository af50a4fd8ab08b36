//! Moving a mesh's vertices by morph targets and by joints.

use glam::{Affine3A, Mat3A, Vec3};

use crate::asset::{Bending, Influence};
use crate::geometry::{Bounds, Mesh};

/// `mesh` with each of its morph targets added by its weight.
pub fn morphed(mesh: &Mesh, bending: &Bending, weights: &[f32]) -> Mesh {
    let mut mesh = mesh.clone();
    let add = |values: &mut [Vec3], offsets: &[Vec3], weight: f32| {
        values.iter_mut().zip(offsets).for_each(|(value, &offset)| *value += offset * weight);
    };
    let mut has_turned = false;
    for (target, &weight) in bending.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        add(&mut mesh.positions, &target.positions, weight);
        add(&mut mesh.normals, &target.normals, weight);
        for (tangent, offset) in mesh.tangents.iter_mut().zip(&target.tangents) {
            *tangent += (offset * weight).extend(0.0);
        }
        has_turned |= !target.normals.is_empty();
    }
    if has_turned {
        mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
    mesh
}

/// Linear blend skinning, as the vertex shader does it. Each of `joints` places the mesh as it alone would.
pub fn skinned(positions: &[Vec3], bending: &Bending, joints: &[Affine3A]) -> Vec<Vec3> {
    let place = |(&position, influence): (&Vec3, &Influence)| {
        let pulls = influence.joints.iter().zip(influence.weights);
        pulls.map(|(&joint, weight)| joints[usize::from(joint)].transform_point3(position) * weight).sum::<Vec3>()
    };
    positions.iter().zip(&bending.influences).map(place).collect()
}

/// The whole mesh as `joints` place it, with its normals and tangents.
pub fn posed(mesh: &Mesh, bending: &Bending, joints: &[Affine3A]) -> Mesh {
    let mut posed = Mesh { positions: skinned(&mesh.positions, bending, joints), ..mesh.clone() };
    for (index, Influence { joints: own, weights }) in bending.influences.iter().enumerate() {
        let turn: Mat3A =
            own.iter().zip(weights).map(|(&joint, &share)| joints[usize::from(joint)].matrix3 * share).sum();
        let Mat3A { x_axis, y_axis, z_axis } = turn;
        let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
        let side = turn.determinant().signum();
        posed.normals[index] = (cofactors * mesh.normals[index] * side).normalize_or(Vec3::Y);
        if let Some(tangent) = posed.tangents.get_mut(index) {
            *tangent = (turn * tangent.truncate()).extend(tangent.w * side);
        }
    }
    posed
}

/// A box around a skinned mesh whose vertices morph targets have moved by up to `slack`. A vertex lies between
/// the places that its joints give it, so it is inside the box around their boxes.
pub fn skinned_bounds(bending: &Bending, joints: &[Affine3A], slack: f32) -> Bounds {
    let boxes = bending.joint_bounds.iter().map(|own| Bounds { min: own.min - slack, max: own.max + slack });
    boxes.zip(joints).map(|(own, joint)| own.transformed(joint)).fold(Bounds::EMPTY, Bounds::union)
}
