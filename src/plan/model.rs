//! A model file's nodes as blueprints below the node that places it.

use std::path::Path;
use std::sync::Arc;

use super::build_cache::PlannedModel;
use super::definitions::not_loaded;
use super::planner::Planner;
use super::site::Site;
use super::{Blueprint, Content, Drawing, Paint, Pose, euler_degrees};
use crate::animation;
use crate::asset::{Model, ModelNode};
use crate::diagnostic::Diagnostic;
use crate::format::{MAX_DEPTH, Node};

impl Planner<'_> {
    pub(super) fn place_model(&mut self, blueprint: &mut Blueprint, written: &str, site: &Site) {
        let path = self.definitions.resolve(site.file(), written);
        if !self.cache.models.contains_key(&path) {
            let planned = self.load_model(&path, site);
            self.cache.models.insert(path.clone(), planned);
        }
        let Some((model, roots)) = self.cache.models[&path].clone() else { return };
        // A node's own model replaces its prefab's.
        blueprint.children.retain(|child| child.model_node.is_none());
        if let Some(name) = roots
            .iter()
            .filter_map(|root| root.name.as_ref())
            .find(|name| blueprint.children.iter().any(|child| child.name.as_ref() == Some(name)))
        {
            let problem = Diagnostic::error(format!("the model and the prefab both have a node named `{name}`"));
            return self.report(problem.hint("rename the prefab's"), || site.origin().join("model"));
        }
        blueprint.children.splice(..0, roots);
        Arc::make_mut(&mut blueprint.content).model = Some(model);
    }

    fn load_model(&mut self, path: &Path, site: &Site) -> Option<PlannedModel> {
        let at = || site.origin().join("model");
        let model = match &mut self.files {
            Some(files) => files.model(path),
            None => Err(not_loaded(&path.to_string_lossy()).into()),
        };
        let model = model.map_err(|problems| problems.into_iter().for_each(|problem| self.report(problem, at))).ok()?;
        model.warnings.iter().for_each(|warning| self.report(warning.clone(), at));
        self.needs.model_images.extend(model.images.clone());
        let roots = blueprints(&model).map_err(|problem| self.report(problem, at)).ok()?;
        Some((model, roots))
    }

    pub(super) fn check_variant(&mut self, blueprint: &mut Blueprint, node: &Node, site: &Site) {
        let Some(name) = &node.variant else { return };
        let problem = match &blueprint.content.model {
            Some(model) => animation::check_variant(model, name).err(),
            // The model's own problem has been reported.
            None if blueprint.origin_of("model").is_some() => None,
            None => Some(Diagnostic::error("`variant` needs a `model` beside it").hint("give a shape a `material`")),
        };
        if let Some(problem) = problem {
            self.report(problem, || site.origin().join("variant"));
            Arc::make_mut(&mut blueprint.content).variant = None;
        }
    }

    pub(super) fn check_model_points(&mut self, blueprint: &Blueprint, node: &Node, site: &Site) {
        if node.model_points.is_some() && blueprint.origin_of("model").is_none() {
            let problem = Diagnostic::error("`model_points` needs a `model` beside it");
            self.report(problem.hint("a `Points` shape has its own `size`"), || site.origin().join("model_points"));
        }
    }

    pub(super) fn check_animation(&mut self, blueprint: &mut Blueprint, node: &Node, site: &Site) {
        let Some(playback) = &node.animation else { return };
        let at = || site.origin().join("animation");
        match blueprint.content.model.as_ref().map(|model| animation::check(model, playback)) {
            Some(Ok(())) => return,
            Some(Err((field, problem))) => self.report(problem, || at().join(field)),
            // The model's own problem has been reported.
            None if blueprint.origin_of("model").is_some() => {}
            None => self.report(
                Diagnostic::error("`animation` needs a `model` beside it").hint("scripts move other nodes"),
                at,
            ),
        }
        Arc::make_mut(&mut blueprint.content).animation = None;
    }
}

fn blueprints(model: &Model) -> Result<Vec<Arc<Blueprint>>, Diagnostic> {
    let mut children = vec![Vec::new(); model.nodes.len()];
    let mut roots = Vec::new();
    for (index, node) in model.nodes.iter().enumerate().rev() {
        let mut blueprint = Blueprint {
            name: node.name.as_deref().map(Arc::from),
            pose: Pose { position: node.position, rotation: euler_degrees(node.rotation), scale: node.scale },
            visible: node.visible,
            content: Arc::new(content(node)),
            model_node: Some(index as u32),
            children: children[index].drain(..).rev().collect(),
            ..Blueprint::default()
        };
        blueprint.measure();
        if blueprint.depth > MAX_DEPTH {
            return Err(Diagnostic::error(format!("this model's nodes are nested more than {MAX_DEPTH} levels deep")));
        }
        node.parent.map_or(&mut roots, |parent| &mut children[parent]).push(Arc::new(blueprint));
    }
    roots.reverse();
    Ok(roots)
}

fn content(node: &ModelNode) -> Content {
    let drawing = node
        .primitive
        .as_ref()
        .map(|primitive| Drawing::of_model(primitive.geometry.clone(), primitive.material.clone().map(Paint::own)));
    Content {
        drawing: drawing.map(Arc::new),
        light: node.light.clone().map(Arc::new),
        lens: node.camera.clone().map(Arc::new),
        ..Content::default()
    }
}
