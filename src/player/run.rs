//! The state of a run at one tick, and undoing a tick that fails.
//!
//! Ticks run with nothing logged. To undo one, the run goes back to an earlier state that it has kept, and plays
//! from there again.

use std::sync::Arc;

use super::params::KeyedParams;
use crate::physics::Simulation;
use crate::script::{FailedRun, Input, Params, Runtime, UndoMode, budget};
use crate::world::{TICKS_PER_SECOND, World};

/// A new copy to undo from is taken after this many ticks (if `is_worth_copying`), or after this much work.
const MAX_REPLAYED_TICKS: usize = 120;
const MAX_REPLAYED_WORK: u64 = 60_000_000;
const BYTES_COPIED_PER_STEP: u64 = 4;

const WORK_PER_TICK: u64 = 400;
/// Sampling a clip or extending a trail, for one node.
const WORK_PER_MOVING_NODE: u64 = 50;

/// The whole state after a tick.
pub(super) struct Moment {
    pub tick: u64,
    pub world: World,
    /// The world one tick earlier, if that was kept to blend from.
    pub earlier: Option<World>,
    pub runtime: Runtime,
    pub physics: Simulation,
    /// Whether the next tick was interrupted when it was tried, which suggests an endless loop.
    pub is_stuck: bool,
    /// Before this tick, trails lack the points of ticks that a seek has skipped.
    pub whole_from: u64,
    keyed_params: KeyedParams,
    past: Option<Box<Past>>,
}

/// An earlier moment, and the ticks since.
struct Past {
    moment: Moment,
    ticks: Vec<(u64, Arc<Params>, Input)>,
    work: u64,
}

impl Moment {
    pub fn new(world: World, runtime: Runtime, keyed_params: KeyedParams) -> Self {
        let physics = Simulation::default();
        Self {
            tick: 0,
            world,
            earlier: None,
            runtime,
            physics,
            is_stuck: false,
            whole_from: 0,
            keyed_params,
            past: None,
        }
    }

    /// Runs tick number `tick`. Gives `false`, with nothing changed, if a newer save interrupts it.
    pub fn run(&mut self, tick: u64, params: &Arc<Params>, input: &Input) -> bool {
        self.earlier = None;
        let kept = self.past.take().filter(|past| {
            (past.ticks.len() < MAX_REPLAYED_TICKS || !self.is_worth_copying(past.ticks.len() as u64))
                && past.work < MAX_REPLAYED_WORK
        });
        let mut past = kept.unwrap_or_else(|| Box::new(Past { moment: self.fork(), ticks: Vec::new(), work: 0 }));
        let Err(mishap) = self.step(UndoMode::Hasty, tick, params, input) else {
            past.ticks.push((tick, params.clone(), input.clone()));
            past.work += self.runtime.work() + self.physics.work();
            self.past = Some(past);
            return true;
        };
        let before = past.replay();
        *self = before.fork();
        let has_run =
            !mishap.is_interruption() && self.step(UndoMode::Careful(Some(mishap)), tick, params, input).is_ok();
        if !has_run {
            *self = Self { is_stuck: true, ..before };
            return false;
        }
        let newly_failed = &self.runtime.failed() - &before.runtime.failed();
        self.world.note_failures(&newly_failed, &before.world);
        true
    }

    /// As [`Self::run`], but keeps the previous world so that a picture between the two ticks can be blended.
    pub fn run_to_blend(&mut self, tick: u64, params: &Arc<Params>, input: &Input) -> bool {
        let earlier = (tick == self.tick + 1).then(|| self.world.clone());
        let has_run = self.run(tick, params, input);
        self.earlier = earlier.filter(|_| has_run);
        has_run
    }

    fn step(&mut self, care: UndoMode, tick: u64, params: &Arc<Params>, input: &Input) -> Result<(), FailedRun> {
        self.world.begin_tick(tick);
        let params = self.keyed_params.at(tick as f64 / TICKS_PER_SECOND, params, &self.world);
        self.runtime.tick(care, tick, &params, input, &mut self.world)?;
        self.physics.tick(&mut self.world, tick, || self.runtime.reads_contacts());
        self.world.extend_trails();
        self.world.record_buffers();
        (self.tick, self.is_stuck) = (tick, false);
        if tick == 0 {
            self.world.frame_scene();
        }
        Ok(())
    }

    /// Prepares for a skip to a tick from which trails have grown to their whole length again by the tick `whole_from`.
    pub fn skip_trails_until(&mut self, whole_from: u64) {
        self.world.clear_trails();
        self.whole_from = whole_from;
        self.forget_past();
    }

    /// Call this after changing the state outside a tick, because an undo replays ticks and would lose the change.
    pub fn forget_past(&mut self) {
        (self.past, self.earlier) = (None, None);
    }

    /// Whether replaying `ticks` ticks like the last would cost more than copying the state. After each copy, the first
    /// write to an array copies all of it, so a state that grows must be copied less and less often.
    pub fn is_worth_copying(&self, ticks: u64) -> bool {
        ticks * work_of_tick(self) >= self.runtime.approximate_bytes() as u64 / BYTES_COPIED_PER_STEP
    }

    /// An independent copy, without the past that is kept for undoing.
    pub fn fork(&self) -> Self {
        Self {
            tick: self.tick,
            whole_from: self.whole_from,
            physics: self.physics.fork(),
            ..Self::new(self.world.clone(), self.runtime.fork(), self.keyed_params.clone())
        }
    }

    /// Whether no later tick can change the world.
    pub fn is_still(&self) -> bool {
        self.runtime.is_idle() && !self.world.moves_by_itself()
    }
}

impl Past {
    fn replay(self) -> Moment {
        let Self { mut moment, ticks, .. } = self;
        for (tick, params, input) in ticks {
            budget::uninterrupted(|| moment.step(UndoMode::Careful(None), tick, &params, &input).ok());
            moment.runtime.take_prints();
        }
        moment
    }
}

/// Roughly what the last tick cost, in scripts' steps.
pub(super) fn work_of_tick(moment: &Moment) -> u64 {
    let world = &moment.world;
    let per_node = if world.moves_by_itself() { WORK_PER_MOVING_NODE } else { 1 };
    WORK_PER_TICK + moment.runtime.work() + moment.physics.work() + per_node * world.node_count() as u64
}
