//! The bind group through which surfaces read lamps, shadows, the sky and occlusion.

use bytemuck::{bytes_of, cast_slice};
use wgpu::BindingResource::{Sampler as BoundSampler, TextureView as BoundView};
use wgpu::{TextureView, TextureViewDimension as Dimension};

use super::lights::{CELL_BYTES, Lamp, Lights, MAX_LAMPS};
use super::shadows::{ShadowMaps, ShadowsUniform};
use super::sky::Environment;
use crate::format::ColorSpace;
use crate::render::pipeline::bindings::{REFLECTION_BINDING, UniformBuffer};
use crate::render::store::resources::Resources;
use crate::render::store::textures::Sampler;
use crate::render::visibility::painter::MirrorLighting;
use crate::render::visibility::viewpoint::Viewpoint;
use crate::shader::Features;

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
    pub reflections: &'a [Reflection],
}

/// What the mirrors in one plane show.
pub struct Reflection {
    pub plane: usize,
    pub features: Features,
    pub uniform: wgpu::Buffer,
    pub texture: TextureView,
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
    ) -> (wgpu::BindGroup, Vec<MirrorLighting>) {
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
        let for_mirror = |&Reflection { plane, features, ref uniform, ref texture }: &Reflection| {
            let own =
                (REFLECTION_BINDING..).zip([uniform.as_entire_binding(), BoundView(texture), BoundSampler(&smooth)]);
            let group =
                resources.gpu.numbered_bind_group(&resources.layouts.mirror, (0..).zip(bound.clone()).chain(own));
            MirrorLighting { plane, features, group }
        };
        let mirrors = maps.reflections.iter().map(for_mirror).collect();
        (resources.gpu.bind_group(&resources.layouts.lighting, bound), mirrors)
    }
}
