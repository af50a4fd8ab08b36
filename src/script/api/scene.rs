//! The scene's settings, camera, materials and parameters.

use std::rc::Rc;

use glam::DVec3;

use super::fields::Fields;
use super::transform::point;
use super::{GroupHandle, NodeHandle, Receiver};
use crate::diagnostic::Diagnostic;
use crate::format::{ParamValue, Settings};
use crate::script::library::{Outcome, READ_ONLY, Registry, Vec3, fail_with};
use crate::script::{budget, session};
use crate::world::{NodeId, World};

#[derive(Clone, Copy)]
pub struct SceneHandle;

#[derive(Clone, Copy)]
pub struct MaterialsHandle;

#[derive(Clone, Copy)]
pub struct ParamsHandle;

pub fn register(api: &mut Registry) {
    let scene = Receiver::SCENE;
    let time = Rc::new(|_: &mut Value| Ok(session::with(|session| session.exchange.time).into()));
    scene.read_only(api, "time", "number", "The `t` of this tick, for functions that are not given it.", time);
    let duration = Rc::new(|_: &mut Value| {
        Ok(session::with(|session| session.exchange.duration).map_or(Value::Unit, Into::into))
    });
    scene.read_only(api, "duration", "number", "The scene's `duration`, or `()` if it has none.", duration);
    let markers = Rc::new(|_: &mut Value| Ok(session::with(|session| Map::clone(&session.exchange.markers)).into()));
    scene.read_only(api, "markers", "map", "The time of each of the scene's `markers`, by its name.", markers);
    let roots = Rc::new(|_: &mut Value| Ok(session::read(|world| GroupHandle::wrap(world.children(None)))));
    scene.read_only(api, "children", "Group", "The nodes at the top of the hierarchy.", roots);
    let description = "The camera in use. Set it to a camera node, or the name of one, to cut to that.";
    scene.getter(api, "camera", "Node", description, Rc::new(|_| Ok(NodeHandle::wrap(session::read(World::camera)))));
    scene.setter(api, "camera", "", Rc::new(|_, camera| set_camera(&camera)));
    for name in setting_names() {
        let kind =
            [("fog", "Fog"), ("sky", "Sky")].iter().find(|(known, _)| *known == name).map_or("value", |(_, kind)| kind);
        let fields = Fields::of_setting(name.as_str().into());
        let written = fields.clone();
        scene.getter(api, &name, kind, &format!("The scene's `{name}`."), Rc::new(move |_| fields.read()));
        scene.setter(api, &name, "", Rc::new(move |_, value| written.write(value)));
    }
    let description = "What a world ray hits first: a map of `node`, `point` and `distance`, or `()`.";
    scene.method(api, "raycast(origin: vec3, direction: vec3) -> map", description, |_, [origin, direction]| {
        let origin = point(&origin, "the ray's origin")?;
        let Some((node, hit)) = cast_ray(origin, point(&direction, "the ray's direction")?)? else {
            return Ok(Value::Unit);
        };
        let entries = [
            ("node", NodeHandle::wrap(node)),
            ("point", Value::from(hit)),
            ("distance", hit.distance(origin).into()),
        ];
        Ok(Map::from_iter(entries.map(|(name, value)| (name.into(), value))).into())
    });
    register_materials(api);
    register_params(api);
}

fn register_materials(api: &mut Registry) {
    let description = "The scene's `materials`. A change to one shows on every node that uses it.";
    Receiver::SCENE.read_only(
        api,
        "materials",
        "Materials",
        description,
        Rc::new(|_| Ok(Value::from(MaterialsHandle))),
    );
    let description = "A material by its name: `scene.materials.paint.color = \"red\"`.";
    let read = |_: &mut MaterialsHandle, name: Text| Fields::of_material(name).read();
    api.function("get [](materials: Materials, name: material_name) -> Material", description, read);
    let write = |_: &mut MaterialsHandle, name: Text, value: Value| Fields::of_material(name).write(value);
    api.function("set [](materials: Materials, name: material_name, value)", "", write);
}

fn register_params(api: &mut Registry) {
    let description = "A parameter's value: `params.speed`. A `Choice` gives a string.";
    api.function("get [](params: Params, name: string) -> value", description, |_: &mut ParamsHandle, name: &str| {
        param(name)
    });
    let refuse = |_: &mut ParamsHandle, name: &str, value: Value| match super::is_unchanged(&param(name)?, &value) {
        true => Ok(()),
        false => Err(fail_with(
            format!("a script cannot set the parameter `{name}`"),
            "keep the value in a top-level variable",
        )),
    };
    api.function("set [](params: Params, name: string, value)", READ_ONLY, refuse);
}

fn setting_names() -> Vec<String> {
    let settings = serde_json::to_value(Settings::default()).unwrap_or_default();
    settings.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}

pub fn property_names() -> impl Iterator<Item = String> {
    ["time", "duration", "markers", "children", "camera", "materials"]
        .map(String::from)
        .into_iter()
        .chain(setting_names())
}

fn set_camera(camera: &Value) -> Outcome<()> {
    let node = match camera.as_immutable_string_ref() {
        Ok(name) => session::read(|world| world.find_camera(&name)).map_err(Box::<Failure>::from)?,
        Err(_) => NodeHandle::read(camera)?,
    };
    session::try_write(1, move |world| world.set_camera(node))
}

/// The nearest solid that a ray hits, and where.
pub fn cast_ray(origin: DVec3, direction: DVec3) -> Outcome<Option<(NodeId, DVec3)>> {
    let no_direction = || fail_with("the ray has no direction", "use one such as `vec3(0, -1, 0)`");
    let direction = direction.try_normalize().ok_or_else(no_direction)?;
    budget::charge(100 + session::read(World::node_count))?;
    let hit = session::read(|world| world.pick(origin.as_vec3(), direction.as_vec3()));
    Ok(hit.map(|(node, distance)| (node, origin + direction * f64::from(distance))))
}

fn param(name: &str) -> Outcome<Value> {
    session::with(|session| match session.params.get(name) {
        Some(ParamValue::Number(number)) => Ok((*number).into()),
        Some(ParamValue::Integer(integer)) => Ok((*integer).into()),
        Some(ParamValue::Toggle(toggle)) => Ok((*toggle).into()),
        Some(ParamValue::Choice(choice)) => Ok(choice.into()),
        Some(ParamValue::Color(color)) => Ok(Value::from(*color)),
        Some(ParamValue::Vector(vector)) => Ok(Value::from(vector.dvec3())),
        None => {
            let problem = Diagnostic::error(format!("there is no parameter `{name}`"));
            Err(Box::<Failure>::from(problem.hint("add it to the scene's `params`").suggest(name, session.params.keys())))
        }
    })
}
