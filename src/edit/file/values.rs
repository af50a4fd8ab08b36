//! Changing a value in a file.

use super::{EditedFile, Held, removed};
use crate::diagnostic::Diagnostic;
use crate::edit::Cause;
use crate::edit::change::{Change, Place, ValueChange, last_overlap};
use crate::edit::meaning::are_same;
use crate::edit::merge::{Difference, Verdict, merge, value_at};
use crate::format::{Origin, Step};

/// The fields that grow while one works in the window, so that their lines must be kept short.
const GROWING: [&str; 3] = ["keys", "markers", "audio"];

impl EditedFile {
    /// Returns what was changed in the text. The origin may come from a frame from before the editor's last save.
    pub fn set(&mut self, origin: &Origin, ron: Option<String>) -> Result<Vec<Change>, Diagnostic> {
        if self.place_of(origin).is_none()
            && let (seen, place @ Place { within: None, .. }) = self.earlier_place_of(origin)
        {
            let from = value_at(self.finder.earlier(&seen), &place.steps);
            let place = self.carry(&seen, &place);
            if place.lost_in.is_some() {
                return Ok(self.apply_value(ValueChange { place, from, to: ron }));
            }
            // A value that already matches was set earlier in this drag, not by the editor, so the change applies.
            let parts = merge(Difference { steps: place.steps, from, to: ron }, self.finder.document());
            let parts = parts.into_iter().map(|(Difference { steps, from, to }, verdict)| {
                let verdict = if verdict == Verdict::Agreed { Verdict::Applies } else { verdict };
                (ValueChange { place: Place::at(&steps), from, to }, verdict)
            });
            return Ok(self.settle(parts.collect()));
        }
        let steps = self.locate(origin)?;
        let grows = self.edited.written(&steps).is_none() || ron.as_ref().is_some_and(|ron| ron.contains(['[', '{']));
        let wraps = grows && GROWING.iter().any(|&field| steps.contains(&field.into()));
        self.write(&steps, ron.as_deref(), wraps).map(Vec::from_iter)
    }

    pub(super) fn apply_value(&mut self, change: ValueChange) -> Vec<Change> {
        let steps = match self.find(&change.place).and_then(|place| self.versions.steps(&place).ok_or(None)) {
            Ok(steps) => steps,
            Err(guess) => {
                self.hold_value(change, if guess.is_some() { Cause::Unsure } else { Cause::Gone }, guess);
                return Vec::new();
            }
        };
        let parts = merge(Difference { steps, from: change.from, to: change.to }, &self.edited).into_iter();
        let parts = parts.map(|(Difference { steps, from, to }, verdict)| {
            (ValueChange { place: self.versions.place(&steps), from, to }, verdict)
        });
        self.settle(parts.collect())
    }

    fn settle(&mut self, parts: Vec<(ValueChange, Verdict)>) -> Vec<Change> {
        let mut made = Vec::new();
        for (change, verdict) in parts {
            match verdict {
                Verdict::Applies => {
                    let steps = self.versions.steps(&change.place).ok_or_else(removed);
                    match steps.and_then(|steps| self.write(&steps, change.to.as_deref(), false)) {
                        Ok(written) => made.extend(written),
                        Err(_) => self.hold_value(change, Cause::Gone, None),
                    }
                }
                Verdict::Agreed => self.release(&change.place),
                Verdict::Clashes => self.hold_value(change, Cause::Changed, None),
            }
        }
        made
    }

    /// A further change to a value that is in conflict joins that conflict, and one that takes it back ends it.
    fn hold_value(&mut self, change: ValueChange, cause: Cause, guess: Option<Place>) {
        let around = self.held.iter_mut().enumerate().find_map(|(index, held)| match &mut held.change {
            Change::Value(earlier) if earlier.place.holds(&change.place) => Some((index, earlier)),
            _ => None,
        });
        match around {
            Some((index, earlier)) if earlier.place == change.place => {
                if are_same(earlier.from.as_deref(), change.to.as_deref()) {
                    self.held.remove(index);
                    return self.drop_orphans();
                }
                earlier.to = change.to.clone();
                if let Some(Change::Value(guess)) = &mut self.held[index].guess {
                    guess.to = change.to;
                }
            }
            Some(_) if cause != Cause::Changed => {}
            _ => {
                let guess = guess.map(|place| Change::Value(ValueChange { place, ..change.clone() }));
                self.held.push(Held { change: Change::Value(change), cause: Some(cause), guess, rival: None });
            }
        }
    }

    /// Ends the conflicts about a value that has been given anew.
    fn release(&mut self, place: &Place) {
        self.held.retain(|held| !matches!(&held.change, Change::Value(change) if place.holds(&change.place)));
        self.drop_orphans();
    }

    /// Sets a value whatever it is now. Returns the change, with any structs that it added, unless there was none.
    pub(super) fn write(
        &mut self,
        steps: &[Step],
        ron: Option<&str>,
        wraps: bool,
    ) -> Result<Option<Change>, Diagnostic> {
        let extent = self.edited.extent(steps);
        let from = self.edited.written(extent).map(str::to_owned);
        self.edited.put(steps, ron)?;
        if wraps {
            self.edited.wrap(steps);
        }
        self.release(&self.versions.place(steps));
        let to = self.edited.written(extent).map(str::to_owned);
        let change = (from != to).then(|| ValueChange { place: self.versions.place(extent), from, to });
        if let Some(change) = &change {
            self.add_pending(change.clone());
        }
        self.note_text();
        Ok(change.map(Change::Value))
    }

    /// What stands at a place now.
    pub fn written(&self, place: &Place) -> Option<String> {
        self.edited.written(&self.versions.steps(place)?).map(str::to_owned)
    }

    /// Keeps only the first and the last of a value's changes, so that one that is back at the file's is no change.
    fn add_pending(&mut self, mut change: ValueChange) {
        let has_only_values = self.pending.iter().all(|change| matches!(change, Change::Value(_)));
        match last_overlap(&mut self.pending, &change) {
            Some((index, earlier)) if earlier.place.holds(&change.place) => {
                let steps = self.versions.steps(&earlier.place).unwrap_or_default();
                earlier.to = self.edited.written(&steps).map(str::to_owned);
                if are_same(earlier.from.as_deref(), earlier.to.as_deref()) {
                    self.pending.remove(index);
                    self.restore_layout();
                }
                return;
            }
            Some(_) if has_only_values => {
                self.pending.retain(|inner| !change.place.holds(inner.subject()));
                change.from = self.base.written(&self.versions.as_saved(&change.place).steps).map(str::to_owned);
            }
            _ => {}
        }
        if are_same(change.from.as_deref(), change.to.as_deref()) {
            self.restore_layout();
        } else {
            self.pending.push(Change::Value(change));
        }
    }

    /// Starts again from the disk's text, so that a value that is back to the file's is spelt and placed as there.
    fn restore_layout(&mut self) {
        let mut restored = self.base.clone();
        let put_again = |change: &Change| match change {
            Change::Value(change) if !change.has_lists() => {
                let steps = self.versions.steps(&change.place);
                steps.is_some_and(|steps| restored.put(&steps, change.to.as_deref()).is_ok())
            }
            _ => false,
        };
        if self.pending.iter().all(put_again) {
            self.edited = restored;
        }
    }
}
