//! Which solids a node's `combine` children act on, and with what. Nothing is cut here.

use std::sync::Arc;

use foldhash::HashSet;
use glam::DAffine3;

use crate::diagnostic::Diagnostic;
use crate::format::Combine;
use crate::geometry::Recipe;
use crate::world::{NodeId, World};

/// The limits on all that is combined below one node. A cutter counts once for each solid that it cuts.
const MAX_OPERANDS: usize = 1024;
const MAX_TRIANGLES: usize = 1_000_000;
const MAX_NESTING: usize = 16;

/// A solid that is drawn at one node.
pub(super) struct Body {
    pub host: NodeId,
    pub recipe: Recipe,
    /// The node of each of the recipe's sources.
    pub sources: Vec<NodeId>,
    /// From the recipe's space to that of the node at hand.
    matrix: DAffine3,
}

impl Body {
    /// `None` if it has no size, and so no space of its own.
    fn own_from_outer(&self) -> Option<DAffine3> {
        Some(self.matrix.inverse()).filter(|matrix| matrix.is_finite())
    }
}

/// Which of the solids below a node it stands for, beside its own shape.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    OwnShape,
    ModelParts,
    Everything,
}

/// All that is combined below one node.
#[derive(Default)]
pub(super) struct Assembly {
    /// Empty if there is an error.
    pub bodies: Vec<Body>,
    /// The nodes whose shapes are operands, and so are not drawn.
    pub operands: Vec<NodeId>,
    /// The top node, and then every other that has a part in it.
    pub members: Vec<NodeId>,
    /// Each with the node that it is about, and no place yet.
    pub problems: Vec<(NodeId, Diagnostic)>,
}

struct Gatherer<'a> {
    world: &'a World,
    /// Set when looking for mistakes, which hidden nodes may have too.
    is_checking: bool,
    assembly: Assembly,
    /// The levels of operands around the node at hand.
    nesting: usize,
    /// The steps made so far, and their triangles.
    size: (usize, usize),
    is_refused: bool,
}

impl World {
    /// What is combined below `top`, less what is hidden unless `is_checking`.
    pub(super) fn assembly(&self, top: NodeId, is_checking: bool) -> Assembly {
        let assembly = Assembly::default();
        let mut gatherer = Gatherer { world: self, is_checking, assembly, nesting: 0, size: (0, 0), is_refused: false };
        let mut bodies = gatherer.bodies(top, Reach::OwnShape);
        let is_sound = !gatherer.assembly.problems.iter().any(|(_, problem)| problem.is_error());
        bodies.retain(|body| is_sound && body.recipe.has_steps());
        Assembly { bodies, ..gatherer.assembly }
    }

    /// Every assembly in the scene. An operand that is out of place gives one that has only a problem.
    pub(super) fn assemblies(&self, is_checking: bool) -> Vec<Assembly> {
        let (mut tops, mut assemblies, mut taken) = (Vec::new(), Vec::new(), HashSet::default());
        for (node, depth) in self.descendants(None).filter(|&(node, _)| self.content(node).combine.is_some()) {
            let (fault, hint) = match self.parent(node) {
                _ if self.in_overlay(node) => {
                    ("cannot be combined in the overlay", "solids are combined among `nodes`")
                }
                None => {
                    ("has no parent to be combined with", "move it into the `children` of the solid that it changes")
                }
                Some(parent) => {
                    tops.push((depth, parent));
                    continue;
                }
            };
            let problems = vec![(node, Diagnostic::error(format!("`{}` {fault}", self.path(node))).hint(hint))];
            assemblies.push(Assembly { members: vec![node], problems, ..Assembly::default() });
        }
        tops.sort_unstable();
        tops.dedup();
        for (_, top) in tops {
            if !taken.contains(&top) && (is_checking || self.is_shown(top)) {
                let assembly = self.assembly(top, is_checking);
                taken.extend(assembly.members.iter().copied());
                assemblies.push(assembly);
            }
        }
        assemblies
    }
}

impl Gatherer<'_> {
    /// The solids that a node stands for, once its operands have been combined with them.
    fn bodies(&mut self, node: NodeId, outer: Reach) -> Vec<Body> {
        let (world, is_checking) = (self.world, self.is_checking);
        let content = world.content(node);
        self.assembly.members.push(node);
        let (operands, plain): (Vec<_>, Vec<_>) = world
            .children(Some(node))
            .filter(|&child| is_checking || world.is_visible(child))
            .partition(|&child| world.content(child).combine.is_some());

        let own_reach = match (&content.model, &content.drawing) {
            (Some(_), _) => Reach::ModelParts,
            (None, Some(_)) => Reach::OwnShape,
            (None, None) => Reach::Everything,
        };
        let reach = if outer == Reach::OwnShape { own_reach } else { outer };
        let is_within = |reach: Reach, child: NodeId| {
            reach == Reach::Everything || (reach == Reach::ModelParts && world.blueprint(child).model_node.is_some())
        };
        // Lines and labels that are merely nearby are left alone.
        let drawing = content.drawing.as_ref().filter(|drawing| outer == Reach::OwnShape || drawing.is_solid());
        let mut bodies = Vec::from_iter(drawing.map(|drawing| {
            let geometry = drawing.geometry();
            let matrix = DAffine3::from_translation(geometry.origin);
            Body { host: node, recipe: Recipe::of(geometry, drawing.size()), sources: vec![node], matrix }
        }));
        self.assembly.operands.extend((self.nesting > 0 && drawing.is_some()).then_some(node));
        // These belong to a group further up, and this node's operands do not reach them.
        let mut others = Vec::new();
        for child in plain.into_iter().filter(|&child| is_within(reach, child)) {
            let below = self.in_parent(child, reach);
            if is_within(own_reach, child) { bodies.extend(below) } else { others.extend(below) }
        }
        if let Some(model) = &content.model {
            if !model.rig.bent.is_empty() {
                let message =
                    format!("`{}` cannot be combined, since skins or morph targets bend it", world.path(node));
                self.report(node, Diagnostic::error(message).hint("export the model in one pose, without them"));
            }
            bodies = self.with_open_parts_welded(bodies);
        }
        for operand in operands {
            self.combine(&mut bodies, node, operand);
        }
        bodies.extend(others);
        bodies
    }

    fn in_parent(&mut self, node: NodeId, reach: Reach) -> Vec<Body> {
        let matrix = self.world.local_matrix(node);
        self.bodies(node, reach).into_iter().map(|body| Body { matrix: matrix * body.matrix, ..body }).collect()
    }

    /// A model has a part for each material, and those are often closed only together.
    fn with_open_parts_welded(&mut self, parts: Vec<Body>) -> Vec<Body> {
        let triangles = parts.iter().map(|part| part.recipe.triangle_count()).sum();
        if parts.len() < 2 || !self.allows(parts[0].host, (0, triangles)) {
            return parts;
        }
        let (mut closed, open): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| self.is_closed(part));
        closed.extend(open.into_iter().reduce(|mut whole, part| {
            whole.recipe.weld(&part.recipe, whole.own_from_outer().unwrap_or_default() * part.matrix);
            whole.sources.extend(part.sources);
            whole
        }));
        closed
    }

    fn combine(&mut self, bodies: &mut Vec<Body>, parent: NodeId, operand: NodeId) {
        let Some(&how) = self.world.content(operand).combine.as_deref() else { return };
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            self.refuse(operand, format!("is nested in over {MAX_NESTING} combined solids"), "put some side by side");
        }
        let mut tools = self.in_parent(operand, Reach::OwnShape);
        self.nesting -= 1;

        let nothing = |host| Body { host, recipe: Recipe::default(), sources: Vec::new(), matrix: DAffine3::IDENTITY };
        if how == Combine::Union && bodies.is_empty() {
            bodies.push(nothing(parent));
        } else if bodies.is_empty() && self.is_checking && !self.has_failed_to_load(parent) {
            let problem = Diagnostic::warning(format!("`{}` has nothing to cut", self.world.path(operand)));
            self.report(operand, problem.hint("give its parent a `shape`, a `model` or other children"));
        }
        // What is kept lies in any of the operand's solids, so they must be one.
        if how == Combine::Intersect && tools.len() != 1 {
            let mut all = [nothing(operand)];
            tools.drain(..).for_each(|tool| self.add_step(&mut all, Combine::Union, tool));
            tools.extend(all);
        }
        let count = if how == Combine::Union { 1 } else { bodies.len() };
        tools.into_iter().for_each(|tool| self.add_step(&mut bodies[..count], how, tool));
    }

    fn add_step(&mut self, bodies: &mut [Body], how: Combine, tool: Body) {
        let untouched = bodies.iter().filter(|body| !body.recipe.has_steps()).map(|body| body.recipe.triangle_count());
        // A tool with steps of its own has been counted once already.
        let uses = bodies.len().saturating_sub(tool.recipe.has_steps().into());
        let triangles = untouched.sum::<usize>() + uses * tool.recipe.triangle_count();
        let size = (self.size.0 + bodies.len(), self.size.1 + triangles);
        if !self.allows(tool.host, size) {
            return;
        }
        self.size = size;
        bodies.iter().chain([&tool]).for_each(|body| self.check_closed(body));
        let recipe = Arc::new(tool.recipe);
        for body in bodies {
            if let Some(own_from_outer) = body.own_from_outer() {
                body.recipe.push(how, recipe.clone(), own_from_outer * tool.matrix);
                body.sources.extend(&tool.sources);
            }
        }
    }

    fn is_closed(&self, body: &Body) -> bool {
        body.recipe.has_steps() || self.world.catalog.combinations.is_closed(&body.recipe)
    }

    fn check_closed(&mut self, body: &Body) {
        let is_solid = self.world.content(body.host).drawing.as_ref().is_none_or(|drawing| drawing.is_solid());
        if is_solid && self.is_closed(body) {
            return;
        }
        let hint = match self.world.blueprint(body.host).model_node {
            Some(_) => "its surface has holes, or faces that point the wrong way: mend it in a modelling program",
            None => "use a shape with an inside: a thin `Box` for a `Plane`, a `Tube` for a `Line`, and capped ends",
        };
        let message = format!("`{}` is not a closed solid, so it cannot be combined", self.world.path(body.host));
        self.report(body.host, Diagnostic::error(message).hint(hint));
    }

    /// Such a node's own problem has been reported.
    fn has_failed_to_load(&self, node: NodeId) -> bool {
        ["shape", "model"].iter().any(|field| self.world.blueprint(node).origin_of(field).is_some())
    }

    fn allows(&mut self, node: NodeId, (steps, triangles): (usize, usize)) -> bool {
        if steps > MAX_OPERANDS {
            let excess = format!("is past the limit of {MAX_OPERANDS} operands in one combined solid");
            self.refuse(node, excess, "split it into several solids, or use an `Extrusion` with `holes`");
        } else if triangles > MAX_TRIANGLES {
            let excess = format!("is past the limit of {MAX_TRIANGLES} triangles in one combined solid");
            self.refuse(node, excess, "lower `segments`, or use a simpler model");
        }
        !self.is_refused
    }

    fn refuse(&mut self, node: NodeId, excess: String, hint: &str) {
        if !std::mem::replace(&mut self.is_refused, true) {
            self.report(node, Diagnostic::error(format!("`{}` {excess}", self.world.path(node))).hint(hint));
        }
    }

    fn report(&mut self, node: NodeId, problem: Diagnostic) {
        self.assembly.problems.push((node, problem));
    }
}
