//! The bind group through which surfaces read lamps, shadows, the sky and occlusion.

use bytemuck::{bytes_of, cast_slice};
use wgpu::BindingResource::{Sampler as BoundSampler, TextureView as BoundView};
use wgpu::{TextureView, TextureViewDimension as Dimension};

use super::lights::{CELL_BYTES, Lamp, Lights, MAX_LAMPS};
use super::shadows::{ShadowMaps, ShadowsUniform};
use super::sky::Environment;
use crate::format::ColorSpace;
use crate::render::pipeline::bindings::UniformBuffer;
use crate::render::store::resources::Resources;
use crate::render::store::textures::Sampler;
use crate::render::visibility::viewpoint::Viewpoint;

pub struct Lighting {
    lamps: UniformBuffer,
    cells: UniformBuffer,
    shadows: UniformBuffer,
}

/// What earlier passes drew for the surfaces to read.
pub struct LightMaps<'a> {
    pub shadows: &'a ShadowMaps,
    pub environment: Option<&'a Environment>,
    pub occlusion: Option<&'a TextureView>,
    pub backdrop: Option<&'a TextureView>,
}

impl Lighting {
    pub fn new(resources: &Resources) -> Self {
        Self {
            lamps: UniformBuffer::new(&resources.gpu, "lamps", MAX_LAMPS * size_of::<Lamp>()),
            cells: UniformBuffer::new(&resources.gpu, "lamp cells", CELL_BYTES),
            shadows: UniformBuffer::new(&resources.gpu, "shadows", size_of::<ShadowsUniform>()),
        }
    }

    pub fn bind(
        &mut self,
        resources: &mut Resources,
        lights: &Lights,
        camera: &Viewpoint,
        space: ColorSpace,
        maps: LightMaps,
    ) -> wgpu::BindGroup {
        self.lamps.write(&resources.gpu, cast_slice(&lights.lamp_uniforms(camera, space)));
        self.cells.write(&resources.gpu, cast_slice(&lights.cells(camera)));
        self.shadows.write(&resources.gpu, bytes_of(&maps.shadows.uniform.moved(camera.eye - maps.shadows.eye)));
        let targets = &mut resources.targets;
        let [cascades, lamp_maps] =
            maps.shadows.arrays.each_ref().map(|array| targets.or_blank(array.as_ref(), Dimension::D2Array));
        let reflections = targets.or_blank(maps.environment.map(|sky| &sky.reflections), Dimension::Cube);
        let irradiance = targets.or_blank(maps.environment.map(|sky| &sky.irradiance), Dimension::Cube);
        let [occlusion, backdrop] = [maps.occlusion, maps.backdrop].map(|view| targets.or_blank(view, Dimension::D2));
        let [comparing, smooth] = [Sampler::Shadow, Sampler::Screen { wraps_around: false }]
            .map(|kind| resources.textures.sampler(&resources.gpu, kind));
        let bound = [
            self.lamps.binding(),
            self.cells.binding(),
            self.shadows.binding(),
            BoundView(&cascades),
            BoundView(&lamp_maps),
            BoundSampler(&comparing),
            BoundView(&reflections),
            BoundView(&irradiance),
            BoundView(&occlusion),
            BoundView(&backdrop),
            BoundSampler(&smooth),
        ];
        resources.gpu.bind_group(&resources.layouts.lighting, bound)
    }
}
