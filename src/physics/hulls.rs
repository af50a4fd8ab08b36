//! A surface as a few convex pieces, which is the only form in which a hollow thing can tumble and collide soundly.
//!
//! The piece whose hull strays farthest from its part of the surface is cut in two, until all fit.

use glam::Vec3;
use rapier3d::math::Vector;
use rapier3d::parry::transformation::try_convex_hull;

use crate::geometry::Bounds;

const MAX_PIECES: usize = 128;
/// How far a hull may stray, as a share of the surface's longest side.
const TOLERANCE: f32 = 0.005;
/// The gap is measured at this many of the largest triangles, and at as many of the rest.
const SAMPLES: usize = 64;

pub(super) type Triangle = [Vec3; 3];

/// A unit normal and an offset.
type Plane = (Vec3, f32);

struct Patch {
    triangles: Vec<Triangle>,
    corners: Vec<Vec3>,
    /// How far the hull strays, and the plane of the triangle at which it does.
    gap: (f32, Plane),
}

/// The corners of each piece. A surface that is not `closed` has no inside, so both its sides are kept clear.
pub(super) fn convex_pieces(triangles: Vec<Triangle>, closed: bool) -> Vec<Vec<Vec3>> {
    let tolerance = TOLERANCE * 2.0 * bounds(&triangles).half_size().max_element();
    let mut patches = Vec::from_iter(Patch::new(triangles, closed, tolerance));
    for _ in 1..MAX_PIECES {
        let worst = (0..patches.len()).max_by(|&a, &b| patches[a].gap.0.total_cmp(&patches[b].gap.0));
        let Some(worst) = worst.filter(|&worst| patches[worst].gap.0 > tolerance) else { break };
        let patch = patches.swap_remove(worst);
        let halves = cut(&patch.triangles, patch.plane_to_cut(closed, tolerance), tolerance / 100.0);
        patches.extend(halves.into_iter().filter_map(|half| Patch::new(half, closed, tolerance)));
    }
    patches.into_iter().map(|patch| patch.corners).collect()
}

fn bounds(triangles: &[Triangle]) -> Bounds {
    Bounds::around(triangles.as_flattened().iter().copied())
}

/// Its length is twice the area.
fn area_normal([a, b, c]: &Triangle) -> Vec3 {
    (*b - *a).cross(*c - *a)
}

fn plane_of(triangle: &Triangle) -> Option<Plane> {
    area_normal(triangle).try_normalize().map(|normal| (normal, normal.dot(triangle[0])))
}

impl Patch {
    /// `None` if nothing of any size is there.
    fn new(mut triangles: Vec<Triangle>, closed: bool, tolerance: f32) -> Option<Self> {
        triangles.retain(|triangle| area_normal(triangle).length() > 1e-4 * tolerance * tolerance);
        triangles.sort_by_cached_key(|triangle| std::cmp::Reverse(area_normal(triangle).length().to_bits()));
        let (normal, offset) = plane_of(triangles.first()?)?;
        let mut points = triangles.as_flattened().to_vec();
        points.sort_by_cached_key(|point| point.to_array().map(f32::to_bits));
        points.dedup();
        // A flat patch needs a thickness, which goes behind it.
        if points.iter().all(|point| (normal.dot(*point) - offset).abs() < tolerance / 4.0) {
            points.extend(Vec::from_iter(points.iter().map(|point| *point - normal * tolerance)));
        }
        let hull = try_convex_hull(&Vec::from_iter(points.iter().map(|point| Vector::from_array(point.to_array()))));
        let Ok((corners, faces)) = hull else {
            return Some(Self { triangles, corners: points, gap: (f32::MAX, (normal, offset)) });
        };
        let corners = Vec::from_iter(corners.iter().map(|corner| Vec3::from_array(corner.to_array())));
        let mut faces = Vec::from_iter(faces.iter().filter_map(|face| plane_of(&face.map(|it| corners[it as usize]))));
        let mut depth = |from: Vec3, way: Vec3| loop {
            let ahead = faces.iter().enumerate().filter(|(_, (normal, _))| normal.dot(way) > 1e-3);
            let depths = ahead.map(|(face, (normal, offset))| (face, (offset - normal.dot(from)) / normal.dot(way)));
            let Some((face, depth)) = depths.min_by(|a, b| a.1.total_cmp(&b.1)) else { break f32::MAX };
            // A sliver's plane is mostly rounding. It may cut through the hull, and is then moved out.
            let (normal, offset) = &mut faces[face];
            let outermost = corners.iter().map(|corner| normal.dot(*corner)).fold(f32::MIN, f32::max);
            if outermost - std::mem::replace(offset, outermost) <= tolerance / 100.0 || !outermost.is_finite() {
                break depth;
            }
        };
        let (large, small) = triangles.split_at(SAMPLES.min(triangles.len()));
        let gaps = large.iter().chain(small.iter().step_by(small.len() / SAMPLES + 1)).filter_map(|triangle| {
            let (plane, middle) = (plane_of(triangle)?, triangle.iter().sum::<Vec3>() / 3.0);
            Some((depth(middle, plane.0).max(if closed { 0.0 } else { depth(middle, -plane.0) }), plane))
        });
        let gap = gaps.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { triangles, corners, gap })
    }

    /// A large flat face in a hollow is followed, which is exact for a step or a slot. Anything else is halved.
    fn plane_to_cut(&self, closed: bool, tolerance: f32) -> Plane {
        let (normal, offset) = self.gap.1;
        let height = |point: &Vec3| normal.dot(*point) - offset;
        let area = |triangle: &Triangle| area_normal(triangle).length();
        let in_plane =
            self.triangles.iter().filter(|it| it.iter().all(|corner| height(corner).abs() < tolerance / 20.0));
        let is_large = in_plane.map(area).sum::<f32>() > 0.04 * self.triangles.iter().map(area).sum::<f32>();
        let has_corner = |side: f32| self.corners.iter().any(|corner| side * height(corner) > tolerance);
        if closed && is_large && has_corner(1.0) && has_corner(-1.0) {
            return (normal, offset);
        }
        let bounds = bounds(&self.triangles);
        let axis = bounds.half_size().max_position();
        (Vec3::AXES[axis], bounds.center()[axis])
    }
}

/// What lies below a plane, and what lies above. A triangle in the plane goes with the solid behind it.
fn cut(triangles: &[Triangle], (normal, offset): Plane, slack: f32) -> [Vec<Triangle>; 2] {
    let mut halves = [Vec::new(), Vec::new()];
    for triangle in triangles {
        let heights =
            triangle.map(|corner| Some(normal.dot(corner) - offset).filter(|it| it.abs() > slack).unwrap_or(0.0));
        let [is_below, is_above] = [-1.0, 1.0].map(|side| heights.iter().any(|height| side * height > 0.0));
        if !(is_below && is_above) {
            let goes_above = is_above || (!is_below && area_normal(triangle).dot(normal) < 0.0);
            halves[usize::from(goes_above)].push(*triangle);
            continue;
        }
        for (half, side) in halves.iter_mut().zip([-1.0, 1.0]) {
            let mut outline = Vec::with_capacity(4);
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                outline.extend((side * heights[from] >= 0.0).then_some(triangle[from]));
                if heights[from] * heights[to] < 0.0 {
                    // From the lower end, so that both triangles of an edge get the same point.
                    let (low, high) = if heights[from] < 0.0 { (from, to) } else { (to, from) };
                    outline.push(triangle[low].lerp(triangle[high], heights[low] / (heights[low] - heights[high])));
                }
            }
            half.extend((2..outline.len()).map(|last| [outline[0], outline[last - 1], outline[last]]));
        }
    }
    halves
}
