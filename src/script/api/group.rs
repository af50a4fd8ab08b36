//! What a group has besides the properties of its nodes.

use std::ops::Range;
use std::rc::Rc;


use super::nodes::Nodes;
use super::{GroupHandle, NodeHandle, Receiver, accessor};
use crate::script::budget;
use crate::script::library::{self, Each, Outcome, READ_ONLY, Registry, fail_with, work};
use crate::world::NodeId;

pub fn register(api: &mut Registry) {
    let group = Receiver::GROUP;
    let len = |group: &mut Value| Ok((Nodes::read(group)?.ids().len() as i64).into());
    group.read_only(api, "len", "int", "How many nodes it has. Those that are removed leave it.", Rc::new(len));
    group.method(api, "len() -> int", "", move |group, []| len(group));
    group.method(api, "is_empty() -> bool", "Whether it has no nodes.", |group, []| {
        Ok(Nodes::read(group)?.ids().is_empty().into())
    });
    group.method(api, "contains(node: Node) -> bool", "Whether a node is in it: `node in group`.", |group, [node]| {
        let nodes = Nodes::read(group)?;
        budget::charge_rows(nodes.ids().len(), Pace::Plain)?;
        Ok(NodeHandle::read(&node).is_ok_and(|node| nodes.ids().contains(&node)).into())
    });
    group.method(
        api,
        "to_array() -> array",
        "Its nodes as an array. A `for` loop takes a group as it is.",
        |group, []| Ok(Nodes::read(group)?.ids().iter().map(|&node| NodeHandle::wrap(node)).collect::<Array>().into()),
    );
    let description = "A group of the nodes and groups in an array, in that order.";
    api.function("group(nodes: array) -> Group", description, join);
    group.method(api, "+(other) -> Group", "", |group, [other]| join(vec![group.take(), other]));

    let any = Tags::ANY;
    let description = "One node, counted from the end if negative; or the group that a range, a column of booleans \
        or a column of row numbers picks.";
    let get = accessor(|arguments| pick(Nodes::read(arguments[0])?.ids(), arguments[1].take()));
    api.raw(&[group.id, any], "get [](group: Group, rows) -> value", description, get);
    let set = accessor(|arguments| match arguments[2].is::<NodeHandle>() || arguments[2].is::<GroupHandle>() {
        true => Ok(Value::Unit),
        false => Err(fail_with("a group's nodes cannot be replaced", "set a property: `group[0].position = ..`")),
    });
    api.raw(&[group.id, any, any], "set [](group: Group, rows, value)", READ_ONLY, set);
}

fn join(items: Array) -> Outcome<Value> {
    let mut nodes = Vec::new();
    for mut item in items {
        let more = Nodes::read(&mut item)?;
        budget::make_room(size_of_val(nodes.as_slice()) + size_of_val(more.ids()))?;
        nodes.extend_from_slice(more.ids());
    }
    Ok(GroupHandle::wrap(nodes))
}

fn pick(nodes: &[NodeId], index: Value) -> Outcome<Value> {
    if let Some(range) = index.read_lock::<Range<i64>>() {
        let [start, end] = [range.start, range.end].map(|row| row.clamp(0, nodes.len() as i64) as usize);
        return Ok(GroupHandle::wrap(nodes[start..end.max(start)].iter().copied()));
    }
    if let Ok(row) = index.as_int()
        && !(-(nodes.len() as i64)..nodes.len() as i64).contains(&row)
    {
        return Err(fail_with(format!("there is no node {row} in a group of {}", nodes.len()), "they count from 0"));
    }
    Ok(match library::picked_rows(index, nodes.len())? {
        Each::One(row) => NodeHandle::wrap(nodes[row as usize]),
        Each::Many(rows) => GroupHandle::wrap(rows.values().iter().map(|&row| nodes[row as usize])),
    })
}
