//! Native code for the functions that run most.

use std::path::PathBuf;

use super::Script;
use super::code::Routine;
use super::eval::{Frame, Machine, Watcher};
use super::failure::Outcome;
use super::value::Value;

/// When functions become native code. Scripts cannot tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Native {
    Never,
    /// Once they have run for long enough to repay it.
    #[default]
    WhenHot,
    /// After one call or one lap of a loop, for tests.
    AtOnce,
}

/// How one function runs.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Standing {
    pub file: PathBuf,
}

pub fn standings(_: &Script, _: Native) -> Vec<Standing> {
    Vec::new()
}

pub struct Tier;

impl Watcher for () {
    #[inline(always)]
    fn before(&mut self, _: &Machine, _: usize, _: &Frame) {}
    #[inline(always)]
    fn lap(&mut self, _: usize, _: i32) -> bool {
        false
    }
}

impl Tier {
    pub fn new(_: usize) -> Self {
        Self
    }

    pub fn run(&self, machine: &Machine, routine: &Routine, registers: &mut [Value]) -> Outcome<Value> {
        machine.interpret(routine, registers, &mut 0, &mut ()).map(Option::unwrap_or_default)
    }
}
