//! A flat region as a solid whose front and back edges are rounded.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, vec2};
use lyon_tessellation::FillRule;

use super::inset::Inset;
use super::region::{Region, double_area};
use crate::geometry::{Bounds, CREASE_DEGREES, Mesh};

/// The flat strips in a rounded edge's quarter of a circle.
const STEPS: usize = 5;
/// A bevel that does not fit is tried again at this share of its radius, so many times.
const NARROWING: f32 = 0.75;
const TRIES: usize = 20;

/// The cosine and sine of each step's angle, from the side to the face. The ends are exact.
pub(super) fn quarter_circle() -> impl DoubleEndedIterator<Item = Vec2> + Clone {
    (0..STEPS).map(|step| Vec2::from_angle(FRAC_PI_2 * step as f32 / STEPS as f32)).chain([Vec2::Y])
}

/// One loop around the region, at each step from the side to the face.
struct Rim {
    normals: Vec<Vec2>,
    steps: Vec<Vec<Vec2>>,
}

/// Adds the solid, centred on the XY plane, with the widest bevel up to `radius` that its outline has room for.
pub(crate) fn add_solid(region: &Region, mesh: &mut Mesh, depth: f32, radius: f32, frame: Bounds) {
    let widest = radius.min(depth / 2.0).min(region.bounds().half_size().truncate().min_element());
    let radii = std::iter::successors(Some(widest), |radius| Some(radius * NARROWING)).take(TRIES);
    let fitted = radii.filter(|&radius| radius > 0.0).find_map(|radius| Some((radius, fit(region, radius)?)));
    let Some((radius, (face, rims))) = fitted else { return region.add_solid(mesh, depth, frame) };
    face.add_face(mesh, depth / 2.0, 1.0, frame);
    face.add_face(mesh, -depth / 2.0, -1.0, frame);
    rims.iter().for_each(|rim| rim.add_walls(mesh, depth, radius));
}

/// The flat face that is left inside the bevel, and the rims. `None` if the bevel would run into itself.
fn fit(region: &Region, radius: f32) -> Option<(Region, Vec<Rim>)> {
    let rim = |outline: Vec<Vec2>| {
        let mut inset = Inset::new(&outline);
        let steps = quarter_circle().map(|turn| inset.advance(radius * (1.0 - turn.x))).collect::<Option<_>>()?;
        Some(Rim { normals: inset.normals, steps })
    };
    let rims: Vec<Rim> = region.rims().into_iter().map(rim).collect::<Option<_>>()?;
    let mut outlines = Vec::from_iter(rims.iter().map(|rim| rim.steps[STEPS].clone()));
    outlines.iter_mut().for_each(Vec::dedup);
    outlines.iter().flatten().all(|point| point.is_finite()).then_some(())?;
    let face = Region::fill(&outlines, FillRule::NonZero)?;
    // Crossings add points, and a loop that is inside out makes the two areas differ.
    let enclosed: f32 = outlines.iter().map(|outline| double_area(outline)).sum();
    let filled: f32 =
        face.triangles.iter().map(|corners| double_area(&corners.map(|at| face.points[at as usize]))).sum();
    let edges = outlines.iter().map(|outline| outline.len() - usize::from(outline.first() == outline.last()));
    let is_simple = face.points.len() == edges.sum::<usize>() && (filled - enclosed).abs() < 1e-3 * enclosed;
    is_simple.then_some((face, rims))
}

impl Rim {
    fn add_walls(&self, mesh: &mut Mesh, depth: f32, radius: f32) {
        let (outer, count) = (&self.steps[0], self.normals.len());
        let lengths = Vec::from_iter((0..count).map(|edge| outer[edge].distance(outer[(edge + 1) % count])));
        let (total, mut travelled) = (lengths.iter().sum::<f32>(), 0.0);
        let front = quarter_circle().zip(&self.steps).collect::<Vec<_>>().into_iter().rev();
        let back = quarter_circle().map(|turn| turn * vec2(1.0, -1.0)).zip(&self.steps);
        let depth_at = |turn: Vec2| (depth / 2.0 - radius * (1.0 - turn.y.abs())).copysign(turn.y);
        let profile = Vec::from_iter(front.chain(back).map(|(turn, places)| (turn, depth_at(turn), places)));
        for (edge, length) in lengths.into_iter().enumerate() {
            let (before, after) = ((edge + count - 1) % count, (edge + 1) % count);
            let ends = [(edge, before, travelled), (after, after, travelled + length)];
            let row = |&(turn, z, places): &(Vec2, f32, &Vec<Vec2>)| {
                ends.map(|(corner, neighbour, distance)| {
                    let normal = (-self.normal_beside(edge, neighbour) * turn.x).extend(turn.y);
                    mesh.push(places[corner].extend(z), normal, vec2(distance / total, 0.5 - z / depth))
                })
            };
            let rows = Vec::from_iter(profile.iter().map(row));
            for &[[near_from, near_to], [far_from, far_to]] in rows.array_windows() {
                for triangle in [[far_from, far_to, near_to], [far_from, near_to, near_from]] {
                    let [a, b, c] = mesh.corners(triangle);
                    mesh.indices.extend((a != b && b != c && c != a).then_some(triangle).into_iter().flatten());
                }
            }
            travelled += length;
        }
    }

    /// An edge's normal at the end that it shares with `neighbour`, which is smoothed unless the corner is sharp.
    fn normal_beside(&self, edge: usize, neighbour: usize) -> Vec2 {
        let (own, other) = (self.normals[edge], self.normals[neighbour]);
        if own.dot(other) > libm::cosf(CREASE_DEGREES.to_radians()) { (own + other).normalize() } else { own }
    }
}
