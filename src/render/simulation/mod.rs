//! The stage before the renderer, which works out the cells of a frame's buffers.
//!
//! They are a function of the frame's tape and files alone. All that is kept here only saves time.

mod pieces;
mod sheets;
mod stage;
mod states;
mod stopwatch;
mod tick;

use std::time::Duration;

use web_time::Instant;

use super::{BufferContents, Failure, Gpu};
use crate::diagnostic::Diagnostic;
use crate::world::Frame;
pub use stage::Progress;
use stage::Stage;

const CHECKPOINT_BYTES: u64 = 256 << 20;

pub struct Simulation {
    gpu: Gpu,
    /// The video memory that checkpoints may take.
    pub checkpoint_bytes: u64,
    /// Made for the first frame that has buffers.
    stage: Option<Box<Stage>>,
    /// Whether checkpoints have been kept since it last started afresh.
    has_kept_checkpoints: bool,
}

impl Simulation {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), checkpoint_bytes: CHECKPOINT_BYTES, stage: None, has_kept_checkpoints: false }
    }

    /// Works towards a frame's cells for about as long as `slice`, and at least one piece. The next call goes on from there.
    pub fn advance(&mut self, frame: &Frame, slice: Duration) -> Result<Progress, Failure> {
        let Some(moment) = &frame.buffers else {
            self.stage = None;
            return Ok(Progress::Done(BufferContents::default()));
        };
        let (deadline, Self { gpu, checkpoint_bytes, stage, has_kept_checkpoints }) =
            (Instant::now().checked_add(slice), self);
        let progress = gpu.attempt(|| {
            let stage = stage.get_or_insert_with(|| Box::new(Stage::new(gpu)));
            stage.checkpoints.budget_bytes = *checkpoint_bytes;
            stage.advance(frame, moment, deadline)
        });
        *has_kept_checkpoints |= stage.as_ref().is_some_and(|stage| stage.checkpoints.bytes() > 0);
        // After a failure, any texture may be invalid or unwritten.
        progress.flatten().inspect_err(|_| *stage = None)
    }

    /// A frame's cells, however long that takes. The device may still be working on the last piece.
    pub fn finish(&mut self, frame: &Frame) -> Result<BufferContents, Failure> {
        loop {
            if let Progress::Done(contents) = self.advance(frame, Duration::MAX)? {
                return Ok(contents);
            }
        }
    }

    /// Goes to a frame, and makes it quick to come back to.
    pub(super) fn bookmark(&mut self, frame: &Frame) -> Result<(), Failure> {
        self.finish(frame)?;
        self.stage.iter_mut().for_each(|stage| stage.bookmark_present());
        Ok(())
    }

    /// Drops all that it holds. If the device `is_full`, it does without checkpoints from now on, and says if it had any.
    pub(super) fn start_afresh(&mut self, is_full: bool) -> bool {
        self.stage = None;
        self.checkpoint_bytes *= u64::from(!is_full);
        std::mem::take(&mut self.has_kept_checkpoints) && is_full
    }

    pub(super) fn move_to(&mut self, gpu: &Gpu) {
        *self = Self { checkpoint_bytes: self.checkpoint_bytes, ..Self::new(gpu) };
    }

    /// What is wrong with the last frame's cells.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.stage.as_ref().map(|stage| stage.problems()).unwrap_or_default()
    }

    /// About how long the device takes over one tick, in seconds.
    pub fn tick_cost(&self) -> f64 {
        self.stage.as_ref().map_or(0.0, |stage| stage.tick_cost)
    }

    /// How many ticks it has run, how many pieces it has waited for, and the video memory that its checkpoints take.
    #[cfg(feature = "internals")]
    pub fn work_done(&self) -> (u64, u64, u64) {
        self.stage.as_ref().map_or((0, 0, 0), |stage| (stage.ticks_run, stage.pieces.timed, stage.checkpoints.bytes()))
    }
}
