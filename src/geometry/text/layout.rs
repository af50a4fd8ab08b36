//! Where each glyph of a text goes, in ems. Parley makes the lines, and this places them around the node.

use std::sync::PoisonError;

use glam::{Vec2, vec2};
use indexmap::IndexSet;
use parley::BreakReason;
use skrifa::instance::NormalizedCoord;

use super::fonts::{EM, Fonts, INLINE_BOX};
use super::formula::{Item, Letter, Part};
use super::mark::Mark;
use crate::diagnostic::Diagnostic;
use crate::format::{Align, VerticalAlign};
use crate::geometry::Bounds;

/// The room above and below a baseline, whatever the font. Halfway between them is the middle of a capital.
const ASCENT: f32 = 0.95;
const DESCENT: f32 = 0.25;
/// A formula among words may reach this far out of that room before its line makes way.
const OVERHANG: f32 = 0.06;
/// The room that is then left above and below it, and the room around a displayed formula.
const INLINE_MARGIN: f32 = 0.1;
const DISPLAY_MARGIN: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Style {
    /// The shares of a line that are left of the node, and of all lines that are above it.
    anchor: Vec2,
    line_spacing: f32,
    width: Option<f32>,
}

impl Style {
    pub fn new(align: Align, vertical: VerticalAlign, line_spacing: f32, width: Option<f32>) -> Self {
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
        Self { anchor: vec2(share_left, share_above), line_spacing, width }
    }
}

/// A text as parley takes it. The lists are in order, and hold offsets into `text`.
#[derive(Default)]
struct Flow<'a> {
    text: String,
    /// What stands at each `INLINE_BOX`: parts of a formula that stay together, and whether it is displayed.
    boxes: Vec<(usize, &'a [Part], bool)>,
    /// The zeros that stand for figure spaces, which many fonts lack.
    blanks: Vec<usize>,
}

impl<'a> Flow<'a> {
    fn new(items: &'a [Item], width: Option<f32>) -> Self {
        let (mut flow, mut follows_display) = (Self::default(), false);
        for item in items {
            match item {
                Item::Words(words) => flow.add_words(words, std::mem::take(&mut follows_display)),
                Item::Formula(formula) => {
                    follows_display = formula.is_display;
                    if formula.is_display {
                        flow.text.truncate(flow.text.trim_end_matches(' ').len());
                        flow.text.extend((!flow.text.is_empty() && !flow.text.ends_with('\n')).then_some('\n'));
                    }
                    // Only a formula that fits on no line is broken.
                    let is_broken = width.is_some_and(|width| total_width(&formula.parts) > width);
                    for parts in formula.parts.chunks(if is_broken { 1 } else { formula.parts.len() }) {
                        flow.boxes.push((flow.text.len(), parts, formula.is_display));
                        flow.text.push(INLINE_BOX);
                    }
                    flow.text.extend(formula.is_display.then_some('\n'));
                }
            }
        }
        flow
    }

    fn add_words(&mut self, words: &str, follows_display: bool) {
        let words = words.replace("\r\n", "\n").replace(['\r', '\u{85}', '\u{2029}'], "\n").replace('\t', "    ");
        // A displayed formula has ended its line already.
        let rest = words.trim_start_matches(' ');
        let words = if follows_display { rest.strip_prefix('\n').unwrap_or(rest) } else { &words };
        for character in words.chars() {
            self.blanks.extend((character == '\u{2007}').then_some(self.text.len()));
            self.text.push(match character {
                '\u{2007}' => '0',
                // A font's minus sign is as wide as its digits, as the figure dash should be.
                '\u{2012}' => '\u{2212}',
                other => other,
            });
        }
    }
}

fn total_width(parts: &[Part]) -> f32 {
    parts.iter().map(|part| part.width).sum()
}

/// The room that a line takes: its width, and what its formulas need above and below the usual.
#[derive(Default)]
struct Room {
    width: f32,
    above: f32,
    below: f32,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    /// What is visible, in reading order.
    pub marks: Vec<Mark>,
    pub has_see_through_marks: bool,
    /// The characters of the clusters in which a box is drawn.
    pub boxed: String,
    /// The corners of the room that the lines take.
    pub min: Vec2,
    pub max: Vec2,
}

impl Layout {
    /// A text whose formulas have a mistake is laid out as it is typed.
    pub fn new(text: &str, has_math: bool, fonts: &Fonts, style: Style) -> Self {
        let items = has_math.then(|| fonts.items(text).ok()).flatten().unwrap_or_else(|| vec![Item::Words(text)]);
        let flow = Flow::new(&items, style.width);
        let (mut layout, mut lines, mut widest) = (Self::default(), 0_u32, 0.0_f32);
        // The height that formulas have added to the lines so far.
        let (mut added, mut next) = (0.0, 0);
        // Lay out each paragraph separately, or parley would give them all the direction of the first.
        for paragraph in flow.text.lines() {
            let offset = next;
            next += paragraph.len() + 1;
            if paragraph.is_empty() {
                lines += 1;
                continue;
            }
            let boxes = flow.boxes[flow.boxes.partition_point(|(at, ..)| *at < offset)..].iter();
            let boxes = boxes.take_while(|(at, ..)| *at < next).map(|(at, parts, _)| (at - offset, total_width(parts)));
            for line in fonts.paragraph(paragraph, boxes, style.width).lines() {
                let first = layout.marks.len();
                let Room { width, above, below } = layout.add_line(line, (paragraph, offset), &flow, fonts);
                let start = vec2(-width * style.anchor.x, -style.line_spacing * lines as f32 - (added + above));
                layout.marks[first..].iter_mut().for_each(|mark| mark.place += start);
                (lines, widest, added) = (lines + 1, widest.max(width), added + above + below);
            }
        }
        for item in &items {
            if let Item::Formula(formula) = item {
                layout.boxed += &formula.missing;
            }
        }
        let height = ASCENT + DESCENT + style.line_spacing * lines.saturating_sub(1) as f32 + added;
        let top_left = vec2(-widest, height) * style.anchor;
        layout.marks.iter_mut().for_each(|mark| mark.place.y += top_left.y - ASCENT);
        layout.marks.shrink_to_fit();
        let (min, max) = (top_left - vec2(0.0, height), top_left + vec2(widest, 0.0));
        Self { min, max, boxed: layout.boxed, ..Self::of_marks(layout.marks) }
    }

    pub fn of_marks(marks: Vec<Mark>) -> Self {
        let has_see_through_marks = marks.iter().any(|mark| mark.color.is_some_and(|[.., alpha]| alpha < u8::MAX));
        Self { marks, has_see_through_marks, ..Self::default() }
    }

    /// Adds a line that starts at the origin. Its paragraph lies at `offset` in the flow's text.
    fn add_line(
        &mut self,
        line: parley::Line<()>,
        (paragraph, offset): (&str, usize),
        flow: &Flow,
        fonts: &Fonts,
    ) -> Room {
        // The spaces at which a line wraps take no room, even where they lie between runs of two directions.
        let is_wrapped = matches!(line.break_reason(), BreakReason::Regular | BreakReason::Emergency);
        let end = if is_wrapped { paragraph[..line.text_range().end].trim_end().len() } else { paragraph.len() };
        let (mut pen, mut boxed, mut room) = (0.0, Vec::new(), Room::default());
        // Each with where its character is in the paragraph.
        let mut marks = Vec::with_capacity(line.text_range().len());
        for run in line.runs() {
            if let Ok(index) = flow.boxes.binary_search_by_key(&(offset + run.text_range().start), |(at, ..)| *at) {
                let (at, parts, is_display) = flow.boxes[index];
                for part in parts {
                    marks.extend(part.marks.iter().map(|mark| (at - offset, mark.moved(Vec2::X * pen / EM))));
                    pen += part.width * EM;
                    room.above = room.above.max(added_room(part.height - ASCENT, is_display));
                    room.below = room.below.max(added_room(part.depth - DESCENT, is_display));
                }
                continue;
            }
            let face = fonts.face_of(&run);
            let coordinates = run.normalized_coords().iter();
            let variation: Vec<_> = coordinates.map(|along| NormalizedCoord::from_bits(along.to_bits())).collect();
            for cluster in run.visual_clusters().filter(|cluster| cluster.text_range().start < end) {
                let at = cluster.text_range().start;
                let is_blank = flow.blanks.binary_search(&(offset + at)).is_ok();
                for shaped in cluster.glyphs() {
                    boxed.extend((shaped.id == 0).then(|| cluster.text_range()));
                    let glyph = face.glyph(shaped.id, &variation);
                    if !glyph.bounds.is_empty() && !is_blank {
                        marks.push((at, Mark::new(glyph, vec2(pen + shaped.x, -shaped.y) / EM)));
                    }
                    pen += shaped.advance;
                }
            }
        }
        marks.sort_by_key(|(at, _)| *at);
        self.marks.extend(marks.into_iter().map(|(_, mark)| mark));
        boxed.sort_by_key(|range| range.start);
        boxed.dedup();
        self.boxed.extend(boxed.into_iter().map(|range| &paragraph[range]));
        Room { width: pen / EM, ..room }
    }

    /// The characters that no font has, each once. A cluster with a box can hold others, such as joiners.
    pub fn missing(&self, fonts: &Fonts) -> Vec<char> {
        let distinct: IndexSet<char> = self.boxed.chars().collect();
        distinct.into_iter().filter(|&character| fonts.lack(character)).collect()
    }

    /// The box around what is drawn.
    pub fn ink(&self) -> Bounds {
        self.marks.iter().map(Mark::bounds).fold(Bounds::EMPTY, Bounds::union)
    }
}

/// What a line adds on one side, for a formula that reaches `excess` out of the usual room.
fn added_room(excess: f32, is_display: bool) -> f32 {
    if is_display {
        (excess + DISPLAY_MARGIN).max(0.0)
    } else if excess > OVERHANG {
        excess + INLINE_MARGIN
    } else {
        0.0
    }
}

impl Fonts {
    /// The words and formulas of a text that has `math`. An error points into the text.
    pub(super) fn items<'a>(&self, text: &'a str) -> Result<Vec<Item<'a>>, Diagnostic> {
        let letter = |character: char| {
            let layout = Layout::new(&character.to_string(), false, self, Style::default());
            let marks = layout.marks.iter().map(|mark| mark.moved(Vec2::Y * ASCENT)).collect();
            Letter { marks, width: layout.max.x, is_missing: !layout.boxed.is_empty() }
        };
        self.formulas.lock().unwrap_or_else(PoisonError::into_inner).items(text, &letter)
    }

    /// The first mistake in the formulas of a text. It points into the text.
    pub fn check_formulas(&self, text: &str) -> Result<(), Diagnostic> {
        self.items(text).map(drop)
    }

    /// Whether no font has a character, so that it is drawn as a box. Cached, as scripts may write text every tick.
    pub fn lack(&self, character: char) -> bool {
        if matches!(character, ' '..='~' | '\n') {
            return false;
        }
        let is_box = || !Layout::new(&character.to_string(), false, self, Style::default()).boxed.is_empty();
        *self.lacking.lock().unwrap_or_else(PoisonError::into_inner).entry(character).or_insert_with(is_box)
    }

    /// The characters of a text that are drawn as boxes, each once and in order.
    pub fn missing_from(&self, text: &str, has_math: bool) -> Vec<char> {
        Layout::new(text, has_math, self, Style::default()).missing(self)
    }
}
