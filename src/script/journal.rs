//! Undoing one script's writes without a snapshot of the world before each of 10,000 scripts.
//!
//! One snapshot serves many runs. To undo a run, the writes of those before it are made again on the snapshot.

use crate::world::{Channel, NodeId, World};

/// A run that writes more nodes than this is followed by a new snapshot, which is cheaper by then.
const MAX_RECORDED_PER_RUN: usize = 256;

enum Change {
    /// The commonest, which needs no allocation.
    Set(NodeId, Channel, f64),
    Other(Box<dyn Fn(&mut World)>),
}

#[derive(Default)]
pub struct Journal {
    changes: Vec<Change>,
    /// How many of the changes are from runs that succeeded.
    committed: usize,
    size_of_run: usize,
}

impl Journal {
    #[inline]
    pub fn record_set(&mut self, node: NodeId, channel: Channel, value: f64) {
        self.push(1, || Change::Set(node, channel, value));
    }

    #[inline]
    pub fn record(&mut self, size: usize, change: impl Fn(&mut World) + 'static) {
        self.push(size.max(1), || Change::Other(Box::new(change)));
    }

    #[inline]
    fn push(&mut self, size: usize, change: impl FnOnce() -> Change) {
        self.size_of_run += size;
        if self.size_of_run <= MAX_RECORDED_PER_RUN {
            self.changes.push(change());
        }
    }

    /// Keeps the writes of the run that has just ended.
    #[inline]
    pub fn commit(&mut self, world: &World, snapshot: &mut World) {
        if std::mem::take(&mut self.size_of_run) > MAX_RECORDED_PER_RUN {
            *snapshot = world.clone();
            self.changes.clear();
        }
        self.committed = self.changes.len();
    }

    /// Undoes the writes of the run that has just ended.
    pub fn roll_back(&mut self, world: &mut World, snapshot: &mut World) {
        if self.size_of_run == 0 {
            return;
        }
        for change in &self.changes[..self.committed] {
            match change {
                Change::Set(node, channel, value) => snapshot.set(*node, *channel, *value),
                Change::Other(change) => change(snapshot),
            }
        }
        *world = snapshot.clone();
        *self = Self::default();
    }
}
