//! The state of a run at one tick.

use std::sync::Arc;

use crate::script::{Input, Params, Runtime};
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
