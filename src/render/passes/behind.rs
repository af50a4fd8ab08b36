//! The copy of the picture so far that glass shows, and its blurred levels. Only what the glass reads is copied.

use glam::{UVec2, Vec2};
use wgpu::{BindGroup, CommandEncoder, RenderPass, TextureView};

use super::screen::Inputs;
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::region::Region;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, Target, slice};
use crate::shader::{Features as F, Root};

const TONE: F = F::DEVELOP.union(F::TONE_NEUTRAL).union(F::TONE_ACES).union(F::TONE_AGX);

/// How many blurred levels glass reads in a picture of this height. Mirrors `refracted_light` in glass.wgsl.
pub fn blur_levels(roughness: f32, ior: f32, height: f32) -> u32 {
    let frost = roughness * (2.0 * ior - 2.0).min(1.0);
    (1.0 + height * ((700_f32.powf(frost) - 1.0) / 700.0).min(1.0 / 6.0)).log2().ceil() as u32
}

/// How many pixels away the light in the last of these levels can come from.
pub fn blur_reach(levels: u32) -> f32 {
    2.5 * (levels as f32).exp2()
}

/// A part of the whole picture, in pixels, and the blurred levels that are wanted of it.
#[derive(Clone, Copy)]
pub struct Area {
    min: Vec2,
    max: Vec2,
    pub levels: u32,
}

impl Default for Area {
    fn default() -> Self {
        Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY, levels: 0 }
    }
}

impl Area {
    pub fn add(&mut self, min: Vec2, max: Vec2, levels: u32) {
        *self = Self { min: self.min.min(min), max: self.max.max(max), levels: self.levels.max(levels) };
    }
}

pub struct Behind<'a> {
    pub texture: TextureView,
    /// Where the texture starts in the whole picture.
    origin: Vec2,
    view: &'a BindGroup,
    tone: F,
}

impl<'a> Behind<'a> {
    /// `features` are those that the scene is drawn with.
    pub fn new(resources: &mut Resources, region: Region, levels: u32, view: &'a BindGroup, features: F) -> Self {
        // As in `tile_in_blur_grid` in frame.wgsl.
        let inset = region.origin % (region.picture.y.max(16).next_power_of_two() / 4);
        let most = resources.gpu.device.limits().max_texture_dimension_2d;
        let size = (inset + region.size).map(|side| side.next_multiple_of(1 << levels).min(most));
        let texture = resources.targets.get(Target { levels: levels + 1, ..Target::new("behind", size, LIGHT_FORMAT) });
        Self { texture, origin: (region.origin - inset).as_vec2(), view, tone: features & TONE }
    }

    pub fn copy(&self, resources: &mut Resources, encoder: &mut CommandEncoder, picture: &TextureView, area: Area) {
        let mut source = picture.clone();
        for level in 0..=area.levels {
            let (into, texel) = (slice(&self.texture, 0, level), (level as f32).exp2());
            let size = UVec2::new(self.texture.texture().width(), self.texture.texture().height()) >> level;
            let from = ((area.min - self.origin) / texel).floor().as_uvec2().min(size);
            let to = ((area.max - self.origin) / texel).ceil().as_uvec2().clamp(from, size);
            let mut pass = Attachments { clear: None, ..Attachments::color(&into) }.begin(encoder, "behind");
            pass.set_scissor_rect(from.x, from.y, to.x - from.x, to.y - from.y);
            let features = if level == 0 { self.tone } else { F::BLUR };
            let variant = Variant::new(Root::Behind, features, Output::color(LIGHT_FORMAT));
            resources.cover(&mut pass, Some(self.view), variant, Inputs::of(&source));
            source = into;
        }
    }

    /// Copies `picture` as it is into a pass's target.
    pub fn restore(&self, resources: &mut Resources, pass: &mut RenderPass, picture: &TextureView, output: Output) {
        resources.cover(pass, Some(self.view), Variant::new(Root::Behind, F::SHARP, output), Inputs::of(picture));
    }
}
