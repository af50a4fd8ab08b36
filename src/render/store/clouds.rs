//! Clouds of points on the device. Each is a texture, from which the vertex shader fetches its sprites.

use std::sync::{Arc, Weak};

use glam::UVec2;
use wgpu::{TextureFormat, TextureView};

use super::cache::Cache;
use crate::geometry::{Cloud, Point};
use crate::render::Gpu;
use crate::render::region::extent;

/// How many points are sent at once. The driver holds a second copy of them until they have arrived.
const SENT_AT_ONCE: usize = 1 << 20;

#[derive(Default)]
pub struct Clouds {
    /// By the cloud's address, which the weak reference keeps from being used again.
    cache: Cache<usize, (TextureView, Weak<Cloud>)>,
}

impl Clouds {
    /// The texture, and how many points it holds.
    pub fn get(&mut self, gpu: &Gpu, cloud: &Arc<Cloud>) -> (TextureView, u32) {
        let side = gpu.device.limits().max_texture_dimension_2d as usize;
        let points = &cloud.points[..cloud.points.len().min(side.saturating_mul(side))];
        let (view, _) =
            self.cache.get_or_make(Arc::as_ptr(cloud).addr(), |_| (send(gpu, points), Arc::downgrade(cloud)));
        (view.clone(), points.len() as u32)
    }

    pub fn sweep(&mut self, max_idle_frames: u32) {
        self.cache.sweep(|_, (_, cloud), idle| idle < max_idle_frames && cloud.strong_count() > 0);
    }
}

fn send(gpu: &Gpu, points: &[Point]) -> TextureView {
    let side = gpu.device.limits().max_texture_dimension_2d as usize;
    let width = points.len().isqrt().next_power_of_two().min(side);
    let size = UVec2::new(width as u32, points.len().div_ceil(width) as u32);
    let descriptor = wgpu::TextureDescriptor {
        label: Some("points"),
        size: extent(size, 1),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba32Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    };
    let texture = gpu.device.create_texture(&descriptor);
    let (whole_rows, last_row) = points.split_at(points.len() / width * width);
    let mut y = 0;
    for part in whole_rows.chunks(SENT_AT_ONCE / width * width).chain([last_row]).filter(|part| !part.is_empty()) {
        let size = UVec2::new(part.len().min(width) as u32, part.len().div_ceil(width) as u32);
        let place = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() };
        let bytes_per_row = Some(size.x * size_of::<Point>() as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        gpu.queue.write_texture(place, bytemuck::cast_slice(part), layout, extent(size, 1));
        y += size.y;
        if points.len() > SENT_AT_ONCE {
            gpu.wait_for(Some(gpu.queue.submit([])));
        }
    }
    texture.create_view(&Default::default())
}
