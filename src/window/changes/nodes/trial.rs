//! Takes back a change to the nodes if the player finds that a script, or anything else, needs them as they were.

use crate::diagnostic::Diagnostic;
use crate::source::file_name;
use crate::window::input::keys::{self, Action};
use crate::window::session::Session;

/// Changes that the player has not yet answered.
pub struct Trial {
    /// Completes "cannot ..".
    deed: String,
    /// How many steps of undo there were before them, and after them.
    steps: [usize; 2],
    /// The count of overlays at which the answer is in.
    overlays: u64,
    /// What to say if all is well. `None` once they have been taken back.
    remarks: Option<Vec<String>>,
    /// The scene's problems from before, which are shown meanwhile.
    pub known_problems: Vec<Diagnostic>,
    /// Whether the user has asked to save meanwhile.
    pub wants_save: bool,
}

impl Session {
    pub(super) fn start_trial(&mut self, deed: String, steps_before: usize, remarks: Vec<String>) {
        let (steps, overlays) = (self.editing.edits().steps_done(), self.editing.overlays_sent());
        if steps == steps_before {
            return;
        }
        let earlier = self.trial.take();
        let open = earlier.as_ref().filter(|it| it.remarks.is_some() && it.steps[1] == steps_before);
        let steps = [open.map_or(steps_before, |earlier| earlier.steps[0]), steps];
        let (known_problems, wants_save) = match earlier {
            Some(earlier) => (earlier.known_problems, earlier.wants_save),
            None => (self.playback.snapshot().problems.to_vec(), false),
        };
        self.trial = Some(Trial { deed, steps, overlays, remarks: Some(remarks), known_problems, wants_save });
    }

    /// Call this with each new snapshot.
    pub(crate) fn judge_trial(&mut self) {
        let snapshot = self.playback.snapshot();
        let is_answered = |trial: &mut Trial| snapshot.overlays >= trial.overlays && snapshot.replay_progress.is_none();
        let Some(trial) = self.trial.take_if(is_answered) else { return };
        let is_known = |new: &Diagnostic| trial.known_problems.iter().any(|old| old.message == new.message);
        let broken = snapshot.problems.iter().find(|problem| problem.is_error() && !is_known(problem)).cloned();
        match (&trial.remarks, broken) {
            (Some(_), Some(problem)) if self.editing.edits().steps_done() == trial.steps[1] => {
                (trial.steps[0]..trial.steps[1]).for_each(|_| self.editing.undo());
                self.editing.show_changes();
                self.messages.refuse(&explanation(&trial.deed, &problem));
                let overlays = self.editing.overlays_sent();
                self.trial = Some(Trial { overlays, remarks: None, wants_save: false, ..trial });
                return;
            }
            (Some(remarks), _) if !remarks.is_empty() => self.messages.announce(remarks.join(" ")),
            _ => {}
        }
        if trial.wants_save {
            self.perform(Action::Save);
        }
    }
}

fn explanation(deed: &str, problem: &Diagnostic) -> Diagnostic {
    let place = match problem.file() {
        Some(file) => format!("line {} of {}", problem.line_and_column().0, file_name(file)),
        None => "the scene".to_owned(),
    };
    let message = problem.message.split_once(" changed: ").map_or(&*problem.message, |(_, cause)| cause);
    let redo = keys::label("control+shift+z");
    Diagnostic::error(format!("cannot {deed}: {place} would fail ({message})"))
        .hint(format!("change that first, or press {redo} to go ahead and mend it afterwards"))
}
