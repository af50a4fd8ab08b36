//! The layouts of the bind groups that the built-in shaders declare, and small helpers for buffers.

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, TextureSampleType, TextureViewDimension as Dimension};

use crate::format::Pbr;
use crate::render::Gpu;

/// A material's own `texture`, then its maps or a shader's named ones.
pub const TEXTURE_SLOTS: usize = 1 + Pbr::MAPS.len();
/// The most textures that a surface reads besides its material's. With 8 of those, it has the 16 that every device allows.
const SCENE_TEXTURES: usize = 8;
const SCENE_SAMPLERS: usize = 3;

/// Mirrors mirror.wgsl.
pub const REFLECTION_BINDING: u32 = 20;

pub struct Layouts {
    /// Group 0: the frame, the viewpoint and the joints.
    pub view: wgpu::BindGroupLayout,
    /// Group 1, by the number of texture slots, up to the most that the device has room for.
    pub materials: Vec<wgpu::BindGroupLayout>,
    /// How many textures a material can have beside all of the scene's. A mirror's picture takes one of them.
    pub spare_textures: usize,
    /// Group 2 of meshes.
    pub lighting: wgpu::BindGroupLayout,
    /// Group 2 of mirrors: `lighting`, and then a reflection from binding `REFLECTION_BINDING` on.
    pub mirror: wgpu::BindGroupLayout,
    /// Group 2 of passes over a whole texture.
    pub screen: wgpu::BindGroupLayout,
    /// Group 3: the depths that bound a layer of see-through surfaces.
    pub layers: wgpu::BindGroupLayout,
    /// Group 3 of other surfaces: a picture of the scene to show, and the tint maps.
    pub seen: wgpu::BindGroupLayout,
    /// Group 3 of surfaces that may hide glass: `seen`, with the glass's depth for its picture.
    pub before_glass: wgpu::BindGroupLayout,
    /// Group 3 of surfaces behind faded ones: `seen`, with the picture of the nearest of those for its tint maps.
    pub behind_fades: wgpu::BindGroupLayout,
}

const UNIFORM: BindingType =
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const COMPARISON: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
const PICTURE: BindingType = texture(TextureSampleType::Float { filterable: true }, Dimension::D2);
const CUBE: BindingType = texture(TextureSampleType::Float { filterable: true }, Dimension::Cube);
const DEPTHS: BindingType = texture(TextureSampleType::Float { filterable: false }, Dimension::D2);
const JOINTS: BindingType = DEPTHS;
const SHADOWS: BindingType = texture(TextureSampleType::Depth, Dimension::D2Array);
const TINTS: BindingType = texture(TextureSampleType::Float { filterable: true }, Dimension::D2Array);

const fn texture(sample_type: TextureSampleType, view_dimension: Dimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

const EXACT_SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering);

/// `unfiltered` has a bit for each slot whose texture the device cannot filter.
fn material_layout(device: &wgpu::Device, slots: usize, unfiltered: u32) -> wgpu::BindGroupLayout {
    let pair = |slot| if unfiltered >> slot & 1 == 0 { [PICTURE, SAMPLER] } else { [DEPTHS, EXACT_SAMPLER] };
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = Vec::from_iter((0..).zip([UNIFORM; 2].into_iter().chain((0..slots).flat_map(pair))).map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("material"), entries: &entries })
}

impl Layouts {
    /// As `materials`, with a bit in `unfiltered` for each slot that holds a buffer which the device cannot filter.
    pub fn material(&self, device: &wgpu::Device, slots: usize, unfiltered: u32) -> wgpu::BindGroupLayout {
        if unfiltered == 0 { self.materials[slots].clone() } else { material_layout(device, slots, unfiltered) }
    }

    pub fn new(device: &wgpu::Device) -> Self {
        let extended = |label: &str, visibility, types: &[BindingType], reflection: &[BindingType]| {
            // Only the vertex stage sees the joints, as the fragment stage is at its limit of textures.
            let stages = |ty| if label == "view" && ty == JOINTS { wgpu::ShaderStages::VERTEX } else { visibility };
            let entry =
                |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility: stages(ty), ty, count: None };
            let entries: Vec<_> = (0..).zip(types).chain((REFLECTION_BINDING..).zip(reflection)).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
        };
        let layout = |label: &str, visibility, types: &[BindingType]| extended(label, visibility, types, &[]);
        let (both, fragment) = (wgpu::ShaderStages::VERTEX_FRAGMENT, wgpu::ShaderStages::FRAGMENT);
        let lighting = [UNIFORM, UNIFORM, UNIFORM, SHADOWS, SHADOWS, COMPARISON, CUBE, CUBE, PICTURE, PICTURE, SAMPLER];
        let limits = device.limits();
        let spare = limits.max_sampled_textures_per_shader_stage as usize - SCENE_TEXTURES;
        let room = spare.min(limits.max_samplers_per_shader_stage as usize - SCENE_SAMPLERS);
        Self {
            // On OpenGL, the vertex stage's texture takes one of the same slots.
            spare_textures: spare - usize::from(device.adapter_info().backend == wgpu::Backend::Gl),
            view: layout("view", both, &[UNIFORM, UNIFORM, JOINTS]),
            materials: (0..=room.min(TEXTURE_SLOTS)).map(|slots| material_layout(device, slots, 0)).collect(),
            lighting: layout("lighting", fragment, &lighting),
            mirror: extended("mirror", fragment, &lighting, &[UNIFORM, PICTURE, SAMPLER]),
            screen: layout("screen", fragment, &[PICTURE, SAMPLER, PICTURE, DEPTHS, CUBE]),
            layers: layout("layers", fragment, &[DEPTHS; 2]),
            seen: layout("seen", fragment, &[PICTURE, SAMPLER, TINTS]),
            behind_fades: layout("behind fades", fragment, &[PICTURE, SAMPLER, PICTURE]),
            before_glass: layout("before glass", fragment, &[DEPTHS, SAMPLER, TINTS]),
        }
    }
}

/// Group 0, for one viewpoint.
pub struct ViewGroup {
    group: wgpu::BindGroup,
    buffers: [wgpu::Buffer; 2],
}

impl ViewGroup {
    /// `buffers` hold the frame and the viewpoint. `texture` is what vertices are fetched from: joints, or points.
    pub fn new(gpu: &Gpu, layouts: &Layouts, buffers: [wgpu::Buffer; 2], texture: &wgpu::TextureView) -> Self {
        let [frame, viewpoint] = buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
        let group = gpu.bind_group(&layouts.view, [frame, viewpoint, BindingResource::TextureView(texture)]);
        Self { group, buffers }
    }

    pub fn with_texture(&self, gpu: &Gpu, layouts: &Layouts, texture: &wgpu::TextureView) -> Self {
        Self::new(gpu, layouts, self.buffers.clone(), texture)
    }
}

impl std::ops::Deref for ViewGroup {
    type Target = wgpu::BindGroup;

    fn deref(&self) -> &Self::Target {
        &self.group
    }
}

impl Gpu {
    /// Binds `resources` in order, from binding 0.
    pub(crate) fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.numbered_bind_group(layout, (0..).zip(resources))
    }

    pub(crate) fn numbered_bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl Iterator<Item = (u32, BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &Vec::from_iter(entries),
        })
    }

    /// Makes a buffer that the queue can write to.
    pub(crate) fn buffer(&self, label: &str, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn filled_buffer(&self, label: &str, usage: wgpu::BufferUsages, contents: &[u8]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
    }
}

/// A uniform buffer that is written only when its bytes change.
pub struct UniformBuffer {
    pub buffer: wgpu::Buffer,
    written: Vec<u8>,
}

impl UniformBuffer {
    pub fn new(gpu: &Gpu, label: &str, size: usize) -> Self {
        Self { buffer: gpu.buffer(label, wgpu::BufferUsages::UNIFORM, size as u64), written: Vec::new() }
    }

    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8]) {
        if self.written != bytes {
            gpu.queue.write_buffer(&self.buffer, 0, bytes);
            bytes.clone_into(&mut self.written);
        }
    }

    pub fn contents(&self) -> &[u8] {
        &self.written
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn binding(&self) -> BindingResource<'_> {
        self.buffer.as_entire_binding()
    }
}
