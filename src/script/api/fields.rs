//! Any field of a light, a material, a shape or the scene's settings, under the name that it has in a scene file.

use serde_json::Value as Json;

use super::nodes::Nodes;
use super::{GroupHandle, NodeHandle, json};
use crate::diagnostic::Diagnostic;
use crate::format::{Access, FieldPath, Reading};
use crate::script::carry::Succession;
use crate::script::library::{Outcome, Registry, fail_with};
use crate::script::{budget, session};
use crate::world::{Part, Target};

const WORK_PER_TYPED_ACCESS: usize = 10;
/// A map passes through the format's serde types, whose allocations are counted on top of this.
const WORK_PER_ACCESS: usize = 200;

/// A place in the scene, not a copy of what is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Fields {
    owner: Owner,
    path: FieldPath,
}

#[derive(Clone, Debug, PartialEq)]
enum Owner {
    Node(NodeHandle, Part),
    Group(GroupHandle, Part),
    /// By name, since a save can renumber them.
    Material(Text),
    Settings,
}

pub fn register(api: &mut Registry) {
    let description = "A field, as named in the scene file: `node.light.intensity`, `node.material.uniforms.gain`.";
    api.function(
        "get [](fields: Fields, name: string) -> value",
        description,
        |fields: &mut Fields, name: Text| fields.join(name).read(),
    );
    api.function(
        "set [](fields: Fields, name: string, value)",
        "",
        |fields: &mut Fields, name: Text, value: Value| fields.join(name).write(value),
    );
    let description = "An item of a list: `scene.passes[0]`.";
    api.function("get [](fields: Fields, index: int) -> value", description, |fields: &mut Fields, index: i64| {
        fields.join(index.to_string().into()).read()
    });
    api.function("set [](fields: Fields, index: int, value)", "", |fields: &mut Fields, index: i64, value: Value| {
        fields.join(index.to_string().into()).write(value)
    });
    for name in ["to_string", "to_debug"] {
        api.function(&format!("{name}(fields: Fields) -> string"), "", |fields: Fields| -> Outcome<String> {
            Ok(fields.to_json()?.to_string())
        });
    }
}

impl Fields {
    pub fn of_nodes(nodes: &Nodes, part: Part, path: &[&str]) -> Self {
        let owner = match nodes {
            Nodes::One(node) => Owner::Node((*node).into(), part),
            Nodes::Many(group) => Owner::Group(GroupHandle(group.clone()), part),
        };
        Self { owner, path: FieldPath::new(path) }
    }

    pub fn of_material(name: Text) -> Self {
        Self { owner: Owner::Material(name), path: FieldPath::default() }
    }

    pub fn of_setting(name: Text) -> Self {
        Self { owner: Owner::Settings, path: FieldPath::new(&[&name]) }
    }

    fn join(&self, step: Text) -> Self {
        Self { owner: self.owner.clone(), path: self.path.join(&step) }
    }

    pub(super) fn follow(&mut self, succession: Succession) {
        match &mut self.owner {
            Owner::Node(node, _) => node.follow(succession),
            Owner::Group(group, _) => group.follow(succession),
            Owner::Material(_) | Owner::Settings => {}
        }
    }

    /// What has fields of its own is given as a handle, so that a write through it reaches the scene.
    pub fn read(&self) -> Outcome<Value> {
        if let Owner::Group(group, part) = &self.owner {
            let nodes = Nodes::Many(group.clone().living());
            let read =
                |node| Self { owner: Owner::Node(NodeHandle::from(node), *part), path: self.path.clone() }.read();
            let is_handle = match nodes.ids().first() {
                Some(&first) => self.path.is_empty() || read(first)?.is::<Self>(),
                None => true,
            };
            return if is_handle { Ok(Value::from(self.clone())) } else { nodes.each([], |node, []| read(node)) };
        }
        let target = self.target()?;
        let value = session::read(|world| {
            world.read_field(target, &self.path).map(|reading| match reading {
                Reading::Fields => Value::from(self.clone()),
                Reading::Nothing if target == Target::Settings && self.path.steps().eq(["ambient"]) => {
                    json::from_field(world.settings().ambient_light().read())
                }
                reading => json::from_field(reading),
            })
        });
        budget::charge(WORK_PER_TYPED_ACCESS)?;
        value.map_err(|problem| self.explain("read", problem))
    }

    pub fn write(&self, value: Value) -> Outcome<()> {
        // Rhai hands back each handle that a chain such as `node.light.intensity = 1` went through.
        if value.read_lock::<Self>().is_some_and(|handle| *handle == *self) {
            return Ok(());
        }
        if let Owner::Group(group, part) = &self.owner {
            let written = Nodes::Many(group.clone().living()).for_each([value], |node, [value]| {
                Self { owner: Owner::Node(node.into(), *part), path: self.path.clone() }.write(value)
            });
            return written.map(drop);
        }
        let (target, path) = (self.target()?, self.path.clone());
        let written = if let Some(value) = json::Typed::read(&value, &path)? {
            budget::charge(WORK_PER_TYPED_ACCESS + value.as_field().item_count().unwrap_or(0))?;
            session::write(1, move |world| world.write_field(target, &path, value.as_field()))
        } else {
            budget::charge(WORK_PER_ACCESS)?;
            let value = json::to_field(&value, &path)?;
            session::write(1, move |world| world.set_property(target, &steps(&path), value.clone()))
        };
        written.map_err(|problem| self.explain("set", problem))
    }

    pub fn to_json(&self) -> Outcome<Json> {
        budget::charge(WORK_PER_ACCESS)?;
        let target = self.target()?;
        session::read(|world| world.property(target, &steps(&self.path)))
            .map_err(|problem| self.explain("read", problem))
    }

    fn target(&self) -> Outcome<Target> {
        match &self.owner {
            Owner::Node(node, part) => Ok(Target::Node(node.id()?, *part)),
            Owner::Group(..) => Err(fail_with("each node of a group has its own", "pick one first: `group[0]`")),
            Owner::Material(name) => session::read(|world| world.catalog().material_index(name))
                .map(Target::Material)
                .map_err(Box::<Failure>::from),
            Owner::Settings => Ok(Target::Settings),
        }
    }

    fn explain(&self, verb: &str, problem: Diagnostic) -> Box<Failure> {
        let owner = match &self.owner {
            Owner::Node(_, part) | Owner::Group(_, part) => part.name(),
            Owner::Material(name) => name,
            Owner::Settings => "scene",
        };
        let name = [&[owner], steps(&self.path).as_slice()].concat().join(".");
        let hint = problem.hint.unwrap_or_else(|| "it takes what the same field takes in a scene file".to_owned());
        fail_with(format!("cannot {verb} `{name}`: {}", problem.message), hint)
    }
}

fn steps(path: &FieldPath) -> Vec<&str> {
    path.steps().collect()
}
