//! The timeline's rows of sound: a heading that adds clips, and a row for each clip.

use std::path::{Path, PathBuf};

use egui::{Align2, Button, CursorIcon, FontId, Label, Popup, Rect, Response, RichText, ScrollArea, Sense, Ui, vec2};

use super::clip_shapes::Placed;
use super::columns::{self, Columns, ROW_HEIGHT, Row};
use super::gestures::state_of_files;
use super::navigate;
use crate::source::file_name;
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::window::timeline::axis::Axis;
use crate::window::timeline::clips::{self, ClipDrag, ClipEdit, ClipPart, files};
use crate::window::timeline::snap::Snap;
use crate::window::ui::icons::Icon;
use crate::window::ui::theme;

const CLIP_HEIGHT: f32 = 38.0;
/// A press that moves less than this many points changes nothing.
const SLOP: f32 = 4.0;
/// How often a waveform that is being worked out is drawn again, in seconds.
const GROWING: f32 = 0.15;

#[derive(Default)]
pub struct ClipRows {
    grip: Option<Grip>,
    /// While the menu of sound files is open: their names and paths.
    nearby: Option<Vec<(String, PathBuf)>>,
    /// The selection as it was last drawn, so that a new one is scrolled into sight.
    last_selected: Option<usize>,
}

struct Grip {
    index: usize,
    drag: ClipDrag,
    /// The times of the press and of the part that it took hold of.
    pressed_at: f64,
    held_at: f64,
    has_moved: bool,
    /// The time that it has snapped to.
    guide: Option<f64>,
    /// The state of the files after its last move. An undo or an editor's save ends the drag.
    files: (u64, u64),
}

impl ClipRows {
    pub fn is_pressed(&self) -> bool {
        self.grip.is_some()
    }

    /// `length` is the time that the timeline holds.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, columns: Columns, length: f64) {
        if let Some(grip) = &mut self.grip {
            grip.follow_pointer(ui, session, columns.axis, length);
        }
        self.grip.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        let heading = columns.row(ui, ROW_HEIGHT);
        self.heading(ui, session, heading);
        let selected = session.clips.selected;
        let is_new = std::mem::replace(&mut self.last_selected, selected) != selected && self.grip.is_none();
        for index in 0..session.clips.list.len() {
            let row = columns.row(ui, CLIP_HEIGHT);
            if is_new && selected == Some(index) {
                ui.scroll_to_rect_animation(row.lane, None, egui::style::ScrollAnimation::none());
            }
            if ui.is_rect_visible(row.lane) && index < session.clips.list.len() {
                let mut ui =
                    ui.new_child(egui::UiBuilder::new().id_salt(("clip", index)).max_rect(row.name.union(row.tools)));
                self.lane(&ui, session, index, columns, row.lane);
                name_and_tools(&mut ui, session, index, row);
            }
        }
        if let Some(time) = self.grip.as_ref().and_then(|grip| grip.guide) {
            let painter = columns.painter(ui);
            let x = painter.round_to_pixel_center(columns.axis.x(time));
            painter.vline(x, painter.clip_rect().y_range(), (1.0, theme::ACCENT));
        }
    }

    fn heading(&mut self, ui: &mut Ui, session: &mut Session, row: Row) {
        let mut ui = columns::from_right(ui, row.name.shrink2(vec2(6.0, 0.0)));
        let button = Icon::Add.button(&mut ui, false).on_hover_text("Add a sound file at the playhead");
        if Popup::menu(&button).show(|ui| self.files_menu(ui, session)).is_none() {
            self.nearby = None;
        }
        columns::fill(&mut ui, |ui| ui.label(RichText::new("Sound").color(egui::Color32::WHITE)));
    }

    fn files_menu(&mut self, ui: &mut Ui, session: &mut Session) {
        let nearby = self.nearby.get_or_insert_with(|| files::sounds_near(&session.path));
        ui.set_width(240.0);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let height = (nearby.len() as f32 * (theme::ROW_HEIGHT + ui.spacing().item_spacing.y)).min(220.0);
        let list = ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height);
        list.show_rows(ui, theme::ROW_HEIGHT, nearby.len(), |ui, range| {
            nearby[range]
                .iter()
                .filter(|(name, _)| ui.button(name).clicked())
                .for_each(|(_, path)| session.add_clip(path));
        });
        let advice = match nearby.is_empty() {
            true => "There are no sound files beside the scene. Put one there, or drop one on the window.",
            false => "Or drop a sound file on the window.",
        };
        ui.add(Label::new(RichText::new(advice).small().color(theme::FAINT_TEXT)).wrap());
    }

    fn lane(&mut self, ui: &Ui, session: &mut Session, index: usize, columns: Columns, lane: Rect) {
        let (painter, axis) = (columns.painter(ui), columns.axis);
        let clip = session.clips.list[index].clip.clone();
        // Measuring a file that does not state its length is left to the waveform's thread.
        let waveform = clip.as_ref().map(|clip| session.clips.waveforms.of(&clip.sound));
        if waveform.as_ref().is_some_and(|(_, is_whole)| !is_whole) {
            ui.ctx().request_repaint_after_secs(GROWING);
        }
        let Some((clip, (waveform, _))) = clip.filter(|clip| clip.sound.is_measured()).zip(waveform) else {
            let (at, font) = (lane.left_center() + vec2(16.0, 0.0), FontId::proportional(12.0));
            painter.text(at, Align2::LEFT_CENTER, "Not loaded", font, theme::FAINT_TEXT);
            return;
        };
        let placed = Placed::new(&clip, axis, lane);
        let response =
            ui.interact(placed.reach().intersect(lane), ui.scope_id().with("clip"), Sense::CLICK | Sense::DRAG);
        if let Some(at) = response.hover_pos().filter(|_| self.grip.is_none()) {
            ui.ctx().set_cursor_icon(cursor(placed.part_at(at), CursorIcon::Grab));
        }
        let press = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.primary_pressed()));
        if let Some(at) = press.filter(|_| response.is_pointer_button_down_on()) {
            let (part, pressed_at) = (placed.part_at(at), axis.time(at.x));
            let (held_at, files) = (part.time_in(&clip).unwrap_or(axis.end), state_of_files(session));
            let drag = ClipDrag { clip: clip.clone(), part };
            self.grip = Some(Grip { index, drag, pressed_at, held_at, has_moved: false, guide: None, files });
        }
        if response.clicked() || response.secondary_clicked() || self.grip.as_ref().is_some_and(|it| it.index == index)
        {
            session.select_clip(Some(index));
        }
        let is_selected = session.clips.selected == Some(index);
        placed.paint(&painter, &waveform, is_selected, is_selected || response.hovered());
        menu(&response, session, index);
    }
}

fn cursor(part: ClipPart, of_whole: CursorIcon) -> CursorIcon {
    if part == ClipPart::Whole { of_whole } else { CursorIcon::ResizeHorizontal }
}

impl Grip {
    fn follow_pointer(&mut self, ui: &Ui, session: &mut Session, axis: Axis, length: f64) {
        let Some(at) = ui.input(|input| input.pointer.interact_pos()) else { return };
        self.has_moved |= (at.x - axis.x(self.pressed_at)).abs() > SLOP;
        if !self.has_moved || self.files != state_of_files(session) {
            return;
        }
        ui.ctx().set_cursor_icon(cursor(self.drag.part, CursorIcon::Grabbing));
        let pointed = navigate::dragged_time(ui, at.x, axis, &mut session.timeline.zoom, length);
        // The pointer stops at the axis's start, where what it holds should reach it too.
        let time = self.held_at + pointed - self.pressed_at;
        let time = if at.x <= axis.left { time.min(pointed) } else { time };
        let others = self.targets(session);
        let snap = Snap { axis, markers: &session.timeline.markers, others: &others, is_on: columns::is_snapping(ui) };
        let (new, guide) = self.drag.moved_to(time, &snap);
        if session.clips.list.get(self.index).is_some_and(|listed| listed.written != new) {
            session.edit_clips(ClipEdit::Set(self.index, new));
        }
        (self.guide, self.files) = (guide, state_of_files(session));
    }

    /// The keys, the other clips' ends, the paused playhead and the scene's end.
    fn targets(&self, session: &Session) -> Vec<f64> {
        let others = session.clips.list.iter().enumerate().filter(|(index, _)| *index != self.index);
        let clips = others.filter_map(|(_, listed)| listed.clip.as_ref()).filter(|clip| clip.sound.is_measured());
        let ends = clips.flat_map(|clip| [Some(clip.start), clip.end()]);
        let (clock, timeline) = (session.playback.clock(), &session.timeline);
        let fixed = [clock.paused.then(|| timeline.tidy(clock.time)), session.playback.snapshot().scene.duration];
        ends.chain(fixed).flatten().chain(timeline.key_times.iter().copied()).collect()
    }
}

fn menu(response: &Response, session: &mut Session, index: usize) {
    Popup::context_menu(response).show(|ui| {
        ui.set_min_width(190.0);
        if ui.button("Key the volume at the playhead").clicked() {
            session.key_volume(index);
        }
        let entries = [
            ("Duplicate", Action::Duplicate, ClipEdit::Duplicate(index)),
            ("Delete", Action::Delete, ClipEdit::Delete(index)),
        ];
        for (text, action, edit) in entries {
            if ui.add(Button::new(text).shortcut_text(action.meaning_and_key().1)).clicked() {
                session.edit_clips(edit);
            }
        }
    });
}

fn name_and_tools(ui: &mut Ui, session: &mut Session, index: usize, row: Row) {
    let Some(listed) = session.clips.list.get(index) else { return };
    let (place, file, is_looped) = (row.name.shrink2(vec2(4.0, 1.0)), &listed.written.file, listed.written.looped);
    let whole = ui.interact(place, ui.scope_id().with("name"), Sense::CLICK).on_hover_text(file);
    let is_selected = session.clips.selected == Some(index);
    if is_selected || whole.hovered() {
        ui.painter().rect_filled(place, 4, theme::CONTROL);
    }
    let name = RichText::new(file_name(Path::new(file))).color(if is_selected { theme::ACCENT } else { theme::TEXT });
    columns::from_left(ui, place.with_min_x(place.left() + 24.0)).add(Label::new(name).truncate());
    Icon::Sound.paint(ui.painter(), place.left_center() + vec2(11.0, 0.0), theme::FAINT_TEXT);

    let mut tools = columns::from_right(ui, row.tools.shrink2(vec2(2.0, 0.0)));
    tools.spacing_mut().item_spacing.x = 8.0;
    let is_deleted = Icon::Close.button(&mut tools, false).on_hover_text("Delete this clip").clicked();
    let has_room = tools.available_width() >= theme::ROW_HEIGHT;
    if has_room && Icon::Loop.button(&mut tools, is_looped).on_hover_text("Loop this clip").clicked() {
        session.edit_clips(ClipEdit::Set(index, clips::with_loop(listed, !is_looped)));
    } else if is_deleted {
        session.edit_clips(ClipEdit::Delete(index));
    } else if whole.clicked() {
        session.select_clip(Some(index));
    }
}
