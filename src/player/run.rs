//! One run of the scripts: how it starts, and its state at a tick.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::script::{Environment, Host, Input, Params, Runtime, Script, lint};
use crate::world::World;

/// The whole state after a tick.
pub(super) struct Moment {
    pub tick: u64,
    pub world: World,
    /// The world one tick earlier, to blend from.
    pub earlier: Option<World>,
    pub runtime: Runtime,
}

impl Moment {
    /// Runs tick number `tick`.
    pub fn run(&mut self, tick: u64, params: &Arc<Params>, input: &Input) {
        let (earlier, failed_before) = (self.world.clone(), self.runtime.failed());
        self.earlier = None;
        self.world.begin_tick(tick);
        self.runtime.tick(tick, params, input, &mut self.world);
        self.world.end_tick();
        for script in self.runtime.failed().into_iter().filter(|script| !failed_before.contains(script)) {
            self.world.note_failure(script, &earlier);
        }
        (self.earlier, self.tick) = ((tick == self.tick + 1).then_some(earlier), tick);
        if tick == 0 {
            self.world.frame_scene();
        }
    }

    /// A copy that plays on by itself.
    pub fn fork(&self) -> Self {
        Self { tick: self.tick, world: self.world.clone(), earlier: None, runtime: self.runtime.fork() }
    }

    /// Whether any later tick could change the world.
    pub fn is_still(&self) -> bool {
        self.runtime.is_idle() && !self.world.moves_by_itself()
    }
}

/// The scripts that a run uses, and how they left the world before its first tick.
pub(super) struct Cast {
    pub environment: Rc<Environment>,
    pub start: World,
    /// Those that top-level code ran with.
    params: Arc<Params>,
    /// From the linter, from scripts that were held back, and about `--camera`.
    pub problems: Vec<Diagnostic>,
}

type Scripts = HashMap<PathBuf, Rc<Script>>;

impl Cast {
    /// Runs top-level code. A saved script with an error that shows by then gives way to its version in `playing`,
    /// and so do the tables and parameters if they make it fail.
    pub fn open(
        project: &Project,
        host: &Rc<Host>,
        params: &Arc<Params>,
        camera: Option<&str>,
        playing: Option<&Self>,
    ) -> (Self, Moment) {
        let start = |scripts: Scripts, data: &IndexMap<_, _>, params: &Arc<Params>| {
            let plan = &project.stage.plan;
            let environment = Rc::new(Environment {
                host: host.clone(),
                scripts,
                scene_scripts: plan.scene_scripts.clone(),
                data: data.clone(),
                catalog: plan.catalog.clone(),
                seed: plan.file.scene.seed,
                duration: plan.file.scene.duration.map(|seconds| seconds.0),
                markers: plan.file.scene.markers.clone(),
            });
            let mut world = project.stage.world.clone();
            let runtime = Runtime::start(environment.clone(), params, &mut world);
            (environment, Moment { tick: 0, world, earlier: None, runtime })
        };
        let (mut environment, mut moment) = start(project.scripts.clone(), &project.tables, params);

        let mut problems = Vec::new();
        let mut scripts = project.scripts.clone();
        let failures = moment.runtime.problems();
        for path in project.stage.plan.catalog.needs.scripts.keys() {
            let Some(script) = project.scripts.get(path) else { continue };
            let mut found = lint(script, &environment, &project.stage.plan.file.scene.params, &project.stage.world);
            let earlier = playing
                .and_then(|cast| cast.environment.scripts.get(path))
                .filter(|earlier| !Rc::ptr_eq(earlier, script));
            if let Some(earlier) = earlier {
                if !found.iter().any(Diagnostic::is_error) {
                    // A failure in a file that is no node's or scene's own script is in an import.
                    let is_own = |file: &std::path::Path| file == path || !project.scripts.contains_key(file);
                    found.extend(failures.iter().filter(|failure| failure.file().is_none_or(is_own)).cloned());
                }
                if found.iter().any(Diagnostic::is_error) {
                    scripts.insert(path.clone(), earlier.clone());
                }
            }
            found.retain(|problem| !problems.contains(problem));
            problems.extend(found);
        }
        if scripts.iter().any(|(path, script)| !Rc::ptr_eq(script, &project.scripts[path])) {
            (environment, moment) = start(scripts.clone(), &project.tables, params);
        }
        let mut params = params;
        let failures = moment.runtime.problems();
        if let Some(playing) = playing.filter(|_| !failures.is_empty())
            && let Some(changed) = playing.changed_input(project, params)
            && let (earlier, started) = start(scripts, &playing.environment.data, &playing.params)
            && started.runtime.problems().is_empty()
        {
            (environment, moment, params) = (earlier, started, &playing.params);
            let blame = |failure: Diagnostic| Diagnostic {
                message: format!("since `{changed}` changed: {}", failure.message),
                ..failure
            };
            if !problems.iter().any(Diagnostic::is_error) {
                problems.extend(failures.into_iter().map(blame));
            }
        }

        match camera.filter(|_| project.is_loaded).map(|name| moment.world.find_camera(name)) {
            Some(Ok(node)) => moment.world.force_camera(node),
            Some(Err(problem)) => {
                problems.push(Diagnostic { message: format!("--camera: {}", problem.message), ..problem })
            }
            None => {}
        }
        (Self { environment, start: moment.world.clone(), params: params.clone(), problems }, moment)
    }

    /// A table or a parameter that top-level code saw otherwise, as scripts name it.
    fn changed_input(&self, project: &Project, params: &Params) -> Option<String> {
        let table = self.environment.data.iter().find(|(name, table)| project.tables.get(*name) != Some(table));
        let param = self.params.iter().find(|(name, value)| params.get(*name) != Some(value));
        table.map(|(name, _)| format!("data.{name}")).or(param.map(|(name, _)| format!("params.{name}")))
    }
}
