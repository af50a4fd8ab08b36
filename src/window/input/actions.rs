//! What each key and button does.

use std::path::Path;

use super::keys::{Action, Element};
use crate::diagnostic::Diagnostic;
use crate::format::Origin;
use crate::project::MODEL_EXTENSIONS;
use crate::render::ViewMode;
use crate::source::{self, file_name};
use crate::window::changes::place;
use crate::window::desktop::text_editor;
use crate::window::session::{Leaving, Session};
use crate::window::timeline::commands::Edit;

pub const SPEEDS: [f64; 8] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
pub const VIEW_MODES: [(ViewMode, &str); 4] = [
    (ViewMode::Shaded, "Shaded"),
    (ViewMode::Wireframe, "Wireframe"),
    (ViewMode::Normals, "Normals"),
    (ViewMode::Uvs, "UVs"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Save,
    Discard,
    Cancel,
}

impl Session {
    pub fn perform(&mut self, action: Action) {
        if self.perform_on_clip(action) {
            return;
        }
        let clock = self.playback.clock();
        match action {
            Action::PlayOrPause => self.playback.set_paused(!clock.paused),
            Action::Restart => self.playback.restart(),
            Action::Step(ticks) => self.playback.step(ticks.into()),
            Action::Slower => self.playback.set_speed(SPEEDS.into_iter().rfind(|&speed| speed < clock.speed)),
            Action::Faster => self.playback.set_speed(SPEEDS.into_iter().find(|&speed| speed > clock.speed)),
            Action::NextMarker => self.playback.play_to_next_marker(),
            Action::PreviousMarker => self.playback.go_to_previous_marker(),
            Action::StartLoop | Action::EndLoop => self.playback.move_loop_end(action == Action::StartLoop),
            Action::ToggleLoop => self.playback.toggle_loop(),
            Action::FitTimeline => self.timeline.zoom.fit(),
            Action::ToggleMute => {
                self.playback.toggle_mute();
                self.messages.notify(if self.playback.is_muted() { "Sound off" } else { "Sound on" });
            }
            Action::ToggleCurves
            | Action::GoToKey { .. }
            | Action::AddMarker
            | Action::ChooseAllKeys
            | Action::CopyKeys
            | Action::CutKeys
            | Action::PasteKeys => self.perform_in_timeline(action),
            Action::Rename if self.is_animating() && self.timeline.chosen.markers.len() == 1 => {
                self.timeline.wants_name = true;
            }
            Action::Delete if self.is_animating() => self.animate(Edit::Delete),
            Action::ResetView => self.view.go_back(self.playback.snapshot()),
            Action::NextCamera => self.look_through_next_camera(),
            Action::FrameSelection => self.view.frame_node(self.playback.snapshot(), self.selection.node()),
            Action::NextViewMode => {
                let next = VIEW_MODES.into_iter().skip_while(|(mode, _)| *mode != self.view.mode).nth(1);
                let (mode, name) = next.unwrap_or(VIEW_MODES[0]);
                self.view.mode = mode;
                self.messages.notify(name);
            }
            Action::Toggle(part) => self.shown.set(part, !self.shown.has(part)),
            Action::Search => {
                self.shown.set(Element::Tree, true);
                self.requests.wants_search = true;
            }
            Action::Use(tool) => self.mouse.tool = tool,
            Action::KeepView => self.keep_view(),
            Action::KeyPose => self.key_pose(),
            Action::AddNode | Action::Duplicate | Action::Rename | Action::Delete => self.change_node(action),
            Action::OpenSource => self.open_source(),
            Action::Save if let Some(trial) = &mut self.trial => trial.wants_save = true,
            Action::Save => drop(self.save()),
            Action::Undo => self.editing.undo(),
            Action::Redo => self.editing.redo(),
            Action::Fullscreen => self.shown.toggle_fullscreen(),
            Action::Screenshot => self.requests.wants_screenshot = true,
            Action::Dismiss if self.shown.has(Element::Help) => self.shown.set(Element::Help, false),
            Action::Dismiss if self.shown.is_fullscreen() => self.shown.toggle_fullscreen(),
            Action::Dismiss if self.is_animating() && !self.timeline.chosen.is_empty() => {
                self.timeline.chosen = Default::default();
            }
            Action::Dismiss => self.select(None),
            Action::Quit => self.ask_to_leave(Leaving::Quit),
        }
    }

    fn change_node(&mut self, action: Action) {
        match (action, self.selection.node()) {
            (Action::AddNode, _) => self.requests.wants_add_menu = true,
            (_, None) => self.messages.notify("Select a node first"),
            (Action::Duplicate, Some(node)) => self.duplicate_node(node, false),
            (Action::Delete, Some(node)) => self.delete_node(node, false),
            (_, Some(node)) => match self.objection_to_renaming(node) {
                Some(problem) => drop(self.messages.refuse(&problem)),
                None => self.requests.wants_rename = true,
            },
        }
        if self.requests.wants_add_menu || self.requests.wants_rename {
            self.shown.set(Element::Tree, true);
        }
    }

    /// Opens the first error, or else the selected node, or else the scene.
    fn open_source(&mut self) {
        let error = self.problems().into_iter().find(|problem| problem.is_error() && problem.file().is_some());
        let written = self.selection.node().and_then(|node| place::of_node(self.world(), node));
        let scene = Origin::root(&self.playback.snapshot().scene.file.source);
        match error {
            Some(error) => self.open_problem(&error),
            None => self.open_origin(&written.unwrap_or(scene)),
        }
    }

    pub fn open_problem(&mut self, problem: &Diagnostic) {
        self.open_in_editor(problem.file().unwrap_or(Path::new("")), problem.line_and_column());
    }

    pub fn open_origin(&mut self, origin: &Origin) {
        self.open_in_editor(&origin.source.path, origin.line_and_column());
    }

    fn open_in_editor(&mut self, file: &Path, (line, column): (usize, usize)) {
        if let Err(problem) = text_editor::open(file, line, column) {
            self.messages.refuse(&problem);
        }
    }

    /// Saves the changes, and returns true if none is left unsaved.
    fn save(&mut self) -> bool {
        let saved = self.editing.save();
        let names: Vec<_> = saved.iter().map(|path| file_name(path)).collect();
        if !names.is_empty() {
            self.messages.announce(format!("Saved {}", names.join(", ")));
        } else if !self.editing.edits().is_dirty() {
            self.messages.notify("There are no changes to save");
        }
        !self.editing.edits().is_dirty()
    }

    /// For a file that was dropped on the window.
    pub fn ask_to_open(&mut self, path: &Path) {
        if self.take_dropped_file(path) {
            return;
        }
        let extension = source::extension(path);
        if extension == "ron" || MODEL_EXTENSIONS.contains(&extension.as_str()) {
            return self.ask_to_leave(Leaving::Open(path.to_owned()));
        }
        let problem = crate::asset::needs_converting(Path::new(&*file_name(path))).unwrap_or_else(|| {
            Diagnostic::error(format!("`{}` is not a scene or a model", file_name(path))).hint(format!(
                "drop sound or subtitles, or a file that ends in .ron, .{}",
                MODEL_EXTENSIONS.join(", .")
            ))
        });
        self.messages.refuse(&problem);
    }

    fn ask_to_leave(&mut self, leaving: Leaving) {
        self.editing.finish_step();
        self.requests.leaving = Some(leaving);
        if self.editing.has_changes_to_lose() {
            self.shown.is_bare = false;
        } else {
            self.answer(Answer::Discard);
        }
    }

    /// Answers the question about unsaved changes. A save that fails leaves the window as it is.
    pub fn answer(&mut self, answer: Answer) {
        let leaving = self.requests.leaving.take();
        let goes_ahead = |_: &Leaving| answer == Answer::Discard || (answer == Answer::Save && self.save());
        let Some(leaving) = leaving.filter(goes_ahead) else { return };
        self.editing.discard();
        match leaving {
            Leaving::Quit => self.requests.has_quit = true,
            Leaving::Open(path) => {
                self.select(None);
                self.editing.start_over(&path);
                self.trial = None;
                self.view.look_through(self.playback.snapshot(), None);
                self.timeline.zoom.fit();
                self.messages.prints.clear();
                self.playback.open(path.clone());
                self.path = path;
            }
        }
    }
}
