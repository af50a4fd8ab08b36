//! From what RaTeX says to draw, to marks.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use glam::{Vec2, vec2};
use parley::fontique::Blob;
use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_types::color::Color;
use ratex_types::display_item::{DisplayItem, DisplayList};
use ratex_types::path_command::PathCommand;
use skrifa::outline::OutlinePen;

use crate::geometry::builders::region::double_area;
use crate::geometry::text::font::Font;
use crate::geometry::text::glyph::{Glyph, Pen};
use crate::geometry::text::mark::Mark;
use crate::source::hash;

/// A formula's em, in those of the words around it. Its font has smaller lower-case letters than most.
pub(super) const SCALE: f32 = 1.1;
/// How far outlines move outwards, in ems, since the hairlines of a font for print vanish on a screen.
const THICKENING: f32 = 0.006;
const STROKE_WIDTH: f32 = 0.04 + 2.0 * THICKENING;
/// A filled box that is at least this wide and high, in ems, lies behind other marks. Frames are thinner.
const LEAST_BACKGROUND: f32 = 0.3;
/// Stands for the colour of the text, which is not known here.
pub(super) const TEXT_COLOR: Color = Color::new(-1.0, 0.0, 0.0, 1.0);

/// A character in the text's own fonts.
pub(in crate::geometry::text) struct Letter {
    pub marks: Vec<Mark>,
    pub width: f32,
    pub is_missing: bool,
}

pub(super) struct Drawer<'a> {
    /// Gives the characters that the fonts of formulas lack.
    pub letter: &'a dyn Fn(char) -> Letter,
    /// Arrows, braces and tall brackets, by the hash of their outlines.
    pub paths: &'a mut HashMap<u64, Option<Arc<Glyph>>>,
    pub missing: String,
    pub layers: u8,
}

impl Drawer<'_> {
    /// The marks in reading order, measured from the left end of the baseline.
    pub fn marks(&mut self, list: &DisplayList) -> Vec<Mark> {
        let point = |x: f64, y: f64| vec2(x as f32, (list.height - y) as f32) * SCALE;
        let mut marks = Vec::<Mark>::with_capacity(list.items.len());
        for item in &list.items {
            match *item {
                DisplayItem::GlyphPath { x, y, scale, ref font, char_code, color } => {
                    let (place, scale, color) = (point(x, y), Vec2::splat(scale as f32 * SCALE), own_color(color));
                    let scaled = |mark: Mark| Mark { place: place + mark.place * scale, scale, color, ..mark };
                    let id = FontId::parse(font).unwrap_or(FontId::MainRegular);
                    let character = katex_ttf_glyph_char(id, char_code);
                    let fonts = [id, FontId::MainRegular, FontId::AmsRegular, FontId::Size1Regular];
                    match fonts.into_iter().find_map(|id| math_font(id)?.glyph_of(character)) {
                        Some(glyph) if glyph.bounds.is_empty() => {}
                        Some(glyph) => marks.push(scaled(Mark::new(glyph, Vec2::ZERO))),
                        None => {
                            let letter = (self.letter)(character);
                            self.missing.extend(letter.is_missing.then_some(character));
                            marks.extend(letter.marks.into_iter().map(scaled));
                        }
                    }
                }
                DisplayItem::Line { x, y, width, thickness, color, dashed } if width > 0.0 && thickness > 0.0 => {
                    let size = vec2(width as f32, thickness as f32 + 2.0 * THICKENING) * SCALE;
                    let corner = point(x, y) - Vec2::Y * size.y / 2.0;
                    // The bar of a fraction comes after its denominator, but is read before it.
                    let is_under = |mark: &&Mark| {
                        let middle = mark.bounds().center();
                        middle.y < corner.y && (corner.x..corner.x + size.x).contains(&middle.x)
                    };
                    let at = marks.len() - marks.iter().rev().take_while(is_under).count();
                    // A dash and a gap each take about a sixth of an em.
                    let count = if dashed { (3.0 * size.x).ceil().min(100.0) as usize } else { 1 };
                    let size = size.with_x(size.x / (2 * count - 1) as f32);
                    let dash = |index: usize| rectangle(corner + Vec2::X * size.x * (2 * index) as f32, size, color);
                    marks.splice(at..at, (0..count).map(dash));
                }
                DisplayItem::Rect { x, y, width, height, color } if width > 0.0 && height > 0.0 => {
                    let size = vec2(width as f32, height as f32) * SCALE;
                    let is_background = size.min_element() >= LEAST_BACKGROUND;
                    self.layers = self.layers.saturating_add(is_background.into());
                    let layer = if is_background { self.layers } else { 0 };
                    marks.push(Mark { layer, ..rectangle(point(x, y + height), size, color) });
                }
                DisplayItem::Path { x, y, ref commands, fill, color } => {
                    let outlines = outlines(commands, fill);
                    let key = hash(Vec::from_iter(outlines.iter().flatten().map(|at| at.to_array().map(f32::to_bits))));
                    let glyph = self.paths.entry(key).or_insert_with(|| Glyph::of_outlines(&outlines).map(Arc::new));
                    marks.extend(glyph.clone().filter(|glyph| !glyph.bounds.is_empty()).map(|glyph| Mark {
                        scale: Vec2::splat(SCALE),
                        color: own_color(color),
                        ..Mark::new(glyph, point(x, y))
                    }));
                }
                DisplayItem::Line { .. } | DisplayItem::Rect { .. } => {}
            }
        }
        marks
    }
}

/// One of KaTeX's fonts, which is read when it is first used.
fn math_font(id: FontId) -> Option<Arc<Font>> {
    static FONTS: LazyLock<Mutex<HashMap<FontId, Option<Arc<Font>>>>> = LazyLock::new(Mutex::default);
    let read = || {
        let bytes = ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{id}.ttf"))?;
        Some(Arc::new(Font::new(Blob::new(Arc::new(bytes)), THICKENING)))
    };
    FONTS.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert_with(read).clone()
}

/// An ASCII digit in the font that formulas usually have it in.
pub(super) fn digit_glyph(digit: u8) -> Option<Arc<Glyph>> {
    math_font(FontId::MainRegular)?.glyph_of(digit.into())
}

fn own_color(color: Color) -> Option<[u8; 4]> {
    (color != TEXT_COLOR).then(|| [color.r, color.g, color.b, color.a].map(|channel| (channel * 255.0).round() as u8))
}

fn rectangle(corner: Vec2, size: Vec2, color: Color) -> Mark {
    static SQUARE: LazyLock<Arc<Glyph>> = LazyLock::new(|| {
        Arc::new(Glyph::of_outlines(&[vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]]).expect("a square can be filled"))
    });
    Mark { scale: size, color: own_color(color), ..Mark::new(SQUARE.clone(), corner) }
}

/// Loops that all run the same way round, so that the parts of an arrow add up where they overlap.
fn outlines(commands: &[PathCommand], is_filled: bool) -> Vec<Vec<Vec2>> {
    let mut pen = Pen::new(1.0);
    for command in commands {
        match *command {
            PathCommand::MoveTo { x, y } => pen.move_to(x as f32, -y as f32),
            PathCommand::LineTo { x, y } => pen.line_to(x as f32, -y as f32),
            PathCommand::QuadTo { x1, y1, x, y } => pen.quad_to(x1 as f32, -y1 as f32, x as f32, -y as f32),
            PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
                pen.curve_to(x1 as f32, -y1 as f32, x2 as f32, -y2 as f32, x as f32, -y as f32);
            }
            PathCommand::Close => {
                if let Some(&start) = pen.outlines.last().and_then(|outline| outline.first()) {
                    pen.line_to(start.x, start.y);
                }
            }
        }
    }
    let stroke = |&[from, to]: &[Vec2; 2]| {
        let along = (to - from).try_normalize()? * STROKE_WIDTH / 2.0;
        let (from, to, aside) = (from - along / 2.0, to + along / 2.0, along.perp());
        Some(vec![from - aside, to - aside, to + aside, from + aside])
    };
    let mut outlines: Vec<Vec<Vec2>> = match is_filled {
        true => pen.outlines,
        false => pen.outlines.iter().flat_map(|line| line.array_windows().filter_map(stroke)).collect(),
    };
    outlines.iter_mut().filter(|outline| double_area(outline) < 0.0).for_each(|outline| outline.reverse());
    outlines
}

/// Whether all that an item draws lies within `reach` ems of the formula's corner.
pub(super) fn is_within(item: &DisplayItem, reach: f64) -> bool {
    let are_near = |numbers: &[f64]| numbers.iter().all(|number| number.abs() <= reach);
    match *item {
        DisplayItem::GlyphPath { x, y, scale, .. } => are_near(&[x, y, scale]),
        DisplayItem::Line { x, y, width, thickness: height, .. } | DisplayItem::Rect { x, y, width, height, .. } => {
            are_near(&[x, y, width, height])
        }
        DisplayItem::Path { x, y, ref commands, .. } => {
            are_near(&[x, y])
                && commands.iter().all(|command| match *command {
                    PathCommand::MoveTo { x, y } | PathCommand::LineTo { x, y } => are_near(&[x, y]),
                    PathCommand::QuadTo { x1, y1, x, y } => are_near(&[x1, y1, x, y]),
                    PathCommand::CubicTo { x1, y1, x2, y2, x, y } => are_near(&[x1, y1, x2, y2, x, y]),
                    PathCommand::Close => true,
                })
        }
    }
}
