//! What a camera or a light sees: its projection, and whether and how large a thing is in it.
//!
//! Depth is reversed, with 1 nearest, which in floats keeps its precision at any distance.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, BVec3, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4, vec2};

use crate::diagnostic::Diagnostic;
use crate::geometry::Bounds;
use crate::render::region::Region;
use crate::world::View;

/// The default near plane, as a fraction of the focus distance, or of 1 if that is less.
pub const NEAR_SHARE: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub eye: Vec3,
    /// Its rows are the right, up and forward directions.
    pub view_from_offset: Mat3A,
    pub orthographic: bool,
    /// The window that is seen: in world units if orthographic, or else at a distance of 1.
    pub center: Vec2,
    pub half_size: Vec2,
    pub pixel_size: f32,
    pub near: f32,
    /// Infinite only in perspective.
    pub far: f32,
}

/// Mirrors `Viewpoint` in vertex.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ViewpointUniform {
    pub clip_from_offset: Mat4,
    pub eye: Vec3,
    gap: f32,
    pub depth_terms: Vec2,
    pub corner: Vec2,
}

pub fn view_from_offset(right: Vec3, up: Vec3, forward: Vec3) -> Mat3A {
    Mat3A::from_cols(right.into(), up.into(), forward.into()).transpose()
}

impl Viewpoint {
    /// A camera that sees the whole picture of a scene that lies within `scene`.
    pub fn camera(view: &View, picture: glam::UVec2, scene: Bounds) -> Self {
        let (placed, picture) = (view.world_from_camera, picture.as_vec2());
        let half_height = view.half_height(picture.x / picture.y);
        let mut camera = Self {
            eye: placed.translation.into(),
            view_from_offset: view_from_offset(placed.x_axis.into(), placed.y_axis.into(), (-placed.z_axis).into()),
            orthographic: view.lens.orthographic.is_some(),
            center: Vec2::ZERO,
            half_size: picture / picture.y * half_height,
            pixel_size: 2.0 * half_height / picture.y,
            near: NEAR_SHARE * view.focus_distance.min(1.0),
            far: f32::INFINITY,
        };
        if camera.orthographic {
            let (middle, radius) = if scene.is_empty() {
                (0.0, 0.0)
            } else {
                (camera.in_view_space(scene.center()).z, scene.half_size().length())
            };
            let reach = 2.0 * radius + half_height;
            (camera.near, camera.far) = (middle - reach, middle + reach);
        }
        camera.near = view.lens.near.map_or(camera.near, |near| near.f32());
        camera.far = view.lens.far.map_or(camera.far, |far| far.f32()).max(camera.near + 1e-3 * camera.near.abs());
        camera
    }

    /// A warning if even the nearest part of the scene is so far, for so narrow a view, that rounding shows.
    pub fn rounding_warning(&self, scene: Bounds) -> Option<Diagnostic> {
        let distance = (!scene.is_empty()).then(|| self.eye.clamp(scene.min, scene.max).distance(self.eye))?;
        (distance * f32::EPSILON > self.pixel_size_at(distance)).then(|| {
            Diagnostic::warning(
                "the camera is so far away, for so narrow a view, that shapes are rounded by over a pixel",
            )
            .hint("move the camera nearer and, in perspective, widen its `fov` to match")
        })
    }

    /// The part of its window between two corners, with (0, 0) at the top left and (1, 1) at the bottom right.
    pub fn window(&self, from: Vec2, to: Vec2) -> Self {
        let center = self.center + (from + to - 1.0) * vec2(1.0, -1.0) * self.half_size;
        Self { center, half_size: (to - from) * self.half_size, ..*self }
    }

    pub fn tile(&self, region: Region) -> Self {
        let picture = region.picture.as_vec2();
        self.window(region.origin.as_vec2() / picture, (region.origin + region.size).as_vec2() / picture)
    }

    /// Right, up or forward.
    pub fn axis(&self, index: usize) -> Vec3 {
        self.view_from_offset.row(index).into()
    }

    /// The steps in the world for one unit right, up and ahead. They differ from the axes only if the view is sheared.
    pub fn steps(&self) -> [Vec3; 3] {
        let forward = self.axis(2);
        let shear = vec2(self.axis(0).dot(forward), self.axis(1).dot(forward));
        let (right, up) = (self.axis(0) - forward * shear.x, self.axis(1) - forward * shear.y);
        [right, up, forward - right * shear.x - up * shear.y]
    }

    /// How far right, up and ahead a point is.
    #[inline]
    pub fn in_view_space(&self, point: Vec3) -> Vec3A {
        self.view_from_offset * Vec3A::from(point - self.eye)
    }

    #[inline]
    fn spread_at(&self, ahead: f32) -> f32 {
        if self.orthographic { 1.0 } else { ahead }
    }

    /// A test of whether a ball, placed by `in_view_space`, may be seen.
    pub fn frustum(&self) -> impl Fn(Vec3A, f32) -> bool {
        let slopes = self.center.abs() + self.half_size;
        let slack = if self.orthographic { Vec2::ONE } else { (slopes * slopes + 1.0).map(f32::sqrt) };
        move |center, radius| {
            let spread = self.spread_at(center.z);
            let across = (center.truncate() - self.center * spread).abs();
            across.cmple(self.half_size * spread + slack * radius).all()
                && center.z + radius >= self.near
                && center.z - radius <= self.far
        }
    }

    #[inline]
    pub fn pixel_size_at(&self, ahead: f32) -> f32 {
        self.pixel_size * self.spread_at(ahead.max(0.0))
    }

    /// The part of its window that a box may cover, from (0, 0) at the top left to (1, 1), in x and y.
    pub fn outline(&self, bounds: Bounds, world_from_box: Affine3A) -> Option<Bounds> {
        let corners: [Vec3A; 8] = std::array::from_fn(|bits| {
            let corner = Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), bounds.max, bounds.min);
            self.in_view_space(world_from_box.transform_point3(corner))
        });
        let edges = (0..8).flat_map(|from: usize| [1_usize, 2, 4].map(|bit| (corners[from], corners[from ^ bit])));
        let ends =
            edges.filter(|(from, to)| from.z.max(to.z) >= self.near).map(|(from, to)| match from.z < self.near {
                true => from.lerp(to, (self.near - from.z) / (to.z - from.z)).with_z(self.near),
                false => from,
            });
        let in_window = ends.map(|end| {
            let across = end.truncate() / self.spread_at(end.z) - self.center;
            (across / self.half_size * vec2(0.5, -0.5) + 0.5).extend(0.0)
        });
        let whole = Bounds::around(in_window);
        let (min, max) = (whole.min.max(Vec3::ZERO), whole.max.min(Vec3::ONE));
        min.truncate().cmplt(max.truncate()).all().then_some(Bounds { min, max })
    }

    /// The direction from a point to the viewer, not normalised.
    #[inline]
    pub fn way_from(&self, point: Vec3A) -> Vec3A {
        if self.orthographic { -self.view_from_offset.row(2) } else { Vec3A::from(self.eye) - point }
    }

    /// Stored depth is `(x * ahead + y) / w`.
    pub fn depth_terms(&self) -> Vec2 {
        let range = self.far - self.near;
        if self.orthographic {
            vec2(-1.0, self.far) / range
        } else {
            vec2(-self.near / range, self.near + self.near * self.near / range)
        }
    }

    pub fn uniform(&self) -> ViewpointUniform {
        let [right, up, ahead] = [0, 1, 2].map(|index| self.axis(index).extend(0.0));
        let (w, depth) = (if self.orthographic { Vec4::W } else { ahead }, self.depth_terms());
        let (x, y) = ((right - self.center.x * w) / self.half_size.x, (up - self.center.y * w) / self.half_size.y);
        let rows = Mat4::from_cols(x, y, depth.x * ahead + depth.y * Vec4::W, w);
        ViewpointUniform { clip_from_offset: rows.transpose(), eye: self.eye, depth_terms: depth, ..Zeroable::zeroed() }
    }
}
