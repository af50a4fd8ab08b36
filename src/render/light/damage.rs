//! Where shadows can have changed since the last frame, so that the rest of each map is kept.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, vec2};

use crate::geometry::Bounds;
use crate::render::region::Region;
use crate::render::store::materials::GpuMaterial;
use crate::render::visibility::inventory::Inventory;
use crate::render::visibility::viewpoint::Viewpoint;
use crate::shader::Features as F;
use crate::source::hash;
use crate::world::Frame;

#[derive(Clone, Copy)]
pub enum Damage {
    Within(Bounds),
    Anywhere,
}

impl Damage {
    /// The texels of a square map that must be drawn again, if any.
    pub fn region(self, viewpoint: &Viewpoint, side: u32) -> Option<Region> {
        let whole = Region::whole(UVec2::splat(side));
        let Self::Within(bounds) = self else { return Some(whole) };
        // The slack covers levels of detail, which stray a little outside their bounds.
        let (center, radius) = (viewpoint.in_view_space(bounds.center()), 1.5 * bounds.half_size().length());
        if bounds.is_empty() || !viewpoint.frustum()(center, radius) {
            return None;
        }
        if !viewpoint.orthographic {
            return Some(whole);
        }
        let middle = (center.truncate() - viewpoint.center) * vec2(1.0, -1.0) + viewpoint.half_size;
        let [from, to] = [-radius, radius].map(|reach| {
            ((middle + reach) / viewpoint.pixel_size).clamp(Vec2::ZERO, Vec2::splat(side as f32)).as_uvec2()
        });
        Some(Region { origin: from, size: to - from, ..whole }.grown(2))
    }
}

/// The solids of the last frame.
#[derive(Default)]
pub struct Casters {
    /// For each solid: a hash of everything that affects its shadow, and its bounding sphere.
    known: Vec<(u64, Vec3, f32)>,
    /// Kept alive because the hashes include their addresses, which must not be reused.
    materials: Vec<Arc<GpuMaterial>>,
}

impl Casters {
    pub fn update(&mut self, frame: &Frame, inventory: &Inventory) -> Damage {
        // What a shader does to a shadow cannot be foreseen.
        let mut is_unforeseen = frame.library.builtins.id != 0;
        let (mut changed, mut count) = (Bounds::EMPTY, 0);
        let mut spoil =
            |center: Vec3, radius: f32| changed = changed.union(Bounds { min: center - radius, max: center + radius });
        for (run, index, item) in inventory.solids() {
            let gpu_material = &inventory.looks[run.batch].gpu_material;
            is_unforeseen |= gpu_material.program.is_some()
                && (gpu_material.has(F::DISPLACE) || gpu_material.has_holes() || run.is_see_through(index));
            let matrix = frame.world_from_mesh(run.slots()[index]);
            let look = (
                frame.batches[run.batch].geometry.id,
                Arc::as_ptr(gpu_material),
                run.traits.full_detail,
                run.traits.glass,
                [run.color(index).w, run.fade(index).opacity].map(f32::to_bits),
            );
            let now = (hash((bytemuck::bytes_of(&matrix), look, run.is_see_through(index))), item.center, item.radius);
            if count == self.known.len() {
                self.known.push((!now.0, item.center, item.radius));
            }
            let before = std::mem::replace(&mut self.known[count], now);
            if before.0 != now.0 {
                spoil(before.1, before.2);
                spoil(item.center, item.radius);
            }
            count += 1;
        }
        self.known.drain(count..).for_each(|(_, center, radius)| spoil(center, radius));
        self.materials.clear();
        self.materials.extend(inventory.looks.iter().map(|look| look.gpu_material.clone()));
        if is_unforeseen { Damage::Anywhere } else { Damage::Within(changed) }
    }
}
