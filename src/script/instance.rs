//! One running copy of a script, with its variables.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use rhai::{Dynamic, Engine, EvalAltResult, FnPtr, ImmutableString, Position, Scope};

use super::budget::{self, BYTES_BETWEEN_DEPTH_CHECKS, Overrun};
use super::library::{Outcome, fail};
use super::link::{Halt, LinkedFile};
use super::session::{self, RunningCopy};
use super::values::{self, Copier};
use super::{Script, globals};
use crate::world::NodeId;

/// A variable of up to this many values is saved before each tick, to be put back if the tick fails.
const ALWAYS_SAVED_VALUES: u64 = 64;
/// A larger one is saved if the last tick did this much work for each value, so that saving stays a small part.
const WORK_PER_SAVED_VALUE: u64 = 16;
/// The least growth in memory after which the variables are measured again.
const MIN_BYTES_BETWEEN_MEASURES: usize = 64 << 10;

pub struct Instance {
    pub script: Rc<Script>,
    /// Its place among the runtime's accounts.
    pub account: usize,
    pub copy: RunningCopy,
    pub variables: Scope<'static>,
    /// The variables as top-level code left them. `None` until that has run to its end.
    pub initial: Option<Rc<Scope<'static>>>,
    /// Whether its node was added by a tick, so that its top-level code saw a later moment than 0.
    pub started_late: bool,
    pub stopped: bool,
    /// Whether a constant holds a closure with variables of its own.
    has_stateful_constants: bool,
    last_work: u64,
    /// The memory that it holds, as the allocator has counted it since `measured_bytes` was found.
    pub bytes: usize,
    measured_bytes: usize,
}

impl Instance {
    pub fn new(script: Rc<Script>, account: usize, node: Option<NodeId>, seed: u64) -> Self {
        let constants = Rc::new(vec![None; script.program.slot_count]);
        Self {
            script,
            account,
            copy: RunningCopy { node, constants, random: fastrand::Rng::with_seed(seed) },
            variables: Scope::new(),
            initial: None,
            started_late: false,
            stopped: false,
            has_stateful_constants: false,
            last_work: 0,
            bytes: 0,
            measured_bytes: 0,
        }
    }

    pub fn has_tick(&self) -> bool {
        !self.stopped && self.script.program.tick.is_some()
    }

    /// Runs the top-level code of the imports, and then its own. Gives the work done too.
    pub fn start(&mut self, engine: &Engine, allowance: u64, bytes_of_all: usize) -> (Outcome<()>, u64) {
        let (outcome, work) = self.metered(allowance, bytes_of_all, |this| {
            let script = this.script.clone();
            script.program.files.iter().try_for_each(|file| {
                let ran = this.run_top_level(engine, file);
                ran.map_err(|error| EvalAltResult::ErrorInModule(file.key.to_string(), error, Position::NONE).into())
            })
        });
        if outcome.is_ok() {
            let is_stateless =
                |value: &Dynamic, _| value.read_lock::<FnPtr>().is_none_or(|closure| !closure.is_curried());
            self.has_stateful_constants = !values::all(self.copy.constants.iter().flatten(), is_stateless);
            self.initial = Some(Rc::new(self.fork().variables));
        } else {
            self.forget();
        }
        (outcome, work)
    }

    fn run_top_level(&mut self, engine: &Engine, file: &LinkedFile) -> Outcome<()> {
        let publish = |scope: &Scope, name: &str, slot: usize| {
            let value = scope.get(name).map(|value| globals::constant(value.flatten_clone()));
            session::with(|session| Rc::make_mut(&mut session.copy.constants)[slot] = value);
        };
        let mut scope = Scope::new();
        for (statement, constant) in &file.statements {
            if !self.script.program.run(engine, &mut scope, statement)? {
                break;
            }
            constant.iter().for_each(|name| publish(&scope, name, file.names.constants[name]));
        }
        file.names.exports.values().for_each(|(name, slot)| publish(&scope, name, *slot));
        self.variables.clear();
        for name in &file.names.variables {
            if let Some(value) = scope.get_mut(name) {
                self.variables.push_dynamic(name.as_str(), value.take());
            }
        }
        Ok(())
    }

    /// Calls `tick`. `saved` is room to work in. Gives the work done too.
    pub fn tick(
        &mut self,
        engine: &Engine,
        times: [f64; 2],
        allowance: u64,
        bytes_of_all: usize,
        saved: &mut Vec<Option<Dynamic>>,
    ) -> (Outcome<()>, u64) {
        let variable_count = self.variables.len();
        let random_before = self.copy.random.clone();
        let most_saved = ALWAYS_SAVED_VALUES + self.last_work / WORK_PER_SAVED_VALUE;
        saved.clear();
        saved.extend(self.values().map(|value| is_small(value, most_saved).then(|| value.flatten_clone())));
        let (outcome, work) = self.metered(allowance, bytes_of_all, |this| {
            let Some(tick) = &this.script.program.tick else { return Ok(()) };
            for (name, time) in tick.parameters.iter().zip(times) {
                this.variables.extend([(name.clone(), Dynamic::from_float(time))]);
            }
            let ran = this.script.program.run(engine, &mut this.variables, &tick.body);
            this.variables.rewind(variable_count);
            ran.map(drop)
        });
        self.last_work = work;
        if let Err(error) = &outcome {
            self.copy.random = random_before;
            self.variables.rewind(variable_count);
            self.restore(saved, Halt::of(error).is_some());
        }
        (outcome, work)
    }

    /// After an overrun, what was too large to save is let go.
    fn restore(&mut self, saved: &mut Vec<Option<Dynamic>>, overran: bool) {
        let names: Vec<ImmutableString> = self.variables.iter_raw().map(|(name, ..)| name.into()).collect();
        for (name, value) in names.iter().zip(saved.drain(..)) {
            match (value, self.variables.get_mut(name)) {
                (Some(value), Some(variable)) => values::assign(variable, value),
                (None, Some(variable)) if overran => {
                    values::assign(variable, Dynamic::UNIT);
                    let _ = self.variables.remove::<()>(name);
                }
                _ => {}
            }
        }
        self.bytes = values::measure(self.values()).unwrap_or(0);
    }

    fn forget(&mut self) {
        self.variables.clear();
        self.copy.constants = Rc::default();
        self.bytes = 0;
    }

    fn metered(
        &mut self,
        allowance: u64,
        bytes_of_all: usize,
        run: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> (Outcome<()>, u64) {
        let swap_copy = |copy: &mut RunningCopy| {
            session::with(|session| {
                std::mem::swap(&mut session.copy, copy);
                budget::live_bytes() - session.world_growth_bytes
            })
        };
        let bytes_before = swap_copy(&mut self.copy);
        budget::open(allowance, bytes_of_all);
        // Rhai panics on a few misuses of shared variables, and no script may take the player with it.
        let outcome = catch_unwind(AssertUnwindSafe(|| run(self)));
        let work = budget::close();
        self.bytes = self.bytes.saturating_add_signed((swap_copy(&mut self.copy) - bytes_before) as isize);
        let outcome = outcome.unwrap_or_else(|_| Err(fail("Rhai could not run this script")));
        let outcome = outcome.and_then(|()| Ok(self.measure_if_grown()?));
        self.stopped = outcome.is_err();
        (outcome, work)
    }

    fn measure_if_grown(&mut self) -> Result<(), Overrun> {
        let step = self.measured_bytes.clamp(MIN_BYTES_BETWEEN_MEASURES, BYTES_BETWEEN_DEPTH_CHECKS);
        if self.bytes > self.measured_bytes + step {
            // Both overstate: the allocator by what was freed elsewhere, the walk by what is shared.
            self.bytes = self.bytes.min(values::measure(self.values().chain(self.copy.constants.iter().flatten()))?);
            self.measured_bytes = self.bytes;
        }
        Ok(())
    }

    pub fn values(&self) -> impl Iterator<Item = &Dynamic> {
        self.variables.iter_raw().map(|(_, _, value)| value)
    }

    /// A copy that shares nothing that can change.
    pub fn fork(&self) -> Self {
        let mut copier = Copier::new(!self.has_stateful_constants, |_| Some(()));
        let mut copy = self.copy.clone();
        if self.has_stateful_constants {
            Rc::make_mut(&mut copy.constants).iter_mut().flatten().for_each(|constant| _ = copier.detach(constant));
        }
        let variables = copy_scope(&self.variables, &mut copier);
        Self { script: self.script.clone(), copy, variables, initial: self.initial.clone(), ..*self }
    }
}

/// Leaves out the variables that `copier` refuses.
pub fn copy_scope(
    scope: &Scope<'static>,
    copier: &mut Copier<impl FnMut(&mut Dynamic) -> Option<()>>,
) -> Scope<'static> {
    let mut copy = scope.clone();
    for (name, ..) in scope.iter_raw() {
        if copy.get_mut(name).is_some_and(|value| copier.detach(value).is_none()) {
            let _ = copy.remove::<()>(name);
        }
    }
    copy
}

fn is_small(value: &Dynamic, mut most_values: u64) -> bool {
    let is_single = !(value.is_array() || value.is_map());
    is_single
        || values::all([value], |_, _| {
            most_values = most_values.saturating_sub(1);
            most_values > 0
        })
}
