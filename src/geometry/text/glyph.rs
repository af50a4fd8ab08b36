//! A glyph as filled regions one em in size, at each level of detail.

use std::sync::OnceLock;

use glam::{Vec2, vec2};
use lyon_tessellation::FillRule;
use lyon_tessellation::geom::{CubicBezierSegment, Point, QuadraticBezierSegment, point};
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::geometry::Bounds;
use crate::geometry::builders::region::{Region, double_area};

/// How far each level's edges may stray from the curves, in ems. The first is half a pixel when a letter fills the window.
pub(super) const TOLERANCES: [f32; 4] = [0.0008, 0.003, 0.012, 0.048];

#[derive(Debug)]
pub(super) struct Glyph {
    /// One for each of `TOLERANCES`.
    pub levels: Vec<Region>,
    pub bounds: Bounds,
    solid_triangle_count: OnceLock<usize>,
}

impl Glyph {
    /// `thickening` moves the outlines outwards. `None` if the glyph is damaged.
    pub fn of(face: &FontRef, id: u32, variation: &[NormalizedCoord], thickening: f32) -> Option<Self> {
        let location = LocationRef::new(variation);
        let units_per_em = f32::from(face.metrics(Size::unscaled(), location).units_per_em.max(1));
        let outline = face.outline_glyphs().get(GlyphId::new(id))?;
        let mut pen = Pen::new(units_per_em);
        outline.draw(DrawSettings::unhinted(Size::unscaled(), location), &mut pen).ok()?;
        let winding: f32 = pen.outlines.iter().map(|outline| double_area(outline)).sum();
        let distance = thickening.copysign(winding);
        let outlines: Vec<_> = pen.outlines.into_iter().map(|outline| moved_right(outline, distance)).collect();
        Self::of_outlines(&outlines)
    }

    /// `None` if they are too tangled to fill.
    pub fn of_outlines(outlines: &[Vec<Vec2>]) -> Option<Self> {
        let mut levels = vec![Region::fill(outlines, FillRule::NonZero)?];
        for &tolerance in &TOLERANCES[1..] {
            let coarse: Vec<_> = outlines.iter().map(|outline| simplified(outline, tolerance)).collect();
            levels.push(Region::fill(&coarse, FillRule::NonZero).unwrap_or_else(|| levels[0].clone()));
        }
        Some(Self { bounds: levels[0].bounds(), levels, solid_triangle_count: OnceLock::new() })
    }

    /// At full detail.
    pub fn triangle_count(&self, is_solid: bool) -> usize {
        if is_solid {
            *self.solid_triangle_count.get_or_init(|| self.levels[0].solid_triangle_count())
        } else {
            self.levels[0].triangles.len()
        }
    }
}

/// Leaves out each run of points that strays less than `tolerance` from one edge. A font's curves are too many and
/// too short for coarser flattening to save much.
fn simplified(outline: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    let at = |index: usize| outline[index % outline.len()];
    let is_straight = |from: usize, to: usize| {
        let (start, edge) = (at(from), at(to) - at(from));
        (from + 1..to).map(|index| at(index) - start).all(|offset| {
            let share = (offset.dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
            offset.distance(edge * share) <= tolerance
        })
    };
    // With at least four edges, a dot or a thin stroke keeps an area.
    let longest = (outline.len() / 4).clamp(1, 32);
    let next = |&from: &usize| {
        let ends = from + 1..=outline.len().min(from + longest);
        ends.take_while(|&to| is_straight(from, to)).last()
    };
    std::iter::successors(Some(0), next).take_while(|&index| index < outline.len()).map(at).collect()
}

/// Moves each edge of an outline to its right.
fn moved_right(mut outline: Vec<Vec2>, distance: f32) -> Vec<Vec2> {
    outline.dedup();
    if outline.first() == outline.last() {
        outline.pop();
    }
    let count = outline.len();
    let right_of = |edge: usize| -(outline[(edge + 1) % count] - outline[edge % count]).normalize_or_zero().perp();
    let corner = |index: usize| {
        let (before, after) = (right_of(index + count - 1), right_of(index));
        outline[index] + (before + after) * distance / (1.0 + before.dot(after)).max(0.25)
    };
    (0..count).map(corner).collect()
}

/// Turns a glyph's curves into straight edges.
pub(super) struct Pen {
    pub outlines: Vec<Vec<Vec2>>,
    at: Point<f32>,
    units_per_em: f32,
}

impl Pen {
    pub fn new(units_per_em: f32) -> Self {
        Self { outlines: Vec::new(), at: point(0.0, 0.0), units_per_em }
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.outlines.push(Vec::new());
        self.line_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.at = point(x, y);
        if let Some(outline) = self.outlines.last_mut() {
            outline.push(vec2(x, y) / self.units_per_em);
        }
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let curve = QuadraticBezierSegment { from: self.at, ctrl: point(control_x, control_y), to: point(x, y) };
        curve.for_each_flattened(TOLERANCES[0] * self.units_per_em, &mut |edge| self.line_to(edge.to.x, edge.to.y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let curve = CubicBezierSegment { from: self.at, ctrl1: point(x1, y1), ctrl2: point(x2, y2), to: point(x, y) };
        curve.for_each_flattened(TOLERANCES[0] * self.units_per_em, &mut |edge| self.line_to(edge.to.x, edge.to.y));
    }

    fn close(&mut self) {}
}
