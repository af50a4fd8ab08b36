//! The pipelines in use, and changing over to saved shaders once the device has accepted them.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use foldhash::HashMap;

use super::Gpu;
use super::bindings::Layouts;
use super::cache::Cache;
use super::recipe::{Built, Recipe, Variant};
use crate::diagnostic::Diagnostic;
use crate::shader::{Builtins, Program, ProgramKey};
use crate::world::Library;

/// Most shaders build within this, and then show in the very frame that brought them.
const BRIEF_WAIT: Duration = Duration::from_millis(12);
const MAX_IDLE_FRAMES: u32 = 3600;

pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Pipelines {
    device: wgpu::Device,
    layouts: Arc<Layouts>,
    cache: Cache<Recipe, Built>,
    /// The shaders that are drawn with, which lag the library's while those build or if they are refused.
    builtins: Arc<Builtins>,
    programs: HashMap<ProgramKey, Arc<Program>>,
    /// Set if saved shaders are built on another thread.
    pub wake: Option<Wake>,
    building: Option<mpsc::Receiver<Vec<(Recipe, Built)>>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: Arc<Layouts>) -> Self {
        let (cache, builtins, programs) = Default::default();
        Self { device: gpu.device.clone(), layouts, cache, builtins, programs, wake: None, building: None }
    }

    /// `None` if the device refuses it, which `problems` then tells.
    pub fn get(&mut self, variant: Variant, program: Option<&Arc<Program>>) -> Option<&wgpu::RenderPipeline> {
        let recipe = Recipe { variant, builtins: self.builtins.clone(), program: program.cloned() };
        self.cache.get_or_make(recipe, |recipe| recipe.build(&self.device, &self.layouts)).as_ref().ok()
    }

    pub fn program(&self, key: &ProgramKey) -> Option<&Arc<Program>> {
        self.programs.get(key)
    }

    pub fn builtins_id(&self) -> u64 {
        self.builtins.id
    }

    /// Takes up those of the library's shaders that are ready, and says whether there were any.
    pub fn follow(&mut self, library: &Library) -> bool {
        let before = self.ids();
        self.collect(Duration::ZERO);
        if self.builtins.id != library.builtins.id {
            let renewed = |old: &Recipe| Recipe { builtins: library.builtins.clone(), ..old.clone() };
            if self.are_ready(self.in_use().map(renewed).collect()) {
                self.builtins = library.builtins.clone();
            }
        }
        let programs = library.programs.iter().map(|(key, saved)| (key.clone(), self.newest_ready(key, saved)));
        self.programs = programs.collect();
        before != self.ids()
    }

    fn ids(&self) -> u64 {
        self.programs.iter().fold(self.builtins.id, |all, (key, program)| all ^ crate::source::hash((key, program.id)))
    }

    fn in_use(&self) -> impl Iterator<Item = &Recipe> {
        let recent =
            self.cache.recent().filter(|(recipe, built)| built.is_ok() && recipe.builtins.id == self.builtins.id);
        recent.map(|(recipe, _)| recipe)
    }

    fn newest_ready(&mut self, key: &ProgramKey, saved: &Arc<Program>) -> Arc<Program> {
        // With other uniforms, it is still the same file.
        let same_file = || self.programs.values().find(|old| (old.key.role, &old.key.path) == (key.role, &key.path));
        let Some(old) = self.programs.get(key).or_else(same_file).filter(|old| old.id != saved.id).cloned() else {
            return saved.clone();
        };
        let drawn = self.in_use().filter(|recipe| recipe.program.as_ref().is_some_and(|program| program.id == old.id));
        let renewed = drawn.map(|recipe| Recipe { program: Some(saved.clone()), ..recipe.clone() }).collect();
        if self.are_ready(renewed) { saved.clone() } else { old }
    }

    /// Starts on those that have not been tried.
    fn are_ready(&mut self, recipes: Vec<Recipe>) -> bool {
        let untried: Vec<_> = recipes.iter().filter(|recipe| self.cache.get(recipe).is_none()).cloned().collect();
        if !untried.is_empty() && self.building.is_none() {
            self.start(untried);
        }
        recipes.iter().all(|recipe| self.cache.get(recipe).is_some_and(Result::is_ok))
    }

    fn start(&mut self, recipes: Vec<Recipe>) {
        let (sender, receiver) = mpsc::channel();
        self.building = Some(receiver);
        let (device, layouts) = (self.device.clone(), self.layouts.clone());
        let build = move || {
            let built = recipes.into_iter().map(|recipe| (recipe.clone(), recipe.build(&device, &layouts)));
            // The renderer may be gone by now.
            sender.send(built.collect()).ok();
        };
        match self.wake.clone() {
            None => build(),
            Some(wake) => {
                let thread = std::thread::Builder::new().name("shaders".into()).stack_size(crate::format::STACK_BYTES);
                let work = move || {
                    build();
                    wake();
                };
                thread.spawn(work).expect("a thread can be started");
            }
        }
        self.collect(BRIEF_WAIT);
    }

    fn collect(&mut self, patience: Duration) {
        let Some(result) = self.building.as_ref().map(|receiver| receiver.recv_timeout(patience)) else { return };
        if !matches!(result, Err(mpsc::RecvTimeoutError::Timeout)) {
            self.building = None;
        }
        for (recipe, built) in result.unwrap_or_default() {
            self.cache.get_or_make(recipe, |_| built);
        }
    }

    pub fn is_building(&self) -> bool {
        self.building.is_some()
    }

    /// Why pipelines that the last frame wanted could not be built.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems: Vec<_> = self.cache.recent().filter_map(|(_, built)| built.clone().err()).collect();
        problems.sort_by_cached_key(|problem| (problem.file().map(ToOwned::to_owned), problem.message.clone()));
        problems.dedup_by(|one, other| one.place == other.place);
        problems
    }

    pub fn sweep(&mut self) {
        let is_drawn_with = |program: &Arc<Program>| self.programs.values().any(|own| own.id == program.id);
        self.cache.sweep(|recipe, _, idle| {
            let is_current = || recipe.builtins.id == self.builtins.id && recipe.program.iter().all(is_drawn_with);
            idle == 0 || (idle < MAX_IDLE_FRAMES && is_current())
        });
    }

    pub fn len(&self) -> usize {
        self.cache.len()
    }
}
