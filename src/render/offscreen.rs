//! Pictures with no window: drawn to a texture, in tiles if need be, and read back.

use std::sync::mpsc;

use glam::{UVec2, Vec4};
use image::RgbaImage;

use super::region::{Region, extent, size_of_texture};
use super::{Gpu, Overlays, Quality, Renderer};
use crate::diagnostic::Diagnostic;
use crate::format::{Color, ColorSpace};
use crate::world::Frame;

/// The most pixels in one picture, which then takes 4 GiB.
pub const MAX_PICTURE_PIXELS: u64 = 1 << 30;
/// Larger textures take gigabytes once they are multisampled.
const MAX_TEXTURE_SIDE: u32 = 8192;

pub struct Offscreen {
    gpu: Gpu,
    quality: Quality,
    renderer: Renderer,
    /// Drawn with every picture.
    pub overlays: Overlays,
    /// Pictures wider or higher than this are drawn in tiles.
    pub max_texture_side: u32,
    target: Option<wgpu::Texture>,
    spare_buffers: Vec<wgpu::Buffer>,
}

/// A picture that the device may still be drawing.
pub struct PendingPicture {
    /// Filled in so far.
    picture: RgbaImage,
    last_tile: Readback,
    color_space: ColorSpace,
}

struct Readback {
    gpu: Gpu,
    tile: Region,
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<bool>,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        Self {
            gpu: gpu.clone(),
            quality,
            renderer: Renderer::new(gpu, quality),
            overlays: Overlays::default(),
            max_texture_side: gpu.device.limits().max_texture_dimension_2d.min(MAX_TEXTURE_SIDE),
            target: None,
            spare_buffers: Vec::new(),
        }
    }

    /// For its problems and statistics.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The frame through its own view, with straight alpha. A lost device is replaced.
    pub fn picture(&mut self, frame: &Frame, size: UVec2) -> Result<RgbaImage, Diagnostic> {
        let attempt = |this: &mut Self| this.begin(frame, size).and_then(|pending| this.finish(pending));
        attempt(self).or_else(|problem| {
            // A loss is only told once the device has been waited for.
            self.gpu.wait();
            if self.gpu.is_lost() { attempt(self) } else { Err(problem) }
        })
    }

    /// Starts drawing. Several pictures can be pending at once.
    pub fn begin(&mut self, frame: &Frame, size: UVec2) -> Result<PendingPicture, Diagnostic> {
        check_size(size)?;
        if self.gpu.is_lost() {
            let fresh = Self::new(&Gpu::headless()?, self.quality);
            *self = Self { overlays: self.overlays.clone(), max_texture_side: self.max_texture_side, ..fresh };
        }
        let mut picture = RgbaImage::new(size.x, size.y);
        let (side, margin) = self.tiling(frame, size);
        if size.max_element() > side && frame.settings.bloom.is_some() {
            // The glow reaches across tiles, so it is taken from a smaller drawing of the whole.
            let smaller = (size.as_u64vec2() * u64::from(side) / u64::from(size.max_element())).as_uvec2();
            let target = self.target(smaller.max(UVec2::ONE), frame.settings.color_space);
            self.renderer.draw(frame, &frame.view, &target, &self.overlays);
        }
        let mut last_tile = None;
        for tile in Region::tiles(size, side) {
            let readback = self.draw_tile(frame, tile, margin)?;
            if let Some(earlier) = last_tile.replace(readback) {
                self.collect(earlier, &mut picture)?;
            }
        }
        let last_tile = last_tile.expect("a picture with pixels has a tile");
        Ok(PendingPicture { picture, last_tile, color_space: frame.settings.color_space })
    }

    /// Waits for a picture.
    pub fn finish(&mut self, pending: PendingPicture) -> Result<RgbaImage, Diagnostic> {
        let PendingPicture { mut picture, last_tile, color_space } = pending;
        self.collect(last_tile, &mut picture)?;
        if self.quality.transparent_background {
            straighten_alpha(&mut picture, color_space);
        }
        Ok(picture)
    }

    /// The side of a tile, and the margin drawn around it for effects that read nearby pixels.
    fn tiling(&self, frame: &Frame, size: UVec2) -> (u32, u32) {
        if size.max_element() <= self.max_texture_side {
            return (self.max_texture_side, 0);
        }
        let reads_nearby = frame.settings.ambient_occlusion.is_some() || !frame.settings.passes.is_empty();
        (self.max_texture_side / 2, if reads_nearby { self.max_texture_side / 4 } else { 0 })
    }

    fn draw_tile(&mut self, frame: &Frame, tile: Region, margin: u32) -> Result<Readback, Diagnostic> {
        let drawn = tile.grown(margin);
        let target = self.target(drawn.size, frame.settings.color_space);
        self.renderer.draw_region(frame, &frame.view, &target, &self.overlays, drawn);

        let buffer = self.buffer(u64::from(padded_row_bytes(tile)) * u64::from(tile.size.y));
        let inset = tile.origin - drawn.origin;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: inset.x, y: inset.y, z: 0 },
                ..target.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(padded_row_bytes(tile)),
                    ..Default::default()
                },
            },
            extent(tile.size, 1),
        );
        let submission = self.gpu.queue.submit([encoder.finish()]);
        if let Some(problem) = self.renderer.failure().cloned().or_else(|| self.gpu.take_error()) {
            // The submission failed, so it must not be waited for by its index.
            self.gpu.wait();
            return Err(problem);
        }
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result.is_ok()).unwrap_or_default());
        Ok(Readback { gpu: self.gpu.clone(), tile, buffer, submission, mapped })
    }

    fn target(&mut self, size: UVec2, color_space: ColorSpace) -> wgpu::Texture {
        let format = match color_space {
            ColorSpace::Linear => wgpu::TextureFormat::Rgba8UnormSrgb,
            ColorSpace::Display => wgpu::TextureFormat::Rgba8Unorm,
        };
        self.target.take_if(|target| size_of_texture(target) != size || target.format() != format);
        let descriptor = wgpu::TextureDescriptor {
            label: Some("picture"),
            size: extent(size, 1),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        self.target.get_or_insert_with(|| self.gpu.device.create_texture(&descriptor)).clone()
    }

    fn buffer(&mut self, size: u64) -> wgpu::Buffer {
        self.spare_buffers.retain(|buffer| buffer.size() == size);
        self.spare_buffers.pop().unwrap_or_else(|| {
            self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        })
    }

    fn collect(&mut self, readback: Readback, picture: &mut RgbaImage) -> Result<(), Diagnostic> {
        let Readback { gpu, tile, buffer, submission, mapped } = readback;
        let lost = || Diagnostic::error("the graphics device was lost while drawing").hint("a shader may be too slow");
        gpu.wait_for(Some(submission));
        if gpu.is_lost() || mapped.recv() != Ok(true) {
            return Err(lost());
        }
        let bytes = buffer.get_mapped_range(..).map_err(|_| lost())?;
        let (left, width) = (tile.origin.x as usize * 4, tile.size.x as usize * 4);
        let rows = picture.chunks_exact_mut(tile.picture.x as usize * 4).skip(tile.origin.y as usize);
        for (row, padded) in rows.zip(bytes.chunks_exact(padded_row_bytes(tile) as usize)) {
            row[left..left + width].copy_from_slice(&padded[..width]);
        }
        drop(bytes);
        buffer.unmap();
        self.spare_buffers.push(buffer);
        Ok(())
    }
}

fn check_size(size: UVec2) -> Result<(), Diagnostic> {
    if (1..=MAX_PICTURE_PIXELS).contains(&size.as_u64vec2().element_product()) {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("cannot draw a picture of {}x{} pixels", size.x, size.y));
    Err(problem.hint(format!("a picture has from 1 to {MAX_PICTURE_PIXELS} pixels")))
}

fn padded_row_bytes(tile: Region) -> u32 {
    (tile.size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// Blending leaves colours multiplied by alpha, in the space that it worked in. Files hold them plain.
fn straighten_alpha(picture: &mut RgbaImage, color_space: ColorSpace) {
    for pixel in picture.pixels_mut().filter(|pixel| !matches!(pixel[3], 0 | 255)) {
        let blended = Color(pixel.0.map(|channel| f32::from(channel) / 255.0)).in_space(color_space);
        let straight = (blended.truncate() / blended.w).extend(blended.w).min(Vec4::ONE);
        let stored = match color_space {
            ColorSpace::Linear => Color::from_linear(straight).0,
            ColorSpace::Display => straight.to_array(),
        };
        pixel.0 = stored.map(|channel| (channel * 255.0).round() as u8);
    }
}
