//! Moving a mesh's vertices by morph targets and by joints.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::asset::{Influence, MorphTarget};
use crate::geometry::Mesh;

pub(super) fn morph(mesh: &mut Mesh, targets: &[MorphTarget], weights: &[f32]) {
    let add = |values: &mut [Vec3], offsets: &[Vec3], weight: f32| {
        values.iter_mut().zip(offsets).for_each(|(value, &offset)| *value += offset * weight);
    };
    let mut has_turned = false;
    for (target, &weight) in targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        add(&mut mesh.positions, &target.positions, weight);
        add(&mut mesh.normals, &target.normals, weight);
        has_turned |= !target.normals.is_empty();
    }
    if has_turned {
        mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
}

/// Linear blend skinning. `matrices` take the mesh to its place as each joint alone would move it.
pub(super) fn skin(mesh: &mut Mesh, influences: &[Vec<Influence>], matrices: &[Affine3A]) {
    for (vertex, (position, normal)) in mesh.positions.iter_mut().zip(&mut mesh.normals).enumerate() {
        let (mut linear, mut translation) = (Mat3A::ZERO, Vec3A::ZERO);
        for set in influences {
            let Influence { joints, weights } = &set[vertex];
            for (&joint, &weight) in joints.iter().zip(weights) {
                let matrix = &matrices[usize::from(joint)];
                linear += matrix.matrix3 * weight;
                translation += matrix.translation * weight;
            }
        }
        *position = (linear * Vec3A::from(*position) + translation).into();
        // The cofactors keep a normal upright on a stretched surface, and need no division.
        let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis];
        let turned = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
        *normal = turned.normalize_or(Vec3A::Y).into();
    }
}
