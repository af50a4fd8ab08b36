//! Mirrors. For each plane, the scene is drawn again from behind it, over only the pixels that its mirrors cover.
//!
//! The reflected camera is left-handed, so each point of a reflection is drawn at the pixel where it is seen.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, UVec2, Vec2, Vec3, Vec3A, Vec4};
use wgpu::{CommandEncoder, TextureView};

use super::lighting::{Lighting, Reflection};
use crate::diagnostic::Diagnostic;
use crate::format::Material;
use crate::geometry::Bounds;
use crate::render::passes::background::Background;
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::bindings::UniformBuffer;
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::region::Region;
use crate::render::store::frame_uniform::frame_buffer;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, Target, slice};
use crate::render::visibility::culling::VisibleSet;
use crate::render::visibility::inventory::Inventory;
use crate::render::visibility::layers::Layers;
use crate::render::visibility::viewpoint::Viewpoint;
use crate::shader::{Features as F, Root};
use crate::world::{Frame, affine};

/// The most planes that reflect in one picture.
pub const MAX_MIRROR_PLANES: usize = 4;
/// A reflection's edges lie on multiples of this, so that its texture seldom changes size as the camera moves.
const BLOCK: u32 = 32;
/// A blurred or rippled reflection is drawn whole for every tile, and so is kept to this many pixels a side.
const LONGEST_SOFT_SIDE: f32 = 4096.0;
/// How far blur and ripples can look beyond a mirror's outline, as a share of the picture's height.
const SOFT_MARGIN: f32 = 0.08;

/// Mirrors mirror.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct MirrorUniform {
    pub normal: Vec3,
    pub texels_per_pixel: f32,
    pub uv_scale: Vec2,
    pub uv_offset: Vec2,
}

/// How much detail a material keeps of a reflection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// So little that half the resolution will do.
    Rough,
    /// It may be blurred or rippled.
    Soft,
    Sharp,
}

impl Detail {
    fn of(material: &Material) -> Self {
        let Material::Pbr(pbr) = material else { return Self::Soft };
        match pbr.roughness.0 {
            ..=0.05 if pbr.normal_texture.is_none() => Self::Sharp,
            0.15.. if pbr.metallic_roughness_texture.is_none() => Self::Rough,
            _ => Self::Soft,
        }
    }

    fn shared_with(self, other: Self) -> Self {
        if self == other { self } else { Self::Soft }
    }
}

/// One plane's reflection, as one picture or tile needs it.
pub struct MirrorView {
    /// Into the frame's `mirrors`.
    pub index: usize,
    /// With heights above 0 on the camera's side.
    pub plane: Vec4,
    /// It sees the whole of `region`'s picture, which may be smaller than the one that shows the mirror.
    pub camera: Viewpoint,
    pub region: Region,
    pub is_soft: bool,
    uniform: MirrorUniform,
}

/// The reflections that a tile shows, and a warning if the picture has too many.
pub fn views(
    frame: &Frame,
    inventory: &Inventory,
    camera: &Viewpoint,
    tile: Region,
    longest_side: u32,
) -> (Vec<MirrorView>, Option<Diagnostic>) {
    let mut seen: Vec<Option<(Bounds, Detail)>> = vec![None; frame.mirrors.len()];
    for (batch, look) in frame.batches.iter().zip(&inventory.looks).take_while(|_| !frame.mirrors.is_empty()) {
        let Some(index) = batch.mirror else { continue };
        let Bounds { min, max } = batch.geometry.bounds;
        // A guess at how far `displace` reaches.
        let reach = if look.traits.bounded { 0.0 } else { 0.05 * min.distance(max) };
        for &slot in batch.slots.iter() {
            let matrix = affine(&frame.world_from_mesh(slot));
            let Some(outline) = camera.outline(Bounds { min: min - reach, max: max + reach }, matrix) else { continue };
            let detail = Detail::of(&batch.material);
            let joined = |(others, theirs): (Bounds, Detail)| (outline.union(others), detail.shared_with(theirs));
            seen[index] = Some(seen[index].map_or((outline, detail), joined));
        }
    }
    let mut seen: Vec<_> = seen.into_iter().enumerate().filter_map(|(index, seen)| Some((index, seen?))).collect();
    let warning = (seen.len() > MAX_MIRROR_PLANES).then(|| {
        let area = |outline: Bounds| outline.half_size().truncate().element_product();
        seen.sort_by(|(_, one), (_, other)| area(other.0).total_cmp(&area(one.0)));
        seen.truncate(MAX_MIRROR_PLANES);
        Diagnostic::warning(format!(
            "of the mirrors in view, only those in the largest {MAX_MIRROR_PLANES} planes reflect"
        ))
        .hint("mirrors that lie in one plane count as one")
    });
    let view = |(index, (outline, detail))| {
        MirrorView::new((index, frame.mirrors[index]), camera, tile, outline, detail, longest_side)
    };
    (seen.into_iter().filter_map(view).collect(), warning)
}

impl MirrorView {
    fn new(
        (index, plane): (usize, Vec4),
        camera: &Viewpoint,
        tile: Region,
        outline: Bounds,
        detail: Detail,
        longest_side: u32,
    ) -> Option<Self> {
        let (whole, is_soft) = (tile.picture.as_vec2(), detail != Detail::Sharp);
        let (from, to) = (outline.min.truncate() * whole - 2.0, outline.max.truncate() * whole + 2.0);
        let (tile_from, tile_to) = (tile.origin.as_vec2(), (tile.origin + tile.size).as_vec2());
        from.max(tile_from).cmplt(to.min(tile_to)).all().then_some(())?;
        let fitting = LONGEST_SOFT_SIDE.min(longest_side as f32 - 1.0) / whole.max_element();
        let (from, to, scale) = match detail {
            Detail::Sharp => (from, to, 1.0),
            Detail::Soft => (from - SOFT_MARGIN * whole.y, to + SOFT_MARGIN * whole.y, fitting.min(1.0)),
            Detail::Rough => (from - SOFT_MARGIN * whole.y, to + SOFT_MARGIN * whole.y, fitting.min(0.5)),
        };
        let picture = (whole * scale).ceil().as_uvec2();
        let (first, last) = if is_soft { (UVec2::ZERO, picture) } else { (tile.origin, tile.origin + tile.size) };
        let origin = ((from * scale).as_uvec2() / BLOCK * BLOCK).max(first);
        let size = (((to * scale).as_uvec2() / BLOCK + 1) * BLOCK).min(last).saturating_sub(origin).max(UVec2::ONE);

        let height =
            if camera.orthographic { -plane.truncate().dot(camera.axis(2)) } else { plane.dot(camera.eye.extend(1.0)) };
        let plane = plane * height.signum();
        let (normal, pixel_size) = (Vec3A::from(plane.truncate()), camera.pixel_size / scale);
        let reflect = Mat3A::IDENTITY - Mat3A::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * 2.0;
        let reflected = Viewpoint {
            eye: camera.eye - 2.0 * plane.dot(camera.eye.extend(1.0)) * plane.truncate(),
            view_from_offset: camera.view_from_offset * reflect,
            half_size: picture.as_vec2() * pixel_size / 2.0,
            pixel_size,
            // The range of an orthographic camera was fitted to the scene, and the reflection lies beyond it.
            far: if camera.orthographic { 2.0 * camera.far - camera.near } else { camera.far },
            ..*camera
        };
        let uniform = MirrorUniform {
            normal: plane.truncate(),
            texels_per_pixel: scale,
            uv_scale: scale / size.as_vec2(),
            uv_offset: ((picture.as_vec2() - whole * scale) / 2.0 - origin.as_vec2()) / size.as_vec2(),
        };
        Some(Self { index, plane, camera: reflected, region: Region { picture, origin, size }, is_soft, uniform })
    }

    /// The plane, for positions that are measured from the reflected eye.
    pub fn plane_from_eye(&self) -> Vec4 {
        self.plane.with_w(self.plane.dot(self.camera.eye.extend(1.0)))
    }

    /// The texture to draw the reflection in, with room for its blurred levels.
    pub fn texture(&self, resources: &mut Resources) -> TextureView {
        let levels = if self.is_soft { self.region.size.max_element().ilog2() + 1 } else { 1 };
        let target = Target::new("reflection", self.region.size, LIGHT_FORMAT);
        resources.targets.get(Target { number: self.index, levels, ..target })
    }
}

/// What one reflection keeps from frame to frame. While it is drawn, these take the places of the camera's own.
pub struct MirrorState {
    pub frame: UniformBuffer,
    pub layers: Layers,
    pub lighting: Option<Lighting>,
    pub background: Background,
    pub visible: Option<VisibleSet>,
    uniform: UniformBuffer,
}

impl MirrorState {
    pub fn new(resources: &Resources) -> Self {
        let uniform = UniformBuffer::new(&resources.gpu, "mirror", size_of::<MirrorUniform>());
        let (layers, lighting, background, visible) = Default::default();
        Self { frame: frame_buffer(&resources.gpu), layers, lighting, background, visible, uniform }
    }

    /// Blurs a reflection that has been drawn into its smaller levels.
    pub fn finish(
        &mut self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        view: &MirrorView,
        texture: TextureView,
    ) -> Reflection {
        let variant = Variant::new(Root::Bloom, F::empty(), Output::color(LIGHT_FORMAT));
        for level in 1..texture.texture().mip_level_count() {
            let (larger, smaller) = (slice(&texture, 0, level - 1), slice(&texture, 0, level));
            let mut pass = Attachments::color(&smaller).begin(encoder, "reflection");
            resources.cover(&mut pass, self.visible.as_ref().map(|it| &*it.group), variant, Inputs::of(&larger));
        }
        self.uniform.write(&resources.gpu, bytemuck::bytes_of(&view.uniform));
        let features = F::MIRROR | F::SOFT_MIRROR.when(view.is_soft);
        Reflection { plane: view.index, features, uniform: self.uniform.buffer().clone(), texture }
    }
}
