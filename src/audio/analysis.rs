//! How loud the timeline's mix is around a moment, in all and in a band of frequencies.
//!
//! The transform is written here with `libm`, since the FFT crates choose their code and their sines by platform.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use super::mixer::Mixer;
use super::soundtrack::Soundtrack;
use super::{SAMPLE_RATE, Stereo, sample_at};

/// The samples around a moment that are measured: 85 ms, of which the middle third counts most.
const WINDOW: usize = 4096;
const BIN_HZ: f64 = SAMPLE_RATE as f64 / WINDOW as f64;
const HIGHEST_HZ: f64 = SAMPLE_RATE as f64 / 2.0;

/// The cosine and sine of each step of a turn.
static TURN: LazyLock<Vec<[f64; 2]>> = LazyLock::new(|| {
    let angles = (0..WINDOW).map(|step| TAU * step as f64 / WINDOW as f64);
    angles.map(|angle| [libm::cos(angle), libm::sin(angle)]).collect()
});

/// Measures one soundtrack, without its cues. It does nothing until it is asked.
#[derive(Default)]
pub struct Analyser {
    pub soundtrack: Arc<Soundtrack>,
    state: Mutex<(Mixer, Option<LastAnswer>)>,
}

/// The last sample that was asked about, and the spectrum there.
type LastAnswer = (i64, Arc<Spectrum>);

impl Analyser {
    pub fn new(soundtrack: Arc<Soundtrack>) -> Self {
        Self { soundtrack, state: Mutex::default() }
    }

    pub fn at(&self, time: f64) -> Arc<Spectrum> {
        let middle = sample_at(time);
        let (mixer, last) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| *known != middle);
        let (_, spectrum) = last.get_or_insert_with(|| {
            let mut samples = vec![[0.0; 2]; WINDOW];
            mixer.fill(&self.soundtrack, middle - WINDOW as i64 / 2, &mut samples);
            (middle, Arc::new(Spectrum::new(&samples)))
        });
        spectrum.clone()
    }
}

impl fmt::Debug for Analyser {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.soundtrack.fmt(formatter)
    }
}

/// The sound around one moment. Every measure is a root mean square over both channels.
#[derive(Debug)]
pub struct Spectrum {
    pub level: f64,
    /// Under a Hann window, and scaled so that the sum of all squares is the mean power.
    weighted: Vec<[f64; 2]>,
    /// For each bin, the power in those before it.
    power_before: OnceLock<Vec<f64>>,
}

impl Spectrum {
    fn new(samples: &[Stereo]) -> Self {
        // The mean square of a Hann window is 3/8.
        let scale = (0.375 * 2.0 * WINDOW as f64).sqrt().recip();
        let weigh = |(&[left, right], &[cosine, _]): (&Stereo, &[f64; 2])| {
            let weight = (0.5 - 0.5 * cosine) * scale;
            [f64::from(left) * weight, f64::from(right) * weight]
        };
        let weighted = Vec::from_iter(samples.iter().zip(&*TURN).map(weigh));
        Self { level: weighted.iter().map(power).sum::<f64>().sqrt(), weighted, power_before: OnceLock::new() }
    }

    pub fn band(&self, low_hz: f64, high_hz: f64) -> f64 {
        (self.power_below(high_hz) - self.power_below(low_hz)).max(0.0).sqrt()
    }

    /// The power below `N` frequencies from 0 to 24 kHz, whose square roots are evenly spaced. Shaders read this.
    pub fn power_table<const N: usize>(&self) -> [f32; N] {
        let share = |index: usize| index as f64 / (N - 1) as f64;
        std::array::from_fn(|index| self.power_below(HIGHEST_HZ * share(index) * share(index)) as f32)
    }

    /// A bin's power is spread evenly over its width. The first and the last bin are half as wide as the others.
    fn power_below(&self, hz: f64) -> f64 {
        let before = self.power_before.get_or_init(|| {
            // With the channels as the real and the imaginary part, a bin and its mirror image hold the power of both.
            let (bins, mut sum) = (transform(&self.weighted), 0.0);
            let sums = (0..=WINDOW / 2).map(|bin| {
                let mirrored = if bin % (WINDOW / 2) == 0 { 0.0 } else { power(&bins[WINDOW - bin]) };
                sum += (power(&bins[bin]) + mirrored) / WINDOW as f64;
                sum
            });
            [0.0].into_iter().chain(sums).collect()
        });
        let place = hz.clamp(0.0, HIGHEST_HZ) / BIN_HZ;
        let bin = place.round();
        let (low, high) = ((bin - 0.5).max(0.0), (bin + 0.5).min(HIGHEST_HZ / BIN_HZ));
        let (below, above) = (before[bin as usize], before[bin as usize + 1]);
        below + (above - below) * (place - low) / (high - low)
    }
}

fn power(&[first, second]: &[f64; 2]) -> f64 {
    first * first + second * second
}

/// The discrete Fourier transform of `WINDOW` complex numbers, by Cooley and Tukey's halving.
fn transform(numbers: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let reversed = |index: usize| index.reverse_bits() >> (usize::BITS - WINDOW.ilog2());
    let (mut bins, turn) = (Vec::from_iter((0..WINDOW).map(|index| numbers[reversed(index)])), TURN.as_slice());
    for half in (0..WINDOW.ilog2()).map(|round| 1 << round) {
        for group in bins.chunks_mut(2 * half) {
            for index in 0..half {
                let ([cosine, sine], [x, y], [u, v]) =
                    (turn[index * (WINDOW / 2 / half)], group[index], group[index + half]);
                let (u, v) = (u * cosine + v * sine, v * cosine - u * sine);
                (group[index], group[index + half]) = ([x + u, y + v], [x - u, y - v]);
            }
        }
    }
    bins
}
