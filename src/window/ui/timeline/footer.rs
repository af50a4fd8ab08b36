//! The bar below the rows: the choice of view, the chosen key's or marker's fields, and the scene's length.

use egui::{Checkbox, Popup, PopupCloseBehavior, Rect, RichText, Sense, Ui, vec2};
use serde_json::{Value as Json, json};

use super::columns::{self, Row};
use super::easing;
use crate::format::schema::Kind;
use crate::format::syntax::quote;
use crate::format::{At, Origin};
use crate::window::changes::keys::Track;
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::window::timeline::commands::Edit;
use crate::window::ui::cards::toolbar::icon_button;
use crate::window::ui::icons::Icon;
use crate::window::ui::theme::{self, ROW_HEIGHT};
use crate::window::ui::{picker, widgets};

pub const HEIGHT: f32 = 26.0;
const TIME_WIDTH: f32 = 62.0;
const VALUE_WIDTH: f32 = 150.0;
const EASE_WIDTH: f32 = 118.0;
/// What the scene's length and the button that fits all take.
const END_WIDTH: f32 = 128.0;

pub fn show(ui: &mut Ui, session: &mut Session, row: Row) {
    let mut left = columns::from_left(ui, row.name);
    left.set_clip_rect(row.name.intersect(ui.clip_rect()));
    for (name, shows_curves) in [("Keys", false), ("Curves", true)] {
        let button = left.selectable_label(session.timeline.shows_curves == shows_curves, name);
        if button.on_hover_text(Action::ToggleCurves.tooltip()).clicked() {
            session.timeline.shows_curves = shows_curves;
        }
    }
    left.add_space(8.0);
    if left.available_width() > 3.0 * ROW_HEIGHT {
        icon_button(&mut left, session, Icon::PreviousKey, Action::GoToKey { is_next: false }, false);
        icon_button(&mut left, session, Icon::NextKey, Action::GoToKey { is_next: true }, false);
    }

    let whole = row.lane.union(row.tools);
    // In a narrow window, the fields of what is chosen come first.
    let needed = TIME_WIDTH + VALUE_WIDTH + EASE_WIDTH + 80.0;
    let has_end = whole.width() >= END_WIDTH + if session.timeline.chosen.is_empty() { 0.0 } else { needed };
    if has_end {
        let mut right = columns::from_right(ui, whole);
        icon_button(&mut right, session, Icon::Fit, Action::FitTimeline, !session.timeline.zoom.is_fitted());
        duration(&mut right, session);
    }
    let room = whole.with_max_x(whole.right() - if has_end { END_WIDTH } else { 0.0 });
    let mut middle = columns::from_left(ui, room);
    middle.set_clip_rect(room.expand2(vec2(1.0, 0.0)).intersect(ui.clip_rect()));
    middle.visuals_mut().widgets.inactive.weak_bg_fill = theme::CONTROL;
    chosen(&mut middle, session);
}

/// A control of a fixed width, after its name. What is being typed into it belongs to `subject`.
fn field<R>(ui: &mut Ui, name: &str, subject: &str, width: f32, control: impl FnOnce(&mut Ui) -> R) -> R {
    let is_reversed = ui.layout().prefer_right_to_left();
    let label = |ui: &mut Ui| ui.label(RichText::new(name).small().color(theme::FAINT_TEXT));
    (!is_reversed).then(|| label(ui));
    let (rect, _) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::hover());
    let builder = egui::UiBuilder::new().max_rect(rect).layout(egui::Layout::left_to_right(egui::Align::Center));
    let outcome = control(&mut ui.new_child(builder.scope_id(egui::Id::unique(("timeline", name, subject)))));
    is_reversed.then(|| label(ui));
    ui.add_space(4.0);
    outcome
}

fn duration(ui: &mut Ui, session: &mut Session) {
    let scene = &session.playback.snapshot().scene;
    let shown = scene.duration.map(|seconds| seconds.to_string()).unwrap_or_default();
    let origin = Origin::root(&scene.file.source).join("duration");
    if let Some(typed) = field(ui, "duration", "", 48.0, |ui| widgets::text(ui, &shown)) {
        let typed = typed.trim().trim_end_matches(['s', ' ']).replace(',', ".");
        let seconds = typed.parse::<f64>().map_or_else(|_| json!(typed), |seconds| json!(seconds));
        session.editing.set(&origin, if typed.is_empty() { &Json::Null } else { &seconds });
    }
}

fn chosen(ui: &mut Ui, session: &mut Session) {
    let wants_name = std::mem::take(&mut session.timeline.wants_name);
    let timeline = &session.timeline;
    let Some(first) = timeline.first_chosen() else { return };
    let (keys, markers) = (timeline.chosen.key_count(), timeline.chosen.markers.len());
    let only_key = timeline.chosen_keys().next().filter(|_| (keys, markers) == (1, 0)).map(|(it, all)| (it, all[0]));
    let only_marker = timeline.chosen.markers.first().filter(|_| (keys, markers) == (0, 1));
    let mut edits = Vec::new();
    if let Some(name) = only_marker {
        let typed = field(ui, "name", name, VALUE_WIDTH, |ui| {
            let typed = widgets::text(ui, name);
            wants_name.then(|| widgets::start_typing(ui, name));
            typed
        });
        edits.extend(typed.map(Edit::RenameMarker));
    }
    let at = match only_key.map(|(track, index)| &track.written.keys[index].at) {
        Some(At::Marker(name)) => name.clone(),
        _ => first.to_string(),
    };
    let label = if keys + markers > 1 { format!("{} selected, from", keys + markers) } else { "at".to_owned() };
    edits.extend(field(ui, &label, &at, TIME_WIDTH, |ui| widgets::text(ui, &at)).map(Edit::SetTime));
    if let Some((track, index)) = only_key {
        let subject = format!("{} {first}", track.name);
        edits.extend(field(ui, "value", &subject, VALUE_WIDTH, |ui| value(ui, track, index)).map(Edit::SetValue));
    }
    edits.into_iter().for_each(|edit| session.animate(edit));
    if keys > 0 {
        ease(ui, session);
    }
}

/// Returns the RON of a new value.
fn value(ui: &mut Ui, track: &Track, index: usize) -> Option<String> {
    let (value, kind) = (track.value(index), &track.expected.kind);
    let numbers = track.numbers(&value);
    match &value {
        _ if let Some(color) = track.color_of(&value) => picker::color(ui, color).map(|color| quote(&color.to_hex())),
        Json::Bool(is_on) => ui.add(Checkbox::without_text(&mut { *is_on })).changed().then(|| (!is_on).to_string()),
        Json::String(text) if *kind == Kind::Text => widgets::text(ui, text).map(|typed| quote(&typed)),
        _ if numbers.is_empty() => widgets::text(ui, &track.written.keys[index].value.0),
        _ => {
            let range = widgets::Range { speed: track.expected.are_degrees.then_some(0.5), ..Default::default() };
            let (channel, number) = widgets::numbers(ui, &numbers, range, |_| false)?;
            track.with_number(index, channel, number)
        }
    }
}

fn ease(ui: &mut Ui, session: &mut Session) {
    let (rect, button) = ui.allocate_exact_size(vec2(EASE_WIDTH, ROW_HEIGHT), Sense::CLICK);
    let (painter, shared) = (ui.painter_at(rect), easing::shared(&session.timeline));
    painter.rect_filled(rect, 4, if button.hovered() { theme::HOVERED } else { theme::CONTROL });
    if let Some(name) = &shared {
        easing::picture(
            &painter,
            Rect::from_min_size(rect.min + vec2(6.0, 5.0), vec2(16.0, 10.0)),
            name,
            theme::ACCENT,
        );
    }
    let name = shared.as_deref().map_or("mixed eases", |name| name.split('(').next().unwrap_or(name));
    let font = egui::FontId::proportional(12.0);
    painter.text(rect.left_center() + vec2(28.0, 0.0), egui::Align2::LEFT_CENTER, name, font, theme::TEXT);
    Icon::Open.paint(&painter, rect.right_center() - vec2(8.0, 0.0), theme::FAINT_TEXT);
    let button = button.on_hover_text("The ease: how the value arrives at this key");
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| easing::menu(ui, session));
}
