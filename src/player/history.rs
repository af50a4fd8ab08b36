//! What a seek needs to reach any moment quickly and exactly: checkpoints and recorded input.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::run::Moment;
use crate::script::Input;
use crate::world::least_missed;

/// Ticks between checkpoints, while they fit the budget.
const CHECKPOINT_TICKS: u64 = 60;
/// While physics does this much work in a tick, they come this much closer.
const HEAVY_WORK: u64 = 400_000;
const HEAVY_CHECKPOINT_TICKS: u64 = 15;
/// Bounds the cost of choosing a checkpoint to drop, in scenes too small to reach the memory budget.
const MAX_CHECKPOINTS: usize = 8192;

#[derive(Default)]
pub(super) struct History {
    /// If 0, only the newest two checkpoints are kept, and they are taken less often when the state is large.
    pub budget_bytes: usize,
    /// By tick, each with the memory that it adds.
    checkpoints: BTreeMap<u64, (Moment, usize)>,
    bytes: usize,
    /// Each input, by the first tick that it holds for.
    inputs: BTreeMap<u64, Input>,
}

impl History {
    pub fn input_at(&self, tick: u64) -> &Input {
        static NO_INPUT: LazyLock<Input> = LazyLock::new(Input::default);
        self.inputs.range(..=tick).next_back().map_or(&NO_INPUT, |(_, input)| input)
    }

    pub fn has_input_after(&self, tick: u64) -> bool {
        self.inputs.last_key_value().is_some_and(|(&last, _)| last > tick)
    }

    /// Records the input from `tick` on, in place of the future that was recorded.
    pub fn record_input(&mut self, mut tick: u64, input: Input) {
        while self.would_undo_press(tick, &input) {
            tick += 1;
        }
        if *self.input_at(tick) != input {
            self.inputs.split_off(&tick);
            self.inputs.insert(tick, input);
            self.bytes -= self.checkpoints.split_off(&tick).values().map(|(_, bytes)| bytes).sum::<usize>();
        }
    }

    /// Whether `input` releases a key or button first pressed at `tick`. Every press must last at least one tick.
    fn would_undo_press(&self, tick: u64, input: &Input) -> bool {
        let (before, pressed) = (self.input_at(tick - 1), self.input_at(tick));
        pressed.keys.iter().any(|key| !before.keys.contains(key) && !input.keys.contains(key))
            || (0..3).any(|button| pressed.buttons[button] && !before.buttons[button] && !input.buttons[button])
    }

    #[cfg(feature = "internals")]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn drop_checkpoints(&mut self) {
        (self.checkpoints, self.bytes) = Default::default();
    }

    /// The latest checkpoint that is not after `tick`.
    pub fn checkpoint(&self, tick: u64) -> Option<&Moment> {
        self.checkpoints.range(..=tick).next_back().map(|(_, (moment, _))| moment)
    }

    /// Keeps a copy of `moment` if a checkpoint is due.
    pub fn offer(&mut self, moment: &Moment) {
        let is_heavy = self.budget_bytes > 0 && moment.physics.work() >= HEAVY_WORK;
        if moment.tick == 0
            || !moment.tick.is_multiple_of(if is_heavy { HEAVY_CHECKPOINT_TICKS } else { CHECKPOINT_TICKS })
            || self.checkpoints.contains_key(&moment.tick)
        {
            return;
        }
        let last = self.checkpoint(moment.tick).map_or(0, |earlier| earlier.tick);
        if self.budget_bytes == 0 && !moment.is_worth_copying(moment.tick - last) {
            return;
        }
        let neighbour = self.checkpoint(moment.tick).map(|earlier| &earlier.world).or(moment.earlier.as_ref());
        let bytes = neighbour.map_or(0, |world| moment.world.bytes_apart_from(world))
            + moment.runtime.approximate_bytes()
            + moment.physics.bytes_apart_from(self.checkpoint(moment.tick).map(|earlier| &earlier.physics));
        self.checkpoints.insert(moment.tick, (moment.fork(), bytes));
        self.bytes += bytes;
        while self.checkpoints.len() > 2 && (self.bytes > self.budget_bytes || self.checkpoints.len() > MAX_CHECKPOINTS)
        {
            let dropped = self.least_missed(moment.tick);
            self.bytes -= self.checkpoints.remove(&dropped).map_or(0, |(_, bytes)| bytes);
        }
    }

    /// With no budget, it is the farthest from `now`.
    fn least_missed(&self, now: u64) -> u64 {
        let ticks = self.checkpoints.keys().copied();
        let chosen = match self.budget_bytes {
            0 => ticks.rev().max_by_key(|tick| tick.abs_diff(now)),
            _ => least_missed(ticks, now),
        };
        chosen.unwrap_or(now)
    }
}
