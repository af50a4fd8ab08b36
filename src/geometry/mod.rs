//! Meshes from shapes, at the detail that their size on screen needs. Never touches wgpu.

mod mesh;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec3};

pub use mesh::{Bounds, Mesh};

use crate::diagnostic::Diagnostic;
use crate::format::{Shape, Step};

/// How a mesh's positions reach the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    /// Through the node's matrix.
    Solid,
    /// Unlit lines, `width` pixels wide in a picture 720 high. Each segment is a quad: a vertex's
    /// position is its own end, its normal holds the position of the other end, and its UV is
    /// (-1 or 1 for right or left of the way from its own end to the other, 0 to 1 along the line).
    Stroke { width: f32 },
    /// Unlit and flat in XY, at the node's world position and scale, always facing the camera.
    Label,
    /// Unlit and flat in XY, over the finished picture, in units of its height with Y up. The
    /// origin is at `anchor`: (0, 0) is the picture's top left corner and (1, 1) its bottom right.
    Caption { anchor: Vec2 },
}

/// Something to draw, shared by every node that draws it.
#[derive(Debug)]
pub struct Geometry {
    /// Never the same for two geometries, so caches can be keyed by it.
    pub id: u64,
    pub placement: Placement,
    pub bounds: Bounds,
    /// Whether it is watertight, so that its back faces can never be seen.
    pub closed: bool,
    /// Whether it is convex as well as closed, so that faces turned away are all that is hidden.
    pub convex: bool,
    full: Arc<Mesh>,
}

/// A shape that cannot be built, and the steps from the shape to the value at fault.
#[derive(Debug)]
pub struct ShapeError {
    pub steps: Vec<Step>,
    pub problem: Diagnostic,
}

impl Geometry {
    /// `read` fetches a file that the shape names, such as a font.
    pub fn from_shape(
        _shape: &Shape,
        _read: &mut dyn FnMut(&str) -> Result<Arc<Vec<u8>>, Diagnostic>,
    ) -> Result<Self, ShapeError> {
        Ok(Self::from_mesh(Mesh::default()))
    }

    /// A solid with one level of detail.
    pub fn from_mesh(mesh: Mesh) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let bounds = Bounds::around(mesh.positions.iter().copied());
        Self { id, placement: Placement::Solid, bounds, closed: false, convex: false, full: Arc::new(mesh) }
    }

    /// A line through `points`, with a linear colour at each.
    pub fn stroke(_points: &[Vec3], _colors: &[glam::Vec4], width: f32) -> Self {
        Self { placement: Placement::Stroke { width }, ..Self::from_mesh(Mesh::default()) }
    }

    /// For each level of detail, the farthest that it strays from level 0, in the mesh's units.
    /// Level 0 is full detail, and the errors rise from there.
    pub fn level_errors(&self) -> &[f32] {
        &[0.0]
    }

    /// The mesh of a level, built on first use.
    pub fn mesh(&self, _level: usize) -> &Arc<Mesh> {
        &self.full
    }

    /// At full detail.
    pub fn triangle_count(&self) -> usize {
        self.full.indices.len() / 3
    }

    /// How far along `direction`, in units of its length, a ray in the mesh's space first hits it.
    pub fn hit(&self, _origin: Vec3, _direction: Vec3) -> Option<f32> {
        None
    }
}

/// A shape of unit size and the scale that makes `shape` of it, so that shapes which differ only
/// in size share one mesh. `None` where scaling would not give the same surface, normals and UVs.
pub fn unit_shape(_shape: &Shape) -> Option<(Shape, Vec3)> {
    None
}
