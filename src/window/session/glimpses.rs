//! What the inspector has read of the buffers' cells.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec4};

use crate::player::Snapshot;
use crate::render::{BufferContents, Gpu};

/// The most cells along a side of a buffer's picture.
const LONGEST_SIDE: u32 = 256;
/// Reading waits for the device, so while the scene plays it rests this long between readings.
const REST: Duration = Duration::from_millis(100);

/// Every so many cells of one buffer.
pub struct Glimpse {
    pub name: String,
    /// That of the whole buffer.
    pub size: UVec2,
    pub rows: Vec<Vec<Vec4>>,
    /// Of the finite numbers among them.
    pub least: Vec4,
    pub most: Vec4,
}

#[derive(Default)]
pub struct Glimpses {
    /// Whether the inspector shows them. Nothing is read otherwise.
    pub are_wanted: bool,
    /// The buffer and the cell under the pointer.
    pub pointed: Option<(String, UVec2)>,
    pub all: Vec<Arc<Glimpse>>,
    pub value: Option<Vec4>,
    /// How many pictures had been drawn when they were read, and what was pointed at.
    read: Option<(u64, Option<(String, UVec2)>)>,
    read_at: Option<Instant>,
}

impl Glimpses {
    /// Reads what is out of date, and says whether anything was. A device that fails is left to the next frame.
    pub fn refresh(&mut self, (gpu, contents): (&Gpu, &BufferContents), snapshot: &Snapshot, pictures: u64) -> bool {
        let is_resting = !snapshot.paused && self.read_at.is_some_and(|at| at.elapsed() < REST);
        let pictures = self.read.as_ref().filter(|_| is_resting).map_or(pictures, |(drawn, _)| *drawn);
        let wanted = self.are_wanted.then(|| (pictures, self.pointed.clone()));
        let earlier = std::mem::replace(&mut self.read, wanted);
        if self.read.is_none() || self.read == earlier {
            return false;
        }
        if earlier.is_none_or(|(drawn, _)| drawn != pictures) {
            let names = snapshot.frame.settings.buffers.keys();
            self.all = names.filter_map(|name| Glimpse::read(gpu, contents, name)).map(Arc::new).collect();
            self.read_at = Some(Instant::now());
        }
        self.value = self.pointed.as_ref().and_then(|(name, cell)| {
            contents.read_rows(gpu, name, cell.y, u32::MAX).ok()?.first()?.get(cell.x as usize).copied()
        });
        true
    }
}

impl Glimpse {
    fn read(gpu: &Gpu, contents: &BufferContents, name: &str) -> Option<Self> {
        let size = contents.size(name)?;
        let stride = size.map(|side| side.div_ceil(LONGEST_SIDE));
        let thinned = |row: Vec<Vec4>| Vec::from_iter(row.into_iter().step_by(stride.x as usize));
        let rows = Vec::from_iter(contents.read_rows(gpu, name, 0, stride.y).ok()?.into_iter().map(thinned));
        let extreme = |start: Vec4, pick: fn(Vec4, Vec4) -> Vec4| {
            rows.iter()
                .flatten()
                .fold(start, |so_far, &cell| pick(so_far, Vec4::select(cell.is_finite_mask(), cell, start)))
        };
        let (least, most) = (extreme(Vec4::INFINITY, Vec4::min), extreme(Vec4::NEG_INFINITY, Vec4::max));
        Some(Self { name: name.to_owned(), size, rows, least, most })
    }
}
