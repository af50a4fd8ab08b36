//! Passing notices, and the question about unsaved changes.

use std::time::Instant;

use egui::{Button, Color32, Context, Id, Label, Modal, RichText, Stroke};

use crate::source::file_name;
use crate::window::input::actions::Answer;
use crate::window::session::{Leaving, Session};
use crate::window::ui::dock::Dock;
use crate::window::ui::theme;

pub fn notice(dock: &mut Dock, session: &mut Session) {
    let Some(notice) = session.messages.notice() else { return };
    let edge = if notice.is_failure { theme::ERROR } else { theme::ACCENT };
    dock.context.request_repaint_after(notice.until.saturating_duration_since(Instant::now()));
    dock.bottom("notice", theme::card().stroke(Stroke::new(1.0, edge)), dock.free.height(), |ui| {
        ui.add(Label::new(&notice.text).wrap());
    });
}

pub fn unsaved_changes(context: &Context, session: &mut Session) {
    let before = match &session.requests.leaving {
        Some(Leaving::Open(path)) => format!("opening {}", file_name(path)),
        _ => "quitting".to_owned(),
    };
    let modal = Modal::new(Id::unique("unsaved changes")).frame(theme::card().inner_margin(18)).show(context, |ui| {
        ui.set_width(340.0);
        ui.label(RichText::new(format!("Save your changes before {before}?")).heading().color(Color32::WHITE));
        ui.weak("What you changed in the window is not in the files yet.");
        ui.add_space(10.0);
        ui.spacing_mut().button_padding = [10.0, 5.0].into();
        let answers = [
            (Button::new("Save").shortcut_text("Enter").fill(theme::ACCENT_FILL), Answer::Save),
            (Button::new("Discard").shortcut_text("D"), Answer::Discard),
            (Button::new("Cancel").shortcut_text("Esc"), Answer::Cancel),
        ];
        ui.horizontal(|ui| {
            answers.into_iter().filter_map(|(button, answer)| ui.add(button).clicked().then_some(answer)).last()
        })
    });
    if let Some(answer) = modal.inner.inner.or(modal.backdrop_response.clicked().then_some(Answer::Cancel)) {
        session.answer(answer);
    }
}
