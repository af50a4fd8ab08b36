//! A pipe along a user's path.

use glam::{Quat, Vec3};

use crate::format::Tube;
use crate::geometry::sweep::{Body, Ring, RingSource, Rings, Sweep};
use crate::geometry::{CREASE_DEGREES, Geometry, Mesh, ShapeError, curve};

/// The most that a mitre stretches a ring, so that a hairpin does not grow a spike.
const MAX_MITRE: f32 = 3.0;

/// A straight stretch of the path.
#[derive(Clone, Copy)]
struct Span {
    heading: Vec3,
    /// Perpendicular to `heading`. It turns as little as possible from span to span, so the pipe does not twist.
    side: Vec3,
    /// How fast the radius grows.
    flare: f32,
}

impl Span {
    fn side_towards(self, heading: Vec3) -> Vec3 {
        let side = Quat::from_rotation_arc(self.heading, heading) * self.side;
        side.reject_from_normalized(heading).normalize()
    }

    fn spokes(self, twist: f32) -> [Vec3; 2] {
        let side = Quat::from_axis_angle(self.heading, twist) * self.side;
        [side, side.cross(self.heading)]
    }
}

/// Checks a tube, building it only if quick tests cannot show that it is valid.
pub(crate) fn check(shape: &Tube) -> Result<(), ShapeError> {
    ShapeError::check_one_each("radii", shape.radii.len(), "points", shape.points.len())?;
    let is_sound = curve::is_surely_small(shape.points.len(), shape.curved, 2 * shape.segments.0 as usize)
        && curve::surely_has_length(shape.points.items().map(|point| point.vec3()));
    if is_sound { Ok(()) } else { tube(shape).map(drop) }
}

pub(crate) fn tube(tube: &Tube) -> Result<Geometry, ShapeError> {
    ShapeError::check_one_each("radii", tube.radii.len(), "points", tube.points.len())?;
    let points: Vec<_> = tube.points.iter().map(|point| point.vec3()).collect();
    let stops = curve::path(&points, tube.curved, tube.closed)?;
    if stops.len() < 2 {
        return Err(ShapeError::new("points", "the tube has no length", "give at least two different points"));
    }
    let written_radii: Vec<_> = tube.radii.iter().map(|radius| radius.f32()).collect();
    let radius =
        |stop: curve::Stop| if written_radii.is_empty() { tube.radius.f32() } else { stop.blend(&written_radii) };

    let mut spans: Vec<Span> = Vec::new();
    for &[from, to] in stops.array_windows() {
        let (heading, length) = (to.position - from.position).normalize_and_length();
        let first_side = || heading.cross(Vec3::Z).normalize_or(Vec3::X);
        let side = spans.last().map_or_else(first_side, |before| before.side_towards(heading));
        spans.push(Span { heading, side, flare: (radius(to) - radius(from)) / length });
    }
    let (first, last) = (spans[0], spans[spans.len() - 1]);
    // Carried round a loop, the side comes back turned. Spreading that turn along the loop makes the ends meet.
    let arrived = last.side_towards(first.heading);
    let mismatch = libm::atan2f(arrived.cross(first.side).dot(first.heading), arrived.dot(first.side));
    let whole_twist = if tube.closed { mismatch } else { 0.0 };

    let mut rings = Vec::new();
    for (index, (&stop, share)) in stops.iter().zip(curve::shares(&stops)).enumerate() {
        let before = spans[..index].last().copied().unwrap_or(if tube.closed { last } else { first });
        let after = spans.get(index).copied().unwrap_or(if tube.closed { first } else { last });
        let before = if index == 0 { Span { side: after.side_towards(before.heading), ..before } } else { before };
        rings.extend(joint(stop.position, radius(stop), [before, after], whole_twist * share, 1.0 - share));
    }
    if tube.closed {
        seal(&mut rings);
    }
    let sweep = |rings, is_loop: bool| {
        let rings = Rings::new(rings, tube.capped && !is_loop);
        let body = if tube.capped || is_loop { Body::Closed } else { Body::Open };
        Sweep::new(RingSource::Fixed(rings), tube.segments, tube.faceted).checked_geometry(body)
    };
    if tube.drawn.0 == 1.0 {
        return sweep(rings, tube.closed);
    }
    let part = first_rings(&rings, tube.drawn.f32());
    // The bounds are those of the whole tube, so that the view does not depend on how much is drawn.
    let bounds = sweep(rings, tube.closed)?.bounds;
    let part = if part.len() < 2 { Geometry::from_mesh(Mesh::default()) } else { sweep(part, false)? };
    Ok(Geometry { bounds, ..part })
}

/// The rings up to a share of the length, with a last one on the surface that the whole tube has there.
fn first_rings(rings: &[Ring], share: f32) -> Vec<Ring> {
    let v = 1.0 - share;
    let mut part = Vec::from_iter(rings.iter().copied().take_while(|ring| ring.v > v));
    if let Some((&from, to)) = part.last().zip(rings.get(part.len())) {
        let fraction = (from.v - v) / (from.v - to.v);
        let between = |from: [Vec3; 2], to: [Vec3; 2]| [0, 1].map(|spoke| from[spoke].lerp(to[spoke], fraction));
        part.push(Ring {
            center: from.center.lerp(to.center, fraction),
            spokes: between(from.spokes, to.spokes),
            normal_spokes: between(from.normal_spokes, to.normal_spokes),
            normal_lean: from.normal_lean.lerp(to.normal_lean, fraction),
            v,
        });
    }
    part
}

/// The ring where two spans meet, cut like a mitre: once if the bend is gentle, and twice if it is a corner.
fn joint(center: Vec3, radius: f32, [before, after]: [Span; 2], twist: f32, v: f32) -> Vec<Ring> {
    let midway = (before.heading + after.heading).normalize_or(before.heading);
    let slide = before.heading / before.heading.dot(midway).max(1.0 / MAX_MITRE);
    let spokes = before.spokes(twist).map(|spoke| (spoke - slide * spoke.dot(midway)) * radius);
    let ring = |heading: Vec3, flare: f32| {
        let normal_spokes = Span { heading, side: before.side_towards(heading), flare }.spokes(twist);
        Ring { center, spokes, normal_spokes, normal_lean: -heading * flare, v }
    };
    if before.heading.dot(after.heading) > libm::cosf(CREASE_DEGREES.to_radians()) {
        vec![ring(midway, before.flare.midpoint(after.flare))]
    } else {
        vec![ring(before.heading, before.flare), ring(after.heading, after.flare)]
    }
}

/// Makes a loop's last rings exactly its first, where rounding has left them a hair apart.
fn seal(rings: &mut [Ring]) {
    let first = rings[0];
    for ring in rings.iter_mut().rev().take(2).filter(|ring| ring.center == first.center) {
        ring.spokes = first.spokes;
    }
}
