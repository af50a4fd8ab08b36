//! Where a ray meets a mesh.

use glam::Vec3;

use super::{Bounds, Mesh};

/// How many triangles share a box. Those that follow each other in a mesh tend to lie together.
const RUN: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    /// How far along it enters a box, or 0 if it starts inside.
    pub fn entry(self, bounds: Bounds) -> Option<f32> {
        // The margin keeps rounding from losing a ray that grazes the box, or a box with no thickness.
        let margin = 1e-5 * (bounds.half_size().max_element() + self.origin.abs().max_element());
        let [to_min, to_max] =
            [bounds.min - margin, bounds.max + margin].map(|end| (end - self.origin) / self.direction);
        let entry = to_min.min(to_max).max_element().max(0.0);
        (!bounds.is_empty() && entry <= to_min.max(to_max).min_element()).then_some(entry)
    }

    /// Möller and Trumbore's test, for either side of the triangle.
    fn hit(self, corners: [Vec3; 3]) -> Option<f32> {
        const SLACK: f64 = 1e-9;
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let (direction, from_a) = (self.direction.as_dvec3(), self.origin.as_dvec3() - a);
        let (p, q) = (direction.cross(c - a), from_a.cross(b - a));
        let [distance, u, v] = [q.dot(c - a), p.dot(from_a), q.dot(direction)].map(|value| value / p.dot(b - a));
        (distance >= 0.0 && u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK).then_some(distance as f32)
    }
}

/// The box around each run of a mesh's triangles.
#[derive(Debug)]
pub(super) struct Index(Vec<Bounds>);

impl Index {
    pub fn of(mesh: &Mesh) -> Self {
        let around = |run: &[u32]| Bounds::around(run.iter().map(|&index| mesh.positions[index as usize]));
        Self(mesh.indices.chunks(3 * RUN).map(around).collect())
    }

    pub fn first_hit(&self, mesh: &Mesh, ray: Ray) -> Option<f32> {
        let runs = mesh.triangles().chunks(RUN).zip(&self.0);
        let near = runs.filter(|(_, bounds)| ray.entry(**bounds).is_some()).flat_map(|(run, _)| run);
        near.filter_map(|&triangle| ray.hit(mesh.corners(triangle))).min_by(f32::total_cmp)
    }
}
