//! The world's side of buffers: what they are given. Their cells are on a graphics device.

use std::sync::Arc;

use glam::Vec4;

use super::tape::{Cells, Tape, WrittenCells};
use crate::diagnostic::Diagnostic;
use crate::format::Origin;
use crate::source::hash;
use crate::world::{TICKS_PER_SECOND, World};

#[derive(Clone, Debug, Default)]
pub(in crate::world) struct Buffers {
    /// The run's `Library::buffer_files`.
    files: u64,
    written: WrittenCells,
    tape: Option<Tape>,
}

/// All that decides the cells of a frame's buffers, but for the files in its library.
#[derive(Clone, Debug)]
pub struct BufferMoment {
    /// The last tick that is not after the frame, and the share of the way from there to the next.
    pub tick: u64,
    pub fraction: f64,
    pub tape: Tape,
    pub written: WrittenCells,
}

impl World {
    /// Puts values in a buffer's first cells, and zeros in the rest. An error has no source location.
    pub fn write_buffer(&mut self, name: &str, values: Vec<Vec4>) -> Result<(), Diagnostic> {
        let room = self.buffer_cell_count(name)?;
        if values.len() > room {
            let problem =
                Diagnostic::error(format!("`{name}` has {room} cells, and these are {} values", values.len()));
            return Err(problem.hint("give the buffer a larger `size`"));
        }
        let tick = self.tick.unwrap_or(0);
        // Where a shader moves the cells on, writing the same again has an effect.
        let moment = self.settings.buffers[name].path.is_some().then_some(tick);
        let id = hash((bytemuck::cast_slice::<_, u8>(&values), moment));
        if self.buffers.written.get(name).is_none_or(|old| old.id != id) {
            Arc::make_mut(&mut self.buffers).written.insert(name.to_owned(), Arc::new(Cells { id, tick, values }));
        }
        Ok(())
    }

    pub fn buffer_cell_count(&self, name: &str) -> Result<usize, Diagnostic> {
        self.catalog.find_buffer(name).map(|()| self.settings.buffers[name].cell_count() as usize)
    }

    /// Says which files the ticks of this run advance buffers with.
    pub fn use_buffer_files(&mut self, files: u64) {
        if self.buffers.files != files {
            Arc::make_mut(&mut self.buffers).files = files;
        }
    }

    /// Ends a tick. Past a limit, the buffers go on as they last were.
    pub fn record_buffers(&mut self) {
        let Buffers { files, written, tape } = &*self.buffers;
        if self.settings.buffers.is_empty() || self.settings.buffers.check_limits().is_err() {
            return;
        }
        if let Some(tape) = Tape::extended(tape.as_ref(), (self.tick.unwrap_or(0), *files), &self.settings, written) {
            Arc::make_mut(&mut self.buffers).tape = Some(tape);
        }
    }

    /// A limit that scripts or keys have taken the buffers past.
    pub fn buffer_problem(&self) -> Option<Diagnostic> {
        let (name, field, problem) = self.settings.buffers.check_limits().err()?;
        let file = self.catalog.scene();
        let place = Origin::root(&file.source).join("buffers").join(name).join(field);
        file.scene.buffers.check_limits().is_ok().then(|| place.point(problem))
    }

    /// Over a save, the tape goes on. What ticks have written stays, and the rest is as top-level code now has it.
    pub fn carry_buffers(&mut self, old_start: &Self, old_now: &Self, new_start: &Self) {
        self.buffers = new_start.buffers.clone();
        if self.settings.buffers.is_empty() {
            return;
        }
        let Buffers { written, tape, .. } = Arc::make_mut(&mut self.buffers);
        tape.clone_from(&old_now.buffers.tape);
        for (name, cells) in &old_now.buffers.written {
            if old_start.buffers.written.get(name).is_none_or(|first| first.id != cells.id) {
                written.insert(name.clone(), cells.clone());
            }
        }
    }

    /// Lets a world between two ticks reach the later one's cells.
    pub(in crate::world) fn take_tape_of(&mut self, next: &Self) {
        if !Arc::ptr_eq(&self.buffers, &next.buffers) {
            Arc::make_mut(&mut self.buffers).tape.clone_from(&next.buffers.tape);
        }
    }

    pub fn tape(&self) -> Option<&Tape> {
        self.buffers.tape.as_ref()
    }

    pub(in crate::world) fn has_buffers_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.buffers, &other.buffers)
    }

    pub(in crate::world) fn buffer_bytes_apart_from(&self, other: &Self) -> usize {
        let [own, theirs] = [self, other].map(|world| world.tape().map_or(0, Tape::recorded_bytes));
        let written = self.buffers.written.iter();
        let apart = written.filter(|(name, own)| other.buffers.written.get(*name).is_none_or(|it| it.id != own.id));
        own.abs_diff(theirs) as usize + apart.map(|(_, cells)| size_of_val(&*cells.values)).sum::<usize>()
    }

    pub(in crate::world) fn buffer_moment(&self, time: f64) -> Option<Arc<BufferMoment>> {
        let tape = self.tape()?.clone();
        let tick = self.tick.unwrap_or(0).max(tape.first().tick);
        let fraction = (time * TICKS_PER_SECOND - tick as f64).min(1.0);
        let fraction = if fraction < 1e-6 { 0.0 } else { fraction };
        Some(Arc::new(BufferMoment { tick, fraction, tape, written: self.buffers.written.clone() }))
    }
}
