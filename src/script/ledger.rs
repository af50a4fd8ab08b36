//! What the scripts have used, and where they have failed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::Script;
use super::budget::WORK_PER_TICK;
use super::explain::explain;
use super::failure::Failure;
use super::instance::Allowance;
use super::ir::Place;
use super::lint::{code_characters, string_len};
use crate::diagnostic::{self, Diagnostic};
use crate::format::Origin;
use crate::source::point_into_literal;
use crate::world::Writer;

#[derive(Clone, Default)]
pub struct Ledger {
    pub accounts: IndexMap<Arc<Path>, Account>,
    pub bytes_of_all: usize,
    /// One for each file, line and column, however many copies failed there, with the account of the first.
    pub problems: IndexMap<(Arc<Path>, u16, u16), (usize, Diagnostic)>,
}

/// The use that all copies of one script have made of the current tick.
#[derive(Clone, Default)]
pub struct Account {
    pub writer: Writer,
    /// The steps that each copy may take even after another copy has used up the script's shared budget.
    fair_share: u64,
    pub work: u64,
    pub time: Duration,
    /// Whether any copy has stopped, in this tick or before.
    pub has_failed: bool,
}

impl Account {
    pub fn share_among(&mut self, copies: u64) {
        self.fair_share = WORK_PER_TICK / copies.max(1);
    }

    #[inline]
    pub fn allowance(&self, bytes_held: usize) -> Allowance {
        Allowance { steps: WORK_PER_TICK.saturating_sub(self.work).max(self.fair_share), bytes_held }
    }
}

impl Ledger {
    /// Gives the number of a script's account.
    pub fn open(&mut self, script: &Script, path: &Path) -> usize {
        let entry = self.accounts.entry(script.source.path.clone());
        let number = entry.index();
        entry.or_insert_with(|| Account { writer: Writer::of(path), ..Account::default() });
        number
    }

    /// Whether a failure is the first at its place, and so would be shown.
    pub fn is_news(&self, script: &Script, failure: &Failure) -> bool {
        !self.problems.contains_key(&key(script, place_of(script, failure)))
    }

    /// `node` gives where the script's node is written, which is shown if the script is one of the built-in library.
    pub fn report(
        &mut self,
        account: usize,
        script: &Script,
        failure: &Failure,
        node: impl FnOnce() -> Option<Origin>,
    ) {
        self.accounts[account].has_failed = true;
        let place = place_of(script, failure);
        self.problems.entry(key(script, place)).or_insert_with(|| {
            let inner = failure.place.unwrap_or(place);
            let problem = explain(&script.ir, inner.file, failure);
            let located = match script.ir.is_built_in(place.file).then(node).flatten() {
                Some(node) => node.point(script.ir.with_library_place(problem, inner)),
                None if inner == place => script.ir.point(problem, place),
                None => script.ir.point(script.ir.with_library_place(problem, inner), place),
            };
            (account, in_literal(located, failure))
        });
    }
}

/// A failure in a part of a string is pointed at where the script wrote that part, if it did.
fn in_literal(problem: Diagnostic, failure: &Failure) -> Diagnostic {
    let (Some(in_string), diagnostic::Place::Text(source, span)) = (failure.in_string.clone(), *problem.place.clone())
    else {
        return problem;
    };
    let text = &*source.text;
    let quotes = code_characters(text).filter(|(_, character)| matches!(character, '"' | '`'));
    let literal = |(start, _): (usize, char)| {
        let is_raw = text[..start].ends_with('#');
        Some(start - usize::from(is_raw)..start + string_len(&text[start..])?)
    };
    let mut literals = Vec::from_iter(quotes.filter_map(literal));
    literals.sort_by_key(|literal| literal.start.abs_diff(span.end));
    point_into_literal(Diagnostic { place: in_string, ..problem }, &source, literals.into_iter(), span)
}

/// A failure in the built-in library is shown at the user's call, which is what the user can change.
fn place_of(script: &Script, failure: &Failure) -> Place {
    let own = failure.place.iter().chain(&failure.callers).find(|place| !script.ir.is_built_in(place.file));
    own.copied().or(failure.place).unwrap_or(Place { file: script.ir.own_file(), line: 1, column: 1 })
}

fn key(script: &Script, place: Place) -> (Arc<Path>, u16, u16) {
    (script.ir[place.file].source.path.clone(), place.line, place.column)
}
