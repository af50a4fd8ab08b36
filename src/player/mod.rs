//! The clock: ticking, seeking, and carrying state over a save. Never touches wgpu.

mod check;
mod cues;
mod draft;
mod fallback;
mod history;
#[cfg(any(feature = "watch", feature = "web"))]
mod live;
mod params;
pub mod report;
mod run;
mod save;
mod seek;
mod setup;
mod snapshot;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::{CHECK_BUDGET, CHECKED_SECONDS, Shortfall};
#[cfg(all(feature = "watch", feature = "internals"))]
pub use live::CHECKPOINT_BUDGET_BYTES;
#[cfg(any(feature = "watch", feature = "web"))]
pub use live::{Command, Live, Pace, Start};
pub use snapshot::{Snapshot, Timings};

use crate::audio::{Cue, Soundtrack};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::{Param, Table};
use crate::plan::SceneFile;
use crate::project::{Loader, Project};
use crate::script::{Host, Native, Params, Standing, budget};
use crate::source::Sources;
use crate::world::{Frame, World};
use history::History;
use params::ParamState;
use run::Moment;
use setup::{Setup, Version};

/// A script that prints without end keeps only its newest lines.
const MAX_PRINTS: usize = 100_000;

/// What the command line can set.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Parameters' names and values, as `--set` writes them.
    pub params: Vec<(String, String)>,
    /// The camera node to look through.
    pub camera: Option<String>,
    /// Whether scripts that run for long become native code.
    pub native: Native,
}

/// What a scene says about itself.
#[derive(Clone, Debug)]
pub struct SceneInfo {
    /// The scene file, as it is playing.
    pub file: Arc<SceneFile>,
    /// The text of each file that it includes, and last its own.
    pub texts: Vec<SourceText>,
    pub duration: Option<f64>,
    /// When the last key of the files' nodes and of the scene is reached.
    pub last_key: Option<f64>,
    /// In order of time.
    pub markers: Vec<(String, f64)>,
    pub params: Table<Param>,
    pub soundtrack: Arc<Soundtrack>,
    /// Files that replace built-in shaders.
    pub shader_replacements: Vec<PathBuf>,
}

impl SceneInfo {
    fn of(project: &Project) -> Arc<Self> {
        let file = project.stage.plan.file.clone();
        let mut markers: Vec<_> = file.scene.markers.iter().map(|(name, time)| (name.clone(), time.0)).collect();
        markers.sort_by(|a, b| a.1.total_cmp(&b.1));
        Arc::new(Self {
            duration: file.scene.duration.map(|seconds| seconds.0),
            last_key: project.stage.world.last_key_time(),
            markers,
            texts: project.scene_texts(),
            params: file.scene.params.clone(),
            soundtrack: project.audio.soundtrack.clone(),
            shader_replacements: project.library.builtins.replacements.clone(),
            file,
        })
    }
}

/// Plays one scene. It cannot leave its thread, which needs [`crate::format::STACK_BYTES`] of stack
/// for the most deeply nested scenes.
pub struct Player {
    loader: Loader,
    /// The files as they were last loaded.
    newest: Project,
    /// The files that are playing: `newest`, without the changes that are held back because they break a script.
    project: Project,
    info: Arc<SceneInfo>,
    params: ParamState,
    camera: Option<String>,
    setup: Setup,
    /// The first tick at or after `time`.
    moment: Moment,
    time: f64,
    /// The world at `time`, if that is between two ticks.
    blended: Option<World>,
    history: History,
    /// Whether a save or a parameter changed the run midway, so that a replay may differ.
    may_differ: bool,
    /// Whether files or parameters have changed since `setup` started.
    outdated: bool,
    prints: VecDeque<String>,
    cues: cues::Played,
    /// While a scene file has mistakes, what is wrong with the scripts of the scene that it was meant to be.
    draft_problems: Option<Vec<Diagnostic>>,
}

impl Player {
    /// Loads a scene, or a model as a scene, at time 0. Whatever is wrong is in `problems`.
    pub fn open(sources: Sources, scene: &Path, options: &Options) -> Self {
        let mut loader = Loader::new(sources, scene, Host::with(options.native));
        let project = loader.load(None);
        let mut params = ParamState::new(&options.params);
        params.follow(&project);
        let version =
            Version { project: project.clone(), params: params.values.clone(), keyed_params: params.keyed.clone() };
        let (setup, moment) =
            budget::uninterrupted(|| Setup::open(version, &loader.host, options.camera.as_deref(), None));
        let mut player = Self {
            info: SceneInfo::of(&project),
            loader,
            newest: project.clone(),
            project,
            params,
            camera: options.camera.clone(),
            setup,
            moment,
            time: 0.0,
            blended: None,
            history: History::default(),
            may_differ: false,
            outdated: false,
            prints: VecDeque::new(),
            cues: cues::Played::default(),
            draft_problems: None,
        };
        player.draft_problems = player.check_draft(draft::DRAFT_BUDGET);
        player.first_tick();
        player
    }

    /// Everything that is wrong now: with the files, the options, and the scripts so far.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.loader.problems().to_vec();
        problems.extend(self.info.soundtrack.problems());
        problems.extend(self.params.problems.iter().cloned());
        problems.extend(self.script_problems());
        problems.extend(self.moment.runtime.warnings());
        problems.extend(self.moment.world.trail_warning());
        problems.extend(self.moment.world.buffer_problem());
        let mut running = self.world().combining_problems();
        running.extend_from_slice(self.moment.physics.problems());
        running.retain(|problem| !problems.contains(problem));
        problems.extend(running);
        problems
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// The nodes at `time`.
    pub fn world(&self) -> &World {
        self.blended.as_ref().unwrap_or(&self.moment.world)
    }

    /// The picture at `time`.
    pub fn frame(&mut self) -> Frame {
        self.world().frame(self.time, &self.project.library)
    }

    pub fn scene(&self) -> &SceneInfo {
        &self.info
    }

    /// The parameters' values at `time`.
    pub fn params(&self) -> Arc<Params> {
        self.params.keyed.at(self.time, &self.params.values, &self.project.stage.world)
    }

    /// The scripts and what they can see.
    #[cfg(feature = "internals")]
    pub fn environment(&self) -> &std::rc::Rc<crate::script::Environment> {
        &self.setup.environment
    }

    /// Every file that the scene names, found or not.
    pub fn files(&self) -> &[PathBuf] {
        self.loader.files()
    }

    /// What scripts have printed since the last call.
    pub fn take_prints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.prints).into()
    }

    /// The cues of the ticks that have been played through since the last call, in order. A seek gives none, but
    /// playing on from it gives those of the tick where it arrived.
    pub fn take_cues(&mut self) -> Vec<Cue> {
        self.cues.take()
    }

    /// Whether a save or a parameter change while playing has made this run differ from a replay.
    pub fn may_differ(&self) -> bool {
        self.may_differ
    }

    /// How long each script took in the last tick.
    pub fn script_timings(&self) -> Vec<(PathBuf, std::time::Duration)> {
        self.moment.runtime.timings()
    }

    /// Each function that has run, and whether it runs as native code.
    pub fn script_standings(&self) -> Vec<Standing> {
        self.moment.runtime.standings()
    }

    fn collect_prints(&mut self) {
        self.prints.extend(self.moment.runtime.take_prints());
        self.prints.drain(..self.prints.len().saturating_sub(MAX_PRINTS));
    }
}
