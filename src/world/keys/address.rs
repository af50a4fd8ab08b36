//! From a track's name to the value that it leads to. Fields and their kinds come from the schema.

use std::ops::Bound;

use serde_json::Value as Json;

use crate::animation::Expected;
use crate::diagnostic::{Diagnostic, closest};
use crate::format::schema::{self, Kind, Limits};
use crate::format::{FieldPath, Lens, Param, Record, Settings, track_name, track_steps};
use crate::world::{NodeId, Part, Target, Transform, World};

const AXES: [&str; 4] = ["x", "y", "z", "w"];
const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];
const FRACTION: Kind = Kind::Number(Limits { whole: false, min: Bound::Included(0.0), max: Bound::Included(1.0) });
/// The values that every node has. The transforms come first, in their own order.
const OWN_NAMES: [&str; 6] = ["position", "rotation", "scale", "look_at", "visible", "color"];
/// Short names for a field of a part.
const SHORT_NAMES: [(&str, Part); 2] = [("text", Part::Shape), ("fov", Part::Lens)];

#[derive(Clone, Debug, PartialEq)]
pub enum Holder {
    Transform(Transform),
    LookAt,
    Visible,
    Color,
    Part(Part),
    /// One of the scene's `materials`, by `Catalog::material_index`.
    Material(usize),
    Settings,
    /// Which camera the scene is seen through.
    Camera,
    Param(String),
}

#[derive(Clone, Debug)]
pub struct Address {
    pub holder: Holder,
    /// The way from the holder to the value. An axis is its index.
    pub path: FieldPath,
    /// Which of red, green, blue and alpha it is, if it is one channel of the colour at `path`.
    pub channel: Option<usize>,
    pub expected: Expected,
}

impl Address {
    /// What scripts' reads and writes of the same value go through, for a value that is a property.
    pub fn target(&self, node: NodeId) -> Option<Target> {
        match self.holder {
            Holder::Part(part) => Some(Target::Node(node, part)),
            Holder::Material(index) => Some(Target::Material(index)),
            Holder::Settings => Some(Target::Settings),
            _ => None,
        }
    }

    /// For a transform or a `look_at`, the one axis that it is.
    pub fn axis(&self) -> Option<usize> {
        self.path.steps().next()?.parse().ok()
    }

    /// Whether writing this value also writes `other`.
    pub fn holds(&self, other: &Self) -> bool {
        let mut theirs = other.path.steps();
        self.holder == other.holder
            && self.path.steps().all(|step| theirs.next() == Some(step))
            && (self.channel.is_none() || self.channel == other.channel)
    }
}

/// The steps of a node's track, with short names written out.
pub(super) fn node_steps(steps: &[&str]) -> Vec<String> {
    let part = SHORT_NAMES.iter().find(|(short, _)| steps.first() == Some(short)).map(|(_, part)| part.name());
    part.iter().chain(steps).map(|&step| step.to_owned()).collect()
}

/// For a track of the scene that leads to its camera, the steps from the camera's node.
pub(super) fn camera_steps(name: &str) -> Option<Vec<String>> {
    match &track_steps(name)[..] {
        steps @ ["camera", field, ..] if Lens::FIELD_NAMES.contains(field) => Some(node_steps(steps)),
        ["camera", rest @ ..] if !rest.is_empty() => Some(node_steps(rest)),
        _ => None,
    }
}

fn node_names() -> impl Iterator<Item = &'static str> {
    OWN_NAMES.into_iter().chain(Part::ALL.map(Part::name)).chain(SHORT_NAMES.map(|(short, _)| short))
}

fn scene_names() -> impl Iterator<Item = &'static str> {
    ["camera", "params", "materials"].into_iter().chain(Settings::FIELD_NAMES.iter().copied())
}

/// A value on the way down a track's name.
#[derive(Clone)]
struct Place<'a> {
    kind: Kind,
    /// As it is now. This shows which variant an enum is, and what a table or a list holds.
    value: &'a Json,
    is_optional: bool,
}

impl<'a> Place<'a> {
    /// A shader is built for the types of its uniforms, so each takes only the kind that it has.
    fn new(kind: &Kind, value: &'a Json, is_optional: bool) -> Self {
        let kind = match (kind, value) {
            (Kind::Uniform, Json::Array(items)) => Kind::Tuple(vec![Kind::REAL; items.len()]),
            (Kind::Uniform, Json::String(_)) => Kind::Color,
            (Kind::Uniform, _) => Kind::REAL,
            _ => kind.clone(),
        };
        Self { kind, value, is_optional }
    }

    /// What is one step further in, by the name of each step. A struct that is left out has its defaults.
    fn inside(&self) -> Vec<(String, Self)> {
        let variant =
            self.value.as_object().and_then(|tagged| tagged.iter().next()).filter(|_| self.kind.choice().is_some());
        let (name, value) = variant.map_or((None, self.value), |(name, value)| (Some(name.as_str()), value));
        let Some(kind) = self.kind.content(name) else { return Vec::new() };
        match (kind, value) {
            (Kind::Color | Kind::Tint, Json::Array(_) | Json::String(_)) => CHANNELS
                .iter()
                .zip(0..)
                .map(|(&name, index)| (name.into(), Self::new(&FRACTION, &value[index], false)))
                .collect(),
            (Kind::Tuple(_) | Kind::Scale, Json::Array(items)) => {
                let kinds = (0..items.len()).filter_map(|index| kind.item(None, index));
                AXES.iter()
                    .zip(kinds)
                    .zip(items)
                    .map(|((&name, kind), item)| (name.into(), Self::new(kind, item, false)))
                    .collect()
            }
            (Kind::Table(entry), Json::Object(entries)) => {
                entries.iter().map(|(name, value)| (name.clone(), Self::new(entry, value, false))).collect()
            }
            (Kind::List(item), Json::Array(items)) if item.record().is_some() => items
                .iter()
                .enumerate()
                .map(|(index, value)| (index.to_string(), Self::new(item, value, false)))
                .collect(),
            _ => {
                let fields = kind.record().into_iter().flat_map(|record| &record.fields);
                let place = |field: &'static schema::Field| {
                    Self::new(&field.kind, value.get(&field.name).unwrap_or(&field.default), field.is_optional())
                };
                fields.map(|field| (field.name.clone(), place(field))).collect()
            }
        }
    }

    /// Follows `steps` from the index `start` on.
    fn follow(mut self, holder: Holder, steps: &[String], start: usize) -> Result<Address, Diagnostic> {
        let (mut path, mut channel) = (Vec::new(), None);
        for (depth, step) in steps.iter().enumerate().skip(start) {
            let is_color = matches!(self.kind, Kind::Color | Kind::Tint);
            let index = step.parse::<usize>().ok().filter(|_| !is_color);
            let mut inside = self.inside();
            let is_tuple = matches!(self.kind, Kind::Tuple(_) | Kind::Scale);
            let found = inside.iter().position(|(name, _)| name == step);
            let found = found.or(index.filter(|&index| is_tuple && index < inside.len()));
            match found {
                _ if is_color => channel = found,
                Some(axis) if is_tuple => path.push(axis.to_string()),
                _ => path.push(step.clone()),
            }
            self = match (found, &self.kind) {
                (Some(found), _) => inside.swap_remove(found).1,
                (None, Kind::List(item)) if let Some(value) = index.and_then(|index| self.value.get(index)) => {
                    Self::new(item, value, false)
                }
                // A scene need not list a morph target for keys to move it.
                (None, Kind::Table(entry)) if steps[depth - 1] == "morphs" => Self::new(entry, &Json::Null, false),
                _ => return Err(self.lacks(&steps[..depth], step, &inside)),
            };
        }
        let are_degrees = holder == Holder::Transform(Transform::Rotation);
        let expected = Expected { kind: self.kind, is_optional: self.is_optional, are_degrees };
        let path = FieldPath::new(&Vec::from_iter(path.iter().map(String::as_str)));
        Ok(Address { holder, path, channel, expected })
    }

    fn lacks(&self, before: &[String], step: &str, inside: &[(String, Self)]) -> Diagnostic {
        let outer = track_name(before);
        let variant =
            self.value.as_object().and_then(|tagged| tagged.keys().next()).filter(|_| self.kind.choice().is_some());
        let owner =
            variant.map_or_else(|| format!("`{outer}`"), |variant| format!("`{outer}` is a `{variant}`, which"));
        let hint = match (self.value, &self.kind) {
            (Json::Null, _) => format!("`{outer}` is not set: give it a value in the scene"),
            (Json::Array(items), Kind::List(_)) => format!("it has {} items, counted from 0", items.len()),
            (_, Kind::Table(_)) => format!("give it a value in `{outer}` first"),
            _ => format!("key `{outer}` itself"),
        };
        Diagnostic::error(format!("{owner} has no `{step}`"))
            .hint(hint)
            .suggest(step, inside.iter().map(|(name, _)| name))
    }

    fn list(&self, steps: &mut Vec<String>, names: &mut Vec<(String, Kind)>) {
        names.push((track_name(steps), self.kind.clone()));
        // The fields of a texture that is left out mean nothing without its file.
        if !(self.value.is_null() && matches!(self.kind, Kind::Named(_))) {
            for (step, inner) in self.inside() {
                steps.push(step);
                inner.list(steps, names);
                steps.pop();
            }
        }
    }
}

/// Where a track's name starts: what holds the value, how many steps that takes, and the holder as it is now.
pub(super) struct Start {
    holder: Holder,
    steps: usize,
    kind: Kind,
    pub value: Json,
    is_optional: bool,
}

impl Start {
    fn place(&self) -> Place<'_> {
        Place::new(&self.kind, &self.value, self.is_optional)
    }
}

fn field_kind(record: &str, field: &str) -> Option<(Kind, bool)> {
    let field = schema::record(record)?.field(field)?;
    Some((field.kind.clone(), field.is_optional()))
}

fn param_kind(param: &Param) -> Kind {
    let number = |whole, min: Option<f64>, max: Option<f64>| {
        let [min, max] = [min, max].map(|limit| limit.map_or(Bound::Unbounded, Bound::Included));
        Kind::Number(Limits { whole, min, max })
    };
    match param {
        Param::Number(it) => number(false, it.min.map(|min| min.0), it.max.map(|max| max.0)),
        Param::Integer(it) => number(true, it.min.map(|min| min as f64), it.max.map(|max| max as f64)),
        Param::Vector(it) => Kind::Tuple(vec![number(false, it.min.map(|min| min.0), it.max.map(|max| max.0)); 3]),
        Param::Toggle(_) => Kind::Bool,
        Param::Choice(_) => Kind::Text,
        Param::Color(_) => Kind::Color,
    }
}

impl World {
    /// The value that `steps` lead to from a node, or from the scene. An error has no source location.
    pub(super) fn address(&self, owner: Option<NodeId>, steps: &[String]) -> Result<Address, Diagnostic> {
        let start = self.start_of(owner, steps)?;
        let mut address = start.place().follow(start.holder.clone(), steps, start.steps)?;
        if address.holder == Holder::Settings {
            address.path = FieldPath::new(&Vec::from_iter([steps[0].as_str()].into_iter().chain(address.path.steps())));
        }
        Ok(address)
    }

    pub(super) fn start_of(&self, owner: Option<NodeId>, steps: &[String]) -> Result<Start, Diagnostic> {
        match owner {
            Some(node) => self.start_in_node(node, steps),
            None => self.start_in_scene(steps),
        }
    }

    fn start_in_node(&self, node: NodeId, steps: &[String]) -> Result<Start, Diagnostic> {
        let (name, triple) = (steps[0].as_str(), || Kind::Tuple(vec![Kind::REAL; 3]));
        let plain = |holder, kind, value| Start { holder, steps: 1, kind, value, is_optional: false };
        if let Some((&transform, _)) = Transform::ALL.iter().zip(OWN_NAMES).find(|(_, own)| *own == name) {
            let kind = if transform == Transform::Scale { Kind::Scale } else { triple() };
            return Ok(plain(Holder::Transform(transform), kind, self.vector(node, transform).to_array().into()));
        }
        if let Some(part) = Part::ALL.into_iter().find(|part| part.name() == name) {
            let value = self.whole(Target::Node(node, part));
            let is_of_model = matches!(part, Part::Animation | Part::Variant | Part::ModelPoints);
            let is_needed = is_of_model || (part != Part::Trail && steps.len() > 1);
            if value.is_null() && is_needed {
                let lacking = if is_of_model { "model" } else { name };
                let problem = Diagnostic::error(format!("this node has no `{lacking}`"));
                return Err(
                    problem.hint(format!("give it one, or move the track to the node that has the `{lacking}`"))
                );
            }
            let (kind, is_optional) = field_kind("Node", name).unwrap_or((Kind::Any, true));
            return Ok(Start { holder: Holder::Part(part), steps: 1, kind, value, is_optional });
        }
        match name {
            "look_at" => Ok(plain(Holder::LookAt, triple(), self.point_looked_at(node).to_array().into())),
            "visible" => Ok(plain(Holder::Visible, Kind::Bool, self.is_visible(node).into())),
            "color" => Ok(Start { is_optional: true, ..plain(Holder::Color, Kind::Color, self.color(node).0.into()) }),
            _ => Err(self.unknown_start(Some(node), steps)),
        }
    }

    fn start_in_scene(&self, steps: &[String]) -> Result<Start, Diagnostic> {
        let (name, entry) = (steps[0].as_str(), steps.get(1).map_or("", String::as_str));
        let plain = |holder, steps, kind, value| Start { holder, steps, kind, value, is_optional: false };
        match name {
            "camera" => Ok(plain(Holder::Camera, 1, Kind::Text, self.path(self.camera()).into())),
            "params" => {
                let param = Param::find(&self.catalog.scene().scene.params, entry)?;
                let value = serde_json::to_value(param.value()).unwrap_or_default();
                Ok(plain(Holder::Param(entry.to_owned()), 2, param_kind(param), value))
            }
            "materials" => {
                let index = self.catalog.material_index(entry)?;
                Ok(plain(
                    Holder::Material(index),
                    2,
                    Kind::Choice("Material".into()),
                    self.whole(Target::Material(index)),
                ))
            }
            _ if Settings::FIELD_NAMES.contains(&name)
                && let Some((kind, is_optional)) = field_kind("Scene", name) =>
            {
                let value = self.property(Target::Settings, &[name])?;
                Ok(Start { holder: Holder::Settings, steps: 1, kind, value, is_optional })
            }
            _ => Err(self.unknown_start(None, steps)),
        }
    }

    fn unknown_start(&self, owner: Option<NodeId>, steps: &[String]) -> Diagnostic {
        let (name, rest) = (steps[0].as_str(), track_name(&steps[1..]));
        let own: Vec<_> = if owner.is_some() { node_names().collect() } else { scene_names().collect() };
        let subject = if owner.is_some() { "a node" } else { "the scene" };
        let problem = Diagnostic::error(format!("{subject} has no `{name}` to key"));
        let suffix = format!(".{}", track_name(steps));
        let longer = || self.track_names(owner).into_iter().find(|(known, _)| known.ends_with(&suffix));
        match owner {
            _ if ["node", "scene"].contains(&name) && !rest.is_empty() => problem.hint(format!("write just `{rest}`")),
            Some(_) if scene_names().any(|known| known == name) => {
                problem.hint("put this track in the scene's own `keys`")
            }
            None if !rest.is_empty() && !self.find(name, None).is_empty() => {
                problem.hint(format!("give the node `{name}` its own `keys: {{{rest:?}: [..]}}`"))
            }
            _ if closest(name, &own).is_none()
                && let Some((known, _)) = longer() =>
            {
                problem.hint(format!("did you mean `{known}`?"))
            }
            _ => problem.suggest(name, own),
        }
    }

    /// The name of every track that a node, or the scene, could have, with the kind of its values.
    pub fn track_names(&self, owner: Option<NodeId>) -> Vec<(String, Kind)> {
        let scene = &self.catalog.scene().scene;
        let starts: Vec<Vec<&str>> = match owner {
            Some(_) => node_names().map(|name| vec![name]).collect(),
            None => (scene_names().map(|name| vec![name]))
                .chain(scene.params.keys().map(|name| vec!["params", name]))
                .chain(self.catalog.material_names().map(|name| vec!["materials", name]))
                .collect(),
        };
        let mut names = Vec::new();
        for written in starts {
            let steps = node_steps(&written);
            let Ok(start) = self.start_of(owner, &steps) else { continue };
            if steps.len() > written.len() {
                names.extend(self.address(owner, &steps).map(|address| (written[0].to_owned(), address.expected.kind)));
            } else if !(start.value.is_null() && matches!(start.holder, Holder::Part(_))) {
                start.place().list(&mut steps.clone(), &mut names);
            }
        }
        if owner.is_none() {
            let of_camera = self.track_names(Some(self.keyed_camera())).into_iter().filter_map(|(name, kind)| {
                let is_pose = ["position", "rotation", "look_at"].iter().any(|start| name.starts_with(start));
                if is_pose {
                    Some((format!("camera.{name}"), kind))
                } else {
                    name.starts_with("camera.").then_some((name, kind))
                }
            });
            names.extend(of_camera);
        }
        names
    }
}
