//! The forms that a cloth or a rope passes through, as morph targets that the clip blends one after another.

use std::sync::Arc;

use glam::Vec3;

use super::recording::{Bend, Drape, Keys};
use crate::asset::{Bending, MorphTarget};
use crate::plan::Drawing;

/// Viewers cope with this many targets on one mesh.
const MAX_TARGETS: usize = 255;
const MAX_TARGET_BYTES: usize = 64 << 20;

/// The bending that takes the `first` drawing through the recorded forms, and whether it has them all.
pub(super) fn bend(first: &Drawing, drapes: &[Drape]) -> Option<(Bend, bool)> {
    let ((knots, _), base) = (first.drape()?, first.geometry());
    let (base, (start, later)) = (base.mesh(0), drapes.split_first().filter(|(_, later)| !later.is_empty())?);
    let most = (MAX_TARGET_BYTES / (2 * size_of_val(base.positions.as_slice()))).clamp(1, MAX_TARGETS);
    let stride = later.len().div_ceil(most);
    let chosen = Vec::from_iter(later.chunks(stride).filter_map(<[Drape]>::last));
    let change = |from: &[Vec3], to: &[Vec3]| to.iter().zip(from).map(|(to, from)| *to - *from).collect();
    let target = |(_, places): &&Drape| {
        let mesh = knots.mesh(places);
        let (positions, normals) = (change(&base.positions, &mesh.positions), change(&base.normals, &mesh.normals));
        MorphTarget { name: None, positions, normals, tangents: Vec::new() }
    };
    let bending = Bending { targets: chosen.iter().map(target).collect(), ..Bending::default() };
    let weights = Keys {
        frames: [start].iter().chain(&chosen).map(|(frame, _)| *frame).collect(),
        numbers: (0..=chosen.len())
            .flat_map(|key| (1..=chosen.len()).map(move |target| f32::from(target == key)))
            .collect(),
    };
    Some((Bend { bending: Arc::new(bending), joints: Vec::new(), weights }, stride == 1))
}
