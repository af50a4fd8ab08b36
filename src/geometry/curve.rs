//! Paths through a user's points, straight or curved.

use std::ops::{Add, Mul};

use glam::Vec3;

use super::{MAX_VERTICES, ShapeError};

/// The most degrees that a curve turns from one point to the next.
const STEP_DEGREES: f32 = 5.0;
/// The most points that a path may be written with.
const MAX_POINTS: usize = 1_000_000;

/// A point on a path.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub position: Vec3,
    /// Its place among the written points: 1.5 is halfway from the second to the third.
    place: f32,
}

impl Stop {
    /// Interpolates, at this stop, between values that are given for each written point.
    pub fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(self, values: &[T]) -> T {
        let [before, after] = [0, 1].map(|step| values[(self.place as usize + step) % values.len()]);
        before * (1.0 - self.place.fract()) + after * self.place.fract()
    }
}

/// The stops along a path, no two in a row alike. A closed path ends where it starts.
pub(super) fn path(points: &[Vec3], curved: bool, closed: bool) -> Result<Vec<Stop>, ShapeError> {
    if points.len() > MAX_POINTS {
        let message = format!("there are over {MAX_POINTS} points");
        return Err(ShapeError::new("points", message, "split the shape into several"));
    }
    let points = match points {
        [first, .., last] if closed && first != last => [points, &[*first]].concat(),
        _ => points.to_vec(),
    };
    let mut stops = Vec::new();
    for (index, &position) in points.iter().enumerate() {
        stops.push(Stop { position, place: index as f32 });
        if curved && index + 1 < points.len() {
            stops.extend(bend(&points, index, closed));
            ShapeError::check_size("points", stops.len(), "use fewer points, or leave out `curved`")?;
        }
    }
    stops.dedup_by(|stop, before| stop.position.distance_squared(before.position) < f32::MIN_POSITIVE);
    Ok(stops)
}

/// Whether `path` is sure to succeed, and to stay within `MAX_VERTICES` at `vertices_per_stop`.
pub(super) fn is_surely_small(points: usize, curved: bool, vertices_per_stop: usize) -> bool {
    // A curve turns by at most 180 degrees between two points.
    let stops_per_point = if curved { (180.0 / STEP_DEGREES) as usize + 2 } else { 1 };
    points <= MAX_POINTS && (points + 1) * stops_per_point <= MAX_VERTICES / vertices_per_stop
}

/// Whether `path` is sure to give two stops or more.
pub(super) fn surely_has_length(mut points: impl Iterator<Item = Vec3>) -> bool {
    let Some(first) = points.next() else { return false };
    points.any(|point| point.distance_squared(first) >= f32::MIN_POSITIVE)
}

/// The distance along a path to each stop, as a share of its length.
pub(super) fn shares(stops: &[Stop]) -> Vec<f32> {
    shares_along(stops.iter().map(|stop| stop.position))
}

pub(super) fn shares_along(points: impl Iterator<Item = Vec3> + Clone) -> Vec<f32> {
    let mut distances = vec![0.0];
    for (from, to) in points.clone().zip(points.skip(1)) {
        distances.push(distances[distances.len() - 1] + f64::from(from.distance(to)));
    }
    let length = distances[distances.len() - 1].max(f64::MIN_POSITIVE);
    distances.into_iter().map(|distance| (distance / length) as f32).collect()
}

/// The stops between a point and the next, on a cubic that leaves each point midway between its two chords.
fn bend(points: &[Vec3], index: usize, closed: bool) -> impl Iterator<Item = Stop> {
    let spans = points.len() - 1;
    let heading = |span: usize| (points[span % spans + 1] - points[span % spans]).normalize_or_zero();
    let (from, to, chord) = (points[index], points[index + 1], heading(index));
    let before = if index > 0 || closed { heading(index + spans - 1) } else { Vec3::ZERO };
    let after = if index + 1 < spans || closed { heading(index + 1) } else { Vec3::ZERO };
    let tangent = |neighbor: Vec3| (neighbor != Vec3::ZERO).then(|| (neighbor + chord).normalize_or(chord));
    // At an end or a corner, mirroring the far tangent continues the arc.
    let mirrored =
        |tangent: Option<Vec3>| tangent.map_or(chord, |tangent| -tangent.reflect(chord.normalize_or(Vec3::X)));
    let (start, end) = (tangent(before), tangent(after));
    let tangents = [start.unwrap_or(mirrored(end)), end.unwrap_or(mirrored(start))];

    let cosines = tangents.map(|tangent| tangent.dot(chord).clamp(0.0, 1.0));
    // Bézier handles of this length make a curve through points on a circle follow that circle.
    let [out, back] = [0, 1].map(|side| tangents[side] * from.distance(to) * 2.0 / (3.0 * (1.0 + cosines[side])));
    let turn_degrees = (libm::acosf(cosines[0]) + libm::acosf(cosines[1])).to_degrees();
    let steps = if chord == Vec3::ZERO { 1 } else { (turn_degrees / STEP_DEGREES).ceil() as u32 };
    (1..steps).map(move |step| {
        let t = step as f32 / steps as f32;
        let s = 1.0 - t;
        let position = from * s.powi(3) + ((from + out) * s + (to - back) * t) * 3.0 * s * t + to * t.powi(3);
        Stop { position, place: index as f32 + t }
    })
}
