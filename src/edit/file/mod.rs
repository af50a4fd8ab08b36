//! One file's unsaved changes, and merging them with what the user's editor saves meanwhile.

mod conflicts;
mod items;
mod values;

use std::collections::VecDeque;
use std::sync::Arc;

pub use self::items::Target;
use super::Cause;
use super::change::{Change, Place};
use super::follow::{Certainty, Finder};
use super::versions::Versions;
use crate::diagnostic::Diagnostic;
use crate::format::rewrite::Document;
use crate::format::{Origin, Step};

/// How many of the editor's saves a drag can span and still be compared with the file as it was.
const KEPT_GENERATIONS: usize = 8;

/// A change in conflict. It is left out of the text until the user chooses what to keep.
struct Held {
    change: Change,
    /// `None` for a change that only waits for another, such as one to a node whose insertion is in conflict.
    cause: Option<Cause>,
    /// The change at the places where it may belong now, if its own are lost.
    guess: Option<Change>,
    /// The item that has the name or the time that the change wants.
    rival: Option<Place>,
}

/// One save by the editor and the texts that the panel made from it.
struct Generation {
    versions: Versions,
    /// The last of them that was on the disk.
    base: Arc<str>,
}

pub struct EditedFile {
    /// What the disk was last seen to hold.
    base: Document,
    /// `base` with the pending changes.
    pub edited: Document,
    /// What leads from the one to the other, in order.
    pending: Vec<Change>,
    held: Vec<Held>,
    pub versions: Versions,
    /// Finds values in the editor's last save.
    finder: Finder,
    earlier: VecDeque<Generation>,
}

impl EditedFile {
    pub fn new(text: &Arc<str>) -> Self {
        let base = Document::new(text);
        Self {
            edited: base.clone(),
            finder: Finder::new(base.clone()),
            base,
            pending: Vec::new(),
            held: Vec::new(),
            versions: Versions::new(text),
            earlier: VecDeque::new(),
        }
    }

    pub fn base(&self) -> &Arc<str> {
        self.base.text()
    }

    /// The edited text, if it is not the disk's.
    pub fn overlay(&self) -> Option<&Arc<str>> {
        (!self.pending.is_empty()).then(|| self.edited.text())
    }

    pub fn is_dirty(&self) -> bool {
        !self.pending.is_empty() || !self.held.is_empty()
    }

    /// The place that an origin means, if it was read since the editor's last save.
    fn place_of(&self, origin: &Origin) -> Option<Place> {
        Some(self.versions.first(self.versions.of(&origin.source.text)?, Place::at(&origin.steps)))
    }

    /// The steps in the edited text to what `origin` means, if it was read since the editor's last save.
    pub fn steps_of(&self, origin: &Origin) -> Option<Vec<Step>> {
        self.versions.steps(&self.place_of(origin)?)
    }

    pub fn has_seen(&self, text: &Arc<str>) -> bool {
        let mut all = self.earlier.iter().map(|generation| &generation.versions).chain([&self.versions]);
        all.any(|versions| versions.of(text).is_some())
    }

    /// What an origin from before the editor's last save means: a text that was on the disk then, and a place in it.
    fn earlier_place_of(&self, Origin { source, steps }: &Origin) -> (Arc<str>, Place) {
        let known = self.earlier.iter().find_map(|Generation { versions, base }| {
            let place = versions.first(versions.of(&source.text)?, Place::at(steps));
            Some((base.clone(), versions.as_saved(&place)))
        });
        known.unwrap_or_else(|| (source.text.clone(), Place::at(steps)))
    }

    /// The steps in the edited text to what `origin` means, whichever text it was read from.
    pub fn locate(&mut self, origin: &Origin) -> Result<Vec<Step>, Diagnostic> {
        let place = self.place_of(origin).unwrap_or_else(|| {
            let (text, place) = self.earlier_place_of(origin);
            self.carry(&text, &place)
        });
        self.versions.steps(&place).ok_or_else(removed)
    }

    /// Finds a place of another text, or marks it as lost there.
    fn carry(&mut self, text: &Arc<str>, place: &Place) -> Place {
        if place.within.is_some() || place.lost_in.is_some() {
            return place.clone();
        }
        match self.finder.follow(text, &place.steps).filter(|found| found.certainty != Certainty::Guessed) {
            Some(found) => Place::at(&found.steps),
            None => Place { lost_in: Some(text.clone()), ..place.clone() },
        }
    }

    /// A place that is no longer lost, or else a guess at it. Only an identical item counts as one that was lost.
    fn find(&mut self, place: &Place) -> Result<Place, Option<Place>> {
        let Some(text) = &place.lost_in else { return Ok(place.clone()) };
        let found = self.finder.follow(text, &place.steps).ok_or(None)?;
        let place = Place::at(&found.steps);
        if found.certainty == Certainty::Unchanged {
            return Ok(place);
        }
        Err(self.versions.steps(&place).and_then(|steps| self.edited.kind_at(&steps)).map(|_| place))
    }

    /// Applies a change where the text is as it expects, and keeps the rest as conflicts. Returns what was applied.
    pub fn apply(&mut self, change: &mut Change) -> Vec<Change> {
        if self.waits(change) && !self.takes_back_held(change) {
            self.held.push(Held { change: change.clone(), cause: None, guess: None, rival: None });
            return Vec::new();
        }
        match change {
            Change::Value(change) => self.apply_value(change.clone()),
            Change::Item(change) => self.apply_item(change),
        }
    }

    /// As [`Self::apply`], for changes whose places belong to `text`.
    pub fn apply_from(&mut self, text: &Arc<str>, mut changes: Vec<Change>) -> Vec<Change> {
        let version = self.versions.of(text);
        for change in &mut changes {
            change.map_places(|place| match version {
                Some(version) => self.versions.first(version, place.clone()),
                None => self.carry(text, place),
            });
        }
        let made = changes.iter_mut().flat_map(|change| self.apply(change)).collect();
        self.reconcile(made)
    }

    /// Puts in place of the edited text one that says the same.
    pub fn respell(&mut self, text: &Arc<str>) {
        if self.held.is_empty() && text != self.edited.text() {
            self.edited = Document::new(text);
            self.note_text();
        }
    }

    /// To be called whenever the edited text has changed.
    fn note_text(&mut self) {
        if self.pending.is_empty() || self.edited.text() == self.base.text() {
            self.edited = self.base.clone();
            self.mark_saved();
        }
        self.versions.note(self.edited.text());
    }

    /// All that is unsaved, as changes to `base`.
    pub fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::from_iter(self.pending.iter().chain(self.held.iter().map(|held| &held.change)).cloned());
        changes.iter_mut().for_each(|change| change.map_places(|place| self.versions.as_saved(place)));
        changes
    }

    /// Makes `saved` the base of the unsaved changes, and moves those of the `history` to their places in it.
    pub fn rebase<'c>(&mut self, saved: &Arc<str>, history: impl Iterator<Item = &'c mut Change>) {
        if saved == self.edited.text() {
            return self.mark_saved();
        }
        let changes = self.changes();
        let Self { base, versions, earlier, .. } = std::mem::replace(self, Self::new(saved));
        let base = base.text();
        for change in history {
            change.map_places(|place| self.carry(base, &versions.as_saved(place)));
        }
        self.earlier = earlier;
        self.earlier.truncate(KEPT_GENERATIONS - 1);
        self.earlier.push_front(Generation { versions, base: base.clone() });
        self.apply_from(base, changes);
    }

    pub fn mark_saved(&mut self) {
        self.base = self.edited.clone();
        self.pending.clear();
        self.versions.mark_saved();
    }
}

fn removed() -> Diagnostic {
    Diagnostic::error("this is no longer in the file")
}
