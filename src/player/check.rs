//! Playing a scene only to find what goes wrong in it.

use super::Player;
use super::run::work_of_tick;
use super::seek::{tick_of, time_of};
use crate::diagnostic::Diagnostic;

/// The seconds that the language server plays. `check` plays as many if the scene has no `duration`.
pub const CHECKED_SECONDS: f64 = 1.0;
/// The steps of work after which `check` stops playing a scene.
pub const CHECK_BUDGET: u64 = 500_000_000;

/// How much of a scene was played, where that is not all of it. In seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortfall {
    pub reached: f64,
    pub duration: f64,
}

impl Player {
    /// Runs the scripts to the scene's `duration`, or until they have done `budget` steps of work.
    /// It also decodes every sound file. Gives every problem, and how far it got if the budget ran out.
    pub fn check(mut self, budget: u64) -> (Vec<Diagnostic>, Option<Shortfall>) {
        self.info.soundtrack.files().iter().for_each(|sound| sound.check(|| true));
        self.draft_problems = self.check_draft(budget);
        let duration = self.info.duration.unwrap_or(CHECKED_SECONDS);
        let mut work = work_of_tick(&self.moment);
        while self.moment.tick < tick_of(duration).0 && !self.moment.runtime.is_idle() {
            if work >= budget {
                return (self.problems(), Some(Shortfall { reached: time_of(self.moment.tick), duration }));
            }
            let tick = self.moment.tick + 1;
            self.moment.run(tick, &self.setup.version.params, self.history.input_at(tick));
            self.moment.runtime.take_prints();
            work += work_of_tick(&self.moment);
        }
        (self.problems(), None)
    }
}
