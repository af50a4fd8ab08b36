//! Stops endless loops, runaway recursion and runaway memory by counting work, never time.

mod allocator;
mod costly;

use std::cell::Cell;

use rhai::{Dynamic, Engine, EvalAltResult, EvalContext, Position};

pub use allocator::live_bytes;

use super::library::{Outcome, work};
use super::values;
use crate::diagnostic::Diagnostic;
use crate::format::STACK_BYTES;

/// The work that all copies of one script may do in a tick. A unit is about one Rhai operation.
pub const WORK_PER_TICK: u64 = 200_000_000;
/// The memory that all scripts together may hold.
pub const MAX_SCRIPT_BYTES: usize = 384 << 20;
/// The most calls inside calls.
pub const MAX_CALL_DEPTH: usize = 2000;
/// The most arrays, maps and closures inside each other.
pub const MAX_VALUE_DEPTH: usize = 10_000;
/// Rhai copies and drops values by recursion. In this many new bytes, one cannot grow too deep for the stack.
pub const BYTES_BETWEEN_DEPTH_CHECKS: usize = 8 << 20;

const MAX_EXPRESSION_DEPTH: usize = 1000;
/// Copying a large value is one operation to Rhai, so allocation counts as work too.
const BYTES_PER_UNIT: u64 = 64;
const BYTES_BETWEEN_CHECKS: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overrun {
    Work,
    Memory,
    Recursion,
    Nesting,
}

impl Overrun {
    pub fn problem(self) -> Diagnostic {
        let (message, hint) = match self {
            Self::Work => (
                format!("this does not end within the limit of {} million steps a tick", WORK_PER_TICK / 1_000_000),
                "look for an endless loop; spread long work over several ticks, or use a group for many nodes",
            ),
            Self::Memory => (
                format!("scripts would hold more than the limit of {} MiB of memory", MAX_SCRIPT_BYTES >> 20),
                "look for an array or a string that keeps growing",
            ),
            Self::Recursion => (
                format!("calls are nested too deep: the limit on recursion is {MAX_CALL_DEPTH}"),
                "a function that calls itself needs a case in which it stops",
            ),
            Self::Nesting => (
                format!("a value is nested more than the limit of {MAX_VALUE_DEPTH} levels deep"),
                "keep the items side by side in one array, with `push`",
            ),
        };
        Diagnostic::error(message).hint(hint)
    }
}

/// An error that scripts cannot catch.
impl From<Overrun> for Box<EvalAltResult> {
    fn from(overrun: Overrun) -> Self {
        EvalAltResult::ErrorTerminated(Dynamic::from(overrun), Position::NONE).into()
    }
}

thread_local! {
    /// The allocator's count when it was last charged for.
    static CHARGED_BYTES: Cell<u64> = const { Cell::new(0) };
    static MAX_LIVE_BYTES: Cell<i64> = const { Cell::new(i64::MAX) };
    static LIVE_BYTES_AT_DEPTH_CHECK: Cell<i64> = const { Cell::new(0) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
    static ALLOWANCE: Cell<u64> = const { Cell::new(u64::MAX) };
}

pub fn register(engine: &mut Engine) {
    engine.set_max_call_levels(MAX_CALL_DEPTH).set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH);
    engine.on_progress(|_| step().err().map(Dynamic::from));
    costly::register(engine);
}

/// Starts counting for one run of one script.
pub fn open(allowance: u64, bytes_held: usize) {
    work::reset(allowance);
    ALLOWANCE.set(allowance);
    CHARGED_BYTES.set(allocator::effort_bytes());
    MAX_LIVE_BYTES.set(live_bytes() + MAX_SCRIPT_BYTES as i64 - bytes_held.min(MAX_SCRIPT_BYTES) as i64);
    LIVE_BYTES_AT_DEPTH_CHECK.set(live_bytes());
    STACK_START.set(stack_position());
}

/// Stops counting, and returns the work done.
pub fn close() -> u64 {
    let spent = work::spent();
    work::reset(u64::MAX);
    spent
}

/// Whether most of this run's allowance has gone since the meter read `spent_before`.
pub fn took_most(spent_before: u64) -> bool {
    work::spent() - spent_before > ALLOWANCE.get() / 2
}

#[inline]
fn step() -> Result<(), Overrun> {
    if allocator::effort_bytes().wrapping_sub(CHARGED_BYTES.get()) > BYTES_BETWEEN_CHECKS {
        charge_for_memory()?;
    }
    work::charge(1).map_err(|_| Overrun::Work)
}

#[cold]
fn charge_for_memory() -> Result<(), Overrun> {
    let taken = allocator::effort_bytes();
    let newly_taken = taken.wrapping_sub(CHARGED_BYTES.replace(taken));
    // Rhai doubles a string in one step, so there must be room for another step like the last.
    make_room((newly_taken as usize).min(MAX_SCRIPT_BYTES / 2))?;
    check_stack()?;
    work::charge(newly_taken / BYTES_PER_UNIT).map_err(|_| Overrun::Work)
}

/// Refuses what would take too much memory, before it is taken.
pub fn make_room(bytes: usize) -> Result<(), Overrun> {
    if live_bytes().saturating_add_unsigned(bytes as u64) > MAX_LIVE_BYTES.get() {
        Err(Overrun::Memory)
    } else {
        Ok(())
    }
}

/// Pays for a native loop that takes about as long as `units` operations.
pub fn charge(units: usize) -> Outcome<()> {
    work::charge(units as u64)
}

/// Calls that each hold a deep expression can fill the stack before they reach the limit on calls.
pub fn check_stack() -> Result<(), Overrun> {
    if STACK_START.get().abs_diff(stack_position()) > STACK_BYTES / 4 { Err(Overrun::Recursion) } else { Ok(()) }
}

#[inline]
fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Looks at the depth of the variables in reach, if memory has grown enough to make that matter.
#[inline]
pub fn check_nesting(context: &EvalContext) -> Result<(), Overrun> {
    if live_bytes() - LIVE_BYTES_AT_DEPTH_CHECK.get() < BYTES_BETWEEN_DEPTH_CHECKS as i64 {
        return Ok(());
    }
    LIVE_BYTES_AT_DEPTH_CHECK.set(live_bytes());
    values::measure(context.scope().iter_raw().map(|(_, _, value)| value).chain(context.this_ptr())).map(drop)
}
