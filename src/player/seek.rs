//! Moving the clock.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::Player;
use super::fallback::{StartMode, Trial};
use super::run::Moment;
use super::setup::Setup;
use crate::script::Input;
use crate::world::{Frame, NodeId, Seeds, TICKS_PER_SECOND};

/// The first tick at or after a time, and how far that time is from the tick before, if between the two.
pub(super) fn tick_of(time: f64) -> (u64, Option<f64>) {
    let ticks = time.max(0.0) * TICKS_PER_SECOND;
    // 0.35 s is tick 21, whatever rounding has made of it.
    if (ticks - ticks.round()).abs() < 1e-6 {
        (ticks.round() as u64, None)
    } else {
        (ticks.ceil() as u64, Some(ticks.fract()))
    }
}

pub(super) fn time_of(tick: u64) -> f64 {
    tick as f64 / TICKS_PER_SECOND
}

impl Player {
    /// Goes to the state that a straight run from time 0 has at `time`.
    pub fn seek(&mut self, time: f64) {
        self.seek_while(time, || true);
    }

    /// Seeks for as long as `go_on` allows, asking it between ticks, and says whether it got there.
    /// Calling it again goes on from where it stopped.
    pub fn seek_while(&mut self, time: f64, go_on: impl FnMut() -> bool) -> bool {
        let (tick, fraction) = tick_of(time);
        let first_needed = tick - u64::from(fraction.is_some());
        let has_whole_trails = first_needed >= self.moment.whole_from;
        let is_here =
            self.moment.tick == tick && (fraction.is_none() || self.moment.earlier.is_some()) && has_whole_trails;
        let is_behind = self.moment.tick <= first_needed && has_whole_trails;
        match self.history.checkpoint(first_needed) {
            _ if self.may_differ || self.outdated => self.restart(),
            _ if is_here => {}
            Some(checkpoint) if !is_behind || checkpoint.tick > self.moment.tick => self.moment = checkpoint.fork(),
            None if !is_behind => self.restart(),
            _ => {}
        }
        self.cues.note_seek();
        !self.outdated && self.run_while(time, false, go_on)
    }

    /// Plays on to `time` from the present state, with whatever saves have carried into it.
    pub fn play_to(&mut self, time: f64) {
        self.resume();
        self.play_while(time.max(self.time), || true);
    }

    pub(super) fn play_while(&mut self, time: f64, go_on: impl FnMut() -> bool) -> bool {
        self.cues.hear(&self.moment);
        self.run_while(time, true, go_on)
    }

    fn run_while(&mut self, time: f64, is_heard: bool, mut go_on: impl FnMut() -> bool) -> bool {
        let (tick, fraction) = tick_of(time);
        self.blended = None;
        // With no script running, only the last ticks matter: the one to blend from, and those that trails reach back to.
        let mut remembered = None;
        while self.moment.tick < tick {
            let mut next = self.moment.tick + 1;
            if next + 1 < tick && self.moment.runtime.is_idle() {
                let remembered = *remembered.get_or_insert_with(|| self.moment.world.remembered_ticks());
                next = next.max((tick - 1).saturating_sub(remembered));
                if remembered > 0 && next > self.moment.tick + 1 {
                    self.moment.skip_trails_until(tick - 1);
                }
            }
            let has_run = self.run_tick(next, next == tick && fraction.is_some());
            if is_heard {
                self.cues.hear(&self.moment);
            }
            if !has_run || self.moment.tick < tick && !go_on() {
                self.time = time_of(self.moment.tick);
                return false;
            }
        }
        self.blended = fraction
            .zip(self.moment.earlier.as_ref())
            .map(|(fraction, earlier)| earlier.blend(&self.moment.world, fraction));
        self.time = time.max(0.0);
        true
    }

    /// Makes the present moment's frame for motion blur, in which shapes move between ticks too. It holds only the
    /// states of the ticks around it, which all the moments between them share.
    pub fn frame_in_motion(&self) -> impl Fn() -> Frame + use<> {
        let (time, library, next) = (self.time, self.project.library.clone(), self.moment.world.clone());
        let between = tick_of(time).1.zip(self.moment.earlier.clone());
        move || {
            let Some((fraction, earlier)) = &between else { return next.frame(time, &library) };
            let mut world = earlier.blend(&next, *fraction);
            world.blend_shapes(&next, *fraction as f32);
            world.frame(time, &library)
        }
    }

    /// Starts again from time 0 with the newest files and parameters. If a save interrupts, `outdated` stays set.
    pub(super) fn restart(&mut self) {
        self.outdated = true;
        if let Some(trial) = self.choose_run(StartMode::FromTimeZero) {
            Trial { setup: self.setup, moment: self.moment, .. } = trial;
            self.first_tick();
        }
    }

    pub(super) fn first_tick(&mut self) {
        (self.may_differ, self.time, self.blended) = (false, 0.0, None);
        self.prints.extend(self.setup.prints.iter().cloned());
        self.outdated = !self.run_tick(0, false);
    }

    /// Gives `false` if a save interrupts it.
    fn run_tick(&mut self, tick: u64, is_blended: bool) -> bool {
        let run = if is_blended { Moment::run_to_blend } else { Moment::run };
        let has_run = run(&mut self.moment, tick, &self.setup.version.params, self.history.input_at(tick));
        self.collect_prints();
        if has_run && !self.may_differ && tick >= self.moment.whole_from {
            self.history.offer(&self.moment);
        }
        has_run
    }

    /// Gives scripts this input from the next tick on. It is recorded, so that seeks repeat it.
    pub fn set_input(&mut self, input: Input) {
        if self.moment.runtime.reads_input() {
            self.history.record_input(self.moment.tick + 1, input);
        }
    }

    /// Keeps checkpoints in up to this much memory, so that seeking back is quick.
    pub fn keep_checkpoints(&mut self, budget_bytes: usize) {
        self.history.budget_bytes = budget_bytes;
    }

    /// The memory that the checkpoints are taken to hold.
    #[cfg(feature = "internals")]
    pub fn checkpoint_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// A node's world position at each tick of a span of time, leaving the present state alone.
    /// `None` if `go_on` stops it. If the run may differ from a replay, the trace starts at the present tick.
    pub(super) fn trace(
        &self,
        node: NodeId,
        span: RangeInclusive<f64>,
        mut go_on: impl FnMut() -> bool,
    ) -> Option<Vec<(f64, DVec3)>> {
        let (first, last) = (tick_of(*span.start()).0, tick_of(*span.end()).0);
        let key = self.world().key(node);
        let mut moment = match self.history.checkpoint(first) {
            _ if self.may_differ || self.moment.is_still() => self.moment.fork(),
            Some(checkpoint) => checkpoint.fork(),
            None => {
                let (version, earlier) = (self.setup.version.clone(), Some((&self.setup, Seeds::Fresh)));
                let mut moment = Setup::open(version, &self.loader.host, self.camera.as_deref(), earlier).1;
                moment.run(0, &self.setup.version.params, self.history.input_at(0)).then_some(moment)?
            }
        };
        let mut points = Vec::new();
        while moment.tick <= last {
            if moment.tick >= first && moment.world.contains(node) && moment.world.key(node) == key {
                points.push((time_of(moment.tick), moment.world.world_position(node)));
            }
            go_on().then_some(())?;
            moment
                .run(moment.tick + 1, &self.setup.version.params, self.history.input_at(moment.tick + 1))
                .then_some(())?;
        }
        Some(points)
    }
}
