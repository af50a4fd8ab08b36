//! Effects that read a whole picture: ambient occlusion and bloom.

use glam::{UVec2, Vec2};
use wgpu::{BindGroup, CommandEncoder, TextureFormat, TextureView};

use super::screen::Inputs;
use crate::render::pipeline::recipe::{Blend, Output, Variant};
use crate::render::region::size_of_texture;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, Target};
use crate::shader::{Features as F, Root};

/// The height of the glow, whatever the picture's, so that it looks the same at every size.
const GLOW_HEIGHT: f32 = 360.0;
/// How many times the glow is halved.
const GLOW_HALVINGS: i32 = 5;
/// The share that each wider level of the glow has in the next narrower one.
const GLOW_SPREAD: f64 = 0.65;

/// How much ambient light reaches each pixel, and how far ahead the surface that this is for lies.
/// `fades` is the picture of the nearest faded surfaces.
pub fn occlusion(
    resources: &mut Resources,
    encoder: &mut CommandEncoder,
    view: &BindGroup,
    features: F,
    (depth, fades): (&TextureView, Option<&TextureView>),
) -> TextureView {
    let label = if features.intersects(F::FADE_DEPTH) { "occlusion of fades" } else { "occlusion" };
    let target = Target::new(label, size_of_texture(depth.texture()), TextureFormat::Rgba8Unorm);
    let [first, second] = [0, 1].map(|number| resources.targets.get(Target { number, ..target }));
    let steps = [
        (None, &first, F::FADE.when(fades.is_some())),
        (Some(&first), &second, F::BLUR),
        (Some(&second), &first, F::BLUR),
    ];
    for (instance, (source, into, step)) in (0..).zip(steps) {
        let variant = Variant::new(
            Root::Occlusion,
            features | step | F::FADE.when(features.intersects(F::FADE_DEPTH)),
            Output::color(target.format),
        );
        let inputs = Inputs { source, glow: fades, depth: Some(depth), instance, ..Inputs::default() };
        resources.cover(&mut Attachments::color(into).begin(encoder, "occlusion"), Some(view), variant, inputs);
    }
    first
}

/// The glow around the bright parts of `light`.
pub fn glow(
    resources: &mut Resources,
    encoder: &mut CommandEncoder,
    view: &BindGroup,
    light: &TextureView,
) -> TextureView {
    let picture = size_of_texture(light.texture()).as_vec2();
    let extra_halvings = (picture.y / (2.0 * GLOW_HEIGHT)).log2().ceil().max(0.0) as i32;
    let longest = UVec2::splat(resources.gpu.device.limits().max_texture_dimension_2d);
    let levels: Vec<_> = (0..)
        .zip(-extra_halvings..=GLOW_HALVINGS)
        .map(|(number, halvings)| {
            let size = (Vec2::new(picture.x / picture.y, 1.0) * GLOW_HEIGHT * 0.5_f32.powi(halvings)).ceil().as_uvec2();
            resources.targets.get(Target { number, ..Target::new("glow", size.min(longest), LIGHT_FORMAT) })
        })
        .collect();
    let variant = |features| Variant::new(Root::Bloom, features, Output::color(LIGHT_FORMAT));
    for (larger, smaller) in std::iter::once(light).chain(&levels).zip(&levels) {
        let mut pass = Attachments::color(smaller).begin(encoder, "glow");
        resources.cover(&mut pass, Some(view), variant(F::THRESHOLD.when(larger == light)), Inputs::of(larger));
    }
    let levels = &levels[extra_halvings as usize..];
    for [larger, smaller] in levels.array_windows().rev() {
        let mut pass = Attachments { clear: None, ..Attachments::color(larger) }.begin(encoder, "glow");
        pass.set_blend_constant(wgpu::Color { r: GLOW_SPREAD, g: GLOW_SPREAD, b: GLOW_SPREAD, a: GLOW_SPREAD });
        resources.cover(
            &mut pass,
            Some(view),
            Variant { blend: Blend::Mix, ..variant(F::empty()) },
            Inputs::of(smaller),
        );
    }
    levels[0].clone()
}
