//! The pictures, shaders and scripts that a scene names, with each path resolved against the file that names it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::definitions::adopt;
use super::planner::{Locate, Planner};
use crate::asset::Image;
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::{Buffer, Material, Origin, ScreenShader, Settings, Sky, Table, Texture, Uniform};
use crate::shader::{ProgramKey, Role};

/// Files to load, each with the first place that names it.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub images: IndexMap<String, Origin>,
    /// The pictures that models brought with them.
    pub model_images: HashMap<String, Arc<Image>>,
    pub programs: IndexMap<ProgramKey, Origin>,
    pub scripts: IndexMap<PathBuf, Origin>,
    /// The key in `images` of each file name as it was written.
    pub(super) written_images: IndexMap<String, String>,
    /// Whether any node or prefab has keys.
    pub(super) has_keys: bool,
}

impl Needs {
    /// Whether both name the same files, first at the same places.
    pub(super) fn names_the_same(&self, other: &Self) -> bool {
        fn are_alike<K: PartialEq>(own: &IndexMap<K, Origin>, theirs: &IndexMap<K, Origin>) -> bool {
            own.iter().map(|(key, at)| (key, &at.steps)).eq(theirs.iter().map(|(key, at)| (key, &at.steps)))
        }
        are_alike(&self.images, &other.images)
            && are_alike(&self.programs, &other.programs)
            && are_alike(&self.scripts, &other.scripts)
            && (&self.written_images, self.has_keys) == (&other.written_images, other.has_keys)
    }

    /// The same, with the places in one file referring to a newer text of it.
    pub(super) fn pointing_into(&self, newer: &SourceText) -> Self {
        let mut needs = self.clone();
        let places = needs.images.values_mut().chain(needs.programs.values_mut()).chain(needs.scripts.values_mut());
        places.filter(|place| place.source.path == newer.path).for_each(|place| place.source = newer.clone());
        needs
    }

    /// A file that this names and `loaded` does not.
    pub(super) fn first_beyond(&self, loaded: &Self) -> Option<String> {
        let image = self.images.keys().find(|key| !loaded.images.contains_key(*key)).cloned();
        let program = self.programs.keys().find(|key| !loaded.programs.contains_key(*key)).map(|key| &key.path);
        let script = self.scripts.keys().find(|path| !loaded.scripts.contains_key(*path));
        image.or(program.or(script).map(|path| path.display().to_string()))
    }
}

impl Planner<'_> {
    pub(super) fn named_textures(&mut self) {
        for (texture, origin) in self.definitions.textures.values() {
            self.image(&texture.0.file, &|| origin.clone());
        }
    }

    pub(super) fn named_fonts(&mut self) {
        for (name, (written, origin)) in &self.definitions.fonts {
            let Some(files) = &mut self.files else { return };
            if let Err(problem) = self.cache.fonts.add(name, written, &origin.source.path, *files) {
                self.report(problem, || origin.clone());
            }
        }
    }

    pub(super) fn named_materials(&mut self) -> Vec<Arc<Material>> {
        let materials = self.definitions.materials.values();
        materials.map(|(material, origin)| self.material(&Arc::new(material.clone()), &|| origin.clone())).collect()
    }

    pub(super) fn material(&mut self, written: &Arc<Material>, at: Locate) -> Arc<Material> {
        let mut material = Material::clone(written);
        if let Material::Shader(shader) = &mut material {
            self.program(Role::Material, &mut shader.path, &shader.uniforms, &mut shader.textures, at);
            shader.texture.iter_mut().for_each(|texture| self.texture(texture, &|| at().join("texture")));
        } else {
            for (field, texture) in material.textures_mut() {
                self.texture(texture, &|| at().join(field));
            }
        }
        if material == **written { written.clone() } else { Arc::new(material) }
    }

    pub(super) fn settings(&mut self, mut settings: Settings, root: &Origin) -> Settings {
        match &mut settings.sky {
            Some(Sky::Panorama(panorama)) => {
                panorama.file = self.image(&panorama.file, &|| root.join("sky").join("file"))
            }
            Some(Sky::Shader(shader)) => self.screen_shader(Role::Sky, shader, &|| root.join("sky")),
            _ => {}
        }
        for (index, pass) in settings.passes.iter_mut().enumerate() {
            self.screen_shader(Role::Pass, pass, &|| root.join("passes").join(index));
        }
        for (name, buffer) in settings.buffers.iter_mut() {
            self.buffer(name, buffer, &|| root.join("buffers").join(name.as_str()));
        }
        if let Err((name, field, problem)) = settings.buffers.check_limits() {
            self.report(problem, || root.join("buffers").join(name).join(field));
        }
        if let Some(fog) = settings.fog.as_ref().filter(|fog| fog.start.0 >= fog.end.0) {
            let problem = Diagnostic::error(format!("the fog starts at {} but ends at {}", fog.start.0, fog.end.0));
            self.report(problem.hint("`end` must be greater than `start`"), || root.join("fog").join("end"));
        }
        settings
    }

    pub(super) fn scene_scripts(&mut self, written: &[String], root: &Origin) -> Vec<PathBuf> {
        let mut scripts = IndexSet::new();
        for (index, name) in written.iter().enumerate() {
            let at = || root.join("scripts").join(index);
            let path = self.script(name, &root.source.path, &at);
            if !scripts.insert(path) {
                self.report(Diagnostic::error(format!("`{name}` is listed twice")).hint("remove one of them"), at);
            }
        }
        scripts.into_iter().collect()
    }

    pub(super) fn script(&mut self, written: &str, referrer: &Path, at: Locate) -> PathBuf {
        let path = self.definitions.resolve(referrer, written);
        self.needs.scripts.entry(path.clone()).or_insert_with(at);
        path
    }

    fn buffer(&mut self, name: &str, buffer: &mut Buffer, at: Locate) {
        if self.definitions.textures.contains_key(name) {
            let problem = Diagnostic::error(format!("`{name}` is the name of both a buffer and a texture"));
            self.report(at().point_at_key(problem.hint("rename one of them")), at);
        }
        match &mut buffer.path {
            Some(path) => self.program(Role::Buffer, path, &buffer.uniforms, &mut buffer.textures, at),
            None if buffer.uniforms.is_empty() && buffer.textures.is_empty() => {}
            None => {
                let problem = Diagnostic::error("this buffer has no shader to read its `uniforms` or `textures`");
                self.report(problem.hint("add `path: \"name.wgsl\"`"), at);
            }
        }
    }

    fn screen_shader(&mut self, role: Role, shader: &mut ScreenShader, at: Locate) {
        self.program(role, &mut shader.path, &shader.uniforms, &mut shader.textures, at);
    }

    fn program(
        &mut self,
        role: Role,
        path: &mut String,
        uniforms: &Table<Uniform>,
        textures: &mut Table<Texture>,
        at: Locate,
    ) {
        let origin = at().join("path");
        for (name, texture) in textures.iter_mut() {
            self.texture(texture, &|| at().join("textures").join(name.as_str()));
        }
        if path.is_empty() {
            return self
                .report(Diagnostic::error("this shader names no file").hint("add `path: \"name.wgsl\"`"), || origin);
        }
        *path = self.definitions.resolve(&origin.source.path, path).to_string_lossy().into_owned();
        self.needs.programs.entry(ProgramKey::new(role, path, uniforms, textures)).or_insert(origin);
    }

    pub(super) fn texture(&mut self, texture: &mut Texture, at: Locate) {
        if self.definitions.resolve_buffer(texture) {
            return;
        }
        let definitions = self.definitions;
        match definitions.textures.get(&texture.0.file) {
            Some((named, origin)) => {
                adopt(texture, named);
                texture.0.file = self.image(&named.0.file, &|| origin.clone());
            }
            None if Path::new(&texture.0.file).extension().is_none()
                && definitions.texture_names().next().is_some() =>
            {
                let problem = Diagnostic::error(format!("there is no texture named `{}`", texture.0.file));
                let names = definitions.texture_names();
                self.report_with_hint(problem, at, |problem| problem.suggest(&texture.0.file, names));
            }
            None => texture.0.file = self.image(&texture.0.file, at),
        }
    }

    fn image(&mut self, written: &str, at: Locate) -> String {
        let origin = at();
        if written.is_empty() {
            self.report(Diagnostic::error("this picture names no file").hint("add `file: \"name.png\"`"), || origin);
            return String::new();
        }
        let key = self.definitions.resolve(&origin.source.path, written).to_string_lossy().into_owned();
        self.needs.images.entry(key.clone()).or_insert(origin);
        self.needs.written_images.entry(written.to_owned()).or_insert_with(|| key.clone());
        key
    }
}
