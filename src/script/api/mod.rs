//! What scripts can do to the scene. Each property and method is written once, for a node and a group alike.

mod fields;
mod group;
mod handles;
mod input;
mod json;
mod nodes;
mod properties;
mod quick;
mod random;
mod scene;
mod simulation;
mod sound;
mod space;
mod structure;
mod transform;

use std::rc::Rc;

pub use fields::{FieldSite, Fields};
pub use group::join;
pub use handles::{GroupHandle, follow_nodes, same_handle};
pub use input::{check_key, key_names};
pub use json::from_table;
pub use properties::{field_site, has_rows};
pub use scene::from_params;
pub use structure::find_below;
pub use transform::is_in_range;

use super::failure::{Outcome, fail_with};
use super::library;
use super::registry::{READ_ONLY, Registry};
use super::value::{Tag, Tags, Text, Value, walk};
use nodes::Nodes;

pub fn register(api: &mut Registry) {
    api.heading("The scene");
    scene::register(api);
    api.heading("Nodes");
    properties::register(api);
    space::register(api);
    quick::register(api);
    api.heading("Finding, adding and removing nodes");
    structure::register(api);
    api.heading("Groups");
    group::register(api);
    api.heading("Lights, materials and shapes");
    fields::register(api);
    api.heading("Physics");
    simulation::bodies::register(api);
    api.heading("Keyboard and mouse");
    input::register(api);
    api.heading("Sound");
    sound::register(api);
    api.heading("Buffers");
    simulation::buffers::register(api);
    api.heading("Random numbers");
    random::register(api);
}

/// A type that scripts reach the scene through.
#[derive(Clone, Copy)]
struct Receiver {
    tag: Tag,
    /// How signatures spell it, as in `node: Node`.
    parameter: &'static str,
}

impl Receiver {
    const NODE: Self = Self { tag: Tag::Node, parameter: "node: Node" };
    const GROUP: Self = Self { tag: Tag::Group, parameter: "group: Group" };
    const SCENE: Self = Self { tag: Tag::Scene, parameter: "scene: Scene" };
    const AUDIO: Self = Self { tag: Tag::Audio, parameter: "audio: Audio" };
    const INPUT: Self = Self { tag: Tag::Input, parameter: "input: Input" };

    fn getter(self, api: &mut Registry, name: &str, kind: &str, description: &str, read: Read) {
        let signature = format!("get {name}({}) -> {kind}", self.parameter);
        api.raw(&[self.tag.into()], &signature, description, move |arguments| read(&arguments[0]));
    }

    fn setter(self, api: &mut Registry, name: &str, description: &str, write: Write) {
        let signature = format!("set {name}({}, value)", self.parameter);
        api.raw(&[self.tag.into(), Tags::ANY], &signature, description, move |arguments| {
            let value = arguments[1].take();
            write(&arguments[0], value).map(Value::from)
        });
    }

    fn read_only(self, api: &mut Registry, name: &'static str, kind: &str, description: &str, read: Read) {
        self.getter(api, name, kind, description, read.clone());
        let refuse = move |owner: &Value, value: Value| match walk::identical(&read(owner)?, &value) {
            true => Ok(()),
            false => Err(fail_with(format!("`{name}` is read-only"), way_to_change(name))),
        };
        self.setter(api, name, READ_ONLY, Rc::new(refuse));
    }

    /// `signature` leaves the receiver out.
    fn method<const N: usize>(
        self,
        api: &mut Registry,
        signature: &str,
        description: &str,
        call: impl Fn(&Value, [Value; N]) -> Outcome<Value> + 'static,
    ) {
        let signature = signature.replacen('(', &format!("({}{}", self.parameter, if N > 0 { ", " } else { "" }), 1);
        let types: Vec<_> = [self.tag.into()].into_iter().chain([Tags::ANY; N]).collect();
        api.raw(&types, &signature, description, move |arguments| {
            let rest = std::array::from_fn(|index| arguments[index + 1].take());
            call(&arguments[0], rest)
        });
    }
}

type Read = Rc<dyn Fn(&Value) -> Outcome<Value>>;
type Write = Rc<dyn Fn(&Value, Value) -> Outcome<()>>;

/// A method of nodes and groups. `results` are the types that it gives for each.
fn method_of_both<const N: usize>(
    api: &mut Registry,
    signature: &str,
    results: [&str; 2],
    description: &str,
    call: fn(&Nodes, [Value; N]) -> Outcome<Value>,
) {
    for (receiver, result, description) in
        [(Receiver::NODE, results[0], description), (Receiver::GROUP, results[1], "")]
    {
        let call = move |nodes: &Value, arguments| call(&Nodes::read(nodes)?, arguments);
        receiver.method(api, &format!("{signature} -> {result}"), description, call);
    }
}

pub fn way_to_change(property: &str) -> &'static str {
    match property {
        "world_position" => "set `position`: for a node with a parent, to `node.parent.to_local(point)`",
        "world_rotation" | "forward" | "up" | "right" => "set `rotation`, or call `look_at` or `rotate`",
        "world_scale" | "bounds" => "set `scale`",
        "parent" => "call `reparent`",
        "children" => "call `add`, `remove` or `reparent`",
        "audio" | "level" => "it follows the scene's `audio`; to add a sound, call `scene.play_sound`",
        "exists" => "call `remove`",
        _ => "to change a copy of it, put it in a variable first",
    }
}

/// A string argument.
fn text(value: Value, what: &str) -> Outcome<Text> {
    value.get().cloned().ok_or_else(|| library::unexpected(&format!("{what} in quotes"), &value))
}
