//! The cells of a scene's buffers at one moment, as the simulation hands them to the renderer.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use glam::{UVec2, Vec4, uvec2};
use wgpu::{TextureFormat, TextureView};

use crate::render::region::{corner, extent, size_of_texture};
use crate::render::{Failure, Gpu};

pub const CELL_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

/// A texture of cells. Nothing draws on one while anything else holds it.
pub type Sheet = Arc<TextureView>;

/// By the buffer's name. Cheap to clone.
#[derive(Clone, Default)]
pub struct BufferContents(pub(crate) BTreeMap<Arc<str>, Sheet>);

/// The cells in a row of this width, with the padding that copies need.
pub fn padded_width(width: u32) -> u32 {
    width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / size_of::<Vec4>() as u32)
}

impl BufferContents {
    pub fn size(&self, name: &str) -> Option<UVec2> {
        self.0.get(name).map(|sheet| size_of_texture(sheet.texture()))
    }

    /// Waits for every `stride`th row of a buffer from `first` on. There are none if it has no such buffer or row.
    pub fn read_rows(&self, gpu: &Gpu, name: &str, first: u32, stride: u32) -> Result<Vec<Vec<Vec4>>, Failure> {
        let Some(texture) = self.0.get(name).map(|sheet| sheet.texture()).filter(|it| first < it.height()) else {
            return Ok(Vec::new());
        };
        let rows = (first..texture.height()).step_by(stride as usize);
        let row_bytes = padded_width(texture.width()) as usize * size_of::<Vec4>();
        let copy = || {
            // On a busy machine, llvmpipe can otherwise copy cells that it has yet to draw.
            gpu.wait();
            let buffer = gpu.buffer("cells", wgpu::BufferUsages::MAP_READ, (row_bytes * rows.len()) as u64);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            for (offset, y) in (0..).step_by(row_bytes).zip(rows) {
                let layout = wgpu::TexelCopyBufferLayout { offset, ..Default::default() };
                let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
                encoder.copy_texture_to_buffer(
                    corner(texture, uvec2(0, y)),
                    into,
                    extent(uvec2(texture.width(), 1), 1),
                );
            }
            gpu.queue.submit([encoder.finish()]);
            let (sender, mapped) = mpsc::channel();
            buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap_or_default());
            gpu.wait();
            (buffer, mapped)
        };
        let (buffer, mapped) = gpu.attempt(copy)?;
        // If another thread's poll has taken the callback, it may not have run yet.
        mapped.recv().ok().and_then(Result::ok).ok_or(Failure::Lost)?;
        let bytes = buffer.get_mapped_range(..).map_err(|_| Failure::Lost)?;
        let cells = |row: &[u8]| bytemuck::pod_collect_to_vec(&row[..texture.width() as usize * size_of::<Vec4>()]);
        Ok(bytes.chunks_exact(row_bytes).map(cells).collect())
    }
}
