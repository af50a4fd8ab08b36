//! Glyphs in their places as a mesh, and as pieces that many texts can share.
//!
//! The letters are white, since their colour is the node's. A panel's colour is in its vertices.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, vec2};

use super::fonts::Fonts;
use super::glyph::TOLERANCES;
use super::layout::Layout;
use crate::format::{Caption, Color};
use crate::geometry::builders::bevel;
use crate::geometry::builders::region::Region;
use crate::geometry::{Bounds, Formula, Geometry, Mesh, Placement};
use crate::source::hash;

/// The room between the lines and the edge of their panel, in ems.
const PANEL_MARGIN: Vec2 = vec2(0.4, 0.15);
const PANEL_CORNER_RADIUS: f32 = 0.3;
const PANEL_CORNER_STEPS: u32 = 6;
/// How far a panel lies behind its letters, in ems. vertex.wgsl knows a panel by this.
const PANEL_GAP: f32 = 0.02;

/// A laid-out text. Its lengths are in ems, and one em is `size` units.
#[derive(Debug)]
pub struct Lettering {
    pub(super) layout: Layout,
    pub(super) fonts: Arc<Fonts>,
    pub(super) placement: Placement,
    pub(super) size: f32,
    pub(super) depth: f32,
    pub(super) bevel: f32,
    /// The linear colour of the panel, with its alpha as a multiple of the letters'.
    pub(super) panel: Option<Vec4>,
    /// Set if its lines depend on the shape of the picture.
    pub(super) wrapped_caption: Option<Box<Caption>>,
}

/// One glyph of a text, or its panel.
pub struct Piece<'a> {
    lettering: &'a Lettering,
    /// The glyph's index in the layout, or `None` for the panel.
    glyph: Option<usize>,
}

impl Lettering {
    pub(super) fn into_geometry(self) -> Geometry {
        let (placement, closed, lettering) = (self.placement, self.depth > 0.0, Arc::new(self));
        Geometry { placement, closed, lettering: Some(lettering.clone()), ..Geometry::from_formula(lettering) }
    }

    pub fn fonts(&self) -> &Fonts {
        &self.fonts
    }

    /// Whether `in_picture` gives anything.
    pub fn depends_on_picture(&self) -> bool {
        self.wrapped_caption.is_some()
    }

    /// The text as it wraps in a picture of this width over height.
    pub fn in_picture(&self, aspect: f32) -> Option<Geometry> {
        Some(super::caption_in_picture(self.wrapped_caption.as_ref()?, self.fonts.clone(), aspect))
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let glyphs = self.panel.map(|_| None).into_iter().chain((0..self.layout.glyphs.len()).map(Some));
        glyphs.map(|glyph| Piece { lettering: self, glyph })
    }

    /// Whether any vertex is see-through, with no mesh built to find out.
    pub fn has_see_through_panel(&self) -> bool {
        self.panel.is_some_and(|color| color.w < 1.0)
    }

    pub fn glyph_count(&self) -> usize {
        self.layout.glyphs.len()
    }

    /// A text and its panel with `color` baked into the vertices, for users that cannot tint the letters alone.
    pub fn with_color_in_vertices(&self, color: Color) -> Option<Geometry> {
        let (panel, letters) = (self.panel?, color.linear());
        let mesh = self.colored_mesh(0, Some(panel.with_w((panel.w * letters.w).min(1.0))), letters);
        Some(Geometry { placement: self.placement, ..Geometry::from_mesh(mesh) })
    }

    fn colored_mesh(&self, level: usize, panel: Option<Vec4>, letters: Vec4) -> Mesh {
        let mut mesh = Mesh::default();
        if let Some(color) = panel {
            let region = self.panel_region();
            region.add_face(&mut mesh, -PANEL_GAP, 1.0, region.bounds());
            mesh.colors.resize(mesh.positions.len(), color);
        }
        let frame = self.layout.ink();
        for (glyph, place) in &self.layout.glyphs {
            let mut region = glyph.levels[level].clone();
            region.points.iter_mut().for_each(|point| *point += *place);
            if self.depth > 0.0 {
                bevel::add_solid(&region, &mut mesh, self.depth, self.bevel, frame);
            } else {
                region.add_face(&mut mesh, 0.0, 1.0, frame);
            }
        }
        if panel.is_some() {
            mesh.colors.resize(mesh.positions.len(), letters);
        }
        mesh.positions.iter_mut().for_each(|position| *position *= self.size);
        // Cloning drops the vectors' spare capacity, which adds up over many texts.
        mesh.clone()
    }

    /// A rectangle with round corners around the lines.
    fn panel_region(&self) -> Region {
        const STEPS: u32 = PANEL_CORNER_STEPS;
        let reach = PANEL_MARGIN - PANEL_CORNER_RADIUS;
        let (min, max) = (self.layout.min - reach, self.layout.max + reach);
        let centers = [max, vec2(min.x, max.y), min, vec2(max.x, min.y)];
        let corner = |(quarter, center): (u32, Vec2)| {
            let angles = (0..=STEPS).map(move |step| FRAC_PI_2 * (quarter as f32 + step as f32 / STEPS as f32));
            angles.map(move |angle| center + Vec2::from_angle(angle) * PANEL_CORNER_RADIUS)
        };
        let points: Vec<_> = (0..).zip(centers).flat_map(corner).collect();
        Region { triangles: (2..points.len() as u32).map(|index| [0, index - 1, index]).collect(), points }
    }
}

impl Formula for Arc<Lettering> {
    fn bounds(&self) -> Bounds {
        let ink = self.layout.ink();
        let flat = if self.panel.is_some() { ink.union(self.panel_region().bounds()) } else { ink };
        let half_depth = Vec3::Z * self.depth / 2.0;
        Bounds { min: (flat.min - half_depth) * self.size, max: (flat.max + half_depth) * self.size }
    }

    fn mesh(&self, level: usize) -> Mesh {
        self.colored_mesh(level, self.panel, Vec4::ONE)
    }

    fn triangle_count(&self) -> usize {
        if self.bevel > 0.0 {
            return self.mesh(0).triangles().len();
        }
        let panel = self.panel.map_or(0, |_| 4 * PANEL_CORNER_STEPS as usize + 2);
        panel + self.layout.glyphs.iter().map(|(glyph, _)| glyph.triangle_count(self.depth > 0.0)).sum::<usize>()
    }

    fn level_errors(&self) -> Vec<f32> {
        // A caption's size on screen has nothing to do with its node's distance.
        let is_fixed = matches!(self.placement, Placement::Caption { .. }) || self.layout.glyphs.is_empty();
        let coarser = TOLERANCES[1..].iter().filter(|_| !is_fixed).map(|tolerance| tolerance * self.size);
        std::iter::once(0.0).chain(coarser).collect()
    }

    fn error_axes(&self) -> Vec3 {
        Vec3::ONE.with_z(0.0)
    }
}

impl Piece<'_> {
    /// A key that is equal for pieces with the same `geometry`. It hashes an address, so keep that geometry alive.
    pub fn key(&self) -> u64 {
        let Lettering { layout, placement, bevel, panel, .. } = self.lettering;
        let form = (*placement == Placement::Label, self.built_depth().to_bits(), bevel.to_bits());
        match self.glyph {
            Some(index) => hash((form, Arc::as_ptr(&layout.glyphs[index].0))),
            None => {
                let corners = [layout.min, layout.max].map(|corner| corner.to_array().map(f32::to_bits));
                hash((form, corners, panel.map(|color| color.to_array().map(f32::to_bits))))
            }
        }
    }

    /// The piece alone, one em in size.
    pub fn geometry(&self) -> Geometry {
        let whole = self.lettering;
        let glyphs = self.glyph.iter().map(|&index| (whole.layout.glyphs[index].0.clone(), Vec2::ZERO)).collect();
        let alone = Lettering {
            layout: Layout { glyphs, boxed: String::new(), ..whole.layout },
            fonts: whole.fonts.clone(),
            size: 1.0,
            depth: self.built_depth(),
            panel: whole.panel.filter(|_| self.glyph.is_none()),
            wrapped_caption: None,
            ..*whole
        };
        alone.into_geometry()
    }

    /// Texts of any depth share a piece that is one em deep, unless stretching it would spoil a bevel.
    fn built_depth(&self) -> f32 {
        let Lettering { depth, bevel, .. } = *self.lettering;
        if depth > 0.0 && bevel == 0.0 { 1.0 } else { depth }
    }

    /// Where `geometry` stands in the text's own space.
    pub fn offset(&self) -> Vec2 {
        self.glyph.map_or(Vec2::ZERO, |index| self.lettering.layout.glyphs[index].1 * self.lettering.size)
    }

    /// What `geometry` is scaled by there.
    pub fn size(&self) -> Vec3 {
        let Lettering { size, depth, .. } = *self.lettering;
        Vec3::ONE.with_z(if depth > 0.0 { depth / self.built_depth() } else { 1.0 }) * size
    }
}
