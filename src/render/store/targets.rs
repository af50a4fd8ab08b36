//! Textures that passes draw into, kept for as long as each frame asks for them.

use glam::UVec2;
use wgpu::{TextureFormat, TextureView, TextureViewDimension};

use super::cache::Cache;
use crate::render::Gpu;
use crate::render::region::{Region, extent};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// For light that can be brighter than white.
pub const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub label: &'static str,
    /// Tells apart textures that are otherwise alike.
    pub number: usize,
    pub size: UVec2,
    pub format: TextureFormat,
    pub samples: u32,
    pub dimension: TextureViewDimension,
    pub layers: u32,
    pub levels: u32,
}

impl Target {
    pub fn new(label: &'static str, size: UVec2, format: TextureFormat) -> Self {
        Self { label, number: 0, size, format, samples: 1, dimension: TextureViewDimension::D2, layers: 1, levels: 1 }
    }

    pub fn cube(label: &'static str, side: u32, levels: u32) -> Self {
        let flat = Self::new(label, UVec2::splat(side), LIGHT_FORMAT);
        Self { dimension: TextureViewDimension::Cube, layers: 6, levels, ..flat }
    }

    pub fn shadow_maps(label: &'static str, side: u32, layers: u32) -> Self {
        // OpenGL takes a texture of one layer for a flat one, and of a multiple of six for cubes.
        let layers = layers + u32::from(layers == 1 || layers.is_multiple_of(6));
        Self { dimension: TextureViewDimension::D2Array, layers, ..Self::new(label, UVec2::splat(side), DEPTH_FORMAT) }
    }

    pub fn create(&self, gpu: &Gpu, more_usage: wgpu::TextureUsages) -> TextureView {
        let readable = if self.samples == 1 { wgpu::TextureUsages::TEXTURE_BINDING } else { more_usage };
        let copies = wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
        let is_copied = gpu.spares_pixels() && self.samples == 1 && self.format != DEPTH_FORMAT;
        let more_usage = if is_copied { more_usage | copies } else { more_usage };
        let plain = (self.format.is_srgb() && gpu.spares_pixels()).then(|| self.format.remove_srgb_suffix());
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(self.label),
            size: extent(self.size, self.layers),
            mip_level_count: self.levels,
            sample_count: self.samples,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | readable | more_usage,
            view_formats: plain.as_slice(),
        });
        texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(self.dimension), ..Default::default() })
    }
}

pub struct Targets {
    gpu: Gpu,
    pub cache: Cache<Target, TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), cache: Cache::default() }
    }

    pub fn get(&mut self, target: Target) -> TextureView {
        self.cache.get_or_make(target, |target| target.create(&self.gpu, wgpu::TextureUsages::empty())).clone()
    }

    /// `view`, or else a pixel of zeros to fill its binding.
    pub fn or_blank(&mut self, view: Option<&TextureView>, dimension: TextureViewDimension) -> TextureView {
        view.cloned().unwrap_or_else(|| {
            self.get(match dimension {
                TextureViewDimension::Cube => Target::cube("blank", 1, 1),
                TextureViewDimension::D2Array => Target::shadow_maps("blank", 1, 1),
                _ => Target::new("blank", UVec2::ONE, TextureFormat::Rgba8Unorm),
            })
        })
    }
}

/// A texture's bytes as they are, without sRGB's curve.
pub fn plain(view: &TextureView) -> TextureView {
    let format = Some(view.texture().format().remove_srgb_suffix());
    view.texture().create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() })
}

/// One layer of one mipmap level.
pub fn slice(whole: &TextureView, layer: u32, level: u32) -> TextureView {
    whole.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

/// What one render pass draws into.
#[derive(Default)]
pub struct Attachments<'a> {
    pub color: Option<&'a TextureView>,
    /// If `None`, the colour texture keeps its contents and is drawn over.
    pub clear: Option<wgpu::Color>,
    pub resolve: Option<&'a TextureView>,
    /// Stored only if there is no colour, or the pass is continued.
    pub depth: Option<&'a TextureView>,
    /// Whether the depth is drawn over, and not cleared.
    pub keeps_depth: bool,
    /// Whether a later pass goes on with the same samples and depth.
    pub is_continued: bool,
    /// Set if they hold only this part of what is drawn.
    pub part: Option<Region>,
}

impl<'a> Attachments<'a> {
    pub fn color(color: &'a TextureView) -> Self {
        Self { color: Some(color), clear: Some(wgpu::Color::TRANSPARENT), ..Self::default() }
    }

    pub fn depth(depth: &'a TextureView) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    pub fn begin<'e>(self, encoder: &'e mut wgpu::CommandEncoder, label: &str) -> wgpu::RenderPass<'e> {
        let store = |is_kept| if is_kept { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
        let load = self.clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        let color = [self.color.map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: self.resolve,
            ops: wgpu::Operations { load, store: store(self.resolve.is_none() || self.is_continued) },
        })];
        let depth = self.depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: if self.keeps_depth { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(0.0) },
                store: store(self.color.is_none() || self.is_continued),
            }),
            stencil_ops: None,
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: if self.color.is_some() { &color } else { &[] },
            depth_stencil_attachment: depth,
            ..Default::default()
        });
        if let Some(part) = self.part {
            let (corner, size) = (part.origin.as_vec2(), part.picture.as_vec2());
            pass.set_viewport(-corner.x, -corner.y, size.x, size.y, 0.0, 1.0);
        }
        pass
    }
}
