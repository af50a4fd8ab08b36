//! Rectangles with round corners, of which a circle is one. An outline is a geometry of its own, as it has its own colour.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::Arc;

use glam::{Vec2, Vec3, vec2};

use crate::format::Rectangle;
use crate::geometry::{Bounds, Formula, Geometry, Mesh};

/// The straight pieces in one corner, at each level of detail.
const CORNER_STEPS: [u32; 6] = [96, 48, 24, 12, 6, 3];

/// What lies inside the outline, or else the outline.
#[derive(Clone, Copy, Debug)]
struct Rounded {
    half_size: Vec2,
    radius: f32,
    outline_width: f32,
    is_outline: bool,
}

pub(crate) fn rectangle(shape: &Rectangle) -> Geometry {
    let half_size = Vec2::from(shape.size.map(|length| length.f32())) / 2.0;
    let [radius, width] = [shape.radius, shape.outline_width].map(|length| length.f32().min(half_size.min_element()));
    let fill = Rounded { half_size, radius, outline_width: shape.outline.map_or(0.0, |_| width), is_outline: false };
    let outline =
        shape.outline.map(|color| (Arc::new(Geometry::from_formula(Rounded { is_outline: true, ..fill })), color));
    Geometry { outline, ..Geometry::from_formula(fill) }
}

impl Rounded {
    fn steps(&self, level: usize) -> u32 {
        if self.radius > 0.0 { CORNER_STEPS[level] } else { 0 }
    }

    /// Adds the points that lie `inset` from the edge, anticlockwise.
    fn add_rim(&self, mesh: &mut Mesh, steps: u32, inset: f32) {
        let radius = (self.radius - inset).max(0.0);
        let corners = [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)];
        for (quarter, corner) in corners.into_iter().enumerate() {
            for step in 0..=steps {
                let angle = FRAC_PI_2 * (quarter as f32 + step as f32 / steps.max(1) as f32);
                let point = corner * (self.half_size - inset - radius) + Vec2::from_angle(angle) * radius;
                let across = point / self.half_size.max(Vec2::splat(1e-30));
                mesh.push(point.extend(0.0), Vec3::Z, 0.5 + across * vec2(0.5, -0.5));
            }
        }
    }
}

impl Formula for Rounded {
    fn bounds(&self) -> Bounds {
        Bounds { min: (-self.half_size).extend(0.0), max: self.half_size.extend(0.0) }
    }

    fn mesh(&self, level: usize) -> Mesh {
        let (mut mesh, steps) = (Mesh::default(), self.steps(level));
        let count = 4 * (steps + 1);
        self.add_rim(&mut mesh, steps, self.outline_width);
        if self.is_outline {
            self.add_rim(&mut mesh, steps, 0.0);
            for (inner, next) in (0..count).map(|inner| (inner, (inner + 1) % count)) {
                mesh.push_quad([inner, count + inner, count + next, next]);
            }
        } else {
            mesh.indices.extend((2..count).flat_map(|last| [0, last - 1, last]));
        }
        mesh
    }

    fn triangle_count(&self) -> usize {
        let count = 4 * (self.steps(0) as usize + 1);
        if self.is_outline { 2 * count } else { count - 2 }
    }

    /// They are the same for the fill and the outline, so that both take one level and leave no gap.
    fn level_errors(&self) -> Vec<f32> {
        let coarser = CORNER_STEPS[1..].iter().filter(|_| self.radius > 0.0);
        let error = |&steps: &u32| self.radius * (1.0 - libm::cosf(FRAC_PI_4 / steps as f32));
        std::iter::once(0.0).chain(coarser.map(error)).collect()
    }

    fn error_axes(&self) -> Vec3 {
        Vec3::ONE.with_z(0.0)
    }
}
