//! Finding the planes that mirrors lie in, and giving each plane's mirrors batches of their own.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use glam::{Vec3, Vec4};

use super::appearance::default_paint;
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Fraction, Material, Pbr};
use crate::world::{Batch, Frame, World, affine};

/// Mirrors in further planes are drawn as plain surfaces, even if they are the only ones in view.
const MAX_PLANES: usize = 64;

impl World {
    pub(super) fn find_mirrors(&self, frame: &mut Frame) {
        static SILVER: LazyLock<Arc<Material>> = LazyLock::new(|| {
            let (color, metallic, roughness) = (Color::hex(0xf4f4f4), Fraction(1.0), Fraction(0.0));
            Arc::new(Material::Pbr(Box::new(Pbr { color, metallic, roughness, ..Pbr::default() })))
        });
        let mirrors: HashSet<u32> = self.derived().batches.mirrors.iter().copied().collect();
        if mirrors.is_empty() {
            return;
        }
        for batch in std::mem::take(&mut frame.batches) {
            if batch.skin.is_some() || !batch.slots.iter().any(|slot| mirrors.contains(slot)) {
                frame.batches.push(batch);
                continue;
            }
            let (flat, mut by_plane) = (batch.geometry.plane(), BTreeMap::<_, Vec<u32>>::new());
            for &slot in batch.slots.iter() {
                let plane = mirrors.contains(&slot).then(|| self.plane_of(frame, slot, flat, &batch)).flatten();
                by_plane.entry(plane).or_default().push(slot);
            }
            let has_no_material = Arc::ptr_eq(&batch.material, self.material_of(default_paint(None)));
            for (mirror, slots) in by_plane {
                // The renderer caches its work by a list's address.
                let slots = if slots.len() == batch.slots.len() { batch.slots.clone() } else { slots.into() };
                let material = if has_no_material && mirror.is_some() { &*SILVER } else { &batch.material }.clone();
                frame.batches.push(Batch { slots, mirror, material, ..batch.clone() });
            }
        }
    }

    /// The index of a mirror's plane among the frame's, to which it is added if new. `flat` is its mesh's own plane.
    fn plane_of(&self, frame: &mut Frame, slot: u32, flat: Option<(Vec3, Vec3)>, batch: &Batch) -> Option<usize> {
        let warn = |frame: &mut Frame, reason: &str| {
            let warning = || format!("`{}` reflects nothing, since {reason}", self.path(self.tree.id(slot)));
            frame.mirror_warning.get_or_insert_with(|| Diagnostic::warning(warning()));
        };
        let Some((point, normal)) = flat else {
            warn(frame, "a mirror's shape must be flat");
            return None;
        };
        if matches!(*batch.material, Material::Unlit(_)) {
            warn(frame, "its material is `Unlit`");
            return None;
        }
        let (matrix, (along, across)) = (affine(&frame.world_from_mesh(slot)), normal.any_orthonormal_pair());
        let normal = matrix.transform_vector3(along).cross(matrix.transform_vector3(across)).try_normalize()?;
        let point = matrix.transform_point3(point);
        let slack = 1e-5 * (point.length() + matrix.transform_vector3(batch.geometry.bounds.half_size()).length());
        let holds = |plane: &Vec4| {
            plane.truncate().cross(normal).length() < 1e-4 && plane.dot(point.extend(1.0)).abs() <= slack
        };
        frame.mirrors.iter().position(holds).or_else(|| {
            if frame.mirrors.len() == MAX_PLANES {
                warn(frame, &format!("mirrors can lie in at most {MAX_PLANES} planes"));
                return None;
            }
            frame.mirrors.push(normal.extend(-normal.dot(point)));
            Some(frame.mirrors.len() - 1)
        })
    }
}
