//! Stops endless loops, runaway recursion and runaway memory by counting work, never time.
//!
//! A step is about one instruction of the evaluator, or 4 ns. Charges depend on sizes alone, never on the machine.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::failure::{Cause, Failure, Outcome, Overrun};
use super::ir::Place;
use super::value::live_bytes;
use crate::diagnostic::Diagnostic;

/// The steps that all copies of one script may take in a tick.
pub const WORK_PER_TICK: u64 = 300_000_000;
/// The memory that all scripts together may hold.
pub const MAX_SCRIPT_BYTES: usize = 768 << 20;
/// The most calls inside calls. Chromium's stack is full at about 750.
pub const MAX_CALL_DEPTH: usize = if cfg!(target_family = "wasm") { 500 } else { 2000 };
/// The most arrays, maps and closures inside each other.
pub const MAX_VALUE_DEPTH: usize = 10_000;

/// The steps between checks of the memory limit and of the interruption flag.
const SLICE: u64 = 1 << 20;
/// A run that has taken fewer steps than this will probably end soon, and is not interrupted.
const STEPS_BEFORE_INTERRUPTING: u64 = 16 * SLICE;
/// How many bytes are filled or copied for one step.
const BYTES_PER_STEP: usize = 16;

/// What one row of a column costs, in sixteenths of a step.
#[derive(Clone, Copy)]
pub enum Pace {
    Vectorised = 4,
    Plain = 24,
    /// A power, a logarithm or the like.
    Slow = 160,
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
            Self::Interrupted => {
                ("this was still running when a file was saved".to_owned(), "look for an endless loop")
            }
        };
        Diagnostic::error(message).hint(hint)
    }
}

/// One pass of a loop. Laps are ordered so that an enclosing loop is greater than the loops inside it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Lap {
    pub call_depth: std::cmp::Reverse<usize>,
    pub steps: i32,
    pub place: Place,
}

struct Meter {
    /// What is left of the steps that have been granted.
    fuel: Cell<i64>,
    granted: Cell<u64>,
    allowance: Cell<u64>,
    max_live_bytes: Cell<i64>,
    /// The outermost loop seen to repeat since the allowance ran out, which is blamed as the endless one.
    suspect: Cell<Option<Lap>>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            fuel: Cell::new(0),
            granted: Cell::new(0),
            allowance: Cell::new(u64::MAX),
            max_live_bytes: Cell::new(i64::MAX),
            suspect: Cell::new(None),
        }
    };
    static INTERRUPTION: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
    static WAS_INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

impl Meter {
    #[inline]
    fn lift_limits(&self) {
        self.allowance.set(u64::MAX);
        self.max_live_bytes.set(i64::MAX);
        self.suspect.set(None);
    }

    #[inline]
    fn spent(&self) -> u64 {
        self.granted.get().wrapping_sub(self.fuel.get() as u64)
    }

    #[inline]
    fn grant(&self, spent: u64) {
        let fuel = SLICE.min(self.allowance.get() - spent);
        self.fuel.set(fuel as i64);
        self.granted.set(spent + fuel);
    }
}

/// While `flag` is set, this thread's scripts give up any run that has gone on for long.
pub fn interrupt_on(flag: Arc<AtomicBool>) {
    INTERRUPTION.set(Some(flag));
}

/// Calls `run` with interruptions by saves turned off.
pub fn uninterrupted<R>(run: impl FnOnce() -> R) -> R {
    let flag = INTERRUPTION.take();
    let result = run();
    INTERRUPTION.set(flag);
    result
}

/// Whether a run has been interrupted since the last call.
pub fn take_interrupted() -> bool {
    WAS_INTERRUPTED.take()
}

/// Counts one run of one script, and gives the steps that it took.
#[inline(always)]
pub fn metered<R>(allowance: u64, bytes_held: usize, run: impl FnOnce() -> R) -> (R, u64) {
    METER.with(|meter| meter.allowance.set(allowance));
    METER.with(|meter| meter.grant(0));
    let max_live_bytes = live_bytes() + MAX_SCRIPT_BYTES as i64 - bytes_held as i64;
    METER.with(|meter| meter.max_live_bytes.set(max_live_bytes));
    let result = run();
    METER.with(Meter::lift_limits);
    (result, METER.with(Meter::spent))
}

/// The address of the fuel counter, which native code updates directly.
pub fn fuel_address() -> *mut i64 {
    METER.with(|meter| meter.fuel.as_ptr())
}

/// Takes steps off the fuel, or gives some back. Says whether it is time to `refuel`.
#[inline(always)]
pub fn spend(steps: i64) -> bool {
    METER.with(|meter| {
        meter.fuel.set(meter.fuel.get() - steps);
        meter.fuel.get() < 0
    })
}

/// Checks every limit, and grants more steps if they hold.
#[cold]
pub fn refuel(lap: Option<Lap>) -> Outcome<()> {
    make_room(0)?;
    METER.with(|meter| {
        let (spent, allowance) = (meter.spent(), meter.allowance.get());
        let is_asked = |flag: &Option<Arc<AtomicBool>>| flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        if spent > STEPS_BEFORE_INTERRUPTING && allowance != u64::MAX && INTERRUPTION.with_borrow(is_asked) {
            WAS_INTERRUPTED.set(true);
            return Err(Overrun::Interrupted.into());
        }
        if spent < allowance {
            meter.grant(spent);
            return Ok(());
        }
        // Run on a little with no fuel, so that every repeating loop reports here and the outermost is found.
        if lap > meter.suspect.get() {
            meter.suspect.set(lap);
        }
        if spent - allowance < allowance / 64 {
            return Ok(());
        }
        let place = meter.suspect.get().map(|lap| lap.place);
        Err(Failure {
            cause: Cause::Overrun(Overrun::Work),
            place,
            callers: Vec::new(),
            in_full: None,
            in_string: None,
        }
        .into())
    })
}

/// Pays for work that is about to be done. Scripts cannot catch the failure.
#[inline]
pub fn charge(steps: usize) -> Outcome<()> {
    if spend((steps as u64).min(1 << 40) as i64) { refuel(None) } else { Ok(()) }
}

/// Counts work that cannot be refused. The next charge fails if it went over the limit.
#[inline]
pub fn record(steps: usize) {
    spend(steps as i64);
}

/// Returns the steps that `work` records without charging them, so that the work can run on any thread.
pub fn set_aside(work: impl FnOnce()) -> usize {
    let before = METER.with(|meter| meter.fuel.get());
    work();
    (before - METER.with(|meter| meter.fuel.replace(before))) as usize
}

pub fn steps_for(rows: usize, pace: Pace) -> usize {
    rows.saturating_mul(pace as usize) / 16
}

/// Pays for a loop over `rows` values.
#[inline]
pub fn charge_rows(rows: usize, pace: Pace) -> Outcome<()> {
    charge(steps_for(rows, pace))
}

/// Pays for a pass over text or other memory.
#[inline]
pub fn charge_bytes(bytes: usize) -> Outcome<()> {
    charge(bytes / BYTES_PER_STEP)
}

/// Refuses what would take too much memory, before it is taken.
#[inline]
pub fn make_room(bytes: usize) -> Outcome<()> {
    let fits = live_bytes().saturating_add_unsigned(bytes as u64) <= METER.with(|meter| meter.max_live_bytes.get());
    if fits { Ok(()) } else { Err(Overrun::Memory.into()) }
}

/// Pays for memory that is about to be filled.
#[inline]
pub fn take(bytes: usize) -> Outcome<()> {
    make_room(bytes)?;
    charge_bytes(bytes)
}
