//! Why a running script stopped.

use std::rc::Rc;

use rhai::{EvalAltResult, Position};

use super::ir::Place;
use super::value::Value;
use crate::diagnostic::Diagnostic;

pub type Outcome<T> = Result<T, Box<Failure>>;

/// Stands between the message and the hint in the text of a script's error.
pub const HINT: &str = "\nhint: ";

#[derive(Clone)]
pub struct Failure {
    pub cause: Cause,
    /// The innermost place in the script that the failure is known to come from.
    pub place: Option<Place>,
    /// The calls that led there from other files, innermost first.
    pub callers: Vec<Place>,
    /// Remakes the failure with a hint that is slow to find, once the hint is needed. Call it inside the session.
    pub in_full: Option<Rc<dyn Fn() -> Box<Failure>>>,
    /// Set if the fault lies in a part of a string, which `Diagnostic::in_string` has given.
    pub in_string: Option<Box<crate::diagnostic::Place>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overrun {
    Work,
    Memory,
    Recursion,
    Nesting,
    /// A newer save is waiting.
    Interrupted,
}

#[derive(Clone)]
pub enum Cause {
    /// By `throw`, or as text by one of pinwheel's functions.
    Thrown(Value),
    /// A mistake that Rhai has a name for, which `catch` shows.
    Language(Rc<EvalAltResult>),
    Overrun(Overrun),
    /// `exit`, which ends the top-level code or the tick as `return` would.
    Exit(Value),
}

impl From<Cause> for Box<Failure> {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self::new(Failure { cause, place: None, callers: Vec::new(), in_full: None, in_string: None })
    }
}

impl From<Overrun> for Box<Failure> {
    #[cold]
    fn from(overrun: Overrun) -> Self {
        Cause::Overrun(overrun).into()
    }
}

impl From<EvalAltResult> for Box<Failure> {
    #[cold]
    fn from(error: EvalAltResult) -> Self {
        Cause::Language(error.into()).into()
    }
}

/// Turns a diagnostic with no location into a failure, which is then reported at the script's line.
impl From<Diagnostic> for Box<Failure> {
    #[cold]
    fn from(problem: Diagnostic) -> Self {
        match problem.hint {
            Some(hint) => fail_with(problem.message, hint),
            None => fail(problem.message),
        }
    }
}

#[cold]
pub fn fail(message: impl Into<String>) -> Box<Failure> {
    Cause::Thrown(message.into().into()).into()
}

#[cold]
pub fn fail_with(message: impl Into<String>, hint: impl AsRef<str>) -> Box<Failure> {
    fail(message.into() + HINT + hint.as_ref())
}

/// `expected` is a type as `type_of` names it.
#[cold]
pub fn mismatch(expected: &str, found: &Value) -> Box<Failure> {
    EvalAltResult::ErrorMismatchDataType(expected.into(), found.type_name().into(), Position::NONE).into()
}

#[cold]
pub fn no_function<'a>(name: &str, arguments: impl IntoIterator<Item = &'a Value>) -> Box<Failure> {
    let types: Vec<_> = arguments.into_iter().map(Value::type_name).collect();
    EvalAltResult::ErrorFunctionNotFound(format!("{name} ({})", types.join(", ")), Position::NONE).into()
}

pub trait At {
    /// Gives a failure this place, unless it has one.
    fn at(self, place: Place) -> Self;
}

impl At for Box<Failure> {
    #[cold]
    fn at(mut self, place: Place) -> Self {
        match self.callers.last().or(self.place.as_ref()) {
            _ if place.line == 0 => {}
            None => self.place = Some(place),
            Some(inner) if inner.file != place.file => self.callers.push(place),
            Some(_) => {}
        }
        self
    }
}

impl<T> At for Outcome<T> {
    #[inline(always)]
    fn at(self, place: Place) -> Self {
        self.map_err(|failure| failure.at(place))
    }
}

impl Failure {
    pub fn language(&self) -> Option<&EvalAltResult> {
        if let Cause::Language(error) = &self.cause { Some(error) } else { None }
    }

    pub fn is(&self, overrun: Overrun) -> bool {
        matches!(self.cause, Cause::Overrun(own) if own == overrun)
    }

    pub fn is_catchable(&self) -> bool {
        matches!(self.cause, Cause::Thrown(_)) || self.language().is_some_and(EvalAltResult::is_catchable)
    }

    /// Finds the hint that was left for later, if one was.
    pub fn complete(&mut self) {
        if let Some(in_full) = self.in_full.take() {
            self.cause = in_full().cause;
        }
    }

    /// Roughly the steps that making this failure cost. A hint may have needed a search for a similar name.
    pub fn steps(&self) -> usize {
        150 + match &self.cause {
            Cause::Thrown(Value::Text(text)) => text.len() + if text.contains(HINT) { 3000 } else { 0 },
            _ => 0,
        }
    }
}

/// `std::array::from_fn` for a function that can fail.
pub fn try_array<T: Default, const N: usize>(mut make: impl FnMut(usize) -> Outcome<T>) -> Outcome<[T; N]> {
    let mut items = std::array::from_fn(|_| T::default());
    for (index, item) in items.iter_mut().enumerate() {
        *item = make(index)?;
    }
    Ok(items)
}
