//! The menu that adds a node, and the one on a node's row in the tree.

use egui::{Button, ScrollArea, Ui};

use crate::format::schema::Variant;
use crate::window::changes::nodes::NewNode;
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::world::NodeId;

pub fn add(ui: &mut Ui, session: &mut Session) {
    let described = |(kind, variant): (NewNode, &'static Variant)| (kind, variant.name.clone(), variant.doc.as_str());
    let prefabs = session.world().catalog().prefab_names();
    let submenus = [
        ("Shape", Vec::from_iter(NewNode::shapes().map(described))),
        ("Overlay", NewNode::in_overlay().map(described).collect()),
        ("Light", NewNode::lights().map(described).collect()),
        ("Prefab", prefabs.map(|name| (NewNode::Prefab(name.to_owned()), name.to_owned(), "")).collect()),
    ];
    let mut entry = |ui: &mut Ui, kind: &NewNode, name: &str, doc: &str| {
        let button = ui.button(name);
        if (if doc.is_empty() { button } else { button.on_hover_text(doc) }).clicked() {
            session.add_node(kind);
        }
    };
    for (title, entries) in submenus.iter().filter(|(_, entries)| !entries.is_empty()) {
        ui.menu_button(*title, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let height = ui.ctx().content_rect().height() - 40.0;
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                entries.iter().for_each(|(kind, name, doc)| entry(ui, kind, name, doc));
            });
        });
    }
    entry(ui, &NewNode::Camera, "Camera", "A camera that has the present view.");
    entry(ui, &NewNode::Group, "Group", "An empty node to drag others into.");
}

pub fn of_node(ui: &mut Ui, session: &mut Session, node: NodeId) {
    let copies = session.world().blueprint(node).copies();
    let is_picked = |ui: &mut Ui, verb: &str, action: Action| {
        let button = match copies {
            ..2 => Button::new(verb).shortcut_text(action.meaning_and_key().1),
            _ => Button::new(format!("{verb} all {copies} copies")),
        };
        ui.add(button).clicked()
    };
    if is_picked(ui, "Rename", Action::Rename) {
        session.perform(Action::Rename);
    }
    if is_picked(ui, "Duplicate", Action::Duplicate) {
        session.duplicate_node(node, true);
    }
    if is_picked(ui, "Delete", Action::Delete) {
        session.delete_node(node, true);
    }
}
