//! Where the picture is in the window.
//!
//! It has the scene's `aspect`, or else the whole window's shape, so that no panel reframes the shot. The latter keeps to
//! the top of the room that the panels leave, so that those along the bottom can grow without moving it.

use glam::{UVec2, Vec2};

use crate::format::fit_aspect;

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
    /// The width over height that the scene has fixed.
    pub aspect: Option<f64>,
}

impl Placement {
    /// Never empty, and never outside the window.
    pub fn picture(&self) -> Pixels {
        let window = self.window.max(UVec2::ONE);
        let in_pixels = |corner: Vec2| (corner * self.pixels_per_point).round().as_uvec2();
        let [start, end] = self.room.map_or([UVec2::ZERO, window], |room| room.map(in_pixels));
        let start = start.min(window - 1);
        let room = end.clamp(start + 1, window) - start;
        if let Some(size) = self.aspect.map(|aspect| fit_aspect(aspect, room)) {
            // It stays in the middle of the window's height until a panel pushes it.
            let top = ((window.y - size.y) / 2).clamp(start.y, start.y + room.y - size.y);
            return Pixels { corner: UVec2::new(start.x + (room.x - size.x) / 2, top), size };
        }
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
