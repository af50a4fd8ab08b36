//! Where the picture is in the window.
//!
//! It always has the whole window's shape, so that no panel reframes the shot or moves a caption within it. It keeps to
//! the top of the room that the panels leave, so that those along the bottom can grow without moving it.

use glam::{UVec2, Vec2};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pixels {
    pub corner: UVec2,
    pub size: UVec2,
}

#[derive(Default)]
pub struct Placement {
    /// In pixels.
    pub window: UVec2,
    pub pixels_per_point: f32,
    /// The top left and bottom right of what the panels leave, in points. `None` is the whole window.
    pub room: Option<[Vec2; 2]>,
}

impl Placement {
    /// Never empty, and never outside the window.
    pub fn picture(&self) -> Pixels {
        let window = self.window.max(UVec2::ONE);
        let Some(room) = self.room else { return Pixels { corner: UVec2::ZERO, size: window } };
        let [start, end] = room.map(|corner| (corner * self.pixels_per_point).round().as_uvec2());
        let start = start.min(window - 1);
        let room = end.clamp(start + 1, window) - start;
        let scale = (room.as_dvec2() / window.as_dvec2()).min_element();
        let size = (window.as_dvec2() * scale).round().as_uvec2().clamp(UVec2::ONE, room);
        Pixels { corner: start + UVec2::X * ((room.x - size.x) / 2), size }
    }

    /// The picture's corner and size.
    pub fn picture_in_points(&self) -> [Vec2; 2] {
        let Pixels { corner, size } = self.picture();
        [corner, size].map(|pixels| pixels.as_vec2() / self.pixels_per_point)
    }
}
