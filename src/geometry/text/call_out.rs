//! What makes a label a call-out, and the two shapes that all leaders are drawn with.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, Vec4};

use crate::format::{Color, Label};
use crate::geometry::{Geometry, Mesh, Placement};

/// The height of the picture that `pixels` are counted in.
pub(super) const USUAL_HEIGHT: f32 = 720.0;
const LEADER_PIXELS: f32 = 2.0;
/// In heights of the picture.
pub const DOT_RADIUS: f32 = 4.0 / USUAL_HEIGHT;
const DOT_SIDES: u32 = 24;

/// What a `Label` says of its leader and its place in the picture.
#[derive(Debug, Default)]
pub struct CallOut {
    pub points_at: Option<String>,
    pub leader_color: Option<Color>,
    /// If so, its mesh is measured in heights of the picture.
    pub keeps_size: bool,
    pub on_top: bool,
}

impl CallOut {
    pub(super) fn of(label: &Label) -> Option<Arc<Self>> {
        let Label { leader_color, on_top, pixels, .. } = *label;
        let (points_at, keeps_size) = (label.target().map(str::to_owned), pixels.is_some());
        let is_one = points_at.is_some() || keeps_size || on_top;
        is_one.then(|| Arc::new(Self { points_at, leader_color, keeps_size, on_top }))
    }
}

/// A line from the origin to 1 along X.
pub static LEADER: LazyLock<Arc<Geometry>> = LazyLock::new(|| {
    let line = Geometry::segments(&[(Vec3::ZERO, Vec4::ONE), (Vec3::X, Vec4::ONE)], LEADER_PIXELS);
    Arc::new(Geometry { call_out: Some(Arc::default()), ..line })
});

/// The end of a leader, in heights of the picture.
pub static LEADER_DOT: LazyLock<Arc<Geometry>> = LazyLock::new(|| {
    let mut mesh = Mesh::default();
    for corner in (0..DOT_SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / DOT_SIDES as f32)) {
        mesh.push(corner.extend(0.0) * DOT_RADIUS, Vec3::Z, Vec2::ZERO);
    }
    mesh.indices.extend((2..DOT_SIDES).flat_map(|index| [0, index - 1, index]));
    Arc::new(Geometry { placement: Placement::Label, call_out: Some(Arc::default()), ..Geometry::from_mesh(mesh) })
});
