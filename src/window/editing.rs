//! Keeps the player showing the panel's unsaved changes, and saves them.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value as Json, json};

use crate::diagnostic::Diagnostic;
use crate::edit::{Conflict, Edits};
use crate::format::{Origin, ParamValue, Step};
use crate::player::{Command, Live, SceneInfo};
use crate::project::MODEL_EXTENSIONS;
use crate::source;

pub struct Editing {
    live: Rc<Live>,
    edits: Edits,
    /// Why changes cannot be saved, for a scene that is in no file.
    fileless: Option<Diagnostic>,
    /// Such a scene's text before any change, which the disk cannot give back.
    original: Option<Arc<str>>,
    /// The edited texts that the player has.
    shown: Vec<(PathBuf, Option<Arc<str>>)>,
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
            fileless,
            original: None,
            shown: Vec::new(),
            draft: None,
            conflicts: Vec::new(),
            hidden_problems: Vec::new(),
            save_problems: Vec::new(),
            refusal: None,
        }
    }

    /// Forgets everything, for another file.
    pub fn start_over(&mut self, opened: &Path) {
        *self = Self::new(self.live.clone(), opened, false);
    }

    /// Null leaves the field out.
    pub fn set(&mut self, origin: &Origin, value: &Json) {
        if self.fileless.is_some() {
            self.original.get_or_insert_with(|| origin.source.text.clone());
        }
        let was_dirty = self.is_dirty();
        if let Err(problem) = self.edits.set_json(origin, value) {
            self.refusal = Some(problem);
        }
        if !was_dirty && self.is_dirty() {
            self.look_at_disk();
        }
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
        let origin = Origin::root(&scene.file.source).join("params").join(name).join("value");
        self.draft = Some(Draft { name: name.to_owned(), origin, in_file: param.value(), value });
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

    /// Gives the player the texts that have changed since the last call.
    pub fn show_changes(&mut self) {
        let overlays = self.edits.overlays();
        let changed = overlays.iter().filter(|overlay| !self.shown.contains(overlay));
        let text_of = |edited: &Option<Arc<str>>| edited.as_ref().or(self.original.as_ref()).map(Arc::to_string);
        let changed: Vec<_> = changed.map(|(path, edited)| (path.clone(), text_of(edited))).collect();
        self.shown = overlays;
        if !changed.is_empty() {
            self.live.send(Command::Overlay(changed));
            self.conflicts = self.edits.conflicts();
        }
        if !self.is_dirty() {
            self.hidden_problems.clear();
            self.save_problems.clear();
        }
    }

    /// Lays the changes over what the user's editor has saved.
    pub fn follow_disk(&mut self, scene: &SceneInfo) {
        self.look_at_disk();
        self.show_changes();
        // They were about the file as it was. The title still shows that the changes are unsaved.
        self.save_problems.clear();
        // A parameter follows an edit of its `value` at once. The panel's value waits in the conflict.
        for conflict in &self.conflicts {
            if let Some((name, theirs)) = param_of(conflict).zip(conflict.theirs.as_ref())
                && let Some(Ok(value)) = scene.params.get(name).map(|param| param.parse(theirs.trim_matches('"')))
            {
                self.live.send(Command::SetParam(name.to_owned(), Some(value)));
            }
        }
    }

    fn look_at_disk(&mut self) {
        if self.fileless.is_none() {
            self.hidden_problems = self.edits.refresh();
            self.conflicts = self.edits.conflicts();
        }
    }

    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    pub fn resolve(&mut self, conflict: &Conflict, keep_mine: bool) {
        self.edits.resolve(conflict, keep_mine);
        self.show_changes();
        self.conflicts = self.edits.conflicts();
        self.save_problems.clear();
        if let Some(name) = param_of(conflict) {
            self.live.send(Command::SetParam(name.to_owned(), None));
        }
    }

    pub fn undo(&mut self) {
        self.finish_step();
        self.edits.undo();
    }

    pub fn redo(&mut self) {
        self.finish_step();
        self.edits.redo();
    }

    pub fn can_undo(&self) -> bool {
        self.edits.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.edits.can_redo()
    }

    pub fn is_dirty(&self) -> bool {
        self.edits.is_dirty()
    }

    /// Whether there are unsaved changes that could be saved.
    pub fn has_changes_to_lose(&self) -> bool {
        self.is_dirty() && self.fileless.is_none()
    }

    /// Returns the files that were written.
    pub fn save(&mut self) -> Vec<PathBuf> {
        self.finish_step();
        if self.fileless.is_some() {
            self.refusal = self.fileless.clone().filter(|_| self.is_dirty());
            return Vec::new();
        }
        let before = self.edits.overlays();
        self.save_problems = self.edits.save();
        self.conflicts = self.edits.conflicts();
        let written =
            before.into_iter().zip(self.edits.overlays()).filter(|(old, new)| old.1.is_some() && new.1.is_none());
        written.map(|((path, _), _)| path).collect()
    }

    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.save_problems.iter().chain(&self.hidden_problems)
    }

    /// Why the last change or save was not made.
    pub fn take_refusal(&mut self) -> Option<Diagnostic> {
        self.refusal.take()
    }
}

/// The parameter whose value a conflict is about.
fn param_of(conflict: &Conflict) -> Option<&str> {
    match &conflict.steps[..] {
        [Step::Field(table), Step::Field(name), Step::Field(field)] if (&**table, &**field) == ("params", "value") => {
            Some(name)
        }
        _ => None,
    }
}
