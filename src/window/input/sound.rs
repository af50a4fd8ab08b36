//! What the window does with clips of sound, and with dropped sound and subtitle files.

use std::path::Path;

use super::keys::{Action, Element};
use crate::format::Origin;
use crate::format::syntax::quote;
use crate::source::{self, Sources};
use crate::window::changes::many::made;
use crate::window::session::Session;
use crate::window::timeline::clips::{ClipEdit, files};
use crate::window::timeline::commands::Edit;

impl Session {
    /// Makes an edit, or says why it cannot be made.
    pub fn edit_clips(&mut self, edit: ClipEdit) {
        match self.clips.edit(&mut self.editing, &self.playback.snapshot().scene, edit) {
            Ok(()) => self.select_clip(self.clips.selected),
            Err(problem) => drop(self.messages.refuse(&problem)),
        }
    }

    pub fn select_clip(&mut self, index: Option<usize>) {
        (self.clips.selected, self.timeline.chosen) = (index, Default::default());
    }

    /// The clip whose fields are shown, and that Delete is meant for unless keys have been chosen since.
    pub fn selected_clip(&self) -> Option<usize> {
        self.clips.selected.filter(|_| self.shown.has(Element::Tracks))
    }

    /// Keys a clip's volume at the playhead. The track is the scene's, so no node may be selected.
    pub fn key_volume(&mut self, index: usize) {
        self.select(None);
        self.animate(Edit::KeyNow(format!("audio[{index}].volume")));
        self.clips.selected = Some(index);
    }

    pub fn add_clip(&mut self, path: &Path) {
        self.follow_timeline();
        self.edit_clips(ClipEdit::Add(path.to_owned(), self.timeline.tidy(self.playback.clock().time)));
        self.shown.set(Element::Tracks, true);
    }

    /// Does what a key means for the selected clip, and says whether it meant anything.
    pub(super) fn perform_on_clip(&mut self, action: Action) -> bool {
        let Some(index) = self.selected_clip().filter(|_| self.timeline.chosen.is_empty()) else { return false };
        match action {
            Action::Delete => self.edit_clips(ClipEdit::Delete(index)),
            Action::Duplicate => self.edit_clips(ClipEdit::Duplicate(index)),
            Action::Dismiss if !self.shown.has(Element::Help) => self.select_clip(None),
            _ => return false,
        }
        true
    }

    /// Adds a dropped file to the scene if it is sound or subtitles, and says whether it is.
    pub(super) fn take_dropped_file(&mut self, path: &Path) -> bool {
        if files::is_sound(path) {
            self.add_clip(path);
        } else if ["srt", "vtt"].contains(&source::extension(path).as_str()) {
            let scene = &self.playback.snapshot().scene.file.source;
            let caption = format!("(shape: Caption(file: {}))", quote(&files::as_written(path, &scene.path)));
            let nodes = Origin::root(scene).join("nodes");
            let added = crate::asset::load_subtitles(&mut Sources::default(), path)
                .and_then(|_| made(&mut self.editing, |editing| editing.insert(&nodes, usize::MAX, &caption)));
            match added {
                Ok(()) => self.messages.notify(format!("Added a caption for {}", source::file_name(path))),
                Err(problem) => drop(self.messages.refuse(&problem)),
            }
        } else {
            return false;
        }
        self.editing.finish_step();
        true
    }
}
