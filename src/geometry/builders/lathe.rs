//! A user's outline turned about Y.

use glam::Vec2;

use crate::format::Lathe;
use crate::geometry::sweep::{Body, Ring, RingSource, Rings, Sweep};
use crate::geometry::{CREASE_DEGREES, Geometry, ShapeError, curve};

/// Checks a lathe, building it only if quick tests cannot show that it is valid.
pub(crate) fn check(shape: &Lathe) -> Result<(), ShapeError> {
    let is_sound = shape.points.iter().all(|point| point.dvec2().x >= 0.0)
        && shape.points.iter().any(|point| point.vec2().x > 0.0)
        && curve::is_surely_small(shape.points.len(), shape.curved, 2 * shape.segments.0 as usize)
        && curve::surely_has_length(shape.points.iter().map(|point| point.vec2().extend(0.0)));
    if is_sound { Ok(()) } else { lathe(shape).map(drop) }
}

pub(crate) fn lathe(lathe: &Lathe) -> Result<Geometry, ShapeError> {
    if let Some(index) = lathe.points.iter().position(|point| point.dvec2().x < 0.0) {
        let hint = "each point is (radius, y), and a radius is 0 or more";
        return Err(ShapeError::new("points", "this point has a negative radius", hint).item(index));
    }
    let written: Vec<_> = lathe.points.iter().map(|point| point.vec2().extend(0.0)).collect();
    let is_loop = written.len() > 3 && written.first() == written.last();
    let mut stops = curve::path(&written, lathe.curved, is_loop)?;
    if stops.len() < 2 || written.iter().all(|point| point.x == 0.0) {
        let hint = "give at least two different (radius, y) points, with a radius above 0";
        return Err(ShapeError::new("points", "the outline has no surface", hint));
    }
    let swept_area: f32 =
        stops.array_windows().map(|[a, b]| (a.position.x + b.position.x) * (b.position.y - a.position.y)).sum();
    if swept_area < 0.0 {
        stops.reverse();
    }

    let points: Vec<Vec2> =
        stops.iter().map(|stop| stop.position.truncate().with_x(stop.position.x.max(0.0))).collect();
    let faces: Vec<Vec2> =
        points.array_windows().map(|&[from, to]| -(to - from).normalize_or(Vec2::Y).perp()).collect();
    let mut rings = Vec::new();
    for (index, (&point, share)) in points.iter().zip(curve::shares(&stops)).enumerate() {
        let before = faces[..index].last().or(faces.last().filter(|_| is_loop));
        let after = faces.get(index).or(faces.first().filter(|_| is_loop));
        let normals = normals_at(point, before.copied(), after.copied());
        rings.extend(normals.into_iter().map(|normal| Ring::upright(point, normal, 1.0 - share)));
    }
    let is_closed = is_loop || (points[0].x == 0.0 && points[points.len() - 1].x == 0.0);
    let sweep = Sweep::new(RingSource::Fixed(Rings::new(rings, false)), lathe.segments, lathe.faceted);
    sweep.checked_geometry(if is_closed { Body::Closed } else { Body::Open })
}

/// One normal where the outline is smooth, and two at a corner, from those of the faces on each side.
fn normals_at(point: Vec2, before: Option<Vec2>, after: Option<Vec2>) -> Vec<Vec2> {
    let is_smooth = |a: Vec2, b: Vec2| a.dot(b) > libm::cosf(CREASE_DEGREES.to_radians());
    match (before, after) {
        (Some(before), Some(after)) if is_smooth(before, after) => vec![(before + after).normalize()],
        // On the axis, a face meets its own mirror image.
        (Some(face), None) | (None, Some(face)) if point.x == 0.0 && is_smooth(face, face.with_x(-face.x)) => {
            vec![Vec2::Y * face.y.signum()]
        }
        _ => before.into_iter().chain(after).collect(),
    }
}
