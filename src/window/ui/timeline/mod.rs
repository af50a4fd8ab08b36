//! The timeline along the bottom. Closed, it is the ruler and its buttons. Open, it has rows below them.

mod clip_shapes;
mod clips;
mod columns;
mod curves;
mod easing;
mod flags;
mod footer;
mod gestures;
mod key_shapes;
mod lanes;
mod navigate;
mod rows;
mod ruler;
mod transport;

use egui::scroll_area::ScrollSource;
use egui::{Align2, Color32, FontId, Painter, Popup, Rangef, Rect, ScrollArea, Sense, Ui, UiBuilder, vec2};

use self::columns::{Columns, MARGIN, ROW_HEIGHT, Row};
use self::curves::Graph;
use self::lanes::Lanes;
use self::transport::{BUTTON, SPEED_WIDTH};
use super::theme;
use crate::window::input::keys::Element;
use crate::window::session::Session;

/// In a narrower bar, only two buttons and the ruler are left.
const FULL_WIDTH: f32 = 480.0;
const NAMES_WIDTH: f32 = 192.0;
const LEAST_OPEN_HEIGHT: f32 = ruler::HEIGHT + 2.0 * ROW_HEIGHT + footer::HEIGHT;
const FLAG_HEIGHT: f32 = 14.0;
const NO_TRACKS: &str = "No keys yet. Click + to set the first.";

#[derive(Default)]
pub struct Timeline {
    ruler: ruler::Ruler,
    rows: rows::Rows,
    clips: clips::ClipRows,
    gestures: gestures::Gestures,
    /// The time that holds all that there is, and the values that the curve view holds. A drag changes neither.
    length: f64,
    values: [f64; 2],
}

impl Timeline {
    /// Open, it fills the height that `ui` has.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        session.follow_timeline();
        let is_open = session.shown.has(Element::Tracks);
        let height = if is_open { ui.available_height().max(LEAST_OPEN_HEIGHT) } else { ruler::HEIGHT };
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        follow_focus(ui, session, whole);
        let columns = self.columns(ui, session, whole, is_open);
        let (top, axis) = (columns.at(Rangef::new(whole.top(), whole.top() + ruler::HEIGHT)), columns.axis);
        transport::show(ui, session, top, whole.width() >= FULL_WIDTH);
        self.ruler.follow_pointer(ui, session, top.lane, axis);

        let painter = columns.painter(ui);
        if is_open {
            let footer = columns.at(Rangef::new(whole.bottom() - footer::HEIGHT + 4.0, whole.bottom()));
            let body = columns.at(Rangef::new(top.lane.bottom(), whole.bottom() - footer::HEIGHT));
            // First, so that what has been typed there is set before a click chooses something else.
            footer::show(ui, session, footer);
            self.body(ui, session, columns, body);
            ruler::paint(&painter, &session.playback, top.lane, axis, &[]);
        } else {
            self.bar(ui, session, columns, top.lane);
        }
        ruler::paint_playhead(&painter, session.playback.shown_time, top.lane, axis);
    }

    fn columns(&mut self, ui: &Ui, session: &mut Session, whole: Rect, is_open: bool) -> Columns {
        let buttons = if session.playback.has_sound() { 3.0 } else { 2.0 };
        let (left, right) = match whole.width() >= FULL_WIDTH {
            true => (NAMES_WIDTH, SPEED_WIDTH + buttons * (BUTTON + 4.0) + 4.0),
            false => (if is_open { (whole.width() / 3.0).round() } else { BUTTON + 4.0 }, BUTTON + 4.0),
        };
        let lanes = Rangef::new(whole.left() + left, (whole.right() - right).max(whole.left() + left + 20.0));
        let is_pressed = self.gestures.is_pressed() || self.clips.is_pressed();
        if !is_pressed {
            let last_key = session.timeline.key_times.last().copied().unwrap_or_default();
            self.length = session.playback.timeline_length().max(last_key);
        }
        let zoom = &mut session.timeline.zoom;
        let axis = zoom.axis(lanes.min + MARGIN, lanes.max - MARGIN, self.length);
        navigate::follow_pointer(ui, Rect::from_x_y_ranges(lanes, whole.y_range()), axis, zoom, self.length);
        if !is_pressed {
            zoom.follow(session.playback.shown_time, !session.playback.clock().paused);
        }
        let (names, tools) = (Rangef::new(whole.left(), lanes.min), Rangef::new(lanes.max, whole.right()));
        Columns { names, lanes, tools, axis: zoom.axis(axis.left, axis.right, self.length) }
    }

    /// The closed timeline, whose ruler holds the markers and the selection's keys.
    fn bar(&mut self, ui: &mut Ui, session: &mut Session, columns: Columns, rect: Rect) {
        let (painter, axis) = (columns.painter(ui), columns.axis);
        let band = Rect::from_min_size(rect.min - vec2(0.0, 2.0), vec2(rect.width(), FLAG_HEIGHT));
        let flags = flags::lay_out(&painter, &session.timeline.markers, axis, band);
        let pointed = ui.ctx().pointer_latest_pos().and_then(|at| flags.iter().find(|flag| flag.rect.contains(at)));
        // Shift sets the loop from anywhere on the ruler, and what cannot be seen to be chosen must not be dragged along.
        let pointed = pointed.filter(|_| !ui.input(|input| input.modifiers.shift));
        if !self.gestures.is_pressed() {
            session.timeline.chosen = Default::default();
        }
        let place = pointed.map_or(Rect::NOTHING, |flag| flag.rect);
        let response = ui.interact(place, ui.scope_id().with("flags"), Sense::CLICK | Sense::DRAG);
        let nothing = Rect::NOTHING;
        let lanes = Lanes { axis, flags, markers: nothing, sight: nothing, rows: Vec::new(), graph: None };
        self.gestures.follow(ui, session, &lanes, &response, self.length);

        let (timeline, y) = (&session.timeline, rect.top() + ruler::RAIL);
        let flags = flags::lay_out(&painter, &timeline.markers, axis, band);
        ruler::paint(
            &painter,
            &session.playback,
            rect,
            axis,
            &Vec::from_iter(flags.iter().map(|it| it.rect.x_range())),
        );
        flags::paint(&painter, &flags, timeline, axis, y + 5.0);
        key_shapes::summary(&painter, &timeline.key_times, axis, y, |_| false);
    }

    fn body(&mut self, ui: &mut Ui, session: &mut Session, columns: Columns, body: Row) {
        let (painter, axis) = (ui.painter_at(body.lane), columns.axis);
        let response = ui.interact(body.lane, ui.scope_id().with("lanes"), Sense::CLICK | Sense::DRAG);
        paint_ground(&painter, session, columns, body.lane);
        let markers = columns.at(Rangef::new(body.lane.top(), body.lane.top() + ROW_HEIGHT));
        painter.hline(columns.lanes, markers.lane.bottom() - 0.5, (1.0, theme::LINE));
        rows::markers(ui, session, markers);

        let sight = body.lane.with_min_y(markers.lane.bottom());
        let mut rows = self.scrolled_rows(ui, session, columns, sight);
        let focused = session.timeline.tracks.iter().find(|track| Some(&track.name) == self.rows.focused.as_ref());
        let graph = focused.filter(|_| session.timeline.shows_curves).map(|track| {
            if !self.gestures.is_pressed() {
                self.values = Graph::fitted(track, axis, sight, self.rows.hidden).range;
            }
            rows.clear();
            (track.name.clone(), Graph { rect: sight, range: self.values, hidden: self.rows.hidden })
        });
        let band = Rect::from_center_size(markers.lane.center(), vec2(markers.lane.width(), FLAG_HEIGHT + 2.0));
        let flags = flags::lay_out(&painter, &session.timeline.markers, axis, band);
        let mut lanes = Lanes { axis, flags, markers: markers.lane, sight, rows, graph };
        self.gestures.follow(ui, session, &lanes, &response, self.length);

        let timeline = &session.timeline;
        lanes.flags = flags::lay_out(&painter, &timeline.markers, axis, band);
        for flag in &lanes.flags {
            painter.vline(axis.x(flag.time).round() + 0.5, sight.y_range(), (1.0, theme::WARNING.gamma_multiply(0.3)));
        }
        flags::paint(&painter, &lanes.flags, timeline, axis, markers.lane.bottom());
        let playhead = painter.round_to_pixel_center(axis.x(session.playback.shown_time));
        columns.painter(ui).vline(playhead, body.lane.top() - 4.0..=body.lane.bottom(), (1.0, Color32::WHITE));
        lanes.paint_keys(&painter, timeline);
        if let Some((_, header)) = lanes.rows.first().filter(|_| timeline.tracks.is_empty()) {
            let (painter, font) = (painter.with_clip_rect(sight), FontId::proportional(12.0));
            painter.text(
                header.left_center() + vec2(16.0, 0.0),
                Align2::LEFT_CENTER,
                NO_TRACKS,
                font,
                theme::FAINT_TEXT,
            );
        }
        self.gestures.paint(&painter, &lanes);
    }

    fn scrolled_rows(&mut self, ui: &mut Ui, session: &mut Session, columns: Columns, sight: Rect) -> lanes::Rows {
        let whole = Rect::from_x_y_ranges(columns.names.min..=columns.tools.max + 6.0, sight.y_range());
        let mut ui = ui.new_child(UiBuilder::new().max_rect(whole));
        ui.set_clip_rect(whole);
        ui.spacing_mut().item_spacing.y = 0.0;
        // Over the lanes, the wheel zooms.
        let source = ScrollSource { mouse_wheel: !ui.rect_contains_pointer(sight), ..Default::default() };
        let scroll = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).scroll_source(source);
        let has_graph = session.timeline.shows_curves && !session.timeline.tracks.is_empty();
        let shown = scroll.show(&mut ui, |ui| {
            // The curves take the place of the rows' lanes.
            let lanes = if has_graph { Rangef::point(columns.lanes.min) } else { columns.lanes };
            let rows = self.rows.show(ui, session, Columns { lanes, ..columns });
            if !has_graph {
                self.clips.show(ui, session, columns, self.length);
            }
            rows
        });
        shown.inner
    }
}

/// Notes whether a press was in the timeline or in the rest of the window. One in a menu is neither.
fn follow_focus(ui: &Ui, session: &mut Session, whole: Rect) {
    let press = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.primary_pressed()));
    if let Some(at) = press.filter(|_| !Popup::is_any_open(ui.ctx())) {
        session.timeline.has_focus = whole.contains(at);
        if whole.contains(at) && at.y < whole.bottom() - footer::HEIGHT {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
    }
}

/// The lanes' background: round times, the loop, and a veil over what lies after the scene's end.
fn paint_ground(painter: &Painter, session: &Session, Columns { axis, .. }: Columns, rect: Rect) {
    painter.rect_filled(rect, 4, theme::WELL);
    let band = |start: f32, end: f32, color: Color32| {
        painter.rect_filled(Rect::from_x_y_ranges(start..=end, rect.y_range()).intersect(rect), 0, color)
    };
    if let Some((start, end)) = session.playback.clock().loop_range {
        band(axis.x(start), axis.x(end), theme::ACCENT_FILL.gamma_multiply(0.25));
    }
    if let Some(end) = session.playback.snapshot().scene.duration.filter(|&end| end < axis.end) {
        band(axis.x(end), rect.right(), theme::CARD.gamma_multiply(0.7));
    }
    for (time, _) in axis.ticks().filter(|(_, has_number)| *has_number) {
        painter.vline(
            painter.round_to_pixel_center(axis.x(time)),
            rect.y_range(),
            (1.0, Color32::from_white_alpha(12)),
        );
    }
}
