//! Pictures with no window: drawn to a texture, in tiles if need be, and read back.

use std::sync::mpsc;
use std::time::SystemTime;

use glam::{UVec2, Vec4};
use image::RgbaImage;
use wgpu::TextureFormat;

use super::passes::order::Stage;
use super::region::{Region, corner, extent, size_of_texture};
use super::store::targets::{LIGHT_FORMAT, Target};
use super::tiling::{Effects, Tiling, TilingLimits};
use super::{BufferContents, Failure, Gpu, Losses, Moments, Overlays, Picture, Quality, Renderer, Simulation, Workers};
use crate::diagnostic::Diagnostic;
use crate::format::ColorSpace;
use crate::world::Frame;

/// The most pixels in one picture, which then takes 4 GiB.
pub const MAX_PICTURE_PIXELS: u64 = 1 << 30;
/// Larger textures take gigabytes once they are multisampled.
const MAX_TEXTURE_SIDE: u32 = 8192;

pub struct Offscreen {
    gpu: Gpu,
    quality: Quality,
    pub simulation: Simulation,
    /// Cells from another simulation on the same device, to draw with in place of its own.
    pub lent_buffers: Option<BufferContents>,
    renderer: Renderer,
    workers: Option<Workers>,
    /// Drawn with every picture.
    pub overlays: Overlays,
    /// Whether pictures are drawn in half floats, with no dithering and nothing cut off at white.
    pub is_deep: bool,
    /// Pictures will be scaled down by this factor, so bars are a multiple of it wide.
    pub supersampling: u32,
    /// Pictures wider or higher than this are drawn in tiles.
    pub max_texture_side: u32,
    allowance: TilingLimits,
    warning: Option<Diagnostic>,
    losses: Losses,
    /// Why the last picture was given up, if that has left the device lost.
    stopped_by: Option<Diagnostic>,
    target: Option<wgpu::Texture>,
    spare_buffers: Vec<wgpu::Buffer>,
}

/// A picture that the device may still be drawing.
pub struct PendingPicture {
    /// Filled in so far.
    picture: Picture,
    last_tile: Readback,
    /// Kept so that the picture can be drawn again if the device is lost.
    moments: Moments,
    /// With any bars.
    output: UVec2,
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
            simulation: Simulation::new(gpu),
            lent_buffers: None,
            renderer: Renderer::new(gpu, quality),
            workers: None,
            overlays: Overlays::default(),
            is_deep: false,
            supersampling: 1,
            max_texture_side: gpu.device.limits().max_texture_dimension_2d.min(MAX_TEXTURE_SIDE),
            allowance: TilingLimits::default(),
            warning: None,
            losses: Losses::default(),
            stopped_by: None,
            target: None,
            spare_buffers: Vec::new(),
        }
    }

    /// Has `workers` build a picture's pipelines side by side. The picture is the same.
    pub fn building_with(mut self, workers: Workers) -> Self {
        self.renderer.build_with(workers.clone());
        Self { workers: Some(workers), ..self }
    }

    /// What was wrong with the last picture.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let drawing = self.renderer.problems().into_iter().chain(self.warning.clone());
        self.simulation.problems().into_iter().chain(drawing).collect()
    }

    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// Lets callers read the renderer's problems and statistics.
    #[cfg(feature = "internals")]
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The frame through its own view, with straight alpha. A lost device is replaced, unless the last was lost too. If
    /// video memory runs out, the picture is drawn in smaller tiles.
    pub fn picture(&mut self, frame: &Frame, size: UVec2) -> Result<RgbaImage, Diagnostic> {
        self.begin(frame.clone().into(), size).and_then(|pending| self.finish(pending)).map(Picture::into_image)
    }

    /// The rows of a buffer's cells in a frame.
    pub fn buffer(&mut self, frame: &Frame, name: &str) -> Result<Vec<Vec<Vec4>>, Diagnostic> {
        let buffers = &frame.settings.buffers;
        if !buffers.contains_key(name) {
            return Err(Diagnostic::error(format!("there is no buffer named `{name}`")).suggest(name, buffers.keys()));
        }
        self.stopped_by.clone().map_or(Ok(()), Err)?;
        loop {
            match self.simulation.finish(frame).and_then(|buffers| buffers.read_rows(&self.gpu, name, 0, 1)) {
                Ok(rows) => return self.simulation.problems().into_iter().next().map_or(Ok(rows), Err),
                Err(failure) => self.recover(failure, frame, UVec2::ONE)?,
            }
        }
    }

    /// Starts drawing. Several pictures can be pending at once. An output of another shape than the scene's gets bars.
    pub fn begin(&mut self, moments: Moments, output: UVec2) -> Result<PendingPicture, Diagnostic> {
        let frame = &moments.first;
        check_size(output)?;
        let size = frame.settings.picture_within(output / self.supersampling) * self.supersampling;
        self.losses.follow(&frame.library);
        if let Some(problem) = &self.stopped_by {
            if !self.losses.rest_needed(SystemTime::now()).is_zero() {
                return Err(problem.clone().hint("it has been lost so often that it is left alone for a minute"));
            }
            self.replace_device()?;
        }
        loop {
            let (gpu, tiling) = (self.gpu.clone(), self.tiling(frame, size));
            let drawn = gpu.attempt(|| {
                let is_sound = !tiling.needs_trial || self.passes_trial(&moments, size, tiling)?;
                is_sound.then(|| self.draw(&moments, size, tiling, self.is_deep)).transpose()
            });
            match drawn.flatten() {
                Ok(pending) => {
                    self.warning = self.allowance.warning(tiling);
                    return pending
                        .map(|pending| PendingPicture { output, ..pending })
                        .ok_or_else(|| self.allowance.blame_pass(frame));
                }
                Err(failure) => self.recover(failure, frame, size)?,
            }
        }
    }

    pub fn finish(&mut self, pending: PendingPicture) -> Result<Picture, Diagnostic> {
        let PendingPicture { mut picture, last_tile, moments, output } = pending;
        let (size, is_of_this_device) = (last_tile.tile.picture, last_tile.gpu.is_same(&self.gpu));
        if let Err(failure) = self.collect(last_tile, &mut picture) {
            drop(picture);
            self.stopped_by.clone().map_or(Ok(()), Err)?;
            if is_of_this_device {
                self.recover(failure, &moments.first, size)?;
            }
            return self.begin(moments, output).and_then(|pending| self.finish(pending));
        }
        if self.quality.transparent_background {
            picture.straighten_alpha();
        }
        let corner = (output - size) / self.supersampling / 2 * self.supersampling;
        Ok(picture.within_bars(output, corner, self.quality.transparent_background))
    }

    /// Gets ready to draw the frame again, or says why that is no use.
    fn recover(&mut self, failure: Failure, frame: &Frame, size: UVec2) -> Result<(), Diagnostic> {
        let gpu = self.gpu.clone();
        (self.target, self.spare_buffers) = (None, Vec::new());
        self.renderer.start_afresh();
        let had_checkpoints = self.simulation.start_afresh(failure == Failure::OutOfMemory);
        // Memory is freed only once the uploads to it have been submitted and done.
        let cleared = gpu.attempt(|| (gpu.queue.submit([]), gpu.wait()));
        let verdict = match cleared.err().filter(|later| *later == Failure::Lost).unwrap_or(failure) {
            Failure::Lost => self.losses.count(SystemTime::now()),
            Failure::OutOfMemory if had_checkpoints => Ok(()),
            Failure::OutOfMemory => {
                let tiling = self.tiling(frame, size);
                self.allowance.lower(tiling, size)
            }
            refused => Err(refused.into()),
        };
        if !gpu.is_lost() {
            return verdict;
        }
        verdict.and_then(|()| self.replace_device()).inspect_err(|problem| self.stopped_by = Some(problem.clone()))
    }

    fn replace_device(&mut self) -> Result<(), Diagnostic> {
        let (gpu, name) = (Gpu::headless()?, self.gpu.adapter.get_info().name);
        // A different adapter would draw the rest of a video slightly differently.
        if gpu.adapter.get_info().name != name {
            return Err(Diagnostic::from(Failure::Lost).hint(format!("{name} has not come back, so start again")));
        }
        self.simulation.move_to(&gpu);
        (self.renderer, self.lent_buffers) = (Renderer::new(&gpu, self.quality), None);
        self.workers.iter().for_each(|workers| self.renderer.build_with(workers.clone()));
        (self.gpu, self.stopped_by) = (gpu, None);
        Ok(())
    }

    fn tiling(&self, frame: &Frame, size: UVec2) -> Tiling {
        self.allowance.tiling(frame, size, self.overlays.mode, self.max_texture_side)
    }

    /// Tests a tiling by drawing a smaller picture both whole and tiled. They match if no pass reads past the margins.
    fn passes_trial(&mut self, moments: &Moments, size: UVec2, tiling: Tiling) -> Result<bool, Failure> {
        let smaller = tiling.smaller(size);
        let mut picture = |tiling| {
            let PendingPicture { mut picture, last_tile, .. } = self.draw(moments, smaller, tiling, false)?;
            self.collect(last_tile, &mut picture).map(|()| picture)
        };
        let (whole, tiled) = (picture(Tiling::whole(smaller))?, picture(tiling.in_smaller(size))?);
        // An edge that passes through a sample can fall on its other side in a tile.
        let apart = whole.bytes.iter().zip(&tiled.bytes).filter(|(one, other)| one.abs_diff(**other) > 2).count();
        Ok(apart <= whole.bytes.len() / 5000)
    }

    fn draw(
        &mut self,
        moments: &Moments,
        size: UVec2,
        tiling: Tiling,
        is_deep: bool,
    ) -> Result<PendingPicture, Failure> {
        let Tiling { side, margin, effects, .. } = tiling;
        if !moments.later.is_empty() && size.max_element() > side {
            // Each tile goes through the same moments.
            self.simulation.bookmark(&moments.first)?;
        }
        let color_space = moments.first.settings.color_space;
        let format = match color_space {
            _ if is_deep => LIGHT_FORMAT,
            ColorSpace::Linear => TextureFormat::Rgba8UnormSrgb,
            ColorSpace::Display => TextureFormat::Rgba8Unorm,
        };
        let whole = match effects {
            Effects::InEachTile => None,
            Effects::GlowFromSmaller => {
                self.draw_region(moments, Region::whole(tiling.smaller(size)), format, Stage::All)?;
                None
            }
            Effects::OnJoinedLight => {
                let light = self.join_light(moments, size, side, margin)?;
                Some(self.draw_region(moments, Region::whole(size), format, Stage::Effects(&light))?)
            }
        };
        let (mut picture, mut last_tile) = (Picture::new(size, is_deep, color_space), None);
        for tile in Region::tiles(size, side) {
            let drawn = tile.grown(margin);
            let readback = match &whole {
                Some(whole) => self.read(whole, tile.origin, tile)?,
                None => {
                    let target = self.draw_region(moments, drawn, format, Stage::All)?;
                    self.read(&target, tile.origin - drawn.origin, tile)?
                }
            };
            if let Some(earlier) = last_tile.replace(readback) {
                self.collect(earlier, &mut picture)?;
            }
        }
        let last_tile = last_tile.expect("a picture with pixels has a tile");
        Ok(PendingPicture { picture, last_tile, moments: moments.clone(), output: size })
    }

    /// Draws the scene's light a tile at a time, into one texture.
    fn join_light(
        &mut self,
        moments: &Moments,
        size: UVec2,
        side: u32,
        margin: u32,
    ) -> Result<wgpu::TextureView, Failure> {
        let joined = Target::new("joined light", size, LIGHT_FORMAT).create(&self.gpu, wgpu::TextureUsages::COPY_DST);
        for tile in Region::tiles(size, side) {
            let drawn = tile.grown(margin);
            let light = self.draw_region(moments, drawn, LIGHT_FORMAT, Stage::Light)?;
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            let (from, to) = (corner(&light, tile.origin - drawn.origin), corner(joined.texture(), tile.origin));
            encoder.copy_texture_to_texture(from, to, extent(tile.size, 1));
            self.gpu.queue.submit([encoder.finish()]);
            // Otherwise the textures of tiles of each size would all be held at once.
            self.gpu.wait();
        }
        Ok(joined)
    }

    fn draw_region(
        &mut self,
        moments: &Moments,
        region: Region,
        format: TextureFormat,
        stage: Stage,
    ) -> Result<wgpu::Texture, Failure> {
        self.target.take_if(|target| size_of_texture(target) != region.size || target.format() != format);
        let create = || Target::new("picture", region.size, format).create(&self.gpu, wgpu::TextureUsages::COPY_SRC);
        let target = self.target.get_or_insert_with(|| create().texture().clone()).clone();
        let buffers_of = |frame: &Frame| self.lent_buffers.clone().map_or_else(|| self.simulation.finish(frame), Ok);
        self.renderer.draw_region(moments, buffers_of, &target, &self.overlays, region, stage).map(|()| target)
    }

    /// Starts reading a tile that lies at `origin` in a texture.
    fn read(&mut self, texture: &wgpu::Texture, origin: UVec2, tile: Region) -> Result<Readback, Failure> {
        let row_bytes = padded_row_bytes(tile, texture.format().block_copy_size(None).unwrap_or(4));
        let buffer = self.spare_buffer(u64::from(row_bytes) * u64::from(tile.size.y));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(corner(texture, origin), into, extent(tile.size, 1));
        let submission = self.gpu.attempt(|| self.gpu.queue.submit([encoder.finish()]))?;
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result.is_ok()).unwrap_or_default());
        Ok(Readback { gpu: self.gpu.clone(), tile, buffer, submission, mapped })
    }

    fn spare_buffer(&mut self, size: u64) -> wgpu::Buffer {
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

    fn collect(&mut self, readback: Readback, picture: &mut Picture) -> Result<(), Failure> {
        let Readback { gpu, tile, buffer, submission, mapped } = readback;
        gpu.attempt(|| gpu.wait_for(Some(submission)))?;
        let bytes = mapped.recv().ok().filter(|&is_mapped| is_mapped).and_then(|_| buffer.get_mapped_range(..).ok());
        let bytes = bytes.ok_or(Failure::Lost)?;
        let pixel = picture.pixel_bytes();
        let (left, width) = (tile.origin.x as usize * pixel, tile.size.x as usize * pixel);
        let rows = picture.bytes.chunks_exact_mut(tile.picture.x as usize * pixel).skip(tile.origin.y as usize);
        for (row, padded) in rows.zip(bytes.chunks_exact(padded_row_bytes(tile, pixel as u32) as usize)) {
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

fn padded_row_bytes(tile: Region, pixel_bytes: u32) -> u32 {
    (tile.size.x * pixel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
