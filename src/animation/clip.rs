//! A clip's value between its keys, as the glTF 2.0 specification defines it in its appendix C.

use glam::{DQuat, DVec3, DVec4};

use super::sampler::{Span, between};
use crate::asset::{Interpolation, Track};

pub(super) fn vector(track: &Track, time: f64) -> DVec3 {
    let reader = Reader::at(track, time);
    DVec3::from([0, 1, 2].map(|axis| reader.component(axis)))
}

pub(super) fn rotation(track: &Track, time: f64) -> DQuat {
    let reader = Reader::at(track, time);
    let unit = |components: [f64; 4]| DVec4::from(components).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    if track.interpolation == Interpolation::Linear {
        let [from, to] =
            [reader.span.from, reader.span.to].map(|key| unit([0, 1, 2, 3].map(|axis| reader.value(key, axis))));
        slerp(from, to, reader.span.progress)
    } else {
        unit([0, 1, 2, 3].map(|axis| reader.component(axis)))
    }
}

/// Up to four numbers. Those that the track lacks are 1, which makes a colour opaque.
pub(super) fn numbers(track: &Track, time: f64) -> DVec4 {
    let reader = Reader::at(track, time);
    DVec4::from([0, 1, 2, 3].map(|axis| if axis < track.width { reader.component(axis) } else { 1.0 }))
}

/// 0 for a morph target that the track does not cover.
pub(super) fn weight(track: &Track, time: f64, target: usize) -> f32 {
    if target < track.width { Reader::at(track, time).component(target) as f32 } else { 0.0 }
}

/// By the shortest arc.
pub(super) fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    from.slerp(to, share).normalize()
}

/// A track at one moment.
struct Reader<'a> {
    track: &'a Track,
    span: Span,
}

impl<'a> Reader<'a> {
    fn at(track: &'a Track, time: f64) -> Self {
        // Keys are 32-bit, so one meant for this very moment may lie just after it.
        let slack = (f64::from(time as f32) - time).max(0.0);
        Self { track, span: Span::find(&track.times, |&key| key.into(), time, slack) }
    }

    fn value(&self, element: usize, axis: usize) -> f64 {
        self.track.values[element * self.track.width + axis].into()
    }

    fn component(&self, axis: usize) -> f64 {
        let (Span { from, to, progress, .. }, value) = (self.span, |element| self.value(element, axis));
        match self.track.interpolation {
            Interpolation::Step => value(from),
            Interpolation::Linear => between([value(from), value(to), progress]),
            Interpolation::Cubic => {
                self.span.cubic([3 * from + 1, 3 * to + 1].map(value), [3 * from + 2, 3 * to].map(value))
            }
        }
    }
}
