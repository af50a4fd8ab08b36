//! The panel's unsaved changes: showing them at once, undoing them, and writing them into the user's files.
//!
//! A change is a place with the value that it expects there and the value that it gives, or an item with where it was
//! and where it goes. It is never a copy of the file.
//! Undo, redo, an editor's save and recovery after a crash all lay changes over a text in one way: `follow` finds
//! the place, `merge` compares the values, and what does not fit is held as a conflict. Nothing here touches the
//! player: it gets the edited text.

mod change;
mod encoding;
mod file;
mod follow;
mod history;
mod journal;
mod meaning;
mod merge;
mod rivals;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use self::change::{Change, Place, last_overlap, push_item};
pub use self::encoding::save_text;
use self::file::{EditedFile, Target};
use self::history::{FileStep, Patch, UndoStep};
pub use self::journal::{Journal, Unsaved};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::rewrite::{Document, Piece};
use crate::format::{Origin, Step, scene_mistakes};
use crate::source::Sources;

/// The changes to one scene's files, and their history.
///
/// An [`Origin`] means what it meant in the text that it was read from, whatever has been inserted, removed or moved
/// since. An index counts the items that a list has now. Changes make one step of undo until [`Self::finish_step`].
#[derive(Default)]
pub struct Edits {
    files: IndexMap<PathBuf, EditedFile>,
    done: Vec<UndoStep>,
    undone: Vec<UndoStep>,
    step: StepState,
    revision: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum StepState {
    #[default]
    Finished,
    /// Further changes join the last step of `done`.
    Open,
    /// A conflict has arisen midway, and the rest of the drag must not overrule it.
    Interrupted,
}

/// A change from the panel that does not fit what the user's editor has saved. The file's value shows meanwhile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub path: PathBuf,
    /// To the value or the item, or for an insertion to the list.
    pub steps: Vec<Step>,
    pub operation: Operation,
    /// As RON, or `None` for what is left out. For a move it is the list, and for a renaming the name.
    pub mine: Option<String>,
    pub theirs: Option<String>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Set,
    Insert,
    Remove,
    Move,
    Rename,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The editor has changed the same value in a different way.
    Changed,
    /// What stands at the conflict's steps may be another node than the one that was changed.
    Unsure,
    /// The editor removed what held the value, so the panel's cannot be kept.
    Gone,
    /// The editor has given another item, `theirs`, the same name or time. Keeping the panel's removes that one.
    Taken,
}

impl Edits {
    /// Sets a value, given as `serde_json` writes it. Null leaves the field out.
    pub fn set_json(&mut self, origin: &Origin, value: &serde_json::Value) -> Result<(), Diagnostic> {
        let kind = self.read(origin, |document, steps| document.kind_at(steps));
        let spelt = || kind.map_or_else(|| value.to_string(), |kind| kind.to_ron(value));
        self.change(origin, (!value.is_null()).then(spelt))
    }

    /// Ends a drag, or any other group of changes that is undone as one.
    pub fn finish_step(&mut self) {
        let was_open = std::mem::take(&mut self.step) == StepState::Open;
        let Some(step) = self.done.last_mut().filter(|_| was_open) else { return };
        step.retain(|path, own| {
            let (before, now) = (own.text_before.take(), self.files[path].edited.text());
            own.patch = before.as_ref().map(|before| Patch::between(now, before));
            before.as_ref() != Some(now)
        });
        self.done.pop_if(|step| step.is_empty());
    }

    /// Gives a value new RON text, or with `None` leaves it out.
    pub fn change(&mut self, origin: &Origin, ron: Option<String>) -> Result<(), Diagnostic> {
        self.edit(origin, |file| file.set(origin, ron))
    }

    /// Adds an item to a list, at its end if the index is past that. A missing list is made, with the tables around it.
    pub fn insert(&mut self, list: &Origin, index: usize, ron: &str) -> Result<(), Diagnostic> {
        self.edit(list, |file| {
            let list = file.locate(list).map(|list| file.edited.list_of(list))?;
            file.edited.check_item(&[&list[..], &[Step::Index(0)]].concat(), ron)?;
            file.insert(Place::new_item(), &Target::in_list(&list, index), &Piece::new(ron))
        })
    }

    /// Adds a copy of a list's item straight after it, comments and all.
    pub fn duplicate(&mut self, item: &Origin) -> Result<(), Diagnostic> {
        self.edit(item, |file| {
            let steps = file.locate(item)?;
            let (Some((piece, _)), Some((Step::Index(index), list))) = (file.edited.piece(&steps), steps.split_last())
            else {
                return Err(Diagnostic::error("only an item of a list can be duplicated"));
            };
            file.insert(Place::new_item(), &Target::in_list(list, index + 1), &piece)
        })
    }

    /// Removes an item of a list or an entry of a table. A track, `keys` or `children` that is left empty goes too.
    pub fn remove(&mut self, item: &Origin) -> Result<(), Diagnostic> {
        self.edit(item, |file| match file.locate(item) {
            Ok(steps) if file.edited.index_of(&steps).is_some() => file.remove(&steps, false).map(Vec::from_iter),
            Ok(steps) if file.edited.written(&steps).is_some() => file.set(item, None),
            _ => Ok(Vec::new()),
        })
    }

    /// Moves an item within its file, with its comments, so that it has that index in `list`.
    pub fn move_item(&mut self, item: &Origin, list: &Origin, index: usize) -> Result<(), Diagnostic> {
        if item.source.path != list.source.path {
            return Err(item.point(Diagnostic::error("this cannot be moved to another file")));
        }
        self.edit(item, |file| {
            let (item, list) = (file.locate(item)?, file.locate(list).map(|list| file.edited.list_of(list))?);
            file.move_item(&item, &Target::in_list(&list, index))
        })
    }

    /// Gives an entry of a table a name that no other has.
    pub fn rename(&mut self, entry: &Origin, name: &str) -> Result<(), Diagnostic> {
        self.edit(entry, |file| file.locate(entry).and_then(|steps| file.rename(&steps, name)))
    }

    fn edit<Made: IntoIterator<Item = Change>>(
        &mut self,
        origin: &Origin,
        edit: impl FnOnce(&mut EditedFile) -> Result<Made, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (path, text) = (&*origin.source.path, &origin.source.text);
        if crate::source::library::holds(path) {
            let problem = Diagnostic::error("this is written in the built-in library, which cannot be changed");
            return Err(problem.hint("give it in `args` or `overrides`, or make a copy with `pinwheel library DIR`"));
        }
        let file = self.files.entry(path.to_owned()).or_insert_with(|| EditedFile::new(text));
        if !file.is_dirty() && !file.has_seen(text) {
            self.rebase(path, text);
        }
        if self.step != StepState::Interrupted {
            self.revision += 1;
            let before = self.files[path].edited.text().clone();
            let made = edit(&mut self.files[path]).map_err(|problem| origin.point(problem))?;
            self.remember(path, &before, made);
        }
        Ok(())
    }

    /// Adds changes to the open step of undo, which needs only the first and the last value of a drag.
    fn remember(&mut self, path: &Path, text_before: &Arc<str>, made: impl IntoIterator<Item = Change>) {
        for change in made {
            if std::mem::replace(&mut self.step, StepState::Open) != StepState::Open {
                self.done.push(UndoStep::new());
            }
            self.undone.clear();
            let Some(step) = self.done.last_mut() else { return };
            let start = || FileStep { text_before: Some(text_before.clone()), ..FileStep::default() };
            let FileStep { changes, sealed, .. } = step.entry(path.to_owned()).or_insert_with(start);
            match change {
                Change::Item(change) => push_item(changes, *sealed, *change),
                Change::Value(change) => match last_overlap(&mut changes[*sealed..], &change) {
                    Some((_, earlier)) if earlier.place.holds(&change.place) => {
                        earlier.to = self.files[path].written(&earlier.place);
                    }
                    _ => changes.push(Change::Value(change)),
                },
            }
        }
    }

    /// Looks at the text that `origin` belongs to, with any changes made since, and at its steps there.
    pub fn read<T>(&self, origin: &Origin, look: impl FnOnce(&Document, &[Step]) -> T) -> T {
        match self.files.get(&*origin.source.path).and_then(|file| Some((file, file.steps_of(origin)?))) {
            Some((file, steps)) => look(&file.edited, &steps),
            None => look(&Document::new(&origin.source.text), &origin.steps),
        }
    }

    /// The same place in the edited text, unless it has been removed. Items that were added since are reached from it.
    pub fn follow(&mut self, origin: &Origin) -> Option<Origin> {
        let file = self.files.get_mut(&*origin.source.path);
        let Some(file) = file.filter(|file| file.is_dirty() || file.has_seen(&origin.source.text)) else {
            return Some(origin.clone());
        };
        let steps = file.locate(origin).ok()?;
        Some(Origin { source: SourceText { text: file.edited.text().clone(), ..origin.source.clone() }, steps })
    }

    /// The RON that stands at `origin` now, unsaved changes included, or `None` if it is left out.
    pub fn value(&self, origin: &Origin) -> Option<String> {
        self.read(origin, |document, steps| document.written(steps).map(str::to_owned))
    }

    /// Takes back the changes since the last [`Self::finish_step`], for good.
    pub fn abandon_step(&mut self) {
        let finished = self.done.len() - usize::from(self.step == StepState::Open);
        self.finish_step();
        if self.done.len() > finished {
            self.undo();
            self.undone.pop();
        }
    }

    pub fn steps_done(&self) -> usize {
        self.done.len()
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Takes back the last step. If it was saved, taking it back is an unsaved change.
    pub fn undo(&mut self) {
        self.finish_step();
        let step = self.done.pop().map(|step| self.reverse(step));
        self.undone.extend(step);
    }

    pub fn redo(&mut self) {
        self.finish_step();
        let step = self.undone.pop().map(|step| self.reverse(step));
        self.done.extend(step);
    }

    fn reverse(&mut self, mut step: UndoStep) -> UndoStep {
        self.revision += 1;
        for (path, FileStep { changes, patch, .. }) in &mut step {
            let file = &mut self.files[path];
            let before = file.edited.text().clone();
            changes.reverse();
            changes.iter_mut().for_each(Change::reverse);
            let made = changes.iter_mut().flat_map(|change| file.apply(change)).collect();
            match patch.take().and_then(|patch| patch.apply(&before)) {
                Some(exact) => {
                    file.respell(&exact);
                    *patch = Some(Patch::between(&exact, &before));
                }
                None => drop(file.reconcile(made)),
            }
        }
        step
    }

    /// Goes up whenever the overlays, the conflicts or what is unsaved may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_dirty(&self) -> bool {
        self.files.values().any(EditedFile::is_dirty)
    }

    pub fn dirty_files(&self) -> Vec<PathBuf> {
        self.files.iter().filter(|(_, file)| file.is_dirty()).map(|(path, _)| path.clone()).collect()
    }

    /// Each file that was ever changed, with its edited text, or `None` once the disk is right again.
    pub fn overlays(&self) -> Vec<(PathBuf, Option<Arc<str>>)> {
        self.files.iter().map(|(path, file)| (path.clone(), file.overlay().cloned())).collect()
    }

    /// Lays the changes over what is on the disk now. Returns the mistakes in any edited file there,
    /// which its overlay hides from the player.
    pub fn refresh(&mut self) -> Vec<Diagnostic> {
        let paths: Vec<_> = self.files.keys().cloned().collect();
        let mut hidden = Vec::new();
        for path in paths {
            let problems =
                self.catch_up(&path).err().filter(|_| self.files[&path].overlay().is_some() && path.exists());
            hidden.extend(problems.unwrap_or_default());
        }
        hidden
    }

    fn catch_up(&mut self, path: &Path) -> Result<(), Vec<Diagnostic>> {
        let saved = Sources::default().text(path)?;
        if saved.text != *self.files[path].base() {
            let mistakes = scene_mistakes(&saved);
            if !mistakes.is_empty() {
                return Err(mistakes);
            }
            self.rebase(path, &saved.text);
        }
        Ok(())
    }

    fn rebase(&mut self, path: &Path, saved: &Arc<str>) {
        self.revision += 1;
        let file = &mut self.files[path];
        let history = self.done.iter_mut().chain(&mut self.undone).filter_map(|step| step.get_mut(path));
        file.rebase(saved, history.flat_map(|step| &mut step.changes));
        if let Some(step) =
            self.done.last_mut().filter(|_| self.step == StepState::Open).and_then(|it| it.get_mut(path))
        {
            (step.sealed, step.text_before) = (step.changes.len(), None);
            if step.changes.iter().any(|change| file.contests(change)) {
                self.finish_step();
                self.step = StepState::Interrupted;
            }
        }
    }

    /// Writes each edited file in one step. A file that cannot be written keeps its changes and gives a problem.
    pub fn save(&mut self) -> Vec<Diagnostic> {
        self.finish_step();
        self.revision += 1;
        self.dirty_files().iter().filter_map(|path| self.save_file(path).err()).collect()
    }

    fn save_file(&mut self, path: &Path) -> Result<(), Diagnostic> {
        const KEPT: &str = "your changes are kept: put this right and save again";
        self.catch_up(path).map_err(|mut problems| {
            let cause = problems.swap_remove(0);
            Diagnostic { message: format!("cannot save: {}", cause.message), ..cause }.hint(KEPT)
        })?;
        let file = &mut self.files[path];
        if let Some(Conflict { steps, cause, .. }) = file.conflicts(path).next() {
            let value = Step::spell(&steps);
            let message = match cause {
                Cause::Changed => format!("cannot save: your editor has changed `{value}` too"),
                Cause::Unsure => format!("cannot save: `{value}` may no longer be the value that you changed"),
                Cause::Taken => format!("cannot save: your editor has used the same name or time as `{value}`"),
                Cause::Gone => format!("cannot save: your editor has removed what held `{value}`"),
            };
            return Err(Diagnostic::error(message).hint("settle the conflict in the window").in_file(path, None));
        }
        if let Some(text) = file.overlay() {
            save_text(path, file.base(), text).map_err(|problem| problem.hint(KEPT))?;
            file.mark_saved();
        }
        Ok(())
    }

    /// Until these are resolved, their files cannot be saved.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.files.iter().flat_map(|(path, file)| file.conflicts(path)).collect()
    }

    /// Resolves a conflict. Keeping the panel's value can be undone, which restores the editor's.
    pub fn resolve(&mut self, conflict: &Conflict, keep_mine: bool) -> Result<(), Diagnostic> {
        self.finish_step();
        self.revision += 1;
        let Some(file) = self.files.get_mut(&conflict.path) else { return Ok(()) };
        let before = file.edited.text().clone();
        let made = file.resolve(conflict, keep_mine)?;
        self.remember(&conflict.path, &before, made);
        self.finish_step();
        Ok(())
    }

    /// What a crash would lose.
    pub fn unsaved(&self) -> Vec<Unsaved> {
        let dirty = self.files.iter().filter(|(_, file)| file.is_dirty());
        dirty
            .map(|(path, file)| Unsaved { path: path.into(), base: file.base().clone(), changes: file.changes() })
            .collect()
    }

    /// Makes again, as one step of undo, what an earlier run left unsaved. `files` are the scene's, as its
    /// player spells them. [`Self::refresh`] then lays it over what they hold now.
    pub fn restore(&mut self, unsaved: Vec<Unsaved>, files: &[PathBuf]) {
        self.finish_step();
        for file in unsaved {
            self.revision += 1;
            let path = file.path_among(files);
            let edited = self.files.entry(path.clone()).or_insert_with(|| EditedFile::new(&file.base));
            let before = edited.edited.text().clone();
            let made = edited.apply_from(&file.base, file.changes);
            self.remember(&path, &before, made);
        }
        self.finish_step();
    }
}
