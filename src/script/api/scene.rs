//! The scene's settings, camera, materials and parameters.

use std::rc::Rc;

use glam::DVec3;

use super::fields::{Fields, SETTING_NAMES};
use super::handles::{node_of, searching};
use super::transform::point;
use super::{Receiver, text};
use crate::diagnostic::Diagnostic;
use crate::format::ParamValue;
use crate::script::eval::Machine;
use crate::script::failure::{Outcome, fail_with};
use crate::script::registry::{Effect, READ_ONLY, Registry};
use crate::script::value::{Map, Tag, Tags, Value};
use crate::script::{Params, budget, session};
use crate::world::{NodeId, World};

pub fn register(api: &mut Registry) {
    let scene = Receiver::SCENE;
    let time = Rc::new(|_: &Value| Ok(session::with(|session| session.exchange.time).into()));
    scene.read_only(api, "time", "number", "The `t` of this tick, for functions that are not given it.", time);
    let duration =
        Rc::new(|_: &Value| Ok(session::with(|session| session.exchange.duration).map_or(Value::Unit, Into::into)));
    scene.read_only(api, "duration", "number", "The scene's `duration`, or `()` if it has none.", duration);
    let markers = Rc::new(|_: &Value| Ok(session::with(|session| Map::clone(&session.exchange.markers)).into()));
    scene.read_only(api, "markers", "map", "The time of each of the scene's `markers`, by its name.", markers);
    let roots = Rc::new(|_: &Value| super::handles::children(None));
    scene.read_only(api, "children", "Group", "The nodes at the top of the hierarchy.", roots);
    let description = "The camera in use. Set it to a camera node, or the name of one, to cut to that.";
    scene.getter(api, "camera", "Node", description, Rc::new(|_| Ok(Value::from(session::read(World::camera)))));
    scene.setter(api, "camera", "", Rc::new(|_, camera| set_camera(&camera)));
    for name in &*SETTING_NAMES {
        let kind =
            [("fog", "Fog"), ("sky", "Sky")].iter().find(|(known, _)| *known == name).map_or("value", |(_, kind)| kind);
        let fields = Fields::of_setting(name);
        let written = fields.clone();
        scene.getter(api, name, kind, &format!("The scene's `{name}`."), Rc::new(move |_| fields.read()));
        scene.setter(api, name, "", Rc::new(move |_, value| written.write(&value)));
    }
    let description = "What a world ray hits first: a map of `node`, `point` and `distance`, or `()`.";
    scene.method(api, "raycast(origin: vec3, direction: vec3) -> map", description, |_, [origin, direction]| {
        let origin = point(&origin, "the ray's origin")?;
        let Some((node, hit)) = cast_ray(origin, point(&direction, "the ray's direction")?)? else {
            return Ok(Value::Unit);
        };
        let entries =
            [("node", Value::from(node)), ("point", Value::from(hit)), ("distance", hit.distance(origin).into())];
        Ok(Map::from_iter(entries).into())
    });
    register_materials(api);
    register_params(api);
}

fn register_materials(api: &mut Registry) {
    let description = "The scene's `materials`. A change to one shows on every node that uses it.";
    Receiver::SCENE.read_only(api, "materials", "Materials", description, Rc::new(|_| Ok(Value::Materials)));
    let description = "A material by its name: `scene.materials.paint.color = \"red\"`.";
    let [materials, name] = [Tag::Materials, Tag::Text].map(Tags::from);
    let named = |name: &Value| text(name.clone(), "a name").map(Fields::of_material);
    let signature = "get [](materials: Materials, name: material_name) -> Material";
    api.raw(&[materials, name], signature, description, move |arguments| named(&arguments[1])?.read());
    api.raw(
        &[materials, name, Tags::ANY],
        "set [](materials: Materials, name: material_name, value)",
        "",
        move |arguments| named(&arguments[1])?.write(&arguments[2]).map(Value::from),
    );
}

/// Registers only the failures, since the evaluator itself reads a parameter that exists.
fn register_params(api: &mut Registry) {
    let [params, name] = [Tag::Params, Tag::Text].map(Tags::from);
    let missing = |machine: &Machine, arguments: &mut [Value]| {
        let name = text(arguments[1].take(), "a name")?;
        let known = machine.params.get::<Map>().into_iter().flat_map(Map::entries).map(|entry| entry.name.as_str());
        let problem = Diagnostic::error(format!("there is no parameter `{name}`"));
        budget::charge(2000)?;
        Err(problem.hint("add it to the scene's `params`").suggest(&name, known).into())
    };
    let description = "A parameter's value: `params.speed`. A `Choice` gives a string.";
    let signature = "get [](params: Params, name: string) -> value";
    api.native(&[params, name], signature, description, Effect::None, Rc::new(missing));
    api.raw(&[params, name, Tags::ANY], "set [](params: Params, name: string, value)", READ_ONLY, |arguments| {
        let problem = format!("a script cannot set the parameter `{}`", text(arguments[1].take(), "a name")?);
        Err(fail_with(problem, "keep the value in a top-level variable"))
    });
}

pub fn property_names() -> impl Iterator<Item = String> {
    ["time", "duration", "markers", "children", "camera", "materials", "audio"]
        .map(String::from)
        .into_iter()
        .chain(SETTING_NAMES.iter().cloned())
}

fn set_camera(camera: &Value) -> Outcome<()> {
    budget::charge(100)?;
    let node = match camera {
        Value::Text(name) => searching(|world| world.find_camera(name))??,
        _ => node_of(camera)?,
    };
    session::try_write(|world| world.set_camera(node))
}

/// The nearest solid that a ray hits, and where.
pub fn cast_ray(origin: DVec3, direction: DVec3) -> Outcome<Option<(NodeId, DVec3)>> {
    let no_direction = || fail_with("the ray has no direction", "use one such as `vec3(0, -1, 0)`");
    let direction = direction.try_normalize().ok_or_else(no_direction)?;
    budget::charge(200)?;
    let hit = searching(|world| world.pick(origin, direction.as_vec3()))?;
    Ok(hit.map(|(node, distance)| (node, origin + direction * f64::from(distance))))
}

/// The parameters as scripts see them.
pub fn from_params(params: &Params) -> Map {
    let value = |param: &ParamValue| match param {
        ParamValue::Number(number) => (*number).into(),
        ParamValue::Integer(integer) => (*integer).into(),
        ParamValue::Toggle(toggle) => (*toggle).into(),
        ParamValue::Choice(choice) => choice.as_str().into(),
        ParamValue::Color(color) => (*color).into(),
        ParamValue::Vector(vector) => vector.dvec3().into(),
    };
    params.iter().map(|(name, param)| (name, value(param))).collect()
}
