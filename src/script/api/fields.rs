//! Any field of a light, a material, a shape or the scene's settings, under the name that it has in a scene file.

use std::rc::Rc;
use std::sync::LazyLock;

use serde_json::Value as Json;

use super::handles::living;
use super::nodes::Nodes;
use super::transform::in_range;
use super::{GroupHandle, json};
use crate::diagnostic::Diagnostic;
use crate::format::{Access, FieldPath, Reading, Settings, Tail};
use crate::geometry::formula_steps;
use crate::script::carry::SaveMapping;
use crate::script::failure::{Failure, Outcome, fail_with};
use crate::script::registry::Registry;
use crate::script::value::{Array, Text, Value};
use crate::script::{budget, library, session};
use crate::world::{Kept, NodeId, Part, Target, effort};

const STEPS_PER_READ: usize = 10;
const STEPS_PER_WRITE: usize = 90;
/// The cost of a read or write through JSON, which a map needs, as does any value that contains one.
const STEPS_THROUGH_JSON: usize = 2500;

pub static SETTING_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let settings = serde_json::to_value(Settings::default()).unwrap_or_default();
    settings.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
});

/// A handle to a field of the scene, such as `node.light`. Reads and writes through it reach the scene. When it is
/// assigned to a field it acts as a copy: the value when it was taken, plus the writes made through it.
#[derive(Clone)]
pub struct Fields {
    owner: Owner,
    path: FieldPath,
    kept: Option<Kept>,
    is_written: bool,
}

#[derive(Clone, PartialEq)]
enum Owner {
    Node(NodeId, Part),
    Group(GroupHandle, Part),
    /// One of the scene's materials. It is held by name, since a save can renumber them.
    Material(Text),
    Settings,
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        self.owner == other.owner && self.path == other.path
    }
}

/// The names at the end of a chain such as `lamp.light.intensity`, worked out once as a way to a field.
pub struct FieldSite {
    of_node: Option<(Part, FieldPath)>,
    is_setting: bool,
    first: Text,
    rest: FieldPath,
    whole: FieldPath,
}

impl FieldSite {
    /// `part` is the part of a node that the first name is, or is a field of.
    pub(super) fn new(names: &[&str], part: Option<(Part, &[&str])>) -> Self {
        let (first, rest) = (names[0], &names[1..]);
        Self {
            of_node: part.map(|(part, start)| (part, FieldPath::new(&[start, rest].concat()))),
            is_setting: SETTING_NAMES.iter().any(|setting| setting == first),
            first: first.into(),
            rest: FieldPath::new(rest),
            whole: FieldPath::new(names),
        }
    }

    pub fn name_count(&self) -> usize {
        self.whole.steps().count()
    }

    /// The field that the names lead to from a value, if there is one.
    #[inline]
    pub fn from(&self, start: &Value) -> Option<Fields> {
        let (owner, path) = match start {
            &Value::Node(node) => self.of_node.as_ref().map(|(part, path)| (Owner::Node(node, *part), path))?,
            Value::Scene if self.is_setting => (Owner::Settings, &self.whole),
            Value::Materials => (Owner::Material(self.first.clone()), &self.rest),
            Value::Fields(fields) if fields.path.is_empty() => (fields.owner.clone(), &self.whole),
            _ => return None,
        };
        let target = owner.target().ok()?;
        session::read(|world| world.has_field(target, path)).then(|| Fields::new(owner, path.clone()))
    }
}

pub fn register(api: &mut Registry) {
    let description = "A field, as named in the scene file: `node.light.intensity`, `node.material.uniforms.gain`.";
    api.function("get [](fields: Fields, name: string) -> value", description, |fields: Rc<Fields>, name: Text| {
        fields.join(&name).read()
    });
    api.mutator(
        "set [](fields: Fields, name: string, value)",
        "",
        |fields: &mut Rc<Fields>, name: Text, value: Value| fields.join(&name).write(&value),
    );
    let description = "An item of a list: `scene.passes[0]`.";
    api.function("get [](fields: Fields, index: int) -> value", description, |fields: Rc<Fields>, index: i64| {
        fields.join(&index.to_string()).read()
    });
    api.mutator(
        "set [](fields: Fields, index: int, value)",
        "",
        |fields: &mut Rc<Fields>, index: i64, value: Value| fields.join(&index.to_string()).write(&value),
    );
}

impl Owner {
    #[inline]
    fn target(&self) -> Outcome<Target> {
        match self {
            Self::Node(node, part) => Ok(Target::Node(living(*node)?, *part)),
            Self::Group(..) => Err(fail_with("each node of a group has its own", "pick one first: `group[0]`")),
            Self::Material(name) => Ok(Target::Material(session::read(|world| world.catalog().material_index(name))?)),
            Self::Settings => Ok(Target::Settings),
        }
    }
}

impl Fields {
    fn new(owner: Owner, path: FieldPath) -> Self {
        Self { owner, path, kept: None, is_written: false }
    }

    pub fn of_nodes(nodes: &Nodes, part: Part, path: &[&str]) -> Self {
        let owner = match nodes {
            Nodes::One(node) => Owner::Node(*node, part),
            Nodes::Many(group) => Owner::Group(GroupHandle::found(group.clone()), part),
        };
        budget::record(STEPS_PER_READ);
        Self::new(owner, FieldPath::new(path))
    }

    pub fn of_material(name: Text) -> Self {
        Self::new(Owner::Material(name), FieldPath::default())
    }

    pub fn of_setting(name: &str) -> Self {
        Self::new(Owner::Settings, FieldPath::new(&[name]))
    }

    fn join(&self, step: &str) -> Self {
        budget::record(3 * STEPS_PER_READ + step.len());
        Self::new(self.owner.clone(), self.path.join(step))
    }

    fn of_member(&self, node: NodeId, part: Part) -> Self {
        Self::new(Owner::Node(node, part), self.path.clone())
    }

    pub(super) fn followed(&self, succession: &SaveMapping) -> Self {
        let owner = match &self.owner {
            Owner::Node(node, part) => Owner::Node((succession.new_id)(*node).unwrap_or(NodeId::GONE), *part),
            Owner::Group(group, part) => Owner::Group(group.followed(succession), *part),
            owner => owner.clone(),
        };
        Self { owner, ..self.clone() }
    }

    /// This handle as a script value, with a snapshot of what the field holds now.
    pub fn handle(&self) -> Value {
        budget::record(2 * STEPS_PER_READ);
        let target = (!self.is_of_group()).then(|| self.owner.target().ok()).flatten();
        let kept = target.map(|target| session::read(|world| world.keep(target)));
        Rc::new(Self { owner: self.owner.clone(), path: self.path.clone(), kept, ..*self }).into()
    }

    pub fn after_write(&self) -> Value {
        Self { is_written: true, ..Self::new(self.owner.clone(), self.path.clone()) }.handle()
    }

    pub fn is_of_group(&self) -> bool {
        matches!(self.owner, Owner::Group(..))
    }

    /// Reads the field. One with fields of its own comes back as a handle, so that writes to it reach the scene.
    pub fn read(&self) -> Outcome<Value> {
        if let Owner::Group(group, part) = &self.owner {
            let (nodes, read) = (Nodes::Many(group.living()), |node| self.of_member(node, *part).read());
            let is_handle = match nodes.ids().first() {
                Some(&first) => self.path.is_empty() || matches!(read(first)?, Value::Fields(_)),
                None => true,
            };
            return if is_handle { Ok(self.handle()) } else { nodes.each([], |node, []| read(node)) };
        }
        let target = self.owner.target()?;
        budget::charge(STEPS_PER_READ)?;
        let value = session::read(|world| {
            world.read_field(target, &self.path).map(|reading| match reading {
                Reading::Fields => None,
                Reading::Nothing if target == Target::Settings && self.path.steps().eq(["ambient"]) => {
                    Some(json::from_field(world.settings().ambient_light().read()))
                }
                reading => Some(json::from_field(reading)),
            })
        });
        Ok(value.map_err(|problem| self.explain("read", problem))?.unwrap_or_else(|| self.handle()))
    }

    pub fn write(&self, value: &Value) -> Outcome<()> {
        let own =
            if let Value::Fields(fields) = value { Some(fields).filter(|fields| ***fields == *self) } else { None };
        if let Owner::Group(group, part) = &self.owner {
            if let Some(own) = own {
                // A group's handle has no snapshot, so assigning it back is allowed only after a write through it.
                if own.is_written || group.count() == 0 {
                    return Ok(());
                }
                let hint = "to restore them later, keep each node's own in an array";
                return Err(fail_with("this is the group's own, and not a copy of it", hint));
            }
            let write = |node, [value]: [Value; 1]| self.of_member(node, *part).write(&value);
            return Nodes::Many(group.living()).for_each([value.clone()], write).map(drop);
        }
        if let Some(name) = own.and_then(|own| own.kept.as_ref()?.material_name()).filter(|_| self.path.is_empty()) {
            return self.write(&name.into());
        }
        if let &Value::Float(number) = value {
            in_range(number, "a number here")?;
        }
        let (target, path) = (self.owner.target()?, &self.path);
        budget::charge(STEPS_PER_WRITE)?;
        if let Value::Array(items) = value
            && let Some((len, series)) = self.list()
        {
            // If the array has only grown, and by little, since it was last written here, write just the new items.
            let start = if series == items.series() && items.len() - len <= len / 16 + 1 { len } else { 0 };
            if self.write_tail(start, &items[start..], items.series())? {
                return Ok(());
            }
        }
        let typed =
            json::as_field(value, path, |field| session::write(|world| world.write_field(target, path, field)))?;
        let written = match typed {
            Some(written) => written,
            None => {
                budget::charge(STEPS_THROUGH_JSON)?;
                let value = json::to_field(value, path)?;
                session::write(|world| world.set_property(target, &steps(path), value))
            }
        };
        if let (Target::Node(node, Part::Shape), Ok(())) = (target, &written)
            && matches!(path.steps().next_back(), None | Some("text" | "font" | "math"))
        {
            session::check_text(node);
        }
        let written = written.and_then(|()| match (target, path.steps().next_back()) {
            (Target::Node(node, Part::Shape), None | Some("points_at")) => {
                session::read(|world| world.check_target(node))
            }
            _ => Ok(()),
        });
        budget::charge(effort::take())?;
        written.map_err(|problem| self.explain("set", problem))
    }

    /// The length and the series of a shape's list, if it is one.
    fn list(&self) -> Option<(usize, u64)> {
        let Owner::Node(node, Part::Shape) = self.owner else { return None };
        let target = Target::Node(living(node).ok()?, Part::Shape);
        session::read(|world| match world.read_field(target, &self.path).ok()? {
            Reading::List(items) => Some((items.count(), items.series()?)),
            _ => None,
        })
    }

    pub fn list_len(&self) -> Option<usize> {
        self.list().map(|(len, _)| len)
    }

    /// An item of a shape's list, counted from the end if the index is negative.
    pub fn item(&self, index: i64) -> Option<Self> {
        library::checked_row(index, self.list_len()?).ok().map(|index| self.join(&index.to_string()))
    }

    /// Adds items to the end of a shape's list.
    pub fn append(&self, more: &Array) -> Outcome<()> {
        budget::charge(2 * STEPS_PER_WRITE)?;
        if self.list_len().map_or(Ok(false), |len| self.write_tail(len, more, 0))? {
            return Ok(());
        }
        let mut whole = self.read()?.get::<Array>().cloned().unwrap_or_default();
        whole.append(more).and_then(|()| self.write(&whole.into()))
    }

    /// Replaces a list's items from `start` on. Returns false, with nothing done, if they must go through JSON.
    fn write_tail(&self, start: usize, items: &[Value], series: u64) -> Outcome<bool> {
        const STEPS_PER_ADDED_ITEM: usize = 100;
        budget::charge(if start > 0 { STEPS_PER_ADDED_ITEM * items.len() } else { 0 })?;
        let (target, path) = (self.owner.target()?, &self.path);
        let written = json::as_list(items, path, |items| {
            session::write(|world| world.write_tail(target, path, &Tail { start, items, series }))
        })?;
        budget::charge(effort::take())?;
        written.flatten().map_or(Ok(false), |written| written.map(|()| true).map_err(|it| self.explain("set", it)))
    }

    /// What it holds now.
    pub fn to_json(&self) -> Outcome<Json> {
        budget::charge(STEPS_THROUGH_JSON)?;
        let target = self.owner.target()?;
        let json = session::read(|world| world.property(target, &steps(&self.path)));
        budget::charge(effort::take())?;
        json.map_err(|problem| self.explain("read", problem))
    }

    /// The value that assigning this handle gives: its snapshot, or else what the field holds now.
    pub fn kept_json(&self) -> Outcome<Json> {
        let Some(kept) = &self.kept else { return self.to_json() };
        let json = kept.property(&steps(&self.path));
        budget::charge(STEPS_THROUGH_JSON + effort::take())?;
        json.map_err(|problem| self.explain("read", problem))
    }

    fn explain(&self, verb: &str, problem: Diagnostic) -> Box<Failure> {
        budget::record(STEPS_THROUGH_JSON + effort::take());
        let owner = match &self.owner {
            Owner::Node(_, part) | Owner::Group(_, part) => part.name(),
            Owner::Material(name) => name,
            Owner::Settings => "scene",
        };
        let name = [&[owner], steps(&self.path).as_slice()].concat().join(".");
        let in_string = problem.part_of_string().map(|(text, _)| {
            budget::record(formula_steps(text));
            problem.place.clone()
        });
        let hint = problem.hint.unwrap_or_else(|| "it takes what the same field takes in a scene file".to_owned());
        Box::new(Failure { in_string, ..*fail_with(format!("cannot {verb} `{name}`: {}", problem.message), hint) })
    }
}

fn steps(path: &FieldPath) -> Vec<&str> {
    path.steps().collect()
}
