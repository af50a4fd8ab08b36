//! A sound's place on the timeline, and its volume there.

use std::ops::{Bound, Range};
use std::sync::Arc;

use super::sound::Sound;
use super::{SAMPLE_RATE, sample_at, time_of};
use crate::animation::Keyframes;
use crate::diagnostic::Diagnostic;
use crate::format::schema::{Kind, Limits};
use crate::format::{At, AudioClip, Origin, Scene};

/// One item of the scene's `audio`, with its markers resolved.
#[derive(Clone, Debug)]
pub struct Clip {
    pub origin: Origin,
    pub written: AudioClip,
    pub sound: Sound,
    /// When it starts, in seconds.
    pub start: f64,
    pub volume_keys: Option<Arc<Keyframes>>,
    until: Option<f64>,
}

impl Clip {
    /// Its `at` and `until` in seconds. Unlike `end`, this reads no file.
    pub(super) fn times(&self) -> [Option<f64>; 2] {
        [Some(self.start), self.until]
    }

    /// Gives the clip's first mistake, if it has one. A clip whose `sound` did not load is only checked.
    pub fn new(
        written: &AudioClip,
        origin: Origin,
        scene: &Scene,
        sound: Option<Sound>,
    ) -> Result<Option<Self>, Diagnostic> {
        let wrong = |field: &str, problem: Diagnostic| origin.join(field).point(problem);
        let seconds = |field, at: &At| at.seconds(&scene.markers).map_err(|problem| wrong(field, problem));
        let (start, from) = (seconds("at", &written.at)?, written.from.0);
        let mut until = written.until.as_ref().map(|at| seconds("until", at)).transpose()?;
        if let Some(until) = until.filter(|&until| until <= start) {
            let problem =
                Diagnostic::error(format!("this clip stops at {until} s, but does not start until {start} s"));
            return Err(wrong("until", problem.hint("`until` is a time on the timeline, and must come after `at`")));
        }
        if written.to.is_some_and(|to| to.0 <= from) {
            let problem = Diagnostic::error(format!("`to` must come after `from`, which is {from}"));
            return Err(wrong("to", problem.hint("both are seconds from the start of the file")));
        }
        if written.looped && written.fade_out.0 > 0.0 && until.is_none() {
            let problem = Diagnostic::error("this loop never ends, so it cannot fade out");
            let problem = || wrong("fade_out", problem.hint("give it an `until`, or give the scene a `duration`"));
            until = Some(scene.duration.ok_or_else(problem)?.0);
        }
        let mut volume_keys = None;
        for (name, track) in written.keys.iter() {
            let origin = origin.join("keys").join(name.as_str());
            if name != "volume" {
                let problem = Diagnostic::error(format!("a clip has no track `{name}`"));
                return Err(origin.point_at_key(problem.hint("only its `volume` can be keyed")));
            }
            let amount = Kind::Number(Limits { whole: false, min: Bound::Included(0.0), max: Bound::Unbounded });
            volume_keys = Keyframes::read(track, &origin, &amount.into(), &scene.markers)?.map(Arc::new);
        }
        Ok(sound.map(|sound| Self { origin, written: written.clone(), sound, start, volume_keys, until }))
    }

    /// Says so if the trim leaves nothing to hear.
    pub fn warning(&self) -> Option<Diagnostic> {
        let from = self.written.from.0;
        (from > 0.0 && from >= self.sound.seconds() && self.sound.damage().is_none()).then(|| {
            let problem = format!("this clip is silent, since its file is only {:.3} s long", self.sound.seconds());
            let hint = "`from` is a time in the file; `at` places the clip on the timeline";
            self.origin.join("from").point(Diagnostic::warning(problem).hint(hint))
        })
    }

    /// When it ends, in seconds. `None` for a loop that never does.
    pub fn end(&self) -> Option<f64> {
        Some(self.samples().end).filter(|&end| end < i64::MAX).map(time_of)
    }

    /// The seconds between `from` and `to`, after which a loop repeats.
    pub fn period(&self) -> f64 {
        (self.written.to.map_or_else(|| self.sound.seconds(), |to| to.0) - self.written.from.0).max(0.0)
    }

    /// The volume at a time, with keys and fades.
    pub fn volume_at(&self, time: f64) -> f32 {
        self.keyed_volume(time) * self.fade(sample_at(time), &self.samples())
    }

    /// The samples of the mix that it covers.
    pub(super) fn samples(&self) -> Range<i64> {
        let (start, until) = (sample_at(self.start), self.until.map_or(i64::MAX, sample_at));
        let end_in_file = self.written.to.map_or_else(|| self.sound.samples(), |to| sample_at(to.0));
        let own_end = start + end_in_file - sample_at(self.written.from.0);
        start..if self.written.looped && own_end > start { until } else { until.min(own_end) }.max(start)
    }

    /// The sound's own sample that is heard at `sample` of the mix, and how many follow it before the clip repeats.
    /// Each repeat is placed on its own, so that a period which is no whole number of samples does not drift.
    pub(super) fn place_in_sound(&self, sample: i64) -> (i64, i64) {
        let (from, elapsed) = (sample_at(self.written.from.0), sample - sample_at(self.start));
        if !self.written.looped {
            return (from + elapsed, i64::MAX);
        }
        let period = (self.period() * f64::from(SAMPLE_RATE)).max(1.0);
        let start_of = |repeat: f64| (repeat * period).round() as i64;
        let repeat = (elapsed as f64 / period).floor();
        let repeat = if start_of(repeat + 1.0) <= elapsed { repeat + 1.0 } else { repeat };
        (from + (elapsed - start_of(repeat)).max(0), (start_of(repeat + 1.0) - elapsed).max(1))
    }

    /// The volume at each of some samples. Keys are read once a millisecond, so that a step does not click.
    pub(super) fn volumes(&self, samples: Range<i64>) -> Vec<f32> {
        const STEP: i64 = SAMPLE_RATE as i64 / 1000;
        let (span, count) = (self.samples(), (samples.end - samples.start) as usize);
        let mut volumes = vec![self.written.volume.f32(); count];
        if self.volume_keys.is_some() {
            let first = samples.start / STEP;
            let read = Vec::from_iter((first..=samples.end / STEP + 1).map(|at| self.keyed_volume(time_of(at * STEP))));
            for (volume, sample) in volumes.iter_mut().zip(samples.clone()) {
                let (step, share) = ((sample / STEP - first) as usize, (sample % STEP) as f32 / STEP as f32);
                *volume = read[step] + (read[step + 1] - read[step]) * share;
            }
        }
        if self.fade(samples.start, &span) < 1.0 || self.fade(samples.end, &span) < 1.0 {
            volumes.iter_mut().zip(samples).for_each(|(volume, sample)| *volume *= self.fade(sample, &span));
        }
        volumes
    }

    fn keyed_volume(&self, time: f64) -> f32 {
        self.volume_keys.as_ref().map_or(self.written.volume.0, |keys| keys.number_at(time)) as f32
    }

    fn fade(&self, sample: i64, span: &Range<i64>) -> f32 {
        let ramp =
            |samples: i64, seconds: f64| if seconds > 0.0 { (time_of(samples) / seconds).clamp(0.0, 1.0) } else { 1.0 };
        let left = span.end.saturating_sub(sample);
        (ramp(sample - span.start, self.written.fade_in.0) * ramp(left, self.written.fade_out.0)) as f32
    }
}
