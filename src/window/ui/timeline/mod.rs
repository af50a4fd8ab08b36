//! The timeline along the bottom. Closed, it is the ruler and its buttons. Open, it has rows below them.

mod columns;
mod navigate;
mod ruler;
mod transport;

use egui::{FontId, Rangef, Rect, ScrollArea, Sense, Ui, UiBuilder, pos2, vec2};

use self::columns::{Columns, MARGIN, ROW_HEIGHT};
use self::transport::{BUTTON, SPEED_WIDTH};
use super::theme;
use crate::window::input::keys::Element;
use crate::window::session::Session;

/// In a narrower bar, only two buttons and the ruler are left.
const FULL_WIDTH: f32 = 480.0;
const NAMES_WIDTH: f32 = 192.0;

#[derive(Default)]
pub struct Timeline {
    ruler: ruler::Ruler,
}

impl Timeline {
    /// Open, it fills the height that `ui` has.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let is_open = session.shown.has(Element::Tracks);
        let height = if is_open { ui.available_height().max(ruler::HEIGHT + ROW_HEIGHT) } else { ruler::HEIGHT };
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        let is_full = whole.width() >= FULL_WIDTH;
        let buttons = if session.playback.has_sound() { 3.0 } else { 2.0 };
        let (left, right) = match is_full {
            true => (NAMES_WIDTH, SPEED_WIDTH + buttons * (BUTTON + 4.0) + 4.0),
            false => (if is_open { whole.width() / 3.0 } else { BUTTON + 4.0 }, BUTTON + 4.0),
        };
        let lanes = Rangef::new(whole.left() + left, (whole.right() - right).max(whole.left() + left + 20.0));
        let (length, zoom) = (session.playback.timeline_length(), &mut session.timeline.zoom);
        let axis = zoom.axis(lanes.min + MARGIN, lanes.max - MARGIN, length);
        navigate::follow_pointer(ui, Rect::from_x_y_ranges(lanes, whole.y_range()), axis, zoom, length);
        zoom.follow(session.playback.shown_time, !session.playback.clock().paused);
        let axis = zoom.axis(axis.left, axis.right, length);
        let (names, tools) = (Rangef::new(whole.left(), lanes.min), Rangef::new(lanes.max, whole.right()));
        let columns = Columns { names, lanes, tools, axis };

        let top = columns.at(Rangef::new(whole.top(), whole.top() + ruler::HEIGHT));
        transport::show(ui, session, top, is_full);
        self.ruler.follow_pointer(ui, session, top.lane, axis, &[]);
        if is_open {
            rows(ui, session, columns, whole.with_min_y(top.lane.bottom()));
        }
        let painter = columns.painter(ui);
        let mut taken = Vec::new();
        for (name, time) in &session.playback.snapshot().scene.markers {
            let (at, font) = (pos2(axis.x(*time), top.lane.top()), FontId::proportional(11.0));
            taken.push(painter.text(at, egui::Align2::CENTER_TOP, name, font, theme::WARNING).x_range());
        }
        ruler::paint(&painter, &session.playback, top.lane, axis, &taken);
        ruler::paint_playhead(&painter, session.playback.shown_time, top.lane, axis, whole.bottom());
    }
}

fn rows(ui: &mut Ui, session: &mut Session, columns: Columns, room: Rect) {
    let lanes = columns.at(room.y_range()).lane;
    ui.painter().rect_filled(lanes, 4, ui.visuals().extreme_bg_color);
    let mut ui = ui.new_child(UiBuilder::new().max_rect(room));
    ui.spacing_mut().item_spacing.y = 0.0;
    // Over the lanes, the wheel zooms.
    let source =
        egui::scroll_area::ScrollSource { mouse_wheel: !ui.rect_contains_pointer(lanes), ..Default::default() };
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).scroll_source(source).show(&mut ui, |ui| {
        below_tracks(ui, session, columns);
    });
}

/// The rows that follow the tracks. Each is added with `Columns::row`, and its drags land by `Snap`.
fn below_tracks(ui: &mut Ui, _session: &mut Session, columns: Columns) {
    columns.row(ui, ROW_HEIGHT);
}
