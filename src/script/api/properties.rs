//! The properties that nodes and groups share.

use std::rc::Rc;

use glam::{DAffine3, DVec3};

use super::fields::{FieldSite, Fields};
use super::handles::{living, node_of, searching};
use super::nodes::{Nodes, expect_rows};
use super::transform::{self, in_range};
use super::{GroupHandle, Read, Receiver, json, method_of_both, text};
use crate::diagnostic::Diagnostic;
use crate::format::Color;
use crate::plan::euler_degrees;
use crate::script::budget::{self, Pace};
use crate::script::eval::Machine;
use crate::script::failure::{Failure, Outcome, fail_with};
use crate::script::library::{self, Column, Element, Operand};
use crate::script::registry::{Effect, Registry};
use crate::script::session;
use crate::script::value::{Array, Map, Tag, Text, Value};
use crate::world::{NodeId, Part, Transform, World};

type Get = fn(&Nodes) -> Outcome<Value>;
type Set = fn(&Nodes, Value) -> Outcome<()>;

#[derive(Clone, Copy)]
enum Access {
    ReadOnly(Get),
    Writable(Get, Set),
    Transform(Transform),
    /// A part of the node, or one field of it.
    Part(Part, &'static [&'static str]),
}

/// A name, its types for a node and for a group, a description, and how to reach it.
type Property = (&'static str, [&'static str; 2], &'static str, Access);

pub const VECTOR: [&str; 2] = ["vec3", "Vectors"];
const NUMBER: [&str; 2] = ["number", "Numbers"];
const STRING: [&str; 2] = ["string", "array"];

#[rustfmt::skip]
const PROPERTIES: &[Property] = &[
    ("position", VECTOR, "Where it is in its parent.", Access::Transform(Transform::Position)),
    ("rotation", VECTOR, "Degrees about X, Y and Z. It turns about Z first, then X, then Y.", Access::Transform(Transform::Rotation)),
    ("scale", VECTOR, "Its size, children included. One number sets all three axes.", Access::Transform(Transform::Scale)),
    ("visible", ["bool", "Booleans"], "`false` hides it and everything below it.", Access::Writable(visible, set_visible)),
    ("opacity", NUMBER, "How much of it and everything below it is seen. A number is held between 0 and 1.", Access::Writable(opacity, set_opacity)),
    ("section", ["Section"; 2], "Its `section`, or `()`.", Access::Part(Part::Section, &[])),
    ("color", ["color", "Colors"], "The colour that it shows, be it a shape, a line, a text or a model. It takes a CSS string too, and `()` undoes it.", Access::Writable(color, set_color)),
    ("light", ["Light"; 2], "Its `light`, or `()`.", Access::Part(Part::Light, &[])),
    ("material", ["Material"; 2], "Its material. Writing a field gives it one of its own; it also takes a name.", Access::Part(Part::Material, &[])),
    ("shape", ["Shape"; 2], "Its `shape`, or `()`.", Access::Part(Part::Shape, &[])),
    ("morph", ["Morph"; 2], "Its `morph`, or `()`.", Access::Part(Part::Morph, &[])),
    ("camera", ["Lens"; 2], "Its `camera`, or `()`.", Access::Part(Part::Lens, &[])),
    ("mirror", ["bool", "Fields"], "Whether its flat shape reflects the scene.", Access::Part(Part::Mirror, &[])),
    ("combine", ["value", "Fields"], "`\"Subtract\"`, `\"Intersect\"`, `\"Union\"`, or `()` to be drawn as it is.", Access::Part(Part::Combine, &[])),
    ("body", ["Body"; 2], "Its `body`, or `()`.", Access::Part(Part::Body, &[])),
    ("joint", ["Joint"; 2], "Its `joint`, or `()`. Setting it to `()` breaks it.", Access::Part(Part::Joint, &[])),
    ("trail", ["Trail"; 2], "Its `trail`, or `()`.", Access::Part(Part::Trail, &[])),
    ("animation", ["Animation"; 2], "How its model's clips play, or `()`.", Access::Part(Part::Animation, &[])),
    ("variant", STRING, "Which of its model's sets of materials it shows. `\"\"` is the model's own.", Access::Part(Part::Variant, &[])),
    ("model_points", ["ModelPoints"; 2], "The size of its model's points, or `()`.", Access::Part(Part::ModelPoints, &[])),
    ("text", STRING, "What its `Text`, `Label` or `Caption` says.", Access::Part(Part::Shape, &["text"])),
    ("fov", NUMBER, "A camera's vertical field of view, in degrees.", Access::Part(Part::Lens, &["fov"])),
    ("world_position", VECTOR, "Where it is in the world, after this tick's writes so far.", Access::ReadOnly(|nodes| nodes.vectors(World::world_position))),
    ("world_rotation", VECTOR, "Its turn in the world, in degrees.", Access::ReadOnly(|nodes| of_matrix(nodes, world_rotation))),
    ("world_scale", VECTOR, "How much it and the nodes above it stretch each of its axes.", Access::ReadOnly(|nodes| of_matrix(nodes, world_scale))),
    ("forward", VECTOR, "The world direction of its -Z, along which cameras and lights look.", Access::ReadOnly(|nodes| of_matrix(nodes, |matrix| -matrix.z_axis.normalize_or(DVec3::Z)))),
    ("right", VECTOR, "The world direction of its X.", Access::ReadOnly(|nodes| of_matrix(nodes, |matrix| matrix.x_axis.normalize_or(DVec3::X)))),
    ("up", VECTOR, "The world direction of its Y.", Access::ReadOnly(|nodes| of_matrix(nodes, |matrix| matrix.y_axis.normalize_or(DVec3::Y)))),
    ("bounds", ["map", "array"], "The world box around what it and its descendants show: `min`, `max`, `center` and `size`.", Access::ReadOnly(|nodes| nodes.each([], |node, []| bounds(node)))),
    ("index", ["int", "Integers"], "The copy number of the nearest repeated node at or above it, or 0.", Access::ReadOnly(|nodes| of_copies(nodes, |(index, _)| index.into(), 0_i64))),
    ("copies", ["int", "Integers"], "How many copies the nearest repeated node at or above it has, or 1.", Access::ReadOnly(|nodes| of_copies(nodes, |(_, count)| count.into(), 1_i64))),
    ("fraction", NUMBER, "`index` over `copies`, as a float.", Access::ReadOnly(|nodes| of_copies(nodes, fraction, 0.0))),
    ("in_overlay", ["bool", "Booleans"], "Whether it is in the scene's `overlay`.", Access::ReadOnly(|nodes| nodes.values(World::in_overlay))),
    ("name", STRING, "Its name without a copy number, or `\"\"`.", Access::ReadOnly(|nodes| each(nodes, |world, node| world.label(node).name.unwrap_or_default().into()))),
    ("path", STRING, "The names from the root down to it, as in `farm/mill[3]/head`.", Access::ReadOnly(|nodes| each(nodes, |world, node| world.path(node).into()))),
    ("parent", ["Node", "Group"], "The node above it, or `()`.", Access::ReadOnly(|nodes| each(nodes, |world, node| Value::from(world.parent(node))))),
    ("children", ["Group"; 2], "The nodes directly below it.", Access::ReadOnly(children)),
    ("args", ["map", "array"], "The `args` of the prefab that it is a copy of, defaults included. A tuple is an array.", Access::ReadOnly(|nodes| each(nodes, args))),
    ("clips", ["array"; 2], "The names of its model's clips.", Access::ReadOnly(|nodes| each(nodes, clips))),
];

pub fn register(api: &mut Registry) {
    for &(name, [one, many], description, access) in PROPERTIES {
        for (receiver, kind, description) in [(Receiver::NODE, one, description), (Receiver::GROUP, many, "")] {
            let read: Read = Rc::new(move |nodes| access.read(&Nodes::read(nodes)?));
            if let Access::ReadOnly(_) = access {
                receiver.read_only(api, name, kind, description, read);
            } else {
                receiver.getter(api, name, kind, description, read);
                receiver.setter(api, name, "", Rc::new(move |nodes, value| access.write(&Nodes::read(nodes)?, value)));
            }
        }
    }
    let exists = Rc::new(|node: &Value| Ok(node_of(node).is_ok().into()));
    Receiver::NODE.read_only(api, "exists", "bool", "`false` once it has been removed.", exists);
    let description = "The copy number of the node of that name at or above it.";
    method_of_both(api, "index_in(name: ancestor_name)", ["int", "Integers"], description, |nodes, [name]| {
        index_in(nodes, &text(name, "a name")?)
    });
    let of_own_node = |machine: &Machine, arguments: &mut [Value]| {
        index_in(&Nodes::One(living(machine.own_node("index_in")?)?), &text(arguments[0].take(), "a name")?)
    };
    let description = "In a script that a node names, `node.index_in(name)`.";
    api.native(&[Tag::Text.into()], "index_in(name: string) -> int", description, Effect::None, Rc::new(of_own_node));
    transform::register_axes(api);
}

impl Access {
    fn read(self, nodes: &Nodes) -> Outcome<Value> {
        match self {
            Self::ReadOnly(get) | Self::Writable(get, _) => get(nodes),
            Self::Transform(transform) => Ok(transform::read(nodes, transform)),
            Self::Part(part, path) => Fields::of_nodes(nodes, part, path).read(),
        }
    }

    fn write(self, nodes: &Nodes, value: Value) -> Outcome<()> {
        match self {
            Self::ReadOnly(_) => Ok(()),
            Self::Writable(_, set) => set(nodes, value),
            Self::Transform(transform) => transform::write(nodes, transform, value),
            Self::Part(part, path) => Fields::of_nodes(nodes, part, path).write(&value),
        }
    }
}

/// Sets a property by its name. `other_names` are what else the caller would have accepted.
pub fn set(node: NodeId, name: &str, value: Value, other_names: &[&str]) -> Outcome<()> {
    let writable = || PROPERTIES.iter().filter(|(.., access)| !matches!(access, Access::ReadOnly(_)));
    let Some((.., access)) = writable().find(|(known, ..)| *known == name) else {
        let names = other_names.iter().copied().chain(writable().map(|(name, ..)| *name));
        return Err(Box::<Failure>::from(
            Diagnostic::error(format!("a node has no `{name}` to set")).suggest(name, names),
        ));
    };
    access.write(&Nodes::One(node), value)
}

pub fn field_site(names: &[&str]) -> FieldSite {
    let part = PROPERTIES.iter().find_map(|&(known, .., access)| match access {
        Access::Part(part, path) if known == names[0] => Some((part, path)),
        _ => None,
    });
    FieldSite::new(names, part)
}

/// Whether row `i` of this property of a group is the same property of its node `i`.
pub fn has_rows(name: &str) -> bool {
    let is_by_row = |access: &Access| name != "children" && !matches!(access, Access::Part(..));
    PROPERTIES.iter().any(|(known, .., access)| *known == name && is_by_row(access))
}

pub fn fraction((index, count): (u32, u32)) -> f64 {
    f64::from(index) / f64::from(count.max(1))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PROPERTIES.iter().map(|(name, ..)| *name)
}

fn each(nodes: &Nodes, query: fn(&World, NodeId) -> Value) -> Outcome<Value> {
    nodes.each([], |node, []| {
        let value = session::read(|world| query(world, node));
        budget::charge(20 + 8 * value.get::<Text>().map_or(0, |text| text.len())).map(|()| value)
    })
}

fn visible(nodes: &Nodes) -> Outcome<Value> {
    nodes.values(World::is_visible)
}

fn set_visible(nodes: &Nodes, value: Value) -> Outcome<()> {
    match nodes.clone() {
        Nodes::One(node) => {
            let visible = library::boolean(&value)?;
            session::write(|world| world.set_visible(node, visible));
        }
        Nodes::Many(group) if group.is_empty() => {}
        Nodes::Many(group) => {
            let values = Operand::read(value)?.bools()?;
            expect_rows(values.rows(), group.len())?;
            budget::charge_rows(group.len(), Pace::Plain)?;
            let column = values.into_column(group.len())?;
            session::write(|world| world.set_all_visible(&group, column.values()));
        }
    }
    Ok(())
}

fn opacity(nodes: &Nodes) -> Outcome<Value> {
    nodes.values(|world, node| world.content(node).opacity())
}

/// Clamps the number, since a formula for a fade usually runs past both ends.
fn set_opacity(nodes: &Nodes, value: Value) -> Outcome<()> {
    let write = |node, [value]: [Value; 1]| {
        let opacity = library::number(&value)?.clamp(0.0, 1.0);
        Fields::of_nodes(&Nodes::One(node), Part::Opacity, &[]).write(&opacity.into())
    };
    let value = if value.is(Tag::Array) { Operand::read(value)?.into_value()? } else { value };
    nodes.for_each([value], write).map(drop)
}

fn color(nodes: &Nodes) -> Outcome<Value> {
    nodes.values(World::color)
}

fn set_color(nodes: &Nodes, value: Value) -> Outcome<()> {
    match nodes.clone() {
        Nodes::One(node) => {
            let color = (!value.is_unit()).then(|| library::color(&value).and_then(showable)).transpose()?;
            session::write(|world| world.set_color(node, color));
        }
        Nodes::Many(group) if group.is_empty() => {}
        Nodes::Many(group) => {
            budget::charge_rows(group.len(), Pace::Slow)?;
            let colors = if value.is_unit() {
                vec![None; group.len()]
            } else {
                let colors = Operand::read(value)?.colors()?;
                expect_rows(colors.rows(), group.len())?;
                let column = colors.into_column(group.len())?;
                column.values().iter().map(|&color| showable(color).map(Some)).collect::<Outcome<_>>()?
            };
            session::write(|world| world.set_all_colors(&group, &colors));
        }
    }
    Ok(())
}

/// Clamps a colour and refuses NaN, since sums and products of colours can leave the range from 0 to 1.
#[inline]
pub fn showable(color: Color) -> Outcome<Color> {
    if color.0.iter().any(|channel| channel.is_nan()) {
        in_range(f64::NAN, "`color`")?;
    }
    Ok(Color(color.0.map(|channel| channel.clamp(0.0, 1.0))))
}

fn of_matrix(nodes: &Nodes, part: fn(DAffine3) -> DVec3) -> Outcome<Value> {
    nodes.vectors(|world, node| part(world.world_matrix(node)))
}

fn world_rotation(matrix: DAffine3) -> DVec3 {
    let (_, rotation, _) = matrix.to_scale_rotation_translation();
    if rotation.is_finite() { euler_degrees(rotation.normalize()) } else { DVec3::ZERO }
}

fn world_scale(matrix: DAffine3) -> DVec3 {
    DVec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length())
}

/// A node that shows nothing has a box of no size at its own place.
fn bounds(node: NodeId) -> Outcome<Value> {
    budget::charge(200)?;
    let (center, half) = searching(|world| {
        let bounds = world.bounds(Some(node));
        let (center, half) = (bounds.center(), bounds.measured.half_size().as_dvec3());
        if center.is_finite() && half.is_finite() { (center, half) } else { (world.world_position(node), DVec3::ZERO) }
    })?;
    let entries = [("min", center - half), ("max", center + half), ("center", center), ("size", 2.0 * half)];
    Ok(Map::from_iter(entries.map(|(name, vector)| (name, Value::from(vector)))).into())
}

fn of_copies<T: Element + Into<Value>>(nodes: &Nodes, part: impl Fn((u32, u32)) -> T, unrepeated: T) -> Outcome<Value>
where
    Column<T>: Into<Value>,
{
    let Nodes::Many(group) = nodes else {
        return nodes.values(|world, node| world.copy_number(node, None).map_or(unrepeated, &part));
    };
    budget::charge_rows(group.len(), Pace::Vectorised)?;
    let numbers = session::read(|world| world.copy_numbers(group));
    Ok(Column::collect(numbers.iter().map(|&number| part(number))).into())
}

fn index_in(nodes: &Nodes, name: &str) -> Outcome<Value> {
    let outside =
        |world: &World| nodes.ids().iter().copied().find(|&node| world.copy_number(node, Some(name)).is_none());
    if let Some(node) = session::read(outside) {
        let path = session::read(|world| world.path(node));
        return Err(fail_with(
            format!("`{path}` is not inside a node named `{name}`"),
            "use one of the names in its path",
        ));
    }
    nodes.values(|world, node| world.copy_number(node, Some(name)).map_or(0, |(index, _)| i64::from(index)))
}

fn children(nodes: &Nodes) -> Outcome<Value> {
    if let Nodes::One(node) = *nodes {
        return super::handles::children(Some(node));
    }
    let children: Vec<_> =
        session::read(|world| nodes.ids().iter().flat_map(|&node| world.children(Some(node))).collect());
    budget::charge(nodes.ids().len() + children.len()).map(|()| GroupHandle::wrap(children))
}

fn clips(world: &World, node: NodeId) -> Value {
    let names = world.content(node).model.iter().flat_map(|model| crate::animation::clip_names(model));
    names.map(Value::from).collect::<Array>().into()
}

fn args(world: &World, node: NodeId) -> Value {
    let Some(args) = &world.blueprint(node).args else { return Map::default().into() };
    budget::record(args.text_len());
    json::from_table(args.data())
}
