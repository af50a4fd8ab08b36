//! Reading the mix at any speed, fading in and out so that nothing clicks.

use std::sync::Arc;

use crate::audio::{Cue, Mixer, SAMPLE_RATE, Soundtrack, Stereo, sample_at, time_of};

/// The length of a fade, in seconds of real time.
pub const FADE: f64 = 0.005;
/// At high speeds each frame is the mean of several places in the mix, up to this many, which softens aliasing.
const MOST_PLACES: f64 = 8.0;

/// The mix, with the samples that were last read. Reading on from those mixes each sample only once.
pub struct Reader {
    soundtrack: Arc<Soundtrack>,
    mixer: Mixer,
    first: i64,
    samples: Vec<Stereo>,
}

impl Reader {
    pub fn new(soundtrack: Arc<Soundtrack>) -> Self {
        Self { soundtrack, mixer: Mixer::default(), first: 0, samples: Vec::new() }
    }

    pub fn change_soundtrack(&mut self, soundtrack: Arc<Soundtrack>) {
        self.soundtrack = soundtrack;
        self.samples.clear();
    }

    pub fn forget_cues(&mut self) {
        self.mixer.forget_cues();
        self.samples.clear();
    }

    /// If the mix `is_playing` and has passed the cue's start, the cue is heard late rather than in part.
    pub fn add_cue(&mut self, cue: Cue, is_playing: bool) {
        if is_playing {
            self.mixer.cue(&Cue { time: cue.time.max(time_of(self.first + self.samples.len() as i64)), ..cue });
        } else {
            self.mixer.cue(&cue);
            self.samples.clear();
        }
    }

    fn read(&mut self, first: i64, count: usize) -> &[Stereo] {
        let passed = usize::try_from(first - self.first).map_or(self.samples.len(), |it| it.min(self.samples.len()));
        self.samples.drain(..passed);
        self.first = first;
        let known = self.samples.len();
        if known < count {
            self.samples.resize(count, [0.0; 2]);
            let skipped = usize::try_from(-first).unwrap_or(0).clamp(known, count);
            self.mixer.fill(&self.soundtrack, first + skipped as i64, &mut self.samples[skipped..]);
        }
        &self.samples[..count]
    }
}

/// A place in the mix that moves on with each frame.
#[derive(Clone, Copy)]
pub struct Voice {
    /// In samples of the mix, as is the step from one frame to the next.
    position: f64,
    step: f64,
    gain: f32,
    gain_step: f32,
    pub is_ending: bool,
}

impl Voice {
    /// It fades in from `time`.
    pub fn new(time: f64, speed: f64, rate: u32) -> Self {
        let (step, gain_step) = (speed * f64::from(SAMPLE_RATE) / f64::from(rate), 1.0 / (FADE as f32 * rate as f32));
        Self { position: sample_at(time) as f64, step, gain: 0.0, gain_step, is_ending: false }
    }

    /// The same, fading in again. With its own fading out, that adds up to no change.
    pub fn restarted(self) -> Self {
        Self { gain: 0.0, ..self }
    }

    pub fn time(&self) -> f64 {
        self.position / f64::from(SAMPLE_RATE)
    }

    /// Adds its next frames, over which it moves `gained` samples further than its speed says.
    pub fn add_to(&mut self, frames: &mut [Stereo], reader: &mut Reader, gained: f64) {
        if frames.is_empty() {
            return;
        }
        let (start, length) = (self.position, self.step * frames.len() as f64 + gained);
        self.position += length;
        let step = length / frames.len() as f64;
        let first = start.floor() as i64 - 1;
        let samples = reader.read(first, length.ceil() as usize + 4);
        let places = step.round().clamp(1.0, MOST_PLACES);
        let change = if self.is_ending { -self.gain_step } else { self.gain_step };
        for (index, frame) in frames.iter_mut().enumerate() {
            self.gain = (self.gain + change).clamp(0.0, 1.0);
            let (gain, mut place) = (self.gain / places as f32, 0.0);
            while place < places {
                let [left, right] = between(samples, start - first as f64 + (index as f64 + place / places) * step);
                *frame = [frame[0] + left * gain, frame[1] + right * gain];
                place += 1.0;
            }
        }
    }
}

/// The Catmull-Rom curve through the four samples around a place.
fn between(samples: &[Stereo], place: f64) -> Stereo {
    let (index, share) = (place as usize, (place - (place as usize) as f64) as f32);
    if share == 0.0 {
        return samples[index];
    }
    let side = |side: usize| {
        let (a, b) = (samples[index - 1][side], samples[index][side]);
        let (c, d) = (samples[index + 1][side], samples[index + 2][side]);
        b + 0.5 * share * (c - a + share * (2.0 * a - 5.0 * b + 4.0 * c - d + share * (3.0 * (b - c) + d - a)))
    };
    [side(0), side(1)]
}
