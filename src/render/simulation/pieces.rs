//! Sends work in pieces that each take the device a few hundredths of a second.
//!
//! A system resets a device whose submission takes seconds. So each shader is first timed on a few cells.

use foldhash::{HashMap, HashSet};
use web_time::Instant;
use wgpu::CommandEncoder;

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
}

impl Pieces {
    pub fn new(gpu: &Gpu) -> Self {
        let (rates, open, kinds, expected_seconds, frames_untimed, timed) = Default::default();
        Self { gpu: gpu.clone(), rates, open, kinds, expected_seconds, frames_untimed, timed }
    }

    pub fn forget_rates(&mut self) {
        self.rates.clear();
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
        let trials = self.rate(kind).trials;
        if trials < TRIALS {
            let seconds_per_cell = self.run()? / f64::from(cells);
            self.rates.insert(kind, Rate { seconds_per_cell, trials: trials + 1 });
            return Ok(());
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

    /// Sends the piece, and corrects the rates of all that it held by how long it took.
    fn send_timed(&mut self) -> Result<(), Failure> {
        let (seconds, expected) = (self.run()?, std::mem::take(&mut self.expected_seconds));
        // One busy moment should not slow the clock, unless a piece has really been too long.
        let most = if seconds > 4.0 * PIECE_SECONDS { 64.0 } else { 1.5 };
        for kind in std::mem::take(&mut self.kinds) {
            let mut rate = self.rate(kind);
            rate.seconds_per_cell = (rate.seconds_per_cell * (seconds / expected).clamp(0.25, most)).max(1e-12);
            self.rates.insert(kind, rate);
        }
        Ok(())
    }

    /// The seconds that recording and running the piece took, without the wait for earlier work.
    fn run(&mut self) -> Result<f64, Failure> {
        let Some((encoder, begun)) = self.open.take() else { return Ok(0.0) };
        let (commands, gpu) = (encoder.finish(), &self.gpu);
        let recording = begun.elapsed();
        (self.frames_untimed, self.timed) = (0, self.timed + 1);
        gpu.attempt(|| {
            gpu.wait();
            let sent = Instant::now();
            gpu.wait_for(Some(gpu.queue.submit([commands])));
            (recording + sent.elapsed()).as_secs_f64().max(LEAST_PASS_SECONDS)
        })
    }
}
