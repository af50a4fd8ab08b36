//! Formulas that differ only in their digits, as one with a live number does from tick to tick.
//!
//! The usual font's digits are all of one size, so such a formula is an earlier one with other glyphs. A digit may also
//! be a length or a colour, so each place is first tried by typesetting the formula with only that digit changed.

use std::sync::Arc;

use foldhash::HashMap;

use super::Formula;
use super::drawing::digit_glyph;

pub(super) struct Family {
    /// The first of them, as written and as laid out.
    written: Box<str>,
    first: Arc<Formula>,
    /// For each byte that has been tried: the part and the mark that it is, unless it does more than show itself.
    places: HashMap<usize, Option<(usize, usize)>>,
}

impl Family {
    /// The same for all of a family. `None` with no digits, or with macros, which can tell digits apart.
    pub fn key(written: &str) -> Option<String> {
        let is_plain = !["def", "command", "let", "@"].iter().any(|name| written.contains(name));
        let is_digit = |it: char| it.is_ascii_digit();
        (is_plain && written.contains(is_digit)).then(|| written.replace(is_digit, "0"))
    }

    pub fn new(written: &str, first: Arc<Formula>) -> Self {
        Self { written: written.into(), first, places: HashMap::default() }
    }

    /// What typesetting a member would give, if that is known after trying at most one more place.
    pub fn member(&mut self, written: &str, typeset: impl FnOnce(&str) -> Option<Formula>) -> Option<Formula> {
        let (old, new) = (self.written.as_bytes(), written.as_bytes());
        let changed = Vec::from_iter((0..old.len()).filter(|&at| old[at] != new[at]));
        if changed.iter().any(|at| self.places.get(at) == Some(&None)) {
            return None;
        }
        if let Some(&at) = changed.iter().find(|at| !self.places.contains_key(at)) {
            let trial = typeset(&[&self.written[..at], &written[at..=at], &self.written[at + 1..]].concat());
            let place = trial.and_then(|trial| only_change(&self.first, &trial, [old[at], new[at]]));
            self.places.insert(at, place);
        }
        let mut formula = Formula::clone(&self.first);
        for at in changed {
            let (part, mark) = (*self.places.get(&at)?)?;
            formula.parts[part].marks[mark].glyph = digit_glyph(new[at])?;
        }
        Some(formula)
    }
}

/// The part and the mark at which two formulas have these two digits, if they are the same in all else.
fn only_change(first: &Formula, other: &Formula, digits: [u8; 2]) -> Option<(usize, usize)> {
    let sizes = |formula: &Formula| {
        Vec::from_iter(formula.parts.iter().map(|part| (part.marks.len(), part.width, part.height, part.depth)))
    };
    (sizes(first) == sizes(other)).then_some(())?;
    let (old, new, mut found) = (digit_glyph(digits[0])?, digit_glyph(digits[1])?, None);
    for (part, (own, theirs)) in first.parts.iter().zip(&other.parts).enumerate() {
        for (mark, (a, b)) in own.marks.iter().zip(&theirs.marks).enumerate() {
            ((a.place, a.scale, a.color, a.layer) == (b.place, b.scale, b.color, b.layer)).then_some(())?;
            if !Arc::ptr_eq(&a.glyph, &b.glyph) {
                (found.is_none() && Arc::ptr_eq(&a.glyph, &old) && Arc::ptr_eq(&b.glyph, &new)).then_some(())?;
                found = Some((part, mark));
            }
        }
    }
    found
}
