//! Materials as the device takes them: values, textures and the switches that they turn on.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4, vec4};
use wgpu::{BindGroup, BindingResource, TextureView};

use super::cache::Cache;
use super::textures::{Preparation, Sampler, Textures};
use crate::asset::Image;
use crate::diagnostic::Diagnostic;
use crate::format::{
    Alpha, Channels, Color, ColorSpace, Filter, Material, Pbr, Sampling, Texture, Uniform, Wrap, buffer_named,
};
use crate::geometry::Placement;
use crate::render::Gpu;
use crate::render::pipeline::bindings::{Layouts, TEXTURE_SLOTS};
use crate::render::pipeline::pipelines::Pipelines;
use crate::render::pipeline::recipe::texture_slots;
use crate::shader::{Features as F, MapSlots, Program, ProgramKey, Role};
use crate::world::{Frame, Library};

/// Where a shader's own uniforms start in a material's buffer, aligned for every device.
const UNIFORMS_OFFSET: usize = size_of::<Paint>().next_multiple_of(256);
/// The colour of a surface whose shader has never loaded.
const MISSING_SHADER: Color = Color::hex(0xff00ff);

/// Mirrors paint.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Paint {
    pub color: Vec4,
    pub ambient: Vec3,
    pub cutoff: f32,
    pub diffuse: Vec3,
    pub shininess: f32,
    pub specular: Vec3,
    pub metallic: f32,
    pub emissive: Vec3,
    pub roughness: f32,
    pub placement: Vec2,
    pub normal_strength: f32,
    pub occlusion_strength: f32,
    pub attenuation_color: Vec3,
    pub attenuation_distance: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub solid: Vec3,
    pub thickness: f32,
    pub transmission: f32,
    pub ior: f32,
    pub dispersion: f32,
    pub specular_strength: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_strength: f32,
    pub anisotropy: f32,
    pub iridescence_thickness: Vec2,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    pub anisotropy_rotation: f32,
    padding: [f32; 3],
    pub marks: Vec4,
    pub ball: Vec4,
    pub mappings: [[Vec4; 2]; TEXTURE_SLOTS],
}

#[derive(PartialEq, Eq, Hash)]
pub struct MaterialKey {
    material: Arc<Material>,
    role: Role,
    placement: [u32; 2],
    marks: [u32; 8],
    solid: [u32; 3],
    space: ColorSpace,
    /// The cells of the buffers that it names.
    buffers: Vec<TextureView>,
}

/// A material, ready to bind.
pub struct GpuMaterial {
    pub group: wgpu::BindGroup,
    /// The material's own features, without those that `program` turns on.
    pub features: F,
    pub program: Option<Arc<Program>>,
    pub texture_slots: usize,
    /// A bit for each slot that holds a buffer, on a device that cannot filter those.
    pub unfiltered: u32,
    pub reads_buffers: bool,
    pub maps: MapSlots,
    /// Names the maps that the device has no room for.
    pub warning: Option<Diagnostic>,
    /// Whether its texture or a uniform is see-through.
    pub has_alpha: bool,
}

impl GpuMaterial {
    /// Whether it can leave parts of a surface out.
    pub fn has_holes(&self) -> bool {
        self.features.intersects(F::CUTOUT) || self.program.iter().any(|program| program.discards())
    }

    /// Whether the material or its shader turns on any of these.
    pub fn has(&self, features: F) -> bool {
        self.features.intersects(features) || self.program.iter().any(|program| program.features.intersects(features))
    }
}

#[derive(Clone, Copy)]
enum Texels<'a> {
    Image(&'a Arc<Image>),
    Buffer(&'a str),
}

/// What a texture slot holds. With no picture it is white.
struct Slot<'a> {
    picture: Option<(Texels<'a>, &'a Sampling)>,
    is_color: bool,
    preparation: Preparation,
}

impl<'a> Slot<'a> {
    fn of(texture: Option<&'a Texture>, is_color: bool, library: &'a Library) -> Self {
        let texels =
            |file: &'a str| buffer_named(file).map(Texels::Buffer).or(library.images.get(file).map(Texels::Image));
        let picture = texture.and_then(|texture| Some((texels(&texture.0.file)?, &*texture.0)));
        Self { picture, is_color, preparation: Preparation::Plain }
    }

    fn image(&self) -> Option<(&'a Arc<Image>, &'a Sampling)> {
        if let (Texels::Image(image), sampling) = self.picture? { Some((image, sampling)) } else { None }
    }

    /// Whether both lay the same picture on a surface in the same way.
    fn has_picture_of(&self, other: &Self) -> bool {
        let unnamed = |(texels, sampling): (Texels, &Sampling)| match texels {
            Texels::Image(image) => (image.id, Sampling { file: String::new(), ..sampling.clone() }),
            Texels::Buffer(_) => (0, sampling.clone()),
        };
        self.picture.map(unnamed) == other.picture.map(unnamed)
    }
}

#[derive(Default)]
pub struct Materials {
    pub cache: Cache<MaterialKey, Arc<GpuMaterial>>,
    /// The library that they were made from.
    library: Weak<Library>,
}

impl Materials {
    /// Forgets every material if the files or the shaders that they were made from have changed.
    pub fn follow(&mut self, library: &Arc<Library>, has_new_shaders: bool) {
        if has_new_shaders || self.library.as_ptr() != Arc::as_ptr(library) {
            *self = Self { cache: Cache::default(), library: Arc::downgrade(library) };
        }
    }

    pub fn get(
        &mut self,
        mut builder: Builder,
        frame: &Frame,
        material: Arc<Material>,
        role: Role,
        (placement, solid): (Placement, Vec3),
    ) -> Arc<GpuMaterial> {
        let marks = if let Placement::Stroke { marks, .. } = placement { marks } else { None };
        let mut marks: [u32; 8] = bytemuck::cast(marks.unwrap_or_default().to_array());
        let placement = match placement {
            Placement::Stroke { width, .. } => [width, 0.0],
            Placement::Points { size, pixels, style } => {
                marks[0] = style.softness.to_bits();
                [pixels, size]
            }
            Placement::Solid | Placement::Label | Placement::Caption { .. } => [0.0; 2],
        };
        let (placement, space) = (placement.map(f32::to_bits), frame.settings.color_space);
        let mut buffers = Vec::new();
        if !builder.textures.buffers.0.is_empty() {
            let names = material.textures().filter_map(|texture| buffer_named(&texture.0.file));
            buffers.extend(names.map(|name| builder.textures.buffer(builder.gpu, name)));
        }
        let solid = solid.to_array().map(f32::to_bits);
        let key = MaterialKey { material, role, placement, marks, solid, space, buffers };
        self.cache.get_or_make(key, |key| Arc::new(builder.build(key, &frame.library))).clone()
    }
}

/// What a material is made with.
pub struct Builder<'a> {
    pub gpu: &'a Gpu,
    pub layouts: &'a Layouts,
    pub pipelines: &'a Pipelines,
    pub textures: &'a mut Textures,
}

impl Builder<'_> {
    fn build(&mut self, key: &MaterialKey, library: &Library) -> GpuMaterial {
        let (gpu, material, space) = (self.gpu, &*key.material, key.space);
        let (mut paint, mut features) = paint(material, space);
        paint.placement = key.placement.map(f32::from_bits).into();
        [paint.marks, paint.ball] = bytemuck::cast(key.marks);
        paint.solid = key.solid.map(f32::from_bits).into();
        let mut base = Slot::of(material.texture(), true, library);
        let has_clear_texels = base.image().is_some_and(|(image, _)| image.has_alpha);
        let is_cut_out = features.contains(F::CUTOUT) && paint.cutoff > 0.0;
        if has_clear_texels && (is_cut_out || !matches!(material.alpha(), Alpha::Opaque | Alpha::Cutout)) {
            base.preparation = Preparation::Premultiplied;
        }
        let is_crisp =
            base.image().is_some_and(|(image, sampling)| is_cut_out && sampling.mipmaps && image.has_crisp_alpha());
        features |= F::TEXTURE.when(base.picture.is_some()) | F::CRISP_CUTOUT.when(is_crisp);
        let mut slots = Vec::from_iter(base.picture.is_some().then_some(base));
        let mut maps = PlacedMaps::default();
        if let Material::Pbr(pbr) = material {
            let room = self.layouts.spare_textures.min(self.layouts.materials.len() - 1);
            maps = PlacedMaps::new(pbr, features, library, &mut slots, room);
        }
        let built_in = slots.len();
        let (mut program, mut uniforms) = (None, Vec::new());
        if let Material::Shader(shader) = material {
            let wanted = ProgramKey::new(key.role, &shader.path, &shader.uniforms, &shader.textures);
            program = self.pipelines.program(&wanted).cloned();
            // Look values up by name, since `program` may be an older version with other textures and uniforms.
            for program in program.iter() {
                slots.resize_with(1, || Slot::of(None, true, library));
                slots
                    .extend(program.key.textures.iter().map(|name| Slot::of(shader.textures.get(name), true, library)));
                let value = |name| shader.uniforms.get(name).map_or(Vec4::ZERO, |uniform| uniform.in_space(space));
                uniforms.extend(program.key.uniforms.iter().map(|(name, _)| value(name)));
            }
            paint.color = if program.is_some() { paint.color } else { MISSING_SHADER.in_space(space) };
        }

        slots.truncate(texture_slots(built_in, program.as_deref()));
        let (mut textures, is_linear, plain) = (Vec::new(), space == ColorSpace::Linear, Sampling::default());
        let mut buffer_slots = 0;
        for (slot, mapping) in slots.iter().zip(&mut paint.mappings) {
            let sampling = slot.picture.map_or(&plain, |(_, sampling)| sampling);
            *mapping = uv_mapping(sampling);
            features |= (F::UVS | F::SECOND_UVS.when(sampling.uv_set.0 == 1)).when(slot.picture.is_some());
            let mut sampler = Sampler::of(sampling);
            let view = match slot.picture.map(|(texels, _)| texels) {
                Some(Texels::Image(image)) if slot.is_color => {
                    self.textures.get(gpu, image, is_linear, sampling.mipmaps, slot.preparation)
                }
                Some(Texels::Image(image)) => {
                    self.textures.get(gpu, image.as_data(), false, sampling.mipmaps, slot.preparation)
                }
                Some(Texels::Buffer(name)) => {
                    buffer_slots |= 1 << textures.len();
                    let is_smooth = gpu.filters_floats && sampling.filter != Filter::Nearest;
                    let filter = if is_smooth { Filter::Bilinear } else { Filter::Nearest };
                    sampler = Sampler::Picture { filter, wrap: sampling.wraps() };
                    self.textures.buffer(gpu, name)
                }
                None => self.textures.white(gpu),
            };
            let is_compressed = view.texture().format().is_compressed();
            features |= F::PREMULTIPLIED.when(slot.preparation == Preparation::Premultiplied && !is_compressed);
            textures.push((view, self.textures.sampler(gpu, sampler)));
        }
        let is_faint = |uniform: &Uniform| matches!(uniform, Uniform::Color(color) if color.linear().w < 1.0);
        let has_alpha =
            has_clear_texels || matches!(material, Material::Shader(shader) if shader.uniforms.values().any(is_faint));
        features |= maps.features;
        let all = features | program.as_ref().map_or(F::empty(), |program| program.features);
        features |= F::TANGENTS.when(all.intersects(F::NORMAL_MAP | F::CLEARCOAT_NORMAL_MAP | F::ANISOTROPY));
        let unfiltered = if gpu.filters_floats { 0 } else { buffer_slots };
        let group = self.bind_material(&paint, &uniforms, &textures, unfiltered);
        GpuMaterial {
            group,
            features,
            program,
            texture_slots: built_in,
            unfiltered,
            reads_buffers: buffer_slots != 0,
            maps: maps.slots,
            warning: maps.warning,
            has_alpha,
        }
    }

    fn bind_material(
        &self,
        paint: &Paint,
        uniforms: &[Vec4],
        textures: &[(TextureView, wgpu::Sampler)],
        unfiltered: u32,
    ) -> BindGroup {
        let mut bytes = vec![0; UNIFORMS_OFFSET + size_of::<Vec4>() * uniforms.len().max(1)];
        bytes[..size_of::<Paint>()].copy_from_slice(bytemuck::bytes_of(paint));
        bytes[UNIFORMS_OFFSET..][..size_of_val(uniforms)].copy_from_slice(bytemuck::cast_slice(uniforms));
        let buffer = self.gpu.filled_buffer("material", wgpu::BufferUsages::UNIFORM, &bytes);
        let from = |offset| BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset, size: None });
        let pairs = textures
            .iter()
            .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        let bound = [from(0), from(UNIFORMS_OFFSET as u64)].into_iter().chain(pairs);
        self.gpu.bind_group(&self.layouts.material(&self.gpu.device, textures.len(), unfiltered), bound)
    }
}

fn paint(material: &Material, space: ColorSpace) -> (Paint, F) {
    let common = Paint { color: material.color().in_space(space), cutoff: material.cutoff(), ..Paint::default() };
    let (paint, features) = match material {
        Material::Unlit(_) => (common, F::empty()),
        Material::Phong(phong) => {
            let [ambient, diffuse, specular, emissive] =
                [phong.ambient, phong.diffuse, phong.specular, phong.emissive].map(|tint| tint.in_space(space));
            let features =
                F::PHONG | F::TINTED_HIGHLIGHT.when(phong.tinted_highlight) | F::FLIP_BACK.when(phong.lit_back);
            (
                Paint { ambient, diffuse, specular, emissive, shininess: phong.shininess.f32(), ..common },
                features | F::NORMALS,
            )
        }
        Material::Pbr(pbr) => (physical(pbr, common, space), F::PBR | F::NORMALS | F::FLIP_BACK | lobes(pbr)),
        Material::Shader(_) => (physical(&Pbr::default(), common, space), F::NORMALS | F::UVS | F::FLIP_BACK),
    };
    (paint, features | F::CUTOUT.when(material.alpha() == Alpha::Cutout) | F::ADD.when(material.alpha() == Alpha::Add))
}

fn physical(pbr: &Pbr, common: Paint, space: ColorSpace) -> Paint {
    Paint {
        metallic: pbr.metallic.f32(),
        roughness: pbr.roughness.f32(),
        emissive: pbr.emissive.in_space(space) * pbr.emissive_strength.f32(),
        normal_strength: pbr.normal_strength.f32(),
        occlusion_strength: pbr.occlusion_strength.f32(),
        specular: pbr.specular_color.in_space(space),
        specular_strength: pbr.specular.f32(),
        attenuation_color: pbr.attenuation_color.in_space(space).truncate(),
        attenuation_distance: pbr.attenuation_distance.f32(),
        sheen_color: pbr.sheen_color.in_space(space).truncate(),
        sheen_roughness: pbr.sheen_roughness.f32(),
        thickness: pbr.thickness.map_or(-1.0, |thickness| thickness.f32()),
        transmission: pbr.transmission.f32(),
        ior: pbr.ior.f32(),
        dispersion: pbr.dispersion.f32(),
        clearcoat: pbr.clearcoat.f32(),
        clearcoat_roughness: pbr.clearcoat_roughness.f32(),
        clearcoat_normal_strength: pbr.clearcoat_normal_strength.f32(),
        anisotropy: pbr.anisotropy.f32(),
        anisotropy_rotation: pbr.anisotropy_rotation.f32(),
        iridescence: pbr.iridescence.f32(),
        iridescence_ior: pbr.iridescence_ior.f32(),
        iridescence_thickness: Vec2::new(pbr.iridescence_thickness_min.f32(), pbr.iridescence_thickness.f32()),
        ..common
    }
}

/// The switches for the parts of a material that have any effect.
fn lobes(pbr: &Pbr) -> F {
    let plain = Pbr::default();
    let is_glass = pbr.transmission.0 > 0.0;
    let has_own_reflection = (pbr.ior, pbr.specular, pbr.specular_color)
        != (plain.ior, plain.specular, plain.specular_color)
        || pbr.specular_texture.is_some()
        || pbr.specular_color_texture.is_some();
    F::SPECULAR.when(has_own_reflection || is_glass)
        | F::TRANSMISSION.when(is_glass)
        | F::DISPERSION.when(is_glass && pbr.dispersion.0 > 0.0)
        | F::CLEARCOAT.when(pbr.clearcoat.0 > 0.0)
        | F::SHEEN.when(pbr.sheen_color.0[..3] != [0.0; 3])
        | (F::ANISOTROPY | F::UVS).when(pbr.anisotropy.0 > 0.0)
        | F::IRIDESCENCE.when(pbr.iridescence.0 > 0.0)
        | F::KEEPS_GLOSS.when(pbr.alpha == Alpha::Auto && !is_glass)
}

#[derive(Default)]
struct PlacedMaps {
    slots: MapSlots,
    features: F,
    warning: Option<Diagnostic>,
}

impl PlacedMaps {
    /// Finds or adds a slot for each map that one of `lobes` reads, until there are `room` slots.
    fn new<'a>(pbr: &'a Pbr, lobes: F, library: &'a Library, slots: &mut Vec<Slot<'a>>, room: usize) -> Self {
        let (mut placed, mut left_out) = (Self::default(), Vec::new());
        for (map, (&(field, channels), texture)) in Pbr::MAPS.iter().zip(pbr.maps()).enumerate() {
            let wanted = Slot::of(texture, channels == Channels::Color, library);
            if wanted.picture.is_none() || !lobes.contains(F::of_field(field)) {
                continue;
            }
            let serves = |slot: &Slot| {
                let has_colors = (slot.is_color, slot.preparation) == (wanted.is_color, wanted.preparation);
                (channels == Channels::Alpha || has_colors) && slot.has_picture_of(&wanted)
            };
            let slot = slots.iter().position(serves).unwrap_or(slots.len());
            if slot == room {
                left_out.push(format!("`{field}`"));
                continue;
            }
            slots.extend((slot == slots.len()).then_some(wanted));
            placed.slots = placed.slots.with(map, slot);
            placed.features |= F::MAPS
                | F::NORMAL_MAP.when(field == "normal_texture")
                | F::CLEARCOAT_NORMAL_MAP.when(field == "clearcoat_normal_texture")
                | F::ANISOTROPY_MAP.when(field == "anisotropy_texture");
        }
        placed.warning = (!left_out.is_empty()).then(|| {
            let names = left_out.join(", ");
            Diagnostic::warning(format!(
                "this device allows a material {room} pictures, so one is drawn without {names}"
            ))
            .hint("put maps that read different channels into one picture")
        });
        placed
    }
}

/// As in glTF's `KHR_texture_transform`.
fn uv_mapping(sampling: &Sampling) -> [Vec4; 2] {
    let (sine, cosine) = sampling.rotation.f32().to_radians().sin_cos();
    let (tiling, offset) = (sampling.tiling.vec2(), sampling.offset.vec2());
    // As `cell_of_texture` in paint.wgsl takes them.
    let [across, down] = sampling.wraps().map(|wrap| match wrap {
        Wrap::Repeat => 0.0,
        Wrap::Mirror => 1.0,
        Wrap::Clamp => 2.0,
    });
    [
        vec4(cosine * tiling.x, sine * tiling.y, offset.x, sampling.uv_set.0 as f32),
        vec4(-sine * tiling.x, cosine * tiling.y, offset.y, across + 4.0 * down),
    ]
}
