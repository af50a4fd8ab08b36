//! One glyph in its place in a text.

use std::sync::Arc;

use glam::Vec2;

use super::glyph::Glyph;
use crate::geometry::Bounds;

/// A letter, or a sign, rule or box of a formula. Its lengths are in ems.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub glyph: Arc<Glyph>,
    pub place: Vec2,
    pub scale: Vec2,
    /// An sRGB colour and alpha that it has in place of the text's.
    pub color: Option<[u8; 4]>,
    /// 0 for all but a coloured box behind other marks. Boxes count from 1, and a later one lies over an earlier.
    pub layer: u8,
}

impl Mark {
    pub fn new(glyph: Arc<Glyph>, place: Vec2) -> Self {
        Self { glyph, place, scale: Vec2::ONE, color: None, layer: 0 }
    }

    pub fn moved(&self, by: Vec2) -> Self {
        Self { place: self.place + by, ..self.clone() }
    }

    pub fn bounds(&self) -> Bounds {
        let (scale, place) = (self.scale.extend(1.0), self.place.extend(0.0));
        Bounds { min: self.glyph.bounds.min * scale + place, max: self.glyph.bounds.max * scale + place }
    }
}
