//! What a save or a parameter change does to the run.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::draft::DRAFT_BUDGET;
use super::fallback::{Carried, StartMode, Trial};
use super::run::{Moment, work_of_tick};
use super::seek::time_of;
use super::setup::Setup;
use super::{Player, SceneInfo};
use crate::audio::Sound;
use crate::diagnostic::Diagnostic;
use crate::format::ParamValue;
use crate::physics::Save;
use crate::project::Project;
use crate::script::Params;
use crate::source::Sources;

/// How many ticks ahead a save looks, to tell a write that was deleted from one that is conditional.
const WATCHED_TICKS: u64 = 120;
/// The old version is watched for fewer ticks, as it need only show that it makes the write regularly.
const WATCHED_OLD_TICKS: u64 = 24;
/// The steps of work after which looking ahead stops: about a millisecond.
const WATCH_BUDGET: u64 = 200_000;

impl Player {
    /// For serving files from memory. `reload` then takes the change in.
    pub fn sources_mut(&mut self) -> &mut Sources {
        &mut self.loader.sources
    }

    /// Loads what has changed among `paths`, and says whether anything had. `resume` or `replay` then shows it.
    pub fn reload(&mut self, paths: &[PathBuf]) -> bool {
        // A sound whose damage has come to light gives way to its last good version, though no file has changed.
        let is_given_up = |sound: &&Sound| sound.last_good() != **sound;
        if !self.loader.sources.refresh(paths) && !self.newest.audio.soundtrack.files().iter().any(is_given_up) {
            return false;
        }
        let project = self.loader.load(Some(&self.newest));
        // A held-back scene needs its own pictures and shaders loaded again.
        let is_scene_held_back = !Rc::ptr_eq(&self.project.stage, &self.newest.stage);
        // Any save revives a script that has stopped.
        let has_stopped_script = !self.moment.runtime.problems().is_empty();
        self.outdated |= !runs_alike(&self.newest, &project) || is_scene_held_back || has_stopped_script;
        (self.newest, self.project) = (project.clone(), project);
        self.info = SceneInfo::of(&self.project);
        self.follow_params();
        self.draft_problems = self.check_draft(DRAFT_BUDGET);
        if !self.outdated {
            self.setup.version.project.library = self.project.library.clone();
        }
        true
    }

    /// Sets a parameter by hand, or with `None` returns it to the file's value. `resume` or `replay` then shows it.
    pub fn set_param(&mut self, name: &str, value: Option<ParamValue>) -> Result<(), Diagnostic> {
        self.params.set(&self.project, name, value)?;
        self.follow_params();
        Ok(())
    }

    fn follow_params(&mut self) {
        let (before, keyed) = (self.params.values.clone(), self.params.keyed.clone());
        self.params.follow(&self.project);
        self.outdated |= !Arc::ptr_eq(&before, &self.params.values) || keyed != self.params.keyed;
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
        let trial = self.outdated.then(|| self.choose_run(StartMode::CarryingOn)).flatten();
        let Some(Trial { setup, moment, carried, .. }) = trial else { return };
        self.outdated = false;
        let old_cast = std::mem::replace(&mut self.setup, setup);
        let old = std::mem::replace(&mut self.moment, moment);
        if self.setup.prints != old_cast.prints {
            self.prints.extend(self.setup.prints.iter().cloned());
        }
        self.collect_prints();
        self.cues.hear(&self.moment);
        let has_no_past = |moment: &Moment| {
            moment.runtime.is_idle() && !moment.world.has_clips_or_moving_trails() && !moment.world.has_bodies()
        };
        let has_no_past = has_no_past(&old) && has_no_past(&self.moment) && self.setup.environment.scripts.is_empty();
        let has_no_past = has_no_past && self.moment.world.tape().is_none_or(|tape| tape.last().tick == 0);
        if let Some(carried) = carried {
            self.release_abandoned(old, &old_cast.version.params, &carried);
        }
        (self.time, self.blended) = (time_of(self.moment.tick), None);
        self.moment.forget_past();
        self.may_differ = !(has_no_past && self.moment.world.is_framed_like(&self.setup.start));
    }

    /// Brings the present state into a run that has just started, and runs its next tick.
    pub(super) fn carry_into(&self, setup: Setup, mut moment: Moment) -> Trial {
        let (old, params, edited) = (&self.moment, &setup.version.params, self.setup.edited_in(&setup));
        let (mut world, map) = setup.start.carrying(&self.setup.start, &old.world);
        let keyed = setup.version.keyed_params.at(time_of(old.tick), params, &world);
        world.rehearse(&edited, |world| moment.runtime.start_new(&keyed, world));
        world.carry_buffers(&self.setup.start, &old.world, &setup.start);
        moment.runtime.take_prints();
        // A rehearsal of unedited code can fail only because the world has changed, so the save is not to blame.
        let mut excused = moment.runtime.failed();
        excused.retain(|script| !edited.contains(script) || setup.failed.contains(script));
        excused.extend(old.runtime.failed());

        moment.runtime.carry_from(&old.runtime, &|node| map.get(node), &world);
        let save = Save { old_start: &self.setup.start, old: &old.world, start: &setup.start, map: &map };
        moment.physics = old.physics.carried(save, &mut world);
        (moment.world, moment.tick) = (world, old.tick);
        moment.run(old.tick + 1, params, self.history.input_at(old.tick + 1));
        let mut newly_failed = moment.runtime.failed();
        newly_failed.retain(|script| !excused.contains(script));
        Trial { setup, moment, carried: Some(Carried { map, edited }), newly_failed }
    }

    /// Resets values that edited scripts no longer write. To find them, it plays the `old` run and a copy of the new
    /// one side by side until no write is in doubt. Most saves need no extra ticks.
    fn release_abandoned(&mut self, mut old: Moment, old_params: &Arc<Params>, carried: &Carried) {
        let failed = self.moment.runtime.failed();
        let (present, last) = (self.moment.tick, old.world.clone());
        let old_next = || {
            if !old.is_stuck {
                old.run(present, old_params, self.history.input_at(present));
            }
            old.world.clone()
        };
        let Some(mut lapse) = self.moment.world.lapse_since(&last, &carried.map, &carried.edited, &failed, old_next)
        else {
            return;
        };
        let (mut ahead, mut work) = (None, 0);
        for tick in present + 1..present + WATCHED_TICKS {
            if !lapse.is_in_doubt() || work > WATCH_BUDGET || ahead.as_ref().is_some_and(|it: &Moment| it.is_stuck) {
                break;
            }
            let (ahead, input) = (ahead.get_or_insert_with(|| self.moment.fork()), self.history.input_at(tick));
            ahead.run(tick, &self.setup.version.params, input);
            lapse.watch_new(&ahead.world);
            work += work_of_tick(ahead);
            if tick < present + WATCHED_OLD_TICKS && !old.is_stuck {
                old.run(tick, old_params, input);
                lapse.watch_old(&old.world);
                work += work_of_tick(&old);
            }
        }
        self.moment.world.release_abandoned(&self.setup.start, &lapse);
        self.moment.physics.settle(&mut self.moment.world);
    }
}

/// Whether ticks would do the same in both. Pictures and shaders concern them only through buffers.
fn runs_alike(old: &Project, new: &Project) -> bool {
    Rc::ptr_eq(&old.stage, &new.stage)
        && Arc::ptr_eq(&old.audio, &new.audio)
        && old.library.buffer_files == new.library.buffer_files
        && old.scripts.len() == new.scripts.len()
        && new.scripts.iter().all(|(path, script)| old.scripts.get(path).is_some_and(|old| Rc::ptr_eq(old, script)))
        && old.tables.values().map(Arc::as_ptr).eq(new.tables.values().map(Arc::as_ptr))
}
