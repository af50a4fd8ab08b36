//! LaTeX between dollar signs. RaTeX parses it and lays it out, and nothing of it is touched until a text has some.

mod digits;
mod dollars;
mod drawing;
mod explain;
mod source;
mod tokens;

use std::sync::Arc;

use foldhash::HashMap;
use ratex_layout::hbox::make_hbox;
use ratex_layout::layout_box::BoxContent;
use ratex_layout::{FallbackGlyphMetrics, LayoutBox, LayoutOptions};
use ratex_parser::ParseNode;
use ratex_parser::parse_node::AtomFamily;
use ratex_types::math_style::MathStyle;

pub(super) use drawing::Letter;

use super::glyph::Glyph;
use super::mark::Mark;
use crate::diagnostic::Diagnostic;
use crate::geometry::Bounds;
use digits::Family;
use dollars::Span;
use drawing::{Drawer, SCALE, TEXT_COLOR};
use tokens::Mistake;

/// The most marks in the formulas of one text.
const MAX_MARKS: usize = 20_000;
/// The farthest that a formula may reach, in ems.
const MAX_REACH: f64 = 5000.0;
/// A generation of the cache is full once it has this many marks and bytes of source.
const GENERATION_WEIGHT: usize = 50_000;

/// A laid-out formula. Its lengths are in ems of the words around it.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    /// A line may break between two of these.
    pub parts: Vec<Part>,
    pub is_display: bool,
    /// The characters that are drawn as boxes.
    pub missing: String,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    /// In reading order, measured from the left end of its baseline.
    pub marks: Vec<Mark>,
    pub width: f32,
    /// How far it reaches above the baseline, and below.
    pub height: f32,
    pub depth: f32,
}

/// A stretch of a text.
pub(super) enum Item<'a> {
    Words(&'a str),
    Formula(Arc<Formula>),
}

/// The formulas that were used lately. Those with live numbers never come again, so the older half is dropped in turn.
#[derive(Default)]
pub(super) struct Formulas {
    /// By source, with its dollar signs.
    newer: HashMap<Box<str>, Arc<Formula>>,
    older: HashMap<Box<str>, Arc<Formula>>,
    weight: usize,
    /// By `Family::key`.
    families: HashMap<String, Family>,
    paths: HashMap<u64, Option<Arc<Glyph>>>,
}

impl Formula {
    fn mark_count(&self) -> usize {
        self.parts.iter().map(|part| part.marks.len()).sum()
    }
}

impl Formulas {
    /// The words and formulas of a text. An error points into the text.
    pub fn items<'a>(&mut self, text: &'a str, letter: &dyn Fn(char) -> Letter) -> Result<Vec<Item<'a>>, Diagnostic> {
        let mut marks = 0;
        let item = |span: Span| -> Result<Item<'a>, Mistake> {
            let (source, is_display) = match span {
                Span::Words(words) => return Ok(Item::Words(&text[words])),
                Span::Formula { source, is_display } => (source, is_display),
            };
            let fence = 1 + usize::from(is_display);
            let found = self.get(&text[source.start - fence..source.end + fence], fence, letter);
            let formula = found.map_err(|mistake| mistake.shifted(source.start))?;
            marks += formula.mark_count();
            if marks > MAX_MARKS {
                let message = format!("the formulas of this text have over {MAX_MARKS} signs");
                return Err(Mistake::new(source, message, "split it among several nodes"));
            }
            Ok(Item::Formula(formula))
        };
        let items = dollars::split(text).and_then(|spans| spans.into_iter().map(item).collect());
        items.map_err(|Mistake { range, problem }| problem.in_string(text, range))
    }

    /// `written` has `fence` dollar signs at each end.
    fn get(&mut self, written: &str, fence: usize, letter: &dyn Fn(char) -> Letter) -> Result<Arc<Formula>, Mistake> {
        if let Some(known) = self.newer.get(written) {
            return Ok(known.clone());
        }
        let formula = match self.older.remove(written) {
            Some(known) => known,
            None => self.make(written, fence, letter)?,
        };
        self.weight += written.len() + formula.mark_count();
        if self.weight > GENERATION_WEIGHT {
            (self.older, self.weight) = (std::mem::take(&mut self.newer), 0);
            self.families.clear();
            self.paths.retain(|_, glyph| glyph.as_ref().is_some_and(|glyph| Arc::strong_count(glyph) > 1));
        }
        self.newer.insert(written.into(), formula.clone());
        Ok(formula)
    }

    fn make(&mut self, written: &str, fence: usize, letter: &dyn Fn(char) -> Letter) -> Result<Arc<Formula>, Mistake> {
        let mut lay_out = |written: &str| {
            let drawer = Drawer { letter, paths: &mut self.paths, missing: String::new(), layers: 0 };
            typeset(&written[fence..written.len() - fence], fence == 2, drawer)
        };
        let key = Family::key(written);
        let family = key.as_ref().and_then(|key| self.families.get_mut(key));
        if let Some(member) = family.and_then(|family| family.member(written, |trial| lay_out(trial).ok())) {
            return Ok(Arc::new(member));
        }
        let formula = Arc::new(lay_out(written)?);
        if let Some(key) = key {
            self.families.entry(key).or_insert_with(|| Family::new(written, formula.clone()));
        }
        Ok(formula)
    }
}

fn typeset(source: &str, is_display: bool, mut drawer: Drawer) -> Result<Formula, Mistake> {
    let nodes = source::parse(source)?;
    let style = if is_display { MathStyle::Display } else { MathStyle::Text };
    let options = LayoutOptions { style, color: TEXT_COLOR, ..LayoutOptions::default() };
    let measured = |character: char| {
        let Letter { marks, width, .. } = (drawer.letter)(character);
        let ink = marks.iter().map(Mark::bounds).fold(Bounds::EMPTY, Bounds::union);
        let [height, depth] = [ink.max.y, -ink.min.y].map(|reach| f64::from(reach.max(0.0)));
        (character, FallbackGlyphMetrics { width: width.into(), height, depth })
    };
    let foreign = source.chars().filter(|character| !character.is_ascii() && !"\u{2007}\u{2012}".contains(*character));
    let whole = ratex_layout::layout_with_fallback_metrics(&nodes, &options, Arc::new(foreign.map(measured).collect()));
    ratex_layout::validate_layout(&whole).map_err(|_| explain::too_large(source))?;
    let part = |part: LayoutBox| {
        let list = ratex_layout::to_display_list(&part);
        let lengths = [part.width, list.height, list.depth];
        let fits = lengths.iter().all(|length| length.abs() <= MAX_REACH)
            && list.items.len() <= MAX_MARKS
            && list.items.iter().all(|item| drawing::is_within(item, MAX_REACH));
        let [width, height, depth] = lengths.map(|length| length as f32 * SCALE);
        fits.then(|| Part { marks: drawer.marks(&list), width, height, depth })
    };
    let parts: Option<Vec<Part>> = breakable_parts(&nodes, whole).into_iter().map(part).collect();
    Ok(Formula { parts: parts.ok_or_else(|| explain::too_large(source))?, is_display, missing: drawer.missing })
}

/// Cuts a formula where TeX would break it: after each relation and operator that is not inside anything.
fn breakable_parts(nodes: &[ParseNode], whole: LayoutBox) -> Vec<LayoutBox> {
    let BoxContent::HBox(boxes) = whole.content else { return vec![whole] };
    // There is a box for each node, and one for each space that the layout has put between two.
    let (mut boxes, mut parts, mut part) = (boxes.into_iter().peekable(), Vec::new(), Vec::new());
    let mut follows_operator = false;
    for node in nodes {
        let is_space = matches!(node, ParseNode::Kern { .. } | ParseNode::SpacingNode { .. });
        if let Some(space) = boxes.next_if(|next| !is_space && matches!(next.content, BoxContent::Kern)) {
            part.push(space);
            if follows_operator {
                parts.push(make_hbox(std::mem::take(&mut part)));
            }
        }
        part.extend(boxes.next());
        follows_operator = matches!(node, ParseNode::Atom { family: AtomFamily::Bin | AtomFamily::Rel, .. });
    }
    part.extend(boxes);
    parts.push(make_hbox(part));
    parts
}

/// A warning that points into a text, if it has a command with no dollar signs around it.
pub(super) fn stray_command(text: &str) -> Option<Diagnostic> {
    dollars::split(text).ok()?.into_iter().find_map(|span| {
        let Span::Words(words) = span else { return None };
        let is_command = |name: &str| matches!(name, "(" | "[") || (name.len() > 1 && tokens::is_command(name));
        let (at, command) =
            tokens::tokens(&text[words.clone()]).find(|(_, token)| token.strip_prefix('\\').is_some_and(is_command))?;
        let problem = Diagnostic::warning(format!("`{command}` is outside any formula, so it is shown as typed"));
        let hint = "write a formula as `$..$`, with no space inside the dollar signs, or as `$$..$$`";
        Some(problem.hint(hint).in_string(text, words.start + at.start..words.start + at.end))
    })
}

/// About how many of a script's steps it takes to lay out a text's formulas.
pub fn formula_steps(text: &str) -> usize {
    const STEPS_PER_BYTE: usize = 300;
    const STEPS_WITH_MACROS: usize = 5_000_000;
    let has_macros = ["def", "command", r"\let"].iter().any(|name| text.contains(name)) && text.contains('\\');
    STEPS_PER_BYTE * text.len() + if has_macros { STEPS_WITH_MACROS } else { 0 }
}
