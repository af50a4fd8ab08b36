//! Changing a sound's rate to the mix's, with a Kaiser-windowed sinc.
//!
//! Each sample depends only on its place, and sums are made in a fixed order, so that every platform gives the same bits.

use std::f64::consts::PI;

use super::SAMPLE_RATE;

/// The filter's length at the lower of the two rates. With the next two, it passes 89% of the band that both rates
/// hold, and keeps what lies beyond the band 90 dB down.
const TAPS: f64 = 96.0;
const CUTOFF: f64 = 0.95;
const KAISER_BETA: f64 = 9.0;
/// Rates that need more filters than this blend the two nearest.
const MAX_PHASES: u64 = 512;
const LANES: usize = 8;

pub struct Resampler {
    rate: u64,
    taps: usize,
    phases: u64,
    /// A filter for each of `phases` places between two samples, and one for the next sample.
    filters: Vec<f32>,
}

/// The modified Bessel function of order 0, from its series.
fn bessel(x: f64) -> f64 {
    let (mut sum, mut term) = (1.0, 1.0);
    for k in 1..24 {
        term *= x * x / f64::from(4 * k * k);
        sum += term;
    }
    sum
}

impl Resampler {
    pub fn new(rate: u32) -> Self {
        let (rate, target) = (u64::from(rate), u64::from(SAMPLE_RATE));
        let phases = (1..MAX_PHASES).find(|phases| (phases * rate).is_multiple_of(target)).unwrap_or(MAX_PHASES);
        let narrowing = (target as f64 / rate as f64).min(1.0);
        let taps = ((TAPS / narrowing) as usize).next_multiple_of(LANES);
        let (half, mut filters) = (taps as f64 / 2.0, Vec::new());
        for phase in 0..=phases {
            let weights = Vec::from_iter((0..taps).map(|tap| {
                let distance = tap as f64 + 1.0 - half - phase as f64 / phases as f64;
                let (angle, across) = (PI * CUTOFF * narrowing * distance, distance / half);
                let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
                sinc * bessel(KAISER_BETA * (1.0 - across * across).max(0.0).sqrt())
            }));
            let sum: f64 = weights.iter().sum();
            filters.extend(weights.iter().map(|weight| (weight / sum) as f32));
        }
        Self { rate, taps, phases, filters }
    }

    /// How many samples are needed before the first one's place, and after the last one's.
    pub fn margin(&self) -> usize {
        self.taps / 2
    }

    /// `count` samples, the first of which is at `source[self.margin()]`.
    pub fn resample(&self, source: &[f32], count: usize) -> Vec<f32> {
        let target = u64::from(SAMPLE_RATE);
        let sample = |index: u64| {
            let (place, between) = (index * self.rate / target, index * self.rate % target * self.phases);
            let around = &source[place as usize + 1..][..self.taps];
            let filtered = |phase: u64| dot(around, &self.filters[phase as usize * self.taps..][..self.taps]);
            let near = filtered(between / target);
            match between % target {
                0 => near,
                rest => near + (filtered(between / target + 1) - near) * (rest as f32 / target as f32),
            }
        };
        (0..count as u64).map(sample).collect()
    }
}

/// The lanes are written out, which keeps a build without optimisation fast enough to play sound.
fn dot(samples: &[f32], weights: &[f32]) -> f32 {
    let (mut samples, mut weights) = (samples.as_chunks::<LANES>().0, weights.as_chunks::<LANES>().0);
    let mut sums = [0.0; LANES];
    while let ([x, later_samples @ ..], [w, later_weights @ ..]) = (samples, weights) {
        sums = [
            sums[0] + x[0] * w[0],
            sums[1] + x[1] * w[1],
            sums[2] + x[2] * w[2],
            sums[3] + x[3] * w[3],
            sums[4] + x[4] * w[4],
            sums[5] + x[5] * w[5],
            sums[6] + x[6] * w[6],
            sums[7] + x[7] * w[7],
        ];
        (samples, weights) = (later_samples, later_weights);
    }
    (sums[0] + sums[4]) + (sums[1] + sums[5]) + (sums[2] + sums[6]) + (sums[3] + sums[7])
}
