//! Text as triangles, which stay sharp at any size.

mod font;
mod layout;

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Vec2, Vec3, vec2};

use super::region::Region;
use super::{Bounds, Formula, Geometry, Mesh, Placement, ReadFile, ShapeError};
use crate::diagnostic::Diagnostic;
use crate::format::{Align, Amount, Caption, Color, Label, Positive, SolidText, VerticalAlign};
use font::Font;
use layout::Layout;

/// The most characters in one text.
const MAX_CHARACTERS: usize = 20_000;
/// The room between the lines and the edge of their panel, in ems.
const PANEL_MARGIN: Vec2 = vec2(0.4, 0.15);
const PANEL_CORNER_RADIUS: f32 = 0.3;
/// How far a panel lies behind its letters, in ems.
const PANEL_GAP: f32 = 0.02;

/// The fields that every kind of text has.
struct Words<'a> {
    text: &'a str,
    font: Option<&'a str>,
    size: Positive,
    color: Color,
    align: Align,
    vertical_align: VerticalAlign,
    line_spacing: Positive,
}

macro_rules! words {
    ($shape:ident) => {
        Words {
            text: &$shape.text,
            font: $shape.font.as_deref(),
            size: $shape.size,
            color: $shape.color,
            align: $shape.align,
            vertical_align: $shape.vertical_align,
            line_spacing: $shape.line_spacing,
        }
    };
}

pub(super) fn solid(text: &SolidText, read: ReadFile) -> Result<Geometry, ShapeError> {
    let depth = text.depth.map_or(0.2, |Amount(depth)| (depth / text.size.0) as f32);
    Ok(Geometry { closed: depth > 0.0, ..words!(text).geometry(depth, None, read)? })
}

pub(super) fn label(label: &Label, read: ReadFile) -> Result<Geometry, ShapeError> {
    Ok(Geometry { placement: Placement::Label, ..words!(label).geometry(0.0, label.background, read)? })
}

pub(super) fn caption(caption: &Caption, read: ReadFile) -> Result<Geometry, ShapeError> {
    let placement = Placement::Caption { anchor: caption.at.vec2() };
    Ok(Geometry { placement, ..words!(caption).geometry(0.0, caption.background, read)? })
}

impl Words<'_> {
    fn geometry(&self, depth: f32, background: Option<Color>, read: ReadFile) -> Result<Geometry, ShapeError> {
        let own_font = checked_font(self.text, self.font, read)?;
        let fonts: Vec<_> = own_font.into_iter().chain(font::BUILT_IN.iter().cloned()).collect();
        let layout = Layout::new(self.text, &fonts, self.align, self.vertical_align, self.line_spacing.f32());
        let warning = layout.missing.first().copied().map(missing_glyph);
        let panel = background.filter(|_| !layout.ink().is_empty()).map(|color| (panel(&layout), color));
        let lettering = Lettering { layout, size: self.size.f32(), depth, color: self.color, panel };
        Ok(Geometry { warning, ..Geometry::from_formula(lettering) })
    }
}

pub(super) fn check(text: &str, font: Option<&str>, read: ReadFile) -> Result<(), ShapeError> {
    checked_font(text, font, read).map(drop)
}

/// The text's own font, if it names one. Nothing else can be wrong with a text.
fn checked_font(text: &str, font: Option<&str>, read: ReadFile) -> Result<Option<Arc<Font>>, ShapeError> {
    if text.len() > MAX_CHARACTERS && text.chars().count() > MAX_CHARACTERS {
        let message = format!("the text has over {MAX_CHARACTERS} characters");
        return Err(ShapeError::new("text", message, "split it among several nodes"));
    }
    font.map(|name| load_font(name, read)).transpose()
}

fn load_font(name: &str, read: ReadFile) -> Result<Arc<Font>, ShapeError> {
    let bytes = read(name).map_err(|problem| ShapeError { steps: vec!["font".into()], problem })?;
    let hint = "use a TTF, OTF or TTC file with outlines; WOFF files must be converted first";
    Font::from_file(bytes)
        .ok_or_else(|| ShapeError::new("font", format!("{name:?} is not a font that can be read"), hint))
}

fn missing_glyph(character: char) -> ShapeError {
    let message = format!("the font has no {character:?} (U+{:04X}), so a box is drawn", u32::from(character));
    let problem = Diagnostic::warning(message).hint("name a font that has it, with `font: \"file.ttf\"`");
    ShapeError { steps: vec!["text".into()], problem }
}

/// A rectangle with round corners around the lines.
fn panel(layout: &Layout) -> Region {
    const STEPS: u32 = 6;
    let reach = PANEL_MARGIN - PANEL_CORNER_RADIUS;
    let (min, max) = (layout.min - reach, layout.max + reach);
    let centers = [max, vec2(min.x, max.y), min, vec2(max.x, min.y)];
    let corner = |(quarter, center): (u32, Vec2)| {
        let angles = (0..=STEPS).map(move |step| FRAC_PI_2 * (quarter as f32 + step as f32 / STEPS as f32));
        angles.map(move |angle| center + Vec2::from_angle(angle) * PANEL_CORNER_RADIUS)
    };
    let points: Vec<_> = (0..).zip(centers).flat_map(corner).collect();
    Region { triangles: (2..points.len() as u32).map(|index| [0, index - 1, index]).collect(), points }
}

/// Lengths are in ems, of `size` each.
#[derive(Debug)]
struct Lettering {
    layout: Layout,
    size: f32,
    depth: f32,
    color: Color,
    panel: Option<(Region, Color)>,
}

impl Formula for Lettering {
    fn bounds(&self) -> Bounds {
        let flat = self.panel.iter().fold(self.layout.ink(), |bounds, (panel, _)| bounds.union(panel.bounds()));
        let half_depth = Vec3::Z * self.depth / 2.0;
        Bounds { min: (flat.min - half_depth) * self.size, max: (flat.max + half_depth) * self.size }
    }

    fn mesh(&self, _: usize) -> Mesh {
        let mut mesh = Mesh::default();
        if let Some((panel, color)) = &self.panel {
            panel.add_face(&mut mesh, -PANEL_GAP, 1.0, panel.bounds());
            mesh.colors.resize(mesh.positions.len(), color.linear());
        }
        let frame = self.layout.ink();
        for (glyph, place) in &self.layout.glyphs {
            let mut region = glyph.region.clone();
            region.points.iter_mut().for_each(|point| *point += *place);
            if self.depth > 0.0 {
                region.add_solid(&mut mesh, self.depth, frame);
            } else {
                region.add_face(&mut mesh, 0.0, 1.0, frame);
            }
        }
        if self.panel.is_some() || self.color != Color::WHITE {
            mesh.colors.resize(mesh.positions.len(), self.color.linear());
        }
        mesh.positions.iter_mut().for_each(|position| *position *= self.size);
        mesh
    }

    fn triangle_count(&self) -> usize {
        let count =
            |region: &Region| if self.depth > 0.0 { region.solid_triangle_count() } else { region.triangles.len() };
        let glyphs = self.layout.glyphs.iter().map(|(glyph, _)| &glyph.region);
        glyphs.chain(self.panel.as_ref().map(|(panel, _)| panel)).map(count).sum()
    }
}
