//! Where each glyph of a text goes, in ems.

use std::sync::Arc;

use glam::{Vec2, vec2};
use harfrust::{Buffer, ShapeOptions, ShaperFont};

use super::font::{Font, Glyph};
use crate::format::{Align, VerticalAlign};
use crate::geometry::Bounds;

/// The room above and below a baseline. Halfway between them is the middle of a capital.
const ASCENT: f32 = 0.95;
const DESCENT: f32 = 0.25;

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub glyphs: Vec<(Arc<Glyph>, Vec2)>,
    /// The characters that no font has. Each is drawn as a box.
    pub missing: Vec<char>,
    /// The corners of the room that the lines take.
    pub min: Vec2,
    pub max: Vec2,
}

impl Layout {
    /// Each character comes from the first of `fonts` that has it.
    pub fn new(text: &str, fonts: &[Arc<Font>], align: Align, vertical: VerticalAlign, line_spacing: f32) -> Self {
        let share_left = match align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        let share_above = match vertical {
            VerticalAlign::Top => 0.0,
            VerticalAlign::Middle => 0.5,
            VerticalAlign::Bottom => 1.0,
        };
        let height = ASCENT + DESCENT + line_spacing * text.lines().skip(1).count() as f32;
        let top = height * share_above;
        let mut layout = Self::default();
        let mut widest = 0.0_f32;
        for (number, line) in text.lines().enumerate() {
            let first = layout.glyphs.len();
            let mut pen = vec2(0.0, top - ASCENT - line_spacing * number as f32);
            layout.add_run(&line.replace('\t', "    "), fonts, &mut pen);
            layout.glyphs[first..].iter_mut().for_each(|(_, place)| place.x -= pen.x * share_left);
            widest = widest.max(pen.x);
        }
        Self { min: vec2(-widest * share_left, top - height), max: vec2(widest * (1.0 - share_left), top), ..layout }
    }

    fn add_run(&mut self, text: &str, fonts: &[Arc<Font>], pen: &mut Vec2) {
        let [font, fallbacks @ ..] = fonts else { return };
        let mut buffer = Buffer::new();
        buffer.push_str(text);
        buffer.guess_segment_properties();
        if harfrust::shape(&ShaperFont::new(&font.shaper), &mut buffer, ShapeOptions::new()).is_err() {
            return self.add_run(text, fallbacks, pen);
        }
        let shaped: Vec<_> = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).collect();
        let mut starts: Vec<usize> = shaped.iter().map(|(glyph, _)| glyph.cluster as usize).collect();
        starts.sort_unstable();

        for cluster in shaped.chunk_by(|a, b| a.0.cluster == b.0.cluster) {
            if cluster.iter().any(|(glyph, _)| glyph.glyph_id == 0) {
                let start = cluster[0].0.cluster as usize;
                let end = starts.get(starts.partition_point(|&other| other <= start)).copied().unwrap_or(text.len());
                if !fallbacks.is_empty() {
                    self.add_run(&text[start..end], fallbacks, pen);
                    continue;
                }
                self.missing.extend(text[start..end].chars());
            }
            for (glyph, position) in cluster {
                let offset = vec2(position.x_offset as f32, position.y_offset as f32) / font.units_per_em;
                self.glyphs.push((font.glyph(glyph.glyph_id), *pen + offset));
                pen.x += position.x_advance as f32 / font.units_per_em;
            }
        }
    }

    /// The box around what is drawn.
    pub fn ink(&self) -> Bounds {
        let placed = |(glyph, place): &(Arc<Glyph>, Vec2)| Bounds {
            min: glyph.bounds.min + place.extend(0.0),
            max: glyph.bounds.max + place.extend(0.0),
        };
        self.glyphs.iter().map(placed).fold(Bounds::EMPTY, Bounds::union)
    }
}
