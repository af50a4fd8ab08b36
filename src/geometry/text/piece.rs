//! A text as pieces that many texts can share.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::layout::Layout;
use super::lettering::Lettering;
use super::mark::Mark;
use crate::geometry::{Geometry, Placement};
use crate::source::hash;

/// One mark of a text, or its panel.
pub struct Piece<'a> {
    lettering: &'a Lettering,
    /// `None` for the panel.
    mark: Option<&'a Mark>,
}

impl Lettering {
    /// Those of the whole text, however much of it is drawn.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let marks = self.panel.map(|_| None).into_iter().chain(self.layout.marks.iter().map(Some));
        marks.map(|mark| Piece { lettering: self, mark })
    }
}

impl Piece<'_> {
    /// A key that is equal for pieces with the same `geometry`. It hashes an address, so keep that geometry alive.
    pub fn key(&self) -> u64 {
        let Lettering { layout, placement, bevel, panel, call_out, .. } = self.lettering;
        let form = (*placement == Placement::Label, call_out.is_some(), self.built_depth().to_bits(), bevel.to_bits());
        match self.mark {
            Some(mark) => {
                let scale = (mark.scale / self.stretch()).to_array().map(f32::to_bits);
                hash((
                    form,
                    Arc::as_ptr(&mark.glyph),
                    scale[0],
                    scale[1],
                    mark.color.map(u32::from_le_bytes),
                    mark.layer,
                ))
            }
            None => {
                let corners = [layout.min, layout.max].map(|corner| corner.to_array().map(f32::to_bits));
                hash((form, corners, panel.map(|color| color.to_array().map(f32::to_bits))))
            }
        }
    }

    /// The piece alone, one em in size.
    pub fn geometry(&self) -> Geometry {
        let whole = self.lettering;
        let alone = |mark: &Mark| Mark { place: Vec2::ZERO, scale: mark.scale / self.stretch(), ..mark.clone() };
        let marks = Vec::from_iter(self.mark.map(alone));
        let layout = Layout { min: whole.layout.min, max: whole.layout.max, ..Layout::of_marks(marks) };
        let alone = Lettering {
            layout: Arc::new(layout),
            size: 1.0,
            depth: self.built_depth(),
            panel: whole.panel.filter(|_| self.mark.is_none()),
            wrapped_caption: None,
            drawn: 1.0,
            kept: None,
            ..whole.clone()
        };
        alone.into_geometry()
    }

    /// Texts of any depth share a piece that is one em deep, unless stretching it would spoil a bevel.
    fn built_depth(&self) -> f32 {
        let Lettering { depth, bevel, .. } = *self.lettering;
        if depth > 0.0 && bevel == 0.0 { 1.0 } else { depth }
    }

    /// Likewise, signs and rules of any size share one piece, unless there is a bevel or they lie behind the rest.
    fn stretch(&self) -> Vec2 {
        self.mark.filter(|mark| self.lettering.bevel == 0.0 && mark.layer == 0).map_or(Vec2::ONE, |mark| mark.scale)
    }

    /// Where `geometry` stands in the text's own space.
    pub fn offset(&self) -> Vec2 {
        self.mark.map_or(Vec2::ZERO, |mark| mark.place * self.lettering.size)
    }

    /// What `geometry` is scaled by there.
    pub fn size(&self) -> Vec3 {
        let Lettering { size, depth, .. } = *self.lettering;
        self.stretch().extend(if depth > 0.0 { depth / self.built_depth() } else { 1.0 }) * size
    }
}
