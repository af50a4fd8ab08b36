//! Includes, prefabs, models and repeats resolved into blueprints of nodes to make. Scripts use it to add nodes too.

mod blueprint;
mod build_cache;
mod catalog;
mod definitions;
mod fonts;
mod layout;
mod model;
mod needs;
mod overrides;
mod parts;
mod pattern;
mod planner;
mod revision;
mod site;
mod subtitles;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use blueprint::{Arguments, Blueprint};
pub use build_cache::Geometries;
pub use catalog::Catalog;
pub use definitions::SceneFile;
pub use layout::{Pose, euler_degrees, facing, quaternion};
pub use needs::Needs;
pub use parts::content::{Content, Part};
pub use parts::drawing::Drawing;
pub use parts::held::from_json;
pub use parts::paint::{Family, Paint};
pub use pattern::{Label, Pattern, Segment, shortest};
pub use planner::{check_lens, check_name};

use crate::asset::{Model, Subtitles};
use crate::diagnostic::Diagnostic;
use crate::format::{MAX_NODES, Material, Origin, Settings};
use crate::geometry::{Artwork, Font};
use crate::source::FileSystem;
use build_cache::BuildCache;
use definitions::Definitions;
use planner::Planner;

/// Loads the files that planning itself needs: models, fonts, subtitles and SVG.
pub trait Files {
    fn system(&self) -> Arc<dyn FileSystem>;
    fn model(&mut self, path: &Path) -> Result<Arc<Model>, Vec<Diagnostic>>;

    /// The same font is given for as long as its file is the same.
    fn font(&mut self, path: &Path, face: u32) -> Result<Arc<Font>, Diagnostic>;

    fn subtitles(&mut self, path: &Path) -> Result<Arc<Subtitles>, Diagnostic>;

    /// The same artwork is given for as long as its file is the same.
    fn svg(&mut self, path: &Path) -> Result<Arc<Artwork>, Diagnostic>;

    /// The width over the height of a picture file, by its key in `Needs::images`.
    fn proportions(&mut self, _key: &str) -> Option<f64> {
        None
    }
}

/// A scene with every name in it resolved. What had a problem is left out.
pub struct Plan {
    pub file: Arc<SceneFile>,
    /// Those of `nodes`, and then those of `overlay`.
    pub nodes: Vec<Arc<Blueprint>>,
    pub settings: Settings,
    /// The named materials, in the order of `Catalog::material_names`.
    pub materials: Vec<Arc<Material>>,
    pub scene_scripts: Vec<PathBuf>,
    pub catalog: Arc<Catalog>,
    pub problems: Vec<Diagnostic>,
}

impl Plan {
    /// `scene_files` ends with the scene, after its includes: later definitions win.
    /// Meshes in `earlier` are used again.
    pub fn new(scene_files: &[Arc<SceneFile>], files: &mut dyn Files, earlier: Geometries) -> Self {
        let definitions = Definitions::merge(scene_files, files.system());
        let file = definitions.scene.clone();
        let mut cache = BuildCache::default();
        cache.earlier = earlier;
        let mut planner = Planner::new(&definitions, &mut cache, Some(files));
        let root = Origin::root(&file.source);

        let (materials, settings, scene_scripts) = planner.top_level();
        let site = definitions.site(root.clone());
        let mut nodes = planner.siblings(&[], &file.scene.nodes, &site, "nodes");
        if !file.scene.overlay.is_empty() {
            nodes = planner.siblings(&nodes, &file.scene.overlay, &site, "overlay");
        }
        if nodes.iter().fold(0, |sum, node| node.count.saturating_add(sum)) > u64::from(MAX_NODES) {
            planner.report(planner::too_many_nodes(), || root.join("nodes"));
            nodes.clear();
        }
        // Scripts may add any prefab later, when no file can be read.
        for name in definitions.prefabs.keys() {
            planner.prefab(name, None, &|| root.clone());
        }

        let (needs, problems) = planner.finish();
        cache.earlier = Geometries::default();
        let catalog = Arc::new(Catalog::new(definitions, cache, needs));
        Self { file, nodes, settings, materials, scene_scripts, catalog, problems }
    }

    /// The name and the file of each of `sounds`, in the scene or an include, and where that is written.
    pub fn sounds(&self) -> impl Iterator<Item = (&String, &(String, Origin))> {
        self.catalog.definitions.sounds.iter()
    }

    /// Each table's name and file, and where the scene names it.
    pub fn tables(&self) -> impl Iterator<Item = (&String, PathBuf, Origin)> {
        let source = &self.file.source;
        self.file.scene.data.iter().map(move |(name, written)| {
            (
                name,
                self.catalog.definitions.resolve(&source.path, written),
                Origin::root(source).join("data").join(name.as_str()),
            )
        })
    }
}

impl Planner<'_> {
    /// Plans all but the nodes and the prefabs. Gives the named materials, the settings and the scene's scripts.
    fn top_level(&mut self) -> (Vec<Arc<Material>>, Settings, Vec<PathBuf>) {
        let file = &self.definitions.scene;
        let root = Origin::root(&file.source);
        self.named_textures();
        self.named_fonts();
        let materials = self.named_materials();
        let settings = self.settings(file.scene.settings(), &root);
        for (name, param) in file.scene.params.iter() {
            if let Err(problem) = param.allows(&param.value()) {
                self.report(problem, || root.join("params").join(name.as_str()).join("value"));
            }
        }
        let scene_scripts = self.scene_scripts(&file.scene.scripts, &root);
        (materials, settings, scene_scripts)
    }
}
