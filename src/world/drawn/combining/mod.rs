//! The world with its booleans done: each combined solid is an ordinary drawing, and its operands draw nothing.
//!
//! Frames, rays, bounds and exports all start from that world, so none of them knows about booleans. Faces with another
//! material are drawn by a child that only that world has.

mod gather;

use std::sync::{Arc, Mutex};

use foldhash::HashSet;
use glam::DVec3;

use crate::diagnostic::Diagnostic;
use crate::format::Color;
use crate::geometry::{Geometry, Pieces};
use crate::plan::{Blueprint, Content, Drawing, Paint};
use crate::world::storage::effort;
use crate::world::{Derived, NodeId, World};
use gather::{Assembly, Body};

const MAX_PROBLEMS: usize = 20;
/// A script that asks for a ray or a box pays for the cuts that this takes, but never so much that one cut stops it.
const STEPS_PER_TRIANGLE: usize = 1000;
const MOST_STEPS: usize = 30_000_000;
const STEPS_PER_MEMBER: usize = 20;

#[derive(Debug, Default)]
pub(crate) struct Combining {
    /// The world that was last given, and the same with its booleans done.
    last: Option<[World; 2]>,
    outcomes: Vec<Outcome>,
    /// What is worked out from the combined worlds.
    derived: Option<Arc<Mutex<Derived>>>,
}

/// What one assembly changes in the world.
#[derive(Debug)]
struct Outcome {
    members: Vec<NodeId>,
    contents: Vec<(NodeId, Arc<Content>)>,
    /// The children to add, each with its parent and the colour that a script gave its faces.
    children: Vec<(NodeId, Arc<Blueprint>, Option<Color>)>,
    /// Holding these keeps them in the cache.
    pieces: Vec<Pieces>,
    problems: Vec<(NodeId, Diagnostic)>,
}

/// Faces are drawn together if they agree in material, in a script's colour, and in their shape's own colour.
type Look<'a> = (&'a Paint, Option<Color>, Color);

impl Outcome {
    fn new(world: &World, Assembly { bodies, operands, members, problems }: Assembly) -> Self {
        effort::add(10 * STEPS_PER_MEMBER * members.len());
        let mut outcome = Self { members, contents: Vec::new(), children: Vec::new(), pieces: Vec::new(), problems };
        operands.into_iter().for_each(|operand| outcome.redraw(world, operand, None));
        bodies.iter().for_each(|body| outcome.add(world, body));
        outcome
    }

    fn redraw(&mut self, world: &World, node: NodeId, drawing: Option<Arc<Drawing>>) {
        self.contents.push((node, Arc::new(Content { drawing, ..world.content(node).clone() })));
    }

    fn add(&mut self, world: &World, body: &Body) {
        // For each look: the first node to have it, and the numbers of its sources.
        let (mut looks, mut lists) = (vec![(world.look_of_faces(body.host), body.host)], vec![Vec::new()]);
        for (number, &source) in body.sources.iter().enumerate() {
            let look = if world.has_own_look(source, body.host) { world.look_of_faces(source) } else { looks[0].0 };
            match looks.iter().position(|known| known.0 == look) {
                Some(index) => lists[index].push(number),
                None => {
                    looks.push((look, source));
                    lists.push(vec![number]);
                }
            }
        }
        let origin = world.content(body.host).drawing.as_ref().map_or(DVec3::ZERO, |drawing| drawing.geometry().origin);
        let Some(pieces) = world.catalog.combinations.pieces(&body.recipe, &lists, origin) else {
            let problem = Diagnostic::error(format!("`{}` is too intricate to combine", world.path(body.host)));
            return self.problems.push((body.host, problem.hint("use fewer or simpler operands")));
        };
        let drawing = |node: NodeId, piece: &Arc<Geometry>| {
            Some(Arc::new(Drawing::combined(world.content(node).drawing.as_deref(), piece.clone())))
        };
        // The other parts of a model that were welded to the first are drawn there.
        let welded = body.sources.iter().filter(|&&source| source != body.host).take(body.recipe.welded_count());
        welded.for_each(|&part| self.redraw(world, part, None));
        self.redraw(world, body.host, drawing(body.host, &pieces[0]));
        for (((paint, color, _), source), piece) in looks.into_iter().zip(pieces.iter()).skip(1) {
            let content = Content { drawing: drawing(source, piece), paint: Some(paint.clone()), ..Content::default() };
            let name = format!("faces of {}", world.label(source));
            self.children.push((body.host, Arc::new(Blueprint::unwritten(&name, content)), color));
        }
        self.pieces.push(pieces);
    }

    /// The top node may move freely, since all is combined in its space.
    fn is_stale(&self, then: &World, now: &World) -> bool {
        effort::add(STEPS_PER_MEMBER * self.members.len());
        let is_restyled = |node: NodeId| {
            !Arc::ptr_eq(&then.contents[node.index()], &now.contents[node.index()])
                || then.colors[node.index()] != now.colors[node.index()]
        };
        let has_same_looks = then.contents.is_same(&now.contents) && then.colors.is_same(&now.colors);
        let mut moved = then.channels.iter().zip(&now.channels).filter(|(then, now)| !then.is_same(now));
        let below = &self.members[1..];
        moved.any(|(then, now)| below.iter().any(|node| then[node.index()] != now[node.index()]))
            || (!has_same_looks && now.lineage(self.members[0]).chain(below.iter().copied()).any(is_restyled))
    }
}

impl Combining {
    fn update(&mut self, now: &World) -> World {
        // Neither world may keep the `Derived` that holds it alive.
        let given = World { has_operands: false, derived: self.derived.get_or_insert_default().clone(), ..now.clone() };
        let mut result = given.clone();
        let last = self.last.take().filter(|[then, _]| then.tree.stamp == now.tree.stamp);
        let parents = |outcomes: &[Outcome]| Vec::from_iter(outcomes.iter().flat_map(|it| &it.children).map(|it| it.0));
        match &last {
            Some([then, done]) if now.column_pairs(then).all(|pair| pair.is_same()) => {
                result.keep_nodes(done, then, now)
            }
            _ => {
                let earlier_parents = parents(&self.outcomes);
                let has_changed = self.follow(last.as_ref().map(|[then, _]| then), now);
                self.apply(&mut result);
                if let Some([then, done]) = last.as_ref().filter(|_| earlier_parents == parents(&self.outcomes)) {
                    let newest = has_changed.then(|| (result.contents.clone(), result.colors.clone()));
                    result.keep_nodes(done, then, now);
                    if let Some(newest) = newest {
                        (result.contents, result.colors) = newest;
                    }
                }
            }
        }
        self.last = Some([given, result.clone()]);
        result
    }

    /// Brings the outcomes up to date. Gives whether any has been made anew.
    fn follow(&mut self, then: Option<&World>, now: &World) -> bool {
        let role = |content: &Content| (content.combine.is_some(), content.drawing.is_some(), content.opacity() > 0.0);
        let then = then.filter(|then| {
            let mut written = now.contents.slots_apart_from(&then.contents);
            then.visible.is_same(&now.visible)
                && written.all(|slot| role(&then.contents[slot]) == role(&now.contents[slot]))
        });
        let mut has_changed = then.is_none();
        if let Some(then) = then {
            // An operand that is out of place is its outcome's only member.
            for outcome in self.outcomes.iter_mut().filter(|it| it.members.len() > 1 && it.is_stale(then, now)) {
                *outcome = Outcome::new(now, now.assembly(outcome.members[0], false));
                has_changed = true;
            }
        } else {
            effort::add(now.node_count());
            self.outcomes = now.assemblies(false).into_iter().map(|assembly| Outcome::new(now, assembly)).collect();
        }
        effort::add(now.catalog.combinations.end_round().saturating_mul(STEPS_PER_TRIANGLE).min(MOST_STEPS));
        has_changed
    }

    fn apply(&self, world: &mut World) {
        for (node, content) in self.outcomes.iter().flat_map(|outcome| &outcome.contents) {
            *world.contents.get_mut(node.index()) = content.clone();
        }
        let children = || self.outcomes.iter().flat_map(|outcome| &outcome.children);
        let slots = world.make_for_drawing(children().map(|(parent, blueprint, _)| (*parent, blueprint.clone())));
        slots.into_iter().zip(children()).for_each(|(slot, (.., color))| world.colors.set(slot as usize, *color));
    }
}

impl World {
    /// This world with its booleans done, or `None` if it has none.
    pub fn combined(&self) -> Option<Self> {
        self.has_operands.then(|| self.derived().combining.update(self))
    }

    /// A ray's hits in `combined`, where faces of another material count as those of their solid.
    pub(super) fn as_own_hits(&self, combined: &Self, hits: Vec<(NodeId, f32)>) -> Vec<(NodeId, f32)> {
        let owner = |node: NodeId| combined.parent(node).filter(|_| !self.contains(node)).unwrap_or(node);
        let mut seen = HashSet::default();
        hits.into_iter().map(|(node, distance)| (owner(node), distance)).filter(|hit| seen.insert(hit.0)).collect()
    }

    /// What is wrong with the operands as they are written, hidden ones too. Nothing is cut.
    pub(crate) fn check_operands(&self) -> Vec<Diagnostic> {
        let assemblies = if self.has_operands { self.assemblies(true) } else { Vec::new() };
        self.placed(assemblies.iter().flat_map(|assembly| &assembly.problems))
    }

    /// Why some solids are not combined at this moment.
    pub fn combining_problems(&self) -> Vec<Diagnostic> {
        if !self.has_operands {
            return Vec::new();
        }
        let combining = &mut self.derived().combining;
        combining.update(self);
        self.placed(combining.outcomes.iter().flat_map(|outcome| &outcome.problems))
    }

    /// Points each problem at its node's text. Of a node's many copies, only the first is reported.
    fn placed<'a>(&self, problems: impl Iterator<Item = &'a (NodeId, Diagnostic)>) -> Vec<Diagnostic> {
        let mut seen = HashSet::default();
        let distinct = problems.filter(|(node, it)| seen.insert((Arc::as_ptr(self.blueprint(*node)), it.hint.clone())));
        let place = |(node, problem): &(NodeId, Diagnostic)| {
            let written = |node| {
                let origin = |field: &&str| Some(self.blueprint(node).origin_of(field)?.join(*field));
                ["shape", "model", "combine"].iter().find_map(origin)
            };
            self.lineage(*node).find_map(written).map_or_else(|| problem.clone(), |at| at.point(problem.clone()))
        };
        distinct.take(MAX_PROBLEMS).map(place).collect()
    }

    /// Takes the tree of `done`, and each of its columns that `now` has not written since `then`, so that what was
    /// worked out from those is kept.
    fn keep_nodes(&mut self, done: &Self, then: &Self, now: &Self) {
        (self.tree, self.identities) = (done.tree.clone(), done.identities.clone());
        self.keep_columns(done, then, now);
    }

    fn look_of_faces(&self, node: NodeId) -> Look<'_> {
        let tint = self.content(node).drawing.as_ref().map_or(Color::WHITE, |drawing| drawing.color());
        (self.paint(node), self.given_color(node), tint)
    }

    /// Whether `source` is given a material or a colour that does not come from above `host` too.
    fn has_own_look(&self, source: NodeId, host: NodeId) -> bool {
        let drawing = self.content(source).drawing.as_ref();
        let mut apart = self.lineage(source).take_while(|&node| !self.lineage(host).any(|above| above == node));
        drawing.is_some_and(|drawing| drawing.fallback.is_some() || drawing.color() != Color::WHITE)
            || apart.any(|node| self.content(node).paint.is_some() || self.colors[node.index()].is_some())
    }
}
