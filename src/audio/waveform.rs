//! The outline of a sound, for drawing it.

use std::ops::Range;
use std::sync::Arc;

use super::sound::{PASS_SECONDS, Sound};

/// The peaks in a second, at the two levels of detail.
const FINE: usize = 400;
const COARSE: usize = 10;

/// The lowest and the highest sample, where 32,767 is full scale.
type Peak = [i16; 2];

struct Second {
    fine: [Peak; FINE],
    coarse: [Peak; COARSE],
}

/// A sound's peaks as far as they have been worked out: 6 MB for an hour. Clones share them, so a thread that calls
/// [`Self::advance`] can hand out one after each call.
#[derive(Clone)]
pub struct Waveform {
    sound: Sound,
    seconds: Vec<Arc<Second>>,
}

fn widest(peaks: impl Iterator<Item = Peak>) -> Option<Peak> {
    peaks.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)])
}

impl Waveform {
    pub fn new(sound: &Sound) -> Self {
        Self { sound: sound.clone(), seconds: Vec::new() }
    }

    /// Works out ten more seconds, in some tens of milliseconds, and says whether any are left.
    pub fn advance(&mut self) -> bool {
        let (rate, frames) = (self.sound.rate() as usize, self.sound.file_frames());
        let start = frames.min(self.seconds.len() as i64 * rate as i64);
        let end = frames.min(start + PASS_SECONDS * rate as i64);
        if start == end {
            return false;
        }
        let [left, right] = self.sound.decode(start..end);
        for (left, right) in left.chunks(rate).zip(right.chunks(rate)) {
            let fine: [Peak; FINE] = std::array::from_fn(|index| {
                let part = (index * rate / FINE).min(left.len())..((index + 1) * rate / FINE).min(left.len());
                let (mut low, mut high) = (0.0_f32, 0.0_f32);
                for &sample in left[part.clone()].iter().chain(&right[part]) {
                    (low, high) = (low.min(sample), high.max(sample));
                }
                [low, high].map(|sample| (sample * f32::from(i16::MAX)) as i16)
            });
            let mut groups = fine.chunks(FINE / COARSE).filter_map(|group| widest(group.iter().copied()));
            let coarse = std::array::from_fn(|_| groups.next().unwrap_or_default());
            self.seconds.push(Arc::new(Second { fine, coarse }));
        }
        end < frames
    }

    /// The lowest and the highest sample in some seconds of the file, from -1 to 1. `None` where there are none yet.
    pub fn peak(&self, seconds: Range<f64>) -> Option<[f32; 2]> {
        let detail = if seconds.end - seconds.start >= 2.0 / COARSE as f64 { COARSE } else { FINE };
        let first = (seconds.start * detail as f64) as usize;
        let end = ((seconds.end * detail as f64).ceil() as usize).min(self.seconds.len() * detail);
        let peaks = (first..end).map(|index| {
            let second = &self.seconds[index / detail];
            if detail == FINE { second.fine[index % detail] } else { second.coarse[index % detail] }
        });
        widest(peaks).map(|peak| peak.map(|sample| f32::from(sample) / f32::from(i16::MAX)))
    }
}
