//! Adding up clips and cues. Any part of the mix has the same samples, whatever was mixed before it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;

use super::sound::Sound;
use super::soundtrack::{Cue, Soundtrack};
use super::{SAMPLE_RATE, Stereo, sample_at};

const SECOND: i64 = SAMPLE_RATE as i64;
/// How many samples are mixed at a time.
const PART: usize = 4800;
/// So many decoded seconds are kept, which take 12 MB, or more while they are being heard.
const KEPT_SECONDS: usize = 32;
/// When one sound is cued more often than this while it rings, the oldest stops.
const MAX_RINGING: usize = 128;

/// Holds the cues that ring, and the seconds that it decoded last. It can be given a new soundtrack at any time.
#[derive(Default)]
pub struct Mixer {
    /// By the sound's name: the first sample and the volume of each cue, in order of time.
    cues: BTreeMap<Arc<str>, VecDeque<(i64, f32)>>,
    decoded: Decoded,
}

impl Mixer {
    /// Adds a cue to the mix. It is forgotten once `fill` has been asked for samples after its end.
    pub fn cue(&mut self, cue: &Cue) {
        let (cues, start) = (self.cues.entry(cue.sound.clone()).or_default(), sample_at(cue.time));
        cues.insert(cues.partition_point(|&(other, _)| other <= start), (start, cue.volume));
    }

    pub fn forget_cues(&mut self) {
        self.cues.clear();
    }

    /// Writes the mix from sample number `start` on, held to full scale. Each second of a file that is not yet decoded
    /// takes a few milliseconds.
    pub fn fill(&mut self, soundtrack: &Soundtrack, start: i64, samples: &mut [Stereo]) {
        samples.fill([0.0; 2]);
        for (part, start) in samples.chunks_mut(PART).zip((start..).step_by(PART)) {
            self.add_clips(soundtrack, start, part);
            self.add_cues(soundtrack, start, part);
            self.decoded.end_part();
        }
        samples.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    }

    fn add_clips(&mut self, soundtrack: &Soundtrack, start: i64, part: &mut [Stereo]) {
        let end = start + part.len() as i64;
        for clip in soundtrack.clips.iter().filter(|clip| sample_at(clip.start) < end) {
            let span = clip.samples();
            let (mut at, end) = (span.start.max(start), span.end.min(end));
            while at < end {
                let (in_sound, unbroken) = clip.place_in_sound(at);
                let until = at + unbroken.min(end - at);
                let sums = &mut part[(at - start) as usize..(until - start) as usize];
                self.decoded.add(&clip.sound, in_sound, &clip.volumes(at..until), sums);
                at = until;
            }
        }
    }

    fn add_cues(&mut self, soundtrack: &Soundtrack, start: i64, part: &mut [Stereo]) {
        let end = start + part.len() as i64;
        for (name, cues) in &mut self.cues {
            let Some(sound) = soundtrack.sound(name) else {
                cues.clear();
                continue;
            };
            let end_of = |cues: &VecDeque<(i64, f32)>, index: usize| {
                let cut = cues.get(index + MAX_RINGING).map_or(i64::MAX, |&(later, _)| later);
                cut.min(cues[index].0 + sound.samples())
            };
            while !cues.is_empty() && end_of(cues, 0) <= start {
                cues.pop_front();
            }
            for (index, &(first, volume)) in cues.iter().enumerate().take_while(|(_, (first, _))| *first < end) {
                let (at, until) = (first.max(start), end_of(cues, index).min(end));
                let sums = &mut part[(at - start) as usize..(until - start) as usize];
                self.decoded.add(sound, at - first, &vec![volume; sums.len()], sums);
            }
        }
    }
}

#[derive(Default)]
struct Decoded {
    /// Each second of a sound, and the part in which it was last used.
    seconds: HashMap<(Sound, i64), (Vec<Stereo>, u64)>,
    part: u64,
}

impl Decoded {
    /// Adds a sound, from its sample number `start` on, to `sums`.
    fn add(&mut self, sound: &Sound, start: i64, volumes: &[f32], sums: &mut [Stereo]) {
        let end = (start + sums.len() as i64).min(sound.samples());
        for second in (start / SECOND..=(end - 1) / SECOND).filter(|_| start < end) {
            let (samples, used) =
                self.seconds.entry((sound.clone(), second)).or_insert_with(|| (sound.second(second), 0));
            *used = self.part;
            let first = start.max(second * SECOND);
            let (skipped, samples) = ((first - start) as usize, &samples[(first - second * SECOND) as usize..]);
            let (mut index, count) = (0, samples.len().min(sums.len() - skipped));
            let (sums, volumes) = (&mut sums[skipped..][..count], &volumes[skipped..][..count]);
            // A plain loop keeps a build without optimisation fast enough to play sound.
            while index < count {
                sums[index][0] += samples[index][0] * volumes[index];
                sums[index][1] += samples[index][1] * volumes[index];
                index += 1;
            }
        }
    }

    fn end_part(&mut self) {
        while self.seconds.len() > KEPT_SECONDS {
            let oldest = self.seconds.values().map(|&(_, used)| used).min();
            let Some(oldest) = oldest.filter(|&used| used < self.part) else { break };
            self.seconds.retain(|_, &mut (_, used)| used != oldest);
        }
        self.part += 1;
    }
}
