//! What every shader knows about the moment being drawn.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::half_floats::stored_share;
use crate::audio::Spectrum;
use crate::format::{Color, Sky};
use crate::render::Gpu;
use crate::render::light::lights::Sun;
use crate::render::pipeline::bindings::UniformBuffer;
use crate::render::region::Region;
use crate::render::visibility::viewpoint::Viewpoint;
use crate::world::Frame;

/// Mirrors frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct FrameUniform {
    pub camera_position: Vec3,
    pub time: f32,
    pub camera_right: Vec3,
    pub exposure: f32,
    pub camera_up: Vec3,
    pub sky_light: f32,
    pub camera_forward: Vec3,
    pub sky_levels: f32,
    pub sun_direction: Vec3,
    pub haze: f32,
    pub sun_color: Vec3,
    pub sky_blur: f32,
    pub sun_specular: Vec3,
    pub bloom_threshold: f32,
    pub ambient: Vec3,
    pub bloom_strength: f32,
    pub fog_color: Vec3,
    pub fog_start: f32,
    pub sky_top: Vec3,
    pub fog_density: f32,
    pub sky_horizon: Vec3,
    pub occlusion_strength: f32,
    pub sky_bottom: Vec3,
    pub occlusion_radius: f32,
    pub mirror_plane: Vec4,
    pub resolution: Vec2,
    pub tile_origin: Vec2,
    pub depth_terms: Vec2,
    pub sky_turn: Vec2,
    pub tile_size: Vec2,
    pub pixel_size: f32,
    pub stored_share: f32,
    pub origin: Vec3,
    pub scene_time: f32,
    pub panorama_range: f32,
    pub sharp_distance: f32,
    pub lens_blur: f32,
    pub audio_level: f32,
}

/// What follows a `FrameUniform` in its buffer. It is sent only when a shader reads the sound.
pub type AudioPower = [f32; 512];

pub fn frame_buffer(gpu: &Gpu) -> UniformBuffer {
    UniformBuffer::new(gpu, "frame", size_of::<FrameUniform>() + size_of::<AudioPower>())
}

/// The clock that shaders read, which steps back before an `f32` would count in steps of more than a millisecond.
fn shader_time(scene_time: f64) -> f64 {
    const LATEST: f64 = 16_384.0;
    /// Very nearly 2,260 times 2π, so that the step is not seen in `sin(0.35 * time)` or `fract(time / 8)`.
    const STEP_BACK: f64 = 14_200.0;
    if scene_time < LATEST { scene_time } else { LATEST - STEP_BACK + (scene_time - LATEST) % STEP_BACK }
}

impl FrameUniform {
    pub fn send(&self, gpu: &Gpu, frame: &Frame, buffer: &mut UniformBuffer) {
        buffer.write(gpu, &self.with_power(frame.audio.as_deref()));
    }

    fn with_power(&self, audio: Option<&Spectrum>) -> Vec<u8> {
        let power: Option<AudioPower> = audio.map(Spectrum::power_table);
        [bytemuck::bytes_of(self), bytemuck::cast_slice(power.as_slice().as_flattened())].concat()
    }

    /// With only the time and the sound, which is all that a buffer's shader knows.
    fn of_moment(time: f64, audio: Option<&Spectrum>) -> Self {
        let audio_level = audio.map_or(0.0, |audio| audio.level as f32);
        Self { time: shader_time(time) as f32, scene_time: time as f32, audio_level, ..Self::default() }
    }

    pub fn buffer_of_moment(gpu: &Gpu, time: f64, audio: Option<&Spectrum>) -> wgpu::Buffer {
        let mut bytes = Self::of_moment(time, audio).with_power(audio);
        bytes.resize(size_of::<Self>() + size_of::<AudioPower>(), 0);
        gpu.filled_buffer("tick", wgpu::BufferUsages::UNIFORM, &bytes)
    }

    pub fn new(frame: &Frame, camera: &Viewpoint, region: Region, sun: &Sun, panorama_range: f32) -> Self {
        let (settings, space) = (&*frame.settings, frame.settings.color_space);
        let light = |color: Color| color.in_space(space).truncate();
        let mut uniform = Self {
            camera_position: frame.view.in_world(camera.eye).as_vec3(),
            origin: frame.view.origin.as_vec3(),
            camera_right: camera.steps()[0],
            camera_up: camera.steps()[1],
            camera_forward: camera.steps()[2],
            stored_share: stored_share(settings),
            panorama_range,
            exposure: settings.exposure.f32(),
            sun_direction: sun.towards,
            sun_color: sun.color,
            sun_specular: sun.specular,
            ambient: settings.ambient_light().in_space(space),
            sky_horizon: light(settings.background),
            sky_turn: Vec2::X,
            resolution: region.picture.as_vec2(),
            tile_origin: region.origin.as_vec2(),
            tile_size: region.size.as_vec2(),
            depth_terms: camera.depth_terms(),
            pixel_size: camera.pixel_size,
            ..Self::of_moment(frame.time, frame.audio.as_deref())
        };
        if let Some(fog) = &settings.fog {
            uniform.fog_color = light(fog.color.unwrap_or(settings.background));
            (uniform.fog_start, uniform.fog_density) =
                (fog.start.f32(), 1.0 / (fog.end.f32() - fog.start.f32()).max(1e-20));
        }
        if let Some(bloom) = &settings.bloom {
            (uniform.bloom_threshold, uniform.bloom_strength) = (bloom.threshold.f32(), bloom.strength.f32());
        }
        // The defaults serve where occlusion stands in for the sky's shadows.
        let occlusion = settings.ambient_occlusion.clone().unwrap_or_default();
        uniform.occlusion_strength = occlusion.strength.f32();
        uniform.occlusion_radius = occlusion.radius.map_or(0.0, |radius| radius.f32());
        let Some(sky) = &settings.sky else { return uniform };
        (uniform.sky_light, uniform.sky_levels) = (sky.light() * panorama_range, reflection_levels(sky) as f32);
        match sky {
            Sky::Gradient(gradient) => {
                let colors = [gradient.top, gradient.horizon, gradient.bottom.unwrap_or(gradient.horizon)];
                [uniform.sky_top, uniform.sky_horizon, uniform.sky_bottom] = colors.map(light);
            }
            Sky::Daylight(daylight) => {
                (uniform.haze, uniform.sky_bottom) = (daylight.haze.f32(), daylight.ground.linear().truncate())
            }
            Sky::Studio(studio) => {
                uniform.sky_turn = Vec2::from_angle(studio.rotation.f32().to_radians());
                uniform.sky_top = light(studio.color);
            }
            Sky::Panorama(panorama) => {
                (uniform.sky_blur, uniform.sky_turn) =
                    (panorama.blur.f32(), Vec2::from_angle(panorama.rotation.f32().to_radians()));
            }
            Sky::Shader(_) => {}
        }
        uniform
    }
}

/// How many levels of roughness are kept. A computed sky has little detail to keep.
pub fn reflection_levels(sky: &Sky) -> u32 {
    if matches!(sky, Sky::Panorama(_) | Sky::Studio(_)) { 6 } else { 4 }
}
