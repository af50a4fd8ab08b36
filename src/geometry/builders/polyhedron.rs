//! Regular polyhedra. Each is given by its corners and its faces' normals, which are the corners of its dual.

use std::f64::consts::TAU;

use glam::{DVec3, dvec2, dvec3};

use crate::format::{Polyhedron, PolyhedronKind};
use crate::geometry::{Geometry, Mesh};

/// Cosines that differ by less than this are the same but for rounding.
const ROUNDING: f64 = 1e-9;

pub(crate) fn polyhedron(&Polyhedron { kind, radius }: &Polyhedron) -> Geometry {
    let mut corners = match kind {
        PolyhedronKind::Tetrahedron => Vec::from_iter(ring(3, -1.0 / 3.0, 0.5).chain([DVec3::Y])),
        PolyhedronKind::Octahedron => Vec::from_iter(ring(4, 0.0, 0.0).chain([DVec3::Y, DVec3::NEG_Y])),
        PolyhedronKind::Dodecahedron | PolyhedronKind::Icosahedron => {
            let upper = ring(5, 0.2_f64.sqrt(), 0.5).chain([DVec3::Y]);
            upper.flat_map(|corner| [corner, -corner]).collect()
        }
    };
    let mut normals = triangle_normals(&corners);
    if kind == PolyhedronKind::Dodecahedron {
        std::mem::swap(&mut corners, &mut normals);
    }
    let mut mesh = Mesh::default();
    for normal in normals {
        push_face(&mut mesh, &corners, normal, radius.0);
    }
    Geometry { closed: true, convex: true, ..Geometry::from_mesh(mesh) }
}

/// Evenly spaced points of the unit sphere at height `y`. The first is `offset` steps round from +Z.
fn ring(count: u8, y: f64, offset: f64) -> impl Iterator<Item = DVec3> {
    let radius = (1.0 - y * y).sqrt();
    (0..count).map(move |step| {
        let (sine, cosine) = libm::sincos(TAU * (f64::from(step) + offset) / f64::from(count));
        dvec3(radius * sine, y, radius * cosine)
    })
}

/// In a regular solid made of triangles, any three corners that are all neighbours make a face.
fn triangle_normals(corners: &[DVec3]) -> Vec<DVec3> {
    let edge_cosine = farthest_along(&corners[1..], corners[0]);
    let is_edge = |from: DVec3, to: DVec3| from.dot(to) > edge_cosine - ROUNDING;
    let mut normals = Vec::new();
    for (first, &a) in corners.iter().enumerate() {
        for (second, &b) in corners[..first].iter().enumerate().filter(|&(_, &b)| is_edge(a, b)) {
            let thirds = corners[..second].iter().filter(|&&c| is_edge(a, c) && is_edge(b, c));
            normals.extend(thirds.map(|&c| (a + b + c).normalize()));
        }
    }
    normals
}

fn farthest_along(points: &[DVec3], direction: DVec3) -> f64 {
    points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max)
}

fn push_face(mesh: &mut Mesh, corners: &[DVec3], normal: DVec3, radius: f64) {
    // A level face takes its texture as a box's top or bottom does.
    let is_level = normal.y.abs() > 1.0 - ROUNDING;
    let up = if is_level { DVec3::NEG_Z * normal.y } else { DVec3::Y.reject_from(normal).normalize() };
    let bearing = |corner: DVec3| dvec2(corner.dot(up.cross(normal)), corner.dot(up)).normalize();

    let plane = farthest_along(corners, normal);
    let mut outline: Vec<_> = corners.iter().copied().filter(|corner| corner.dot(normal) > plane - ROUNDING).collect();
    outline.sort_by(|&a, &b| bearing(a).to_angle().total_cmp(&bearing(b).to_angle()));

    let first = mesh.positions.len() as u32;
    for corner in outline {
        let uv = 0.5 + bearing(corner) * dvec2(0.5, -0.5);
        let last = mesh.push((corner * radius).as_vec3(), normal.as_vec3(), uv.as_vec2());
        if last >= first + 2 {
            mesh.indices.extend([first, last - 1, last]);
        }
    }
}
