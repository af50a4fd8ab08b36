//! What an area is painted with, and how a mesh's vertices take it on.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4, vec2};
use usvg::tiny_skia_path::Point;
use usvg::{BaseGradient, Paint, SpreadMethod, Transform};

use crate::format::Color;
use crate::geometry::Mesh;

/// Under a gradient, an edge is halved until its colours are this near the true ones, or it is this short.
const COLOR_TOLERANCE: f32 = 1.5 / 255.0;
const SHORTEST_EDGE: f32 = 1.0 / 400.0;
/// A longer edge could miss a highlight beside it. This is a share of its mesh's size.
const LONGEST_EDGE: f32 = 1.0 / 8.0;
const MAX_HALVINGS: u32 = 32;

/// Its colours are sRGB times alpha, since SVG blends in sRGB.
#[derive(Clone)]
pub(super) enum Ink {
    Plain(Vec4),
    /// The colour at each point of the grid, and whether all are opaque.
    Varying(Arc<dyn Fn(Vec2) -> Vec4 + Send + Sync>, bool),
}

impl fmt::Debug for Ink {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Ink").field(&self.key()).finish()
    }
}

fn straight(color: usvg::Color, alpha: f32) -> Vec4 {
    (Vec3::from_array([color.red, color.green, color.blue].map(f32::from)) / 255.0).extend(alpha)
}

fn premultiplied(color: Vec4) -> Vec4 {
    (color.truncate() * color.w).extend(color.w)
}

impl Ink {
    /// `to_grid` is the painted path's. `None` if nothing would show.
    pub fn of(paint: &Paint, opacity: f32, to_grid: Transform) -> Option<Self> {
        let ink = match paint {
            Paint::Color(color) => Self::Plain(straight(*color, 1.0)),
            Paint::LinearGradient(line) => {
                let (start, end) = (vec2(line.x1(), line.y1()), vec2(line.x2(), line.y2()));
                Self::gradient(line, to_grid, move |at| (at - start).dot(end - start) / start.distance_squared(end))?
            }
            Paint::RadialGradient(circles) => {
                let (focus, inner) = (vec2(circles.fx(), circles.fy()), circles.fr().get());
                let (drift, growth) = (vec2(circles.cx(), circles.cy()) - focus, circles.r().get() - inner);
                // The largest share at which the circle, on its way from the focus to the rim, meets the point.
                Self::gradient(circles, to_grid, move |at| {
                    let (a, b) = (drift.length_squared() - growth * growth, (at - focus).dot(drift) + inner * growth);
                    let c = at.distance_squared(focus) - inner * inner;
                    if a == 0.0 { c / (2.0 * b) } else { (b + a.signum() * (b * b - a * c).sqrt()) / a }
                })?
            }
            Paint::Pattern(_) => return None,
        };
        (opacity > 0.0).then(|| ink.faded(opacity))
    }

    fn gradient(
        gradient: &BaseGradient,
        to_grid: Transform,
        share_at: impl Fn(Vec2) -> f32 + Send + Sync + 'static,
    ) -> Option<Self> {
        let (from_grid, spread) = (to_grid.pre_concat(gradient.transform()).invert()?, gradient.spread_method());
        let stops = gradient.stops().iter().map(|it| (it.offset().get(), straight(it.color(), it.opacity().get())));
        let stops = Vec::from_iter(stops);
        let (last, is_opaque) = (stops.len().checked_sub(1)?, stops.iter().all(|(_, color)| color.w == 1.0));
        let color_at = move |point: Vec2| {
            let mut point = Point::from_xy(point.x, point.y);
            from_grid.map_point(&mut point);
            let share = match (share_at(vec2(point.x, point.y)), spread) {
                (share, _) if !share.is_finite() => 1.0,
                (share, SpreadMethod::Pad) => share,
                (share, SpreadMethod::Repeat) => share.rem_euclid(1.0),
                (share, SpreadMethod::Reflect) => 1.0 - (share.rem_euclid(2.0) - 1.0).abs(),
            };
            let next = stops.partition_point(|&(offset, _)| offset <= share);
            let [(start, from), (end, to)] = [stops[next.saturating_sub(1)], stops[next.min(last)]];
            premultiplied(if end > start { from.lerp(to, (share - start) / (end - start)) } else { from })
        };
        Some(Self::Varying(Arc::new(color_at), is_opaque))
    }

    pub fn at(&self, point: Vec2) -> Vec4 {
        match self {
            Self::Plain(color) => *color,
            Self::Varying(color_at, _) => color_at(point),
        }
    }

    pub fn is_opaque(&self) -> bool {
        match self {
            Self::Plain(color) => color.w >= 1.0,
            Self::Varying(_, is_opaque) => *is_opaque,
        }
    }

    /// Inks with the same key are alike, for as long as both live.
    pub fn key(&self) -> ([u32; 4], usize) {
        match self {
            Self::Plain(color) => (color.to_array().map(f32::to_bits), 0),
            Self::Varying(color_at, _) => ([0; 4], Arc::as_ptr(color_at).addr()),
        }
    }

    pub fn faded(self, opacity: f32) -> Self {
        match self {
            _ if opacity >= 1.0 => self,
            Self::Plain(color) => Self::Plain(color * opacity),
            Self::Varying(color_at, _) => Self::Varying(Arc::new(move |point| color_at(point) * opacity), false),
        }
    }

    pub fn over(&self, below: &Self) -> Self {
        let is_opaque = below.is_opaque();
        let blend = move |top: Vec4, below: Vec4| {
            let color = top + below * (1.0 - top.w);
            if is_opaque { color.with_w(1.0) } else { color }
        };
        match (self.clone(), below.clone()) {
            (Self::Plain(top), Self::Plain(below)) => Self::Plain(blend(top, below)),
            (top, below) => Self::Varying(Arc::new(move |point| blend(top.at(point), below.at(point))), is_opaque),
        }
    }

    /// Colours a mesh by its X and Y, which `to_grid` converts. Triangles are split while `room` for vertices lasts.
    pub fn paint(&self, mesh: &mut Mesh, size: f32, to_grid: &dyn Fn(Vec2) -> Vec2, room: usize) {
        let color_at = |position: Vec3| {
            let color = self.at(to_grid(position.truncate()));
            let straight = if color.w > 0.0 { color.truncate() / color.w } else { Vec3::ZERO };
            Color(straight.extend(color.w).to_array()).linear()
        };
        if let Self::Plain(_) = self {
            return mesh.colors.resize(mesh.positions.len(), color_at(Vec3::ZERO));
        }
        mesh.colors = mesh.positions.iter().map(|&position| color_at(position)).collect();
        let mut waiting = Vec::from_iter(mesh.triangles().iter().map(|&triangle| (triangle, 0)));
        mesh.indices.clear();
        // Whether an edge is split depends on that edge alone, so the triangles on its two sides agree.
        let mut middles = HashMap::<[u32; 2], Option<u32>>::default();
        let mut middle = |mesh: &mut Mesh, from: u32, to: u32| {
            *middles.entry([from.min(to), from.max(to)]).or_insert_with(|| {
                let [a, b] = [from, to].map(|end| (mesh.positions[end as usize], mesh.colors[end as usize]));
                let strays = |share: f32| {
                    let roughly_srgb = |color: Vec4| premultiplied(color.truncate().map(f32::sqrt).extend(color.w));
                    let truth = color_at(a.0 * (1.0 - share) + b.0 * share);
                    !roughly_srgb(a.1 * (1.0 - share) + b.1 * share).abs_diff_eq(roughly_srgb(truth), COLOR_TOLERANCE)
                };
                let length = a.0.truncate().distance(b.0.truncate());
                let is_split = length > SHORTEST_EDGE
                    && mesh.positions.len() < room
                    && (length > LONGEST_EDGE * size || [0.25, 0.5, 0.75].into_iter().any(strays));
                is_split.then(|| {
                    let (from, to, position) = (from as usize, to as usize, a.0.midpoint(b.0));
                    let normal = (mesh.normals[from] + mesh.normals[to]).normalize_or(Vec3::Z);
                    mesh.colors.push(color_at(position));
                    mesh.push(position, normal, mesh.uvs[from].midpoint(mesh.uvs[to]))
                })
            })
        };
        while let Some(([a, b, c], halvings)) = waiting.pop() {
            let length = |[from, to, _]: [Vec3; 3]| from.truncate().distance_squared(to.truncate());
            let mut turns = [[a, b, c], [b, c, a], [c, a, b]];
            turns.sort_by(|&one, &other| length(mesh.corners(other)).total_cmp(&length(mesh.corners(one))));
            let mut allowed = turns.into_iter().filter(|_| halvings < MAX_HALVINGS);
            match allowed.find_map(|[a, b, c]| middle(mesh, a, b).map(|between| [[a, between, c], [between, b, c]])) {
                Some(halves) => waiting.extend(halves.map(|half| (half, halvings + 1))),
                None => mesh.indices.extend([a, b, c]),
            }
        }
    }
}
