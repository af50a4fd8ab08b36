//! Plans a scene again when only values have changed, as in a drag, keeping the blueprints of all other nodes.

use std::sync::Arc;

use super::definitions::Definitions;
use super::planner::Planner;
use super::site::Site;
use super::{Blueprint, Plan, SceneFile};
use crate::format::{Node, Origin, Scene};

impl Plan {
    /// What [`Self::new`] would give, if the last of `scene_files` is all that has changed. `None` if nodes have come,
    /// gone or moved, if other files are needed, or if there is a problem to report.
    pub fn revised(&self, scene_files: &[Arc<SceneFile>]) -> Option<Self> {
        let file = scene_files.last()?.clone();
        let (old, new, earlier) = (&self.file.scene, &file.scene, &self.catalog.definitions);
        let mut cache = self.catalog.cache();
        let buffers =
            |scene: &Scene| Vec::from_iter(scene.buffers.iter().map(|(name, it)| (it.texture(name), it.size)));
        let has_same_definitions = old.materials.keys().eq(new.materials.keys())
            && buffers(old) == buffers(new)
            && old.fonts.iter().eq(new.fonts.iter())
            && (&old.textures, &old.prefabs) == (&new.textures, &new.prefabs)
            && (old.markers == new.markers || cache.0.subtitles.is_empty());
        if !has_same_definitions || !self.problems.is_empty() {
            return None;
        }
        let (definitions, mesh_count) = (earlier.revised(scene_files), cache.0.geometries.len());
        let mut plan = |definitions: &Definitions, other: &Scene| {
            let (mut planner, file) = (Planner::new(definitions, &mut cache.0, None), &definitions.scene);
            let top = planner.top_level();
            let site = definitions.site(Origin::root(&file.source));
            let (in_scene, in_overlay) = self.nodes.split_at_checked(other.nodes.len())?;
            let mut nodes = planner.revise(&other.nodes, &file.scene.nodes, in_scene, &site, "nodes")?;
            nodes.extend(planner.revise(&other.overlay, &file.scene.overlay, in_overlay, &site, "overlay")?);
            let (needs, problems) = planner.finish();
            problems.is_empty().then_some((top, nodes, needs))
        };
        let ((materials, settings, scene_scripts), nodes, needs) = plan(&definitions, old)?;
        // The whole needs the same files if the changed parts do.
        plan(earlier, new).filter(|(.., old_needs)| old_needs.names_the_same(&needs))?;
        // A drag of a shape's field builds a mesh at each step, and the device keeps each for as long as this cache does.
        if cache.0.geometries.len() > mesh_count {
            cache.0.drop_unused();
        }
        drop(cache);
        let catalog = Arc::new(self.catalog.revised(definitions));
        Some(Self { file, nodes, settings, materials, scene_scripts, catalog, problems: Vec::new() })
    }
}

impl Planner<'_> {
    /// The blueprints of `new`, given those of `old`, from which it may differ in one node that keeps its name.
    fn revise(
        &mut self,
        old: &[Arc<Node>],
        new: &[Arc<Node>],
        planned: &[Arc<Blueprint>],
        outer: &Arc<Site>,
        field: &'static str,
    ) -> Option<Vec<Arc<Blueprint>>> {
        let mut changed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| !Arc::ptr_eq(old, new));
        let (first, second) = (changed.next(), changed.next());
        if old.len() != new.len() || second.is_some() {
            return None;
        }
        let mut blueprints = planned.to_vec();
        if let Some((index, (old, new))) = first {
            let (site, earlier) = (Arc::new(Site::Item(outer.clone(), field, index)), planned.get(index)?);
            // Otherwise the nodes inside it could be others.
            let is_made_alike = (&old.name, &old.prefab, &old.model) == (&new.name, &new.prefab, &new.model);
            let without_children = Node { children: Vec::new(), ..Node::clone(new) };
            let mut blueprint = self.node(&without_children, &site).filter(|_| is_made_alike)?;
            let written = &earlier.children[earlier.children.len().checked_sub(old.children.len())?..];
            blueprint.children.extend(self.revise(&old.children, &new.children, written, &site, "children")?);
            blueprint.stand_children_on_land();
            blueprint.measure();
            blueprints[index] = Arc::new(blueprint);
        }
        Some(blueprints)
    }
}
