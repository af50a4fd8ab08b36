//! Choosing what plays after a save: the newest files, less the fewest changes that break a script.
//!
//! Every save tries the newest files first. So a change that needs two files, such as a rename, loads
//! with the second of them, whichever that is.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;

use super::run::Moment;
use super::setup::{Setup, Version, add_unforeseen};
use super::{Player, SceneInfo};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::script::budget;
use crate::source::file_name;
use crate::world::{NodeMap, Seeds, Writer};

/// The most changes that are tried one at a time as the cause of a failure. Every try runs top-level code.
const MAX_SOLE_SUSPECTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StartMode {
    FromTimeZero,
    CarryingOn,
}

/// A newly started run that could replace the one that is playing.
pub(super) struct Trial {
    pub setup: Setup,
    pub moment: Moment,
    /// Set if the run carries on from the present state, in which case it has already run one tick.
    pub carried: Option<Carried>,
    /// The scripts that failed in that tick, and had not before the save.
    pub newly_failed: HashSet<Writer>,
}

/// What links a run to the one before a save.
pub(super) struct Carried {
    pub map: NodeMap,
    /// The scripts whose code the save changed.
    pub edited: HashSet<Writer>,
}

/// A difference between the newest files and those that are playing.
#[derive(Clone)]
enum Change {
    Table(String),
    Param(String),
    Script(PathBuf),
    SceneFile(PathBuf),
    /// The whole planned scene. Old models are not kept on their own, so only this can hold back a changed model.
    Stage,
}

impl Change {
    fn name(&self) -> String {
        match self {
            Self::Table(name) => format!("`data.{name}`"),
            Self::Param(name) => format!("`params.{name}`"),
            Self::Script(path) | Self::SceneFile(path) => format!("`{}`", file_name(path)),
            Self::Stage => "a model".to_owned(),
        }
    }
}

impl Player {
    /// Starts the run that is to take over, and makes its files the ones that are playing.
    /// `None` if a newer save interrupts that.
    pub(super) fn choose_run(&mut self, way: StartMode) -> Option<Trial> {
        budget::take_interrupted();
        let newest = self.version_without(&[]);
        let first = self.try_version(newest.clone(), way);
        let mut problems = first.setup.problems.clone();
        let mut failures = Vec::new();
        let mut chosen = self.without_broken_scripts(first, way, &mut failures);
        add_unforeseen(&mut problems, failures);

        let mut is_holding_back = false;
        if self.breaks_a_script(&chosen) {
            let suspects = self.suspects(&newest);
            let sound = suspects.iter().find_map(|held| {
                let version = self.version_without(held);
                let trial = self.without_broken_scripts(self.try_version(version, way), way, &mut Vec::new());
                (!self.breaks_a_script(&trial)).then(|| (held[0].name(), trial))
            });
            if let Some((changed, sound)) = sound {
                let blame = |failure: Diagnostic| Diagnostic {
                    message: format!("since {changed} changed: {}", failure.message),
                    ..failure
                };
                add_unforeseen(&mut problems, failures_ended(&chosen, &sound).into_iter().map(blame));
                // If only a held-back version of a script objects to the change, report that version's errors.
                if !problems.iter().any(Diagnostic::is_error) {
                    problems.extend(chosen.setup.problems.into_iter().filter(Diagnostic::is_error).map(blame));
                }
                (chosen, is_holding_back) = (sound, true);
            }
        }
        if budget::take_interrupted() {
            return None;
        }
        chosen.setup.problems = problems;
        let shown = std::mem::replace(&mut self.project, chosen.setup.version.project.clone());
        self.project.stage.plan.catalog.take_over_sites();
        if !Rc::ptr_eq(&shown.stage, &self.project.stage) {
            self.info = SceneInfo::of(&self.project);
        }
        self.params.follow(&self.project);
        if !is_holding_back {
            self.params.forget_overruled(&self.project);
        }
        Some(chosen)
    }

    fn try_version(&self, version: Version, way: StartMode) -> Trial {
        let seeds = if way == StartMode::CarryingOn { Seeds::Kept } else { Seeds::Fresh };
        let (setup, moment) =
            Setup::open(version, &self.loader.host, self.camera.as_deref(), Some((&self.setup, seeds)));
        match way {
            StartMode::FromTimeZero => Trial { setup, moment, carried: None, newly_failed: HashSet::default() },
            StartMode::CarryingOn => self.carry_into(setup, moment),
        }
    }

    /// Swaps each saved script that has an error for its playing version, and adds the errors to `failures`.
    fn without_broken_scripts(&self, mut trial: Trial, way: StartMode, failures: &mut Vec<Diagnostic>) -> Trial {
        loop {
            let faulty = [&trial.setup.refused, &trial.setup.failed, &trial.newly_failed];
            let is_faulty = |path: &PathBuf| faulty.iter().any(|scripts| scripts.contains(&Writer::of(path)));
            let held = Vec::from_iter(self.saved_scripts(&trial.setup.version.project).filter(|path| is_faulty(path)));
            if held.is_empty() {
                return trial;
            }
            let mut version = trial.setup.version.clone();
            let playing = &self.setup.environment.scripts;
            version.project.scripts.extend(held.into_iter().map(|path| (path.clone(), playing[path].clone())));
            let next = self.try_version(version, way);
            failures.extend(failures_ended(&trial, &next));
            trial = next;
        }
    }

    fn saved_scripts<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a PathBuf> {
        project.stage.plan.catalog.needs.scripts.keys().filter(|path| {
            let versions = self.setup.environment.scripts.get(*path).zip(project.scripts.get(*path));
            versions.is_some_and(|(old, new)| !Rc::ptr_eq(old, new))
        })
    }

    /// Whether a script that is playing has an error of a kind that it does not have now.
    fn breaks_a_script(&self, trial: &Trial) -> bool {
        let (old, new) = (&self.setup, &trial.setup);
        old.environment.scripts.keys().map(|path| Writer::of(path)).any(|script| {
            (new.refused.contains(&script) && !old.refused.contains(&script))
                || (new.failed.contains(&script) && !old.failed.contains(&script))
                || trial.newly_failed.contains(&script)
        })
    }

    /// The sets of changes to try holding back, starting with those that lose the least of the author's edit.
    fn suspects(&self, newest: &Version) -> Vec<Vec<Change>> {
        let (old, new) = (&self.setup.version, &newest.project);
        let tables =
            old.project.tables.iter().filter(|(name, old)| new.tables.get(*name).is_some_and(|new| new != *old));
        let params = old.params.iter().filter(|(name, old)| newest.params.get(*name).is_some_and(|new| new != *old));
        let values = Vec::from_iter(
            tables
                .map(|(name, _)| Change::Table(name.clone()))
                .chain(params.map(|(name, _)| Change::Param(name.clone()))),
        );
        let scripts = Vec::from_iter(self.saved_scripts(new).cloned().map(Change::Script));
        let scene_files = Vec::from_iter(new.scene_files_edited_since(&old.project).cloned().map(Change::SceneFile));
        let groups = [values, scripts, scene_files];

        let mut all = groups.concat();
        let mut suspects = Vec::from_iter(all.iter().take(MAX_SOLE_SUSPECTS).map(|change| vec![change.clone()]));
        let is_worth_a_try =
            |group: &Vec<Change>| !group.is_empty() && (group.len() > 1 || all.len() > MAX_SOLE_SUSPECTS);
        suspects.extend(groups.into_iter().filter(is_worth_a_try));
        if suspects.iter().all(|held| held.len() < all.len()) && !all.is_empty() {
            suspects.push(all.clone());
        }
        if !Rc::ptr_eq(&old.project.stage, &new.stage) {
            all.push(Change::Stage);
            suspects.push(all);
        }
        suspects
    }

    fn version_without(&mut self, held: &[Change]) -> Version {
        let playing = &self.setup.version;
        let scene_file = |change: &Change| if let Change::SceneFile(path) = change { Some(path.clone()) } else { None };
        let mut project = match &*Vec::from_iter(held.iter().filter_map(scene_file)) {
            _ if matches!(held.last(), Some(Change::Stage)) => return playing.clone(),
            [] => self.newest.clone(),
            scene_files => self.loader.load_holding_back(scene_files, &playing.project),
        };
        let mut params = self.params.values_for(&project);
        for change in held {
            match change {
                Change::Table(name) => _ = project.tables.insert(name.clone(), playing.project.tables[name].clone()),
                Change::Param(name) => _ = params.insert(name.clone(), playing.params[name].clone()),
                Change::Script(path) => _ = project.scripts.insert(path.clone(), playing.project.scripts[path].clone()),
                Change::SceneFile(_) | Change::Stage => {}
            }
        }
        Version { keyed_params: self.params.keyed_for(&project), project, params: Arc::new(params) }
    }
}

/// The script failures that `broken` has and `mended` does not.
fn failures_ended(broken: &Trial, mended: &Trial) -> Vec<Diagnostic> {
    let (mut failures, remaining) = (broken.moment.runtime.problems(), mended.moment.runtime.problems());
    let remaining = HashSet::from_iter(remaining.iter().map(|other| (&other.message, other.file())));
    failures.retain(|own| !remaining.contains(&(&own.message, own.file())));
    failures
}
