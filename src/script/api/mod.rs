//! What scripts can do to the scene. Each property and method is written once, for a node and a group alike.

mod fields;
mod group;
mod handles;
mod input;
mod json;
mod nodes;
mod properties;
mod random;
mod scene;
mod space;
mod structure;
mod transform;

use std::rc::Rc;


pub use handles::{GroupHandle, NodeHandle, follow_nodes, same_handle};
pub use input::{InputHandle, check_key, key_names};
pub use json::from_table;
pub use properties::property;
pub use scene::{ParamsHandle, SceneHandle};
pub use transform::is_in_range;

use super::library::{self, Outcome, READ_ONLY, Registry, fail_with};
use super::session;
use nodes::Nodes;

pub fn register(engine: &mut Engine) {
    handles::register_types(engine);
    let api = &mut Registry::new(engine, "The scene");
    scene::register(api);
    api.heading("Nodes");
    properties::register(api);
    space::register(api);
    handles::register(api);
    api.heading("Finding, adding and removing nodes");
    structure::register(api);
    api.heading("Groups");
    group::register(api);
    api.heading("Lights, materials and shapes");
    fields::register(api);
    api.heading("Keyboard and mouse");
    input::register(api);
    api.heading("Random numbers");
    random::register(api);
}

/// A type that scripts reach the scene through.
#[derive(Clone, Copy)]
struct Receiver {
    id: TypeId,
    /// How signatures spell it, as in `node: Node`.
    parameter: &'static str,
}

impl Receiver {
    const NODE: Self = Self { id: TypeId::of::<NodeHandle>(), parameter: "node: Node" };
    const GROUP: Self = Self { id: TypeId::of::<GroupHandle>(), parameter: "group: Group" };
    const SCENE: Self = Self { id: TypeId::of::<SceneHandle>(), parameter: "scene: Scene" };
    const INPUT: Self = Self { id: TypeId::of::<InputHandle>(), parameter: "input: Input" };

    fn getter(self, api: &mut Registry, name: &str, kind: &str, description: &str, read: Read) {
        let function = accessor(move |arguments| read(arguments[0]));
        api.raw(&[self.id], &format!("get {name}({}) -> {kind}", self.parameter), description, function);
    }

    fn setter(self, api: &mut Registry, name: &str, description: &str, write: Write) {
        let function = accessor(move |arguments| {
            let value = arguments[1].take();
            write(arguments[0], value).map(Value::from)
        });
        let signature = format!("set {name}({}, value)", self.parameter);
        api.raw(&[self.id, Tags::ANY], &signature, description, function);
    }

    /// Rhai drops a write to a property with no setter. It also hands back, unchanged, whatever a
    /// chain such as `node.parent.position.x = 1` went through, which must not be an error.
    fn read_only(self, api: &mut Registry, name: &'static str, kind: &str, description: &str, read: Read) {
        self.getter(api, name, kind, description, read.clone());
        let refuse = move |owner: &mut Value, value: Value| match is_unchanged(&read(owner)?, &value) {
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
        call: impl Fn(&mut Value, [Value; N]) -> Outcome<Value> + 'static,
    ) {
        let signature = signature.replacen('(', &format!("({}{}", self.parameter, if N > 0 { ", " } else { "" }), 1);
        let types: Vec<_> = [self.id].into_iter().chain([Tags::ANY; N]).collect();
        let function = library::consuming(Box::new(move |arguments| {
            let rest = std::array::from_fn(|index| arguments[index + 1].take());
            call(arguments[0], rest)
        }));
        api.raw(&types, &signature, description, function);
    }
}

type Read = Rc<dyn Fn(&mut Value) -> Outcome<Value>>;
type Write = Rc<dyn Fn(&mut Value, Value) -> Outcome<()>>;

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
        let call = move |nodes: &mut Value, arguments| call(&Nodes::read(nodes)?, arguments);
        receiver.method(api, &format!("{signature} -> {result}"), description, call);
    }
}

/// A function that borrows its first argument. Handles never change, so it may be a constant.
fn accessor(function: impl Fn(&mut [&mut Value]) -> Outcome<Value> + 'static) -> RhaiFunc {
    let func = Rc::new(move |_: Option<NativeCallContext>, arguments: &mut [&mut Value]| function(arguments));
    RhaiFunc::Method { func, has_context: false, is_pure: true, is_volatile: true }
}

fn is_unchanged(current: &Value, value: &Value) -> bool {
    if let Some((current, value)) = current.as_array_ref().ok().zip(value.as_array_ref().ok()) {
        return current.len() == value.len() && current.iter().zip(value.iter()).all(|(a, b)| is_unchanged(a, b));
    }
    if let Some((current, value)) = current.as_map_ref().ok().zip(value.as_map_ref().ok()) {
        return current.keys().eq(value.keys())
            && current.values().zip(value.values()).all(|(a, b)| is_unchanged(a, b));
    }
    let same_handle = || session::read(|world| same_handle(current, value, world));
    let same_plain = || current.type_id() == value.type_id() && current.to_string() == value.to_string();
    library::same_value(current, value).or_else(same_handle).unwrap_or_else(same_plain)
}

pub fn way_to_change(property: &str) -> &'static str {
    match property {
        "world_position" => "set `position`: for a node with a parent, to `node.parent.to_local(point)`",
        "world_rotation" | "forward" | "up" | "right" => "set `rotation`, or call `look_at` or `rotate`",
        "world_scale" | "bounds" => "set `scale`",
        "parent" => "call `reparent`",
        "children" => "call `add`, `remove` or `reparent`",
        "exists" => "call `remove`",
        _ => "to change a copy of it, put it in a variable first",
    }
}

/// A string argument.
fn text(value: Value, what: &str) -> Outcome<rhai::Text> {
    value.try_cast_result().map_err(|value| library::unexpected(&format!("{what} in quotes"), &value))
}
