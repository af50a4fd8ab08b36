//! The meter that native functions charge, since Rhai counts a call as one operation however long it runs.
//!
//! A unit is about one Rhai operation. Charges depend on sizes alone, never on the machine.

use std::cell::Cell;

use rhai::{EvalAltResult, Position};

use super::Outcome;

/// How many values a vectorised loop gets through for one unit.
pub const VECTORISED_PER_UNIT: usize = 32;
/// How many values a loop that takes them one at a time gets through for one unit.
pub const PLAIN_PER_UNIT: usize = 4;

thread_local! {
    static SPENT: Cell<u64> = const { Cell::new(0) };
    static LIMIT: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Starts from zero, with a new limit.
pub fn reset(limit: u64) {
    SPENT.set(0);
    LIMIT.set(limit);
}

pub fn spent() -> u64 {
    SPENT.get()
}

/// Pays for work that is about to be done. Scripts cannot catch the failure.
#[inline]
pub fn charge(units: u64) -> Outcome<()> {
    record(units);
    if SPENT.get() > LIMIT.get() { Err(EvalAltResult::ErrorTooManyOperations(Position::NONE).into()) } else { Ok(()) }
}

/// Pays for a loop over `len` values.
pub(super) fn charge_loop(len: usize, values_per_unit: usize) -> Outcome<()> {
    charge((len / values_per_unit) as u64)
}

/// Counts work that cannot be refused. The next charge fails if it went over the limit.
#[inline]
pub(super) fn record(units: u64) {
    SPENT.set(SPENT.get().saturating_add(units));
}
