//! The bar along the top: what to show, the handles' tool, and saving.

use egui::scroll_area::ScrollBarVisibility;
use egui::{Button, RichText, ScrollArea, Ui};

use crate::window::input::actions::VIEW_MODES;
use crate::window::input::cameras;
use crate::window::input::handles::Tool;
use crate::window::input::keys::{Action, Element};
use crate::window::session::Session;
use crate::window::ui::icons::Icon;
use crate::window::ui::{theme, widgets};
use crate::world::NodeId;

const KEY_BUTTON_WIDTH: f32 = 84.0;
const CAMERA_MENU_WIDTH: f32 = 124.0;
/// Any further camera is reached by selecting it.
const MAX_CAMERAS: usize = 100;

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
        ui.separator();
        camera_menu(ui, session);
        key_button(ui, session);
        if session.posed_node().is_some() {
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

/// It is lit while the picture is not what an export would show.
fn camera_menu(ui: &mut Ui, session: &mut Session) {
    let name = match session.view.picked() {
        _ if session.view.is_free() => "Free view".to_owned(),
        Some(camera) => cameras::name_of(session.world(), camera),
        None => "Scene's camera".to_owned(),
    };
    let is_other = session.view.is_steered() || session.camera() != session.world().camera();
    let color = if is_other { theme::ACCENT } else { theme::TEXT };
    let button = Button::new(RichText::new(name).color(color)).right_text("  ").truncate();
    let button = ui.add_sized([CAMERA_MENU_WIDTH, theme::ROW_HEIGHT], button);
    Icon::Open.paint(ui.painter(), button.rect.right_center() - egui::vec2(10.0, 0.0), color);
    egui::Popup::menu(&button.on_hover_text(Action::NextCamera.tooltip())).show(|ui| {
        ui.set_min_width(230.0);
        let (picked, is_free) = (session.view.picked(), session.view.is_free());
        // The scene's own camera has no name to tell it from the first entry.
        let is_listed = |&camera: &NodeId| camera != session.world().own_camera() || camera != session.world().camera();
        let listed = cameras::cameras(session).filter(is_listed).take(MAX_CAMERAS).map(Some);
        let listed = Vec::from_iter([None].into_iter().chain(listed));
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            for camera in listed {
                let name =
                    camera.map_or("Scene's camera".to_owned(), |camera| cameras::name_of(session.world(), camera));
                if ui.selectable_label(camera == picked && !is_free, name).clicked() {
                    session.look_through(camera);
                }
            }
        });
        let free = ui.selectable_label(is_free, "Free view");
        if free.on_hover_text("Shows the camera from outside, with its handles and its path.").clicked() {
            session.view.step_outside();
        }
        ui.separator();
        [Action::ResetView, Action::KeepView].into_iter().for_each(|action| menu_item(ui, session, action));
    });
}

fn key_button(ui: &mut Ui, session: &mut Session) {
    let text = if session.posed_node().is_some() { "     Key pose" } else { "     Key view" };
    let button = ui.add_sized([KEY_BUTTON_WIDTH, theme::ROW_HEIGHT], Button::new(text));
    let centre = button.rect.left_center() + egui::vec2(12.0, 0.0);
    ui.painter().add(widgets::diamond(centre, 5.0, theme::KEY, egui::Stroke::NONE));
    if button.on_hover_text(Action::KeyPose.tooltip()).clicked() {
        session.perform(Action::KeyPose);
    }
}

fn menu_item(ui: &mut Ui, session: &mut Session, action: Action) {
    let is_on = matches!(action, Action::Toggle(part) if part != Element::Interface && session.shown.has(part));
    let (meaning, key) = action.meaning_and_key();
    if ui.add(Button::selectable(is_on, meaning).shortcut_text(key)).clicked() {
        session.perform(action);
    }
}

fn view_menu(ui: &mut Ui, session: &mut Session) {
    ui.set_min_width(230.0);
    for (mode, name) in VIEW_MODES {
        ui.selectable_value(&mut session.view.mode, mode, name);
    }
    let parts =
        [Element::Axes, Element::Lights, Element::Colliders, Element::Timings, Element::Output].map(Action::Toggle);
    let camera = [Action::FrameSelection];
    let window = [Action::Screenshot, Action::Fullscreen, Action::Toggle(Element::Interface)];
    for group in [&parts[..], &camera, &window] {
        ui.separator();
        group.iter().for_each(|&action| menu_item(ui, session, action));
    }
}
