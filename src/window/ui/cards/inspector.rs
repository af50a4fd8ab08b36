//! The selected node's fields, or the scene's own, as its files have them.

use egui::{Align, Checkbox, Label, Layout, RichText, Ui};
use glam::DVec3;
use serde_json::json;

use crate::format::schema::{self, Record};
use crate::format::{Material, Origin};
use crate::source::file_name;
use crate::window::changes::keyed::{KeyState, Keyed};
use crate::window::changes::locks;
use crate::window::changes::place;
use crate::window::changes::written::{self, Written};
use crate::window::input::keys::Action;
use crate::window::session::Session;
use crate::window::ui::form::Form;
use crate::window::ui::theme;
use crate::window::ui::widgets::{self, Range, section};
use crate::world::{Field, NodeId, Part, Target, Transform, World};

const DEGREES_PER_POINT: f64 = 0.5;
const UNLOCK_DOC: &str = "Unlocks the file's numbers. They show only if the script builds on them.";

fn node_record() -> &'static Record {
    schema::record("Node").expect("the format has nodes")
}

fn doc_of(field: &str) -> &'static str {
    node_record().field(field).map_or("", |field| &field.doc)
}

pub fn scene(ui: &mut Ui, session: &mut Session) {
    let keyed = session.keyed(None);
    let (snapshot, editing) = (session.playback.snapshot(), &mut session.editing);
    let settings = snapshot.world.property(Target::Settings, &[]).unwrap_or_default();
    let driven = locks::scripted_paths(snapshot, Target::Settings);
    let mut form =
        Form::new(editing, Some(Origin::root(&snapshot.scene.file.source)), driven).with_keys(Some(&keyed), &[]);
    form.fields(ui, schema::record("Scene").expect("the format has scenes"), &settings);
    let edits = form.key_edits;
    session.change_keys(edits);
}

/// The camera that is looked through.
pub fn camera(ui: &mut Ui, session: &mut Session) {
    let (world, node) = (&session.world().clone(), session.camera());
    if node != world.own_camera() && ui.link(world.path(node)).on_hover_text("Select it").clicked() {
        session.select(Some(node));
    }
    let mut inspector = Inspector::new(session, node, None);
    ui.push_id(world.key(node), |ui| {
        inspector.look_through_button(ui);
        inspector.transforms(ui, world, &[Transform::Position, Transform::Rotation]);
        let lens = world.property(Target::Node(node, Part::Lens), &[]).unwrap_or_default();
        inspector.fields(ui, world, Part::Lens, &lens);
    });
}

pub fn node(ui: &mut Ui, session: &mut Session, node: NodeId) {
    let origin = place::of_node(session.world(), node);
    if !session.playback.snapshot().scene.params.is_empty() {
        ui.separator();
    }
    heading(ui, session, node, origin.as_ref());
    let sharing = origin.as_ref().and_then(|origin| place::sharing(session.world(), node, origin));
    match &origin {
        Some(_) => sharing.iter().for_each(|sharing| widgets::remark(ui, sharing)),
        None => widgets::remark(ui, "A script made this node, so no file holds it."),
    }
    let mut inspector = Inspector::new(session, node, sharing);
    inspector.section(ui, "Place", true, Inspector::place);
    for part in Part::ALL {
        match part {
            Part::Variant => inspector.variant(ui),
            // It is among the rows of the node's place.
            Part::Opacity => {}
            _ => inspector.part(ui, part),
        }
    }
    inspector.repeat(ui);
}

fn heading(ui: &mut Ui, session: &mut Session, node: NodeId, origin: Option<&Origin>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(origin) = origin {
                let name: String = file_name(&origin.source.path).chars().take(20).collect();
                if ui.link(RichText::new(name).small()).on_hover_text(Action::OpenSource.tooltip()).clicked() {
                    session.open_origin(origin);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let name = RichText::new(session.world().label(node).to_string()).heading().color(egui::Color32::WHITE);
                ui.add(Label::new(name).truncate());
            });
        });
    });
    if session.world().parent(node).is_some() {
        ui.add(Label::new(RichText::new(session.world().path(node)).small().weak()).truncate());
    }
}

struct Inspector<'a> {
    session: &'a mut Session,
    node: NodeId,
    driven: Vec<Field>,
    keyed: Keyed,
    /// Whether a file can hold keys for it.
    is_keyable: bool,
    /// The heading's warning about which other nodes a change affects.
    sharing: Option<String>,
}

impl<'a> Inspector<'a> {
    fn new(session: &'a mut Session, node: NodeId, sharing: Option<String>) -> Self {
        let (driven, keyed) = (locks::scripted_fields(session.playback.snapshot(), node), session.keyed(Some(node)));
        let is_keyable = place::of_field(session.world(), node, "position").is_some();
        Self { session, node, driven, keyed, is_keyable, sharing }
    }

    /// Each node has controls of its own, so that a drag or half-typed text never passes to the next one selected.
    fn section(&mut self, ui: &mut Ui, title: &str, starts_open: bool, content: impl FnOnce(&mut Self, &mut Ui)) {
        let key = self.session.world().key(self.node);
        section(ui, title, starts_open, |ui| drop(ui.push_id(key, |ui| content(self, ui))));
    }

    /// Warns if a change at `origin` affects other nodes than the heading says.
    fn remark_on(&self, ui: &mut Ui, origin: Option<&Origin>) {
        let sharing = origin.and_then(|origin| place::sharing(self.session.world(), self.node, origin));
        sharing.filter(|own| Some(own) != self.sharing.as_ref()).into_iter().for_each(|own| widgets::remark(ui, own));
    }

    fn place(&mut self, ui: &mut Ui) {
        let (world, node) = (&self.session.world().clone(), self.node);
        let blueprint = world.blueprint(node);
        let fields = ["position", "rotation", "look_at", "scale", "visible"];
        let origins = fields.map(|field| self.keyed.origin(&[field]).cloned().or_else(|| blueprint.origin_of(field)));
        self.remark_on(ui, origins.iter().flatten().find(|origin| origin.entry_in("prefabs").is_some()));
        self.transforms(ui, world, &Transform::ALL);
        self.visible(ui, world);
        self.fields(ui, world, Part::Opacity, &json!(world.content(node).opacity()));
        if locks::has_effect(world, node, Transform::Position) {
            in_the_world(ui, world, node);
        }
    }

    fn transforms(&mut self, ui: &mut Ui, world: &World, transforms: &[Transform]) {
        let (node, mut has_locked_number) = (self.node, false);
        for &transform in transforms.iter().filter(|&&transform| locks::has_effect(world, node, transform)) {
            let running = locks::running_numbers(self.session.playback.snapshot(), node, transform);
            let is_running = running.iter().any(Option::is_some);
            let is_locked = is_running && !self.session.is_unlocked(node);
            let is_set_by_clip = place::is_set_by_clip(world, node, transform);
            has_locked_number |= is_locked && !is_set_by_clip;
            ui.push_id(transform, |ui| {
                let aims = transform == Transform::Rotation && written::aims(world, node, &self.keyed);
                if aims {
                    let written = Written::look_at(world, node, &self.keyed);
                    let target = world.look_at_target(node).unwrap_or_default();
                    ui.push_id("aim", |ui| self.triple(ui, "look_at", target, written, [is_locked; 3]));
                }
                if !aims || self.keyed.touches(&["rotation"]) {
                    let written = Written::find(world, node, &self.keyed, transform);
                    let locked = written.as_ref().map(|written| self.session.locked_numbers(node, transform, written));
                    let in_file = place::vector_of(&world.blueprint(node).pose, transform);
                    self.triple(ui, place::field_name(transform), in_file, written, locked.unwrap_or_default());
                }
                if is_running {
                    let is_falling = locks::is_left_to_physics(self.session.playback.snapshot(), node);
                    running_row(ui, running, mover(is_set_by_clip, is_falling && transform != Transform::Scale, aims));
                }
            });
        }
        if has_locked_number && self.is_keyable {
            let link = ui.link(RichText::new("Change the starting values").small());
            self.session.selection.is_unlocked |= link.on_hover_text(UNLOCK_DOC).clicked();
        }
    }

    /// A row of three numbers, which only shows `unwritten` if no file holds them.
    fn triple(&mut self, ui: &mut Ui, name: &str, unwritten: DVec3, written: Option<Written>, locked: [bool; 3]) {
        let mut value = written.as_ref().map_or(unwritten, |written| written.value);
        let range = Range { speed: (name == "rotation").then_some(DEGREES_PER_POINT), ..Range::default() };
        let arguments = written.as_ref().map(|written| written.arguments(&self.session.editing)).unwrap_or_default();
        let argument = arguments.iter().flatten().next();
        let doc =
            argument.map_or_else(|| doc_of(name).to_owned(), |argument| widgets::argument_doc(argument, doc_of(name)));
        let state = Some(self.keyed.state(&[name])).filter(|state| *state != KeyState::Unkeyed || locked != [true; 3]);
        let is_locked = |axis: usize| locked[axis] || arguments[axis].is_some() || written.is_none();
        let control = |ui: &mut Ui| widgets::numbers(ui, &value.to_array(), range, is_locked);
        let (changed, is_toggled) = widgets::keyable_row(ui, name, &doc, state.filter(|_| written.is_some()), control);
        if is_toggled {
            self.session.change_keys(self.keyed.toggle(&[name], &json!(value.to_array())));
        }
        if let Some(((axis, number), mut written)) = changed.zip(written) {
            value[axis] = number;
            self.session.pose(self.node, &mut written, value);
        }
    }

    fn visible(&mut self, ui: &mut Ui, world: &World) {
        let (is_driven, was_visible) = (self.driven.contains(&Field::Visible), world.is_visible(self.node));
        let name = RichText::new("visible").color(if is_driven { theme::DRIVEN } else { theme::TEXT });
        let (path, origin) = (["visible"], place::of_field(world, self.node, "visible"));
        let origin =
            origin.filter(|origin| self.keyed.holds(&path) || self.session.editing.argument_at(origin).is_none());
        let state = (self.is_keyable && !is_driven).then(|| self.keyed.state(&path));
        let (is_changed, is_toggled) = widgets::keyable_row(ui, name, doc_of("visible"), state, |ui| {
            ui.add_enabled(origin.is_some() && !is_driven, Checkbox::without_text(&mut { was_visible })).changed()
        });
        if is_toggled {
            self.session.change_keys(self.keyed.toggle(&path, &json!(was_visible)));
        }
        if let Some(origin) = origin.filter(|_| is_changed) {
            let (edits, is_left) = self.keyed.change(&path, &json!(was_visible), &json!(!was_visible));
            self.session.change_keys(edits);
            if is_left {
                self.session.editing.set(&origin, &json!(!was_visible));
            }
        }
    }

    fn repeat(&mut self, ui: &mut Ui) {
        let Some(repeat) = self.session.world().blueprint(self.node).repeat.clone() else { return };
        let Some(field) = node_record().field("repeat") else { return };
        self.section(ui, "Repeat", false, |this, ui| {
            let origin = place::of_field(this.session.world(), this.node, "repeat");
            Form::new(&mut this.session.editing, origin, Vec::new()).whole(ui, field, &json!(repeat));
        });
    }

    fn part(&mut self, ui: &mut Ui, part: Part) {
        let (world, node) = (&self.session.world().clone(), self.node);
        let content = world.content(node);
        let is_there = match part {
            Part::Material => content.drawing.is_some() || content.paint.is_some(),
            Part::ModelPoints => content.model.as_ref().is_some_and(|model| model.has_points()),
            Part::Mirror => {
                content.mirror.is_some()
                    || content
                        .drawing
                        .iter()
                        .any(|it| it.is_solid() && it.geometry().bounds.half_size().min_element() == 0.0)
            }
            _ => true,
        };
        let mut value = world.property(Target::Node(node, part), &[]).unwrap_or_default();
        if !is_there || value.is_null() {
            return;
        }
        // A track of the node's `color` changes what is drawn, and not the material itself.
        let color = value.as_object_mut().and_then(|tagged| tagged.values_mut().next()?.get_mut("color"));
        if let Some(color) = color.filter(|_| self.keyed.touches(&[part.name(), "color"]) && self.is_recolored(world)) {
            *color = json!(world.color(node));
        }
        self.section(ui, part.name(), true, |this, ui| {
            if part == Part::Lens {
                this.look_through_button(ui);
            }
            this.fields(ui, world, part, &value);
        });
    }

    fn is_recolored(&self, world: &World) -> bool {
        world.color(self.node) != world.material(self.node).color()
    }

    fn look_through_button(&mut self, ui: &mut Ui) {
        if self.session.is_looked_through(self.node) {
            if ui.button("See it from outside").on_hover_text("Shows it with its handles and its path.").clicked() {
                self.session.view.step_outside();
            }
        } else if ui.button("Look through it").on_hover_text(Action::NextCamera.tooltip()).clicked() {
            self.session.look_through(Some(self.node).filter(|&node| node != self.session.world().camera()));
        }
    }

    fn fields(&mut self, ui: &mut Ui, world: &World, part: Part, value: &serde_json::Value) {
        let (node, Some(field)) = (self.node, node_record().field(part.name())) else { return };
        let driven = locks::scripted_paths(self.session.playback.snapshot(), Target::Node(node, part));
        let is_written = world.blueprint(node).origin_of(part.name()).is_some() || node == world.own_camera();
        let origin = place::of_field(world, node, part.name());
        // What a model brings with it is written in no scene file.
        let origin = if part == Part::Material {
            let is_free = |origin: &Origin| self.session.editing.argument_at(origin).is_none();
            let name_origin = origin.clone().filter(|origin| is_free(origin) && !driven.iter().any(Vec::is_empty));
            self.material_name(ui, world, name_origin.as_ref());
            world.material_origin(node).or(origin.filter(|_| **world.material(node) == Material::default()))
        } else {
            origin.filter(|_| {
                is_written || matches!(part, Part::Animation | Part::ModelPoints | Part::Mirror | Part::Opacity)
            })
        };
        self.remark_on(ui, origin.as_ref());
        let (keyed, root) = (self.is_keyable.then_some(&self.keyed), [part.name()]);
        let mut form = Form::new(&mut self.session.editing, origin, driven).with_keys(keyed, &root);
        form.whole(ui, field, value);
        let edits = form.key_edits;
        self.session.change_keys(edits);
    }

    fn variant(&mut self, ui: &mut Ui) {
        let (world, node) = (&self.session.world().clone(), self.node);
        let content = world.content(node);
        let Some(names) = content.model.as_ref().map(|model| &model.rig.variants).filter(|all| !all.is_empty()) else {
            return;
        };
        let is_free =
            locks::scripted_paths(self.session.playback.snapshot(), Target::Node(node, Part::Variant)).is_empty();
        let origin = place::of_field(world, node, "variant").filter(|_| is_free);
        let chosen = content.variant.as_deref().map_or("its own", String::as_str);
        let choices = std::iter::once("its own").chain(names.iter().map(String::as_str));
        let menu = |ui: &mut Ui| ui.add_enabled_ui(origin.is_some(), |ui| widgets::menu(ui, chosen, choices)).inner;
        let picked = ui.push_id("variant", |ui| widgets::row(ui, "variant", doc_of("variant"), menu)).inner;
        if let Some((index, origin)) = picked.zip(origin.as_ref()) {
            self.session.editing.set(origin, &json!(index.checked_sub(1).map(|index| &names[index])));
        }
    }

    fn material_name(&mut self, ui: &mut Ui, world: &World, origin: Option<&Origin>) {
        let names: Vec<_> = world.catalog().material_names().collect();
        if names.is_empty() {
            return;
        }
        let chosen = world.material_name(self.node).unwrap_or("none");
        let menu = |ui: &mut Ui| {
            ui.add_enabled_ui(origin.is_some(), |ui| widgets::menu(ui, chosen, names.iter().copied())).inner
        };
        let picked = ui.push_id("name", |ui| widgets::row(ui, "name", doc_of("material"), menu)).inner;
        if let Some((index, origin)) = picked.zip(origin) {
            self.session.editing.set(origin, &json!(names[index]));
        }
    }
}

/// The name and the meaning of a row of running numbers.
fn mover(is_set_by_clip: bool, is_set_by_physics: bool, is_under_look_at: bool) -> (&'static str, &'static str) {
    match is_set_by_clip {
        true => ("    by clip", "What the model's clip sets, in place of the file's value."),
        false if is_set_by_physics => ("    by physics", "Where physics has taken it from the file's value."),
        false if is_under_look_at => ("    turn by script", "The rotation that scripts have given it."),
        false => ("    by script", "What scripts have made of the file's value."),
    }
}

/// The numbers that scripts, physics or a clip have set, under the file's.
fn running_row(ui: &mut Ui, running: [Option<f64>; 3], (name, doc): (&str, &str)) {
    let name = RichText::new(name).color(theme::DRIVEN);
    widgets::row(ui, name, doc, |ui| widgets::readings(ui, running.into_iter(), theme::DRIVEN));
}

/// Shows the world transform, for a node whose parents make it differ from the node's own.
fn in_the_world(ui: &mut Ui, world: &World, node: NodeId) {
    let matrix = world.world_matrix(node);
    let mut rows = vec![("world position", matrix.translation)];
    if world.world_from_parent(node).matrix3 != glam::DMat3::IDENTITY && matrix.matrix3.determinant() != 0.0 {
        let (scale, rotation, _) = matrix.to_scale_rotation_translation();
        rows.extend([("world rotation", crate::plan::euler_degrees(rotation)), ("world scale", scale)]);
    }
    for (name, value) in rows {
        widgets::row(ui, RichText::new(name).weak(), "With all its parents' transforms.", |ui| {
            widgets::readings(ui, value.to_array().map(Some).into_iter(), theme::FAINT_TEXT);
        });
    }
}
