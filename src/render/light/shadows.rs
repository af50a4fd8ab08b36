//! Drawing the shadow maps of the sun and the lamps.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::cascades::{Floor, Viewer, cascades};
use super::damage::{Casters, Damage};
use super::lights::{Common, Lights, MAX_SHADOW_LAMPS};
use super::tints::Tints;
use crate::format::Light;
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::recipe::{Depth, Output, Variant};
use crate::render::refining::pass::{Aspect, Pass};
use crate::render::refining::sky_directions::{SKY_DIRECTIONS, SkyDirections};
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, Target, slice};
use crate::render::visibility::culling::{Selection, VisibleSet};
use crate::render::visibility::painter::Painter;
use crate::render::visibility::viewpoint::{NEAR_SHARE, Viewpoint, view_from_offset};
use crate::shader::{Features as F, Root};
use crate::world::PlacedLight;

const MAX_LAMP_SIDE: u32 = 1024;
/// A wider spot light gets six maps, like a point light, since one map would be too distorted.
const WIDEST_SPOT_DEGREES: f32 = 120.0;

/// Mirrors shadow.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Shadow {
    pub right: Vec3,
    pub first_layer: u32,
    pub up: Vec3,
    pub layers: u32,
    pub forward: Vec3,
    pub opening: f32,
    pub centers_x: Vec4,
    pub centers_y: Vec4,
    pub scales: Vec4,
    pub shift: Vec3,
    pub weight: f32,
    pub depth_terms: Vec2,
    pub texels: f32,
    padding: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct ShadowsUniform {
    pub sun: Shadow,
    pub lamps: [Shadow; MAX_SHADOW_LAMPS],
    pub sky: [Shadow; SKY_DIRECTIONS],
    pub lamp_count: u32,
    pub sky_count: u32,
    padding: [u32; 2],
}

impl ShadowsUniform {
    /// The same maps, for positions that are measured from an eye that is `step` from the one they were fitted to.
    pub fn moved(mut self, step: Vec3) -> Self {
        let all = [&mut self.sun].into_iter().chain(&mut self.lamps).chain(&mut self.sky);
        for shadow in all.filter(|shadow| shadow.opening == 0.0) {
            shadow.centers_x -= shadow.right.dot(step);
            shadow.centers_y -= shadow.up.dot(step);
            shadow.depth_terms.y += shadow.depth_terms.x * shadow.forward.dot(step);
        }
        self
    }
}

/// What the lighting reads of this frame's shadows.
#[derive(Default)]
pub struct ShadowMaps {
    pub uniform: ShadowsUniform,
    /// The eye that they were fitted to.
    pub eye: Vec3,
    pub arrays: [Option<wgpu::TextureView>; 2],
    pub tints: Option<wgpu::TextureView>,
    pub features: F,
}

/// The maps of one texture array, each with the floor that it leaves out.
type Maps = Vec<(Viewpoint, Option<u32>)>;

/// One texture array, as the last frame left it.
#[derive(Default)]
struct Array {
    texture: Option<wgpu::TextureView>,
    maps: Maps,
    visible_sets: Vec<VisibleSet>,
}

#[derive(Default)]
pub struct Shadows {
    casters: Casters,
    /// The cascades of directional lights, then the maps of other lamps and the sky.
    arrays: [Array; 2],
    sky: SkyDirections,
    tints: Tints,
}

impl Shadows {
    pub fn draw(
        &mut self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        painter: Painter,
        lights: &Lights,
        viewer: Viewer,
        pass: Pass,
    ) -> ShadowMaps {
        let mut sky = self.sky.of(painter.frame, pass);
        if !lights.sun.casts_shadows && lights.shadow_lamps == 0 && sky.is_empty() {
            (self.casters, self.arrays, self.tints) = Default::default();
            return ShadowMaps::default();
        }
        let cascade_side = (2 * viewer.picture_height).next_multiple_of(256).clamp(512, 4096);
        let lamp_side = cascade_side.min(MAX_LAMP_SIDE);
        let floor = Floor::find(painter.frame, painter.inventory).filter(|floor| viewer.camera.eye.y > floor.height);
        let (mut directional, mut nearby) = (Maps::new(), Maps::new());
        let add_cascades = |array: &mut Maps, direction: Vec3, side: u32| {
            let floor = floor.filter(|_| direction.y < 0.0).map(|floor| floor.slot);
            add(array, &cascades(painter.inventory, viewer, direction, floor, side), floor, side)
        };
        let mut add_directional =
            |direction: Vec3, size: f32| add_cascades(&mut directional, tilted(direction, size, pass), cascade_side);
        let mut shadows = ShadowMaps { eye: viewer.camera.eye, ..ShadowMaps::default() };
        if lights.sun.casts_shadows {
            shadows.uniform.sun = add_directional(-lights.sun.towards, lights.sun.size);
            shadows.features = F::SUN_SHADOW;
        }
        shadows.uniform.lamp_count = lights.shadow_lamps as u32;
        for (shadow, lamp) in shadows.uniform.lamps.iter_mut().zip(&lights.lamps[..lights.shadow_lamps]) {
            let is_directional = matches!(*lamp.light, Light::Directional(_));
            shadows.features |= F::LAMP_SHADOWS | F::LAMP_CASCADES.when(is_directional);
            let size = Common::of(&lamp.light).size;
            *shadow = if is_directional {
                add_directional(lamp.direction, size)
            } else {
                let floor = floor.filter(|floor| lamp.position.y > floor.height).map(|floor| floor.slot);
                let shift = size * point_of_lamp(lamp, pass);
                let maps = lamp_maps(lamp, shift, viewer.focus_distance, lamp_side);
                Shadow { shift, ..add(&mut nearby, &maps, floor, lamp_side) }
            };
        }
        // Directions that a wide floor blocks need no maps. They follow the others, and only their weights count.
        let is_blocked = |towards: Vec3| towards.y < 0.0 && floor.is_some_and(|floor| floor.is_wide);
        sky.sort_by_key(|&(towards, _)| is_blocked(towards));
        for (shadow, &(towards, weight)) in shadows.uniform.sky.iter_mut().zip(&sky) {
            if !is_blocked(towards) {
                *shadow = add_cascades(&mut nearby, -towards, lamp_side);
                shadows.uniform.sky_count += 1;
            }
            (shadow.forward, shadow.weight) = (-towards, weight);
            // Its cascades vary in number from pass to pass, and all passes should share their pipelines.
            shadows.features |= F::SKY_SHADOWS | F::SEVERAL_CASCADES;
        }

        let is_cascaded = |shadow: &Shadow| shadow.opening == 0.0 && shadow.layers > 1;
        let mut all = shadows.uniform.lamps.iter().chain([&shadows.uniform.sun]);
        shadows.features |= F::SEVERAL_CASCADES.when(all.any(is_cascaded));

        let viewpoints = |maps: &Maps, orthographic| {
            maps.iter().map(|map| map.0).filter(|map| map.orthographic == orthographic).collect()
        };
        let tinted = [viewpoints(&directional, true), viewpoints(&nearby, false)];
        self.tints.draw(resources, encoder, painter, tinted, cascade_side);
        shadows.tints = self.tints.texture.clone();
        shadows.features |= F::GLASS_SHADOWS.when(shadows.tints.is_some());

        let damage = self.casters.update(painter.frame, painter.inventory);
        let wanted = [("cascades", directional, cascade_side), ("lamp shadows", nearby, lamp_side)];
        for (array, (label, maps, side)) in self.arrays.iter_mut().zip(wanted) {
            // Keep the room that an earlier pass needed, or each pass might make a new texture.
            let earlier = array.texture.as_ref().filter(|_| pass.index > 0);
            let layers = earlier.map_or(0, |it| it.texture().depth_or_array_layers()).max(maps.len() as u32);
            let texture = (layers > 0).then(|| resources.targets.get(Target::shadow_maps(label, side, layers)));
            let damage =
                if std::mem::replace(&mut array.texture, texture) == array.texture { damage } else { Damage::Anywhere };
            array.draw(resources, encoder, Painter { casts_shadows: true, ..painter.depth_only() }, maps, damage);
        }
        ShadowMaps { arrays: self.arrays.each_ref().map(|array| array.texture.clone()), ..shadows }
    }
}

impl Array {
    fn draw(
        &mut self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        painter: Painter,
        maps: Maps,
        damage: Damage,
    ) {
        let earlier = std::mem::replace(&mut self.maps, maps);
        self.visible_sets.resize_with(self.maps.len(), || VisibleSet::new(resources));
        let Some(texture) = &self.texture else { return };
        for (layer, (map @ (viewpoint, floor), visible)) in self.maps.iter().zip(&mut self.visible_sets).enumerate() {
            let damage = if earlier.get(layer) == Some(map) { damage } else { Damage::Anywhere };
            let Some(region) = damage.region(viewpoint, texture.texture().width()) else { continue };
            visible.update(
                resources,
                painter.frame,
                painter.inventory,
                viewpoint,
                Selection::Casters { floor: *floor },
            );
            let (depth, keeps_depth) = (slice(texture, layer as u32, 0), region.size != region.picture);
            let mut pass = Attachments { keeps_depth, ..Attachments::depth(&depth) }.begin(encoder, "shadow");
            if keeps_depth {
                pass.set_scissor_rect(region.origin.x, region.origin.y, region.size.x, region.size.y);
                // Clear the depth with the sky's shader, which draws at the far end of the depth range.
                let clear = Variant { depth: Depth::Replace, ..Variant::new(Root::Sky, F::empty(), Output::DEPTH) };
                resources.cover(&mut pass, Some(&visible.group), clear, Inputs::default());
            }
            let exact_depth = F::EXACT_DEPTH.when(resources.gpu.is_opengl() && !viewpoint.orthographic);
            let features = (painter.features - F::EXACT_DEPTH - F::WRITE_DEPTH) | exact_depth;
            Painter { view: &visible.group, features, ..painter }.paint(resources, &mut pass, &visible.instances);
        }
    }
}

/// Appends one light's maps to an array, and describes them.
fn add(array: &mut Maps, maps: &[Viewpoint], floor: Option<u32>, texels: u32) -> Shadow {
    let Some(first) = maps.first() else { return Shadow { scales: Vec4::ONE, texels: 1.0, ..Shadow::default() } };
    let each = |value: fn(&Viewpoint) -> f32| {
        Vec4::from_array(std::array::from_fn(|index| value(maps.get(index).unwrap_or(first))))
    };
    array.extend(maps.iter().map(|map| (*map, floor)));
    Shadow {
        right: first.axis(0),
        up: first.axis(1),
        forward: first.axis(2),
        first_layer: (array.len() - maps.len()) as u32,
        layers: maps.len() as u32,
        opening: if first.orthographic { 0.0 } else { first.half_size.x },
        centers_x: each(|map| map.center.x),
        centers_y: each(|map| map.center.y),
        scales: each(|map| 1.0 / map.half_size.x),
        depth_terms: first.depth_terms(),
        texels: texels as f32,
        ..Shadow::default()
    }
}

/// The way that light travels from a pass's point of a disc that is `size` degrees across.
fn tilted(direction: Vec3, size: f32, pass: Pass) -> Vec3 {
    let across = pass.on_disc(Aspect::Light) * (size.min(180.0).to_radians() / 2.0).sin();
    let (right, up) = direction.any_orthonormal_pair();
    right * across.x + up * across.y + direction * (1.0 - across.length_squared()).max(0.0).sqrt()
}

/// A pass's point of a lamp of radius 1: a disc for a spot light, or else a ball.
fn point_of_lamp(lamp: &PlacedLight, pass: Pass) -> Vec3 {
    let point = pass.in_ball(Aspect::Light);
    let (right, up) = lamp.direction.any_orthonormal_pair();
    match *lamp.light {
        _ if pass.count == 1 => Vec3::ZERO,
        Light::Spot(_) => right * point.x + up * point.y,
        _ => Vec3::new(point.x, point.z, point.y),
    }
}

fn lamp_maps(lamp: &PlacedLight, shift: Vec3, focus_distance: f32, side: u32) -> Vec<Viewpoint> {
    // A map opens wider than what is looked up in it, to leave room for the filter.
    let margin = 1.0 + 8.0 / side as f32;
    let map = |forward: Vec3, up: Vec3, opening: f32| Viewpoint {
        eye: lamp.position + shift,
        view_from_offset: view_from_offset(forward.cross(up), up, forward),
        orthographic: false,
        center: Vec2::ZERO,
        half_size: Vec2::splat(opening * margin),
        pixel_size: 2.0 * opening * margin / side as f32,
        near: NEAR_SHARE * focus_distance.min(1.0),
        far: Common::of(&lamp.light).range.unwrap_or(f32::INFINITY),
    };
    match &*lamp.light {
        Light::Spot(spot) if spot.angle.f32() <= WIDEST_SPOT_DEGREES => {
            // Seen from the lamp's rim, the lit cone lies to one side. This covers it from three radii away onwards.
            let aside = shift.length() / (3.0 * spot.size.f32()).max(f32::MIN_POSITIVE);
            let opening = (spot.angle.f32().to_radians() / 2.0).tan() + aside;
            vec![map(lamp.direction, lamp.direction.any_orthonormal_vector(), opening)]
        }
        // As in `cube_face_axes` in shadow.wgsl.
        _ => (0..6)
            .map(|face| map(Vec3::AXES[face / 2] * [1.0, -1.0][face % 2], Vec3::AXES[(face / 2 + 1) % 3], 1.0))
            .collect(),
    }
}
