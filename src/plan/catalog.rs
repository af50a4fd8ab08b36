//! What a playing scene can still make: its prefabs, materials and textures, with no more files read.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::build_cache::BuildCache;
use super::definitions::{Definitions, adopt, not_loaded};
use super::planner::Planner;
use super::{Blueprint, Geometries, Needs, SceneFile};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::{Buffer, Material, Origin, Raw, Settings, Shape, Sky, Table, Texture, Uniform};
use crate::geometry::{Combinations, Fonts, Geometry, Mesh, ShapeError};
use crate::shader::{ProgramKey, Role};

/// How many entries scripts may add to the `BuildCache` before unused ones are dropped.
const CACHE_SLACK: usize = 256;

#[derive(Debug)]
pub struct Catalog {
    pub(super) definitions: Definitions,
    /// The cache of meshes and prefabs, and the size at which its unused entries are next dropped.
    cache: Arc<Mutex<(BuildCache, usize)>>,
    pub needs: Needs,
    pub combinations: Arc<Combinations>,
}

/// An empty mesh for a shape that fails to build. `check_shape` should have refused it, but that need not be fatal.
fn unbuildable(error: ShapeError) -> Arc<Geometry> {
    debug_assert!(false, "a shape that was checked cannot be built: {}", error.problem);
    Arc::new(Geometry::from_mesh(Mesh::default()))
}

impl Catalog {
    pub(super) fn new(definitions: Definitions, cache: BuildCache, needs: Needs) -> Self {
        let tidy_at = 2 * cache.weight() + CACHE_SLACK;
        Self { definitions, cache: Arc::new(Mutex::new((cache, tidy_at))), needs, combinations: Arc::default() }
    }

    /// For definitions with the same prefabs, which need the same files.
    pub(super) fn revised(&self, definitions: Definitions) -> Self {
        let needs = self.needs.pointing_into(&definitions.scene.source);
        Self { cache: self.cache.clone(), needs, definitions, combinations: self.combinations.clone() }
    }

    /// Call this when its scene starts to play. The blueprints that it shares with other revisions then say that they
    /// are written in its text.
    pub fn take_over_sites(&self) {
        self.definitions.take_over_sites();
    }

    pub fn scene(&self) -> &Arc<SceneFile> {
        &self.definitions.scene
    }

    /// Whether any node or prefab has keys.
    pub fn has_keys(&self) -> bool {
        self.needs.has_keys
    }

    pub fn prefab_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.prefabs.keys().map(String::as_str)
    }

    /// Those of every prefab.
    pub fn argument_names(&self) -> impl Iterator<Item = &str> {
        let tables = self.definitions.prefabs.values().filter_map(|(prefab, _)| prefab.node.args.as_deref());
        tables.flat_map(|args| args.keys().map(String::as_str))
    }

    pub fn material_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.materials.keys().map(String::as_str)
    }

    pub fn material_index(&self, name: &str) -> Result<usize, Diagnostic> {
        self.definitions.material_index(name)
    }

    /// A named material's name, and where it is defined.
    pub fn material_definition(&self, index: usize) -> (&str, &Origin) {
        let (name, (_, origin)) = self.definitions.materials.get_index(index).expect("an index of this catalog");
        (name, origin)
    }

    pub fn prefab_origin(&self, name: &str) -> Option<&Origin> {
        self.definitions.prefabs.get(name).map(|(_, origin)| origin)
    }

    /// The meshes built so far, for the next plan.
    pub fn geometries(&self) -> Geometries {
        self.cache().0.geometries.clone()
    }

    /// Whether any label that has been planned points at a node.
    pub fn has_leaders(&self) -> bool {
        self.cache().0.geometries.keys().any(|shape| shape.points_at().is_some())
    }

    pub(super) fn cache(&self) -> MutexGuard<'_, (BuildCache, usize)> {
        let mut guard = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (cache, tidy_at) = &mut *guard;
        if cache.weight() > *tidy_at {
            cache.drop_unused();
            *tidy_at = 2 * cache.weight() + CACHE_SLACK;
        }
        guard
    }

    /// Plans a prefab for a script. An error has no source location, so that the script's call can be given as one.
    pub fn prefab(&self, name: &str, args: Option<&Table<Raw>>) -> Result<Arc<Blueprint>, Diagnostic> {
        let mut guard = self.cache();
        let mut planner = Planner::new(&self.definitions, &mut guard.0, None);
        let blueprint = planner.prefab(name, args, &|| Origin::root(&SourceText::new("", "")));
        let (needs, problems) = planner.finish();
        let problem = problems.into_iter().find(Diagnostic::is_error);
        match problem.or_else(|| needs.first_beyond(&self.needs).map(|file| not_loaded(&file))) {
            Some(problem) => {
                guard.0.prefabs.remove(&(name.to_owned(), args.cloned()));
                Err(Diagnostic { hint: problem.hint, ..Diagnostic::error(problem.message) })
            }
            None => blueprint.ok_or_else(|| Diagnostic::error(format!("the prefab `{name}` has a problem of its own"))),
        }
    }

    /// The fonts for a text's `font`.
    pub fn fonts(&self, font: Option<&str>) -> Result<Arc<Fonts>, Diagnostic> {
        self.cache().0.fonts.find(font)
    }

    /// Checks that some shape in the scene names an SVG file, so that it has been read.
    pub(super) fn check_svg(&self, file: &str) -> Result<(), Diagnostic> {
        self.cache().0.artworks.find(file, None).map(drop)
    }

    pub(super) fn unit_geometry(&self, unit: &Shape) -> Arc<Geometry> {
        self.cache().0.unit_geometry(unit).unwrap_or_else(unbuildable)
    }

    pub(super) fn scripted_geometry(&self, shape: &Arc<Shape>, earlier: Option<&Geometry>) -> Arc<Geometry> {
        self.cache().0.scripted_geometry(shape, earlier).unwrap_or_else(unbuildable)
    }

    /// Builds a shape at its real size. That may fail, because it was checked only at unit size.
    pub(super) fn sized_geometry(&self, shape: &Arc<Shape>) -> Option<Arc<Geometry>> {
        self.cache().0.scripted_geometry(shape, None).ok()
    }

    /// Resolves the textures and the shader of a material that a script has changed.
    pub fn resolve_material(&self, material: &mut Material) -> Result<(), Diagnostic> {
        if let Material::Shader(shader) = material {
            self.check_program(Role::Material, &shader.path, &shader.uniforms, &shader.textures)?;
        }
        material.textures_mut().into_iter().try_for_each(|(_, texture)| self.resolve_texture(texture))
    }

    /// Resolves the files of settings that a script has changed.
    pub fn resolve_settings(&self, settings: &mut Settings) -> Result<(), Diagnostic> {
        let mut shaders: Vec<_> = settings.passes.iter_mut().map(|pass| (Role::Pass, pass)).collect();
        match &mut settings.sky {
            Some(Sky::Panorama(panorama)) => panorama.file = self.image_key(&panorama.file)?,
            Some(Sky::Shader(shader)) => shaders.push((Role::Sky, shader)),
            _ => {}
        }
        for (role, shader) in shaders {
            self.check_program(role, &shader.path, &shader.uniforms, &shader.textures)?;
            shader.textures.values_mut().try_for_each(|texture| self.resolve_texture(texture))?;
        }
        // A map from a script has lost the order in which they advance.
        let declared = &self.scene().scene.buffers;
        settings.buffers.sort_by_cached_key(|name, _| declared.get_index_of(name));
        if !settings.buffers.keys().eq(declared.keys()) {
            return Err(
                Diagnostic::error("a script cannot add or remove a buffer").hint("to stop one, set its `steps` to 0")
            );
        }
        for Buffer { path, uniforms, textures, .. } in settings.buffers.values_mut() {
            path.iter().try_for_each(|path| self.check_program(Role::Buffer, path, uniforms, textures))?;
            textures.values_mut().try_for_each(|texture| self.resolve_texture(texture))?;
        }
        Ok(())
    }

    /// An error has no source location.
    pub fn find_buffer(&self, name: &str) -> Result<(), Diagnostic> {
        let buffers = &self.scene().scene.buffers;
        buffers.get(name).map(drop).ok_or_else(|| {
            let problem = Diagnostic::error(format!("there is no buffer named `{name}`"));
            problem.hint("add it to the scene's `buffers`").suggest(name, buffers.keys())
        })
    }

    pub(super) fn resolve_texture(&self, texture: &mut Texture) -> Result<(), Diagnostic> {
        if self.definitions.resolve_buffer(texture) {
            return Ok(());
        }
        let key = self.image_key(&texture.0.file)?;
        if let Some((named, _)) = self.definitions.textures.get(&texture.0.file) {
            adopt(texture, named);
        }
        texture.0.file = key;
        Ok(())
    }

    fn image_key(&self, name: &str) -> Result<String, Diagnostic> {
        if let Some((named, origin)) = self.definitions.textures.get(name) {
            return Ok(self.definitions.resolve(&origin.source.path, &named.0.file).to_string_lossy().into_owned());
        }
        if self.needs.images.contains_key(name) || self.needs.model_images.contains_key(name) {
            return Ok(name.to_owned());
        }
        self.needs.written_images.get(name).cloned().ok_or_else(|| {
            let problem = Diagnostic::error(format!("there is no texture named `{name}`"));
            problem
                .hint("a script cannot read files: name it in the scene's `textures`")
                .suggest(name, self.definitions.texture_names())
        })
    }

    fn check_program(
        &self,
        role: Role,
        path: &str,
        uniforms: &Table<Uniform>,
        textures: &Table<Texture>,
    ) -> Result<(), Diagnostic> {
        if self.needs.programs.contains_key(&ProgramKey::new(role, path, uniforms, textures)) {
            return Ok(());
        }
        let problem =
            Diagnostic::error("a script cannot change a shader's file, or the names and types of its uniforms");
        Err(problem.hint("declare the uniform in the scene, and give it a value of the same type"))
    }
}
