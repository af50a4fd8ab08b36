//! The names and the tools on each side of the tracks' rows.

use std::sync::Arc;

use egui::{
    Align2, Color32, FontId, Label, Popup, PopupCloseBehavior, Rect, RichText, Sense, Stroke, TextEdit, Ui, vec2,
};

use super::columns::{self, Columns, ROW_HEIGHT, Row};
use super::curves::{self, Hidden};
use super::key_shapes;
use super::transport::SPEED_WIDTH;
use crate::format::schema::Kind;
use crate::window::changes::keys::Track;
use crate::window::changes::place;
use crate::window::changes::volume::Volume;
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::window::timeline::Timeline;
use crate::window::timeline::commands::Edit;
use crate::window::ui::cards::toolbar::icon_button;
use crate::window::ui::icons::Icon;
use crate::window::ui::{theme, widgets};

#[derive(Default)]
pub struct Rows {
    /// The track that the curve view shows.
    pub focused: Option<Arc<str>>,
    pub hidden: Hidden,
    /// While the menu of new tracks is open: their names, with whether each is a usual one, and what is typed.
    choices: Option<(Vec<(String, bool)>, String)>,
}

fn name_at_left(ui: &mut Ui, text: RichText) {
    columns::fill(ui, |ui| ui.add(Label::new(text).truncate()));
}

pub fn markers(ui: &mut Ui, session: &mut Session, row: Row) {
    let mut ui = columns::from_right(ui, row.name.shrink2(vec2(6.0, 0.0)));
    icon_button(&mut ui, session, Icon::Add, Action::AddMarker, false);
    name_at_left(&mut ui, RichText::new("Markers").color(theme::FAINT_TEXT));
}

impl Rows {
    /// Adds the owner's row and one for each track. Returns their lanes.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, columns: Columns) -> super::lanes::Rows {
        let has_new_focus = self.focus(&session.timeline) && !ui.input(|input| input.pointer.any_down());
        let header = columns.row(ui, ROW_HEIGHT);
        self.header(ui, session, header);
        let mut lanes = vec![(None, header.lane)];
        for track in session.timeline.tracks.clone() {
            let row = columns.row(ui, ROW_HEIGHT);
            if has_new_focus && session.timeline.chosen.has_key_in(&track.name) {
                ui.scroll_to_rect_animation(row.name, None, egui::style::ScrollAnimation::none());
            }
            if ui.is_rect_visible(row.name) {
                let mut ui =
                    ui.new_child(egui::UiBuilder::new().id_salt(&*track.name).max_rect(row.name.union(row.tools)));
                self.name(&mut ui, session, &track, row);
                tools(&mut ui, session, &track, row.tools);
            }
            lanes.push((Some(track.name), row.lane));
        }
        lanes
    }

    /// The curve view shows a track with a chosen key, if there is one. Says whether that is now another.
    fn focus(&mut self, Timeline { tracks, chosen, .. }: &Timeline) -> bool {
        let current = tracks.iter().find(|track| Some(&track.name) == self.focused.as_ref());
        let with_chosen = current.into_iter().chain(tracks).find(|track| chosen.has_key_in(&track.name));
        let focused = with_chosen.or(current).or(tracks.first()).map(|track| track.name.clone());
        let is_new = self.focused != focused;
        if is_new {
            (self.focused, self.hidden) = (focused, Hidden::default());
        }
        is_new
    }

    fn header(&mut self, ui: &mut Ui, session: &mut Session, row: Row) {
        let mut ui = columns::from_right(ui, row.name.shrink2(vec2(6.0, 0.0)));
        let button = Icon::Add.button(&mut ui, false).on_hover_text("Key another value at the playhead");
        let menu = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        if menu.show(|ui| self.new_track(ui, session)).is_none() {
            self.choices = None;
        }
        let path = session.timeline.owner.map(|node| session.world().path(node));
        let name = path.as_deref().map_or("Scene", |path| path.rsplit('/').next().unwrap_or(path));
        name_at_left(&mut ui, RichText::new(name).color(Color32::WHITE));
    }

    fn new_track(&mut self, ui: &mut Ui, session: &mut Session) {
        let (names, typed) = self.choices.get_or_insert_with(|| (keyable(session), String::new()));
        ui.set_width(220.0);
        let search = ui.add(TextEdit::singleline(typed).hint_text("Search, such as position.x").desired_width(220.0));
        let is_entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
        search.request_focus();
        let wanted = typed.trim().to_lowercase();
        let is_shown = |(name, is_usual): &&(String, bool)| {
            if wanted.is_empty() { *is_usual } else { name.to_lowercase().contains(&wanted) }
        };
        let shown = Vec::from_iter(names.iter().filter(is_shown).map(|(name, _)| name));
        let exact = shown.iter().find(|name| name.to_lowercase() == wanted);
        let mut picked = exact.or(shown.first()).filter(|_| is_entered).copied();
        let list = egui::ScrollArea::vertical().auto_shrink(false).max_height(220.0).min_scrolled_height(220.0);
        list.show_rows(ui, theme::ROW_HEIGHT, shown.len(), |ui, range| {
            picked = shown[range].iter().filter(|name| ui.button(name.as_str()).clicked()).last().copied().or(picked);
        });
        if let Some(name) = picked {
            session.animate(Edit::KeyNow(name.clone()));
            search.surrender_focus();
            ui.close();
        }
    }

    fn name(&mut self, ui: &mut Ui, session: &mut Session, track: &Track, row: Row) {
        let is_graphed = session.timeline.shows_curves && self.focused.as_ref() == Some(&track.name);
        let place = row.name.shrink2(vec2(4.0, 1.0));
        let whole = ui.interact(place, ui.scope_id().with("name"), Sense::CLICK);
        if is_graphed || whole.hovered() {
            ui.painter().rect_filled(place, 4, theme::CONTROL);
        }
        key_button(ui, session, track, Rect::from_min_size(place.min, vec2(20.0, place.height())));
        let mut rest = columns::from_right(ui, place.with_min_x(place.left() + 22.0).shrink2(vec2(2.0, 0.0)));
        let channels = curves::channels(track);
        if is_graphed && channels.len() > 1 {
            rest.spacing_mut().item_spacing.x = 0.0;
            for ((letter, color), is_hidden) in channels.into_iter().zip(&mut self.hidden).rev() {
                let (rect, chip) = rest.allocate_exact_size(vec2(15.0, place.height()), Sense::CLICK);
                let color = if *is_hidden { theme::RAIL } else { color };
                rest.painter().text(rect.center(), Align2::CENTER_CENTER, letter, FontId::proportional(12.0), color);
                *is_hidden ^= chip.on_hover_text("Show or hide this curve").clicked();
            }
        }
        let color = if session.timeline.chosen.has_key_in(&track.name) { theme::ACCENT } else { theme::TEXT };
        name_at_left(&mut rest, RichText::new(&*track.name).color(color));
        let sharing = track.owner.and_then(|node| place::sharing(session.world(), node, &track.origin));
        if whole.on_hover_text(sharing.unwrap_or_else(|| "Select this track".to_owned())).clicked() {
            let timeline = &mut session.timeline;
            let is_adding = ui.input(|input| input.modifiers.shift || input.modifiers.command);
            timeline.chosen = match timeline.shows_curves {
                true => Default::default(),
                false => timeline.chosen.press(&Timeline::keys_within([track], 0.0, f64::INFINITY), is_adding),
            };
            (self.focused, self.hidden) = (Some(track.name.clone()), Hidden::default());
        }
    }
}

/// A diamond that is filled while the playhead is on a key. It adds that key, or deletes it.
fn key_button(ui: &mut Ui, session: &mut Session, track: &Track, rect: Rect) {
    let (button, under) = (ui.allocate_rect(rect, Sense::CLICK), track.key_under(session.playback.shown_time));
    let color = if button.hovered() { Color32::WHITE } else { theme::KEY };
    let fill = if under.is_some() { color } else { Color32::TRANSPARENT };
    ui.painter().add(key_shapes::diamond(rect.center(), 4.5, fill, Stroke::new(1.0, color)));
    let (edit, doc) = match under {
        Some(time) => (Edit::DeleteKey(track.name.to_string(), time), "Delete the key at the playhead"),
        None => (Edit::KeyNow(track.name.to_string()), "Add a key at the playhead"),
    };
    if button.on_hover_text(doc).clicked() {
        session.animate(edit);
    }
}

fn tools(ui: &mut Ui, session: &mut Session, track: &Track, rect: Rect) {
    let (mut ui, name) = (columns::from_right(ui, rect.shrink2(vec2(2.0, 0.0))), track.name.to_string());
    ui.spacing_mut().item_spacing.x = 8.0;
    if Icon::Close.button(&mut ui, false).on_hover_text("Delete this track").clicked() {
        session.animate(Edit::DeleteTrack(name.clone()));
    }
    if rect.width() < SPEED_WIDTH {
        return;
    }
    let (is_looped, stagger) = (track.written.looped, track.written.stagger.0);
    if Icon::Loop.button(&mut ui, is_looped).on_hover_text("Loop this track").clicked() {
        session.animate(Edit::SetLooped(name.clone(), !is_looped));
    }
    let world = session.world();
    let is_repeated = track.owner.is_some_and(|node| world.lineage(node).any(|it| world.blueprint(it).copies() > 1));
    if is_repeated || stagger != 0.0 {
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::CONTROL;
        let range = widgets::Range { speed: Some(0.01), ..Default::default() };
        let field = ui.scope(|ui| widgets::number(ui, SPEED_WIDTH - 2.0, stagger, range));
        if field.response.contains_pointer() && !ui.input(|input| input.pointer.any_down()) {
            field.response.show_tooltip_text("Stagger: the seconds by which each copy lags the one before");
        }
        field.inner.into_iter().for_each(|seconds| session.animate(Edit::SetStagger(name.clone(), seconds)));
    }
}

/// The values that have no track yet. The unusual ones are whole structs and single channels.
fn keyable(session: &Session) -> Vec<(String, bool)> {
    let (world, owner) = (session.world(), session.timeline.owner);
    let has_value = |name: &str| world.value_to_key(owner, name).is_ok_and(|value| !value.json.is_null());
    let free = world.track_names(owner).into_iter().filter(|(name, _)| world.own_track(owner, name).is_none());
    let mut names = Vec::from_iter(free.filter(|(name, _)| has_value(name)).map(|(name, kind)| {
        let is_channel = name.rsplit_once('.').is_some_and(|(whole, last)| last.len() == 1 && whole != "rotation");
        let is_whole =
            matches!(kind, Kind::Choice(_) | Kind::Record(_) | Kind::Named(_) | Kind::List(_) | Kind::Table(_));
        let is_usual = !is_channel && !is_whole;
        (name, is_usual)
    }));
    names.sort_by_key(|(name, _)| owner.is_none() && !name.starts_with("camera.") && !name.starts_with("params."));
    let volumes =
        Volume::all(&session.playback.snapshot().scene).filter(|it| owner.is_none() && it.written().is_none());
    names.splice(..0, volumes.map(|volume| (volume.name(), true)));
    names
}
