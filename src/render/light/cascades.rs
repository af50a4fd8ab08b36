//! Where the shadow maps of a directional light lie.
//!
//! Sizes come in fixed steps and centres sit on whole texels of a grid fixed in the world, so shadows
//! do not shimmer as the camera moves.

use glam::{Vec2, Vec3};

use crate::geometry::Bounds;
use crate::render::visibility::inventory::{Inventory, Item};
use crate::render::visibility::viewpoint::{Viewpoint, view_from_offset};
use crate::world::{Frame, affine};

const MAX_CASCADES: usize = 4;
/// How many times farther each cascade reaches than the last.
const GROWTH: f32 = 4.0;
/// The share of a map that lies inside its fading border. See shadow.wgsl.
const USABLE_SHARE: f32 = 0.86;
/// The least size of a texel, in pixels at the nearest caster. Finer ones would make edges hard.
const LEAST_TEXEL_PIXELS: f32 = 0.8;

/// The camera that the shadow maps are fitted to.
#[derive(Clone, Copy)]
pub struct Viewer {
    /// The viewpoint of the whole picture, even when only a tile is drawn.
    pub camera: Viewpoint,
    pub focus_distance: f32,
    pub picture_height: u32,
}

/// The largest solid, if it is a level slab that everything else stands on. From above, it shadows nothing.
#[derive(Clone, Copy)]
pub struct Floor {
    pub slot: u32,
    pub height: f32,
    /// Whether it reaches so far past all that stands on it that next to no light gets to them from below.
    pub is_wide: bool,
}

impl Floor {
    pub fn find(frame: &Frame, inventory: &Inventory) -> Option<Self> {
        let (run, index, floor) = inventory.solids().max_by(|a, b| a.2.radius.total_cmp(&b.2.radius))?;
        let (slot, geometry) = (run.slots()[index], &frame.batches[run.batch].geometry);
        let bounds = geometry.bounds.transformed(&affine(&frame.world_from_mesh(slot)));
        let is_plain = run.traits.bounded && (geometry.convex || geometry.bounds.half_size().min_element() == 0.0);
        let half_size = bounds.half_size();
        let is_on_top = |item: &Item| {
            let (center, top) = (item.center, bounds.max.y - 1e-3 * item.radius);
            std::ptr::eq(item, floor)
                || (center.y >= top && center.clamp(bounds.min, bounds.max).with_y(center.y) == center)
        };
        let is_floor = is_plain
            && frame.batches[run.batch].skin.is_none()
            && 8.0 * half_size.y <= half_size.x.min(half_size.z)
            && inventory.solids().all(|(.., item)| is_on_top(item));
        let is_far_inside = |item: &Item| {
            let to_rim = (half_size - (item.center - bounds.center()).abs()).with_y(f32::INFINITY).min_element();
            std::ptr::eq(item, floor) || to_rim > 5.0 * (item.center.y - bounds.max.y + item.radius)
        };
        let is_wide = || inventory.solids().nth(1).is_some() && inventory.solids().all(|(.., it)| is_far_inside(it));
        is_floor.then(|| Self { slot, height: bounds.max.y, is_wide: is_wide() })
    }
}

/// From the finest to the coarsest, all with one range of depth. Empty if nothing casts a shadow.
pub fn cascades(
    inventory: &Inventory,
    viewer: Viewer,
    direction: Vec3,
    floor: Option<u32>,
    side: u32,
) -> Vec<Viewpoint> {
    let (camera, focus_distance) = (&viewer.camera, viewer.focus_distance);
    let up = direction.any_orthonormal_vector();
    let axes = view_from_offset(direction.cross(up), up, direction);
    let light = Viewpoint { view_from_offset: axes, orthographic: true, ..*camera };
    let (mut casters, mut nearest, mut farthest) = (Bounds::EMPTY, f32::INFINITY, 0.0_f32);
    for (run, index, item) in inventory.solids() {
        let center = Vec3::from(light.in_view_space(item.center));
        farthest = farthest.max(center.length() + item.radius);
        if floor != Some(run.slots()[index]) {
            casters = casters.union(Bounds { min: center - item.radius, max: center + item.radius });
            nearest = nearest.min((center.length() - item.radius).max(item.radius / 4.0));
        }
    }
    if casters.is_empty() {
        return Vec::new();
    }
    let step = step_up(casters.half_size().z);
    let (near, far) = (((casters.min.z / step).floor() - 1.0) * step, ((casters.max.z / step).ceil() + 1.0) * step);
    let (all_min, all_max) = (casters.min.truncate(), casters.max.truncate());

    // Limit `nearest`, or a tiny object passing the camera would pull all the cascades close to it.
    let nearest = step_up(nearest.max(focus_distance.min(farthest) / 64.0));
    let light = Viewpoint { near, far, pixel_size: LEAST_TEXEL_PIXELS * camera.pixel_size_at(nearest), ..light };
    let mut reach = 2.0 * nearest;
    let mut cascades = Vec::new();
    for step in 0..MAX_CASCADES {
        let is_last = step + 1 == MAX_CASCADES;
        let (ahead, radius) = match camera.orthographic {
            true => (focus_distance, 1.5 * camera.half_size.length() * GROWTH.powi(step as i32)),
            false => ball_around_view(camera, reach),
        };
        if is_last || 2.0 * radius >= (all_max - all_min).max_element() || (!camera.orthographic && reach >= farthest) {
            cascades.push(covering(&light, all_min, all_max, side));
            break;
        }
        let center = light.in_view_space(camera.eye + camera.axis(2) * ahead).truncate();
        let (min, max) = (all_min.max(center - radius), all_max.min(center + radius));
        cascades.extend(min.cmplt(max).all().then(|| covering(&light, min, max, side)));
        reach *= GROWTH;
    }
    cascades
}

/// How far ahead lies the centre of the least ball around all that is seen up to `reach`, and its radius.
fn ball_around_view(camera: &Viewpoint, reach: f32) -> (f32, f32) {
    let slope = camera.half_size.length();
    let ahead = (reach * (1.0 + slope * slope) / 2.0).min(reach);
    (ahead, ahead.max(reach * slope))
}

/// The next power of the square root of 2.
fn step_up(length: f32) -> f32 {
    ((2.0 * length.log2()).ceil() / 2.0).exp2()
}

/// A map over a rectangle, with texels no finer than the light's own pixels.
fn covering(light: &Viewpoint, min: Vec2, max: Vec2, side: u32) -> Viewpoint {
    let pixel_size = step_up(((max - min).max_element() / USABLE_SHARE / side as f32).max(light.pixel_size));
    let half_side = pixel_size * side as f32 / 2.0;
    let eye = (light.view_from_offset.as_dmat3() * light.eye.as_dvec3()).truncate();
    let texels = ((eye + ((min + max) / 2.0).as_dvec2()) / f64::from(pixel_size)).round();
    let center = (texels * f64::from(pixel_size) - eye).as_vec2();
    Viewpoint { center, half_size: Vec2::splat(half_side), pixel_size, ..*light }
}
