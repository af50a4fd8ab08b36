//! The panel's unsaved changes: showing them at once, undoing them, and writing them into the user's files.
//!
//! A change is a place and a value, never a copy of the file, so it can be laid over whatever the
//! user's editor has saved meanwhile. Nothing here touches the player: it gets the edited text.

mod encoding;
mod file;
mod rebase;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

pub use self::encoding::save_text;
use self::file::{Change, EditedFile};
use crate::diagnostic::Diagnostic;
use crate::format::{Origin, Step, rewrite};

/// The changes to one scene's files, and their history.
#[derive(Default)]
pub struct Edits {
    files: IndexMap<PathBuf, EditedFile>,
    done: Vec<Vec<Reversal>>,
    undone: Vec<Vec<Reversal>>,
    /// Further changes join the last step of `done`.
    step_is_open: bool,
}

/// The change that takes back another.
struct Reversal {
    path: PathBuf,
    change: Change,
}

/// A value that both the panel and the user's editor changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub path: PathBuf,
    pub steps: Vec<Step>,
    /// As RON, or `None` for a field that is left out.
    pub mine: Option<String>,
    pub theirs: Option<String>,
    /// The editor removed what held the value, so the panel's cannot be kept.
    pub is_gone: bool,
}

impl Edits {
    /// Gives a value new RON text. Changes make one step of undo until [`Self::finish_step`].
    pub fn set(&mut self, origin: &Origin, ron: &str) -> Result<(), Diagnostic> {
        self.change(origin, |_, _| Some(ron.to_owned()))
    }

    /// As [`Self::set`], for a value as `serde_json` writes it. Null leaves the field out.
    pub fn set_json(&mut self, origin: &Origin, value: &serde_json::Value) -> Result<(), Diagnostic> {
        self.change(origin, |text, steps| {
            let spelt = || rewrite::kind_at(text, steps).map_or_else(|| value.to_string(), |kind| kind.to_ron(value));
            (!value.is_null()).then(spelt)
        })
    }

    /// Leaves a field out, so that it has its default.
    pub fn remove(&mut self, origin: &Origin) -> Result<(), Diagnostic> {
        self.change(origin, |_, _| None)
    }

    /// Ends a drag, or any other group of changes that is undone as one.
    pub fn finish_step(&mut self) {
        self.step_is_open = false;
    }

    fn change(
        &mut self,
        origin: &Origin,
        ron: impl FnOnce(&Arc<str>, &[Step]) -> Option<String>,
    ) -> Result<(), Diagnostic> {
        let path = &*origin.source.path;
        let file = self.files.entry(path.to_owned()).or_insert_with(|| EditedFile::new(&origin.source));
        if !file.is_dirty() && !file.knows(&origin.source.text) {
            self.rebase(path, &origin.source.text);
        }
        let file = &mut self.files[path];
        let steps = file.steps_of(origin).ok_or_else(|| Diagnostic::error("this is no longer in the file"));
        let reversal = steps.and_then(|steps| file.apply(Change { ron: ron(file.text(), &steps), steps }));
        let Some(change) = reversal.map_err(|problem| origin.point(problem))? else { return Ok(()) };
        if !std::mem::replace(&mut self.step_is_open, true) {
            self.done.push(Vec::new());
        }
        self.undone.clear();
        let covers = |earlier: &Reversal| earlier.path == path && change.steps.starts_with(&earlier.change.steps);
        if let Some(step) = self.done.last_mut().filter(|step| !step.iter().any(covers)) {
            step.push(Reversal { path: path.to_owned(), change });
        }
        Ok(())
    }

    /// The RON that stands at `origin` now, unsaved changes included, or `None` if it is left out.
    pub fn value(&self, origin: &Origin) -> Option<String> {
        match self.files.get(&*origin.source.path).filter(|file| file.is_dirty() || file.knows(&origin.source.text)) {
            Some(file) => file::written(file.text(), &file.steps_of(origin)?),
            None => origin.written().map(str::to_owned),
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Takes back the last step. If it was saved, taking it back is an unsaved change.
    pub fn undo(&mut self) {
        let step = self.done.pop().map(|step| self.reverse(step));
        self.undone.extend(step);
    }

    pub fn redo(&mut self) {
        let step = self.undone.pop().map(|step| self.reverse(step));
        self.done.extend(step);
    }

    fn reverse(&mut self, step: Vec<Reversal>) -> Vec<Reversal> {
        self.finish_step();
        let reversed = step.into_iter().rev().filter_map(|Reversal { path, change }| {
            Some(Reversal { change: self.files[&path].apply(change).ok()??, path })
        });
        reversed.collect()
    }

    pub fn is_dirty(&self) -> bool {
        self.files.values().any(EditedFile::is_dirty)
    }

    /// Each file that was ever changed, with its edited text, or `None` once the disk is right again.
    pub fn overlays(&self) -> Vec<(PathBuf, Option<Arc<str>>)> {
        self.files.iter().map(|(path, file)| (path.clone(), file.is_dirty().then(|| file.text().clone()))).collect()
    }

    /// Lays the changes over what is on the disk now. Returns the mistakes in any edited file there,
    /// which its overlay hides from the player.
    pub fn refresh(&mut self) -> Vec<Diagnostic> {
        let paths: Vec<_> = self.files.keys().cloned().collect();
        let mut hidden = Vec::new();
        for path in paths {
            let problems = self.catch_up(&path).err().filter(|_| self.files[&path].is_dirty() && path.exists());
            hidden.extend(problems.unwrap_or_default());
        }
        hidden
    }

    fn catch_up(&mut self, path: &Path) -> Result<(), Vec<Diagnostic>> {
        if let Some(saved) = self.files[path].newer_on_disk(path)? {
            self.rebase(path, &saved);
        }
        Ok(())
    }

    fn rebase(&mut self, path: &Path, saved: &Arc<str>) {
        let file = &mut self.files[path];
        for history in [&mut self.done, &mut self.undone] {
            for step in history.iter_mut() {
                step.retain_mut(|reversal| reversal.path != path || file.follow_into(saved, &mut reversal.change));
            }
            history.retain(|step| !step.is_empty());
        }
        self.step_is_open &= !self.done.is_empty();
        file.rebase(saved);
    }

    /// Writes each edited file in one step. A file that cannot be written keeps its changes and gives a problem.
    pub fn save(&mut self) -> Vec<Diagnostic> {
        self.finish_step();
        let dirty: Vec<_> =
            self.files.iter().filter(|(_, file)| file.is_dirty()).map(|(path, _)| path.clone()).collect();
        dirty.iter().filter_map(|path| self.save_file(path).err()).collect()
    }

    fn save_file(&mut self, path: &Path) -> Result<(), Diagnostic> {
        const KEPT: &str = "your changes are kept: put this right and save again";
        self.catch_up(path).map_err(|mut problems| {
            let cause = problems.swap_remove(0);
            Diagnostic { message: format!("cannot save: {}", cause.message), ..cause }.hint(KEPT)
        })?;
        let file = &mut self.files[path];
        if let Some(conflict) = file.conflicts(path).next() {
            let message = format!("cannot save: your editor has changed `{}` too", Step::spell(&conflict.steps));
            return Err(Diagnostic::error(message).hint("choose which of the two to keep").in_file(path, None));
        }
        if file.is_dirty() {
            save_text(path, file.text()).map_err(|problem| problem.hint(KEPT))?;
            file.mark_saved();
        }
        Ok(())
    }

    /// Until these are resolved, their files cannot be saved.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.files.iter().flat_map(|(path, file)| file.conflicts(path)).collect()
    }

    pub fn resolve(&mut self, conflict: &Conflict, keep_mine: bool) {
        if let Some(file) = self.files.get_mut(&conflict.path) {
            file.resolve(conflict, keep_mine);
        }
    }
}
