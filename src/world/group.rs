//! Many nodes, read and written as whole columns.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::{NodeId, Slots, World};

/// A list of nodes that is cheap to clone.
#[derive(Clone, Debug)]
pub struct Group(Arc<Members>);

#[derive(Debug)]
struct Members {
    nodes: Vec<NodeId>,
    slots: Slots,
    /// The last tree that all the nodes were seen in.
    alive_at: AtomicU64,
    /// Those left in the last tree that lacked some.
    survivors: Mutex<Option<(u64, Group)>>,
    /// With the tree that they were found in.
    copy_numbers: Mutex<(u64, CopyNumbers)>,
}

type CopyNumbers = Arc<[(u32, u32)]>;

impl Group {
    pub fn new(nodes: Vec<NodeId>) -> Self {
        let slots = Slots::new(nodes.iter().map(|node| node.slot()).collect());
        Self(Arc::new(Members {
            nodes,
            slots,
            alive_at: AtomicU64::new(0),
            survivors: Mutex::default(),
            copy_numbers: Mutex::default(),
        }))
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.0.nodes
    }

    pub fn slots(&self) -> &Slots {
        &self.0.slots
    }

    pub fn len(&self) -> usize {
        self.0.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.nodes.is_empty()
    }
}

impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.nodes() == other.nodes()
    }
}

impl Eq for Group {}

impl Hash for Group {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len(), self.nodes().first(), self.nodes().last()).hash(state);
    }
}

impl World {
    /// The group without the nodes that have been removed. It costs nothing while the tree stays the same.
    pub fn living(&self, group: &Group) -> Group {
        if group.0.alive_at.load(Ordering::Relaxed) != self.tree.stamp {
            let mut survivors = group.0.survivors.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, survivors)) = survivors.as_ref().filter(|(stamp, _)| *stamp == self.tree.stamp) {
                return survivors.clone();
            }
            if !group.nodes().iter().all(|&node| self.contains(node)) {
                let left = Group::new(group.nodes().iter().copied().filter(|&node| self.contains(node)).collect());
                return survivors.insert((self.tree.stamp, left)).1.clone();
            }
            group.0.alive_at.store(self.tree.stamp, Ordering::Relaxed);
        }
        group.clone()
    }

    /// `copy_number` for each node of a group that `living` has returned, or 0 of 1.
    pub fn copy_numbers(&self, group: &Group) -> CopyNumbers {
        let (stamp, numbers) = &mut *group.0.copy_numbers.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(stamp, self.tree.stamp) != self.tree.stamp {
            *numbers = group.nodes().iter().map(|&node| self.copy_number(node, None).unwrap_or((0, 1))).collect();
        }
        numbers.clone()
    }
}
