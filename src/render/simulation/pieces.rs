//! Sends work in pieces that each take the device a few hundredths of a second.
//!
//! A system resets a device whose submission takes seconds. So each shader is first timed on a few cells.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use web_time::Instant;
use wgpu::CommandEncoder;

use super::stopwatch::Stopwatch;
use crate::render::{Failure, Gpu};

const PIECE_SECONDS: f64 = 0.03;
/// A new shader is timed by itself this often, since the first time may include compiling it.
const TRIALS: u32 = 3;
/// The most cells in the first trial. Each may have 16 times as many as the last.
const FIRST_TRIAL_CELLS: u32 = 2048;
/// What any pass is taken to cost, so that a piece never holds very many.
const LEAST_PASS_SECONDS: f64 = 2e-5;
/// Work that fills no piece is sent without waiting, but timed once in so many frames.
const FRAMES_UNTIMED: u32 = 20;

/// Tells apart the passes whose cells may take different times.
pub type Kind = (u64, bool);
/// Clearing, copying and blending.
pub const PLAIN: Kind = (0, false);

#[derive(Clone, Copy, Default)]
struct Rate {
    seconds_per_cell: f64,
    trials: u32,
}

pub struct Pieces {
    gpu: Gpu,
    rates: HashMap<Kind, Rate>,
    /// The piece being recorded, and when that began.
    open: Option<(CommandEncoder, Instant)>,
    kinds: HashSet<Kind>,
    expected_seconds: f64,
    frames_untimed: u32,
    /// How many pieces have been waited for.
    pub timed: u64,
    /// In a page, the pieces whose times are not known yet, oldest first.
    awaited: VecDeque<(Timed, Stopwatch)>,
}

/// What the time of a piece tells.
enum Timed {
    Trial { kind: Kind, cells: u32 },
    Piece { kinds: HashSet<Kind>, expected_seconds: f64 },
}

impl Pieces {
    pub fn new(gpu: &Gpu) -> Self {
        let (rates, open, kinds, expected_seconds, frames_untimed, timed, awaited) = Default::default();
        Self { gpu: gpu.clone(), rates, open, kinds, expected_seconds, frames_untimed, timed, awaited }
    }

    pub fn forget_rates(&mut self) {
        self.rates.clear();
        self.awaited.clear();
    }

    fn rate(&self, kind: Kind) -> Rate {
        let untried = Rate { seconds_per_cell: 2e-9, trials: if kind == PLAIN { TRIALS } else { 0 } };
        self.rates.get(&kind).copied().unwrap_or(untried)
    }

    /// Until a shader's trials are over, this is only a lower bound.
    pub fn seconds_for(&self, kind: Kind, cells: u32) -> f64 {
        let rate = self.rate(kind);
        (rate.seconds_per_cell * f64::from(cells) * f64::from(rate.trials == TRIALS)).max(LEAST_PASS_SECONDS)
    }

    /// Gets ready for a pass, and gives the most cells that it may have.
    pub fn make_room(&mut self, kind: Kind) -> Result<u32, Failure> {
        let Rate { seconds_per_cell, trials } = self.rate(kind);
        let cells = (PIECE_SECONDS / seconds_per_cell) as u32;
        if trials == TRIALS {
            return Ok(cells);
        }
        self.send_timed().map(|()| cells.min(FIRST_TRIAL_CELLS << (4 * trials)))
    }

    pub fn encoder(&mut self) -> &mut CommandEncoder {
        let begin = || (self.gpu.device.create_command_encoder(&Default::default()), Instant::now());
        &mut self.open.get_or_insert_with(begin).0
    }

    /// Counts a pass that has been recorded, and sends the piece if that fills it.
    pub fn note(&mut self, kind: Kind, cells: u32) -> Result<(), Failure> {
        if self.rate(kind).trials < TRIALS {
            return self.run(Timed::Trial { kind, cells });
        }
        self.kinds.insert(kind);
        self.expected_seconds += self.seconds_for(kind, cells);
        if self.expected_seconds < PIECE_SECONDS / 2.0 { Ok(()) } else { self.send_timed() }
    }

    /// Sends what is left of a frame's work.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.frames_untimed += u32::from(self.open.is_some());
        if self.frames_untimed >= FRAMES_UNTIMED {
            return self.send_timed();
        }
        if let Some((encoder, _)) = self.open.take() {
            self.gpu.queue.submit([encoder.finish()]);
        }
        self.kinds.clear();
        self.expected_seconds = 0.0;
        Ok(())
    }

    /// Whether more work must wait for the time of earlier work. That happens only in a page, which cannot block.
    pub fn must_wait(&mut self) -> bool {
        while let Some(seconds) = self.awaited.front().and_then(|(_, stopwatch)| stopwatch.seconds()) {
            self.awaited.pop_front().into_iter().for_each(|(timed, _)| self.learn(timed, seconds));
        }
        self.awaited.len() > 1 || matches!(self.awaited.front(), Some((Timed::Trial { .. }, _)))
    }

    fn send_timed(&mut self) -> Result<(), Failure> {
        let (kinds, expected_seconds) = (std::mem::take(&mut self.kinds), std::mem::take(&mut self.expected_seconds));
        self.run(Timed::Piece { kinds, expected_seconds })
    }

    /// Corrects the rates of all that a piece held by how long it took.
    fn learn(&mut self, timed: Timed, seconds: f64) {
        let seconds = seconds.max(LEAST_PASS_SECONDS);
        match timed {
            Timed::Trial { kind, cells } => {
                let trials = self.rate(kind).trials + 1;
                self.rates.insert(kind, Rate { seconds_per_cell: seconds / f64::from(cells), trials });
            }
            Timed::Piece { kinds, expected_seconds } => {
                // One busy moment should not slow the clock, unless a piece has really been too long.
                let most = if seconds > 4.0 * PIECE_SECONDS { 64.0 } else { 1.5 };
                let correction = (seconds / expected_seconds).clamp(0.25, most);
                for kind in kinds {
                    let rate = self.rate(kind);
                    let seconds_per_cell = (rate.seconds_per_cell * correction).max(1e-12);
                    self.rates.insert(kind, Rate { seconds_per_cell, ..rate });
                }
            }
        }
    }

    /// Sends the piece, and times its recording and running, without the wait for earlier work.
    fn run(&mut self, timed: Timed) -> Result<(), Failure> {
        let Some((encoder, begun)) = self.open.take() else { return Ok(()) };
        let (commands, gpu) = (encoder.finish(), &self.gpu);
        let recording = begun.elapsed();
        (self.frames_untimed, self.timed) = (0, self.timed + 1);
        let stopwatch = gpu.attempt(|| Stopwatch::submit(gpu, commands, recording))?;
        match stopwatch.seconds() {
            Some(seconds) => self.learn(timed, seconds),
            None => self.awaited.push_back((timed, stopwatch)),
        }
        Ok(())
    }
}
