//! Triangles and the box around them.

use bytemuck::cast_slice;
use foldhash::HashMap;
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::joins::Joins;

/// Indexed triangles, anticlockwise seen from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// One for each position.
    pub normals: Vec<Vec3>,
    /// One for each position, or empty. (0, 0) is a texture's top left corner.
    pub uvs: Vec<Vec2>,
    /// One for each position, or empty.
    pub second_uvs: Vec<Vec2>,
    /// Linear colours: one for each position, or empty.
    pub colors: Vec<Vec4>,
    /// One for each position, or empty. `w` is 1 or -1, and the cross product of normal and tangent times it points up a
    /// normal map.
    pub tangents: Vec<Vec4>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// Pairs the corners of triangles, since creases can split the vertices of the two meshes differently.
    pub fn blend(&self, next: &Self, fraction: f32) -> Option<Self> {
        fn pick<T: Copy>(values: &[T], pairs: &[[u32; 2]]) -> Vec<T> {
            pairs.iter().map_while(|&[own, _]| values.get(own as usize).copied()).collect()
        }
        let (pairs, indices): (Vec<_>, _) = match self.indices == next.indices {
            _ if self.indices.len() != next.indices.len() => return None,
            true if self.positions.len() == next.positions.len() => {
                ((0..self.positions.len() as u32).map(|index| [index; 2]).collect(), self.indices.clone())
            }
            _ => {
                let corners = self.indices.iter().zip(&next.indices).map(|(&own, &theirs)| [own, theirs]);
                (corners.collect(), (0..self.indices.len() as u32).collect())
            }
        };
        let between = |from: &[Vec3], to: &[Vec3]| {
            let one =
                |&[own, theirs]: &[u32; 2]| Some(from.get(own as usize)?.lerp(*to.get(theirs as usize)?, fraction));
            pairs.iter().map_while(one).collect()
        };
        Some(Self {
            positions: between(&self.positions, &next.positions),
            normals: between(&self.normals, &next.normals),
            uvs: pick(&self.uvs, &pairs),
            second_uvs: pick(&self.second_uvs, &pairs),
            colors: pick(&self.colors, &pairs),
            tangents: pick(&self.tangents, &pairs),
            indices,
        })
    }

    /// The three vertex numbers of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    /// The bytes of the positions, normals, UVs, second UVs, colours and tangents.
    pub fn streams(&self) -> [&[u8]; 6] {
        let Self { positions, normals, uvs, second_uvs, colors, tangents, .. } = self;
        [
            cast_slice(positions),
            cast_slice(normals),
            cast_slice(uvs),
            cast_slice(second_uvs),
            cast_slice(colors),
            cast_slice(tangents),
        ]
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.positions[index as usize])
    }

    /// Whether the mesh has no holes, and its faces point outwards.
    pub fn is_watertight(&self) -> bool {
        Joins::new(self.places()).is_sealed(self) && self.volume() > 0.0
    }

    /// What a watertight mesh encloses; negative if it is inside out.
    pub fn volume(&self) -> f64 {
        let cones = self.triangles().iter().map(|&triangle| {
            let [a, b, c] = self.corners(triangle).map(|corner| (corner - self.positions[0]).as_dvec3());
            a.dot(b.cross(c)) / 6.0
        });
        cones.sum()
    }

    /// For each vertex, the first vertex that is at the same position.
    pub(super) fn places(&self) -> Vec<u32> {
        let mut firsts = HashMap::<[u32; 3], u32>::with_capacity_and_hasher(self.positions.len(), Default::default());
        let place = |(index, position): (u32, &Vec3)| {
            // Adding zero turns -0 into 0.
            *firsts.entry((*position + 0.0).to_array().map(f32::to_bits)).or_insert(index)
        };
        (0..).zip(&self.positions).map(place).collect()
    }

    /// Adds a vertex and gives its number.
    pub(super) fn push(&mut self, position: Vec3, normal: Vec3, uv: Vec2) -> u32 {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs.push(uv);
        self.positions.len() as u32 - 1
    }

    /// Adds two triangles, from corners in anticlockwise order.
    pub(super) fn push_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend([a, b, c, a, c, d]);
    }

    /// Adds a mesh that has positions, normals and UVs.
    pub(super) fn append(&mut self, other: &Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(&other.positions);
        self.normals.extend(&other.normals);
        self.uvs.extend(&other.uvs);
        self.indices.extend(other.indices.iter().map(|index| first + index));
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn half_size(self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// The axis-aligned box around this box once it is transformed.
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = matrix.transform_point3(self.center());
        let half_size = matrix.matrix3.abs() * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}
