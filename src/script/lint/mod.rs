//! Finds a script's mistakes without running it, so that those in a rare branch show on the save that made them.
//!
//! It follows what is certain about each value through variables and calls. An error is something
//! that would fail whenever it ran. What is only probably a mistake is a warning.

mod calls;
mod chains;
mod division;
mod expressions;
mod facts;
mod habits;
mod names;
mod nodes;
mod span;
mod statements;
mod syntax;
mod variables;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rhai::{ImmutableString, Position, ScriptFuncDef};

pub use span::{code_characters, is_word_character, span_at, string_len, token_len};
pub use syntax::parse_problem;

use super::failure::at;
use super::reference::Api;
use super::{Environment, Script};
use crate::diagnostic::Diagnostic;
use crate::format::{Param, Table};
use crate::world::World;
use facts::Facts;
use nodes::Surroundings;
use variables::Frame;

/// The most problems reported for one script.
const MAX_PROBLEMS: usize = 100;
/// The most readings of a script before what is known about its variables is given up.
const MAX_PASSES: usize = 12;

/// `world` is the scene as its files have it, before any script has run.
pub fn lint(script: &Script, environment: &Environment, params: &Table<Param>, world: &World) -> Vec<Diagnostic> {
    let mut files = IndexMap::new();
    gather(script, &mut files);
    let files: Vec<_> = files.into_values().collect();
    let mut linter = Linter {
        api: Api::of(environment.host.engine()),
        surroundings: Surroundings::new(&script.source.path, environment, params, world),
        files: &files,
        facts: Facts::default(),
        frame: Frame::new(0),
        walked: HashSet::default(),
        call_depth: 0,
        problems: None,
    };
    // A later line can widen what an earlier one took a variable to be, so nothing is reported until that has stopped.
    if !(0..MAX_PASSES).any(|_| linter.pass()) {
        linter.facts.give_up();
    }
    linter.problems = Some(Vec::new());
    linter.pass();
    let mut problems = linter.problems.unwrap_or_default();
    problems.sort_by_key(|(place, _)| *place);
    problems.dedup_by_key(|(place, _)| *place);
    problems.into_iter().map(|((file, position), problem)| at(problem, &files[file].script.source, position)).collect()
}

/// The script, or one that it imports.
struct File<'a> {
    script: &'a Script,
    /// Closures too.
    functions: HashMap<ImmutableString, Vec<&'a ScriptFuncDef>>,
}

/// Each file comes after those that it imports.
fn gather<'a>(script: &'a Script, files: &mut IndexMap<&'a std::path::Path, File<'a>>) {
    if files.contains_key(&*script.source.path) {
        return;
    }
    script.imports.iter().for_each(|(_, imported)| gather(imported, files));
    let mut functions: HashMap<_, Vec<_>> = HashMap::default();
    script.ast.iter_fn_def().for_each(|function| functions.entry(function.name.clone()).or_default().push(&**function));
    files.insert(&script.source.path, File { script, functions });
}

/// A file's number, and a position in it.
type Place = (usize, Position);

struct Linter<'a> {
    api: &'static Api,
    surroundings: Surroundings<'a>,
    files: &'a [File<'a>],
    facts: Facts,
    frame: Frame,
    /// The functions that this pass has entered, by the place of their bodies.
    walked: HashSet<Place>,
    call_depth: usize,
    /// `None` until the last pass.
    problems: Option<Vec<(Place, Diagnostic)>>,
}

impl<'a> Linter<'a> {
    /// Reads every line once. Gives whether that taught nothing new.
    fn pass(&mut self) -> bool {
        self.walked.clear();
        (0..self.files.len()).for_each(|file| self.top_level(file));
        (0..self.files.len()).rev().for_each(|file| self.uncalled_functions(file));
        self.facts.take_settled()
    }

    fn file(&self) -> &'a File<'a> {
        &self.files[self.frame.file]
    }

    fn is_in_own_file(&self) -> bool {
        self.frame.file + 1 == self.files.len()
    }

    /// `find` runs only on the last pass, so it may be slow.
    fn check(&mut self, position: Position, find: impl FnOnce(&Self) -> Option<Diagnostic>) {
        if self.problems.as_ref().is_some_and(|problems| problems.len() < MAX_PROBLEMS)
            && let Some(problem) = find(self)
        {
            self.problems.get_or_insert_default().push(((self.frame.file, position), problem));
        }
    }

    /// As [`Self::check`], for a problem that another scene might not have.
    fn check_against_scene(&mut self, position: Position, find: impl FnOnce(&Self) -> Option<Diagnostic>) {
        if self.frame.suits_scene {
            self.check(position, find);
        }
    }
}
