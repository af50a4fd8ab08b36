//! How bodies move and touch, and pushing them.

use std::rc::Rc;

use glam::DVec3;
use indexmap::IndexSet;

use crate::script::api::nodes::Nodes;
use crate::script::api::properties::VECTOR;
use crate::script::api::transform::point;
use crate::script::api::{GroupHandle, Read, Receiver, method_of_both};
use crate::script::failure::Outcome;
use crate::script::library::Operand;
use crate::script::registry::Registry;
use crate::script::value::{Array, Map, Tag, Value};
use crate::script::{budget, library, session};
use crate::world::{Contact, NodeId, Request};

const STEPS_PER_REQUEST: usize = 40;
const STEPS_PER_CONTACT: usize = 10;
const STEPS_PER_MAP: usize = 150;

type Get = fn(&Nodes) -> Outcome<Value>;
type Field = fn(&mut Request) -> &mut Option<DVec3>;

const MOTIONS: [(&str, &str, Field); 2] = [
    ("velocity", "How fast its body's centre of mass moves in the world, in units a second.", |it| &mut it.velocity),
    ("spin", "How fast its body turns about the world's X, Y and Z, in degrees a second.", |it| &mut it.spin),
];

/// `Program::reads_contacts` goes by these names.
#[rustfmt::skip]
const TOUCHES: [(&str, [&str; 2], &str, Get); 3] = [
    ("touching", ["Group"; 2], "The bodies that touched it in the last tick. For a group, those that touched any of it.", touching),
    ("impact", ["number", "Numbers"], "The speed of the hardest hit that it had in the last tick. It is 0 while it rests, rolls or flies.", impact),
    ("contacts", ["array"; 2], "A map for each body that it is `touching`: `node`, `point`, `normal`, `impact`, and `strength`, which is the impulse.", contacts),
];

pub fn register(api: &mut Registry) {
    for (index, (name, description, field)) in MOTIONS.into_iter().enumerate() {
        let read = move |nodes: &Value| {
            let nodes = Nodes::read(nodes)?;
            session::read(|world| nodes.ids().iter().try_for_each(|&node| world.velocity_and_spin(node).map(drop)))?;
            nodes.vectors(|world, node| world.velocity_and_spin(node).map_or(DVec3::ZERO, |motion| motion[index]))
        };
        let write = move |nodes: &Value, value: Value| {
            let nodes = Nodes::read(nodes)?;
            let is_list = value.is(Tag::Array) && matches!(nodes, Nodes::Many(_)) && library::vector(&value).is_err();
            let value = if is_list { Operand::read(value)?.into_value()? } else { value };
            let write = |node, [value]: [Value; 1]| {
                budget::charge(STEPS_PER_REQUEST)?;
                let vector = point(&value, &format!("`{name}`"))?;
                session::try_write(|world| world.request(node).map(|request| *field(request) = Some(vector)))
            };
            nodes.for_each([value], write).map(drop)
        };
        for (receiver, kind, description) in
            [(Receiver::NODE, VECTOR[0], description), (Receiver::GROUP, VECTOR[1], "")]
        {
            receiver.getter(api, name, kind, description, Rc::new(read));
            receiver.setter(api, name, "", Rc::new(write));
        }
    }
    for (name, [one, many], description, get) in TOUCHES {
        let read: Read = Rc::new(move |nodes| get(&Nodes::read(nodes)?));
        Receiver::NODE.read_only(api, name, one, description, read.clone());
        Receiver::GROUP.read_only(api, name, many, "", read);
    }
    let description =
        "Adds `impulse` over its mass to its `velocity`. For a steady force, push by `force * dt` in each tick.";
    method_of_both(api, "push(impulse: vec3)", ["()"; 2], description, |nodes, arguments| {
        nodes.for_each(arguments, |node, [impulse]| push(node, &impulse, None))
    });
    let description = "The same at a world point, which also turns it.";
    method_of_both(api, "push(impulse: vec3, at: vec3)", ["()"; 2], description, |nodes, arguments| {
        nodes.for_each(arguments, |node, [impulse, at]| push(node, &impulse, Some(point(&at, "the point")?)))
    });
}

fn push(node: NodeId, impulse: &Value, at: Option<DVec3>) -> Outcome<()> {
    budget::charge(STEPS_PER_REQUEST)?;
    let impulse = point(impulse, "the impulse")?;
    session::try_write(|world| world.push(node, impulse, at))
}

fn contacts_of(node: NodeId) -> Outcome<Vec<Contact>> {
    let contacts: Vec<_> = session::read(|world| world.contacts(node).map(|all| all.copied().collect()))?;
    budget::charge(STEPS_PER_CONTACT * (1 + contacts.len())).map(|()| contacts)
}

fn touching(nodes: &Nodes) -> Outcome<Value> {
    let mut others = IndexSet::new();
    for &node in nodes.ids() {
        others.extend(contacts_of(node)?.iter().map(|contact| contact.other));
    }
    Ok(GroupHandle::wrap(others))
}

fn impact(nodes: &Nodes) -> Outcome<Value> {
    nodes.each([], |node, []| Ok(contacts_of(node)?.iter().map(|contact| contact.impact).fold(0.0, f64::max).into()))
}

fn contacts(nodes: &Nodes) -> Outcome<Value> {
    let as_map = |Contact { other, point, normal, strength, impact, .. }| {
        let entries: [(_, Value); 5] = [
            ("node", other.into()),
            ("point", point.into()),
            ("normal", normal.into()),
            ("strength", strength.into()),
            ("impact", impact.into()),
        ];
        Value::from(Map::from_iter(entries))
    };
    nodes.each([], |node, []| {
        let contacts = contacts_of(node)?;
        budget::charge(STEPS_PER_MAP * contacts.len())?;
        Ok(contacts.into_iter().map(as_map).collect::<Array>().into())
    })
}
