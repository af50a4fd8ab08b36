//! Boxes.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec3, vec2};

use crate::format::Cuboid;
use crate::geometry::{Geometry, Mesh};

/// Each face's normal and the way up on it, in the order of `FaceColors`.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

/// The strips in a face's half of a rounded edge.
const HALF_BEVEL_STEPS: u32 = 4;

/// The vertices along one axis of a face: each one's place on the box inside the bevel, and the slope of its normal.
fn stops(core: f32, radius: f32) -> Vec<(f32, f32)> {
    // The last slope is exact, so that neighbouring faces meet in the same vertices.
    let slopes =
        (0..HALF_BEVEL_STEPS).map(|step| libm::tanf(FRAC_PI_4 * step as f32 / HALF_BEVEL_STEPS as f32)).chain([1.0]);
    let half = Vec::from_iter(slopes.take(if radius > 0.0 { usize::MAX } else { 1 }).map(|slope| (core, slope)));
    let mut stops =
        Vec::from_iter(half.iter().rev().map(|&(place, slope)| (-place, -slope)).chain(half.iter().copied()));
    stops.dedup();
    stops
}

pub(crate) fn cuboid(cuboid: &Cuboid) -> Geometry {
    let half_size = Vec3::from(cuboid.size.map(|length| length.f32())) / 2.0;
    let radius = cuboid.bevel.f32().min(half_size.min_element());
    let core = half_size - radius;
    let mut mesh = Mesh::default();
    let mut counts = Vec::new();
    for (normal, up) in FACES {
        let (right, first) = (up.cross(normal), mesh.positions.len() as u32);
        let [across, upwards] = [right, up].map(|way| stops(core.dot(way.abs()), radius));
        for (&(y, lean_y), &(x, lean_x)) in upwards.iter().flat_map(|row| across.iter().map(move |stop| (row, stop))) {
            let outwards = (normal + right * lean_x + up * lean_y).normalize();
            let position = normal * core + right * x + up * y + outwards * radius;
            let share = position / half_size;
            mesh.push(position, outwards, 0.5 + vec2(share.dot(right), -share.dot(up)) / 2.0);
        }
        let (width, height) = (across.len() as u32, upwards.len() as u32);
        for corner in (0..height - 1).flat_map(|row| (0..width - 1).map(move |column| first + row * width + column)) {
            mesh.push_quad([corner, corner + 1, corner + width + 1, corner + width]);
        }
        counts.push(across.len() * upwards.len());
    }
    if let Some(faces) = &cuboid.colors {
        let colors = [faces.right, faces.left, faces.top, faces.bottom, faces.front, faces.back];
        mesh.colors = colors.into_iter().zip(counts).flat_map(|(color, count)| vec![color.linear(); count]).collect();
    }
    Geometry { closed: true, convex: true, ..Geometry::from_mesh(mesh) }
}
