//! How a run of the scripts starts.

use std::cell::LazyCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::params::KeyedParams;
use super::run::Moment;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::script::{Environment, Host, Params, Runtime, Surroundings, lint};
use crate::world::{Seeds, World, Writer};

/// The files and parameter values, which together decide what scripts do.
#[derive(Clone)]
pub(super) struct Version {
    pub project: Project,
    pub params: Arc<Params>,
    pub keyed_params: KeyedParams,
}

/// The scripts that a run uses, and how they left the world before its first tick.
pub(super) struct Setup {
    pub version: Version,
    pub environment: Rc<Environment>,
    /// The world before top-level code ran.
    bare: World,
    pub start: World,
    /// What top-level code printed.
    pub prints: Vec<String>,
    /// Problems from the linter, from changes that were held back, and with `--camera`.
    pub problems: Vec<Diagnostic>,
    /// The scripts that the linter has found an error in.
    pub refused: HashSet<Writer>,
    /// The scripts whose top-level code failed.
    pub failed: HashSet<Writer>,
}

impl Setup {
    /// Runs top-level code. Nodes keep the keys that they had in the `earlier` run.
    pub fn open(
        version: Version,
        host: &Rc<Host>,
        camera: Option<&str>,
        earlier: Option<(&Self, Seeds)>,
    ) -> (Self, Moment) {
        let Version { project, params, keyed_params } = &version;
        let (plan, files_world) = (&project.stage.plan, &project.stage.world);
        let environment = Rc::new(Environment {
            host: host.clone(),
            scripts: project.scripts.clone(),
            scene_scripts: plan.scene_scripts.clone(),
            data: project.tables.clone(),
            catalog: plan.catalog.clone(),
            audio: project.audio.clone(),
            seed: plan.file.scene.seed,
            duration: plan.file.scene.duration.map(|seconds| seconds.0),
            markers: plan.file.scene.markers.clone(),
        });
        let bare = earlier.map_or_else(|| files_world.clone(), |(old, seeds)| files_world.succeeding(&old.bare, seeds));
        let mut world = bare.clone();
        let params = keyed_params.at(0.0, params, &world);
        let start = |world: &mut World| Runtime::start(environment.clone(), &params, world);
        let mut runtime = match earlier {
            Some((old, seeds)) => world.start_after(&old.start, seeds, start),
            None => start(&mut world),
        };

        world.use_buffer_files(project.library.buffer_files);

        let (mut problems, mut refused) = (IndexSet::new(), HashSet::default());
        let surroundings = Surroundings::new(&environment, &plan.file.scene.params, files_world);
        for path in plan.catalog.needs.scripts.keys() {
            let Some(script) = project.scripts.get(path) else { continue };
            let found = lint(script, &surroundings);
            refused.extend(found.iter().any(Diagnostic::is_error).then(|| Writer::of(path)));
            problems.extend(found);
        }
        let mut problems = Vec::from_iter(problems);
        match camera.filter(|_| project.is_loaded).map(|name| world.find_camera(name)) {
            Some(Ok(node)) => world.force_camera(node),
            Some(Err(problem)) => {
                problems.push(Diagnostic { message: format!("--camera: {}", problem.message), ..problem })
            }
            None => {}
        }
        let (prints, failed) = (runtime.take_prints(), runtime.failed());
        let keyed_params = keyed_params.clone();
        let setup = Self { version, environment, bare, start: world.clone(), prints, problems, refused, failed };
        (setup, Moment::new(world, runtime, keyed_params))
    }

    /// The scripts whose code is not the same in `later`, or that it no longer has.
    pub fn edited_in(&self, later: &Self) -> HashSet<Writer> {
        let edited = self.environment.scripts.iter().filter(|&(path, old)| {
            !later.environment.scripts.get(path).is_some_and(|new| Rc::ptr_eq(old, new) || old.has_same_code(new))
        });
        edited.map(|(path, _)| Writer::of(path)).collect()
    }
}

/// Adds each run-time failure unless its line already has an error in `problems`, as the linter's wording is better.
pub(super) fn add_unforeseen(problems: &mut Vec<Diagnostic>, failures: impl IntoIterator<Item = Diagnostic>) {
    let line = |problem: &Diagnostic| problem.line_and_column().0;
    let errors = problems.iter().filter(|known| known.is_error());
    let lines = LazyCell::new(|| HashSet::from_iter(errors.map(|known| (known.file(), line(known)))));
    let is_foreseen = |failure: &Diagnostic| lines.contains(&(failure.file(), line(failure)));
    let unforeseen = Vec::from_iter(failures.into_iter().filter(|failure| !is_foreseen(failure)));
    drop(lines);
    problems.extend(unforeseen);
}
