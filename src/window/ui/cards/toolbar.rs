//! The bar along the top: what to show, the handles' tool, and saving.

use egui::scroll_area::ScrollBarVisibility;
use egui::{Button, RichText, ScrollArea, Ui};

use crate::window::input::actions::VIEW_MODES;
use crate::window::input::handles::Tool;
use crate::window::input::keys::{Action, Element};
use crate::window::session::Session;
use crate::window::ui::icons::Icon;
use crate::window::ui::theme;

pub fn show(ui: &mut Ui, session: &mut Session) {
    // In a narrow window the bar scrolls, since a second row that came and went would move the picture.
    let scroll = ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
    scroll.auto_shrink([false, true]).show(ui, |ui| buttons(ui, session));
}

fn buttons(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::CARD;
        toggle(ui, session, "Nodes", Element::Tree);
        toggle(ui, session, "Fields", Element::Side);
        ui.menu_button("View", |ui| view_menu(ui, session));
        toggle(ui, session, "Help", Element::Help);
        toggle(ui, session, "Animate", Element::Tracks);
        if session.selection.node().is_some() {
            ui.separator();
            for (icon, tool) in [(Icon::Move, Tool::Move), (Icon::Turn, Tool::Turn), (Icon::Scale, Tool::Scale)] {
                icon_button(ui, session, icon, Action::Use(tool), session.mouse.tool == tool);
            }
        }
        let (can_undo, can_redo) = (session.editing.edits().can_undo(), session.editing.edits().can_redo());
        if can_undo || can_redo {
            ui.separator();
            ui.add_enabled_ui(can_undo, |ui| icon_button(ui, session, Icon::Undo, Action::Undo, false));
            ui.add_enabled_ui(can_redo, |ui| icon_button(ui, session, Icon::Redo, Action::Redo, false));
        }
        if session.editing.edits().is_dirty() {
            let save = Button::new(RichText::new("Save changes").color(egui::Color32::WHITE)).fill(theme::ACCENT_FILL);
            if ui.add(save).on_hover_text(Action::Save.tooltip()).clicked() {
                session.perform(Action::Save);
            }
        }
    });
}

pub fn icon_button(ui: &mut Ui, session: &mut Session, icon: Icon, action: Action, is_on: bool) {
    if icon.button(ui, is_on).on_hover_text(action.tooltip()).clicked() {
        session.perform(action);
    }
}

fn toggle(ui: &mut Ui, session: &mut Session, name: &str, part: Element) {
    let action = Action::Toggle(part);
    if ui.selectable_label(session.shown.has(part), name).on_hover_text(action.tooltip()).clicked() {
        session.perform(action);
    }
}

fn view_menu(ui: &mut Ui, session: &mut Session) {
    ui.set_min_width(230.0);
    for (mode, name) in VIEW_MODES {
        ui.selectable_value(&mut session.view.mode, mode, name);
    }
    let parts = [Element::Axes, Element::Lights, Element::Timings, Element::Output].map(Action::Toggle);
    let camera = [Action::FrameSelection, Action::ResetView, Action::KeepView];
    let window = [Action::Screenshot, Action::Fullscreen, Action::Toggle(Element::Interface)];
    for group in [&parts[..], &camera, &window] {
        ui.separator();
        for &action in group {
            let is_on = matches!(action, Action::Toggle(part) if part != Element::Interface && session.shown.has(part));
            let (meaning, key) = action.meaning_and_key();
            if ui.add(Button::selectable(is_on, meaning).shortcut_text(key)).clicked() {
                session.perform(action);
            }
        }
    }
}
