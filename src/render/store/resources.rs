//! Everything that lives on the device from one frame to the next.

use std::sync::Arc;

use glam::Vec3;
use wgpu::{BindGroup, RenderPass, TextureView};

use super::frame_uniform::frame_buffer;
use super::joints::Joints;
use super::materials::{Builder, GpuMaterial, Materials};
use super::meshes::Meshes;
use super::targets::{Attachments, Targets, slice};
use super::textures::Textures;
use crate::format::{Material, ScreenShader, Shader};
use crate::geometry::Placement;
use crate::render::device::pacer::Pacer;
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::bindings::{Layouts, UniformBuffer};
use crate::render::pipeline::pipelines::Pipelines;
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::{Gpu, Stats};
use crate::shader::{Features, Role, Root};
use crate::world::{Frame, Library};

pub struct Resources {
    pub gpu: Gpu,
    pub layouts: Arc<Layouts>,
    pub frame: UniformBuffer,
    pub pipelines: Pipelines,
    pub meshes: Meshes,
    pub joints: Joints,
    pub textures: Textures,
    lacking_mipmaps: Vec<(TextureView, Features)>,
    materials: Materials,
    pub targets: Targets,
    pub pacer: Pacer,
    pub stats: Stats,
}

impl Resources {
    pub fn new(gpu: &Gpu) -> Self {
        let layouts = Arc::new(Layouts::new(&gpu.device));
        Self {
            gpu: gpu.clone(),
            frame: frame_buffer(gpu),
            pipelines: Pipelines::new(gpu, layouts.clone()),
            layouts,
            meshes: Meshes::default(),
            joints: Joints::new(gpu),
            textures: Textures::default(),
            lacking_mipmaps: Vec::new(),
            materials: Materials::default(),
            targets: Targets::new(gpu),
            pacer: Pacer::new(gpu),
            stats: Stats::default(),
        }
    }

    pub fn begin_frame(&mut self, library: &Arc<Library>) {
        self.stats = Stats::default();
        self.pacer.begin_frame();
        self.materials.follow(library, self.pipelines.follow(library));
        for texture in std::mem::take(&mut self.lacking_mipmaps) {
            self.draw_mipmaps(texture);
        }
    }

    pub fn end_frame(&mut self) {
        self.pipelines.sweep();
        self.meshes.sweep();
        self.textures.sweep();
        self.materials.cache.drop_idle();
        self.targets.cache.drop_idle();
        let (meshes, textures, materials) = (self.meshes.len(), self.textures.len(), self.materials.cache.len());
        self.stats = Stats { meshes, textures, materials, pipelines: self.pipelines.len(), ..self.stats };
    }

    pub fn material(
        &mut self,
        frame: &Frame,
        material: Arc<Material>,
        role: Role,
        placement: Placement,
    ) -> Arc<GpuMaterial> {
        self.fitted_material(frame, material, role, (placement, Vec3::ZERO))
    }

    /// The material of glass that is this thick along its mesh's axes.
    pub fn glass_material(&mut self, frame: &Frame, material: Arc<Material>, solid: Vec3) -> Arc<GpuMaterial> {
        self.fitted_material(frame, material, Role::Material, (Placement::Solid, solid))
    }

    fn fitted_material(
        &mut self,
        frame: &Frame,
        material: Arc<Material>,
        role: Role,
        mesh: (Placement, Vec3),
    ) -> Arc<GpuMaterial> {
        let Self { gpu, layouts, pipelines, textures, materials, .. } = self;
        let gpu_material = materials.get(Builder { gpu, layouts, pipelines, textures }, frame, material, role, mesh);
        self.draw_new_mipmaps();
        gpu_material
    }

    /// `None` if its file has never loaded.
    pub fn screen_material(&mut self, frame: &Frame, shader: &ScreenShader, role: Role) -> Option<Arc<GpuMaterial>> {
        let ScreenShader { path, uniforms, textures } = shader.clone();
        let material = Material::Shader(Shader { path, uniforms, textures, ..Shader::default() });
        Some(self.material(frame, Arc::new(material), role, Placement::Solid))
            .filter(|gpu_material| gpu_material.program.is_some())
    }

    /// Draws a shader over the whole of a pass's target. `view` is the camera's group, for shaders that read `frame`.
    pub fn cover(&mut self, pass: &mut RenderPass, view: Option<&BindGroup>, variant: Variant, inputs: Inputs) {
        let group = inputs.bind(&self.gpu, &self.layouts, &mut self.targets, &mut self.textures);
        let program = inputs.gpu_material.and_then(|gpu_material| gpu_material.program.as_ref());
        let unfiltered = inputs.gpu_material.map_or(0, |gpu_material| gpu_material.unfiltered);
        let Some(pipeline) = self.pipelines.get(Variant { unfiltered, ..variant }, program) else { return };
        pass.set_pipeline(pipeline);
        for (index, group) in
            (0..).zip([view, inputs.gpu_material.map(|gpu_material| &gpu_material.group), Some(&group)])
        {
            if group.is_some() {
                pass.set_bind_group(index, group, &[]);
            }
        }
        pass.draw(0..3, inputs.instance..inputs.instance + 1);
        self.stats.draw_calls += 1;
    }

    pub fn draw_new_mipmaps(&mut self) {
        std::mem::take(&mut self.textures.uploaded).into_iter().for_each(|texture| self.draw_mipmaps(texture));
    }

    /// Draws a texture's mipmaps, or leaves them to the next frame if their pipeline is not built yet.
    fn draw_mipmaps(&mut self, (whole, halving): (TextureView, Features)) {
        let misses = self.pipelines.misses;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let variant = Variant::new(Root::Mipmap, halving, Output::color(whole.texture().format()));
        for level in 1..whole.texture().mip_level_count() {
            let (larger, smaller) = (slice(&whole, 0, level - 1), slice(&whole, 0, level));
            let mut pass = Attachments::color(&smaller).begin(&mut encoder, "mipmap");
            let inputs = Inputs { wraps_around: halving == Features::PANORAMA, ..Inputs::of(&larger) };
            self.cover(&mut pass, None, variant, inputs);
        }
        if self.pipelines.misses == misses {
            self.gpu.queue.submit([encoder.finish()]);
        } else {
            self.lacking_mipmaps.push((whole, halving));
        }
    }
}
