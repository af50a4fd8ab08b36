//! Fonts, and their glyphs as filled regions one em in size.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use glam::{Vec2, vec2};
use harfrust::font::Blob;
use lyon_tessellation::FillRule;
use lyon_tessellation::geom::{CubicBezierSegment, Point, QuadraticBezierSegment, point};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::geometry::Bounds;
use crate::geometry::region::{Region, double_area};

/// How far a glyph's edges may stray from its curves, in ems: half a pixel when a letter fills the window.
const TOLERANCE: f32 = 0.0008;
/// How many font files stay parsed.
const KEPT_FONTS: usize = 16;

/// A text face, thickened from its light weight so that it reads when small, and a face rich in symbols.
pub(super) static BUILT_IN: LazyLock<[Arc<Font>; 2]> = LazyLock::new(|| {
    [(epaint_default_fonts::UBUNTU_LIGHT, 0.012), (epaint_default_fonts::HACK_REGULAR, 0.0)].map(
        |(bytes, thickening)| Arc::new(Font::parse(Blob::Static(bytes), thickening).expect("a built-in font is valid")),
    )
});

type ParsedFile = (Arc<Vec<u8>>, Arc<Font>);

pub(super) struct Font {
    bytes: Blob,
    pub shaper: harfrust::Font,
    pub units_per_em: f32,
    /// How far outlines move outwards, in ems.
    thickening: f32,
    glyphs: Mutex<HashMap<u32, Arc<Glyph>>>,
}

#[derive(Debug)]
pub(super) struct Glyph {
    pub region: Region,
    pub bounds: Bounds,
}

impl Font {
    /// `None` unless the file is a font with outlines.
    pub fn from_file(bytes: Arc<Vec<u8>>) -> Option<Arc<Self>> {
        static RECENT: Mutex<VecDeque<ParsedFile>> = Mutex::new(VecDeque::new());
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, font)) = recent.iter_mut().find(|(known, _)| *known == bytes) {
            // The next look-up then matches by address.
            *known = bytes;
            return Some(font.clone());
        }
        let font = Arc::new(Self::parse(bytes.to_vec().into(), 0.0)?);
        recent.truncate(KEPT_FONTS - 1);
        recent.push_front((bytes, font.clone()));
        Some(font)
    }

    fn parse(bytes: Blob, thickening: f32) -> Option<Self> {
        let face = FontRef::from_index(&bytes, 0).ok()?;
        face.outline_glyphs().format()?;
        let units_per_em = f32::from(face.metrics(Size::unscaled(), LocationRef::default()).units_per_em.max(1));
        let shaper = harfrust::Font::new(bytes.clone(), 0)?;
        Some(Self { bytes, shaper, units_per_em, thickening, glyphs: Mutex::default() })
    }

    pub fn glyph(&self, id: u32) -> Arc<Glyph> {
        let mut glyphs = self.glyphs.lock().unwrap_or_else(PoisonError::into_inner);
        let fill = || {
            // A damaged glyph shows as the font's mark for a missing one.
            let region = self.region(id).or_else(|| self.region(0)).unwrap_or_default();
            Arc::new(Glyph { bounds: region.bounds(), region })
        };
        glyphs.entry(id).or_insert_with(fill).clone()
    }

    fn region(&self, id: u32) -> Option<Region> {
        let outline = FontRef::from_index(&self.bytes, 0).ok()?.outline_glyphs().get(GlyphId::new(id))?;
        let mut pen = Pen { outlines: Vec::new(), at: point(0.0, 0.0), units_per_em: self.units_per_em };
        outline.draw(DrawSettings::unhinted(Size::unscaled(), LocationRef::default()), &mut pen).ok()?;
        let winding: f32 = pen.outlines.iter().map(|outline| double_area(outline)).sum();
        let distance = self.thickening.copysign(winding);
        let outlines: Vec<_> = pen.outlines.into_iter().map(|outline| moved_right(outline, distance)).collect();
        Region::fill(&outlines, FillRule::NonZero)
    }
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
struct Pen {
    outlines: Vec<Vec<Vec2>>,
    at: Point<f32>,
    units_per_em: f32,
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
        curve.for_each_flattened(TOLERANCE * self.units_per_em, &mut |edge| self.line_to(edge.to.x, edge.to.y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let curve = CubicBezierSegment { from: self.at, ctrl1: point(x1, y1), ctrl2: point(x2, y2), to: point(x, y) };
        curve.for_each_flattened(TOLERANCE * self.units_per_em, &mut |edge| self.line_to(edge.to.x, edge.to.y));
    }

    fn close(&mut self) {}
}
