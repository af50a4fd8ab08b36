//! Whether a node that a script names is in the scene, or could be added to it.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde_json::Value as Json;

use super::additions::Additions;
use crate::diagnostic::{Diagnostic, Severity};
use crate::format::{Param, Table};
use crate::plan::Pattern;
use crate::script::Environment;
use crate::script::ir::{Name, Place};
use crate::script::lint::facts::{Detail, Known, Use};
use crate::script::lint::{Linter, MAX_PROBLEMS};
use crate::script::reference::{Meaning, Type};
use crate::source;
use crate::world::{NodeId, World};

/// The most different nodes that are followed for one value.
const MAX_SAMPLES: usize = 16;

/// The scene that scripts are checked against, with caches that all of them share.
pub struct Surroundings<'a> {
    pub environment: &'a Environment,
    pub params: &'a Table<Param>,
    pub world: &'a World,
    additions: Additions,
    /// By the script's path.
    own_nodes: OnceCell<HashMap<Arc<Path>, Vec<NodeId>>>,
    scene_scripts: HashSet<&'a Path>,
    /// The hash of each string in the scene's tables.
    texts_in_data: OnceCell<HashSet<u64>>,
    /// The node names in prefabs. `None` if a prefab has a problem, and so might hold any name.
    names_in_prefabs: OnceCell<Option<HashSet<Arc<str>>>>,
    /// How many more errors about missing nodes get a hint with similar names, which is slow to find.
    hints_left: Cell<usize>,
}

impl<'a> Surroundings<'a> {
    /// `world` is the scene as its files have it, before any script has run.
    pub fn new(environment: &'a Environment, params: &'a Table<Param>, world: &'a World) -> Self {
        Self {
            environment,
            params,
            world,
            additions: Additions::of(environment.scripts.values().map(|script| &script.ir)),
            own_nodes: OnceCell::new(),
            scene_scripts: environment.scene_scripts.iter().map(PathBuf::as_path).collect(),
            texts_in_data: OnceCell::new(),
            names_in_prefabs: OnceCell::new(),
            hints_left: Cell::new(MAX_PROBLEMS),
        }
    }

    fn own_nodes(&self, script: &Path) -> &[NodeId] {
        let by_script = self.own_nodes.get_or_init(|| {
            let mut by_script = HashMap::<_, Vec<_>>::default();
            self.world
                .scripted_nodes()
                .for_each(|(node, script)| by_script.entry(script.clone()).or_default().push(node));
            by_script
        });
        by_script.get(script).map_or(&[], Vec::as_slice)
    }

    /// Picks one node for each blueprint, since all copies of a node are checked alike.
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
        let catalog = &self.environment.catalog;
        let mut names = self.uniform_names().chain(catalog.material_names()).chain(catalog.argument_names());
        names.any(|known| known == name)
            || self.params.contains_key(name)
            || self.is_in_data(name)
            || self.may_have(name)
    }

    fn is_in_data(&self, name: &str) -> bool {
        let texts = self.texts_in_data.get_or_init(|| {
            let (mut texts, mut pending) = (HashSet::default(), Vec::new());
            pending.extend(self.environment.data.values().map(|table| &**table));
            while let Some(value) = pending.pop() {
                match value {
                    Json::String(text) => _ = texts.insert(source::hash(text)),
                    Json::Array(items) => pending.extend(items),
                    Json::Object(entries) => {
                        texts.extend(entries.keys().map(source::hash));
                        pending.extend(entries.values());
                    }
                    _ => {}
                }
            }
            texts
        });
        texts.contains(&source::hash(name))
    }

    fn is_in_prefabs(&self, name: &str) -> bool {
        let names = self.names_in_prefabs.get_or_init(|| {
            let catalog = &self.environment.catalog;
            let mut names = HashSet::from_iter(catalog.prefab_names().map(Arc::from));
            let made = catalog.prefab_names().map(|prefab| catalog.prefab(prefab, None).ok());
            let (mut pending, mut seen) = (made.collect::<Option<Vec<_>>>()?, HashSet::default());
            while let Some(blueprint) = pending.pop() {
                names.extend(blueprint.name.clone());
                pending.extend(blueprint.children.iter().filter(|child| seen.insert(Arc::as_ptr(child))).cloned());
            }
            Some(names)
        });
        names.as_ref().is_none_or(|names| names.contains(name))
    }

    /// Whether a node of this name is there, or might be at some time.
    pub fn may_have(&self, name: &str) -> bool {
        let may_be_added = || self.additions.may_name(name) || self.is_in_data(name) || self.is_in_prefabs(name);
        self.world.find_first(name, None).is_some()
            || self.additions.changes_hierarchy && (name == "node" || may_be_added())
    }

    fn no_match(&self, pattern: &str, below: Option<NodeId>) -> Diagnostic {
        match self.hints_left.replace(self.hints_left.get().saturating_sub(1)) {
            0 => self.world.no_match_plainly(pattern, below),
            _ => self.world.no_match(pattern, below),
        }
    }

    /// `tops` is `None` if it is not known where the search starts.
    fn problem(&self, pattern: &str, tops: Option<&[Option<NodeId>]>, meaning: Meaning) -> Option<Diagnostic> {
        let Some(tops) = tops.filter(|_| !self.additions.changes_hierarchy) else {
            let segments = Pattern::parse(pattern).segments;
            let mut names = segments.iter().filter(|segment| !segment.has_wildcard() && !segment.stem.starts_with('#'));
            // The script of a prefab that this scene does not use may still name that prefab's nodes.
            let is_known = |name| self.may_have(name) || (tops.is_none() && self.is_in_prefabs(name));
            return names.any(|segment| !is_known(segment.stem)).then(|| self.no_match(pattern, None));
        };
        let is_found = |&top: &Option<NodeId>| match self.world.find(pattern, top).len() {
            0 => false,
            count => count == 1 || meaning == Meaning::Nodes,
        };
        let top = *tops.first().filter(|_| !tops.iter().any(is_found))?;
        let is_missing = self.world.find(pattern, top).is_empty();
        if is_missing { Some(self.no_match(pattern, top)) } else { self.world.find_one(pattern, top).err() }
    }
}

impl Linter<'_> {
    pub(crate) fn own_node(&mut self, place: Place) -> Known {
        let (around, path) = (self.surroundings, &*self.program.source().path);
        let own = around.own_nodes(path);
        let nodes = self.own_nodes.get_or_insert_with(|| around.sample(own.iter().copied())).clone();
        if own.is_empty() && around.scene_scripts.contains(path) {
            self.check_against_scene(place, |_| {
                let problem = Diagnostic::error("there is no `node` in one of the scene's own scripts");
                Some(problem.hint("find one with `scene[\"name\"]`, or name this file in a node's `script`"))
            });
        }
        Known::new(Type::Node, nodes)
    }

    /// The nodes that a search below `owner` finds.
    pub(crate) fn nodes(&mut self, owner: &Known, pattern: &Name, meaning: Meaning, place: Place) -> Detail {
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
