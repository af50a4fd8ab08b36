//! Changing fields of the inner nodes of a prefab or a model.

use std::sync::Arc;

use indexmap::IndexSet;

use super::planner::Planner;
use super::site::Site;
use super::{Blueprint, Label, Pattern, Segment};
use crate::diagnostic::Diagnostic;
use crate::format::{Node, Table};

/// One entry of `overrides`.
struct Change<'a> {
    node: &'a Node,
    site: Arc<Site>,
}

impl Planner<'_> {
    pub(super) fn apply_overrides(&mut self, blueprint: &mut Blueprint, overrides: &Table<Node>, site: &Site) {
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
            let pattern = Pattern::parse(path);
            let change = Change { node, site: Site::at(origin.clone()) };
            match self.change_below(blueprint, &pattern.segments, !pattern.anchored, &change) {
                Some(changed) => *blueprint = changed,
                None => {
                    let mut names = IndexSet::new();
                    collect_names(blueprint, &mut names);
                    let problem = Diagnostic::error(format!("there is no inner node `{path}` to override"));
                    let problem = problem.hint("`overrides` reaches the nodes inside a `prefab` or a `model`");
                    self.report(problem.suggest(path, names), || origin);
                }
            }
        }
    }

    /// `parent` with the change made wherever `segments` lead from it, or with `anywhere`, from any
    /// node below it. `None` if they lead nowhere.
    fn change_below(
        &mut self,
        parent: &Blueprint,
        segments: &[Segment],
        anywhere: bool,
        change: &Change,
    ) -> Option<Blueprint> {
        let mut changed: Option<Blueprint> = None;
        let mut ordinal = 0;
        for (index, child) in parent.children.iter().enumerate() {
            let deeper = anywhere.then(|| {
                self.each_copy(child, &mut |planner, copy| planner.change_below(copy, segments, true, change))
            });
            let deeper = deeper.flatten();
            let label = Label { name: child.name.as_deref(), ordinal, copy: None };
            ordinal += u32::from(child.name.is_none());
            if let Some(child) = self.change_at(deeper.as_ref().unwrap_or(child), label, segments, change).or(deeper) {
                changed.get_or_insert_with(|| parent.clone()).children[index] = Arc::new(child);
            }
        }
        changed.iter_mut().for_each(Blueprint::measure);
        changed
    }

    fn change_at(
        &mut self,
        node: &Blueprint,
        label: Label,
        segments: &[Segment],
        change: &Change,
    ) -> Option<Blueprint> {
        let (segment, rest) = segments.split_first()?;
        let copy = segment.copy.filter(|&copy| node.repeat.is_some() && u64::from(copy) < node.copies());
        if !segment.matches(Label { copy, ..label }) {
            return None;
        }
        let mut follow = |planner: &mut Self, node: &Blueprint| match rest {
            [] => Some(planner.apply(node.clone(), change.node, &change.site).unwrap_or_else(|| node.clone())),
            _ => planner.change_below(node, rest, false, change),
        };
        let Some(copy) = copy else { return self.each_copy(node, &mut follow) };
        let mut changed = node.clone();
        let earlier = changed.variants.extract_if(.., |(index, _)| *index == copy).next();
        let variant = follow(self, earlier.as_ref().map_or(node, |(_, variant)| variant))?;
        changed.variants.push((copy, Arc::new(Blueprint { variants: Vec::new(), ..variant })));
        changed.measure();
        Some(changed)
    }

    /// Makes a change to a node and to those of its copies that already differ from it.
    fn each_copy(
        &mut self,
        node: &Blueprint,
        change: &mut dyn FnMut(&mut Self, &Blueprint) -> Option<Blueprint>,
    ) -> Option<Blueprint> {
        let mut changed = change(self, node);
        for (index, (_, variant)) in node.variants.iter().enumerate() {
            if let Some(variant) = change(self, variant) {
                changed.get_or_insert_with(|| node.clone()).variants[index].1 = Arc::new(variant);
            }
        }
        changed
    }
}

fn collect_names<'a>(parent: &'a Blueprint, names: &mut IndexSet<&'a str>) {
    for child in &parent.children {
        names.extend(child.name.as_deref());
        collect_names(child, names);
    }
}
