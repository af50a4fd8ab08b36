//! Draws a moving picture less finely where its frames are slow. A picture that rests is always drawn in full.

use std::time::Duration;

use web_time::Instant;

/// The longest that a moving frame should take.
const SLOWEST: Duration = Duration::from_millis(60);
/// Quality rises again only if frames should then stay under this share of `SLOWEST`, so that it does not flicker.
const MARGIN: f32 = 0.75;
/// A picture that is asked for later than this after the last is not part of a motion.
const REST: Duration = Duration::from_millis(150);
/// The quickest of this many frames is judged, so that a shader's build or a busy moment changes nothing.
const FRAMES_JUDGED: usize = 3;
/// About how many times as long an antialiased frame takes, where that is slow.
const ANTIALIASING_COST: f32 = 2.5;
/// A smaller picture must take at most this share of the time, or it is not worth its blur.
const LEAST_GAIN: f32 = 0.93;

/// How finely a frame is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fineness {
    pub is_antialiased: bool,
    /// The share of the window's pixels along each side.
    pub scale: f32,
}

impl Fineness {
    pub const FULL: Self = Self { is_antialiased: true, scale: 1.0 };

    const fn rough(scale: f32) -> Self {
        Self { is_antialiased: false, scale }
    }

    fn cost(self) -> f32 {
        self.scale * self.scale * if self.is_antialiased { ANTIALIASING_COST } else { 1.0 }
    }
}

const STEPS: [Fineness; 5] =
    [Fineness::FULL, Fineness::rough(1.0), Fineness::rough(0.75), Fineness::rough(0.625), Fineness::rough(0.5)];

#[derive(Default)]
pub struct Haste {
    step: usize,
    times: Vec<Duration>,
    /// The step to go back to, and what a frame took there, if this one is on trial.
    before: Option<(usize, Duration)>,
    /// Set if smaller pictures were tried in vain when frames took this long.
    futile_at: Option<Duration>,
    /// When the last frame was finished, and whether it was less than full.
    last: Option<(Instant, bool)>,
}

impl Haste {
    /// How to draw a frame that starts `now`.
    pub fn fineness(&self, now: Instant) -> Fineness {
        if self.is_moving(now) { STEPS[self.step] } else { Fineness::FULL }
    }

    fn is_moving(&self, now: Instant) -> bool {
        self.last.is_some_and(|(finished, _)| now < finished + REST)
    }

    /// When to draw the last picture again, in full.
    pub fn due(&self) -> Option<Instant> {
        self.last.filter(|(_, is_rough)| *is_rough).map(|(finished, _)| finished + REST)
    }

    /// Takes note of a frame that was drawn as `fineness(started)` asked.
    pub fn note(&mut self, started: Instant, finished: Instant) {
        let (is_moving, is_rough) = (self.is_moving(started), self.fineness(started) != Fineness::FULL);
        self.last = Some((finished, is_rough));
        if !is_moving {
            return self.times.clear();
        }
        self.times.push(finished - started);
        if self.times.len() == FRAMES_JUDGED {
            let quickest = self.times.drain(..).min().unwrap_or_default();
            self.judge(quickest);
        }
    }

    /// Takes note of a frame that could not be drawn yet. The wait for its pipelines does not end a motion.
    pub fn note_wait(&mut self, started: Instant, finished: Instant) {
        if self.is_moving(started) {
            self.last = self.last.map(|(_, is_rough)| (finished, is_rough));
        }
    }

    /// Counts the rest after the last frame as over.
    #[cfg(feature = "web")]
    pub fn end_motion(&mut self) {
        self.last = self.last.map(|(finished, is_rough)| (finished.checked_sub(REST).unwrap_or(finished), is_rough));
    }

    fn judge(&mut self, time: Duration) {
        self.futile_at.take_if(|then| !(0.7..1.4).contains(&time.div_duration_f32(*then)));
        let finer = self.step.saturating_sub(1);
        let expected = time.mul_f32(STEPS[finer].cost() / STEPS[self.step].cost());
        let has_all_pixels = STEPS[self.step].scale == 1.0;
        let in_vain = self.before.take().filter(|(_, before)| time > before.mul_f32(LEAST_GAIN));
        match in_vain {
            // A costly shader runs once for each pixel, with or without antialiasing.
            Some(_) if has_all_pixels => (self.step, self.before) = (self.step + 1, in_vain),
            // Scenes of many triangles are as slow at any size.
            Some((step, before)) => (self.step, self.futile_at) = (step, Some(before)),
            _ if time > SLOWEST && self.futile_at.is_none() && self.step + 1 < STEPS.len() => {
                // Once fewer pixels have helped, later steps are trusted: their gain is too small to tell from noise.
                (self.step, self.before) = (self.step + 1, has_all_pixels.then_some((self.step, time)));
            }
            _ if expected < SLOWEST.mul_f32(MARGIN) => self.step = finer,
            _ => {}
        }
    }
}
