//! A track's value between its keys, as the glTF 2.0 specification defines it in its appendix C.

use glam::{DQuat, DVec3, DVec4};

use crate::asset::{Interpolation, Track};

pub(super) fn vector(track: &Track, time: f64) -> DVec3 {
    let span = Span::at(track, time);
    DVec3::from([0, 1, 2].map(|axis| span.component(axis)))
}

pub(super) fn rotation(track: &Track, time: f64) -> DQuat {
    let span = Span::at(track, time);
    let unit = |components: [f64; 4]| DVec4::from(components).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    if track.interpolation == Interpolation::Linear {
        let [from, to] = span.keys.map(|key| unit([0, 1, 2, 3].map(|axis| span.value(key, axis))));
        slerp(from, to, span.progress)
    } else {
        unit([0, 1, 2, 3].map(|axis| span.component(axis)))
    }
}

/// 0 for a morph target that the track does not cover.
pub(super) fn weight(track: &Track, time: f64, target: usize) -> f32 {
    if target < track.width { Span::at(track, time).component(target) as f32 } else { 0.0 }
}

/// By the shortest arc.
pub(super) fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    from.slerp(to, share).normalize()
}

/// The keys on either side of a moment. Outside the track, both are its nearest key.
struct Span<'a> {
    track: &'a Track,
    keys: [usize; 2],
    seconds: f64,
    /// From 0 at the first key to 1 at the second.
    progress: f64,
}

impl<'a> Span<'a> {
    fn at(track: &'a Track, time: f64) -> Self {
        // Keys are 32-bit, so one meant for this very moment may lie just after it.
        let passed = track.times.partition_point(|&key| key <= time as f32);
        let keys = [passed.saturating_sub(1), passed.min(track.times.len() - 1)];
        let [start, end] = keys.map(|key| f64::from(track.times[key]));
        let progress = if end > start { ((time - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 };
        Self { track, keys, seconds: end - start, progress }
    }

    fn value(&self, element: usize, axis: usize) -> f64 {
        self.track.values[element * self.track.width + axis].into()
    }

    fn component(&self, axis: usize) -> f64 {
        let ([from, to], t) = (self.keys, self.progress);
        let value = |element| self.value(element, axis);
        match self.track.interpolation {
            Interpolation::Step => value(from),
            Interpolation::Linear => value(from) + (value(to) - value(from)) * t,
            Interpolation::Cubic => {
                let (start, leaving) = (value(3 * from + 1), value(3 * from + 2) * self.seconds);
                let (arriving, end) = (value(3 * to) * self.seconds, value(3 * to + 1));
                let eased = t * t * (3.0 - 2.0 * t);
                start + (end - start) * eased + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
            }
        }
    }
}
