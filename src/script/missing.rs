//! Warnings of characters that no font has, in the text that scripts set. Each is named once, where it is first set.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::diagnostic::{self, Diagnostic, SourceText};
use crate::geometry::{formula_steps, missing_characters};
use crate::plan::Catalog;
use crate::world::{NodeId, World};

/// Past this many warnings, the last one names all further characters.
const MAX_WARNINGS: usize = 20;
/// The cost of laying out a text, for each byte.
const STEPS_PER_BYTE: usize = 100;

thread_local! {
    /// Whether missing characters have been found whose place in the script `note_place` has yet to record.
    pub static IS_WAITING: Cell<bool> = const { Cell::new(false) };
}

/// The missing characters found so far. It is cheap to clone, since every checkpoint does so.
#[derive(Clone, Default)]
pub struct Missing(Rc<Found>);

#[derive(Clone, Default)]
struct Found {
    all: BTreeSet<char>,
    waiting: Vec<char>,
    placed: Vec<(diagnostic::Place, Vec<char>)>,
}

impl Missing {
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let placed = self.0.placed.iter();
        placed.map(|(place, characters)| Diagnostic { place: place.clone().into(), ..missing_characters(characters) })
    }

    /// Looks at a node whose text or font a script has set, and gives the steps that this took.
    pub fn check(&mut self, world: &World, node: NodeId) -> Option<usize> {
        let found = &mut self.0;
        let shape = world.content(node).drawing.as_ref()?.shape.as_ref()?;
        let (text, font) = shape.text_and_font()?;
        let for_formulas = if shape.has_math() { formula_steps(text) } else { 0 };
        // The built-in font has all of printable ASCII.
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            return Some(for_formulas);
        }
        let fonts = world.catalog().fonts(font).ok()?;
        if !text.chars().any(|character| fonts.lack(character) && !found.all.contains(&character)) {
            return Some(for_formulas + text.len());
        }
        // Lay the text out to be sure: an accent that no font has by itself may still combine with a letter.
        Rc::make_mut(found).wait_with(fonts.missing_from(text, shape.has_math()));
        IS_WAITING.set(!found.waiting.is_empty());
        Some(for_formulas + STEPS_PER_BYTE * text.len())
    }

    pub fn place(&mut self, place: diagnostic::Place) {
        Rc::make_mut(&mut self.0).place(place);
    }

    /// Takes over the warnings of an earlier run that still hold, since its text carries on after a save.
    pub fn carry_from(&mut self, old: &Self, is_unchanged: impl Fn(&SourceText) -> bool, catalog: &Catalog) {
        for (place, characters) in &old.0.placed {
            let is_there = matches!(place, diagnostic::Place::Text(source, _) if is_unchanged(source));
            let Some(fonts) = catalog.fonts(None).ok().filter(|_| is_there) else { continue };
            let found = Rc::make_mut(&mut self.0);
            found.wait_with(characters.iter().copied().filter(|&character| fonts.lack(character)));
            found.place(place.clone());
        }
    }
}

impl Found {
    fn wait_with(&mut self, characters: impl IntoIterator<Item = char>) {
        self.waiting.extend(characters.into_iter().filter(|&character| self.all.insert(character)));
    }

    fn place(&mut self, place: diagnostic::Place) {
        match self.placed.get_mut(MAX_WARNINGS - 1) {
            Some((_, last)) => last.append(&mut self.waiting),
            None if self.waiting.is_empty() => {}
            None => self.placed.push((place, std::mem::take(&mut self.waiting))),
        }
    }
}
