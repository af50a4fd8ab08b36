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
    /// What the value means.
    pub doc: &'static str,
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
struct Place<'a> {
    kind: Kind,
    /// As it is now. This shows which variant an enum is, and what a table or a list holds.
    value: &'a Json,
    /// The field that it is, or is inside.
    field: Option<&'static schema::Field>,
    is_optional: bool,
}

impl<'a> Place<'a> {
    /// An item or an entry of this value. A shader is built for the types of its uniforms, so each keeps its kind.
    fn item(&self, kind: &Kind, value: &'a Json) -> Self {
        let kind = match (kind, value) {
            (Kind::Uniform, Json::Array(items)) => Kind::Tuple(vec![Kind::REAL; items.len()]),
            (Kind::Uniform, Json::String(_)) => Kind::Color,
            (Kind::Uniform, _) => Kind::REAL,
            _ => kind.clone(),
        };
        Self { kind, value, field: self.field, is_optional: false }
    }

    /// The name and the fields of an enum's variant.
    fn variant(&self) -> Option<(&'a String, &'a Json)> {
        self.kind.choice().and(self.value.as_object()?.iter().next())
    }

    /// What is one step further in, by the name of each step. A struct that is left out has its defaults, except for a
    /// texture, which means nothing without its file.
    fn inside(&self) -> Vec<(String, Self)> {
        let (name, value) = self.variant().map_or((None, self.value), |(name, value)| (Some(name.as_str()), value));
        let Some(kind) = self.kind.content(name) else { return Vec::new() };
        let named = |name: &str, kind: &Kind, value: &'a Json| (name.to_owned(), self.item(kind, value));
        match (kind, value) {
            (_, Json::Null) if matches!(self.kind, Kind::Named(_)) => Vec::new(),
            (Kind::Color | Kind::Tint, Json::Array(_) | Json::String(_)) => {
                CHANNELS.iter().map(|name| named(name, &FRACTION, value)).collect()
            }
            (Kind::Tuple(_) | Kind::Scale, Json::Array(items)) => {
                let axes = AXES.iter().zip(items).enumerate();
                axes.filter_map(|(axis, (name, item))| Some(named(name, kind.item(None, axis)?, item))).collect()
            }
            (Kind::Table(entry), Json::Object(entries)) => {
                entries.iter().map(|(name, value)| named(name, entry, value)).collect()
            }
            (Kind::List(item), Json::Array(items)) if item.record().is_some() => {
                items.iter().enumerate().map(|(index, value)| named(&index.to_string(), item, value)).collect()
            }
            _ => {
                let place = |field: &'static schema::Field| {
                    let (kind, value) = (field.kind.clone(), value.get(&field.name).unwrap_or(&field.default));
                    (field.name.clone(), Self { kind, value, field: Some(field), is_optional: field.is_optional() })
                };
                kind.record().into_iter().flat_map(|record| &record.fields).map(place).collect()
            }
        }
    }

    /// Follows `steps` from the index `start` on. Also gives the value there, which for a channel is its whole colour.
    fn follow(mut self, holder: Holder, steps: &[String], start: usize) -> Result<(Address, &'a Json), Diagnostic> {
        let (mut path, mut channel) = (Vec::from_iter((holder == Holder::Settings).then(|| steps[0].clone())), None);
        for (depth, step) in steps.iter().enumerate().skip(start) {
            let (mut inside, index) = (self.inside(), step.parse::<usize>().ok());
            let is_tuple = matches!(self.kind, Kind::Tuple(_) | Kind::Scale);
            let found = inside.iter().position(|(name, _)| name == step);
            let found = found.or(index.filter(|&index| is_tuple && index < inside.len()));
            match found {
                _ if matches!(self.kind, Kind::Color | Kind::Tint) => channel = found,
                Some(axis) if is_tuple => path.push(axis.to_string()),
                _ => path.push(step.clone()),
            }
            self = match (found, &self.kind) {
                (Some(found), _) => inside.swap_remove(found).1,
                (None, Kind::List(item)) if let Some(value) = index.and_then(|index| self.value.get(index)) => {
                    self.item(item, value)
                }
                // A scene need not list a morph target for keys to move it.
                (None, Kind::Table(entry)) if steps[depth - 1] == "morphs" => self.item(entry, &Json::Null),
                _ => return Err(self.lacks(&track_name(&steps[..depth]), step, &inside)),
            };
        }
        let doc = match &holder {
            Holder::Color => "The colour that it shows, in place of its material's.",
            Holder::Param(_) => "The parameter's value, unless it is set by hand or by `--set`.",
            Holder::Camera => "The camera node that the scene is seen through.",
            _ => self.field.map_or("", |field| &field.doc),
        };
        let are_degrees = holder == Holder::Transform(Transform::Rotation);
        let expected = Expected { kind: self.kind, is_optional: self.is_optional, are_degrees };
        let path = FieldPath::new(&Vec::from_iter(path.iter().map(String::as_str)));
        Ok((Address { holder, path, channel, expected, doc }, self.value))
    }

    fn lacks(&self, name: &str, step: &str, inside: &[(String, Self)]) -> Diagnostic {
        let which = self.variant().map(|(variant, _)| format!(" is a `{variant}`, which")).unwrap_or_default();
        let hint = match (self.value, &self.kind) {
            (Json::Array(items), Kind::List(_)) => format!("it has {} items, counted from 0", items.len()),
            (_, Kind::Table(_)) => format!("give it a value in `{name}` first"),
            (Json::Null, Kind::Choice(_) | Kind::Named(_) | Kind::Color | Kind::Tint) => {
                format!("`{name}` is not set: give it a value in the scene")
            }
            _ => format!("key `{name}` itself"),
        };
        let problem = Diagnostic::error(format!("`{name}`{which} has no `{step}`"));
        problem.hint(hint).suggest(step, inside.iter().map(|(name, _)| name))
    }

    fn list(&self, steps: &mut Vec<String>, names: &mut Vec<(String, Kind)>) {
        names.push((track_name(steps), self.kind.clone()));
        for (step, inner) in self.inside() {
            steps.push(step);
            inner.list(steps, names);
            steps.pop();
        }
    }
}

/// Where a track's name starts: what holds the value, how many steps that takes, and the holder as it is now.
pub(super) struct Start {
    pub holder: Holder,
    steps: usize,
    kind: Kind,
    pub value: Json,
    field: Option<&'static schema::Field>,
    is_optional: bool,
}

impl Start {
    /// A field of a node or of the scene, with the kind that the file gives it.
    fn of_field(holder: Holder, record: &str, name: &str, value: Json) -> Self {
        let field = schema::record(record).and_then(|record| record.field(name));
        let kind = field.map_or(Kind::Any, |field| field.kind.clone());
        Self { holder, steps: 1, kind, value, field, is_optional: field.is_some_and(schema::Field::is_optional) }
    }

    fn plain(holder: Holder, steps: usize, kind: Kind, value: Json) -> Self {
        Self { holder, steps, kind, value, field: None, is_optional: false }
    }

    pub fn follow(&self, steps: &[String]) -> Result<(Address, &Json), Diagnostic> {
        self.place().follow(self.holder.clone(), steps, self.steps)
    }

    fn place(&self) -> Place<'_> {
        Place { kind: self.kind.clone(), value: &self.value, field: self.field, is_optional: self.is_optional }
    }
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
        self.start_of(owner, steps)?.follow(steps).map(|(address, _)| address)
    }

    pub(super) fn start_of(&self, owner: Option<NodeId>, steps: &[String]) -> Result<Start, Diagnostic> {
        match owner {
            Some(node) => self.start_in_node(node, steps),
            None => self.start_in_scene(steps),
        }
    }

    fn start_in_node(&self, node: NodeId, steps: &[String]) -> Result<Start, Diagnostic> {
        let name = steps[0].as_str();
        let own = |holder, value| Start { is_optional: false, ..Start::of_field(holder, "Node", name, value) };
        if let Some((&transform, _)) = Transform::ALL.iter().zip(OWN_NAMES).find(|(_, own)| *own == name) {
            return Ok(own(Holder::Transform(transform), self.vector(node, transform).to_array().into()));
        }
        if let Some(part) = Part::ALL.into_iter().find(|part| part.name() == name) {
            let value = self.whole(Target::Node(node, part));
            let is_of_model = matches!(part, Part::Animation | Part::Variant | Part::ModelPoints);
            // A track can give a node a whole part, and one field of a trail gives it the rest.
            if value.is_null() && (is_of_model || (part != Part::Trail && steps.len() > 1)) {
                let lacking = if is_of_model { "model" } else { name };
                let hint = format!("give it one, or move the track to the node that has the `{lacking}`");
                return Err(Diagnostic::error(format!("this node has no `{lacking}`")).hint(hint));
            }
            return Ok(Start::of_field(Holder::Part(part), "Node", name, value));
        }
        match name {
            "look_at" => Ok(own(Holder::LookAt, self.point_looked_at(node).to_array().into())),
            "visible" => Ok(own(Holder::Visible, self.is_visible(node).into())),
            "color" => Ok(Start {
                is_optional: true,
                ..Start::plain(Holder::Color, 1, Kind::Color, self.color(node).0.into())
            }),
            _ => Err(self.unknown_start(Some(node), steps)),
        }
    }

    fn start_in_scene(&self, steps: &[String]) -> Result<Start, Diagnostic> {
        let (name, entry) = (steps[0].as_str(), steps.get(1).map_or("", String::as_str));
        match name {
            "camera" => Ok(Start::plain(Holder::Camera, 1, Kind::Text, self.path(self.camera()).into())),
            "params" => {
                let param = Param::find(&self.catalog.scene().scene.params, entry)?;
                let value = serde_json::to_value(param.value()).unwrap_or_default();
                Ok(Start::plain(Holder::Param(entry.to_owned()), 2, param_kind(param), value))
            }
            "materials" => {
                let index = self.catalog.material_index(entry)?;
                let value = self.whole(Target::Material(index));
                Ok(Start::plain(Holder::Material(index), 2, Kind::Choice("Material".into()), value))
            }
            _ if Settings::FIELD_NAMES.contains(&name) => {
                Ok(Start::of_field(Holder::Settings, "Scene", name, self.property(Target::Settings, &[name])?))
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
            Some(_) if ["alpha", "fade"].contains(&name) => problem.hint("to fade it, key `opacity`"),
            None if name == "audio" => problem.hint("give the clip in `audio` its own `keys: {\"volume\": [..]}`"),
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
