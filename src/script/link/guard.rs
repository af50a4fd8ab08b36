//! Wrappers that linking puts around loops, function bodies and reads that may find nothing.
//!
//! Rhai does not say which file an error is in, and it overwrites the position of an overrun as it
//! leaves each function. The innermost wrapper notes both first.

use rhai::{CustomExpr, Dynamic, Engine, EvalAltResult, EvalContext, Expr, Expression, ImmutableString, Position};

use super::shortcut;
use crate::script::budget::{self, Overrun};
use crate::script::library::{Outcome, work};

// No script can spell these.
const LOOP: &str = "$loop";
const BODY: &str = "$body";
const OPTIONAL: &str = "$optional";

/// An overrun, and where it happened.
#[derive(Clone)]
pub struct Halt {
    pub overrun: Overrun,
    /// The file's path. `None` until the error has passed a wrapper.
    pub file: Option<ImmutableString>,
    pub position: Position,
    /// Whether the position is that of the loop that used up the budget.
    blames_loop: bool,
}

impl Halt {
    pub fn of(error: &EvalAltResult) -> Option<Self> {
        let error = error.unwrap_inner();
        let overrun = match error {
            EvalAltResult::ErrorTerminated(reason, _) if reason.is::<Self>() => return Some(reason.clone_cast()),
            EvalAltResult::ErrorTerminated(reason, _) => *reason.read_lock::<Overrun>()?,
            EvalAltResult::ErrorTooManyOperations(_) => Overrun::Work,
            EvalAltResult::ErrorStackOverflow(_) => Overrun::Recursion,
            _ => return None,
        };
        Some(Self { overrun, file: None, position: error.position(), blames_loop: false })
    }

    fn passing(mut self, file: &Dynamic, wrapped: &Expression) -> Box<EvalAltResult> {
        if self.file.is_none() {
            self.file = Some(file.clone_cast());
            self.position = self.position.or_else(wrapped.position());
        }
        EvalAltResult::ErrorTerminated(Dynamic::from(self), Position::NONE).into()
    }
}

pub fn register(engine: &mut Engine) {
    type Handler = fn(&mut EvalContext, &[Expression], &Dynamic) -> Outcome<Dynamic>;
    let handlers: [(&str, Handler); 4] =
        [(LOOP, run_loop), (BODY, run_body), (OPTIONAL, run_optional), (shortcut::KEY, shortcut::run)];
    for (key, handler) in handlers {
        engine.register_custom_syntax_with_state_raw(key, |_, _, _| Ok(None), false, handler);
    }
}

/// An expression that the handler registered under `key` evaluates.
pub fn wrap(key: &str, inner: Expr, state: Dynamic) -> Expr {
    let position = inner.position();
    let custom = CustomExpr {
        inputs: [inner].into_iter().collect(),
        tokens: [key.into()].into_iter().collect(),
        state,
        scope_may_be_changed: false,
        self_terminated: true,
    };
    Expr::Custom(custom.into(), position)
}

pub fn around_loop(inner: Expr, file: &ImmutableString) -> Expr {
    wrap(LOOP, inner, file.clone().into())
}

pub fn around_body(inner: Expr, file: &ImmutableString) -> Expr {
    wrap(BODY, inner, file.clone().into())
}

/// A map's missing property is an error, except in a read that is wrapped by this.
pub fn around_optional(inner: Expr) -> Expr {
    wrap(OPTIONAL, inner, Dynamic::UNIT)
}

/// Of loops inside each other, the endless one is the innermost whose one run took most of the budget.
fn run_loop(context: &mut EvalContext, inputs: &[Expression], file: &Dynamic) -> Outcome<Dynamic> {
    let spent_before = work::spent();
    context.eval_expression_tree(&inputs[0]).map_err(|error| match Halt::of(&error) {
        Some(halt) if halt.overrun == Overrun::Work && !halt.blames_loop && budget::took_most(spent_before) => {
            Halt { file: None, position: Position::NONE, blames_loop: true, ..halt }.passing(file, &inputs[0])
        }
        Some(halt) => halt.passing(file, &inputs[0]),
        None => error,
    })
}

fn run_body(context: &mut EvalContext, inputs: &[Expression], file: &Dynamic) -> Outcome<Dynamic> {
    budget::check_stack()?;
    context.eval_expression_tree(&inputs[0]).map_err(|error| match Halt::of(&error) {
        Some(halt) => halt.passing(file, &inputs[0]),
        None if matches!(*error, EvalAltResult::Return(..) | EvalAltResult::Exit(..)) => error,
        None => EvalAltResult::ErrorInModule(file.to_string(), error, Position::NONE).into(),
    })
}

fn run_optional(context: &mut EvalContext, inputs: &[Expression], _: &Dynamic) -> Outcome<Dynamic> {
    context.eval_expression_tree(&inputs[0]).or_else(|error| match *error {
        EvalAltResult::ErrorPropertyNotFound(..) => Ok(Dynamic::UNIT),
        _ => Err(error),
    })
}
