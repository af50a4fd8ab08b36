//! The areas that a path's fill and its stroke cover.

use clipper2_rust::{FillRule, Point64};
use glam::{Vec2, vec2};
use usvg::Transform;
use usvg::tiny_skia_path::{Path, PathBuilder, PathSegment, PathStroker, Point, Stroke, StrokeDash};

use super::area::{Allowance, Area, GRID};

/// How far a curve's chords may stray from it, in steps of the grid.
const TOLERANCE: f32 = GRID / 5000.0;
/// The fewest keeps a small circle round. Only a curve that lies mostly off the page needs the most.
const CHORDS_PER_CURVE: [f32; 2] = [4.0, 512.0];
/// Points are kept within this, which Clipper's arithmetic has room for.
const FARTHEST: f32 = 1e12;

/// Calls `visit` with each point along a path, and whether it starts a subpath.
fn walk(path: &Path, to_grid: Transform, mut visit: impl FnMut(Vec2, bool) -> Option<()>) -> Option<()> {
    let placed = |mut point: Point| {
        to_grid.map_point(&mut point);
        vec2(point.x, point.y)
    };
    let (mut start, mut last) = (Vec2::ZERO, Vec2::ZERO);
    for segment in path.segments() {
        let [a, b, c, d] = match segment {
            PathSegment::QuadTo(bend, end) => {
                let (bend, end) = (placed(bend), placed(end));
                [last, (last + 2.0 * bend) / 3.0, (end + 2.0 * bend) / 3.0, end]
            }
            PathSegment::CubicTo(first, second, end) => [last, placed(first), placed(second), placed(end)],
            PathSegment::MoveTo(point) => {
                (start, last) = (placed(point), placed(point));
                visit(last, true)?;
                continue;
            }
            PathSegment::LineTo(_) | PathSegment::Close => {
                last = if let PathSegment::LineTo(point) = segment { placed(point) } else { start };
                visit(last, false)?;
                continue;
            }
        };
        // Wang's formula. Even steps give a curve the same points in both directions, so shapes that share it meet.
        let bend = (a + c - 2.0 * b).length().max((b + d - 2.0 * c).length());
        let chords = (0.75 * bend / TOLERANCE).sqrt().ceil().clamp(CHORDS_PER_CURVE[0], CHORDS_PER_CURVE[1]);
        for step in 1..chords as u32 {
            let (t, s) = (step as f32 / chords, (chords - step as f32) / chords);
            visit((a * (s * s * s) + d * (t * t * t)) + (b * s + c * t) * (3.0 * (s * t)), false)?;
        }
        visit(d, false)?;
        last = d;
    }
    Some(())
}

pub(super) fn filled(path: &Path, to_grid: Transform, rule: FillRule, allowance: &mut Allowance) -> Option<Area> {
    let mut outlines: Vec<Vec<Point64>> = Vec::new();
    walk(path, to_grid, |point, is_first| {
        let [x, y] = point.to_array().map(|place| place.clamp(-FARTHEST, FARTHEST).round() as i64);
        outlines.extend(is_first.then(Vec::new));
        outlines.last_mut()?.push(Point64::new(x, y));
        allowance.spend_on_points(1)
    })?;
    Area::inside(&outlines, rule, allowance)
}

/// A path's stroke, of which any first part can be drawn.
#[derive(Debug)]
pub(super) struct Pen {
    /// Each subpath, with its length in the path's own units.
    subpaths: Vec<(Path, f32)>,
    style: Stroke,
    /// The mean length of a dash and its gap, if it has them.
    dash_length: Option<f32>,
    to_grid: Transform,
    /// About how many steps of the grid one of the path's units is.
    scale: f32,
}

impl Pen {
    pub fn new(path: &Path, stroke: &usvg::Stroke, to_grid: Transform, allowance: &mut Allowance) -> Option<Self> {
        let scale = PathStroker::compute_resolution_scale(&to_grid);
        let mut subpaths = Vec::new();
        for subpath in split(path) {
            let (mut length, mut last) = (0.0, Vec2::ZERO);
            walk(&subpath, Transform::from_scale(scale, scale), |point, is_first| {
                length += if is_first { 0.0 } else { point.distance(last) / scale };
                last = point;
                allowance.spend_on_points(1)
            })?;
            subpaths.push((subpath, length));
        }
        let dash_length = stroke.dasharray().map(|lengths| 2.0 * lengths.iter().sum::<f32>() / lengths.len() as f32);
        Some(Self { subpaths, style: stroke.to_tiny_skia(), dash_length, to_grid, scale })
    }

    /// In steps of the grid.
    pub fn length(&self) -> f32 {
        self.subpaths.iter().map(|(_, length)| length * self.scale).sum()
    }

    /// What the first `length` steps of the grid along it cover.
    pub fn area(&self, length: f32, allowance: &mut Allowance) -> Option<Area> {
        // The stroker strays by a quarter of a unit at a resolution of 1.
        let (mut left, resolution, mut all) = (length / self.scale, self.scale / (2.0 * TOLERANCE), PathBuilder::new());
        for (subpath, whole) in &self.subpaths {
            if left <= 0.0 {
                break;
            }
            let first_part = || subpath.dash(&StrokeDash::new(vec![left, 2.0 * whole], 0.0)?, resolution);
            let mut drawn = if left < *whole { first_part() } else { Some(subpath.clone()) };
            if let Some((dash, dash_length)) = self.style.dash.as_ref().zip(self.dash_length) {
                allowance.spend_on_points((64.0 * whole / dash_length) as usize)?;
                drawn = drawn.and_then(|path| path.dash(dash, resolution));
            }
            drawn.and_then(|path| path.stroke(&self.style, resolution)).iter().for_each(|edge| all.push_path(edge));
            left -= whole;
        }
        all.finish().map_or(Some(Area::default()), |edges| filled(&edges, self.to_grid, FillRule::NonZero, allowance))
    }
}

fn split(path: &Path) -> Vec<Path> {
    let (mut subpaths, mut open) = (Vec::new(), PathBuilder::new());
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(point) => {
                subpaths.extend(std::mem::replace(&mut open, PathBuilder::new()).finish());
                open.move_to(point.x, point.y);
            }
            PathSegment::LineTo(end) => open.line_to(end.x, end.y),
            PathSegment::QuadTo(bend, end) => open.quad_to(bend.x, bend.y, end.x, end.y),
            PathSegment::CubicTo(one, other, end) => open.cubic_to(one.x, one.y, other.x, other.y, end.x, end.y),
            PathSegment::Close => open.close(),
        }
    }
    subpaths.extend(open.finish());
    subpaths
}
