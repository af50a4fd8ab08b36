//! What a save or a parameter change does to the run.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::seek::time_of;
use super::{Player, SceneInfo};
use crate::diagnostic::Diagnostic;
use crate::format::ParamValue;
use crate::project::Project;
use crate::source::Sources;
use crate::world::Writer;

impl Player {
    /// For serving files from memory. `reload` then takes the change in.
    pub fn sources_mut(&mut self) -> &mut Sources {
        &mut self.loader.sources
    }

    /// Loads what has changed among `paths`, and says whether anything had. `resume` or `replay` then shows it.
    pub fn reload(&mut self, paths: &[PathBuf]) -> bool {
        if !self.loader.sources.refresh(paths) {
            return false;
        }
        let project = self.loader.load(Some(&self.project));
        // Any save revives a script that has stopped.
        self.outdated |= !runs_alike(&self.project, &project) || !self.moment.runtime.problems().is_empty();
        self.project = project;
        self.info = SceneInfo::of(&self.project);
        self.follow_params();
        true
    }

    /// Sets a parameter by hand, or with `None` returns it to the file's value. `resume` or `replay` then shows it.
    pub fn set_param(&mut self, name: &str, value: Option<ParamValue>) -> Result<(), Diagnostic> {
        self.knobs.set(&self.project, name, value)?;
        self.follow_params();
        Ok(())
    }

    fn follow_params(&mut self) {
        let before = self.knobs.values.clone();
        self.knobs.follow(&self.project);
        self.outdated |= !Arc::ptr_eq(&before, &self.knobs.values);
        if self.outdated {
            self.history.drop_checkpoints();
        }
    }

    /// After a change, works out the present moment again from time 0, as for a save while paused.
    pub fn replay(&mut self) {
        self.seek(self.time);
    }

    /// After a change, carries on from the present state, as for a save while playing. It runs one
    /// tick, so that the next picture already shows what the new scripts do.
    pub fn resume(&mut self) {
        if !std::mem::take(&mut self.outdated) {
            return;
        }
        let (cast, moment) = self.open_cast();
        let (old_cast, old) = (std::mem::replace(&mut self.cast, cast), std::mem::replace(&mut self.moment, moment));
        let (world, map) = self.cast.start.carrying(&old_cast.start, &old.world);
        // Nodes that ticks added need their scripts again, but not what those do at the start.
        self.moment.runtime.start_new(&self.knobs.values, &mut world.clone());
        self.moment.runtime.carry_from(&old.runtime, &|node| map.get(node), &world);
        self.moment.world = world;
        self.moment.tick = old.tick;
        self.may_differ = true;
        self.run_tick(old.tick + 1);

        let is_saved = |path: &PathBuf| {
            let versions = old_cast.environment.scripts.get(path).zip(self.cast.environment.scripts.get(path));
            versions.is_none_or(|(old, new)| !Rc::ptr_eq(old, new))
        };
        let saved: Vec<_> =
            old_cast.environment.scripts.keys().filter(|path| is_saved(path)).map(|path| Writer::of(path)).collect();
        let failed = self.moment.runtime.failed();
        self.moment.world.release_abandoned(&self.cast.start, &old.world, &map, &saved, &failed);
        (self.time, self.blended, self.moment.earlier) = (time_of(self.moment.tick), None, None);
        let never_moves = old.is_still() && self.moment.is_still() && self.cast.environment.scripts.is_empty();
        self.may_differ = !(never_moves && self.moment.world.view() == self.cast.start.view());
    }
}

/// Whether scripts would do the same in both. Pictures and shaders do not concern them.
fn runs_alike(old: &Project, new: &Project) -> bool {
    Rc::ptr_eq(&old.stage, &new.stage)
        && old.scripts.len() == new.scripts.len()
        && new.scripts.iter().all(|(path, script)| old.scripts.get(path).is_some_and(|old| Rc::ptr_eq(old, script)))
        && old.tables.values().map(Arc::as_ptr).eq(new.tables.values().map(Arc::as_ptr))
}
