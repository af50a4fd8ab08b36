//! What is drawn over the picture: axes, light positions, colliders, cameras, the selected node's path, and its handles.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2};
use glam::{DAffine3, DVec3, Vec3};

use super::{theme, widgets};
use crate::format::Light;
use crate::viewing::viewport::Viewport;
use crate::window::input::handles::{Handle, Handles, Tool};
use crate::window::input::path::KeyedPath;
use crate::window::input::rounding::power_of_ten_below;
use crate::world::{PlacedLight, View, World};

/// Drawn under each guide, so that it shows on light and dark pictures alike.
const HALO: Color32 = Color32::from_black_alpha(110);
/// As in outline.wgsl.
const SELECTED: Color32 = Color32::from_rgb(255, 160, 39);
const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];
/// The grid has this many lines to each side of the origin.
const GRID_LINES: i32 = 10;
/// About how high a camera's guide is, in points.
const CAMERA_SIZE: f32 = 50.0;
const TICKS_PER_DOT: usize = 15;

pub struct Guides<'a> {
    pub painter: &'a Painter,
    pub viewport: Viewport,
}

fn position(point: glam::Vec2) -> Pos2 {
    pos2(point.x, point.y)
}

impl Guides<'_> {
    /// The world's axes, over a grid on the ground whose spacing is a power of ten.
    pub fn world_axes(&self) {
        let units_per_point = self.viewport.units_per_point(crate::viewing::orbit::focus(&self.viewport.view));
        let spacing = power_of_ten_below(f64::from(units_per_point * 150.0)) as f32;
        let (extent, stroke) = (spacing * GRID_LINES as f32, Stroke::new(1.0, Color32::GRAY.gamma_multiply(0.45)));
        let zero = self.viewport.view.measure(DVec3::ZERO);
        for offset in (-GRID_LINES..=GRID_LINES).map(|line| line as f32 * spacing) {
            for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
                if let Some(ends) = self.segment([-extent, extent].map(|end| zero + along * end + across * offset)) {
                    self.painter.line_segment(ends, stroke);
                }
            }
        }
        self.axes(DAffine3::IDENTITY, 160.0);
        self.label(zero + Vec3::X * spacing, &spacing.to_string(), theme::TEXT);
    }

    /// A node's own axes, which reach past its handles.
    pub fn node_axes(&self, world_from_node: DAffine3) {
        self.axes(world_from_node, 120.0);
    }

    /// The axes of a space, `length` points long.
    fn axes(&self, world_from_space: DAffine3, length: f32) {
        let world_from_space = self.viewport.view.measure_matrix(world_from_space);
        let origin = Vec3::from(world_from_space.translation);
        let length = length * self.viewport.units_per_point(origin).abs();
        for (axis, color) in theme::AXES.into_iter().enumerate() {
            let tip = origin + Vec3::from(world_from_space.matrix3.col(axis).normalize_or_zero()) * length;
            self.world_line([origin, tip], color);
            self.label(tip, AXIS_NAMES[axis], color);
        }
    }

    /// A sun at the light's position, and a line the way that it shines.
    pub fn light(&self, placed: &PlacedLight) {
        let Some(centre) = self.viewport.project(placed.position).map(position) else { return };
        if !self.painter.clip_rect().expand(100.0).contains(centre) {
            return;
        }
        let beam = placed.direction * 70.0 * self.viewport.units_per_point(placed.position);
        match &*placed.light {
            Light::Point(_) => {}
            Light::Directional(_) => self.world_line([placed.position, placed.position + beam], theme::WARNING),
            Light::Spot(spot) => {
                let (sine, cosine) = (spot.angle.f32().to_radians() / 2.0).sin_cos();
                let (right, up) = placed.direction.any_orthonormal_pair();
                for side in [right, up, -right, -up] {
                    let edge = beam * cosine + side * beam.length() * sine;
                    self.world_line([placed.position, placed.position + edge], theme::WARNING);
                }
            }
        }
        for ray in (0..8).map(|ray| Vec2::angled(ray as f32 * std::f32::consts::FRAC_PI_4)) {
            self.line(vec![centre + ray * 8.0, centre + ray * 12.0], 1.5, theme::WARNING);
        }
        self.painter.circle(centre, 5.0, theme::WARNING, Stroke::new(1.0, HALO));
    }

    /// What the bodies collide as, in one colour where physics moves them and in another where it does not.
    pub fn colliders(&self, world: &World) {
        for edge in crate::physics::collider_edges(world, self.viewport.view.origin).into_iter().rev() {
            let stroke = Stroke::new(1.0, if edge.is_free { theme::FUTURE } else { theme::DRIVEN });
            self.painter.extend(self.segment(edge.ends).map(|ends| Shape::line_segment(ends, stroke)));
        }
    }

    /// The edges of what a camera sees, with a triangle on the top edge.
    pub fn camera(&self, camera: &View) {
        let (eye, aspect) = (Vec3::from(camera.world_from_camera.translation), self.viewport.aspect());
        let size = CAMERA_SIZE * self.viewport.units_per_point(eye).abs();
        let depth = size / camera.half_height(aspect).max(0.3) / 2.0;
        let at = |x: f32, y: f32| {
            let (start, direction) = camera.ray(glam::vec2(x, y), aspect);
            let ahead = -direction.dot(camera.world_from_camera.z_axis.into());
            [start, start + direction / ahead * if camera.lens.orthographic.is_some() { size } else { depth }]
        };
        let corners = [at(-1.0, 1.0), at(1.0, 1.0), at(1.0, -1.0), at(-1.0, -1.0)];
        for (corner, next) in corners.into_iter().zip(corners.into_iter().cycle().skip(1)) {
            for ends in [corner, [corner[0], next[0]], [corner[1], next[1]]] {
                self.world_line(ends, theme::TEXT);
            }
        }
        for side in [-0.3, 0.3] {
            self.world_line([at(side, 1.0)[1], at(0.0, 1.5)[1]], theme::TEXT);
        }
    }

    /// The way that a node has come before `now`, and the way that it will go.
    pub fn trace(&self, trace: &[(f64, DVec3)], now: f64) {
        let present = trace.partition_point(|(time, _)| *time < now).min(trace.len().saturating_sub(1));
        if trace.iter().any(|(_, point)| *point != trace[0].1) {
            self.path(trace[..=present].iter().rev(), theme::TEXT);
            self.path(trace[present..].iter(), theme::FUTURE);
        }
    }

    /// The whole way that keys take a node, or its `look_at`. `lit` is the time of the key under the pointer.
    pub fn keyed_path(&self, path: &KeyedPath, now: f64, lit: Option<f64>) {
        let line = path.line(now);
        let present = line.partition_point(|(time, _)| *time < now).min(line.len() - 1);
        for (part, color) in [(&line[..=present], theme::TEXT), (&line[present..], theme::FUTURE)] {
            for ends in part.windows(2).filter_map(|ends| self.segment([0, 1].map(|end| self.measure(ends[end].1)))) {
                let (width, color) = if path.is_aim() { (1.0, theme::FAINT_TEXT) } else { (2.0, color) };
                self.painter.line_segment(ends, Stroke::new(width, color));
            }
        }
        for (time, place) in path.points() {
            let Some(centre) = self.viewport.project(self.measure(place)).map(position) else { continue };
            let color = if lit == Some(time) { Color32::WHITE } else { theme::KEY };
            if path.is_aim() {
                self.painter.circle(centre, 5.0, HALO, Stroke::new(2.0, color));
            } else {
                self.painter.add(widgets::diamond(centre, 6.5, color, Stroke::new(1.0, Color32::BLACK)));
            }
        }
    }

    /// Around what is selected in the overlay.
    pub fn selection_box(&self, corners: [glam::Vec2; 2]) {
        let around = Rect::from_two_pos(position(corners[0]), position(corners[1])).expand(2.0);
        self.painter.rect_stroke(around, 0, Stroke::new(2.0, SELECTED), egui::StrokeKind::Outside);
    }

    /// From a node to the point that it looks at.
    pub fn sight_line(&self, ends: [DVec3; 2]) {
        let ends = self.segment(ends.map(|end| self.measure(end)));
        let bounds = self.painter.clip_rect().expand(2000.0);
        if let Some(ends) = ends.filter(|ends| ends.iter().all(|end| bounds.contains(*end))) {
            self.painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, theme::FAINT_TEXT), 4.0, 4.0));
        }
    }

    fn measure(&self, point: DVec3) -> Vec3 {
        self.viewport.view.measure(point)
    }

    /// A line with dots at even times, so that their spacing shows speed.
    fn path<'p>(&self, points: impl Iterator<Item = &'p (f64, DVec3)>, color: Color32) {
        let projected: Vec<_> =
            points.map(|(_, point)| self.viewport.project(self.viewport.view.measure(*point)).map(position)).collect();
        for run in projected.split(Option::is_none) {
            let mut line: Vec<_> = run.iter().flatten().copied().collect();
            line.dedup_by(|next, last| next.distance(*last) < 0.5);
            self.line(line, 2.0, color);
        }
        for dot in projected.iter().step_by(TICKS_PER_DOT).flatten() {
            self.painter.circle(*dot, 2.5, color, Stroke::new(1.0, HALO));
        }
    }

    /// `lit` is the handle under the pointer, or being dragged.
    pub fn handles(&self, handles: &Handles, lit: Option<Handle>) {
        let color = |handle, own| if lit == Some(handle) { theme::WARNING } else { own };
        for (axis, own) in theme::AXES.into_iter().enumerate() {
            let color = color(Handle::Axis(axis), own);
            let outline: Vec<_> = handles.outline(axis).into_iter().map(position).collect();
            self.line(outline.clone(), 2.5, color);
            match (handles.tool, outline.as_slice()) {
                (Tool::Move, &[start, tip]) => {
                    let along = (tip - start).normalized();
                    let (base, side) = (tip - along * 6.0, along.rot90() * 5.0);
                    let corners = vec![tip + along * 7.0, base - side, base + side];
                    self.painter.add(Shape::convex_polygon(corners, color, Stroke::new(1.0, HALO)));
                }
                (Tool::Scale, &[_, tip]) => {
                    self.painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(10.0)), 2, color);
                }
                _ => {}
            }
        }
        if handles.has_centre() {
            let color = color(Handle::Centre, Color32::WHITE);
            self.painter.circle(position(handles.centre()), 5.0, color, Stroke::new(1.5, HALO));
        }
    }

    fn segment(&self, ends: [Vec3; 2]) -> Option<[Pos2; 2]> {
        Some(self.viewport.project_segment(ends)?.map(position))
    }

    fn world_line(&self, ends: [Vec3; 2], color: Color32) {
        self.line(self.segment(ends).into_iter().flatten().collect(), 1.5, color);
    }

    fn line(&self, points: Vec<Pos2>, width: f32, color: Color32) {
        self.painter.line(points.clone(), Stroke::new(width + 1.5, HALO));
        self.painter.line(points, Stroke::new(width, color));
    }

    fn label(&self, place: Vec3, text: &str, color: Color32) {
        let Some(place) = self.viewport.project(place).map(position) else { return };
        for (offset, color) in [(Vec2::new(5.0, 1.0), Color32::BLACK), (Vec2::new(4.0, 0.0), color)] {
            self.painter.text(place + offset, Align2::LEFT_BOTTOM, text, FontId::monospace(13.0), color);
        }
    }
}
