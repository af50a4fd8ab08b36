//! Between the world and the window, whose positions are in points from its top left corner.
//!
//! World points are measured from the view's `origin`, as in a frame.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use crate::script::Pointer;
use crate::world::View;

/// How far ahead of a perspective camera guides are cut off, as a share of its focus distance.
const NEAR_SHARE: f32 = 1e-2;

#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub view: View,
    /// Where the picture's top left corner is in the window.
    pub corner: Vec2,
    /// The picture's size, in points.
    pub size: Vec2,
}

impl Viewport {
    pub fn aspect(&self) -> f32 {
        self.size.x / self.size.y
    }

    /// The same picture, seen as the overlay is. Its world is the overlay's picture space.
    pub fn of_overlay(self) -> Self {
        Self { view: View::of_overlay(self.aspect()), ..self }
    }

    /// A position in the window as one in the overlay.
    pub fn in_shares(&self, position: Vec2) -> Vec2 {
        (position - self.corner) / self.size
    }

    /// Whether a position is on the picture.
    pub fn contains(&self, position: Vec2) -> bool {
        self.centred(position).abs().max_element() <= 1.0
    }

    /// From (-1, -1) at the bottom left to (1, 1).
    pub fn centred(&self, position: Vec2) -> Vec2 {
        ((position - self.corner) / self.size * 2.0 - 1.0) * vec2(1.0, -1.0)
    }

    /// The origin and unit direction of the ray through a position.
    pub fn ray(&self, position: Vec2) -> (Vec3, Vec3) {
        self.view.ray(self.centred(position), self.aspect())
    }

    /// The mouse at a position, as scripts get it. A drag goes on past the picture's edge.
    pub fn pointer(&self, position: Vec2, is_dragging: bool) -> Option<Pointer> {
        let (ray_origin, ray_direction) = (is_dragging || self.contains(position)).then(|| self.ray(position))?;
        let ray_origin = self.view.in_world(ray_origin);
        Some(Pointer { position: self.centred(position), aspect: self.aspect(), ray_origin, ray_direction })
    }

    /// Where a world point is drawn, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let seen = self.in_camera_space(point);
        (self.clearance(seen) >= 0.0).then(|| self.flatten(seen))
    }

    /// The part of a world line that is ahead of the camera.
    pub fn project_segment(&self, ends: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let [from, to] = ends.map(|end| self.in_camera_space(end));
        let (from_clearance, to_clearance) = (self.clearance(from), self.clearance(to));
        let cut = || from.lerp(to, from_clearance / (from_clearance - to_clearance));
        let ends = match (from_clearance >= 0.0, to_clearance >= 0.0) {
            (true, true) => [from, to],
            (true, false) => [from, cut()],
            (false, true) => [cut(), to],
            (false, false) => return None,
        };
        Some(ends.map(|end| self.flatten(end)))
    }

    /// The world length of one point, at the depth of `place`.
    pub fn units_per_point(&self, place: Vec3) -> f32 {
        self.units_per_point_at_depth(-self.in_camera_space(place).z)
    }

    /// The world offset that moves `place` across the window by `points`.
    pub fn world_offset(&self, place: Vec3, points: Vec2) -> Vec3 {
        let across = points * vec2(1.0, -1.0) * self.units_per_point(place);
        self.view.world_from_camera.transform_vector3(across.extend(0.0))
    }

    fn in_camera_space(&self, point: Vec3) -> Vec3 {
        let camera = &self.view.world_from_camera;
        camera.matrix3.transpose() * (point - Vec3::from(camera.translation))
    }

    /// Negative for what cannot be projected.
    fn clearance(&self, seen: Vec3) -> f32 {
        if self.view.lens.orthographic.is_some() { 1.0 } else { -seen.z - self.view.focus_distance * NEAR_SHARE }
    }

    fn units_per_point_at_depth(&self, depth: f32) -> f32 {
        let spread = if self.view.lens.orthographic.is_some() { 1.0 } else { depth };
        2.0 * self.view.half_height(self.aspect()) * spread / self.size.y
    }

    fn flatten(&self, seen: Vec3) -> Vec2 {
        self.corner + self.size / 2.0 + seen.xy() * vec2(1.0, -1.0) / self.units_per_point_at_depth(-seen.z)
    }
}
