//! The user's orbit, pan and zoom. They are stored as offsets from the scene's camera, so they survive saves, and edits
//! or scripts can still move that camera.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::format::Positive;
use crate::geometry::Bounds;
use crate::world::View;

const RADIANS_PER_POINT: f32 = 0.006;
/// Just short of straight up or down, where `look_at` would lose its heading.
const STEEPEST_RADIANS: f32 = FRAC_PI_2 - 0.01;
/// The nearest and farthest that zooming goes, as factors on the camera's own distance.
const ZOOM_RANGE: (f32, f32) = (1e-5, 1e5);
/// How much larger than a framed ball the picture is.
const FRAMING_MARGIN: f32 = 1.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// About the world's Y.
    yaw_radians: f32,
    /// About the camera's own X.
    pitch_radians: f32,
    /// A factor on the distance to the focus.
    zoom: f32,
    /// Moves the focus, in world space.
    pan: Vec3,
    /// Replaces the camera's focus distance where that falls short of the scene.
    focus_distance: Option<f32>,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { yaw_radians: 0.0, pitch_radians: 0.0, zoom: 1.0, pan: Vec3::ZERO, focus_distance: None }
    }
}

impl Orbit {
    pub fn is_at_rest(&self) -> bool {
        *self == Self::default()
    }

    /// If the camera's focus falls short of the scene, moves the orbit's pivot forward to the scene's depth.
    pub fn aim(&mut self, camera: &View, scene: Bounds) {
        let from_eye = scene.center() - Vec3::from(camera.world_from_camera.translation);
        let depth = -from_eye.dot(camera.world_from_camera.z_axis.into());
        let misses = !scene.is_empty() && focus(camera).distance(scene.center()) > scene.half_size().length();
        self.focus_distance = (misses && depth > camera.focus_distance).then_some(depth);
    }

    fn aimed(&self, camera: &View) -> View {
        View { focus_distance: self.focus_distance.unwrap_or(camera.focus_distance), ..*camera }
    }

    /// The view that the window shows when the scene's is `camera`.
    pub fn apply(&self, camera: &View) -> View {
        // Skip the arithmetic, so that an untouched view matches an export exactly.
        if self.is_at_rest() {
            return *camera;
        }
        let camera = &self.aimed(camera);
        let own_turn = Quat::from_mat3a(&camera.world_from_camera.matrix3);
        let turn = Quat::from_rotation_y(self.yaw_radians) * own_turn * Quat::from_rotation_x(self.pitch_radians);
        let focus_distance = camera.focus_distance * self.zoom;
        let position = focus(camera) + self.pan + turn * Vec3::Z * focus_distance;
        let mut lens = camera.lens;
        lens.orthographic = lens.orthographic.map(|height| Positive(height.0 * f64::from(self.zoom)));
        View { world_from_camera: Affine3A::from_rotation_translation(turn, position), lens, focus_distance, ..*camera }
    }

    /// Swings about the focus, so that the near side of the scene follows a drag of `points`.
    pub fn turn(&mut self, camera: &View, points: Vec2) {
        let own_pitch = (-camera.world_from_camera.z_axis.y).clamp(-1.0, 1.0).asin();
        let (least, most) = ((-STEEPEST_RADIANS - own_pitch).min(0.0), (STEEPEST_RADIANS - own_pitch).max(0.0));
        self.yaw_radians -= points.x * RADIANS_PER_POINT;
        self.pitch_radians = (self.pitch_radians - points.y * RADIANS_PER_POINT).clamp(least, most);
    }

    pub fn pan(&mut self, world_offset: Vec3) {
        self.pan += world_offset;
    }

    /// Below 1 moves closer.
    pub fn zoom(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(ZOOM_RANGE.0, ZOOM_RANGE.1);
    }

    /// Centres on a ball and fills the picture with it. A ball of no size is only centred.
    pub fn frame(&mut self, camera: &View, aspect: f32, centre: Vec3, radius: f32) {
        let camera = &self.aimed(camera);
        self.pan = centre - focus(camera);
        if radius > 0.0 {
            let half_extent = camera.half_height(aspect) * aspect.min(1.0);
            let radius_that_fits = match camera.lens.orthographic {
                Some(_) => half_extent,
                None => camera.focus_distance * half_extent.atan().sin(),
            };
            self.zoom = 1.0;
            self.zoom(FRAMING_MARGIN * radius / radius_that_fits);
        }
    }
}

/// The point that a view orbits about.
pub fn focus(view: &View) -> Vec3 {
    view.world_from_camera.transform_point3(Vec3::NEG_Z * view.focus_distance)
}
