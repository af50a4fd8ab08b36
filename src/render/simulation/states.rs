//! The cells after one tick, and those of earlier ticks that are kept for seeking back.

use std::collections::BTreeMap;

use glam::Vec4;

use super::sheets::size_of_sheet;
use crate::render::BufferContents;
use crate::world::{Tape, least_missed};

const CHECKPOINT_TICKS: u64 = 60;
/// Each is a texture or more, of which devices allow only so many.
const MAX_CHECKPOINTS: usize = 256;

#[derive(Clone)]
pub struct State {
    pub tick: u64,
    /// That of the tape at this tick.
    pub digest: u64,
    pub contents: BufferContents,
    /// Whether its tick first ran with other files than it has been worked out with.
    pub has_other_files: bool,
    /// Whether it was worked out from a tape that had forgotten its start.
    pub lacks_past: bool,
}

impl State {
    pub fn is_on(&self, tape: &Tape) -> bool {
        tape.at(self.tick).is_some_and(|entry| entry.digest == self.digest)
    }

    fn bytes(&self) -> u64 {
        let cells = self.contents.0.values().map(|sheet| u64::from(size_of_sheet(sheet).element_product()));
        cells.sum::<u64>() * size_of::<Vec4>() as u64
    }
}

#[derive(Default)]
pub struct Checkpoints {
    pub budget_bytes: u64,
    by_tick: BTreeMap<u64, State>,
}

impl Checkpoints {
    pub fn bytes(&self) -> u64 {
        self.by_tick.values().map(State::bytes).sum()
    }

    pub fn clear(&mut self) {
        self.by_tick.clear();
    }

    /// Keeps the state if a checkpoint is due.
    pub fn offer(&mut self, state: &State) {
        if state.tick == 0 || !state.tick.is_multiple_of(CHECKPOINT_TICKS) || state.lacks_past {
            return;
        }
        self.by_tick.insert(state.tick, state.clone());
        while self.bytes() > self.budget_bytes || self.by_tick.len() > MAX_CHECKPOINTS {
            self.by_tick.remove(&least_missed(self.by_tick.keys().copied(), state.tick).unwrap_or(state.tick));
        }
    }

    /// The latest of this tape that is not after `tick`. Those of other runs that it meets are dropped.
    pub fn latest(&mut self, tape: &Tape, tick: u64) -> Option<&State> {
        loop {
            let (&found, state) = self.by_tick.range(..=tick).next_back()?;
            if state.is_on(tape) {
                return self.by_tick.get(&found);
            }
            self.by_tick.remove(&found);
        }
    }
}
