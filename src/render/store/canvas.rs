//! The textures that a picture is drawn with, in one pass or in several.

use glam::UVec2;
use wgpu::{CommandEncoder, TextureFormat, TextureView};

use super::targets::{Attachments, DEPTH_FORMAT, Target, Targets};
use crate::render::pipeline::recipe::Output;
use crate::render::region::{Region, extent, size_of_texture};

pub struct Canvas {
    pub picture: TextureView,
    /// Set if it is antialiased.
    pub samples: Option<TextureView>,
    pub depth: Option<TextureView>,
    /// Set if the samples and the depth cover only a part of the picture. The texture is where they are resolved.
    inset: Option<(Region, TextureView)>,
}

impl Canvas {
    pub fn new(targets: &mut Targets, output: Output, picture: &TextureView, inset: Option<Region>) -> Self {
        let size = inset.map_or(size_of_texture(picture.texture()), |inset| inset.size);
        let mut target = |label, format, samples| targets.get(Target { samples, ..Target::new(label, size, format) });
        let samples =
            output.color.filter(|_| output.samples > 1).map(|format| target("samples", format, output.samples));
        let depth = output.has_depth.then(|| target("depth", DEPTH_FORMAT, output.samples));
        let inset = inset.zip(output.color).map(|(inset, format)| (inset, target("inset", format, 1)));
        Self { picture: picture.clone(), samples, depth, inset }
    }

    /// The picture if shaders can read it, or else a texture to stand in for it until the last pass.
    pub fn readable(&self, targets: &mut Targets, format: TextureFormat) -> TextureView {
        match self.picture.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            true => self.picture.clone(),
            false => targets.get(Target::new("picture so far", size_of_texture(self.picture.texture()), format)),
        }
    }

    /// A pass whose colours end up in `into`, once `settle` has followed it. With no `clear`, it goes on from the last.
    pub fn attachments<'a>(&'a self, into: &'a TextureView, clear: Option<wgpu::Color>) -> Attachments<'a> {
        let resolved = self.inset.as_ref().map_or(into, |(_, resolved)| resolved);
        Attachments {
            color: self.samples.as_ref().or(Some(into)),
            clear,
            resolve: self.samples.as_ref().map(|_| resolved),
            depth: self.depth.as_ref(),
            keeps_depth: clear.is_none(),
            is_continued: false,
            part: self.inset.as_ref().map(|(part, _)| *part),
        }
    }

    /// Puts what a pass has drawn of an inset in its place.
    pub fn settle(&self, encoder: &mut CommandEncoder, into: &TextureView) {
        if let Some((part, resolved)) = &self.inset {
            copy(encoder, resolved, into, part.origin);
        }
    }
}

pub fn copy(encoder: &mut CommandEncoder, from: &TextureView, into: &TextureView, corner: UVec2) {
    let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
    let place = wgpu::TexelCopyTextureInfo { origin, ..into.texture().as_image_copy() };
    encoder.copy_texture_to_texture(from.texture().as_image_copy(), place, extent(size_of_texture(from.texture()), 1));
}
