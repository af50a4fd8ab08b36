//! Text as triangles, which stay sharp at any size.

mod font;
mod fonts;
mod glyph;
mod layout;
mod lettering;

use std::sync::Arc;

use glam::{Vec2, vec2};

pub use font::Font;
pub use fonts::{Fonts, missing_characters};
pub use lettering::{Lettering, Piece};

use super::{Geometry, Placement, ShapeError};
use crate::diagnostic::Diagnostic;
use crate::format::{Align, Amount, Caption, Label, Positive, SolidText};
use layout::{Layout, Style};

/// The most characters in one text.
const MAX_CHARACTERS: usize = 20_000;
/// The width over height of the picture that a caption is wrapped for until it is drawn.
const USUAL_ASPECT: f32 = crate::format::USUAL_ASPECT as f32;
/// The most of the picture's width that a subtitle's lines take, and the least room around them, in ems.
const SUBTITLE_WIDTH: f32 = 0.9;
const SUBTITLE_MARGIN: Vec2 = vec2(0.5, 0.3);

/// Returns the fonts for a text's `font`. Its errors have no location.
pub type FindFonts<'a> = &'a mut dyn FnMut(Option<&str>) -> Result<Arc<Fonts>, Diagnostic>;

/// Flat letters from the fields that every kind of text has. `$unit` is what its `width` counts in.
macro_rules! lettering {
    ($shape:ident, $fonts:expr, $unit:expr) => {{
        let (size, fonts) = ($shape.size.f32(), $fonts);
        let width = $shape.width.map(|width| width.f32() * $unit / size);
        let style = Style::new($shape.align, $shape.vertical_align, $shape.line_spacing.f32(), width);
        let layout = Layout::new(&$shape.text, &fonts, style);
        Lettering {
            layout,
            fonts,
            placement: Placement::Solid,
            size,
            depth: 0.0,
            bevel: 0.0,
            panel: None,
            wrapped_caption: None,
        }
    }};
}

pub(super) fn solid(text: &SolidText, find: FindFonts) -> Result<Geometry, ShapeError> {
    let depth = text.depth.map_or(0.2, |Amount(depth)| (depth / text.size.0) as f32);
    let bevel = if depth > 0.0 { (text.bevel.0 / text.size.0) as f32 } else { 0.0 };
    Ok(geometry(Lettering { depth, bevel, ..lettering!(text, check(&text.text, text.font.as_deref(), find)?, 1.0) }))
}

pub(super) fn label(label: &Label, find: FindFonts) -> Result<Geometry, ShapeError> {
    let letters = lettering!(label, check(&label.text, label.font.as_deref(), find)?, 1.0);
    Ok(geometry(Lettering { placement: Placement::Label, panel: label.panel_color(), ..letters }))
}

pub(super) fn caption(caption: &Caption, find: FindFonts) -> Result<Geometry, ShapeError> {
    Ok(caption_in_picture(caption, check(&caption.text, caption.font.as_deref(), find)?, USUAL_ASPECT))
}

fn caption_in_picture(caption: &Caption, fonts: Arc<Fonts>, aspect: f32) -> Geometry {
    let (letters, anchor) = match caption.file {
        Some(_) => subtitle(caption, &fonts, aspect),
        None => (lettering!(caption, fonts, aspect), caption.at.vec2()),
    };
    geometry(Lettering {
        placement: Placement::Caption { anchor },
        panel: caption.panel_color(),
        wrapped_caption: (caption.width.is_some() || caption.file.is_some()).then(|| Box::new(caption.clone())),
        ..letters
    })
}

/// Nobody has laid a subtitle out by hand, so it is wrapped, moved and at last shrunk until it lies inside the picture.
/// Returns its letters and their anchor.
fn subtitle(caption: &Caption, fonts: &Arc<Fonts>, aspect: f32) -> (Lettering, Vec2) {
    let at = caption.at.vec2();
    let room = match caption.align {
        Align::Left => 1.0 - at.x,
        Align::Center => 2.0 * at.x.min(1.0 - at.x),
        Align::Right => at.x,
    };
    let width = caption.width.map_or((room * SUBTITLE_WIDTH).max(0.25), Positive::f32).min(SUBTITLE_WIDTH);
    let mut fitted = Caption { width: Some(Positive(width.into())), ..caption.clone() };
    loop {
        let letters = lettering!(fitted, fonts.clone(), aspect);
        // These are shares of the picture, measured from the anchor to the right and down.
        let scale = vec2(1.0 / aspect, -1.0) * letters.size;
        let [one, other] =
            [letters.layout.min - SUBTITLE_MARGIN, letters.layout.max + SUBTITLE_MARGIN].map(|it| it * scale);
        let (min, max) = (one.min(other), one.max(other));
        let excess = (max - min).max_element();
        if excess <= 1.0 || !excess.is_finite() || letters.size < 1e-3 {
            return (letters, at.min(1.0 - max).max(-min));
        }
        fitted.size.0 /= f64::from(excess.sqrt().max(1.05));
    }
}

fn geometry(mut lettering: Lettering) -> Geometry {
    lettering.panel.take_if(|_| lettering.layout.glyphs.is_empty());
    let missing = lettering.layout.missing(&lettering.fonts);
    let warning =
        (!missing.is_empty()).then(|| ShapeError { steps: vec!["text".into()], problem: missing_characters(&missing) });
    Geometry { warning, ..lettering.into_geometry() }
}

/// Gives the text's fonts. Nothing else can be wrong with a text.
pub(super) fn check(text: &str, font: Option<&str>, find: FindFonts) -> Result<Arc<Fonts>, ShapeError> {
    if text.len() > MAX_CHARACTERS && text.chars().count() > MAX_CHARACTERS {
        let message = format!("the text has over {MAX_CHARACTERS} characters");
        return Err(ShapeError::new("text", message, "split it among several nodes"));
    }
    find(font).map_err(|problem| ShapeError { steps: vec!["font".into()], problem })
}
