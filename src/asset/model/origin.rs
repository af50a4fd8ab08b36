//! Meshes at map coordinates, where 32 bits would snap vertices to steps of half a metre.
//!
//! Their vertices are kept as offsets from an origin near them, which becomes their node's position.

use glam::{DVec3, Vec3};

use super::loader::Loader;
use crate::diagnostic::Diagnostic;

/// From this distance on, 32 bits do not tell hundredths apart.
const FAR: f64 = 1e5;
/// How many vertices are sampled to judge a mesh.
const SAMPLES: usize = 1024;

pub(super) fn sample<T>(all: impl ExactSizeIterator<Item = T>) -> impl Iterator<Item = T> {
    let step = all.len().div_ceil(SAMPLES).max(1);
    all.step_by(step)
}

/// An origin near `points` if most are far from zero compared with their spread, or else zero. It is a round number
/// that `f32` holds exactly, so neighbouring tiles mostly share it.
pub(super) fn near(points: impl ExactSizeIterator<Item = DVec3>) -> DVec3 {
    let points: Vec<_> = sample(points).filter(|point| point.is_finite()).collect();
    if points.is_empty() {
        return DVec3::ZERO;
    }
    // A few stray vertices, such as one left at zero, do not count.
    let sorted = [0, 1, 2].map(|axis| {
        let mut values: Vec<_> = points.iter().map(|point| point[axis]).collect();
        values.sort_by(f64::total_cmp);
        values
    });
    let rank = |rank: usize| DVec3::from(sorted.each_ref().map(|values| values[rank]));
    let (count, middle) = (points.len(), rank(points.len() / 2));
    let spread = (rank(count - 1 - count / 16) - rank(count / 16)).max_element();
    let distance = middle.abs().max_element();
    if distance <= spread * if distance > FAR { 16.0 } else { 4096.0 } || (spread == 0.0 && distance <= FAR) {
        return DVec3::ZERO;
    }
    let step = (64.0 * spread).min(1024.0).max(spread).max(1e-6).log2().ceil().exp2();
    ((middle / step).round() * step).as_vec3().as_dvec3()
}

/// As `near`, for one object of a file whose origin is `shared`. Only one that is far from the rest has its own.
pub(super) fn of_object(points: impl ExactSizeIterator<Item = DVec3>, shared: DVec3) -> DVec3 {
    let points: Vec<_> = sample(points).collect();
    let is_apart = points.iter().all(|point| (*point - shared).abs().max_element() > FAR);
    if is_apart { near(points.into_iter()) } else { shared }
}

/// Each point's offset from `origin`, with a warning if even that spoils their shape.
pub(super) fn offsets(points: &[DVec3], origin: DVec3, loader: &mut Loader) -> Vec<Vec3> {
    let offsets: Vec<_> = points.iter().map(|point| (*point - origin).as_vec3()).collect();
    let is_spoilt = |at: &usize| {
        let (exact, kept) = (points[at + 1] - points[*at], offsets[at + 1].as_dvec3() - offsets[*at].as_dvec3());
        // Ignore pairs that differ only by the exporter's rounding, as they are meant to coincide.
        exact.length() > 1e-9 * points[*at].length() && exact.distance(kept) > exact.length() / 16.0
    };
    let steps = || sample(0..points.len().saturating_sub(1));
    if steps().filter(|at| offsets[*at].abs().max_element() > FAR as f32).filter(is_spoilt).count()
        > steps().count() / 16
    {
        let warning = Diagnostic::warning("a mesh's parts are so far apart that their shapes are rounded");
        loader.warn(warning.hint("export each place as an object or a file of its own"));
    }
    offsets
}
