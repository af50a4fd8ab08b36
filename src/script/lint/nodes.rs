//! Whether a node that a script names is in the scene, or could be added to it.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::Linter;
use super::additions::Additions;
use super::facts::{Detail, Known, Use};
use crate::diagnostic::{Diagnostic, Severity};
use crate::format::{Param, Table};
use crate::plan::{Blueprint, Pattern};
use crate::script::Environment;
use crate::script::ir::{Name, Place};
use crate::script::reference::{Meaning, Type};
use crate::world::{NodeId, World};

/// The most different nodes that are followed for one value.
const MAX_SAMPLES: usize = 16;

/// The scene that a script is checked against.
pub struct Surroundings<'a> {
    pub environment: &'a Environment,
    pub params: &'a Table<Param>,
    pub world: &'a World,
    path: &'a Path,
    own_nodes: OnceCell<Detail>,
    additions: Additions,
}

impl<'a> Surroundings<'a> {
    pub fn new(path: &'a Path, environment: &'a Environment, params: &'a Table<Param>, world: &'a World) -> Self {
        let additions = Additions::of(environment.scripts.values().map(|script| &script.ir));
        Self { environment, params, world, path, own_nodes: OnceCell::new(), additions }
    }

    /// One of each set of copies stands for them all.
    fn sample(&self, nodes: impl Iterator<Item = NodeId>) -> Detail {
        let mut samples = IndexMap::new();
        let mut last = std::ptr::null();
        for node in nodes {
            let blueprint = Arc::as_ptr(self.world.blueprint(node));
            if std::mem::replace(&mut last, blueprint) != blueprint {
                samples.entry(blueprint).or_insert(node);
            }
            if samples.len() > MAX_SAMPLES {
                return Detail::None;
            }
        }
        if samples.is_empty() { Detail::None } else { Detail::Nodes(samples.into_values().collect()) }
    }

    pub fn copies(&self, node: NodeId) -> Option<i64> {
        self.world
            .copy_number(node, None)
            .filter(|_| !self.additions.changes_hierarchy)
            .map(|(_, copies)| copies.into())
    }

    pub fn uniform_names(&self) -> impl Iterator<Item = &str> {
        let programs = self.environment.catalog.needs.programs.keys();
        programs.flat_map(|program| &program.uniforms).map(|(name, _)| name.as_str())
    }

    /// Whether the scene calls anything by this name.
    pub fn uses_name(&self, name: &str) -> bool {
        let mut names = self.uniform_names().chain(self.environment.catalog.material_names());
        names.any(|known| known == name)
            || self.params.contains_key(name)
            || self.is_in_data(name)
            || self.may_have(name)
    }

    fn is_in_data(&self, name: &str) -> bool {
        fn holds(value: &Json, name: &str) -> bool {
            match value {
                Json::String(text) => text == name,
                Json::Array(items) => items.iter().any(|item| holds(item, name)),
                Json::Object(entries) => entries.iter().any(|(key, item)| key == name || holds(item, name)),
                _ => false,
            }
        }
        self.environment.data.values().any(|table| holds(table, name))
    }

    /// Whether a node of this name is there, or might be at some time.
    pub fn may_have(&self, name: &str) -> bool {
        fn holds(blueprint: &Blueprint, name: &str) -> bool {
            blueprint.name.as_deref() == Some(name) || blueprint.children.iter().any(|child| holds(child, name))
        }
        let catalog = &self.environment.catalog;
        let is_in_prefab =
            |prefab| prefab == name || catalog.prefab(prefab, None).map_or(true, |made| holds(&made, name));
        let may_be_added =
            || self.additions.may_name(name) || self.is_in_data(name) || catalog.prefab_names().any(is_in_prefab);
        !self.world.find(name, None).is_empty()
            || self.additions.changes_hierarchy && (name == "node" || may_be_added())
    }

    /// `tops` is `None` if it is not known where the search starts.
    fn problem(&self, pattern: &str, tops: Option<&[Option<NodeId>]>, meaning: Meaning) -> Option<Diagnostic> {
        let Some(tops) = tops.filter(|_| !self.additions.changes_hierarchy) else {
            let segments = Pattern::parse(pattern).segments;
            let mut names = segments.iter().filter(|segment| !segment.has_wildcard() && !segment.stem.starts_with('#'));
            return names.any(|segment| !self.may_have(segment.stem)).then(|| self.world.no_match(pattern, None));
        };
        let is_found = |&top: &Option<NodeId>| match self.world.find(pattern, top).len() {
            0 => false,
            count => count == 1 || meaning == Meaning::Nodes,
        };
        (!tops.iter().any(is_found)).then(|| self.world.find_one(pattern, *tops.first()?).err())?
    }
}

impl Linter<'_> {
    pub(super) fn own_node(&mut self, place: Place) -> Known {
        let around = &self.surroundings;
        let own =
            || around.world.scripted_nodes().filter(|(_, script)| ***script == *around.path).map(|(node, _)| node);
        let nodes = around.own_nodes.get_or_init(|| around.sample(own())).clone();
        if around.environment.scene_scripts.iter().any(|path| path == around.path) && own().next().is_none() {
            self.check_against_scene(place, |_| {
                let problem = Diagnostic::error("there is no `node` in one of the scene's own scripts");
                Some(problem.hint("find one with `scene[\"name\"]`, or name this file in a node's `script`"))
            });
        }
        Known::new(Type::Node, nodes)
    }

    /// The nodes that a search below `owner` finds.
    pub(super) fn nodes(&mut self, owner: &Known, pattern: &Name, meaning: Meaning, place: Place) -> Detail {
        let below = owner.nodes().map(|nodes| nodes.iter().copied().map(Some).collect());
        let tops: Option<Vec<_>> = if owner.kind == Type::Scene { Some(vec![None]) } else { below };
        if !self.facts.has(Use::OptionalNode, pattern) {
            // An empty group does no harm.
            let severity = if meaning == Meaning::Nodes { Severity::Warning } else { Severity::Error };
            self.check_against_scene(place, |linter| {
                Some(Diagnostic { severity, ..linter.surroundings.problem(pattern, tops.as_deref(), meaning)? })
            });
        }
        let found: Vec<_> = tops.iter().flatten().map(|&top| self.surroundings.world.find(pattern, top)).collect();
        self.surroundings.sample(found.iter().flat_map(|group| group.nodes()).copied())
    }
}
