//! Triangles and the box around them.

use glam::{Affine3A, Vec2, Vec3, Vec4};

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
    pub indices: Vec<u32>,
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

    /// The box around this one's image.
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = matrix.transform_point3(self.center());
        let half_size = matrix.matrix3.abs() * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}
