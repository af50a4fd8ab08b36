//! The changes that do not fit what the editor has saved, and the user's choices about them.

use std::path::Path;

use super::items::Target;
use super::{EditedFile, Held, removed};
use crate::diagnostic::Diagnostic;
use crate::edit::change::{Change, ItemChange, Place};
use crate::edit::meaning::are_same;
use crate::edit::merge::value_at;
use crate::edit::rivals::{IDENTIFYING, misplaced_key, rival};
use crate::edit::versions::Shift;
use crate::edit::{Cause, Conflict, Operation};
use crate::format::Step;

impl EditedFile {
    /// Whether what a change is about is lost or in conflict.
    pub fn contests(&self, change: &Change) -> bool {
        change.needs().any(|place| place.lost_in.is_some())
            || self.held.iter().any(|held| held.change.subject().overlaps(change.subject()))
    }

    /// Whether a change is to something that is missing only because another change is in conflict.
    pub(super) fn waits(&self, change: &Change) -> bool {
        let item_around = |place: &Place| self.versions.newest(place).within;
        let withholds = |held: &Change, place: &Place| match held {
            Change::Value(held) => held.has_lists() && held.place.holds(place) && held.place != *place,
            _ => held.is_insertion() && item_around(place).is_some_and(|id| item_around(held.subject()) == Some(id)),
        };
        self.held.iter().any(|held| change.needs().any(|place| withholds(&held.change, place)))
    }

    /// Drops the changes that waited for one that has been dropped.
    pub(super) fn drop_orphans(&mut self) {
        while let Some(index) = self.held.iter().position(|held| held.cause.is_none() && !self.waits(&held.change)) {
            self.held.remove(index);
        }
    }

    /// Whether a change removes an item whose insertion is in conflict.
    pub(super) fn takes_back_held(&self, change: &Change) -> bool {
        matches!(change, Change::Item(removal) if removal.to.is_none())
            && self.held.iter().any(|held| held.change.is_insertion() && held.change.subject() == change.subject())
    }

    /// A new change of an item takes the place of one that is in conflict. Says whether that was its insertion.
    pub(super) fn end_conflict_over(&mut self, change: &ItemChange) -> bool {
        let is_it = |held: &mut Held| matches!(&held.change, Change::Item(earlier) if earlier.item == change.item);
        let ended = Vec::from_iter(self.held.extract_if(.., is_it));
        self.drop_orphans();
        ended.iter().any(|held| held.change.is_insertion())
    }

    /// After changes were laid over the editor's: takes back those that want a name or a time that another item has,
    /// and puts keys in order. Returns what is left of `made`, and the moves.
    pub fn reconcile(&mut self, mut made: Vec<Change>) -> Vec<Change> {
        let lists = Vec::from_iter(
            made.iter()
                .filter_map(|change| self.identified_by(change))
                .map(|item| self.versions.place(&item[..item.len() - 1])),
        );
        // A key that goes back to its old time may find another of the moved keys there, so each search starts again.
        while let Some((index, item, rival)) = made.iter().enumerate().rev().find_map(|(index, change)| {
            let may_have_new_rival = match change {
                Change::Item(change) => change
                    .to
                    .as_ref()
                    .is_some_and(|to| !to.has_rival && change.from.as_ref().is_none_or(|from| from.list != to.list)),
                Change::Value(_) => true,
            };
            let item = self.identified_by(change).filter(|_| may_have_new_rival)?;
            let rival = [&item[..item.len() - 1], &[Step::Index(rival(&self.edited, &item)?)]].concat();
            Some((index, item, self.versions.place(&rival)))
        }) {
            self.give_way(made.remove(index), &item, rival);
        }
        for list in lists.iter().filter_map(|list| self.versions.steps(list)).collect::<Vec<_>>() {
            while let Some((from, to)) = misplaced_key(&self.edited, &list)
                && let Ok(moved) = self.move_item(&[&list[..], &[from.into()]].concat(), &Target::in_list(&list, to))
            {
                made.extend(moved);
            }
        }
        made
    }

    /// The list item whose name, time or place a change decides.
    fn identified_by(&self, change: &Change) -> Option<Vec<Step>> {
        let mut steps = self.versions.steps(change.subject())?;
        steps.pop_if(|last| IDENTIFYING.iter().any(|&field| *last == field.into()));
        let is_clip_time =
            matches!(change, Change::Value(_)) && steps.first() == Some(&"audio".into()) && steps.len() == 2;
        (self.edited.index_of(&steps).is_some() && !is_clip_time).then_some(steps)
    }

    /// Takes a change back, and holds it as a conflict unless the editor has added the very same item.
    fn give_way(&mut self, mut change: Change, item: &[Step], rival: Place) {
        let is_same = are_same(self.edited.written(item), self.written(&rival).as_deref());
        let mut reversed = change.clone();
        reversed.reverse();
        let taken_back = self.force(&reversed);
        if let (true, Ok(Some(Change::Item(mut removal)))) = (change.is_insertion(), taken_back) {
            let id = self.versions.newest(&removal.item).within;
            if let Some((id, rival)) = id.zip(self.versions.steps(&rival)).filter(|_| is_same) {
                // From here on, both places mean the editor's item.
                self.versions.shift(Shift::Take(rival.clone(), id));
                self.versions.shift(Shift::Put(rival, id));
                return self.note_text();
            }
            std::mem::swap(&mut removal.from, &mut removal.to);
            removal.to.iter_mut().for_each(|spot| spot.has_rival = false);
            change = Change::Item(removal);
        }
        self.held.push(Held { change, cause: Some(Cause::Taken), guess: None, rival: Some(rival) });
    }

    fn force(&mut self, change: &Change) -> Result<Option<Change>, Diagnostic> {
        match change {
            Change::Item(change) => self.force_item(change),
            Change::Value(change) => {
                self.write(&self.versions.steps(&change.place).ok_or_else(removed)?, change.to.as_deref(), false)
            }
        }
    }

    pub fn conflicts<'f>(&'f self, path: &'f Path) -> impl Iterator<Item = Conflict> + 'f {
        self.held.iter().filter_map(|held| self.describe(held, path))
    }

    fn describe(&self, held: &Held, path: &Path) -> Option<Conflict> {
        let (cause, change) = (held.cause?, held.guess.as_ref().unwrap_or(&held.change));
        let steps_to = |place: &Place| self.versions.newest(place).steps;
        let mut steps = steps_to(change.subject());
        let (operation, mine) = match change {
            Change::Value(change) => (Operation::Set, change.to.clone()),
            Change::Item(change) => match (&change.from, &change.to) {
                (_, None) => (Operation::Remove, None),
                (None, Some(to)) => {
                    steps = steps_to(&to.list);
                    (Operation::Insert, Some(change.piece.ron.clone()))
                }
                (Some(_), Some(to)) => match &to.name {
                    Some(name) => (Operation::Rename, Some(name.to_string())),
                    None => (Operation::Move, Some(Step::spell(&steps_to(&to.list)))),
                },
            },
        };
        let theirs = match &held.rival {
            Some(rival) => self.written(rival),
            None => value_at(&self.edited, &steps).filter(|_| cause != Cause::Gone),
        };
        Some(Conflict { path: path.to_owned(), steps, operation, mine, theirs, cause })
    }

    /// Returns what was changed in the text. A change that cannot be made stays in conflict.
    pub fn resolve(&mut self, conflict: &Conflict, keep_mine: bool) -> Result<Vec<Change>, Diagnostic> {
        let is_it = |held: &Held| self.describe(held, &conflict.path).as_ref() == Some(conflict);
        let Some(index) = self.held.iter().position(is_it) else { return Ok(Vec::new()) };
        let held = self.held.remove(index);
        if !keep_mine || conflict.cause == Cause::Gone {
            self.drop_orphans();
            return Ok(Vec::new());
        }
        let mut waiting = Vec::from_iter(self.held.extract_if(.., |held| held.cause.is_none()));
        let rival = held.rival.as_ref().and_then(|rival| self.versions.steps(rival));
        // An entry must give up its name first. An item goes last, so that its list is not left out meanwhile.
        let is_entry = matches!(rival.as_ref().and_then(|steps| steps.last()), Some(Step::Field(_)));
        let remove_rival = |file: &mut Self| {
            let steps = held.rival.as_ref().and_then(|rival| file.versions.steps(rival))?;
            file.remove(&steps, false).ok().flatten()
        };
        let mut made = Vec::from_iter(is_entry.then(|| remove_rival(self)).flatten());
        match self.force(held.guess.as_ref().unwrap_or(&held.change)) {
            Ok(forced) => made.extend(forced),
            Err(problem) => {
                self.held.insert(index.min(self.held.len()), held);
                self.held.append(&mut waiting);
                return Err(problem);
            }
        }
        made.extend((!is_entry).then(|| remove_rival(self)).flatten());
        made.extend(waiting.iter_mut().flat_map(|held| self.apply(&mut held.change)));
        Ok(self.reconcile(made))
    }
}
