//! The passes of a frame, in drawing order.

use super::region::{Region, size_of_texture};
use super::{Gpu, Overlays, Quality, Stats};
use crate::diagnostic::Diagnostic;
use crate::format::ColorSpace;
use crate::world::{Frame, View};

pub struct Renderer {
    gpu: Gpu,
    quality: Quality,
    failure: Option<Diagnostic>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        Self { gpu: gpu.clone(), quality, failure: None }
    }

    /// From now on, a saved shader is built on another thread while its last version goes on being
    /// drawn. `wake` is called, on that thread, when another frame should be drawn to show it.
    pub fn build_in_background(&mut self, _wake: impl Fn() + Send + Sync + 'static) {}

    /// Submits the frame. `target` is an 8-bit colour texture that lists its sRGB and plain view formats.
    pub fn draw(&mut self, frame: &Frame, view: &View, target: &wgpu::Texture, overlays: &Overlays) {
        self.draw_region(frame, view, target, overlays, Region::whole(size_of_texture(target)));
    }

    pub(super) fn draw_region(&mut self, frame: &Frame, _: &View, target: &wgpu::Texture, _: &Overlays, _: Region) {
        let space = frame.settings.color_space;
        let format = match space {
            ColorSpace::Linear => target.format().add_srgb_suffix(),
            ColorSpace::Display => target.format().remove_srgb_suffix(),
        };
        let view = target.create_view(&wgpu::TextureViewDescriptor { format: Some(format), ..Default::default() });
        let [r, g, b, _] = frame.settings.background.in_space(space).as_dvec4().to_array();
        let color = match self.quality.transparent_background {
            true => wgpu::Color::TRANSPARENT,
            false => wgpu::Color { r, g, b, a: 1.0 },
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.gpu.queue.submit([encoder.finish()]);
        self.failure = self.gpu.take_error();
    }

    /// What went wrong in the last frame.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.failure.iter().cloned().collect()
    }

    /// Why the last frame could not be drawn at all.
    pub(super) fn failure(&self) -> Option<&Diagnostic> {
        self.failure.as_ref()
    }

    /// Whether the last frame used an older shader in place of one that is still being built.
    pub fn is_building(&self) -> bool {
        false
    }

    pub fn stats(&self) -> Stats {
        Stats::default()
    }
}
