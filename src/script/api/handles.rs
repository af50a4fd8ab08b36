//! How script values refer to nodes, and go on doing so after a save.

use std::fmt;


use super::fields::Fields;
use super::scene::MaterialsHandle;
use super::{InputHandle, ParamsHandle, SceneHandle};
use crate::script::carry::Succession;
use crate::script::library::{self, Outcome, Registry, fail_with};
use crate::script::session;
use crate::world::{Group, NodeId, World};

/// `None` for a node that a save has taken away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeHandle(Option<NodeId>);

impl From<NodeId> for NodeHandle {
    fn from(node: NodeId) -> Self {
        Self(Some(node))
    }
}

impl NodeHandle {
    /// A node as a script value, or `()` for none.
    pub fn wrap(node: impl Into<Option<NodeId>>) -> Value {
        node.into().map_or(Value::Unit, |node| Value::from(Self::from(node)))
    }

    /// The node that an argument must be.
    pub fn read(value: &Value) -> Outcome<NodeId> {
        value.read_lock::<Self>().ok_or_else(|| library::unexpected("a node", value))?.id()
    }

    #[inline]
    pub fn living(self, world: &World) -> Option<NodeId> {
        self.0.filter(|&node| world.contains(node))
    }

    #[inline]
    pub fn id(self) -> Outcome<NodeId> {
        let removed = || fail_with("this node has been removed", "test `node.exists` before using it");
        session::read(|world| self.living(world)).ok_or_else(removed)
    }

    pub(super) fn follow(&mut self, succession: Succession) {
        self.0 = self.0.and_then(succession.new_id);
    }
}

/// Nodes that are removed drop out of it.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupHandle(pub Group);

impl GroupHandle {
    pub fn wrap(nodes: impl IntoIterator<Item = NodeId>) -> Value {
        Value::from(Self(Group::new(nodes.into_iter().collect())))
    }

    /// Keeps the answer, so that the next one is quick.
    pub fn living(&mut self) -> Group {
        self.0 = session::read(|world| world.living(&self.0));
        self.0.clone()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.0.nodes())
    }

    pub(super) fn follow(&mut self, succession: Succession) {
        if !self.0.nodes().iter().all(|&node| (succession.new_id)(node) == Some(node)) {
            self.0 = Group::new(self.0.nodes().iter().copied().filter_map(succession.new_id).collect());
        }
    }
}

impl fmt::Display for GroupHandle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a group of {} {}", self.0.len(), if self.0.len() == 1 { "node" } else { "nodes" })
    }
}

impl IntoIterator for GroupHandle {
    type Item = NodeHandle;
    type IntoIter = Box<dyn Iterator<Item = NodeHandle>>;

    /// Skips a node that the loop's body has removed before its turn.
    fn into_iter(self) -> Self::IntoIter {
        let nodes = (0..self.0.len()).map(move |row| self.0.nodes()[row]);
        Box::new(nodes.filter(|&node| session::read(|world| world.contains(node))).map(NodeHandle::from))
    }
}

pub fn register_types(engine: &mut Engine) {
    engine.register_type_with_name::<SceneHandle>("Scene").register_type_with_name::<MaterialsHandle>("Materials");
    engine.register_type_with_name::<NodeHandle>("Node").register_type_with_name::<GroupHandle>("Group");
    engine.register_type_with_name::<ParamsHandle>("Params").register_type_with_name::<InputHandle>("Input");
    engine.register_type_with_name::<Fields>("Fields").register_iterator::<GroupHandle>();
}

pub fn register(api: &mut Registry) {
    for (symbol, when_same) in [("==", true), ("!=", false)] {
        api.function(&format!("{symbol}(a: Node, b: Node) -> bool"), "", move |a: NodeHandle, b: NodeHandle| {
            (a == b) == when_same
        });
        let signature = format!("{symbol}(a: Group, b: Group) -> bool");
        api.function(&signature, "", move |mut a: GroupHandle, mut b: GroupHandle| {
            (a.living() == b.living()) == when_same
        });
    }
    for name in ["to_string", "to_debug"] {
        api.function(&format!("{name}(node: Node) -> string"), "", |node: NodeHandle| {
            session::read(|world| {
                node.living(world).map_or_else(|| "a removed node".to_owned(), |node| world.path(node))
            })
        });
        api.function(&format!("{name}(group: Group) -> string"), "", |mut group: GroupHandle| {
            GroupHandle(group.living()).to_string()
        });
    }
}

/// Points a handle from before a save at what its nodes have become.
pub fn follow_nodes(value: &mut Value, succession: Succession) {
    value.write_lock::<NodeHandle>().into_iter().for_each(|mut node| node.follow(succession));
    value.write_lock::<GroupHandle>().into_iter().for_each(|mut group| group.follow(succession));
    value.write_lock::<Fields>().into_iter().for_each(|mut fields| fields.follow(succession));
}

/// Whether two handles stand for the same things in `world`, or `None` if the first is no handle on nodes.
pub fn same_handle(first: &Value, second: &Value, world: &World) -> Option<bool> {
    if let Some(first) = first.read_lock::<NodeHandle>() {
        return Some(
            second.read_lock::<NodeHandle>().is_some_and(|second| first.living(world) == second.living(world)),
        );
    }
    if let Some(first) = first.read_lock::<GroupHandle>() {
        let same = |second: &GroupHandle| world.living(&first.0) == world.living(&second.0);
        return Some(second.read_lock::<GroupHandle>().is_some_and(|second| same(&second)));
    }
    let first = first.read_lock::<Fields>()?;
    Some(second.read_lock::<Fields>().is_some_and(|second| *first == *second))
}
