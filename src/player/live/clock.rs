//! Turns real time into the scene time that is due.

use std::time::Duration;

use web_time::Instant;

/// A longer gap between frames, as while a window is minimised, counts as only this long.
const LONGEST_FRAME: Duration = Duration::from_secs(1);
/// Buffers may take this share of the time. Past it, the clock slows until they take half.
const MOST_FOR_BUFFERS: f64 = 0.75;

pub(super) struct Clock {
    pub paused: bool,
    pub speed: f64,
    /// The real seconds that buffers take for each of the scene's.
    pub buffer_load: f64,
    pub loop_range: Option<(f64, f64)>,
    /// Where to pause.
    pub stop_at: Option<f64>,
    /// The scene time that was due at `read_at`.
    due: f64,
    read_at: Instant,
}

impl Clock {
    pub fn new(time: f64, paused: bool) -> Self {
        let (loop_range, stop_at) = (None, None);
        Self { paused, speed: 1.0, buffer_load: 0.0, loop_range, stop_at, due: time, read_at: Instant::now() }
    }

    pub fn is_slowed(&self) -> bool {
        self.speed * self.buffer_load > MOST_FOR_BUFFERS
    }

    /// The speed that it runs at.
    pub fn pace(&self) -> f64 {
        if self.is_slowed() { (0.5 / self.buffer_load).max(1e-3) } else { self.speed }
    }

    /// Counts from `time`, starting now.
    pub fn set(&mut self, time: f64) {
        (self.due, self.read_at) = (time, Instant::now());
    }

    /// The scene time that is due now.
    pub fn read(&mut self) -> f64 {
        let elapsed = self.read_at.elapsed().min(LONGEST_FRAME);
        self.set(self.due + elapsed.as_secs_f64() * self.pace());
        self.due
    }

    /// Where it is to pause or to go round.
    pub fn end(&self) -> Option<f64> {
        self.stop_at.or(self.loop_range.map(|(_, end)| end))
    }

    /// The real time until `time` is due.
    pub fn until(&self, time: f64) -> Duration {
        let from_reading = Duration::try_from_secs_f64((time - self.due) / self.pace()).unwrap_or_default();
        from_reading.saturating_sub(self.read_at.elapsed())
    }
}
