//! The evaluator against Rhai itself, the native tier against the evaluator, and the budgets of both.

mod budgets;
mod differences;
mod differential;
mod grammar;
mod native;
mod packages;
mod programs;
mod sides;
