//! Which nodes make up a body, and which body a joint or a pin leads to.

use crate::diagnostic::Diagnostic;
use crate::format::Joint;
use crate::plan::Label;
use crate::world::{NodeId, World};

impl World {
    /// Whether a node's body is only a part of a `Dynamic` body above it, which carries it along.
    pub(crate) fn is_carried(&self, node: NodeId) -> bool {
        let is_dynamic = |above| self.body(above).is_some_and(|body| body.dynamic().is_some());
        self.body(node).is_some_and(|body| body.is_driven()) && self.lineage(node).skip(1).any(is_dynamic)
    }

    /// The rigid body that a node is, or is a part of.
    pub(crate) fn rigid_body_of(&self, node: NodeId) -> Option<NodeId> {
        let is_rigid = |&above: &NodeId| self.body(above).is_some_and(|body| body.is_rigid());
        self.lineage(node).filter(is_rigid).find(|&above| !self.is_carried(above))
    }

    /// A body's node and those below it, without other bodies and what is below them.
    pub(crate) fn members(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        let mut skipped_depth = usize::MAX;
        let below = self.descendants(Some(top)).filter(move |&(node, depth)| {
            if depth <= skipped_depth {
                skipped_depth = if self.body(node).is_some() && !self.is_carried(node) { depth } else { usize::MAX };
            }
            skipped_depth == usize::MAX
        });
        std::iter::once(top).chain(below.map(|(node, _)| node))
    }

    /// The node that a `to` names.
    pub(crate) fn nearest_named(&self, node: NodeId, name: &str) -> Result<NodeId, Diagnostic> {
        match self.find_nearest(node, name) {
            None => Err(self.no_match(name, None)),
            Some(found) if found == node => {
                Err(Diagnostic::error(format!("`{name}` is this node itself")).hint("name another, or leave `to` out"))
            }
            Some(found) => Ok(found),
        }
    }

    /// The body that a node's joint leads to, or `None` for the world.
    pub(crate) fn partner(&self, node: NodeId, joint: &Joint) -> Result<Option<NodeId>, Diagnostic> {
        let (label, parent) = (self.label(node), self.parent(node));
        let name = match (joint.to(), label.copy) {
            (Some(to), Some(copy)) if label.name == Some(to) => {
                copy.checked_sub(1).map(|before| Label { copy: Some(before), ..label }.to_string())
            }
            (to, _) => to.map(str::to_owned),
        };
        let Some(name) = name else { return Ok(parent.and_then(|parent| self.rigid_body_of(parent))) };
        match self.rigid_body_of(self.nearest_named(node, &name)?) {
            Some(body) if body != node => Ok(Some(body)),
            Some(_) => {
                Err(Diagnostic::error(format!("`{name}` is a part of this very body"))
                    .hint("give it a `body` of its own"))
            }
            None => Err(Diagnostic::error(format!("`{name}` has no rigid body to join to"))
                .hint("give it `body: Fixed()`, or leave `to` out to join to the world")),
        }
    }
}
