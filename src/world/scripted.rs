//! The nodes that have a script.

use std::path::Path;
use std::sync::Arc;

use super::{NodeId, World};

/// Sorting one node into document order costs about as much as walking past this many.
const SORTING_COST: usize = 16;

impl World {
    pub fn script(&self, node: NodeId) -> Option<&Arc<Path>> {
        self.blueprint(node).script.as_ref()
    }

    /// The nodes that have a script, in document order.
    pub fn scripted_nodes(&self) -> impl Iterator<Item = (NodeId, &Arc<Path>)> {
        let are_few = self.scripted.len() * SORTING_COST < self.tree.living();
        let mut few = if are_few { Vec::from_iter(self.scripted.iter().copied()) } else { Vec::new() };
        few.sort_by_cached_key(|&slot| self.tree.place_in_document(slot));
        let all = (!are_few).then(|| self.nodes()).into_iter().flatten();
        let nodes = few.into_iter().map(|slot| self.tree.id(slot)).chain(all);
        nodes.filter_map(|node| Some((node, self.script(node)?))).filter(|&(node, _)| !self.is_stand_in(node))
    }

    /// Changes whenever `scripted_nodes` does.
    pub fn scripted_stamp(&self) -> u64 {
        self.scripted_stamp
    }
}
