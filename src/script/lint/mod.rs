//! Finds a script's mistakes without running it, so that those in a rare branch show on the save that made them.
//!
//! It follows what is certain about each value through variables and calls. An error is something
//! that would fail whenever it ran. What is only probably a mistake is a warning.

mod calls;
mod chains;
mod changes;
mod checks;
mod expressions;
mod facts;
mod names;
mod span;
mod spelling;
mod statements;
mod syntax;
mod variables;

use foldhash::HashSet;

pub use checks::nodes::Surroundings;
pub use span::{code_characters, string_len, token_len};
pub use syntax::{parse_problem, span_at};

use super::Script;
use super::ir::{FileId, FunctionId, Place, Program};
use super::reference::Api;
use crate::diagnostic::Diagnostic;
use checks::copies::Copies;
use facts::{Detail, Facts};

/// The most problems reported for one script.
pub const MAX_PROBLEMS: usize = 100;
/// The most passes over a script. If the facts about its variables have not settled by then, they are dropped.
const MAX_PASSES: usize = 12;

pub fn lint(script: &Script, surroundings: &Surroundings) -> Vec<Diagnostic> {
    find_problems(script, surroundings, true)
}

/// As [`lint`], for a scene with parts missing: nothing that the script names in it is reported as absent.
pub fn lint_alone(script: &Script, surroundings: &Surroundings) -> Vec<Diagnostic> {
    find_problems(script, surroundings, false)
}

fn find_problems(script: &Script, surroundings: &Surroundings, is_scene_whole: bool) -> Vec<Diagnostic> {
    let program = &script.ir;
    let mut linter = Linter {
        api: Api::get(),
        surroundings,
        own_nodes: None,
        is_scene_whole,
        program,
        facts: Facts::default(),
        frame: Frame { function: program[program.own_file()].top_level, suits_scene: true, borrows_scope: false },
        copies: Copies::default(),
        walked: HashSet::default(),
        call_depth: 0,
        library_call: None,
        problems: None,
    };
    // A later line can widen a variable's type, so nothing is reported until a pass learns nothing new.
    if !(0..MAX_PASSES).any(|_| linter.pass()) {
        linter.facts.give_up();
    }
    linter.problems = Some(Vec::new());
    linter.pass();
    let mut problems = linter.problems.unwrap_or_default();
    problems.sort_by_key(|(place, _)| *place);
    problems.dedup_by_key(|(place, _)| *place);
    problems.into_iter().map(|(place, problem)| program.point(problem, place)).collect()
}

/// The context of the line that is being checked.
#[derive(Clone, Copy)]
struct Frame {
    function: FunctionId,
    /// False for code that need not work in this scene: inside `try`, or in an imported function that nothing calls.
    suits_scene: bool,
    /// Whether it may use names that it does not declare. Each `name!()` has a copy in which they are resolved.
    borrows_scope: bool,
}

struct Linter<'a> {
    api: &'static Api,
    surroundings: &'a Surroundings<'a>,
    /// What is known of `node`, once that has been asked.
    own_nodes: Option<Detail>,
    is_scene_whole: bool,
    program: &'a Program,
    facts: Facts,
    frame: Frame,
    copies: Copies<'a>,
    /// The functions that this pass has entered.
    walked: HashSet<FunctionId>,
    call_depth: usize,
    /// The user's call that led into the built-in library, where what is wrong in there is shown.
    library_call: Option<Place>,
    /// `None` until the last pass.
    problems: Option<Vec<(Place, Diagnostic)>>,
}

impl Linter<'_> {
    /// Reads every line once. Gives whether that taught nothing new.
    fn pass(&mut self) -> bool {
        self.walked.clear();
        self.copies = Copies::new(self.program);
        let files = (0..self.program.files.len() as u32).map(FileId);
        files.clone().for_each(|file| self.top_level(file));
        files.rev().for_each(|file| self.uncalled_functions(file));
        for (place, problem) in self.copies.lost_changes(self.program).take(MAX_PROBLEMS).collect::<Vec<_>>() {
            self.check(place, |_| Some(problem));
        }
        self.facts.take_settled()
    }

    /// `find` runs only on the last pass, so it may be slow.
    fn check(&mut self, place: Place, find: impl FnOnce(&Self) -> Option<Diagnostic>) {
        if self.problems.as_ref().is_some_and(|problems| problems.len() < MAX_PROBLEMS)
            && let Some(problem) = find(self)
        {
            let shown = match self.library_call {
                Some(call) => (call, self.program.with_library_place(problem, place)),
                None => (place, problem),
            };
            self.problems.get_or_insert_default().push(shown);
        }
    }

    /// As [`Self::check`], for a problem that another scene might not have.
    fn check_against_scene(&mut self, place: Place, find: impl FnOnce(&Self) -> Option<Diagnostic>) {
        if self.frame.suits_scene && self.is_scene_whole {
            self.check(place, find);
        }
    }
}
