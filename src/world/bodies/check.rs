//! What is wrong with bodies and joints as they are written.

use std::sync::Arc;

use foldhash::HashSet;

use crate::diagnostic::Diagnostic;
use crate::format::{Body, MAX_BODIES, Shape, Step};
use crate::geometry::MAX_CLOTH_TRIANGLES;
use crate::plan::Drawing;
use crate::world::{NodeId, World};

/// The most triangles of one shape that collides.
pub const MAX_COLLIDER_TRIANGLES: usize = 1_000_000;
/// The most problems that are reported.
pub const MAX_FAULTS: usize = 20;

impl World {
    /// Of a node's many copies, only the first is looked at.
    pub(crate) fn check_bodies(&self) -> Vec<Diagnostic> {
        let mut seen = HashSet::default();
        let nodes = self.bodies.slots.iter().map(|&slot| self.tree.id(slot));
        let distinct = nodes.filter(|&node| seen.insert(Arc::as_ptr(self.blueprint(node))));
        distinct.flat_map(|node| self.body_faults(node)).take(MAX_FAULTS).chain(self.excess_of_bodies()).collect()
    }

    pub(crate) fn excess_of_bodies(&self) -> Option<Diagnostic> {
        let (node, _) = (self.bodies.slots.len() > MAX_BODIES).then(|| self.bodies().nth(MAX_BODIES))??;
        let problem = Diagnostic::error(format!("the scene has more than the limit of {MAX_BODIES} bodies"));
        Some(self.at_field(
            node,
            "body",
            &[],
            problem.hint("use fewer, or give one `Fixed` body to the parent of many shapes"),
        ))
    }

    /// Points a problem at a node's field, if that is written in a file.
    pub(crate) fn at_field(&self, node: NodeId, field: &str, steps: &[Step], problem: Diagnostic) -> Diagnostic {
        match self.blueprint(node).origin_of(field) {
            Some(origin) => steps.iter().fold(origin.join(field), |at, step| at.join(step.clone())).point(problem),
            None => Diagnostic { message: format!("in `{}`: {}", self.path(node), problem.message), ..problem },
        }
    }

    pub(crate) fn body_faults(&self, node: NodeId) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        if let Some(body) = self.body(node) {
            faults.extend(self.fault_of_body(node, body).map(|problem| self.at_field(node, "body", &[], problem)));
            for (number, pin) in body.pins().iter().enumerate() {
                let problem = pin.to.as_ref().and_then(|name| self.nearest_named(node, name).err());
                let steps = ["pins".into(), number.into(), "to".into()];
                faults.extend(problem.map(|problem| self.at_field(node, "body", &steps, problem)));
            }
        }
        if let Some(joint) = &self.content(node).joint {
            let at = |(field, problem): (&str, _)| self.at_field(node, "joint", &[field.into()], problem);
            faults.extend(joint.fault().or_else(|| Some(("to", self.partner(node, joint).err()?))).map(at));
            if self.body(node).is_none_or(|body| body.dynamic().is_none()) {
                let problem = Diagnostic::error("a `joint` needs a `Dynamic` body beside it")
                    .hint("put the joint on the node that moves, with `body: Dynamic()`; a cloth or a rope has `pins`");
                faults.push(self.at_field(node, "joint", &[], problem));
            }
        }
        faults
    }

    fn fault_of_body(&self, node: NodeId, body: &Body) -> Option<Diagnostic> {
        if self.in_overlay(node) {
            return Some(
                Diagnostic::error("a node in the overlay cannot have a body").hint("put it among the `nodes`"),
            );
        }
        let drawing = self.content(node).drawing.as_ref().map(Drawing::at_rest).filter(|drawing| drawing.is_solid());
        let is_over = |drawing: &Arc<Drawing>, limit| drawing.is_solid() && drawing.geometry().triangle_count() > limit;
        let too_fine = |limit| {
            Diagnostic::error(format!("this body has a shape with more than the limit of {limit} triangles"))
                .hint("lower `subdivisions`, or give the body to a simpler shape with `visible: false`")
        };
        match body {
            Body::Rope(_) if !matches!(drawing.and_then(|it| it.shape.as_deref()), Some(Shape::Tube(_))) => Some(
                Diagnostic::error("a `Rope` needs a `Tube` as its shape")
                    .hint("add `shape: Tube(points: [(0, 0, 0), (2, 0, 0)], radius: 0.03)`"),
            ),
            Body::Rope(_) => None,
            Body::Cloth(_) => match drawing {
                Some(drawing) => is_over(drawing, MAX_CLOTH_TRIANGLES).then(|| too_fine(MAX_CLOTH_TRIANGLES)),
                None => Some(
                    Diagnostic::error("a `Cloth` needs a shape with a surface")
                        .hint("add `shape: Plane()`; for a part of a model, put the `body` in `overrides`"),
                ),
            },
            Body::Fixed(_) | Body::Dynamic(_) => {
                let mut drawings = self.members(node).filter_map(|member| self.content(member).drawing.as_ref());
                if drawings.any(|drawing| is_over(drawing, MAX_COLLIDER_TRIANGLES)) {
                    return Some(too_fine(MAX_COLLIDER_TRIANGLES));
                }
                let is_uneven = |above| {
                    let scale = self.pose(above).scale.abs();
                    scale.max_element() > 1.001 * scale.min_element()
                };
                (body.dynamic().is_some() && self.lineage(node).skip(1).any(is_uneven)).then(|| {
                    Diagnostic::warning("a parent is scaled unevenly, so this body is drawn out of shape once it turns")
                        .hint("give the parent one number as its `scale`, or make this node its sibling")
                })
            }
        }
    }
}
