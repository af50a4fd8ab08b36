//! All that buffers have been given, tick by tick. Their cells follow from it, so any device can work them out again.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::Vec4;
use rpds::VectorSync;

use crate::format::{Buffer, Real, Settings, Table, Uniform};
use crate::source::hash;

/// Past this, a tape forgets its older half.
pub const TAPE_BYTES: u64 = 256 << 20;

/// What a script has written to a buffer.
pub struct Cells {
    /// The same only for writes that have the same effect.
    pub id: u64,
    /// Top-level code counts as tick 0.
    pub tick: u64,
    pub values: Vec<Vec4>,
}

impl fmt::Debug for Cells {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} cells from tick {}", self.values.len(), self.tick)
    }
}

/// The last write to each buffer, by its name.
pub type WrittenCells = BTreeMap<String, Arc<Cells>>;

/// What the buffers are given from one tick until the next entry.
#[derive(Clone, Debug)]
pub struct TapeEntry {
    pub tick: u64,
    /// A hash of this entry and all before it. So two runs that agree in it have the same cells.
    pub digest: u64,
    /// The `Library::buffer_files` of the run at the time.
    pub files: u64,
    /// Only the writes that a shader builds on.
    pub written: Arc<WrittenCells>,
    /// With its hash. Entries share it while only the values of uniforms change, which `numbers` holds in order.
    layout: (Arc<Table<Buffer>>, u64),
    numbers: Box<[Vec4]>,
    /// The memory that this entry and all before it have taken.
    bytes_so_far: u64,
}

impl TapeEntry {
    /// Colours among their uniforms have become vectors.
    pub fn buffers(&self) -> Table<Buffer> {
        let mut buffers = Table::clone(&self.layout.0);
        let uniforms = buffers.values_mut().flat_map(|buffer| buffer.uniforms.values_mut());
        for (uniform, value) in uniforms.zip(&self.numbers) {
            let numbers = value.to_array().map(|number| Real(number.into()));
            *uniform = match uniform.float_count() {
                1 => Uniform::Number(numbers[0]),
                count => Uniform::Vector(numbers[..count].to_vec()),
            };
        }
        buffers
    }
}

/// Cheap to clone, and never empty.
#[derive(Clone, Debug)]
pub struct Tape {
    entries: VectorSync<TapeEntry>,
    forgotten_bytes: u64,
}

impl Tape {
    /// `earlier` with an entry for this tick, or `None` if nothing has changed since its last.
    pub(super) fn extended(
        earlier: Option<&Self>,
        (tick, files): (u64, u64),
        Settings { buffers, color_space, .. }: &Settings,
        written: &WrittenCells,
    ) -> Option<Self> {
        let last = earlier.map(Self::last);
        let layout_id = buffers.iter().fold(hash(color_space), |so_far, (name, buffer)| {
            let Buffer { path, size, steps, uniforms, textures, wrap, blend: _ } = buffer;
            let typed = uniforms.iter().fold(so_far, |so_far, (name, it)| hash((so_far, name, it.float_count())));
            hash((typed, name, path, size, steps, textures, wrap))
        });
        let uniforms = buffers.values().flat_map(|buffer| buffer.uniforms.values());
        let numbers = Box::from_iter(uniforms.map(|uniform| uniform.in_space(*color_space)));
        let is_built_on = |name: &str| buffers.get(name).is_some_and(|it| it.path.is_some()) || buffers.is_read(name);
        let built_on = || written.iter().filter(|(name, _)| is_built_on(name));
        let ids = Vec::from_iter(built_on().map(|(name, cells)| (name, cells.id)));

        let same_layout = last.filter(|last| last.layout.1 == layout_id);
        let same_writes =
            last.filter(|last| last.written.iter().map(|(name, it)| (name, it.id)).eq(ids.iter().copied()));
        if same_layout.and(same_writes).is_some_and(|last| last.files == files && last.numbers == numbers) {
            return None;
        }
        let is_new = |(name, cells): &(&String, &Arc<Cells>)| {
            last.and_then(|last| last.written.get(*name)).is_none_or(|old| old.id != cells.id)
        };
        let bytes = size_of::<TapeEntry>()
            + size_of_val(&*numbers)
            + built_on().filter(is_new).map(|(_, cells)| 256 + size_of_val(&*cells.values)).sum::<usize>()
            + if same_layout.is_some() { 0 } else { crate::format::Access::heap_bytes(buffers) };
        let bits: &[u8] = bytemuck::cast_slice(&numbers);
        let entry = TapeEntry {
            tick,
            digest: hash((last.map(|last| last.digest), tick, files, layout_id, bits, &ids)),
            files,
            written: same_writes.map_or_else(
                || Arc::new(built_on().map(|(name, cells)| (name.clone(), cells.clone())).collect()),
                |last| last.written.clone(),
            ),
            layout: same_layout.map_or_else(|| (Arc::new(buffers.clone()), layout_id), |last| last.layout.clone()),
            numbers,
            bytes_so_far: last.map_or(0, |last| last.bytes_so_far) + bytes as u64,
        };
        let mut tape = earlier.cloned().unwrap_or_else(|| Self { entries: VectorSync::new_sync(), forgotten_bytes: 0 });
        tape.entries.push_back_mut(entry);
        if tape.recorded_bytes() - tape.forgotten_bytes > TAPE_BYTES {
            tape.forget_older_half();
        }
        Some(tape)
    }

    fn forget_older_half(&mut self) {
        let older = self.count_while(|entry| entry.bytes_so_far + TAPE_BYTES / 2 < self.recorded_bytes());
        // A picture between two ticks needs both.
        if let Some(last) = older.min(self.entries.len().saturating_sub(2)).checked_sub(1) {
            self.forgotten_bytes = self.entries[last].bytes_so_far;
            self.entries = self.entries.iter().skip(last + 1).cloned().collect();
        }
    }

    /// By halving, so `test` must hold for the first entries and no others.
    fn count_while(&self, test: impl Fn(&TapeEntry) -> bool) -> usize {
        let (mut low, mut high) = (0, self.entries.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if test(&self.entries[middle]) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    pub fn first(&self) -> &TapeEntry {
        &self.entries[0]
    }

    pub fn last(&self) -> &TapeEntry {
        &self.entries[self.entries.len() - 1]
    }

    /// `None` before the first that it remembers.
    pub fn at(&self, tick: u64) -> Option<&TapeEntry> {
        self.entries.get(self.count_while(|entry| entry.tick <= tick).checked_sub(1)?)
    }

    /// The first later tick at which anything changes.
    pub fn next_change(&self, tick: u64) -> Option<u64> {
        self.entries.get(self.count_while(|entry| entry.tick <= tick)).map(|entry| entry.tick)
    }

    /// With what it has forgotten.
    pub fn recorded_bytes(&self) -> u64 {
        self.last().bytes_so_far
    }

    pub fn has_forgotten(&self) -> bool {
        self.forgotten_bytes > 0
    }
}
