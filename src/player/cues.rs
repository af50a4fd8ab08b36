//! The cues that have been played through, until they are taken.

use std::collections::VecDeque;

use super::run::Moment;
use crate::audio::Cue;
use crate::world::TICKS_PER_SECOND;

/// If nothing takes them, only the newest are kept.
const MAX_WAITING: usize = 65_536;

#[derive(Default)]
pub(super) struct Played {
    waiting: VecDeque<Cue>,
    /// The last tick that was heard, since the last seek.
    heard: Option<u64>,
}

impl Played {
    /// Adds the cues of the moment's tick, unless that has been heard.
    pub fn hear(&mut self, moment: &Moment) {
        if self.heard.replace(moment.tick) != Some(moment.tick) {
            self.waiting.extend(moment.runtime.cues(moment.tick as f64 / TICKS_PER_SECOND));
            self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING));
        }
    }

    pub fn note_seek(&mut self) {
        self.heard = None;
    }

    pub fn take(&mut self) -> Vec<Cue> {
        std::mem::take(&mut self.waiting).into()
    }
}
