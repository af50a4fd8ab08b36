//! The keyboard and the mouse, as they were recorded for this tick.

use std::rc::Rc;

use glam::DVec3;

use super::handles::searching;
use super::scene::cast_ray;
use super::transform::point;
use super::{Receiver, text};
use crate::diagnostic::Diagnostic;
use crate::script::failure::Outcome;
use crate::script::registry::Registry;
use crate::script::value::Value;
use crate::script::{Input, Pointer, budget, session};
use crate::world::NodeId;

/// In the order of `Input::buttons`.
const BUTTONS: [&str; 3] = ["mouse_left", "mouse_middle", "mouse_right"];

#[rustfmt::skip]
const NAMED_KEYS: [&str; 30] = [
    "space", "left", "right", "up", "down", "enter", "shift", "control", "alt", "tab", "escape", "backspace", "delete",
    "insert", "home", "end", "pageup", "pagedown", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
];

/// The keys and buttons that are not named by their one character.
pub fn key_names() -> impl Iterator<Item = &'static str> {
    BUTTONS.into_iter().chain(NAMED_KEYS)
}

/// A key's name as `Input` has it. Capitals make no difference.
pub fn check_key(name: &str) -> Result<String, Diagnostic> {
    let name = if name == " " { "space".to_owned() } else { name.to_lowercase() };
    if name.chars().count() == 1 || key_names().any(|known| known == name) {
        return Ok(name);
    }
    Err(Diagnostic::error(format!("there is no key `{name}`")).suggest(&name, key_names()))
}

pub fn register(api: &mut Registry) {
    let input = Receiver::INPUT;
    let description = "Whether a key or button is down: `\"a\"`, `\"space\"`, `\"left\"`, `\"mouse_left\"`.";
    input.method(api, "key(name: key_name) -> bool", description, |_, [name]| Ok(before_and_now(name)?[1].into()));
    input.method(
        api,
        "pressed(name: key_name) -> bool",
        "Whether a key or button went down in this tick.",
        |_, [name]| Ok((before_and_now(name)? == [false, true]).into()),
    );
    input.method(
        api,
        "released(name: key_name) -> bool",
        "Whether a key or button came up in this tick.",
        |_, [name]| Ok((before_and_now(name)? == [true, false]).into()),
    );
    let description = "-1, 0 or 1, by which of two keys is down.";
    input.method(
        api,
        "axis(negative: key_name, positive: key_name) -> number",
        description,
        |_, [negative, positive]| {
            Ok((f64::from(before_and_now(positive)?[1]) - f64::from(before_and_now(negative)?[1])).into())
        },
    );
    register_pointer(api);
}

fn register_pointer(api: &mut Registry) {
    type Query = fn() -> Outcome<Value>;
    let properties: [(&str, &str, &str, Query); 7] = [
        (
            "pointer",
            "vec3",
            "The mouse's place, from (-1, -1) at the bottom left to (1, 1), or `()` outside the picture.",
            || Ok(vector(pointer().map(|pointer| pointer.position.as_dvec2().extend(0.0)))),
        ),
        ("movement", "vec3", "How much `pointer` has changed since the last tick.", || {
            let both = session::with(|session| session.exchange.previous_input.pointer).zip(pointer());
            Ok(vector(Some(
                both.map_or(DVec3::ZERO, |(before, now)| (now.position - before.position).as_dvec2().extend(0.0)),
            )))
        }),
        ("hovered", "Node", "The node under the pointer, or `()`.", || {
            Ok(Value::from(picked()?.map(|(node, _)| node)))
        }),
        ("clicked", "Node", "The `hovered` node, if the left button went down in this tick, or `()`.", || {
            let hit = if before_and_now(BUTTONS[0].into())? == [false, true] { picked()? } else { None };
            Ok(Value::from(hit.map(|(node, _)| node)))
        }),
        (
            "hit_point",
            "vec3",
            "The world point on the node under the pointer, or its position in the overlay, or `()`.",
            || Ok(vector(picked()?.map(|(_, point)| point))),
        ),
        ("ray_origin", "vec3", "Where the ray through the pointer starts, or `()`.", || {
            Ok(vector(ray().map(|(origin, _)| origin)))
        }),
        ("ray_direction", "vec3", "The direction of the ray through the pointer, or `()`.", || {
            Ok(vector(ray().map(|(_, direction)| direction)))
        }),
    ];
    for (name, kind, description, query) in properties {
        Receiver::INPUT.read_only(api, name, kind, description, Rc::new(move |_| query()));
    }
    let description = "Where the pointer's ray meets the plane through a point, or `()`.";
    Receiver::INPUT.method(api, "on_plane(point: vec3, normal: vec3) -> vec3", description, |_, [through, normal]| {
        let (through, normal) = (point(&through, "the point")?, point(&normal, "the normal")?);
        Ok(vector(ray().and_then(|(origin, direction)| {
            let distance = (through - origin).dot(normal) / direction.dot(normal);
            (distance.is_finite() && distance >= 0.0).then(|| origin + direction * distance)
        })))
    });
}

/// Whether a key was down in the last tick, and is in this one. Once asked about, it is no longer a window shortcut.
fn before_and_now(name: Value) -> Outcome<[bool; 2]> {
    let name = text(name, "a key's name")?;
    budget::charge(20 + name.len())?;
    let name = check_key(&name).inspect_err(|_| budget::record(2000 + 100 * name.len()))?;
    let button = BUTTONS.iter().position(|button| *button == name);
    let is_down = |input: &Input| button.map_or_else(|| input.keys.contains(&name), |button| input.buttons[button]);
    Ok(session::with(|session| {
        let exchange = &mut session.exchange;
        if !exchange.inputs_asked.contains(&name) {
            exchange.inputs_asked.insert(name.clone());
        }
        [&exchange.previous_input, &exchange.input].map(is_down)
    }))
}

fn pointer() -> Option<Pointer> {
    session::with(|session| session.exchange.input.pointer)
}

fn ray() -> Option<(DVec3, DVec3)> {
    pointer().and_then(|pointer| Some((pointer.ray_origin, pointer.ray_direction.as_dvec3().try_normalize()?)))
}

fn vector(vector: Option<DVec3>) -> Value {
    vector.map_or(Value::Unit, Value::from)
}

/// What is under the pointer. The ray is cast once a tick, so all scripts agree and many copies can ask cheaply.
fn picked() -> Outcome<Option<(NodeId, DVec3)>> {
    if let Some(known) = session::with(|session| session.picked) {
        return Ok(known);
    }
    let in_overlay = |pointer: Pointer| {
        let position = 0.5 + pointer.position * glam::vec2(0.5, -0.5);
        let node = searching(|world| world.pick_in_overlay(position, pointer.aspect));
        node.map(|node| node.map(|node| (node, position.as_dvec2().extend(0.0))))
    };
    let hit = match pointer().map(in_overlay).transpose()?.flatten() {
        None => ray().map(|(origin, direction)| cast_ray(origin, direction)).transpose()?.flatten(),
        hit => hit,
    };
    session::with(|session| session.picked = Some(hit));
    Ok(hit)
}
