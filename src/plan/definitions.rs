//! The named materials, textures, fonts, sounds and prefabs of a scene and its includes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use indexmap::IndexMap;

use super::site::{PlayingText, Site};
use crate::diagnostic::{Diagnostic, SourceText, closest};
use crate::format::{Color, Material, Origin, Outline, Prefab, Sampling, Scene, Table, Texture, buffer_named};
use crate::source::{self, FileSystem};

#[derive(Debug)]
pub struct SceneFile {
    pub source: SourceText,
    pub scene: Scene,
    /// Known once a part of it has been parsed alone.
    pub outline: Option<Outline>,
}

pub(super) type Defined<T> = IndexMap<String, (T, Origin)>;

#[derive(Debug)]
pub(super) struct Definitions {
    /// For resolving paths. Nothing is read through it.
    system: Arc<dyn FileSystem>,
    /// The scene itself, after its includes.
    pub scene: Arc<SceneFile>,
    scene_text: PlayingText,
    pub materials: Defined<Material>,
    pub textures: Defined<Texture>,
    /// Later files' fonts come first, which is the order in which they are tried for missing characters.
    pub fonts: Defined<String>,
    pub sounds: Defined<String>,
    pub prefabs: Defined<Prefab>,
}

impl Definitions {
    /// Later files win.
    pub fn merge(files: &[Arc<SceneFile>], system: Arc<dyn FileSystem>) -> Self {
        let (scene, mut fonts) = (files.last().expect("a plan needs a scene").clone(), Defined::new());
        for (name, font) in files.chunks(1).rev().flat_map(|file| gather(file, "fonts", |scene| &scene.fonts)) {
            fonts.entry(name).or_insert(font);
        }
        Self {
            system,
            scene_text: Arc::new(scene.source.text.clone().into()),
            scene,
            fonts,
            materials: gather(files, "materials", |scene| &scene.materials),
            textures: gather(files, "textures", |scene| &scene.textures),
            sounds: gather(files, "sounds", |scene| &scene.sounds),
            prefabs: gather(files, "prefabs", |scene| &scene.prefabs),
        }
    }

    /// For files that have their nodes where these have them.
    pub fn revised(&self, files: &[Arc<SceneFile>]) -> Self {
        Self { scene_text: self.scene_text.clone(), ..Self::merge(files, self.system.clone()) }
    }

    pub fn take_over_sites(&self) {
        *self.scene_text.write().unwrap_or_else(PoisonError::into_inner) = self.scene.source.text.clone();
    }

    pub fn site(&self, Origin { source, steps }: Origin) -> Arc<Site> {
        let text =
            if source.path == self.scene.source.path { self.scene_text.clone() } else { Arc::new(source.text.into()) };
        Arc::new(Site::At(source.path, text, steps))
    }

    pub fn resolve(&self, referrer: &Path, written: &str) -> PathBuf {
        source::resolve(&*self.system, referrer, written)
    }

    /// Every name that can stand for a texture.
    pub fn texture_names(&self) -> impl Iterator<Item = &String> {
        self.textures.keys().chain(self.scene.scene.buffers.keys())
    }

    /// Resolves a texture that names a buffer, and says whether it is one.
    pub fn resolve_buffer(&self, texture: &mut Texture) -> bool {
        let name = buffer_named(&texture.0.file).unwrap_or(&texture.0.file);
        let Some(named) = self.scene.scene.buffers.get(name).map(|buffer| buffer.texture(name)) else { return false };
        if texture.0.file != named.0.file {
            adopt(texture, &named);
            texture.0.file = named.0.file;
        }
        true
    }

    pub fn material_index(&self, name: &str) -> Result<usize, Diagnostic> {
        self.materials.get_index_of(name).ok_or_else(|| self.hint_at_material(no_material(name), name))
    }

    pub fn hint_at_material(&self, problem: Diagnostic, name: &str) -> Diagnostic {
        match Color::parse(name) {
            Ok(_) if closest(name, self.materials.keys()).is_none() => {
                problem.hint(format!("for a colour, write `Phong(color: {name:?})`"))
            }
            _ => problem.hint("define it in `materials`").suggest(name, self.materials.keys()),
        }
    }
}

/// Gives a texture the settings of the named one that it refers to, unless it has its own.
pub(super) fn adopt(texture: &mut Texture, named: &Texture) {
    if *texture.0 == (Sampling { file: texture.0.file.clone(), ..Sampling::default() }) {
        *texture = named.clone();
    }
}

pub(super) fn no_material(name: &str) -> Diagnostic {
    Diagnostic::error(format!("there is no material named `{name}`"))
}

fn gather<T: Clone>(files: &[Arc<SceneFile>], field: &str, table: fn(&Scene) -> &Table<T>) -> Defined<T> {
    let mut defined = Defined::new();
    for file in files {
        let origin = Origin::root(&file.source).join(field);
        for (name, value) in table(&file.scene).iter() {
            defined.insert(name.clone(), (value.clone(), origin.join(name.as_str())));
        }
    }
    defined
}

pub(super) fn not_loaded(file: &str) -> Diagnostic {
    Diagnostic::error(format!("the scene has not loaded `{file}`"))
        .hint("a script cannot read files: name it in the scene too")
}
