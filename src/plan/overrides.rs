//! Changing fields of the inner nodes of a prefab or a model.
//!
//! An index of names leads each override to its nodes, which are changed in place. So the cost of one override does not
//! grow with the number of others.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use compact_str::CompactString;
use indexmap::IndexSet;

use super::planner::Planner;
use super::site::Site;
use super::{Blueprint, Label, Pattern, Segment, shortest};
use crate::diagnostic::Diagnostic;
use crate::format::{Node, Table};

/// The `depth` of a blueprint that is to be measured again, once all overrides below it have been made.
const UNMEASURED: usize = 0;

/// The way down to a node: the child index to take at each level.
type Route = Vec<usize>;

/// An index of each inner node's label stem and route. An entry may be stale if its node has since been replaced.
#[derive(Default)]
struct Routes(BTreeSet<(CompactString, Route)>);

impl Routes {
    fn add_below(&mut self, parent: &Blueprint, route: &mut Route) {
        let mut ordinal = 0;
        for (place, child) in parent.children.iter().enumerate() {
            route.push(place);
            self.0.insert((Label { name: child.name.as_deref(), ordinal, copy: None }.stem().into(), route.clone()));
            ordinal += u32::from(child.name.is_none());
            self.add_below(child, route);
            // A node's variants usually share its children, which then need no more entries.
            let is_same = |variant: &Blueprint| {
                variant.children.iter().map(Arc::as_ptr).eq(child.children.iter().map(Arc::as_ptr))
            };
            child.variants.values().filter(|it| !is_same(it)).for_each(|variant| self.add_below(variant, route));
            route.pop();
        }
    }

    /// The index of the segment with the fewest candidate nodes, and the routes to those nodes, descendants first.
    fn leads(&self, segments: &[Segment]) -> (usize, Vec<Route>) {
        let lists = segments.iter().rev().map(|segment| {
            let onwards = self.0.range((segment.start().into(), Route::new())..);
            onwards.take_while(|(stem, _)| segment.reaches(stem)).map(|(_, route)| route)
        });
        let (from_end, routes) = shortest(lists, || true).unwrap_or_default();
        let routes = BTreeSet::from_iter(routes).into_iter().rev().cloned();
        (segments.len() - 1 - from_end, routes.collect())
    }
}

/// One entry of `overrides`, while it is being applied.
struct Change<'a> {
    node: &'a Node,
    site: Arc<Site>,
    routes: &'a mut Routes,
    /// The way to the node at hand.
    here: Route,
}

/// What is left of the way to the nodes that are to change.
#[derive(Clone, Copy)]
struct Way<'a> {
    /// The child indices to follow. If they run out before the segments do, every child is tried.
    route: &'a [usize],
    /// How many levels come before the first segment.
    skipped: usize,
    segments: &'a [Segment<'a>],
}

impl Planner<'_> {
    pub(super) fn apply_overrides(&mut self, blueprint: &mut Blueprint, overrides: &Table<Node>, site: &Site) {
        let mut routes = Routes::default();
        routes.add_below(blueprint, &mut Route::new());
        for (path, node) in overrides.iter() {
            let origin = site.origin().join("overrides").join(path.as_str());
            if let Some(field) =
                [("name", node.name.is_some()), ("prefab", node.prefab.is_some())].iter().find(|(_, set)| *set)
            {
                let problem = Diagnostic::error(format!("an override cannot change `{}`", field.0));
                self.report(problem.hint("hide the node with `visible: false`, and add another"), || {
                    origin.join(field.0)
                });
                continue;
            }
            let Pattern { segments, anchored } = Pattern::parse(path);
            let (lead, leads) = routes.leads(&segments);
            let mut change =
                Change { node, site: self.definitions.site(origin.clone()), routes: &mut routes, here: Route::new() };
            let mut is_found = false;
            for route in &leads {
                if let Some(skipped) = route.len().checked_sub(lead + 1).filter(|&skipped| skipped == 0 || !anchored) {
                    is_found |= self.change_below(blueprint, Way { route, skipped, segments: &segments }, &mut change);
                }
            }
            if !is_found {
                let problem = Diagnostic::error(format!("there is no inner node `{path}` to override"));
                let problem = problem.hint("`overrides` reaches the nodes inside a `prefab` or a `model`");
                let suggest = |problem: Diagnostic| {
                    let mut names = IndexSet::new();
                    collect_names(blueprint, &mut names);
                    problem.suggest(path, names)
                };
                self.report_with_hint(problem, || origin, suggest);
            }
        }
        measure_again(blueprint);
    }

    /// Applies the change to the nodes that `way` leads to from `parent`, and says whether there were any.
    fn change_below(&mut self, parent: &mut Blueprint, way: Way, change: &mut Change) -> bool {
        let count = parent.children.len();
        let (places, route) = match way.route {
            [place, rest @ ..] => (*place..count.min(place + 1), rest),
            [] => (0..count, way.route),
        };
        let (mut is_found, mut counted) = (false, (0, 0));
        for place in places {
            let (mut way, mut copy) = (Way { route, ..way }, None);
            if way.skipped > 0 {
                way.skipped -= 1;
            } else {
                let (segment, child) = (way.segments[0], &parent.children[place]);
                if child.name.is_none() && segment.stem != "*" {
                    let unnamed = parent.children[counted.0..place].iter().filter(|sibling| sibling.name.is_none());
                    counted = (place, counted.1 + unnamed.count() as u32);
                }
                copy = segment.copy.filter(|&copy| child.repeat.is_some() && u64::from(copy) < child.copies());
                if !segment.matches(Label { name: child.name.as_deref(), ordinal: counted.1, copy }) {
                    continue;
                }
                way.segments = &way.segments[1..];
            }
            change.here.push(place);
            is_found |= self.change_copies(Arc::make_mut(&mut parent.children[place]), copy, way, change);
            change.here.pop();
        }
        if is_found {
            parent.depth = UNMEASURED;
        }
        is_found
    }

    /// Continues the change in one `copy` of a node, or with `None` in the node and all its variants.
    fn change_copies(&mut self, node: &mut Blueprint, copy: Option<u32>, way: Way, change: &mut Change) -> bool {
        let mut variants = take(&mut node.variants);
        let is_found = match copy {
            Some(copy) => {
                let earlier = variants.remove(&copy);
                let was_apart = earlier.is_some();
                let mut variant = earlier.unwrap_or_else(|| Arc::new(node.clone()));
                let is_found = self.change(Arc::make_mut(&mut variant), way, change);
                variants.extend((was_apart || is_found).then_some((copy, variant)));
                is_found
            }
            None => {
                let all = [&mut *node].into_iter().chain(variants.values_mut().map(Arc::make_mut));
                all.fold(false, |is_found, one| self.change(one, way, change) | is_found)
            }
        };
        node.variants = variants;
        if is_found {
            node.depth = UNMEASURED;
        }
        is_found
    }

    fn change(&mut self, node: &mut Blueprint, way: Way, change: &mut Change) -> bool {
        if !way.segments.is_empty() {
            return self.change_below(node, way, change);
        }
        measure_again(node);
        if let Some(changed) = self.apply(node.clone(), change.node, &change.site) {
            *node = changed;
        }
        let Node { children, model, overrides, .. } = change.node;
        if !children.is_empty() || model.is_some() || overrides.is_some() {
            change.routes.add_below(node, &mut change.here);
        }
        true
    }
}

fn measure_again(node: &mut Blueprint) {
    if node.depth == UNMEASURED {
        let changed = node.children.iter_mut().chain(node.variants.values_mut()).filter(|it| it.depth == UNMEASURED);
        changed.for_each(|inner| measure_again(Arc::make_mut(inner)));
        node.measure();
    }
}

fn collect_names<'a>(parent: &'a Blueprint, names: &mut IndexSet<&'a str>) {
    for child in &parent.children {
        names.extend(child.name.as_deref());
        collect_names(child, names);
    }
}
