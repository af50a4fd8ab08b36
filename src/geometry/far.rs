//! Keeps `f32` precise for shapes far from their node, such as a route in map coordinates, by giving them an origin.

use glam::{DVec3, Vec3Swizzles};

use crate::format::{List, Pair, Shape, Triple};

/// Nearer than this, an `f32` steps by 0.0001 at most.
const FAR: f64 = 1024.0;
/// A shape that is larger than this share of its distance loses little to rounding.
const SMALL_SHARE: f64 = 1.0 / 16.0;

/// The shape moved next to its node, and the point that it was moved from. `None` if it is near enough already.
pub(super) fn brought_near(shape: &Shape) -> Option<(Shape, DVec3)> {
    let origin = match shape {
        Shape::Line(line) => far_origin(line.points.iter().map(|point| point.dvec3())),
        Shape::Points(dots) => far_origin(dots.positions.iter().map(|point| point.dvec3())),
        Shape::Tube(tube) => far_origin(tube.points.iter().map(|point| point.dvec3())),
        Shape::Mesh(mesh) => far_origin(mesh.positions.iter().map(|point| point.dvec3())),
        Shape::Extrusion(solid) => far_origin(solid.points.iter().map(on_ground)),
        _ => None,
    }?;
    let moved =
        |points: &mut List<Triple>| *points = points.iter().map(|point| (point.dvec3() - origin).into()).collect();
    let moved_outline = |points: &List<Pair>| {
        points.iter().map(|point| (on_ground(point) - origin).xz()).map(|point| Pair::new(point.x, point.y)).collect()
    };
    let mut near = shape.clone();
    match &mut near {
        Shape::Line(line) => moved(&mut line.points),
        Shape::Points(dots) => moved(&mut dots.positions),
        Shape::Tube(tube) => moved(&mut tube.points),
        Shape::Mesh(mesh) => moved(&mut mesh.positions),
        Shape::Extrusion(solid) => {
            (solid.points, solid.holes) =
                (moved_outline(&solid.points), solid.holes.iter().map(moved_outline).collect());
        }
        _ => {}
    }
    Some((near, origin))
}

fn on_ground(Pair([x, z]): &Pair) -> DVec3 {
    DVec3::new(x.0, 0.0, z.0)
}

/// The first point, rounded so that it seldom changes, if all are far out and close together.
fn far_origin(mut points: impl Iterator<Item = DVec3>) -> Option<DVec3> {
    let first = points.next().filter(|first| first.abs().max_element() > FAR)?;
    let reach = SMALL_SHARE * first.abs().max_element();
    points.all(|point| (point - first).abs().max_element() < reach).then(|| (first / 16.0).round() * 16.0)
}
