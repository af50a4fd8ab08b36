//! How long the device takes over some commands.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

use crate::render::Gpu;

/// A browser may take this long to say that work is done, however little it was.
const BROWSER_DELAY: f64 = 0.02;

pub struct Stopwatch {
    /// When earlier work had finished, and when these commands had.
    instants: Arc<[OnceLock<Instant>; 2]>,
    recording: Duration,
}

impl Stopwatch {
    /// Waits for the commands, except in a page. `recording` is added to their time.
    pub fn submit(gpu: &Gpu, commands: wgpu::CommandBuffer, recording: Duration) -> Self {
        let instants = Arc::<[OnceLock<Instant>; 2]>::default();
        let note_when_done = |which: usize, submission| {
            let instants = instants.clone();
            let note = move || _ = instants[which].set(Instant::now());
            if cfg!(target_family = "wasm") {
                gpu.queue.on_submitted_work_done(note);
            } else {
                gpu.wait_for(submission);
                note();
            }
        };
        note_when_done(0, None);
        note_when_done(1, Some(gpu.queue.submit([commands])));
        Self { instants, recording }
    }

    /// `None` until the commands have run.
    pub fn seconds(&self) -> Option<f64> {
        let [start, end] = &*self.instants;
        let mut running = end.get()?.saturating_duration_since(*start.get()?).as_secs_f64();
        if cfg!(target_family = "wasm") {
            running = (running - BROWSER_DELAY).max(running / 8.0);
        }
        Some(self.recording.as_secs_f64() + running)
    }
}
