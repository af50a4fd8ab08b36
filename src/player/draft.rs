//! The problems of the scripts in a scene that has mistakes of its own.

use std::rc::Rc;

use foldhash::HashSet;

use super::run::work_of_tick;
use super::seek::tick_of;
use super::setup::{Setup, Version, add_unforeseen};
use super::{CHECKED_SECONDS, Player};
use crate::diagnostic::Diagnostic;
use crate::format::Lack;
use crate::script::{Surroundings, budget, lint_alone};

/// The steps of work that a save may spend on playing a scene that is not shown: a few milliseconds.
pub(super) const DRAFT_BUDGET: u64 = 2_000_000;

impl Player {
    /// The problems of the scripts: those in the newest files, then the failures of those that are playing.
    pub(super) fn script_problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.draft_problems.as_ref().unwrap_or(&self.setup.problems).clone();
        let mut failures = self.moment.runtime.problems();
        if let Some(draft) = self.loader.draft().filter(|draft| Rc::ptr_eq(&draft.project.stage, &self.project.stage)) {
            // The draft is what is playing, and only this run knows what a save has held back.
            failures.extend(
                self.setup.problems.iter().filter(|problem| problem.is_error() && !problems.contains(problem)).cloned(),
            );
            failures.retain(|failure| !draft.may_have_caused(failure));
        } else if self.loader.draft().is_some() && self.project.has_gaps() {
            // The draft is nearer to what was meant than a scene that lacks, say, a whole include.
            failures.clear();
        }
        add_unforeseen(&mut problems, failures);
        problems
    }

    /// `None` while the scene's files are sound. The scripts are played only if the draft has all that they can rely on.
    pub(super) fn check_draft(&self, budget: u64) -> Option<Vec<Diagnostic>> {
        let draft = self.loader.draft()?;
        let (project, params) = (draft.project.clone(), self.params.values_for(&draft.project).into());
        let (setup, mut moment) = budget::uninterrupted(|| {
            Setup::open(
                Version { keyed_params: self.params.keyed_for(&project), project, params },
                &self.loader.host,
                self.camera.as_deref(),
                None,
            )
        });
        let (plan, world) = (&draft.project.stage.plan, &draft.project.stage.world);
        let surroundings = Surroundings::new(&setup.environment, &plan.file.scene.params, world);
        let own: HashSet<_> =
            draft.project.scripts.values().flat_map(|script| lint_alone(script, &surroundings)).collect();
        let mut problems = setup.problems;
        problems.retain(|problem| own.contains(problem) || draft.is_sure_of_names(problem));
        if draft.lack <= Some(Lack::Fields) {
            let (last, _) = tick_of(setup.environment.duration.unwrap_or(CHECKED_SECONDS));
            let mut work = 0;
            for tick in 0..=last {
                if work > budget || moment.runtime.is_idle() {
                    break;
                }
                budget::uninterrupted(|| moment.run(tick, &setup.version.params, self.history.input_at(tick)));
                moment.runtime.take_prints();
                work += work_of_tick(&moment);
            }
            let failures = moment.runtime.problems().into_iter().filter(|failure| !draft.may_have_caused(failure));
            add_unforeseen(&mut problems, failures);
        }
        Some(problems)
    }
}
