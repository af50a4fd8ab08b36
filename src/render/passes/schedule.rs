//! Works out from a frame's settings which passes it needs. No others are run.

use std::sync::Arc;

use crate::format::{ColorSpace, Sky, ToneMapping};
use crate::render::pipeline::recipe::Output;
use crate::render::store::materials::GpuMaterial;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{DEPTH_FORMAT, LIGHT_FORMAT};
use crate::render::{Gpu, Quality, ViewMode};
use crate::shader::{Features as F, Role};
use crate::world::{Frame, View};

pub struct Schedule {
    /// The switches of the camera and the colour space, which every shader takes.
    pub space: F,
    /// Exposure and tone mapping run early, in each surface's shader, unless a later step needs the raw light.
    pub develop_early: F,
    /// `None` if they run early.
    pub develop_late: Option<F>,
    pub lens_blur: bool,
    pub fog: bool,
    pub occlusion: bool,
    pub bloom: bool,
    pub passes: Vec<Arc<GpuMaterial>>,
    /// Where the scene is drawn.
    pub scene: Output,
    /// The format of the finished picture.
    pub format: wgpu::TextureFormat,
}

impl Schedule {
    /// `keeps_light` asks for the raw light, to be averaged with other passes or shown in a mirror.
    pub fn new(
        resources: &mut Resources,
        frame: &Frame,
        view: &View,
        quality: Quality,
        mode: ViewMode,
        target: wgpu::TextureFormat,
        keeps_light: bool,
    ) -> Self {
        let settings = &*frame.settings;
        let (space, format) = match settings.color_space {
            ColorSpace::Linear => (F::empty(), target.add_srgb_suffix()),
            ColorSpace::Display => (F::DISPLAY, target.remove_srgb_suffix()),
        };
        let develop = match settings.tone_mapping {
            ToneMapping::Off => F::DEVELOP.when(settings.exposure.0 != 1.0),
            ToneMapping::Neutral => F::DEVELOP | F::TONE_NEUTRAL,
            ToneMapping::Aces => F::DEVELOP | F::TONE_ACES,
            ToneMapping::AgX => F::DEVELOP | F::TONE_AGX,
        };
        let is_shaded = mode == ViewMode::Shaded;
        let bloom = is_shaded && settings.bloom.as_ref().is_some_and(|bloom| bloom.strength.0 > 0.0);
        let passes = settings.passes.iter().filter(|_| is_shaded);
        let passes: Vec<_> = passes.filter_map(|pass| resources.screen_material(frame, pass, Role::Pass)).collect();
        let lens_blur = is_shaded && view.lens.aperture > 0.0;
        let is_raw = bloom || lens_blur || keeps_light;
        let occlusion = match &settings.ambient_occlusion {
            Some(occlusion) => occlusion.strength.0 > 0.0,
            // It is the quick likeness of the sky's shadows.
            None => !keeps_light && settings.sky.as_ref().is_some_and(Sky::casts_shadows),
        };
        let color = if is_raw || !passes.is_empty() { LIGHT_FORMAT } else { format };
        Self {
            space: space | F::ORTHOGRAPHIC.when(view.lens.orthographic.is_some()),
            develop_early: develop.when(!is_raw),
            develop_late: is_raw.then_some(develop),
            lens_blur,
            fog: settings.fog.is_some(),
            occlusion: is_shaded && occlusion,
            bloom,
            passes,
            scene: Output {
                color: Some(color),
                samples: samples(&resources.gpu, quality.samples, [format, color, DEPTH_FORMAT]),
                has_depth: true,
            },
            format,
        }
    }

    /// Whether the scene is drawn straight into the finished picture.
    pub fn is_direct(&self) -> bool {
        self.develop_late.is_none() && self.passes.is_empty()
    }

    pub fn reads_depth(&self) -> bool {
        self.occlusion || self.passes.iter().flat_map(|pass| &pass.program).any(|program| program.reads_depth())
    }
}

/// The least count from `wanted` up that the device has for all these formats, or else its greatest.
fn samples(gpu: &Gpu, wanted: u32, formats: [wgpu::TextureFormat; 3]) -> u32 {
    if wanted <= 1 {
        return 1;
    }
    let features = gpu.device.features();
    let flags =
        formats.map(|format| match features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            true => gpu.adapter.get_texture_format_features(format).flags,
            false => format.guaranteed_format_features(features).flags,
        });
    let counts =
        [2, 4, 8, 16].into_iter().filter(|&count| flags.iter().all(|flags| flags.sample_count_supported(count)));
    counts.clone().find(|&count| count >= wanted).or(counts.max()).unwrap_or(1)
}
