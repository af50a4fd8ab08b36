//! Text as triangles, which stay sharp at any size.

mod call_out;
mod font;
mod fonts;
mod formula;
mod glyph;
mod layout;
mod lettering;
mod mark;
mod piece;

use std::sync::Arc;

use glam::{Vec2, Vec4, vec2};

pub use call_out::{CallOut, DOT_RADIUS, LEADER, LEADER_DOT};
pub use font::Font;
pub use fonts::{Fonts, missing_characters};
pub use formula::formula_steps;
pub use lettering::Lettering;
pub use piece::Piece;

use super::{Geometry, Placement, ShapeError};
use crate::diagnostic::Diagnostic;
use crate::format::{Align, Amount, Caption, Fraction, Label, Positive, SolidText};
use crate::source::hash;
use call_out::USUAL_HEIGHT;
use layout::{Layout, Style};
use lettering::Kept;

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
    ($shape:ident, $fonts:expr, $unit:expr) => {
        lettering!($shape, $fonts, $unit, $shape.size.f32())
    };
    ($shape:ident, $fonts:expr, $unit:expr, $size:expr) => {{
        let (size, fonts) = ($size, $fonts);
        let width = $shape.width.map(|width| width.f32() * $unit / size);
        let style = Style::new($shape.align, $shape.vertical_align, $shape.line_spacing.f32(), width);
        let layout = Arc::new(Layout::new(&$shape.text, $shape.math, &fonts, style));
        Lettering {
            layout,
            fonts,
            placement: Placement::Solid,
            size,
            depth: 0.0,
            bevel: 0.0,
            panel: None,
            wrapped_caption: None,
            drawn: 1.0,
            call_out: None,
            kept: None,
        }
    }};
}

/// Defines the function that builds a kind of text, from the one that lays it out whole.
macro_rules! builder {
    ($name:ident, $shape:ident, $lay_out:expr) => {
        /// If only `drawn` differs from `earlier`, the text is neither laid out nor filled again.
        pub(super) fn $name(
            shape: &$shape,
            earlier: Option<&Geometry>,
            find: FindFonts,
        ) -> Result<Geometry, ShapeError> {
            let fonts = check(&shape.text, shape.font.as_deref(), shape.math, find)?;
            let key = (shape.drawn.0 < 1.0).then(|| hash($shape { drawn: Fraction(1.0), ..shape.clone() }));
            let alike = earlier.and_then(|earlier| earlier.lettering.as_deref()).filter(|earlier| {
                earlier.kept.as_ref().is_some_and(|kept| Some(kept.key) == key) && earlier.fonts == fonts
            });
            let whole =
                alike.cloned().unwrap_or_else(|| Lettering { kept: key.map(Kept::new), ..$lay_out(shape, fonts) });
            let warning = warning(&whole, &shape.text, shape.math);
            Ok(Geometry { warning, ..Lettering { drawn: shape.drawn.f32(), ..whole }.into_geometry() })
        }
    };
}
builder!(solid, SolidText, solid_letters);
builder!(label, Label, label_letters);
builder!(caption, Caption, |caption, fonts| caption_in_picture(caption, fonts, USUAL_ASPECT));

fn solid_letters(text: &SolidText, fonts: Arc<Fonts>) -> Lettering {
    let depth = text.depth.map_or(0.2, |Amount(depth)| (depth / text.size.0) as f32);
    let bevel = if depth > 0.0 { (text.bevel.0 / text.size.0) as f32 } else { 0.0 };
    Lettering { depth, bevel, ..lettering!(text, fonts, 1.0) }
}

fn label_letters(label: &Label, fonts: Arc<Fonts>) -> Lettering {
    let (unit, size) = label.pixels.map_or((1.0, label.size), |pixels| (1.0 / USUAL_HEIGHT, pixels));
    let letters = lettering!(label, fonts, unit, size.f32() * unit);
    with_panel(Lettering { placement: Placement::Label, call_out: CallOut::of(label), ..letters }, label.panel_color())
}

fn caption_in_picture(caption: &Caption, fonts: Arc<Fonts>, aspect: f32) -> Lettering {
    let (letters, anchor) = match caption.file {
        Some(_) => subtitle(caption, &fonts, aspect),
        None => (lettering!(caption, fonts, aspect), caption.at.vec2()),
    };
    let wrapped_caption = (caption.width.is_some() || caption.file.is_some()).then(|| Arc::new(caption.clone()));
    with_panel(
        Lettering { placement: Placement::Caption { anchor }, wrapped_caption, ..letters },
        caption.panel_color(),
    )
}

fn with_panel(letters: Lettering, color: Option<Vec4>) -> Lettering {
    Lettering { panel: color.filter(|_| letters.glyph_count() > 0), ..letters }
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

fn warning(letters: &Lettering, text: &str, has_math: bool) -> Option<ShapeError> {
    let missing = letters.layout.missing(&letters.fonts);
    let problem = match missing.is_empty() {
        false => missing_characters(&missing),
        true => has_math.then(|| formula::stray_command(text))??,
    };
    Some(ShapeError { steps: vec!["text".into()], problem })
}

/// Gives the text's fonts. Nothing else can be wrong with a text.
pub(super) fn check(text: &str, font: Option<&str>, has_math: bool, find: FindFonts) -> Result<Arc<Fonts>, ShapeError> {
    if text.len() > MAX_CHARACTERS && text.chars().count() > MAX_CHARACTERS {
        let message = format!("the text has over {MAX_CHARACTERS} characters");
        return Err(ShapeError::new("text", message, "split it among several nodes"));
    }
    let fonts = find(font).map_err(|problem| ShapeError { steps: vec!["font".into()], problem })?;
    if has_math {
        fonts.check_formulas(text).map_err(|problem| ShapeError { steps: vec!["text".into()], problem })?;
    }
    Ok(fonts)
}
