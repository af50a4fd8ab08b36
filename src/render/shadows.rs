//! Drawing the shadow maps of the sun and the lamps.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::cascades::{CASCADE_TEXELS, Floor, cascades};
use super::culling::{Selection, Sight};
use super::lights::{Common, Lights, MAX_SHADOW_LAMPS};
use super::painter::Painter;
use super::resources::Resources;
use super::targets::{Attachments, Target, slice};
use super::viewpoint::{NEAR_SHARE, Viewpoint, view_from_offset};
use crate::format::Light;
use crate::shader::Features as F;
use crate::world::PlacedLight;

const LAMP_TEXELS: u32 = 1024;
/// A map opens wider than what is looked up in it, to leave room for the filter.
const MARGIN: f32 = 1.0 + 8.0 / LAMP_TEXELS as f32;
/// One map serves a wider spot light badly, so it gets a point light's six.
const WIDEST_SPOT_DEGREES: f32 = 120.0;

/// Mirrors shadow.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Shadow {
    right: Vec3,
    first_layer: u32,
    up: Vec3,
    layers: u32,
    forward: Vec3,
    opening: f32,
    centers_x: Vec4,
    centers_y: Vec4,
    scales: Vec4,
    depth_terms: Vec2,
    texels: f32,
    padding: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct ShadowsUniform {
    sun: Shadow,
    lamps: [Shadow; MAX_SHADOW_LAMPS],
    lamp_count: u32,
    padding: [u32; 3],
}

/// What the lighting reads of this frame's shadows.
#[derive(Default)]
pub struct ShadowMaps {
    pub uniform: ShadowsUniform,
    /// The cascades of directional lights, then the maps of other lamps.
    pub arrays: [Option<wgpu::TextureView>; 2],
    pub features: F,
}

/// The maps of one texture array, each with the floor that it leaves out.
type Maps = Vec<(Viewpoint, Option<u32>)>;

#[derive(Default)]
pub struct Shadows {
    sights: Vec<Sight>,
}

impl Shadows {
    pub fn draw(
        &mut self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        painter: Painter,
        lights: &Lights,
        camera: &Viewpoint,
        focus_distance: f32,
    ) -> ShadowMaps {
        if !lights.sun.casts_shadows && lights.shadow_lamps == 0 {
            self.sights.clear();
            return ShadowMaps::default();
        }
        let floor = Floor::find(painter.frame, painter.inventory).filter(|floor| camera.eye.y > floor.height);
        let (mut directional, mut nearby) = (Maps::new(), Maps::new());
        let mut add_directional = |direction: Vec3| {
            let floor = floor.filter(|_| direction.y < 0.0).map(|floor| floor.slot);
            add(
                &mut directional,
                &cascades(painter.inventory, camera, focus_distance, direction, floor),
                floor,
                CASCADE_TEXELS,
            )
        };
        let mut shadows = ShadowMaps::default();
        if lights.sun.casts_shadows {
            (shadows.uniform.sun, shadows.features) = (add_directional(-lights.sun.towards), F::SUN_SHADOW);
        }
        shadows.uniform.lamp_count = lights.shadow_lamps as u32;
        for (shadow, lamp) in shadows.uniform.lamps.iter_mut().zip(&lights.lamps[..lights.shadow_lamps]) {
            let is_directional = matches!(*lamp.light, Light::Directional(_));
            shadows.features |= F::LAMP_SHADOWS | F::LAMP_CASCADES.when(is_directional);
            *shadow = if is_directional {
                add_directional(lamp.direction)
            } else {
                let floor = floor.filter(|floor| lamp.position.y > floor.height).map(|floor| floor.slot);
                add(&mut nearby, &lamp_maps(lamp, focus_distance), floor, LAMP_TEXELS)
            };
        }

        self.sights.resize_with(directional.len() + nearby.len(), || Sight::new(resources));
        let mut sights = self.sights.iter_mut();
        shadows.arrays = [("cascades", directional, CASCADE_TEXELS), ("lamp shadows", nearby, LAMP_TEXELS)].map(
            |(label, maps, side)| {
                let array = (!maps.is_empty())
                    .then(|| resources.targets.get(Target::shadow_maps(label, side, maps.len() as u32)))?;
                for ((layer, (viewpoint, floor)), sight) in (0..).zip(maps).zip(sights.by_ref()) {
                    sight.update(resources, painter.frame, painter.inventory, &viewpoint, Selection::Casters { floor });
                    let map = slice(&array, layer, 0);
                    let painter = Painter { view: &sight.group, casts_shadows: true, ..painter.depth_only() };
                    painter.paint(resources, &mut Attachments::depth(&map).begin(encoder, label), &sight.instances);
                }
                Some(array)
            },
        );
        shadows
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
        padding: 0.0,
    }
}

fn lamp_maps(lamp: &PlacedLight, focus_distance: f32) -> Vec<Viewpoint> {
    let map = |forward: Vec3, up: Vec3, opening: f32| Viewpoint {
        eye: lamp.position,
        view_from_offset: view_from_offset(forward.cross(up), up, forward),
        orthographic: false,
        center: Vec2::ZERO,
        half_size: Vec2::splat(opening * MARGIN),
        pixel_size: 2.0 * opening * MARGIN / LAMP_TEXELS as f32,
        near: NEAR_SHARE * focus_distance.min(1.0),
        far: Common::of(&lamp.light).range.unwrap_or(f32::INFINITY),
    };
    match &*lamp.light {
        Light::Spot(spot) if spot.angle.f32() <= WIDEST_SPOT_DEGREES => {
            vec![map(
                lamp.direction,
                lamp.direction.any_orthonormal_vector(),
                (spot.angle.f32().to_radians() / 2.0).tan(),
            )]
        }
        // As in `cube_face_axes` in shadow.wgsl.
        _ => (0..6)
            .map(|face| map(Vec3::AXES[face / 2] * [1.0, -1.0][face % 2], Vec3::AXES[(face / 2 + 1) % 3], 1.0))
            .collect(),
    }
}
