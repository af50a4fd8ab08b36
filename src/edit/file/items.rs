//! Inserting, removing, moving and renaming the items of a file's lists and tables.

use super::{EditedFile, Held, removed};
use crate::diagnostic::Diagnostic;
use crate::edit::Cause;
use crate::edit::change::{Change, ItemChange, Place, Spot, push_item};
use crate::edit::meaning::{are_same, comments};
use crate::edit::rivals::rival;
use crate::edit::versions::Shift;
use crate::format::Step;
use crate::format::rewrite::Piece;

/// Where an item is to go in the edited text.
pub struct Target<'t> {
    pub list: &'t [Step],
    /// Counted without the item itself.
    pub index: usize,
    pub name: Option<&'t str>,
    pub comments_passed: usize,
}

impl<'t> Target<'t> {
    pub fn in_list(list: &'t [Step], index: usize) -> Self {
        Self { list, index, name: None, comments_passed: 0 }
    }
}

/// Each of these returns the change that it made, if there was anything to do.
impl EditedFile {
    /// `item` must be one that the text does not have.
    pub fn insert(&mut self, item: Place, target: &Target, piece: &Piece) -> Result<Option<Change>, Diagnostic> {
        let steps = self.put(target, piece, self.versions.newest(&item).within)?;
        // A duplicate keeps the layout of its original.
        if piece.ron.contains('\n') {
            self.edited.wrap_around(&steps)
        } else {
            self.edited.wrap(&steps)
        }
        let item = if target.name.is_some() { self.versions.place(&steps) } else { item };
        let ((spot, piece), from) = (self.spot(&steps)?, None);
        Ok(self.record(ItemChange { item, piece, from, to: Some(spot) }))
    }

    pub fn remove(&mut self, steps: &[Step], with_comments_above: bool) -> Result<Option<Change>, Diagnostic> {
        let (item, (mut spot, mut piece)) = (self.versions.place(steps), self.spot(steps)?);
        if !with_comments_above {
            spot.comments_passed += std::mem::take(&mut piece.above).len();
        }
        self.edited.take(steps, with_comments_above)?;
        self.edited.prune(&steps[..steps.len() - 1]);
        // Conflicts about what was in it are over.
        let is_inside =
            |held: &Held| self.versions.steps(held.change.subject()).is_some_and(|it| it.starts_with(steps));
        self.held.retain(|held| !is_inside(held));
        self.versions.shift(Shift::Take(steps.to_vec(), fastrand::u64(..)));
        self.drop_orphans();
        Ok(self.record(ItemChange { item, piece, from: Some(spot), to: None }))
    }

    pub fn move_item(&mut self, steps: &[Step], target: &Target) -> Result<Option<Change>, Diagnostic> {
        let (item, (from, piece)) = (self.versions.place(steps), self.spot(steps)?);
        let old_list = &steps[..steps.len() - 1];
        if target.list.starts_with(steps) {
            return Err(Diagnostic::error("nothing can be moved into itself"));
        } else if from.name.is_some() {
            return Err(Diagnostic::error("the entries of a table have no order"));
        } else if old_list != target.list {
            self.edited.check_item(&[target.list, &[Step::Index(0)]].concat(), &piece.ron)?;
            self.edited.check_list(target.list, false)?;
        } else if from.index == target.index.min(self.edited.items(old_list).len() - 1) {
            return Ok(None);
        }
        let (id, list) = (fastrand::u64(..), self.versions.place(target.list));
        self.edited.take(steps, true)?;
        self.versions.shift(Shift::Take(steps.to_vec(), id));
        let list = self.versions.steps(&list).ok_or_else(removed)?;
        let steps = self.put(&Target { list: &list, ..*target }, &piece, Some(id))?;
        if old_list != target.list {
            self.edited.wrap_around(&steps);
            self.edited.prune(&self.versions.steps(&from.list).unwrap_or_default());
        }
        let to = Some(self.spot(&steps)?.0);
        Ok(self.record(ItemChange { item, piece: Piece::default(), from: Some(from), to }))
    }

    pub fn rename(&mut self, steps: &[Step], name: &str) -> Result<Option<Change>, Diagnostic> {
        let (item, (from, _)) = (self.versions.place(steps), self.spot(steps)?);
        let renamed = [&steps[..steps.len() - 1], &[name.into()]].concat();
        if renamed == steps {
            return Ok(None);
        } else if self.edited.written(&renamed).is_some() {
            return Err(Diagnostic::error(format!("the name `{name}` is taken")).hint("choose another"));
        }
        self.edited.rename(steps, name)?;
        self.versions.shift(Shift::Swap([steps.to_vec(), renamed.clone()]));
        let to = Some(self.spot(&renamed)?.0);
        Ok(self.record(ItemChange { item, piece: Piece::default(), from: Some(from), to }))
    }

    /// Writes a piece, and returns its steps.
    fn put(&mut self, target: &Target, piece: &Piece, id: Option<u64>) -> Result<Vec<Step>, Diagnostic> {
        let &Target { list, index, name, comments_passed } = target;
        let index = index.min(self.edited.items(list).len());
        self.edited.insert(list, (index, comments_passed), name, piece)?;
        let steps = [list, &[name.map_or(Step::Index(index), Step::from)]].concat();
        if let Some(id) = id {
            self.versions.shift(Shift::Put(steps.clone(), id));
        }
        Ok(steps)
    }

    fn record(&mut self, change: ItemChange) -> Option<Change> {
        push_item(&mut self.pending, 0, change.clone());
        self.note_text();
        Some(Change::Item(Box::new(change)))
    }

    fn spot(&self, steps: &[Step]) -> Result<(Spot, Piece), Diagnostic> {
        let found = self.edited.index_of(steps).zip(self.edited.piece(steps)).zip(steps.split_last());
        let ((index, (piece, comments_passed)), (last, list)) = found.ok_or_else(removed)?;
        let neighbors = [index.checked_sub(1), Some(index + 1)].map(|index| {
            let step = self.edited.items(list).get(index?)?.step(self.edited.text(), index?);
            Some(self.versions.place(&[list, &[step]].concat()))
        });
        let name = if let Step::Field(name) = last { Some(name.clone()) } else { None };
        let has_rival = rival(&self.edited, steps).is_some();
        Ok((Spot { list: self.versions.place(list), name, neighbors, index, comments_passed, has_rival }, piece))
    }

    /// Finds a change's places, and makes it unless the editor has changed the same item.
    pub(super) fn apply_item(&mut self, change: &mut ItemChange) -> Vec<Change> {
        let has_ended_conflict = self.end_conflict_over(change);
        if change.from.is_none() && self.find(&change.item).is_err() {
            change.item = Place::new_item();
        }
        let (mut found, mut cause) = (change.clone(), None);
        for place in std::iter::once(&mut found.item).chain(found.to.as_mut().map(|spot| &mut spot.list)) {
            match self.find(place) {
                Ok(sure) => *place = sure,
                Err(Some(guess)) => (*place, cause) = (guess, cause.or(Some(Cause::Unsure))),
                Err(None) => cause = Some(Cause::Gone),
            }
        }
        let is_there = self.versions.steps(&found.item).is_some_and(|steps| self.edited.written(&steps).is_some());
        let is_done = match (&found.from, &found.to) {
            (_, None) => !is_there || has_ended_conflict,
            (None, Some(to)) => is_there && to.name.is_none(),
            (Some(_), Some(to)) => !is_there && self.follow_same_renaming(&found.item, to),
        };
        if is_done {
            return Vec::new();
        }
        let (cause, rival) = cause.map_or_else(|| self.objection(&found), |cause| (Some(cause), None));
        let is_agreed = |rival: &Place| are_same(self.written(rival).as_deref(), Some(&found.piece.ron));
        if found.from.is_none() && rival.as_ref().is_some_and(is_agreed) {
            return Vec::new();
        }
        let cause = match cause.map_or_else(|| self.force_item(&found).map_err(|_| Cause::Gone), Err) {
            Ok(made) => return Vec::from_iter(made),
            Err(cause) => Some(cause),
        };
        let [change, guess] = [change.clone(), found].map(|change| Change::Item(Box::new(change)));
        self.held.push(Held { change, cause, guess: Some(guess), rival });
        Vec::new()
    }

    /// If the editor has given a missing entry the same new name, lets later changes find it there.
    fn follow_same_renaming(&mut self, item: &Place, to: &Spot) -> bool {
        let Some((old, new)) = self.versions.steps(item).zip(self.entry_at(to)) else { return false };
        self.versions.shift(Shift::Swap([old, new]));
        self.note_text();
        true
    }

    /// The steps to the entry that has a spot's name.
    fn entry_at(&self, spot: &Spot) -> Option<Vec<Step>> {
        let steps = [self.versions.steps(&spot.list)?, vec![Step::Field(spot.name.clone()?)]].concat();
        self.edited.written(&steps).map(|_| steps)
    }

    /// Why a change whose places are known cannot be made, and the entry that has the name that it wants.
    fn objection(&self, change: &ItemChange) -> (Option<Cause>, Option<Place>) {
        let steps = self.versions.steps(&change.item).filter(|_| change.from.is_some());
        let entry = change.to.as_ref().and_then(|to| self.entry_at(to));
        if let Some(entry) = entry.filter(|entry| Some(entry) != steps.as_ref()) {
            return (Some(Cause::Taken), Some(self.versions.place(&entry)));
        }
        let (Some(from), Some(Ok((now, piece)))) = (&change.from, steps.map(|steps| self.spot(&steps))) else {
            return (None, None);
        };
        let is_there = |spot: &Spot| {
            let list = self.versions.steps(&spot.list);
            spot.name == now.name && list.is_none_or(|list| Some(list) == self.versions.steps(&now.list))
        };
        let is_unchanged = || {
            let known = Vec::from_iter(change.piece.texts().flat_map(comments));
            let mut going = piece.texts().skip(piece.above.len()).flat_map(comments);
            are_same(Some(&piece.ron), Some(&change.piece.ron)) && going.all(|comment| known.contains(&comment))
        };
        let is_as_expected = match &change.to {
            None => is_there(from) && is_unchanged(),
            Some(to) => is_there(from) || is_there(to),
        };
        ((!is_as_expected).then_some(Cause::Changed), None)
    }

    /// Makes a change whatever the item is like now.
    pub(super) fn force_item(&mut self, change: &ItemChange) -> Result<Option<Change>, Diagnostic> {
        let steps = self.versions.steps(&change.item).ok_or_else(removed);
        let Some(to) = &change.to else {
            let steps = steps?;
            let has_same_comments = self.spot(&steps)?.1.above == change.piece.above;
            return self.remove(&steps, has_same_comments);
        };
        let list = self.versions.steps(&to.list).ok_or_else(removed)?;
        let index_in_list = |steps: &[Step]| self.edited.index_of(steps).filter(|_| steps[..steps.len() - 1] == list);
        let own = steps.as_ref().ok().and_then(|steps| index_in_list(steps)).filter(|_| change.from.is_some());
        let [before, after] = to.neighbors.each_ref().map(|neighbor| {
            let index = index_in_list(&self.versions.steps(neighbor.as_ref()?)?)?;
            Some(index - usize::from(own.is_some_and(|own| own < index)))
        });
        let index = before.map(|before| before + 1).or(after).unwrap_or(to.index);
        let target = Target { list: &list, index, name: to.name.as_deref(), comments_passed: to.comments_passed };
        let mut made = match (&change.from, target.name) {
            (None, _) => self.insert(change.item.clone(), &target, &change.piece),
            (Some(_), Some(name)) => self.rename(&steps?, name),
            (Some(_), None) => self.move_item(&steps?, &target),
        }?;
        // A rival that was not there when the user made the change is the editor's.
        if let Some(Change::Item(made)) = &mut made {
            made.to.iter_mut().for_each(|spot| spot.has_rival = to.has_rival);
        }
        Ok(made)
    }
}
