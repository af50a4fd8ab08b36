//! One node or a group of them. A group gives a column where a node gives a value.

use glam::DVec3;

use super::{GroupHandle, NodeHandle};
use crate::script::library::{self, Column, Element, Outcome, Operand, Vec3, Vectors, fail_with};
use crate::script::{budget, session};
use crate::world::{Group, NodeId, World};

/// Nodes that are all there.
#[derive(Clone, Debug, PartialEq)]
pub enum Nodes {
    One(NodeId),
    Many(Group),
}

impl Nodes {
    #[inline]
    pub fn read(value: &mut Value) -> Outcome<Self> {
        if let Some(node) = value.read_lock::<NodeHandle>() {
            return node.id().map(Self::One);
        }
        let group = value.write_lock::<GroupHandle>().map(|mut group| group.living());
        group.map(Self::Many).ok_or_else(|| library::unexpected("a node or a group", value))
    }

    pub fn ids(&self) -> &[NodeId] {
        match self {
            Self::One(node) => std::slice::from_ref(node),
            Self::Many(group) => group.nodes(),
        }
    }

    fn ask<T>(&self, query: impl Fn(&World, NodeId) -> T) -> Outcome<Vec<T>> {
        budget::charge(self.ids().len())?;
        Ok(session::read(|world| self.ids().iter().map(|&node| query(world, node)).collect()))
    }

    /// A number, boolean or colour for each.
    pub fn values<T: Element>(&self, query: impl Fn(&World, NodeId) -> T) -> Outcome<Value> {
        Ok(match *self {
            Self::One(node) => Value::from(session::read(|world| query(world, node))),
            Self::Many(_) => Value::from(Column::from(self.ask(query)?)),
        })
    }

    /// A vector for each, worked out from the matrices of it and the nodes above it.
    pub fn vectors(&self, query: impl Fn(&World, NodeId) -> DVec3) -> Outcome<Value> {
        self.charge_for_matrices()?;
        let vectors = self.ask(query)?;
        let axis = |axis: usize| Column::collect(vectors.iter().map(|vector| vector[axis]));
        Ok(match self {
            Self::One(_) => Value::from(vectors[0]),
            Self::Many(_) => Value::from(Vectors { axes: [0, 1, 2].map(axis), assigned: [false; 3] }),
        })
    }

    pub fn charge_for_matrices(&self) -> Outcome<()> {
        const WORK_PER_MATRIX: usize = 4;
        budget::charge(session::read(|world| {
            WORK_PER_MATRIX * self.ids().iter().map(|&node| world.lineage(node).count()).sum::<usize>()
        }))
    }

    /// Calls `call` for each node, with its row of each argument that is a column or a group.
    /// The results make a column or a group if they can, and otherwise an array.
    pub fn each<const N: usize>(
        &self,
        arguments: [Value; N],
        call: impl Fn(NodeId, [Value; N]) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let group = match self {
            Self::One(node) => return call(*node, arguments),
            Self::Many(group) => group,
        };
        budget::charge(group.len())?;
        let rows: Vec<_> = arguments.into_iter().map(|value| Rows::of(value, group.len())).collect::<Outcome<_>>()?;
        let mut results = Array::new();
        for (row, &node) in group.nodes().iter().enumerate() {
            // An earlier call may have removed it.
            if session::read(|world| world.contains(node)) {
                results.push(call(node, library::try_array(|argument| rows[argument].at(row))?)?);
                budget::make_room(0)?;
            }
        }
        Ok(gather(results))
    }

    /// As [`Self::each`], with no result.
    pub fn for_each<const N: usize>(
        &self,
        arguments: [Value; N],
        call: impl Fn(NodeId, [Value; N]) -> Outcome<()>,
    ) -> Outcome<Value> {
        self.each(arguments, |node, arguments| call(node, arguments).map(Value::from)).map(|_| Value::Unit)
    }
}

fn gather(results: Array) -> Value {
    let node_of = |result: &Value| NodeHandle::read(result).ok();
    let is_row = |result: &Value| result.is_int() || result.is_float() || result.is_bool() || result.is_variant();
    if results.first().is_some_and(Value::is::<NodeHandle>) && results.iter().all(Value::is::<NodeHandle>) {
        return GroupHandle::wrap(results.iter().filter_map(node_of));
    }
    let column = results.iter().all(is_row).then(|| Operand::read(results.clone().into()).and_then(Operand::into_value));
    column.and_then(Result::ok).unwrap_or_else(|| results.into())
}

/// An argument of a group's method.
enum Rows {
    Same(Value),
    Column(Operand),
    Group(Group),
    Texts(Array),
}

impl Rows {
    fn of(mut value: Value, len: usize) -> Outcome<Self> {
        let group = value.write_lock::<GroupHandle>().map(|mut group| group.living());
        let is_texts =
            value.as_array_ref().is_ok_and(|items| !items.is_empty() && items.iter().all(Value::is_string));
        let (found, rows) = match group {
            Some(group) => (group.len(), Self::Group(group)),
            None if is_texts => {
                let texts: Array = value.cast();
                (texts.len(), Self::Texts(texts))
            }
            None if library::column_types().any(|id| id == value.type_id()) => {
                let column = Operand::read(value)?;
                (column.rows().unwrap_or(0), Self::Column(column))
            }
            None => (len, Self::Same(value)),
        };
        expect_rows(Some(found), len).map(|()| rows)
    }

    fn at(&self, row: usize) -> Outcome<Value> {
        match self {
            Self::Same(value) => Ok(value.clone()),
            Self::Column(column) => column.row(row).into_value(),
            Self::Group(group) => Ok(NodeHandle::wrap(group.nodes()[row])),
            Self::Texts(texts) => Ok(texts[row].clone()),
        }
    }
}

/// A single value, with `None` for its rows, suits any group.
pub fn expect_rows(rows: Option<usize>, nodes: usize) -> Outcome<()> {
    match rows.filter(|&rows| rows != nodes) {
        Some(rows) => Err(fail_with(
            format!("this has {rows} rows, but the group has {nodes} nodes"),
            "give one value for all, or one for each; nodes that are removed leave their groups",
        )),
        None => Ok(()),
    }
}
