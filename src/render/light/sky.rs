//! The sky: as it is seen behind everything, and blurred into the cube maps that light the scene.

use std::sync::Arc;

use glam::Vec3;
use wgpu::TextureView;

use super::studio::panorama_of;
use crate::format::{ColorSpace, Sky};
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::recipe::{Depth, Output, Variant};
use crate::render::store::frame_uniform::{FrameUniform, reflection_levels};
use crate::render::store::half_floats::PanoramaRange;
use crate::render::store::materials::GpuMaterial;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, Target, slice};
use crate::render::store::textures::Preparation;
use crate::shader::{Features as F, Role, Root};
use crate::source::hash;
use crate::world::Frame;

/// The side of the cube for matt surfaces, and of the last level of the one for mirrors.
const BLURRED_SIDE: u32 = 8;

pub struct Environment {
    pub reflections: TextureView,
    pub irradiance: TextureView,
    /// A hash of everything that the two cube maps were drawn from.
    pub source: u64,
}

/// The sky of one frame. With no kind, it is the plain background.
#[derive(Default)]
pub struct Backdrop {
    kind: F,
    /// Whether it is anything but the plain background.
    pub is_visible: bool,
    panorama: Option<TextureView>,
    pub range: PanoramaRange,
    gpu_material: Option<Arc<GpuMaterial>>,
    pub environment: Option<Environment>,
}

impl Backdrop {
    /// The cube maps are drawn again only if the sky has changed.
    pub fn update(
        &mut self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        view: &wgpu::BindGroup,
        sun: Vec3,
    ) {
        let Self { environment: earlier, range, .. } = std::mem::take(self);
        self.range = range;
        let Some(sky) = &frame.settings.sky else { return };
        let mut is_blurred = false;
        self.is_visible = true;
        let content = match sky {
            Sky::Gradient(gradient) => {
                self.kind = F::GRADIENT;
                hash((gradient.top, gradient.horizon, gradient.bottom))
            }
            Sky::Daylight(daylight) => {
                self.kind = F::DAYLIGHT;
                hash((daylight.haze, daylight.ground, sun.to_array().map(f32::to_bits)))
            }
            Sky::Studio(studio) => {
                (self.kind, self.is_visible) = (F::STUDIO, studio.visible);
                self.send_panorama(resources, frame).unwrap_or_default()
            }
            Sky::Panorama(panorama) => {
                let Some(id) = self.send_panorama(resources, frame) else { return self.is_visible = false };
                (self.kind, self.is_visible, is_blurred) = (F::PANORAMA, panorama.visible, panorama.blur.0 > 0.0);
                id
            }
            Sky::Shader(shader) => {
                self.gpu_material = resources.screen_material(frame, shader, Role::Sky);
                return self.is_visible = self.gpu_material.is_some();
            }
        };
        if sky.light() > 0.0 || is_blurred {
            let kind = if self.panorama.is_some() { F::PANORAMA } else { self.kind };
            let features = kind | F::DISPLAY.when(frame.settings.color_space == ColorSpace::Display);
            let source = hash((content, features, resources.pipelines.builtins_id()));
            let levels = reflection_levels(sky);
            let cubes = [
                Target::cube("reflections", BLURRED_SIDE << (levels - 1), levels),
                Target::cube("irradiance", 2 * BLURRED_SIDE, 1),
            ];
            let [reflections, irradiance] = cubes.map(|cube| resources.targets.get(cube));
            let environment = Environment { reflections, irradiance, source };
            if earlier.is_none_or(|earlier| earlier.source != source) {
                self.blur(resources, encoder, view, features, &environment);
            }
            self.environment = Some(environment);
        }
    }

    /// Gives its image's id.
    fn send_panorama(&mut self, resources: &mut Resources, frame: &Frame) -> Option<u64> {
        let (image, _) = panorama_of(frame)?;
        let preparation = Preparation::Panorama { range: self.range.of(frame) };
        self.panorama = Some(resources.textures.get(&resources.gpu, image, true, true, preparation));
        resources.draw_new_mipmaps();
        Some(image.id)
    }

    fn blur(
        &self,
        resources: &mut Resources,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::BindGroup,
        features: F,
        into: &Environment,
    ) {
        let levels = 0..into.reflections.texture().mip_level_count();
        let reflections = levels.map(|level| (&into.reflections, level, F::SHARP.when(level == 0)));
        for (cube, level, way) in reflections.chain([(&into.irradiance, 0, F::IRRADIANCE)]) {
            let variant = Variant::new(Root::Environment, features | way, Output::color(LIGHT_FORMAT));
            for face in 0..6 {
                let target = slice(cube, face, level);
                let inputs = Inputs { instance: 6 * level + face, ..self.inputs() };
                let mut pass = Attachments::color(&target).begin(encoder, "environment");
                resources.cover(&mut pass, Some(view), variant, inputs);
            }
        }
    }

    fn inputs(&self) -> Inputs<'_> {
        Inputs {
            source: self.panorama.as_ref(),
            wraps_around: true,
            gpu_material: self.gpu_material.as_deref(),
            ..Inputs::default()
        }
    }

    /// A hash of all that `paint` would draw from, other than files. `None` if the sky changes with time.
    pub fn look(&self, resources: &Resources, frame: &Frame) -> Option<u64> {
        let program = self.gpu_material.as_ref().and_then(|gpu_material| gpu_material.program.as_ref());
        let is_users = program.is_some() || frame.library.builtins.id != 0;
        let is_timed = frame.library.builtins.reads_time() || program.is_some_and(|program| program.reads_time());
        let sent: FrameUniform = bytemuck::pod_read_unaligned(&resources.frame.contents()[..size_of::<FrameUniform>()]);
        let mut read = FrameUniform { time: 0.0, scene_time: 0.0, audio_level: 0.0, ..sent };
        if !is_users {
            (read.camera_position, read.sun_color, read.sun_specular, read.depth_terms) = Default::default();
            read.sun_direction = if self.kind == F::DAYLIGHT { sent.sun_direction } else { Vec3::ZERO };
        }
        let shaders = (resources.pipelines.builtins_id(), program.map(|program| program.id));
        let reads_buffers = self.gpu_material.as_ref().is_some_and(|gpu_material| gpu_material.reads_buffers);
        let is_still = !(is_timed || reads_buffers || is_users && frame.audio.is_some());
        is_still.then(|| hash((bytemuck::bytes_of(&read), &frame.settings.sky, self.is_visible, shaders)))
    }

    /// Fills the pixels that nothing has been drawn on.
    pub fn paint(
        &self,
        resources: &mut Resources,
        pass: &mut wgpu::RenderPass,
        view: &wgpu::BindGroup,
        features: F,
        output: Output,
    ) {
        let variant = Variant {
            depth: Depth::Test,
            ..Variant::new(Root::Sky, features | self.kind.when(self.is_visible), output)
        };
        let blurred_sky = self.environment.as_ref().map(|environment| &environment.reflections);
        resources.cover(pass, Some(view), variant, Inputs { blurred_sky, ..self.inputs() });
    }
}
