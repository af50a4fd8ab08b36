//! The pointer on keys and markers: choosing, boxing, dragging, double clicks and the menu.

use std::sync::Arc;

use egui::containers::menu::{MenuConfig, SubMenuButton};
use egui::{Button, CursorIcon, Painter, Popup, PopupCloseBehavior, Pos2, Rect, Response, Stroke, Ui, pos2};

use super::lanes::{Hit, Lanes};
use super::{columns, easing, navigate};
use crate::diagnostic::Diagnostic;
use crate::window::input::keys::{Action, Element};
use crate::window::input::rounding::power_of_ten_below;
use crate::window::session::Session;
use crate::window::timeline::chosen::Chosen;
use crate::window::timeline::commands::Edit;
use crate::window::timeline::drag::{Drag, Lift};
use crate::window::timeline::snap::Snap;
use crate::window::ui::theme;

/// A press that moves less than this many points along an axis changes nothing along it.
const SLOP: f32 = 4.0;

#[derive(Default)]
pub struct Gestures {
    grip: Option<Grip>,
    /// The track and the time at which the menu was opened.
    menu_place: (Option<Arc<str>>, f64),
}

struct Grip {
    /// Where the press was, as a time and a height, since the view may move.
    from: (f64, f32),
    /// Whether the pointer has gone beyond `SLOP`, across and up or down.
    has_moved: [bool; 2],
    kind: GripKind,
}

enum GripKind {
    Box { before: Chosen, shown: Option<Rect> },
    Things(Box<Held>),
}

struct Held {
    hit: Hit,
    on_click: Chosen,
    drag: Option<Drag>,
    /// The time and the lift that were last tried, and why that failed.
    tried: Option<(Option<f64>, f64)>,
    problem: Option<Diagnostic>,
    /// The time that it has snapped to.
    guide: Option<f64>,
    /// The state of the files after its last move. An undo or an editor's save ends the drag.
    files: (u64, u64),
}

pub fn state_of_files(session: &Session) -> (u64, u64) {
    (session.editing.edits().revision(), session.playback.snapshot().disk_changes)
}

impl Gestures {
    pub fn is_dragging(&self) -> bool {
        self.grip.as_ref().is_some_and(|grip| grip.has_moved != [false; 2])
    }

    pub fn is_pressed(&self) -> bool {
        self.grip.is_some()
    }

    pub fn follow(&mut self, ui: &Ui, session: &mut Session, lanes: &Lanes, response: &Response, length: f64) {
        let (pointer, modifiers) = ui.input(|input| (input.pointer.clone(), input.modifiers));
        let Some(at) = pointer.interact_pos() else { return self.release(session) };
        if pointer.primary_pressed() && response.is_pointer_button_down_on() {
            self.press(session, lanes, at, modifiers.shift || modifiers.command);
        }
        if let Some(grip) = &mut self.grip {
            grip.move_to(ui, session, lanes, at, length);
        }
        if !pointer.primary_down() {
            self.release(session);
        }
        let hit = (response.hovered() && !self.is_dragging()).then(|| lanes.hit(&session.timeline, at)).flatten();
        if hit.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
        }
        if response.double_clicked() || response.secondary_clicked() {
            let others =
                [&session.timeline.key_times[..], &[session.timeline.tidy(session.playback.clock().time)]].concat();
            let snap = Snap { axis: lanes.axis, markers: &session.timeline.markers, others: &others, is_on: true };
            let landing = snap.land(lanes.axis.time(at.x));
            self.menu_place = (lanes.track_at(at).cloned(), landing.time);
        }
        match (&hit, &self.menu_place) {
            (Some(hit), _) if response.secondary_clicked() => drop(session.timeline.chosen.press(&hit.things, false)),
            _ if !response.double_clicked() || modifiers.any() => {}
            (Some(hit), _) if hit.things.markers.is_empty() => session.playback.pause_at(hit.time),
            (Some(hit), _) => {
                session.shown.set(Element::Tracks, true);
                (session.timeline.chosen, session.timeline.wants_name) = (hit.things.clone(), true);
            }
            (None, (Some(track), time)) => session.animate(Edit::AddKey(track.to_string(), *time)),
            (None, (None, time)) if lanes.markers.contains(at) => session.animate(Edit::AddMarker(*time)),
            (None, _) => {}
        }
        if session.shown.has(Element::Tracks) {
            let menu = Popup::context_menu(response).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            menu.show(|ui| self.menu(ui, session));
        }
    }

    fn press(&mut self, session: &mut Session, lanes: &Lanes, at: Pos2, is_adding: bool) {
        // This press may have ended some typing, which is a step of its own.
        session.editing.finish_step();
        let kind = match lanes.hit(&session.timeline, at) {
            Some(hit) => {
                let (on_click, files) =
                    (session.timeline.chosen.press(&hit.things, is_adding), state_of_files(session));
                GripKind::Things(
                    Held { hit, on_click, drag: None, tried: None, problem: None, guide: None, files }.into(),
                )
            }
            None => {
                if !is_adding {
                    session.timeline.chosen = Chosen::default();
                }
                GripKind::Box { before: session.timeline.chosen.clone(), shown: None }
            }
        };
        self.grip = Some(Grip { from: (lanes.axis.time(at.x), at.y), has_moved: [false; 2], kind });
    }

    fn release(&mut self, session: &mut Session) {
        let is_click = !self.is_dragging();
        let Some(Grip { kind: GripKind::Things(held), .. }) = self.grip.take() else { return };
        if let Some(problem) = &held.problem {
            session.messages.refuse(problem);
        }
        if is_click && session.shown.has(Element::Tracks) {
            session.timeline.chosen = held.on_click;
        } else if is_click {
            session.playback.seek(held.hit.time);
        }
    }

    fn menu(&self, ui: &mut Ui, session: &mut Session) {
        ui.set_min_width(190.0);
        let (chosen, (track, time)) = (&session.timeline.chosen, &self.menu_place);
        let (has_keys, has_any, can_paste) = (chosen.key_count() > 0, !chosen.is_empty(), session.timeline.can_paste());
        let entries = [
            ("Add a key here", None, track.as_ref().map(|track| Edit::AddKey(track.to_string(), *time))),
            ("Add a marker here", None, Some(Edit::AddMarker(*time))),
            ("Copy", Some(Action::CopyKeys), has_any.then_some(Edit::Copy)),
            ("Paste at the playhead", Some(Action::PasteKeys), can_paste.then_some(Edit::Paste)),
            ("Delete", Some(Action::Delete), has_any.then_some(Edit::Delete)),
        ];
        for (text, action, edit) in entries {
            let button = Button::new(text).shortcut_text(action.map(|it| it.meaning_and_key().1).unwrap_or_default());
            if let (true, Some(edit)) = (ui.add_enabled(edit.is_some(), button).clicked(), edit) {
                session.animate(edit);
                ui.close();
            }
        }
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let eases = SubMenuButton::new("Ease").config(stays_open);
        ui.add_enabled_ui(has_keys, |ui| eases.ui(ui, |ui| easing::menu(ui, session)));
    }

    /// Paints the box, or a line at the time that a drag has snapped to.
    pub fn paint(&self, painter: &Painter, lanes: &Lanes) {
        match self.grip.as_ref().map(|grip| &grip.kind) {
            Some(GripKind::Box { shown: Some(area), .. }) => {
                let (fill, edge) = (theme::ACCENT.gamma_multiply(0.12), Stroke::new(1.0, theme::ACCENT));
                painter.rect(*area, 2, fill, edge, egui::StrokeKind::Inside);
            }
            Some(GripKind::Things(held)) if let Some(time) = held.guide => {
                let x = painter.round_to_pixel_center(lanes.axis.x(time));
                painter.vline(x, painter.clip_rect().y_range(), (1.0, theme::ACCENT));
            }
            _ => {}
        }
    }
}

impl Grip {
    fn move_to(&mut self, ui: &Ui, session: &mut Session, lanes: &Lanes, at: Pos2, length: f64) {
        let (axis, from) = (lanes.axis, pos2(lanes.axis.x(self.from.0), self.from.1));
        let moved = at - from;
        self.has_moved = [0, 1].map(|way| self.has_moved[way] || moved[way].abs() > SLOP);
        if self.has_moved == [false; 2] {
            return;
        }
        let time = navigate::dragged_time(ui, at.x, axis, &mut session.timeline.zoom, length);
        let held = match &mut self.kind {
            GripKind::Things(held) => held,
            GripKind::Box { before, shown } => {
                let mut chosen = lanes.within(&session.timeline, *shown.insert(Rect::from_two_pos(from, at)));
                chosen.extend(before);
                return session.timeline.chosen = chosen;
            }
        };
        if held.files != state_of_files(session) {
            return;
        }
        let graph = lanes.graph.as_ref().zip(held.hit.channel);
        let [mut is_across, mut is_up] = self.has_moved;
        if graph.is_some() && ui.input(|input| input.modifiers.shift) {
            (is_across, is_up) = (moved.x.abs() > moved.y.abs(), moved.x.abs() <= moved.y.abs());
        }
        let is_snapping = columns::is_snapping(ui);
        let lift = graph.filter(|_| is_up).map(|((track, graph), channel)| {
            let per_point = graph.value_per_point();
            let step = power_of_ten_below(per_point * if is_snapping { 5.0 } else { 1.0 });
            Lift { track, channel, by: -f64::from(moved.y) * per_point, step }
        });
        // The pointer stops at the axis's ends, where what it holds should reach them too.
        let time = if at.x <= axis.left || at.x >= axis.right { time } else { held.hit.time + time - self.from.0 };
        held.move_to(session, lanes, is_across.then_some(time), is_snapping, lift);
        ui.ctx().set_cursor_icon(if held.problem.is_some() { CursorIcon::NotAllowed } else { CursorIcon::Grabbing });
    }
}

impl Held {
    fn move_to(&mut self, session: &mut Session, lanes: &Lanes, time: Option<f64>, is_on: bool, lift: Option<Lift>) {
        let Session { editing, timeline, playback, .. } = session;
        let snapshot = playback.snapshot();
        if self.drag.is_none() {
            match Drag::new(editing, &snapshot.scene, &timeline.tracks, &timeline.chosen, self.hit.time) {
                Ok(drag) => self.drag = Some(drag),
                Err(problem) => self.problem = Some(problem),
            }
        }
        let Some(drag) = &mut self.drag else { return };
        let playhead = playback.clock().paused.then(|| timeline.tidy(playback.clock().time));
        let others = Vec::from_iter(drag.still_keys.iter().copied().chain(playhead).chain(snapshot.scene.duration));
        let markers = drag.still_markers.clone();
        let landing = time.map(|time| Snap { axis: lanes.axis, markers: &markers, others: &others, is_on }.land(time));
        let wanted = (landing.map(|landing| landing.time), lift.map_or(0.0, |lift| lift.by));
        if self.tried.replace(wanted) != Some(wanted) {
            let outcome = drag.move_to(editing, snapshot, (landing, is_on), lift);
            self.problem = outcome.map(|chosen| timeline.chosen = chosen).err();
            self.guide = landing.filter(|it| it.is_on_target && self.problem.is_none()).map(|it| it.time);
            session.follow_timeline();
            self.files = state_of_files(session);
        }
    }
}
