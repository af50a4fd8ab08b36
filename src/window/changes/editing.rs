//! Keeps the player showing the panel's unsaved changes, keeps them safe from a crash, and saves them.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value as Json, json};

use crate::diagnostic::Diagnostic;
use crate::edit::{Conflict, Edits, Journal};
use crate::format::{Origin, ParamValue, Step};
use crate::player::{Command, Live, SceneInfo, Snapshot};
use crate::project::MODEL_EXTENSIONS;
use crate::source;

pub struct Editing {
    live: Rc<Live>,
    edits: Edits,
    /// The revision of `edits` that the player and the journal have.
    shown_revision: u64,
    /// Opened once the scene has loaded, when its files are known.
    journal: Option<Journal>,
    /// Why changes cannot be saved, for a scene that is in no file.
    fileless: Option<Diagnostic>,
    /// The unedited text of a scene that is in no file, since it cannot be read again from disk.
    original: Option<Arc<str>>,
    /// The edited texts that the player has.
    shown: Vec<(PathBuf, Option<Arc<str>>)>,
    overlays_sent: u64,
    /// A parameter that is being dragged. The text follows afterwards, so that a drag parses nothing.
    draft: Option<Draft>,
    conflicts: Vec<Conflict>,
    /// The mistakes on disk in files that the player reads from memory.
    hidden_problems: Vec<Diagnostic>,
    save_problems: Vec<Diagnostic>,
    refusal: Option<Diagnostic>,
}

struct Draft {
    name: String,
    origin: Origin,
    in_file: ParamValue,
    value: ParamValue,
}

impl Editing {
    pub fn new(live: Rc<Live>, opened: &Path, is_built_in: bool) -> Self {
        let unsaveable =
            |what: &str, hint: &str| Diagnostic::error(format!("{what} has no file to save in")).hint(hint);
        let fileless = if is_built_in {
            Some(unsaveable("the built-in scene", "`pinwheel new DIR` starts a project of your own"))
        } else if MODEL_EXTENSIONS.contains(&source::extension(opened).as_str()) {
            Some(unsaveable("a model opened alone", "place it in a scene, with `model: \"..\"`"))
        } else {
            None
        };
        Self {
            live,
            edits: Edits::default(),
            shown_revision: 0,
            journal: None,
            fileless,
            original: None,
            shown: Vec::new(),
            overlays_sent: 0,
            draft: None,
            conflicts: Vec::new(),
            hidden_problems: Vec::new(),
            save_problems: Vec::new(),
            refusal: None,
        }
    }

    /// Forgets everything, for another file.
    pub fn start_over(&mut self, opened: &Path) {
        *self = Self { overlays_sent: self.overlays_sent, ..Self::new(self.live.clone(), opened, false) };
    }

    /// Restores the changes that a crash left unsaved, once `opened` has first loaded. Returns whether there were any.
    pub fn recover(&mut self, opened: &Path, snapshot: &Snapshot) -> bool {
        let is_loaded = || snapshot.is_loaded && *snapshot.scene.file.source.path == *opened;
        if self.journal.is_some() || self.fileless.is_some() || !is_loaded() {
            return false;
        }
        let (journal, unsaved) = Journal::open(&Journal::usual_folder(), opened);
        self.journal = Some(journal);
        self.edits.restore(unsaved, &snapshot.files);
        self.follow_disk();
        self.edits.is_dirty()
    }

    /// Drops the unsaved changes and their journal, so that they are not recovered after the user has chosen to leave.
    pub fn discard(&mut self) {
        self.edits = Edits::default();
        if let Some(journal) = &mut self.journal {
            journal.write(Vec::new());
        }
    }

    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    /// The name of the prefab's argument that gives a value, which therefore cannot be changed there.
    pub fn argument_at(&self, origin: &Origin) -> Option<String> {
        origin.entry_in("prefabs")?;
        self.edits.read(origin, |document, steps| document.argument_at(steps).map(Into::into))
    }

    /// Sets the value at `origin`. JSON null removes the field.
    pub fn set(&mut self, origin: &Origin, value: &Json) {
        self.edit(origin, |edits| edits.set_json(origin, value));
    }

    /// Sets the value at `origin`, adding it if it is missing. Like the next four, it says whether it could, and
    /// otherwise leaves the reason for [`Self::take_refusal`]. [`Edits`] says what origins and indices mean.
    pub fn set_ron(&mut self, origin: &Origin, ron: &str) -> bool {
        self.edit(origin, |edits| edits.change(origin, Some(ron.to_owned())))
    }

    pub fn insert(&mut self, list: &Origin, index: usize, ron: &str) -> bool {
        self.edit(list, |edits| edits.insert(list, index, ron))
    }

    pub fn remove(&mut self, item: &Origin) -> bool {
        self.edit(item, |edits| edits.remove(item))
    }

    pub fn move_item(&mut self, item: &Origin, list: &Origin, index: usize) -> bool {
        self.edit(item, |edits| edits.move_item(item, list, index))
    }

    pub fn rename(&mut self, entry: &Origin, name: &str) -> bool {
        self.edit(entry, |edits| edits.rename(entry, name))
    }

    /// The same place in the edited text, unless it has been removed.
    pub fn follow(&mut self, origin: &Origin) -> Option<Origin> {
        self.edits.follow(origin)
    }

    fn edit(&mut self, origin: &Origin, edit: impl FnOnce(&mut Edits) -> Result<(), Diagnostic>) -> bool {
        self.try_edit(origin, edit).map_err(|problem| self.refusal = Some(problem)).is_ok()
    }

    /// Changes the file that `origin` is in.
    pub fn try_edit(
        &mut self,
        origin: &Origin,
        edit: impl FnOnce(&mut Edits) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if self.fileless.is_some() {
            self.original.get_or_insert_with(|| origin.source.text.clone());
        }
        let dirty_before = self.edits.dirty_files();
        let outcome = edit(&mut self.edits);
        // This file has just got its first change, and may have been saved since `origin` was read.
        if self.edits.dirty_files() != dirty_before {
            self.look_at_disk();
        }
        outcome
    }

    pub fn abandon_step(&mut self) {
        self.edits.abandon_step();
    }

    /// The player has taken in all changes once `Snapshot::overlays` has reached this.
    pub fn overlays_sent(&self) -> u64 {
        self.overlays_sent
    }

    /// Changes only those numbers of a triple that differ, so that the others keep their spelling.
    pub fn set_numbers(&mut self, origin: &Origin, old: DVec3, new: DVec3) {
        for axis in (0..3).filter(|&axis| old[axis] != new[axis]) {
            self.set(&origin.join(axis), &json!(new[axis]));
        }
    }

    pub fn set_param(&mut self, scene: &SceneInfo, name: &str, value: ParamValue) {
        let Some(param) = scene.params.get(name) else { return };
        if self.draft.as_ref().is_some_and(|draft| draft.name != name) {
            self.finish_step();
        }
        self.live.send(Command::SetParam(name.to_owned(), Some(value.clone())));
        // Keep the origin from the drag's start, to detect whether the user's editor has changed the value since.
        let origin = Origin::root(&scene.file.source).join("params").join(name).join("value");
        let (origin, in_file) =
            self.draft.take().map_or((origin, param.value()), |draft| (draft.origin, draft.in_file));
        self.draft = Some(Draft { name: name.to_owned(), origin, in_file, value });
    }

    /// The value that a parameter is being dragged to.
    pub fn draft_of(&self, name: &str) -> Option<&ParamValue> {
        self.draft.as_ref().filter(|draft| draft.name == name).map(|draft| &draft.value)
    }

    /// Ends a group of changes that is undone as one.
    pub fn finish_step(&mut self) {
        if let Some(Draft { origin, in_file, value, .. }) = self.draft.take() {
            match (in_file, value) {
                (ParamValue::Vector(old), ParamValue::Vector(new)) => {
                    self.set_numbers(&origin, old.dvec3(), new.dvec3())
                }
                (_, value) => self.set(&origin, &json!(value)),
            }
        }
        self.edits.finish_step();
    }

    /// Gives the player and the journal what has changed since the last call.
    pub fn show_changes(&mut self) {
        if std::mem::replace(&mut self.shown_revision, self.edits.revision()) == self.edits.revision() {
            return;
        }
        let overlays = self.edits.overlays();
        let changed = overlays.iter().filter(|overlay| !self.shown.contains(overlay));
        let text_of = |edited: &Option<Arc<str>>| edited.as_ref().or(self.original.as_ref()).map(Arc::to_string);
        let changed: Vec<_> = changed.map(|(path, edited)| (path.clone(), text_of(edited))).collect();
        self.shown = overlays;
        if !changed.is_empty() {
            self.overlays_sent += 1;
            self.live.send(Command::Overlay(changed));
        }
        self.conflicts = self.edits.conflicts();
        // While a parameter is in conflict, the player uses the file's value, not the slider's.
        for name in self.conflicts.iter().filter_map(param_of).filter(|name| self.draft_of(name).is_none()) {
            self.live.send(Command::SetParam(name.to_owned(), None));
        }
        if let Some(journal) = &mut self.journal {
            journal.write(self.edits.unsaved());
        }
        if !self.edits.is_dirty() {
            self.hidden_problems.clear();
            self.save_problems.clear();
        }
    }

    /// Applies the unsaved changes again on top of what the user's editor has saved.
    pub fn follow_disk(&mut self) {
        self.look_at_disk();
        self.show_changes();
        // Errors from the last save were about the old file. The title still shows that changes are unsaved.
        self.save_problems.clear();
    }

    fn look_at_disk(&mut self) {
        if self.fileless.is_none() {
            self.hidden_problems = self.edits.refresh();
        }
    }

    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    pub fn resolve(&mut self, conflict: &Conflict, keep_mine: bool) {
        self.refusal = self.edits.resolve(conflict, keep_mine).err();
        self.save_problems.clear();
        self.show_changes();
    }

    pub fn undo(&mut self) {
        self.finish_step();
        self.edits.undo();
    }

    pub fn redo(&mut self) {
        self.finish_step();
        self.edits.redo();
    }

    /// Whether there are unsaved changes that could be saved.
    pub fn has_changes_to_lose(&self) -> bool {
        self.edits.is_dirty() && self.fileless.is_none()
    }

    /// Returns the files that were written.
    pub fn save(&mut self) -> Vec<PathBuf> {
        self.finish_step();
        if self.fileless.is_some() {
            self.refusal = self.fileless.clone().filter(|_| self.edits.is_dirty());
            return Vec::new();
        }
        let mut written = self.edits.dirty_files();
        self.save_problems = self.edits.save();
        let unsaved = self.edits.dirty_files();
        written.retain(|path| !unsaved.contains(path));
        written
    }

    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.save_problems.iter().chain(&self.hidden_problems)
    }

    /// Why the last change or save was not made, or is not safe from a crash.
    pub fn take_refusal(&mut self) -> Option<Diagnostic> {
        self.refusal.take().or_else(|| self.journal.as_ref()?.take_problem())
    }
}

/// The parameter whose value a conflict is about.
fn param_of(conflict: &Conflict) -> Option<&str> {
    match &conflict.steps[..] {
        [Step::Field(table), Step::Field(name), Step::Field(field), ..]
            if (&**table, &**field) == ("params", "value") =>
        {
            Some(name)
        }
        _ => None,
    }
}
