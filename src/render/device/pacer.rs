//! Keeps a software driver's backlog of triangles short.
//!
//! Mesa holds a few hundred bytes for each triangle, and starts on them only when a pass ends or it has 36 MiB. A
//! timestamp makes it start at once, without waiting for the result as the end of a pass would.

use crate::render::Gpu;

pub const FEATURES: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);
const BACKLOG_TRIANGLES: usize = 20_000;
const TIMESTAMPS_PER_FRAME: u32 = wgpu::QUERY_SET_MAX_QUERIES;

pub struct Pacer {
    /// `None` if pacing is off, or the device cannot write timestamps.
    timestamps: Option<wgpu::QuerySet>,
    used: u32,
    triangles: usize,
}

impl Pacer {
    pub fn new(gpu: &Gpu) -> Self {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("pacer"),
            ty: wgpu::QueryType::Timestamp,
            count: TIMESTAMPS_PER_FRAME,
        };
        let paces = gpu.tuning.paces_triangles && gpu.device.features().contains(FEATURES);
        let timestamps = paces.then(|| gpu.device.create_query_set(&descriptor));
        Self { timestamps, used: 0, triangles: 0 }
    }

    pub fn begin_frame(&mut self) {
        (self.used, self.triangles) = (0, 0);
    }

    pub fn after_drawing(&mut self, pass: &mut wgpu::RenderPass, triangles: usize) {
        self.triangles += triangles;
        if let Some(timestamps) = &self.timestamps
            && self.triangles >= BACKLOG_TRIANGLES
            && self.used < TIMESTAMPS_PER_FRAME
        {
            pass.write_timestamp(timestamps, self.used);
            (self.used, self.triangles) = (self.used + 1, 0);
        }
    }
}
