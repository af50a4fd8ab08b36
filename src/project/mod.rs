//! Loading a scene with all that it uses, and again after each save. Never touches wgpu.
//!
//! A file that does not load is replaced by its last good version. A scene file that loads but
//! would leave a gap in the picture, say by naming an unknown material, is held back in the same way.

mod draft;
mod includes;
mod memo;
mod problems;
mod soundtrack;
mod stage;
mod studio;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

pub use crate::asset::MODEL_EXTENSIONS;
pub use draft::Draft;
pub use stage::Stage;

use crate::asset;
use crate::audio::Analyser;
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::Scene;
use crate::plan::{Plan, SceneFile};
use crate::script::{Host, Script};
use crate::shader::{Builtins, Program, ProgramKey, Role};
use crate::source::{self, Sources};
use crate::world::Library;
use includes::{Includes, SceneFiles};
use memo::Memo;
use problems::Problems;

/// One consistent version of everything that a scene uses. What did not change is shared with the last one.
#[derive(Clone)]
pub struct Project {
    pub stage: Rc<Stage>,
    pub library: Arc<Library>,
    pub scripts: HashMap<PathBuf, Rc<Script>>,
    pub tables: IndexMap<String, Arc<serde_json::Value>>,
    /// The soundtrack, and what measures it.
    pub audio: Arc<Analyser>,
    /// Whether the scene file has ever parsed. Until then the project is empty.
    pub is_loaded: bool,
    problems: Problems,
}

impl Project {
    /// Whether an error has left something out of the project, with no earlier version to use instead.
    pub fn has_gaps(&self) -> bool {
        !self.problems.gaps.is_empty()
    }

    pub fn scene_texts(&self) -> Vec<SourceText> {
        self.stage.scene_files.values().map(|file| file.source.clone()).collect()
    }

    /// The scene and those of its includes that are not as `earlier` has them.
    pub fn scene_files_edited_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a PathBuf> {
        let edited = earlier
            .stage
            .scene_files
            .iter()
            .filter(|&(path, old)| self.stage.scene_files.get(path).is_some_and(|new| !Arc::ptr_eq(new, old)));
        edited.map(|(path, _)| path)
    }
}

pub struct Loader {
    pub sources: Sources,
    pub host: Rc<Host>,
    scene: PathBuf,
    /// The path of a model that was opened directly. `scene` is then a generated scene that shows it.
    lone_model: Option<PathBuf>,
    scene_files: Memo<PathBuf, Arc<SceneFile>>,
    models: stage::Models,
    images: stage::Images,
    builtins: Memo<(), Arc<Builtins>>,
    programs: Memo<ProgramKey, Arc<Program>>,
    scripts: Memo<PathBuf, Rc<Script>>,
    tables: Memo<PathBuf, Arc<serde_json::Value>>,
    sounds: soundtrack::Sounds,
    /// The built-in shaders that `programs` were assembled with.
    builtins_id: Option<u64>,
    /// What is wrong with the files as they now are.
    problems: Vec<Diagnostic>,
    draft: Option<Draft>,
    files: Vec<PathBuf>,
}

impl Loader {
    pub fn new(sources: Sources, scene: &Path, host: Rc<Host>) -> Self {
        let lone_model = MODEL_EXTENSIONS.contains(&source::extension(scene).as_str()).then(|| scene.to_owned());
        let scene = if lone_model.is_some() { scene.with_added_extension("ron") } else { scene.to_owned() };
        Self {
            sources,
            host,
            scene,
            lone_model,
            scene_files: Memo::default(),
            models: Memo::default(),
            images: Memo::default(),
            builtins: Memo::default(),
            programs: Memo::default(),
            scripts: Memo::default(),
            tables: Memo::default(),
            sounds: Memo::default(),
            builtins_id: None,
            problems: Vec::new(),
            draft: None,
            files: Vec::new(),
        }
    }

    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    /// The best-effort load of a scene that has mistakes, unless they could not be repaired.
    pub fn draft(&self) -> Option<&Draft> {
        self.draft.as_ref()
    }

    /// Every file that was asked for, found or not.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Loads what `Sources::refresh` has found changed since `playing` was loaded.
    pub fn load(&mut self, playing: Option<&Project>) -> Project {
        let playing = playing.filter(|project| project.is_loaded);
        let mut sources = std::mem::take(&mut self.sources);
        let (project, files) = sources.recording(|sources| {
            let project = self.attempt(sources, &SceneFiles::new(), playing);
            (self.draft, self.problems) = match self.load_mended(sources, &project) {
                Some((draft, problems)) => (Some(draft), problems),
                None => (None, project.problems.all.iter().cloned().collect()),
            };
            let accepted = match playing {
                Some(playing) => self.without_new_gaps(sources, project.clone(), SceneFiles::new(), playing),
                None => project.clone(),
            };
            // Scripts saved along with a held-back scene were written for it, so keep it as the draft to check them.
            let is_held_back = !Rc::ptr_eq(&accepted.stage, &project.stage);
            if self.draft.is_none() && (is_held_back || !project.stage.problems.gaps.is_empty()) {
                self.draft = Some(Draft::new(project));
            }
            self.draft.iter_mut().for_each(Draft::note_gaps);
            accepted
        });
        (self.sources, self.files) = (sources, files);
        if playing.is_none_or(|playing| !Rc::ptr_eq(&playing.stage, &project.stage)) {
            self.models.sweep();
        }
        self.scene_files.sweep();
        self.images.sweep();
        self.programs.sweep();
        self.scripts.sweep();
        self.tables.sweep();
        self.sounds.sweep();
        project
    }

    /// Loads with `scene_files` kept at their versions in `playing`. `problems` still describes the newest files.
    pub fn load_holding_back(&mut self, scene_files: &[PathBuf], playing: &Project) -> Project {
        let held_back =
            scene_files.iter().map(|path| (path.clone(), playing.stage.scene_files[path].clone())).collect();
        let mut sources = std::mem::take(&mut self.sources);
        let (project, files) = sources.recording(|sources| {
            sources.request(&self.files);
            let project = self.attempt(sources, &held_back, Some(playing));
            self.without_new_gaps(sources, project, held_back, playing)
        });
        (self.sources, self.files) = (sources, files);
        project
    }

    /// Returns `project` if it has no new gaps. Otherwise holds back as few more scene files as it takes to have none.
    fn without_new_gaps(
        &mut self,
        sources: &mut Sources,
        mut project: Project,
        mut held_back: SceneFiles,
        playing: &Project,
    ) -> Project {
        let accepted = &playing.stage.scene_files;
        while project.problems.new_gaps(&playing.problems).next().is_some() {
            let edited: Vec<_> = project.scene_files_edited_since(playing).collect();
            let is_blamed =
                |path: &&PathBuf| project.problems.new_gaps(&playing.problems).any(|gap| gap.file() == Some(path));
            let blamed: Vec<_> = edited.iter().copied().filter(is_blamed).collect();
            let suspects = if blamed.is_empty() { edited } else { blamed };
            if suspects.is_empty() {
                break;
            }
            held_back.extend(suspects.into_iter().map(|path| (path.clone(), accepted[path].clone())));
            project = self.attempt(sources, &held_back, Some(playing));
        }
        project
    }

    fn attempt(&mut self, sources: &mut Sources, held_back: &SceneFiles, playing: Option<&Project>) -> Project {
        let mut problems = Problems::default();
        if let Some(path) = &self.lone_model {
            let model = stage::load_model(&mut self.models, sources, path).value;
            sources.overlay(&self.scene, studio::scene_text(path, model.as_deref()));
            sources.refresh([&self.scene]);
            problems.add_covered(model.and_then(|model| studio::check(path, &model)));
        }
        let includes = Includes { sources, parsed: &mut self.scene_files, held_back, problems: &mut problems };
        let mut scene_files = includes.gather(&self.scene);
        let is_loaded = !scene_files.is_empty();
        if !is_loaded {
            let empty = SceneFile { source: SourceText::new(&self.scene, ""), scene: Scene::default(), outline: None };
            scene_files.insert(self.scene.clone(), Arc::new(empty));
        }
        let earlier = playing.map(|project| &project.stage);
        let stage = match earlier.filter(|stage| stage.is_current(&scene_files, sources)) {
            Some(stage) => stage.clone(),
            None => {
                let revised = earlier.and_then(|stage| stage.revised(&scene_files, sources, &mut self.models));
                Rc::new(revised.unwrap_or_else(|| {
                    Stage::new(scene_files, sources, &mut self.models, &mut self.images, earlier.map(|stage| &**stage))
                }))
            }
        };
        problems.append(&stage.problems);
        let same_scene = playing.filter(|project| Rc::ptr_eq(&project.stage, &stage)).map(|project| &project.audio);
        let audio = soundtrack::load(&stage.plan, &mut self.sounds, sources, same_scene, &mut problems);
        let library =
            self.library(sources, &stage.plan, &audio, playing.map(|project| &project.library), &mut problems);
        let mut scripts = HashMap::default();
        for (path, origin) in &stage.plan.catalog.needs.scripts {
            let loaded = self.scripts.get(sources, path, |sources| self.host.compile(sources, path));
            scripts.extend(problems.take(loaded, Some(origin)).map(|script| (path.clone(), script)));
        }
        let mut tables = IndexMap::new();
        for (name, path, origin) in stage.plan.tables() {
            let loaded = self.tables.get(sources, &path, |sources| Ok(Arc::new(asset::load_table(sources, &path)?)));
            // A table that has never loaded becomes an empty one, so that scripts do not report its name as misspelt.
            let table = problems.take(loaded, Some(&origin)).unwrap_or_else(|| Arc::new(serde_json::json!([])));
            tables.insert(name.clone(), table);
        }
        Project { stage, library, scripts, tables, audio, is_loaded, problems }
    }

    fn library(
        &mut self,
        sources: &mut Sources,
        plan: &Plan,
        audio: &Arc<Analyser>,
        earlier: Option<&Arc<Library>>,
        problems: &mut Problems,
    ) -> Arc<Library> {
        let needs = &plan.catalog.needs;
        let mut builtins =
            self.builtins.get(sources, &(), |sources| Builtins::load(sources, &self.scene).map(Arc::new));
        let builtins = {
            // The compiled-in shaders stand in for a replacement that has never been good.
            builtins.value.get_or_insert_default();
            problems.take(builtins, None).unwrap_or_default()
        };
        if self.builtins_id.replace(builtins.id) != Some(builtins.id) {
            self.programs.expire_all();
        }
        let mut library = Library {
            images: needs.model_images.clone(),
            programs: HashMap::default(),
            builtins,
            audio: None,
            buffer_files: 0,
        };
        for (key, origin) in &needs.images {
            let loaded = stage::load_image(&mut self.images, sources, key);
            problems.add_covered(loaded.value.iter().filter_map(|image| image.warning.clone()));
            library.images.extend(problems.take(loaded, Some(origin)).map(|image| (key.clone(), image)));
        }
        for (key, origin) in &needs.programs {
            let mut loaded =
                self.programs.get(sources, key, |sources| Program::load(sources, &library.builtins, key).map(Arc::new));
            // If the file is broken and its uniforms were edited, the key is new, so find the old program by its path.
            let mut programs = earlier.iter().flat_map(|library| library.programs.values());
            loaded.value = loaded
                .value
                .or_else(|| programs.find(|old| (old.key.role, &old.key.path) == (key.role, &key.path)).cloned());
            let newest = loaded.value.iter().filter(|_| loaded.problems.is_empty());
            problems.add_covered(newest.flat_map(|program| program.warnings.clone()));
            library.programs.extend(problems.take(loaded, Some(origin)).map(|program| (key.clone(), program)));
        }
        library.audio = library.programs.values().any(|program| program.reads_audio()).then(|| audio.clone());
        library.buffer_files = buffer_files(&library, audio);
        earlier.filter(|earlier| earlier.is_same(&library)).cloned().unwrap_or_else(|| Arc::new(library))
    }
}

/// A script may give a buffer any picture in place of one that it reads, so all of them count then.
fn buffer_files(library: &Library, audio: &Analyser) -> u64 {
    let programs = || library.programs.values().filter(|program| program.key.role == Role::Buffer);
    if programs().next().is_none() {
        return 0;
    }
    let shaders = programs().map(|program| program.id).fold(library.builtins.id, u64::wrapping_add);
    let pictures = programs()
        .any(|program| !program.key.textures.is_empty())
        .then(|| library.images.iter().map(|(key, image)| source::hash((key, image.id))).fold(0, u64::wrapping_add));
    let sound = programs().any(|program| program.reads_audio()).then(|| audio.soundtrack.mix_id());
    source::hash((shaders, pictures, sound))
}
