//! The card that lists the keys and what the mouse does.

use egui::{Context, Id, Modal, RichText, ScrollArea, Ui};

use crate::window::input::keys::{self, Action, BINDINGS, Element};
use crate::window::session::Session;
use crate::window::ui::{theme, widgets};

const MOUSE: [(&str, &str); 8] = [
    ("Drag", "Orbit"),
    ("Right drag", "Pan (or Shift and drag)"),
    ("Wheel", "Zoom"),
    ("Click", "Select"),
    ("Drag a handle", "With Shift, in round steps"),
    ("Drag a path's key", "Move it, or click to go there"),
    ("Shift drag", "On the timeline: set the loop"),
    ("Drop a file", "Open a scene or a model"),
];
const COLUMN_WIDTH: f32 = 340.0;
const KEYS_WIDTH: f32 = 128.0;

pub fn show(context: &Context, session: &mut Session) {
    let room = context.content_rect().size() - egui::Vec2::splat(64.0);
    let modal = Modal::new(Id::unique("help")).frame(theme::card().inner_margin(18)).show(context, |ui| {
        let columns = (room.x / COLUMN_WIDTH).clamp(1.0, 3.0) as usize;
        ui.set_width(columns as f32 * COLUMN_WIDTH);
        ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.columns(columns, topics);
            ui.weak("A key or button that a script asks about is the script's while the scene plays.");
            ui.weak(format!("Hold {} to give it to the window.", keys::label("control")));
        });
    });
    if modal.backdrop_response.clicked() {
        session.perform(Action::Toggle(Element::Help));
    }
}

/// Each topic goes below the others in the column that is then the shortest.
fn topics(columns: &mut [Ui]) {
    topic(&mut columns[0], "Mouse", MOUSE.iter().map(|(gesture, meaning)| ((*gesture).to_owned(), *meaning)));
    for (name, bindings) in BINDINGS {
        let chords = |keys: &[&str]| keys.iter().take(2).map(|key| keys::label(key)).collect::<Vec<_>>().join("   ");
        if let Some(column) = columns.iter_mut().min_by_key(|column| column.cursor().top() as i32) {
            topic(column, name, bindings.iter().map(|binding| (chords(binding.keys), binding.meaning)));
        }
    }
}

fn topic(ui: &mut Ui, name: &str, rows: impl Iterator<Item = (String, &'static str)>) {
    widgets::caption(ui, name);
    ui.add_space(3.0);
    for (keys, meaning) in rows {
        ui.horizontal(|ui| {
            widgets::cell(ui, KEYS_WIDTH, RichText::new(keys).color(theme::ACCENT));
            ui.label(meaning);
        });
    }
    ui.add_space(12.0);
}
