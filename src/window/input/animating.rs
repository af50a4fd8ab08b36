//! What the timeline's keys and buttons do.

use super::keys::{Action, Element};
use crate::window::session::Session;
use crate::window::timeline::commands::Edit;

impl Session {
    /// Brings the timeline up to date with the selection and the changes.
    pub fn follow_timeline(&mut self) {
        self.timeline.follow(&mut self.editing, self.playback.snapshot(), self.selection.node());
        self.clips.follow(&mut self.editing, &self.playback.snapshot().scene);
    }

    /// Makes an edit, or says why it cannot be made.
    pub fn animate(&mut self, edit: Edit) {
        self.follow_timeline();
        self.timeline.has_focus = true;
        let playhead = self.playback.clock().time;
        if let Err(problem) = self.timeline.edit(&mut self.editing, self.playback.snapshot(), playhead, edit) {
            self.messages.refuse(&problem);
        }
    }

    /// Whether Delete and Esc are meant for the keys and markers, and not for the selected node.
    pub(super) fn is_animating(&self) -> bool {
        self.shown.has(Element::Tracks) && self.timeline.has_focus
    }

    pub(super) fn perform_in_timeline(&mut self, action: Action) {
        self.follow_timeline();
        let (playhead, was_open) = (self.playback.clock().time, self.shown.has(Element::Tracks));
        match action {
            Action::GoToKey { is_next } => {
                return self
                    .timeline
                    .key_beside(playhead, is_next)
                    .into_iter()
                    .for_each(|it| self.playback.pause_at(it));
            }
            Action::CopyKeys | Action::CutKeys if !was_open || self.timeline.chosen.is_empty() => {
                return self.messages.notify("Select keys or markers in the timeline first");
            }
            Action::PasteKeys if !self.timeline.can_paste() => return self.messages.notify("No keys have been copied"),
            Action::CopyKeys => self.animate(Edit::Copy),
            Action::CutKeys => [Edit::Copy, Edit::Delete].into_iter().for_each(|edit| self.animate(edit)),
            Action::PasteKeys => self.animate(Edit::Paste),
            Action::AddMarker => self.animate(Edit::AddMarker(self.timeline.tidy(playhead))),
            Action::ChooseAllKeys => self.timeline.choose_all(),
            Action::ToggleCurves => self.timeline.shows_curves = !(self.timeline.shows_curves && was_open),
            _ => {}
        }
        self.timeline.has_focus |= action != Action::ToggleCurves;
        self.shown.set(Element::Tracks, true);
    }
}
