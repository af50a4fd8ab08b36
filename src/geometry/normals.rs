//! Normals and tangents for meshes that come without them.

use glam::{Vec3, Vec4};

use super::Mesh;
use super::joins::Joins;

/// The most faces around one point that a normal is averaged from, which keeps a huge fan from taking quadratic time.
const MAX_NEIGHBORS: usize = 32;

impl Mesh {
    /// Shades each triangle flat, by giving it vertices of its own.
    pub fn with_flat_normals(self) -> Self {
        let normals = self.face_normals().into_iter().flat_map(|normal| [normal.normalize_or(Vec3::Y); 3]).collect();
        self.regathered(&self.indices, normals, (0..self.indices.len() as u32).collect())
    }

    /// Shades it smooth, across seams too, except at bends of more than `crease_degrees`, where vertices are split.
    pub fn with_smooth_normals(self, crease_degrees: f32) -> Self {
        self.smoothed(&Joins::new(self.places()), crease_degrees).1
    }

    /// As `with_smooth_normals`, given `joins`, with the old number of each new vertex. Old vertices come first, in order.
    pub(super) fn smoothed(&self, joins: &Joins, crease_degrees: f32) -> (Vec<u32>, Self) {
        let mut sources: Vec<u32> = (0..self.positions.len() as u32).collect();
        let mut normals = vec![None; sources.len()];
        let mut latest_copy = sources.clone();
        let mut indices = self.indices.clone();
        for (index, normal) in indices.iter_mut().zip(self.corner_normals(joins, crease_degrees)) {
            let copy = &mut latest_copy[*index as usize];
            let mut fits = |vertex: &u32| *normals[*vertex as usize].get_or_insert(normal) == normal;
            *index = [*index, *copy].into_iter().find(&mut fits).unwrap_or_else(|| {
                *copy = sources.len() as u32;
                sources.push(*index);
                normals.push(Some(normal));
                *copy
            });
        }
        let normals = normals.into_iter().map(|normal| normal.unwrap_or(Vec3::Y)).collect();
        let mesh = self.regathered(&sources, normals, indices);
        (sources, mesh)
    }

    /// Zero for a triangle with no area.
    fn face_normals(&self) -> Vec<Vec3> {
        let normal = |&triangle| {
            let [a, b, c] = self.corners(triangle).map(|corner| corner.as_dvec3());
            (b - a).cross(c - a).normalize_or_zero().as_vec3()
        };
        self.triangles().iter().map(normal).collect()
    }

    /// For each index, the mean of the like-facing faces that meet there, weighted by their angles.
    fn corner_normals(&self, joins: &Joins, crease_degrees: f32) -> Vec<Vec3> {
        let least_cosine = libm::cosf(crease_degrees.to_radians()) - 1e-5;
        let (faces, corners) = (self.face_normals(), joins.corners(self));

        let mut normals = vec![Vec3::Y; corners.len()];
        let mut neighbors = Vec::new();
        for meeting in corners.chunk_by(|a, b| a.0 == b.0) {
            let meeting = meeting.iter().map(|&(_, corner)| corner as usize);
            let sampled = meeting.clone().step_by(meeting.len().div_ceil(MAX_NEIGHBORS));
            neighbors.clear();
            neighbors.extend(sampled.map(|corner| (faces[corner / 3], self.corner_angle(corner))));
            for corner in meeting {
                let own = faces[corner / 3];
                let alike = neighbors.iter().filter(|(face, _)| own == Vec3::ZERO || face.dot(own) >= least_cosine);
                let sum: Vec3 = alike.map(|&(face, angle)| face * angle).sum();
                normals[corner] = sum.normalize_or(own.normalize_or(Vec3::Y));
            }
        }
        normals
    }

    fn corner_angle(&self, corner: usize) -> f32 {
        let points = self.corners(self.triangles()[corner / 3]);
        let [to_next, to_last] =
            [1, 2].map(|step| (points[(corner + step) % 3] - points[corner % 3]).normalize_or_zero());
        libm::acosf(to_next.dot(to_last).clamp(-1.0, 1.0))
    }

    /// A mesh whose vertices are copies of those that `sources` numbers.
    fn regathered(&self, sources: &[u32], normals: Vec<Vec3>, indices: Vec<u32>) -> Self {
        fn gather<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
            sources.iter().map_while(|&source| values.get(source as usize).copied()).collect()
        }
        Self {
            positions: gather(&self.positions, sources),
            normals,
            uvs: gather(&self.uvs, sources),
            second_uvs: gather(&self.second_uvs, sources),
            colors: gather(&self.colors, sources),
            tangents: gather(&self.tangents, sources),
            indices,
        }
    }

    /// Its own tangents, or else ones along U. Where the UVs give no direction they run round the Y axis, as in maps.wgsl.
    pub fn unit_tangents(&self) -> Vec<Vec4> {
        let mut sums = vec![[Vec3::ZERO; 2]; self.positions.len()];
        for &triangle in self.triangles().iter().filter(|_| self.tangents.is_empty() && !self.uvs.is_empty()) {
            let ([a, b, c], [u, v, w]) = (self.corners(triangle), triangle.map(|index| self.uvs[index as usize]));
            let (one, other) = (v - u, w - u);
            let ways = [(b - a) * other.y - (c - a) * one.y, (b - a) * other.x - (c - a) * one.x];
            let [along, up] = ways.map(|way| way.normalize_or_zero() * one.perp_dot(other).signum());
            for sum in triangle.map(|index| index as usize) {
                sums[sum] = [sums[sum][0] + along, sums[sum][1] + up];
            }
        }
        let tangent = |(index, (normal, [along, up])): (usize, (&Vec3, [Vec3; 2]))| {
            let normal = normal.normalize_or(Vec3::Y);
            let own = self.tangents.get(index).copied().unwrap_or(along.extend(normal.cross(along).dot(up)));
            let round_y = Vec3::Y.cross(normal).normalize_or(Vec3::X);
            let along = own.truncate().reject_from_normalized(normal).normalize_or(round_y);
            along.extend(if own.w < 0.0 { -1.0 } else { 1.0 })
        };
        self.normals.iter().zip(sums).enumerate().map(tangent).collect()
    }
}
