//! Instances that are drawn in an order of their own, one by one.

use glam::Vec4;

use super::inventory::Run;
use super::painter::{Draw, Instances, Kind};
use crate::render::store::resources::Resources;
use crate::world::Frame;

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub run: &'a Run,
    pub index: usize,
    pub kind: Kind,
}

impl Entry<'_> {
    pub fn is_faded(&self) -> bool {
        self.run.is_faded(self.index)
    }

    /// Orders those that are equally far by what they are, never by their place in the file.
    pub fn content(&self, frame: &Frame) -> impl Ord + use<> {
        let matrix = frame.world_from_mesh(self.run.slots()[self.index]);
        (self.run.color(self.index).to_array().map(f32::to_bits), matrix.map(|row| row.map(f32::to_bits)))
    }
}

pub fn send(instances: &mut Instances, resources: &mut Resources, frame: &Frame, entries: &[Entry]) {
    instances.draws.clear();
    let mut first = 0;
    let draw_of = |entry: &Entry| (entry.run.batch, entry.kind, entry.is_faded());
    for alike in entries.chunk_by(|one, next| draw_of(one) == draw_of(next)) {
        // The fades follow all the matrices and colours.
        let fades = (4 * entries.len() + first as usize) * size_of::<Vec4>();
        let range = first..first + alike.len() as u32;
        let has_colors = alike.iter().any(|entry| !entry.run.colors.is_empty());
        first = range.end;
        instances.draws.push(
            Draw::new(alike[0].run.batch, alike[0].kind, 0, range, has_colors.then_some(entries.len() as u32))
                .with_fades(alike[0].is_faded().then_some(fades as u64)),
        );
    }
    let matrices = entries.iter().flat_map(|entry| entry.run.rows(frame, entry.index).map(Vec4::from));
    let mut rows: Vec<Vec4> = matrices.chain(entries.iter().map(|entry| entry.run.color(entry.index))).collect();
    if entries.iter().any(Entry::is_faded) {
        rows.extend(entries.iter().map(|entry| entry.run.fade_row(entry.index)));
    }
    let bytes: &[u8] = bytemuck::cast_slice(&rows);
    instances.reserve(&resources.gpu, bytes.len() as u64);
    if let Some(buffer) = instances.buffer.as_ref().filter(|_| !bytes.is_empty()) {
        resources.gpu.queue.write_buffer(buffer, 0, bytes);
        resources.stats.uploaded_bytes += bytes.len();
    }
}
