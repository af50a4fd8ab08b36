//! The menu of easings, each with a picture of its curve.

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Shape, Stroke, Ui, vec2};

use crate::animation::Easing;
use crate::window::session::Session;
use crate::window::timeline::Timeline;
use crate::window::timeline::commands::Edit;
use crate::window::ui::{theme, widgets};

const CELL: egui::Vec2 = vec2(76.0, 46.0);
const COLUMNS: usize = 6;
/// What stands for leaving the ease out.
pub const AUTOMATIC: &str = "automatic";
const AUTOMATIC_DOC: &str = "A smooth curve that passes through the keys without stopping at them";
const BEZIER: &str = "cubic-bezier(0.25, 0.1, 0.25, 1)";

/// The ease that all the chosen keys have, if they agree.
pub fn shared(timeline: &Timeline) -> Option<String> {
    let keys = timeline.chosen_keys().flat_map(|(track, all)| all.into_iter().map(|index| &track.written.keys[index]));
    let mut eases = keys.map(|key| key.ease.as_deref().unwrap_or(AUTOMATIC));
    eases.next().filter(|first| eases.all(|ease| ease == *first)).map(str::to_owned)
}

pub fn picture(painter: &Painter, rect: Rect, name: &str, color: Color32) {
    const STEPS: u16 = 60;
    let easing = Easing::named(name).ok();
    let points = Vec::from_iter((0..=STEPS).map(|step| {
        let amount = f64::from(step) / f64::from(STEPS);
        // The automatic curve is shown passing through a key at its middle.
        let passing = || amount - 0.07 * (2.0 * std::f64::consts::TAU * amount).sin();
        [amount as f32, easing.map_or_else(passing, |easing| easing.apply(amount)) as f32]
    }));
    let [low, high] = [f32::min, f32::max].map(|end| points.iter().map(|point| point[1]).fold(0.0, end));
    let places = points.into_iter().map(|[x, y]| rect.lerp_inside([x, (high - y) / (high - low)]));
    painter.add(Shape::line(places.collect(), Stroke::new(1.25, color)));
}

pub fn menu(ui: &mut Ui, session: &mut Session) {
    let (current, names) = (shared(&session.timeline), Vec::from_iter([AUTOMATIC].into_iter().chain(Easing::names())));
    // The families' names come in threes, after the plain ones.
    let (plain, families) = names.split_at(names.iter().position(|name| name.contains('_')).unwrap_or_default());
    let mut picked = None;
    ui.set_width(CELL.x * COLUMNS as f32);
    ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
    egui::ScrollArea::vertical().min_scrolled_height(ui.ctx().content_rect().height() - 60.0).show(ui, |ui| {
        for row in [plain].into_iter().chain(families.chunks(COLUMNS)) {
            ui.horizontal(|ui| {
                let is_clicked = |name: &&&str| cell(ui, name, current.as_deref() == Some(**name));
                picked = row.iter().filter(is_clicked).last().map(|name| (*name).to_owned()).or(picked.take());
            });
        }
    });
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        let own = current.as_deref().filter(|ease| !names.contains(ease));
        if ui.selectable_label(own.is_some(), "Your own curve").clicked() {
            session.animate(Edit::SetEase(Some(own.unwrap_or(BEZIER).to_owned())));
        }
        ui.add_space(6.0);
        picked = widgets::text(ui, own.unwrap_or(BEZIER)).or(picked.take());
    });
    if let Some(name) = picked {
        session
            .animate(Edit::SetEase(Some(name.trim().to_owned()).filter(|name| name != AUTOMATIC && !name.is_empty())));
        ui.close();
    }
}

fn cell(ui: &mut Ui, name: &str, is_current: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(CELL, Sense::CLICK);
    if is_current || response.hovered() {
        ui.painter().rect_filled(rect.shrink(1.0), 4, if is_current { theme::ACCENT_FILL } else { theme::HOVERED });
    }
    let place = Rect::from_center_size(rect.center() - vec2(0.0, 6.0), vec2(38.0, 23.0));
    picture(ui.painter(), place, name, if is_current { Color32::WHITE } else { theme::ACCENT });
    let bottom = rect.center_bottom() - vec2(0.0, 2.0);
    ui.painter().text(bottom, Align2::CENTER_BOTTOM, name, FontId::proportional(10.0), theme::TEXT);
    if name == AUTOMATIC { response.on_hover_text(AUTOMATIC_DOC) } else { response }.clicked()
}
