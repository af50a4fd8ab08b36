//! The textures that hold cells. A step draws on a free one, so keeping a moment takes no copy.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{UVec2, Vec4};

use super::pieces::{PLAIN, Pieces};
use crate::render::region::size_of_texture;
use crate::render::store::buffers::{CELL_FORMAT, Sheet, padded_width};
use crate::render::store::targets::{Attachments, Target};
use crate::render::{Failure, Gpu};
use crate::world::Cells;

#[derive(Default)]
pub struct Sheets {
    all: Vec<Sheet>,
    /// By the buffer's name: the last sheet that was filled for it, and the id of the write that it holds.
    filled: HashMap<Arc<str>, (Sheet, Option<u64>)>,
}

fn is_free(sheet: &Sheet) -> bool {
    Arc::strong_count(sheet) == 1
}

pub fn size_of_sheet(sheet: &Sheet) -> UVec2 {
    size_of_texture(sheet.texture())
}

impl Sheets {
    /// One that nothing else holds, with any contents.
    pub fn free(&mut self, gpu: &Gpu, size: UVec2) -> Sheet {
        self.all.iter().find(|sheet| is_free(sheet) && size_of_sheet(sheet) == size).cloned().unwrap_or_else(|| {
            let copies = wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
            let sheet = Arc::new(Target::new("cells", size, CELL_FORMAT).create(gpu, copies));
            self.all.push(sheet.clone());
            sheet
        })
    }

    /// One that holds what a script has written to a buffer, and zeros after that.
    pub fn filled(
        &mut self,
        (gpu, pieces): (&Gpu, &mut Pieces),
        name: &str,
        size: UVec2,
        cells: Option<&Cells>,
    ) -> Result<Sheet, Failure> {
        let id = cells.map(|cells| cells.id);
        if let Some((sheet, _)) = self.filled.get(name).filter(|(it, held)| (size_of_sheet(it), *held) == (size, id)) {
            return Ok(sheet.clone());
        }
        let sheet = self.free(gpu, size);
        if let Some(cells) = cells {
            let padded = padded_width(size.x) as usize;
            let mut all = vec![Vec4::ZERO; padded * size.y as usize];
            for (row, values) in all.chunks_mut(padded).zip(cells.values.chunks(size.x as usize)) {
                row[..values.len()].copy_from_slice(values);
            }
            // The queue's own writes would come before the passes of this piece, which may still read the sheet.
            let buffer = gpu.filled_buffer("cells", wgpu::BufferUsages::COPY_SRC, bytemuck::cast_slice(&all));
            let bytes_per_row = Some((padded * size_of::<Vec4>()) as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let (from, texture) = (wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, sheet.texture());
            pieces.encoder().copy_buffer_to_texture(from, texture.as_image_copy(), texture.size());
        } else {
            Attachments::color(&sheet).begin(pieces.encoder(), "cells");
        }
        self.filled.insert(name.into(), (sheet.clone(), id));
        pieces.note(PLAIN, size.element_product()).map(|()| sheet)
    }

    /// Keeps what was filled only for the buffers that `is_written`, and no more than `spares` free sheets.
    pub fn tidy(&mut self, is_written: impl Fn(&str) -> bool, mut spares: usize) {
        self.filled.retain(|name, _| is_written(name));
        // The oldest go first, as they may be of a size that is no longer used.
        self.all.reverse();
        self.all.retain(|sheet| !is_free(sheet) || spares.checked_sub(1).inspect(|left| spares = *left).is_some());
        self.all.reverse();
    }
}
